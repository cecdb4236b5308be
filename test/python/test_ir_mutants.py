"""The proofs of each compilation refuse single changes to the IR. NTTC_LONG=1 makes many more."""

import dataclasses
import functools
import random
import re
from collections import Counter

import pytest

import nttc
from ir_mutants import BOUND, LEVELS, PASSES, SELECT, TO_ASSEMBLY, lowered, opt
from projects import LONG

EACH = 60 if LONG else 3
"""Mutants of one level in one library."""

ML_DSA = 8380417
TRANSFORM = "(a: coeff) -> ntt(a)"
PRODUCT = "(a: coeff, b: coeff) -> a * b"
SUBJECTS = {
    "product": ({"n": 16, "q": 7681}, "(a: coeff, b: coeff, c: small(2)) -> a * b - 3 * c"),
    "lookups": ({"n": 8, "q": 12289, "reduction": "lut"}, "(a: ntt, b: ntt) -> intt(a + b)"),
    "looped": ({"n": 64, "q": 12289, "optimize": "size"}, TRANSFORM),
    "packed": ({"n": 16, "q": 3329, "layout": "packed", "reduction": "montgomery"}, TRANSFORM),
    "wide": ({"n": 8, "q": ML_DSA, "layout": "planar", "order": "natural"}, TRANSFORM),
    "threes": ({"n": 18, "q": 3457, "wrap": "trinomial", "layers": 2}, PRODUCT),
    "lifted": (
        {"n": 7, "q": 8192, "wrap": "ntru-prime", "lift": [257, 7681]},
        "(a: coeff, s: small(4)) -> compress(a * s, 10)",
    ),
    "sparse": (
        {"n": 6, "q": 1000, "wrap": "trinomial", "lift": "auto"},
        "(a: small(3), c: sparse(7), b: coeff) -> a * c + b",
    ),
    "terms": ({"n": 6, "q": 1000, "lift": "auto"}, "(c: sparse(7), b: coeff) -> b - c"),
    "toeplitz": (
        {"n": 43, "q": 512, "wrap": "cyclic", "lift": "auto"},
        "(a: coeff, s: small(1)) -> a * s",
    ),
    "compress": (
        {"n": 8, "q": 3329},
        "(a: coeff, y: coeff bits(4)) -> compress(a + decompress(y, 4), 10) as bits(10)",
    ),
    "hints": (
        {"n": 8, "q": ML_DSA},
        "(w: coeff, h: coeff bits(1)) -> use_hint(h, w, 523776) - power2round(w, 13) as signed",
    ),
    "chunks": (
        {"n": 16, "q": 7681, "layers": 2},
        "chunk(8) (a: ntt words local, b: ntt, c: ntt) -> a * b + c",
    ),
    "inverse": ({"n": 4, "q": 17, "layers": 1}, "(f: ntt, g: ntt) -> g * inv(f)"),
    "norm": ({"n": 4, "q": 12289}, "(a: coeff, b: signed(2047)) -> norm_squared(a - b, b)"),
    "short norm": ({"n": 24, "q": 97, "lift": "auto"}, "(a: small(9)) -> norm_sum(3 * a)"),
    "largest": ({"n": 4, "q": 3329}, "(a: coeff, s: signed(999)) -> norm_max(-a, s)"),
    "fields": ({"n": 8, "q": 3329}, "(a: coeff bits(11)) -> truncate(a, 6) as bits(5)"),
    "many terms": ({"n": 6, "q": 1000, "lift": "auto"}, "(c: sparse(130)) -> c as bits(10)"),
    "rotations": (
        {"n": 12, "q": 97, "lift": "auto"},
        "(a: coeff, s: small(4)) -> rotate(a, 5) - rotate(a, 1) + mod(2 * rotate(s, 2), 3)",
    ),
    "prepared": ({"n": 8, "q": 3329}, "(a: coeff[2], s: prepared(key)[2]) -> dot(a, s)"),
}
KEY = {"key": "(s: small(2)) -> s as prepared"}


