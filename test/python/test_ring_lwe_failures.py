"""The decryption failure rate that the compiler computes."""

import itertools
import math
import random
from collections import Counter

import pytest

from nttc.ring_lwe import RingLwe
from ring_lwe_device import compile_scheme


def facts_of(**keys):
    # The kernels do not matter here, and these compile soonest.
    return compile_scheme(**keys, reduction="split", optimize="size").facts


@pytest.mark.parametrize(
    ("keys", "per_bit", "per_message"),
    [({}, 3.472e-5, 0.00885), ({"n": 512, "q": 12289, "s": 12.18}, 5.058e-5, 0.0256)],
    ids=str,
)
def test_the_papers_parameters(keys, per_bit, per_message):
    facts = facts_of(**keys)
    assert facts["bit_failure_rate"] == per_bit
    assert facts["message_failure_rate"] == pytest.approx(per_message, rel=2e-3)


@pytest.mark.parametrize(("drop_bits", "rate"), [(0, 3.58), (7, 3.78), (9, 7.46), (11, 422)])
def test_dropped_bits(drop_bits, rate):
    facts = facts_of(s=11.32, drop_bits=drop_bits)
    assert facts["bit_failure_rate"] == pytest.approx(rate * 1e-5, rel=2e-3)


def test_two_coefficients_a_bit():
    rate = facts_of(s=11.32, redundancy=2)["bit_failure_rate"]
    assert rate == pytest.approx(1.3e-8, rel=0.04)


def convolve(a, b):
    total = Counter()
    for (x, p), (y, r) in itertools.product(a.items(), b.items()):
        total[x + y] += p * r
    return total


@pytest.mark.parametrize(("q", "drop_bits"), [(113, 0), (113, 4), (257, 0), (241, 6)])
def test_far_tails_agree_with_a_plain_convolution(q, drop_bits):
    sample = {x: math.comb(4, 2 + x) / 16 for x in range(-2, 3)}
    product = Counter()
    for a, b in itertools.product(sample, repeat=2):
        product[a * b] += sample[a] * sample[b]
    noise = sample
    for _ in range(2 * 8):
        noise = convolve(noise, product)
    step = 1 << drop_bits
    noise = convolve(
        noise, {e: n / q for e, n in Counter(step // 2 - x % step for x in range(q)).items()}
    )
    expected = sum(
        p / 2
        for (x, p), bit in itertools.product(noise.items(), (0, 1))
        if (q < 4 * ((x + bit * (q // 2)) % q) < 3 * q) != bit
    )
    library = compile_scheme(n=8, q=q, s=2.5, sampler="binomial", drop_bits=drop_bits)
    assert expected > 0
    assert library.facts["bit_failure_rate"] == pytest.approx(expected, rel=1e-3, abs=0)


@pytest.mark.parametrize("keys", [{"s": 6.9}, {"s": 7.7, "redundancy": 2, "drop_bits": 6}], ids=str)
@pytest.mark.one_in(2)
def test_the_rate_is_what_encryptions_show(keys):
    library = compile_scheme(n=32, q=641, **keys)
    rng = random.Random(7)
    scheme, wrong, trials = RingLwe(library.spec, rng), 0, 1500
    for _ in range(trials):
        (pk, sk), message = scheme.keypair(), rng.randbytes(scheme.message_bytes)
        back = scheme.decrypt(scheme.encrypt(message, pk), sk)
        wrong += sum((a ^ b).bit_count() for a, b in zip(message, back, strict=True))
    expected = library.facts["bit_failure_rate"] * trials * 8 * scheme.message_bytes
    assert expected > 100
    assert wrong == pytest.approx(expected, rel=0.3)
