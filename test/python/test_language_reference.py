"""The whole function language: in the reference, in `nttc check` and in `SimulatedLibrary`."""

import dataclasses
import functools

import pytest
from dilithium_py.utilities import utils as dilithium

import nttc
from nttc.reference import Ring, rounding
from nttc.reference.functions import Definition

FUNCTIONS = {
    "send": "(a: coeff, e: small(2)) -> compress(a + e, 10) as bits(10)",
    "receive": "(u: coeff bits(10)) -> decompress(u, 10) as words",
    "top": "chunk(8) (a: coeff lazy, m: coeff bits(1) local) -> truncate(a + 1664 * m, 5) "
    "as bits(7) local",
    "pairs": "(w: coeff, y: coeff bits(7)) -> decode_pair(w + recentre(y, 5)) as bits(1)",
    "bad": "(y: ntt bits(13)) -> exceeds(y) as bits(1)",
    "sum": "chunk(8) (a: ntt words local, b: ntt, c: ntt lazy) -> a * b + c as lazy",
    "words": "(as: coeff, bits: coeff, compress: small(1)) -> as + bits - compress(compress, 2)",
}


@functools.cache
def library(layout="word"):
    return nttc.compile({"name": "p", "n": 16, "q": 3329, "layout": layout, "functions": FUNCTIONS})


@functools.cache
def simulated():
    return nttc.SimulatedLibrary(library())


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("(x: coeff) -> compress(x, 1) as bits(1)", [4, 5, 12, 13], [0, 1, 1, 0]),
        ("(x: small(3)) -> COMPRESS(x, 2)", [-3, -2, 2, 3], [3, 0, 0, 1]),
        ("(y: coeff bits(2)) -> decompress(y, 2)", [0, 1, 2, 3], [0, 4, 9, 13]),
        ("(x: coeff lazy) -> truncate(x, 2)", [3, 4, 16, 17], [0, 1, 4, 0]),
        ("(y: coeff bits(3)) -> recentre(y, 2)", [0, 1, 3, 4], [2, 6, 14, 1]),
        ("(y: ntt bits(5)) -> exceeds(+y)", [0, 16, 17, 31], [0, 0, 1, 1]),
        ("(y: ntt bits(3)) -> exceeds(y, 2)", [0, 4, 5, 7], [0, 0, 1, 1]),
        ("(w: coeff) -> decode_pair(w) as bits(1)", [4, 4, 11, 12], [1, 0]),
        ("chunk(4) (e: ntt words local) -> k * e as lazy", [1, 2, 3, 4], [2, 4, 6, 3]),
        ("(as: coeff) -> as as words", [1, 2, 3, 4], [1, 2, 3, 4]),
        ("(x: signed(99)) -> x as signed", [8, 9, -8, -99], [8, -8, -8, 3]),
        ("(x: ntt) -> inv(x)", [0, 1, 2, 16], [0, 1, 9, 16]),
        ("(x: coeff) -> nonzero(x) + each(2) + 1", [0, 1, 0, 16], [3, 3, 2, 3]),
        ("(a: ntt[2]) -> dot(a, [a[1], k])", [1, 2, 3, 4, 1, 1, 0, 2], [3, 4, 0, 1]),
        ("(x: coeff) -> let t = x + x, u = t + x in u - t", [1, 2, 3, 4], [1, 2, 3, 4]),
        ("(x: coeff) -> norm_max(x)", [0, 3, 10, 16], [7]),
        ("(x: coeff) -> norm_sum(x, 1)", [0, 3, 10, 16], [12]),
        ("(x: coeff) -> norm_squared(x)", [0, 3, 10, 16], [59]),
        ("(x: coeff lazy) -> weight(x)", [0, 3, 17, 16], [2]),
    ],
)
def test_the_reference(text, values, expected):
    definition = Definition(text, {"k": [2, 2, 2, 5]})
    assert definition.evaluate(Ring(4, 17, 2, 2), [values]) == expected


@pytest.mark.parametrize("m", [2 * 95232, 2 * 261888])
def test_the_rounding_is_that_of_dilithium_py(m):
    q = 8380417
    for x in {(edge + step) % q for edge in range(0, q, m // 2) for step in (-1, 0, 1, 2)}:
        assert rounding.decompose(x, m, q) == dilithium.decompose(x, m, q)
        assert rounding.power2round(x, 13, q) << 13 == x - dilithium.reduce_mod_pm(x, 2**13)
        for hint in 0, 1:
            assert rounding.use_hint(hint, x, m, q) == dilithium.use_hint(hint, x, m, q)
        for z in 1, m // 2, q - 1:
            assert rounding.make_hint(z, x, m, q) == dilithium.make_hint(z, x, m, q)


@pytest.mark.parametrize("layout", ["word", "packed"])
def test_check_passes_and_measures_each_function(layout):
    report = nttc.check(library(layout), trials=1)
    assert report.failures == []
    assert FUNCTIONS.keys() <= report.functions.keys()


def test_check_notices_another_meaning():
    other = {
        "send": FUNCTIONS["send"].replace("+", "-"),
        "top": FUNCTIONS["top"].replace("1664", "1665"),
        "pairs": FUNCTIONS["pairs"].replace("w +", "1 + w -"),
        "bad": FUNCTIONS["bad"].replace("(y)", "(y, 1)"),
    }
    spec = dataclasses.replace(library().spec, functions=FUNCTIONS | other)
    failures = nttc.check(dataclasses.replace(library(), spec=spec)).failures
    assert {failure.split(":")[0] for failure in failures} == other.keys()


def test_a_call_takes_and_returns_whole_lists():
    a, m = [100 * i for i in range(16)], [0, 1] * 8
    assert simulated().call("top", a, m) == [(x + 1664 * y) >> 5 for x, y in zip(a, m, strict=True)]
    assert simulated().call("bad", [3328, 3329] * 8) == [0, 1] * 8
    assert simulated().call("pairs", [1664, 0] * 8, [0] * 16) == [1, 0] * 4


@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        ("ntt", [[3329] * 16], r"value 0 of argument a of ntt is 3329, .* in \[0, 3328\]"),
        ("ntt", [[0] * 15 + [-1]], "value 15 of argument a of ntt is -1"),
        ("ntt", [[0.5] * 16], "not a whole number"),
        ("ntt", [[0] * 17], "has 17 values, and must have 16"),
        ("ntt", [7], "must be a list of 16 values"),
        ("intt", [[3329] * 16], "is 3329"),
        ("send", [[0] * 16, [3] * 16], r"argument e of send is 3, .* in \[-2, 2\]"),
        ("send", [[0] * 16, [0] * 17], "has 17 values"),
        ("send", [[0] * 16], r"send takes \(a, e\), and got 1"),
        ("receive", [[1024] * 16], r"in \[0, 1023\]"),
        ("missing", [], "there is no kernel missing"),
    ],
)
def test_a_call_refuses_what_the_kernel_does_not_take(kernel, arguments, message):
    with pytest.raises(ValueError, match=message):
        simulated().call(kernel, *arguments)


@pytest.mark.parametrize("output", ["canonical", "lazy"])
@pytest.mark.parametrize("exports", [["add"], ["intt", "mul_ntt"], ["send"]])
def test_check_covers_what_is_exported(exports, output):
    keys = {"n": 16, "q": 3329, "functions": FUNCTIONS, "exports": exports, "output": output}
    report = nttc.check(nttc.compile(keys), trials=1)
    assert (report.failures, list(report.functions)) == ([], exports)
