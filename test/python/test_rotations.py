"""Rotations and automorphisms, in every kind of ring."""

import pytest

import nttc
from projects import LONG

RINGS = {
    "negacyclic": {"n": 32, "q": 257},
    "cyclic": {"n": 31, "q": 2048, "lift": "auto", "layout": "packed"},
    "trinomial": {"n": 24, "q": 433, "layout": "planar"},
    "ntru-prime": {"n": 19, "q": 83, "lift": "auto", "layout": "bytes"},
}


def checked(functions, **keys):
    library = nttc.compile({"functions": functions, "exports": [*functions]} | keys)
    assert nttc.check(library, trials=1).failures == []
    return library


@pytest.mark.parametrize("wrap", RINGS)
def test_every_kind_of_ring(wrap):
    n, q = RINGS[wrap]["n"], RINGS[wrap]["q"]
    shifts = range(-n, 3 * n, 3) if LONG else (-1, n // 2, n + 2)
    functions = {f"r{i}": f"(a: coeff) -> rotate(a, {k})" for i, k in enumerate(shifts)}
    functions["up"] = "(a: coeff) -> rotate(a, 1)"
    functions["short"] = "(s: small(3)) -> rotate(s, 2) as small(6)"
    if wrap != "ntru-prime":
        functions |= {f"a{k % 9}": f"(a: coeff lazy) -> automorphism(a, {k})" for k in (-1, 5, 13)}
    call = nttc.SimulatedLibrary(checked(functions, wrap=wrap, **RINGS[wrap])).call

    top = {
        "negacyclic": {0: q - 1},
        "cyclic": {0: 1},
        "trinomial": {0: q - 1, n // 2: 1},
        "ntru-prime": {0: 1, 1: 1},
    }[wrap]
    assert call("up", [0] * (n - 1) + [1]) == [top.get(i, 0) for i in range(n)]
    if wrap != "ntru-prime":
        assert call("a5", [7, 1, 2] + [0] * (n - 3)) == [
            {0: 7, 5: 1, 10: 2}.get(i, 0) for i in range(n)
        ]


@pytest.mark.parametrize("keys", [{}, {"order": "natural", "wrap": "cyclic"}, {"layers": 3}])
def test_transforms(keys):
    functions = {
        "adjoint": "(a: ntt) -> automorphism(a, -1)",
        "galois": "(a: ntt) -> automorphism(a, 3) + rotate(a, -5)",
    }
    checked(functions, n=16, q=257, reduction="montgomery", **keys)


def test_a_product_with_a_monomial_is_a_rotation():
    library = checked(
        {
            "f": "(a: coeff) -> h * a",
            "g": "(a: coeff) -> (rotate(1, 1) - 1) * a",
            "s": "(s: small(2)) -> h * s as small(2)",
        },
        n=256,
        q=3329,
        constants={"h": [0, 0, 0, 1] + [0] * 252},
    )
    # Plain C takes 3,126 cycles for f, and a product through transforms over 60,000.
    assert library.kernels["f"].cycles < 3000
    assert library.kernels["g"].cycles < 6000
    assert library.kernels["s"].cycles < 3000


def test_an_automorphism_is_loops():
    library = checked({"f": "(a: coeff) -> automorphism(a, 101)"}, n=512, q=12289)
    assert library.kernels["f"].cycles < 40 * 512
    assert library.kernels["f"].flash_bytes < 5000


@pytest.mark.first(1)
@pytest.mark.parametrize("keys", [{"n": 64}, {"n": 72, "q": 3457, "wrap": "trinomial"}, {"n": 512}])
def test_an_automorphism_permutes_a_whole_transform(keys):
    library = checked({"f": "(a: ntt) -> automorphism(a, 5)"}, wipe=False, **{"q": 18433} | keys)
    assert library.kernels["f"].cycles < 14 * keys["n"]


def test_for_size_an_automorphism_goes_through_coefficients():
    """The permutation takes code for each of the 256 values."""
    library = checked({"f": "(a: ntt) -> automorphism(a, 5)"}, n=256, q=7681, optimize="size")
    assert library.kernel_flash_bytes < 2000
