"""Sparse arguments that are written out as coefficients, or prepared."""

import dataclasses
import functools
import re

import pytest

import nttc
import survey
from ir_mutants import PASSES, lowered, opt
from nttc.kernel_call import kernel_calls
from nttc.proof import prove_image

MINUS = 0x8000


def spec_of(n, q, lift=None, **functions):
    spec = {"name": "k", "n": n, "q": q, "functions": functions, "exports": [*functions]}
    return spec | ({"lift": lift} if lift else {})


def checked(spec):
    library = nttc.compile(spec)
    assert nttc.check(library, trials=1).failures == []
    return library


@pytest.mark.parametrize("weight", [1, 127, 128, 255, 256])
def test_all_terms_may_meet_or_cancel(weight):
    """From 128 terms each sign has its own counts, and from 256 a count takes two bytes."""
    library = checked(spec_of(11, 1000, "auto", f=f"(c: sparse({weight})) -> c as signed"))
    call = functools.partial(nttc.SimulatedLibrary(library).call, "f")
    assert call([10] * weight) == [0] * 10 + [weight]
    assert call([MINUS] * weight) == [-weight] + [0] * 10
    assert call([3 + MINUS * (i % 2) for i in range(weight)]) == [0] * 3 + [weight % 2] + [0] * 7


def test_a_degree_beyond_n_writes_nothing_outside_the_kernel():
    library = nttc.compile(spec_of(11, 64, "auto", f="(c: sparse(3)) -> c"))
    assert prove_image(library, library.link().image).passed
    call = functools.partial(nttc.SimulatedLibrary(library).firmware.call, library.symbol("f"))
    values, (run,) = kernel_calls(library)["f"].run(call, [[11, 0x7FFF, 0x7FF5]])
    assert (sum(values), run.cycles) == (3, library.kernels["f"].cycles)


@pytest.mark.parametrize("body", ["c + a", "ntt(c)"])
def test_no_slower_than_c(body):
    spec = spec_of(128, 3329, f=f"(c: sparse(25), a: coeff) -> {body}")
    assert max(survey.time_job(spec | {"wipe": False}).ratios) <= 1


@pytest.mark.parametrize(
    ("n", "q", "lift", "weight"), [(32, 3329, None, 5), (23, 2048, "auto", 1), (8, 16, [7681], 3)]
)
def test_a_prepared_sparse_argument_stays_its_terms(n, q, lift, weight):
    functions = {
        "key": f"(c: sparse({weight})[2]) -> [c[1], c[0]] as prepared",
        "prepared": "(a: coeff[2], c: prepared(key)[2]) -> dot(a, c)",
        "plain": f"(a: coeff[2], c: sparse({weight})[2]) -> dot(a, c)",
    }
    library = checked(spec_of(n, q, lift, **functions))
    assert library.prepared_bytes["key"] == 2 * weight
    assert library.kernels["prepared"].cycles <= library.kernels["plain"].cycles


def test_it_is_a_transform_only_if_no_product_takes_coefficients():
    key, blocks = "(c: sparse(3)) -> c as prepared", "(a: ntt, c: prepared(key)) -> a * c"
    spec = spec_of(16, 97, key=key, blocks=blocks)
    assert checked(spec).prepared_bytes["key"] >= 32
    both = spec_of(16, 97, key=key, blocks=blocks, f="(a: coeff, c: prepared(key)) -> a * c")
    assert checked(both).prepared_bytes["key"] == 6


@functools.cache
def small_library():
    return nttc.compile(spec_of(8, 97, f="(c: sparse(5)) -> c"))


EXACT, BOUNDED, SELECTED = "--zq-outline-copies", "--zq-prove-ranges", "--zq-to-avr=hints"
FAULTS = {
    "a wide mask": (EXACT, r"(zq.and \S+) 7", r"\1 15", "cannot prove that the distance"),
    "a high start": (EXACT, r"zq.constant 5\n", "zq.constant 6\n", "cannot prove that the stored"),
    "stale counts": (EXACT, r"(zq.load %0\[.*stage) 4", r"\1 3", "assumes stage 3 but finds"),
    "a wrong place": (EXACT, r"zq.and (\S+) 7", r"zq.shr \1 13", "differs from its definition"),
    "a wrong sign": (EXACT, "constant 127", "constant 128", "differs from its definition"),
    "no sum": (EXACT, r"zq.add(.*\n *zq.store .*<1 x)", r"zq.sub\1", "or added to"),
    "a low bound": (BOUNDED, r"range<1, 9>(.*<1 x)", r"range<1, 8>\1", r"not in \[1, 8\]"),
    "another byte": (SELECTED, r"(avr.write .* strides \[\] offset) 0", r"\1 1", "no store is due"),
    "a short reach": (SELECTED, "reach 7", "reach 6", "beyond its reach"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_proofs_refuse(fault):
    after, pattern, replacement, message = FAULTS[fault]
    start = PASSES.index(after) + 1
    text = lowered(small_library().stages["ntt"], *PASSES[:start])
    changed, count = re.subn(pattern, replacement, text, count=1)
    assert count, text
    assert re.search(message, opt(changed, *PASSES[start:]).stderr)


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"st +X, (r\d+)", r"st -X, \1"),
        (r"st +X, r\d+", "st X, r1"),
        (r"st +X, r\d+", ""),
        (r"(st +X, r\d+)", r"\1\n adiw r26, 1\n \1"),
        (r"(st +X, r\d+)", r"\1\n adiw r26, 63\n \1"),
    ],
)
def test_the_proof_of_the_image_refuses(pattern, replacement):
    """The first such store is the one at a term's place."""
    library = small_library()
    source, count = re.subn(pattern, replacement, library.files["src/k.S"], count=1)
    assert count
    changed = dataclasses.replace(library, files=library.files | {"src/k.S": source})
    assert not prove_image(library, changed.link().image).passed
