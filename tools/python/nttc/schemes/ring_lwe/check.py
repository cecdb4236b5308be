"""What `nttc check` does with a Ring-LWE library.

Decryption may fail by design, so a round trip proves little. Instead, the device must decrypt
exactly as the host does, and the noise in its keys and ciphertexts must have the right size.
"""

import math
import random

from nttc.checks.checker import Checker
from nttc.schemes.ring_lwe.host import RingLwe
from nttc.simulator import Buffer

# How far a root mean square may lie from its expected value, in its own standard deviations.
_TOLERANCE = 8


class _Device:
    """The library's three functions. Each must succeed, and leave no secret on the stack."""

    def __init__(self, checker: Checker, host: RingLwe) -> None:
        self._checker = checker
        self._host = host

    def _call(self, function: str, *arguments: Buffer) -> None:
        result = self._checker.call(function, *arguments)
        self._checker.expect(function, result.value == 0, "returns an error for valid input")
        self._checker.expect(function, not result.secret_stack_bytes, "leaves secrets on the stack")

    def _seed(self) -> Buffer:
        return _secret(self._checker.rng.randbytes(32))

    def keypair(self) -> tuple[bytes, bytes]:
        pk, sk = Buffer(self._host.public_key_bytes), Buffer(self._host.secret_key_bytes)
        self._call("keypair", pk, sk, self._seed())
        return bytes(pk.data), bytes(sk.data)

    def encrypt(self, message: bytes, pk: bytes) -> bytes:
        ct = Buffer(self._host.ciphertext_bytes)
        self._call("encrypt", ct, _secret(message), _public(pk), self._seed())
        return bytes(ct.data)

    def decrypt(self, ct: bytes, sk: bytes) -> bytes:
        message = Buffer(self._host.message_bytes)
        self._call("decrypt", message, _public(ct), _secret(sk))
        return bytes(message.data)


def _secret(data: bytes) -> Buffer:
    return Buffer(data, secret=True, writable=False)


def _public(data: bytes) -> Buffer:
    return Buffer(data, writable=False)


def _has_variance(values: list[int], variance: float) -> bool:
    """Narrow noise is mostly zeros, so its squares scatter more than a Gaussian's."""
    ratio = sum(value * value for value in values) / len(values) / variance
    scatter = math.sqrt(max(2, 1 / variance) / len(values)) / 2
    return abs(math.sqrt(ratio) - 1) < _TOLERANCE * scatter


def _exchange(checker: Checker, host: RingLwe) -> None:
    device = _Device(checker, host)
    spec, facts = checker.library.spec, checker.library.facts
    variance = facts["noise_variance"]
    step = 1 << host.drop_bits
    samples: list[int] = []
    for _ in range(checker.trials):
        pk, sk = device.keypair()
        r1, r2 = host.key_noise(pk, sk)
        samples += r1 + r2
        within_tail = max(map(abs, r1 + r2)) <= facts["tail"]
        checker.expect("keypair", within_tail, "the public key is not r1 - a r2 with small r1, r2")

        message = checker.rng.randbytes(host.message_bytes)
        ours = device.encrypt(message, pk)
        deviation = math.sqrt(max(variance, 1) * (1 + sum(value * value for value in r1 + r2)))
        # A wrong ciphertext leaves noise that is spread over all residues.
        noise = host.decryption_noise(ours, sk, message)
        spread = math.sqrt(sum(value * value for value in noise) / len(noise))
        allowed = deviation * (1 + _TOLERANCE / math.sqrt(spec.n)) + step // 2
        checker.expect("encrypt", spread <= allowed, "the ciphertext does not hold the message")

        for ct in ours, host.encrypt(message, pk):
            same = device.decrypt(ct, sk) == host.decrypt(ct, sk)
            checker.expect("decrypt", same, "the message differs from the reference's")
    checker.expect("keypair", _has_variance(samples, variance), "the noise has the wrong variance")


def _refuse_malformed(checker: Checker, host: RingLwe) -> None:
    def refuses(function: str, output_bytes: int, *inputs: bytes) -> None:
        output = Buffer(b"\xa5" * output_bytes)
        result = checker.call(function, output, *map(_public, inputs), measure=False)
        refused = result.value != 0 and not any(output.data)
        checker.expect(function, refused, "a value of q or more gives no error and zeroed output")

    pk, sk = host.keypair()
    message = bytes(host.message_bytes)
    ct = host.encrypt(message, pk)
    refuses("encrypt", len(ct), message, pk[:-4] + b"\xff" * 4, bytes(32))
    refuses("decrypt", len(message), b"\xff" * 4 + ct[4:], sk)
    refuses("decrypt", len(message), ct, sk[:-4] + b"\xff" * 4)


def check(checker: Checker) -> None:
    if not checker.library.facts["constant_time"]:
        checker.allow_variable_time("rlwe_knuth_yao", 'the spec chose sampler = "knuth-yao"')
    host = RingLwe(checker.library.spec, random.Random(checker.rng.getrandbits(64)))
    try:
        _exchange(checker, host)
    except ValueError as error:
        checker.expect("library", False, f"the reference refuses the device's output: {error}")
    _refuse_malformed(checker, host)
