"""Strings of bits that are moved, rotated or filled without being unpacked."""

import functools
import re

import pytest

import nttc
from ir_mutants import PASSES, lowered, opt


def compiled(n, q, function, **keys):
    spec = {"name": "k", "n": n, "q": q, "lift": "auto", "wipe": False, "exports": ["f"]}
    return nttc.compile(spec | {"functions": {"f": function}} | keys)


def checked(n, q, function, **keys):
    library = compiled(n, q, function, **keys)
    assert nttc.check(library, trials=1).failures == []
    return library.kernels["f"]


@pytest.mark.first(3)
@pytest.mark.parametrize("bits", [13, 1, 7, 2, 3, 4, 8, 10, 16, 23])
def test_a_copy_moves_whole_bytes(bits):
    kernel = checked(253, 2**bits, f"(a: coeff) -> a as bits({bits})", layout="packed")
    assert kernel.cycles < 6 * (253 * bits // 8) + 30


@pytest.mark.first(2)
@pytest.mark.parametrize("bits", [12, 5, 3, 9, 17])
def test_fields_change_their_width(bits):
    for body, kept in (f"low(a, {bits - 2})", bits - 2), ("truncate(a, 2)", bits), ("a", bits + 3):
        checked(19, 2**18, f"(a: coeff bits({bits})) -> {body} as bits({kept})")


@pytest.mark.one_in(4)
@pytest.mark.parametrize("wrap", ["negacyclic", "cyclic", "trinomial", "ntru-prime"])
@pytest.mark.parametrize("layout", ["packed", "word"])
@pytest.mark.parametrize(
    "function",
    [
        "(a: coeff) -> rotate(a, 11)",
        "(a: coeff bits(3), b: coeff) -> rotate(a, 30) - b",
        "(a: coeff bits(10), s: small(2)) -> rotate(a, 1) + 2 * rotate(s, 9) as bits(10)",
        "(unused: coeff bits(3), a: coeff) -> rotate(a, 3)",
        "(c: sparse(5), b: coeff bits(6)) -> b - c",
    ],
)
def test_rotations_and_terms_take_bits_in_passing(function, layout, wrap):
    kernel = checked(46, 1000, function, layout=layout, wrap=wrap)
    # At most the one operand that may be the result is copied.
    assert kernel.stack_bytes < 2 * 46 + 30


@functools.cache
def selected(function):
    return lowered(compiled(8, 4096, function).stages["ntt"], *PASSES[:-1])


FIELDS = "(a: coeff bits(7)) -> truncate(a, 4) as bits(3)"
NORM = "(a: coeff) -> norm_max(a)"
FAULTS = {
    "a wide field": (FIELDS, r"(avr.andi \S+) 56", r"\1 120"),
    "no join": (FIELDS, r"avr.or (\S+), \S+", r"avr.or \1, \1"),
    "a mask of no bit": (NORM, r"avr.and (\S+), \S+", r"avr.and \1, \1"),
    "a wide bit": ("(a: coeff bits(1)) -> 1000 * a", r"(avr.andi \S+) 232", r"\1 233"),
    "a wrong constant byte": ("(a: coeff bits(2)) -> a + each(1300)", r"byte 5\b", "byte 4"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_proof_of_selection_refuses(fault):
    function, pattern, replacement = FAULTS[fault]
    changed, count = re.subn(pattern, replacement, selected(function))
    assert count, selected(function)
    assert opt(selected(function), PASSES[-1]).returncode == 0
    assert "is not proven" in opt(changed, PASSES[-1]).stderr
