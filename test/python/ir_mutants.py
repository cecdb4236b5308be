"""Single changes to the IR between two passes, and what the proofs say of them."""

import re
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from projects import ROOT

OPT = (ROOT / "build" / "bin" / "nttc-opt", "--mlir-disable-threading")
TO_EXACT = (
    *("--zq-orient-twiddles", "--zq-place-reductions", "--zq-expand"),
    "--zq-outline-copies",
)
BOUND = "--zq-prove-ranges"
SELECT = ("--proof-remember", "--zq-to-avr=hints")
TO_ASSEMBLY = ("--avr-lower", "--emit-asm")
# What a compilation runs after it has planned the kernels.
PASSES = (
    *("--proof-remember", "--prove-calls"),
    *("--proof-remember", "--ntt-to-zq", *TO_EXACT, BOUND, "--prove-kernels"),
    *(*SELECT, "--prove-selection"),
)


def opt(text, *passes):
    return subprocess.run([*OPT, *passes], input=text, capture_output=True, text=True, check=False)


def lowered(text, *passes):
    result = opt(text, *passes)
    assert result.returncode == 0, result.stderr
    return result.stdout


@dataclass(frozen=True)
class Mutant:
    line: int
    original: str
    changed: str

    def __str__(self):
        pairs = enumerate(zip(self.original, self.changed, strict=False))
        start = max(0, next((place for place, (a, b) in pairs if a != b), 0) - 50)
        original, changed = (text[start:][:80].strip() for text in (self.original, self.changed))
        return f"line {self.line + 1}: {original} -> {changed}"

    def apply(self, text):
        lines = text.splitlines()
        lines[self.line] = self.changed
        return "\n".join(lines) + "\n"


Change = Callable[[str, list[str]], Iterable[str]]
"""From a line and those before it, what the line may become."""


def replace(pattern, replacement) -> Change:
    def change(line, _):
        return [re.sub(pattern, replacement, line, count=1)]

    return change


def exchange(first, second) -> tuple[Change, Change]:
    return replace(rf"\b{first} ", f"{second} "), replace(rf"\b{second} ", f"{first} ")


def numbers(pattern, steps=(1, -1)) -> Change:
    """Moves each number within the pattern's group."""

    def change(line, _):
        if found := re.search(pattern, line):
            for number in re.compile(r"-?\d+").finditer(line, *found.span(1)):
                for step in steps:
                    yield f"{line[: number.start()]}{int(number[0]) + step}{line[number.end() :]}"

    return change


def operands(pattern, results) -> Change:
    """Puts for each value within the pattern's group one of the last that `results` finds."""

    def change(line, before):
        if found := re.search(pattern, line):
            recent = re.findall(results, "\n".join(before[-12:]), re.MULTILINE)[-3:]
            for value in re.compile(r"%(?!carry)\w+").finditer(line, *found.span(1)):
                yield from (line[: value.start()] + new + line[value.end() :] for new in recent)

    return change


def in_routine(inner: Change) -> Change:
    def change(line, before):
        edges = (each for each in reversed(before) if "zq.routine" in each or "zq.yield" in each)
        return inner(line, before) if "zq.routine" in next(edges, "") else []

    return change


