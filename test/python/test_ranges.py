"""The proven bounds of every op in a routine, against running it on every operand."""

import re

import numpy as np
import pytest

import nttc

RANGE = re.compile(r"zq\.range = #zq\.range<(-?\d+), (-?\d+)>")
OP = re.compile(r"(%\w+) = zq\.(\w+) ?([^{]*)")
# Beyond this many operands, an even sample with both ends stands in for all of them.
EXHAUSTIVE = 1 << 16
ROWS = 6


def numbers_in(text):
    return [int(number) for number in re.findall(r"\d+", text[text.rindex("[") :])]


def execute(kind, text, values):
    operands = [values[name] for name in re.findall(r"%\w+", text)]
    if kind == "lookup":
        return np.array(numbers_in(text))[operands[0]]
    if len(operands) < 2:
        operands.append(int(text.split()[-1]))
    a, b = operands[0], operands[-1]
    return {
        "constant": lambda: b,
        "add": lambda: a + b,
        "sub": lambda: a - b,
        "mul": lambda: a * b,
        "shr": lambda: a >> b,
        "and": lambda: a & b,
        "lift": lambda: np.where(a < 0, a + b, a),
    }[kind]()


def routines_of(stage):
    """Each different routine: its title, its operands' values or bounds, and its lines."""
    known, seen = {}, set()
    lines = iter(stage.splitlines())
    for line in lines:
        if not (match := OP.search(line)):
            continue
        name, kind, text = match.groups()
        if kind == "routine":
            operands = [known[each] for each in re.findall(r"%\w+", text)]
            body = [next(lines)]
            while "zq.yield" not in body[-1]:
                body.append(next(lines))
            if (key := re.sub(r"%\w+", "", f"{operands}{body}")) not in seen:
                seen.add(key)
                yield text, operands, body
        if bounds := RANGE.search(line):
            known[name] = range(int(bounds[1]), int(bounds[2]) + 1)
        elif kind in ("constant", "column"):
            known[name] = numbers_in(text) if kind == "column" else [int(text)]


def violations(stage, q):
    found, count = [], 0
    for title, (operand, *parts), (header, *ops, end) in routines_of(stage):
        step = -(-len(operand) // EXHAUSTIVE)
        first = np.append(np.arange(operand.start, operand.stop, step), operand[-1])
        rows = list(zip(*parts, strict=True)) or [()]
        for row in sorted(rows, key=sum)[:: -max(1, len(rows) // ROWS)]:
            values = dict(zip(re.findall(r"%\w+", header), (first, *row), strict=True))
            for line in ops:
                name, kind, text = OP.search(line).groups()
                value = values[name] = execute(kind, text, values)
                bounds = RANGE.search(line)
                if bounds and not int(bounds[1]) <= np.min(value) <= np.max(value) <= int(
                    bounds[2]
                ):
                    found.append(line)
            # A reduction keeps the residue, and a multiplication scales all residues alike.
            result = values[end.split()[1]]
            last = int(first[-1]) % q
            factor = int(result[-1]) * pow(last, -1, q) % q if parts and last else 1
            if (last or not parts) and np.any((result - first * factor) % q):
                found.append(title)
            count += 1
    assert count > 0
    return found


def stage_of(q, reduction):
    return nttc.compile({"n": 64, "q": q, "reduction": reduction, "output": "lazy"}).stages["zq"]


@pytest.mark.parametrize(
    ("q", "reduction"),
    [(q, each) for q in (193, 7681, 15361, 61441) for each in nttc.strategies(q)],
)
@pytest.mark.one_in(3)
def test_bounds_hold_for_every_operand(q, reduction):
    assert violations(stage_of(q, reduction), q) == []


def test_a_false_bound_and_a_wrong_residue_are_found():
    stage = stage_of(7681, "split")
    assert violations(stage.replace("#zq.range<0, 255>", "#zq.range<0, 254>"), 7681)
    assert violations(stage.replace("zq.constant 7681", "zq.constant 7682"), 7681)
