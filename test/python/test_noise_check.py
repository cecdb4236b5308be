"""The parts of `nttc check` that judge Ring-LWE's generator and noise, without a device."""

import math
import random

import numpy as np
import pytest
from Crypto.Cipher import AES

from nttc.schemes.ring_lwe import generator
from nttc.schemes.ring_lwe.noise import Distribution

VALUES = np.arange(-127, 128)


def gaussian(rng, s, shape):
    weights = np.exp(-math.pi * VALUES**2 / s**2)
    return rng.choice(VALUES, shape, p=weights / weights.sum())


def faults(s, **noise):
    return "\n".join(Distribution({"s": s, "sampler": "cdt", "precision": 40}).faults(noise))


@pytest.mark.parametrize("prng", ["aes128", "aes256"])
def test_the_streams_are_those_of_a_real_aes(prng):
    seed = random.Random(prng).randbytes(32)
    first = 0 if prng == "aes256" else int.from_bytes(seed[16:])
    key = seed if prng == "aes256" else (int.from_bytes(seed[:16]) ^ first).to_bytes(16)
    counters = b"".join((first ^ (3 << 16 | i)).to_bytes(16) for i in range(300))
    assert generator.stream(prng, seed, 3, 300) == AES.new(key, AES.MODE_ECB).encrypt(counters)


@pytest.mark.parametrize("s", [1, 2.5, 11.31, 25])
@pytest.mark.parametrize("shape", [(1, 8), (64, 8), (32, 256)])
def test_right_noise_passes(s, shape):
    rng = np.random.default_rng(1)
    for _ in range(5):
        assert faults(s, a=gaussian(rng, s, shape), b=gaussian(rng, s, shape)) == ""


def test_a_coarse_table_passes_if_the_spec_asked_for_it():
    noise = {"a": gaussian(np.random.default_rng(1), 9, (32, 256))}
    assert list(Distribution({"s": 11.31, "sampler": "cdt", "precision": 3}).faults(noise)) == []


@pytest.mark.parametrize("factor", [0.9, 1.1])
def test_a_width_that_is_a_tenth_off_fails(factor):
    rng = np.random.default_rng(1)
    noise = {name: gaussian(rng, 11.31 * factor, (32, 256)) for name in ("e1", "e2", "e3")}
    assert "wrong variance" in faults(11.31, **noise)


def test_noise_of_the_right_width_can_still_fail():
    rng = np.random.default_rng(1)
    a, b = (gaussian(rng, 11.31, (32, 256)) for _ in range(2))
    stuck = np.arange(256) != 200
    assert "wrong distribution" in faults(11.31, a=abs(a), b=b)
    assert "not alike in all" in faults(11.31, a=a * stuck, b=b * stuck)
    assert "128 apart" in faults(11.31, a=np.hstack([a[:, :128], -a[:, :128]]), b=b)
    assert "a is related to b" in faults(11.31, a=a, b=a)
    assert "another seed" in faults(11.31, a=np.repeat(a[:16], 2, axis=0), b=b)