@dataclass(frozen=True)
class Level:
    """A change is made after `start` of the passes, and those up to `proof` follow."""

    start: int
    proof: str
    changes: tuple[Change, ...]

    def mutants(self, text):
        """The remembered copy is left alone."""
        lines = text.splitlines()
        found, is_remembered = [], False
        for number, line in enumerate(lines):
            is_remembered = "@proof.remembered" in line or (is_remembered and line != "  }")
            earlier = lines[max(0, number - 60) : number]
            for change in () if is_remembered else self.changes:
                found += [Mutant(number, line, new) for new in change(line, earlier) if new != line]
        return found

    def verdicts(self, text, mutants):
        """For each, the error that stopped it, or None."""
        if not mutants:
            return []
        chunks = [mutant.apply(text) for mutant in mutants]
        passes = PASSES[self.start : PASSES.index(self.proof) + 1]
        result = opt("// -----\n".join(chunks), "--split-input-file", *passes, "-o", "/dev/null")
        assert result.returncode in (0, 1), result.stderr[-3000:]
        errors = [None] * len(mutants)
        pitch = len(text.splitlines()) + 1
        for line, message in re.findall(r"^\D*(\d+)\D.*?: error: (.*)", result.stderr, re.M):
            errors[int(line) // pitch] = errors[int(line) // pitch] or message
        return errors

    def assembly(self, text):
        return lowered(text, *PASSES[self.start :], *TO_ASSEMBLY)


def _after(name):
    return PASSES.index(name) + 1


def _calls(*changes):
    return Level(1, "--prove-calls", changes)


def _modular(*changes):
    return Level(_after("--ntt-to-zq"), "--prove-kernels", changes)


def _exact(*changes):
    return Level(_after(TO_EXACT[-1]), "--prove-kernels", changes)


def _bounded(*changes):
    return Level(_after(BOUND), "--prove-kernels", changes)


def _selected(*changes):
    return Level(_after(SELECT[-1]), "--prove-selection", changes)


_ZQ_VALUE = r"^ *(%\w+) = zq\.(?!twiddle|scratch|element)"
_ZQ_OPERANDS = r"zq\.(?:mod_\w+|add|sub|mul|shr|and|lift|store|yield) (%\w+(?:, %\w+(?![\w\[]))?)"
_BYTE = r"^ *(%\w+)(?:, %\w+)* = avr\.(?!frame|offset|cp)"

LEVELS = {
    "call": _calls(
        replace(r"^ *call .*", ""),
        replace(r"(call @\w+\()(%\w+), (%\w+)", r"\1\3, \2"),
        operands(r"call @\w+\((.*?)\)", r"(%\w+)(?=[,)].*\(!zq.buffer)"),
    ),
    "expression": _calls(
        *exchange("ntt.add", "ntt.sub"),
        numbers(r"ntt\.(?:scale|map \w+) .*, (\d+) :"),
        numbers(r"ntt\.constant (.*?) :"),
        operands(r"ntt\.(?:add|sub|mul|write|scale|invert) ([^:]*)", r"^ *(%\w+) = ntt\."),
    ),
    "twiddle": _modular(numbers(r"zq\.twiddle\[.*?\] \[(.*?)\]")),
    "butterfly": _modular(
        *exchange("zq.mod_add", "zq.mod_sub"),
        operands(_ZQ_OPERANDS, _ZQ_VALUE),
        numbers(r"zq\.mod_divide \S+ by (\d+)"),
    ),
    "index": _bounded(
        numbers(r"zq\.(?:load|store|copy) .*?\* (\[.*?\] \+ \d+)"),
        numbers(r"arith\.constant (\d+)", steps=(-1,)),
    ),
    "routine": _exact(
        in_routine(numbers(r"zq\.(?:constant|shr \S+|and \S+|lift \S+) (-?\d+)")),
        *map(in_routine, exchange("zq.add", "zq.sub")),
        in_routine(operands(_ZQ_OPERANDS, _ZQ_VALUE)),
    ),
    "entry": _exact(numbers(r"zq\.(?:column|lookup \S+?)\[.*?\] \[(.*?)\]")),
    "bound": _bounded(numbers(r"= zq\..*#zq\.range<-?\d+, (\d+)>", steps=(-1,))),
    "carry": _selected(
        replace(r"avr\.adc (\S+ %\w+), %\w+", r"avr.add \1"),
        replace(r"avr\.sbc(i? \S+ %?\w+), %\w+", r"avr.sub\1"),
        replace(r"avr\.rol (%\w+), %\w+", r"avr.lsl \1"),
        replace(r"avr\.ror (%\w+), %\w+", r"avr.lsr \1"),
    ),
    "instruction": _selected(
        *exchange("avr.add", "avr.sub"),
        *exchange("avr.adc", "avr.sbc"),
        *exchange("avr.lsl", "avr.lsr"),
        numbers(r"avr\.(?:const|(?:subi|sbci|andi) \S+) (\d+)"),
        operands(r"avr\.(?:ad[dc]|su?bc?i?|mul|andi|ls[lr]|ro[lr]|swap|write) ([^{\[]*)", _BYTE),
    ),
    "address": _selected(
        numbers(r"avr\..* strides (\[.*?\] offset \d+)"),
        numbers(r"avr\.(?:loop|frame) (\d+)", (-1,)),
    ),
    "table": _selected(numbers(r"avr\.table .*?\[(.*)\]")),
}