@functools.cache
def library_of(name):
    ring, function = SUBJECTS[name]
    functions = (KEY if "prepared" in function else {}) | {"f": function}
    keys = {"name": "ring", "reduction": "split", "optimize": "size", "exports": list(functions)}
    return nttc.compile(keys | ring | {"functions": functions})


@functools.cache
def ir_after(name, passes):
    return lowered(library_of(name).stages["ntt"], *PASSES[:passes])


def with_assembly(library, assembly):
    source = library.files["src/ring.S"]
    assert library.stages["asm"] in source
    changed = source.replace(library.stages["asm"], assembly)
    return dataclasses.replace(library, files=library.files | {"src/ring.S": changed})


def failures_in_simavr(library, assembly, **options):
    """Against the Python reference. The counts and the selected code are the original's."""
    report = nttc.check(with_assembly(library, assembly), **options)
    failures = set(report.failures) - set(report.proof.failures)
    return [failure for failure in failures if not re.search("cycles|of stack|_BYTES", failure)]


@pytest.mark.parametrize("name", SUBJECTS)
def test_mutants_are_refused_or_equivalent(name):
    """One that is proven is compiled to the end, and held to the reference in simavr."""
    library, tally = library_of(name), Counter()
    for kind, level in LEVELS.items():
        text = ir_after(name, level.start)
        mutants = level.mutants(text)
        mutants = random.Random(kind).sample(mutants, min(EACH, len(mutants)))
        for mutant, error in zip(mutants, level.verdicts(text, mutants), strict=True):
            if error:
                tally["refused" if "is not proven" in error else "malformed or out of range"] += 1
                continue
            print(f"{kind}, {mutant}")
            tally["equivalent"] += 1
            assembly = level.assembly(mutant.apply(text))
            if assembly != library.stages["asm"]:
                assert not failures_in_simavr(library, assembly, trials=40), mutant
    print(f"{name}: {dict(tally)}")
    assert tally["refused"] > tally.total() // 2


@pytest.mark.parametrize("kind", LEVELS)
def test_each_level_reaches_its_proof(kind):
    library, level = library_of("product"), LEVELS[kind]
    text = ir_after("product", level.start)
    mutants = level.mutants(text)
    mutants = random.Random(0).sample(mutants, min(8, len(mutants)))
    refusals = [error for error in level.verdicts(text, mutants) if error]
    assert any(re.match(rf"{library.name}_f\w* is not proven: ", error) for error in refusals)


def test_a_fault_for_one_input_in_8_million():
    """It passes the trials of `nttc check`, and the proof names the input."""
    functions = {"f": "(a: coeff) -> truncate(a, 13)"}
    keys = {"name": "ring", "n": 8, "q": ML_DSA, "functions": functions, "exports": ["f"]}
    library, level, rare = nttc.compile(keys), LEVELS["routine"], 5_913_623
    planted = rf"""%k = zq.constant {rare}
        %from = zq.sub \2, %k
        %one = zq.constant 1
        %past = zq.sub %from, %one
        %sign = zq.shr %from, 24
        %other = zq.shr %past, 24
        %hit = zq.sub %sign, %other
        %bit = zq.and %hit, 1
        %right = zq.shr \2, 13
        \1 = zq.sub %right, %bit
        %wrong = zq.and \1, 1023
        zq.yield %wrong"""
    text = lowered(library.stages["ntt"], *PASSES[: level.start])
    text, count = re.subn(r"(%\w+) = zq\.shr (%\w+), 13\n *zq\.yield %\w+", planted, text)
    assert count

    assembly = lowered(text, BOUND, *SELECT, "--prove-selection", *TO_ASSEMBLY)
    assert not failures_in_simavr(library, assembly)
    faulty = nttc.SimulatedLibrary(with_assembly(library, assembly))
    assert faulty.call("f", [rare - 1, rare] * 4) == [721, 720] * 4
    assert f"for {rare} it gives 720, and should give 721" in opt(text, BOUND, level.proof).stderr
