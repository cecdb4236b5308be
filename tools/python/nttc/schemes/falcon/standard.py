"""Verification in Falcon, round 3, as its specification states it, with the limits of PQClean."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from nttc.reference import Ring
from nttc.schemes.signatures.case import (
    INVALID_CONTEXT,
    INVALID_KEY,
    INVALID_SIGNATURE,
    VALID,
    Case,
)

Q, KEY_BITS, LARGEST_MAGNITUDE = 12289, 14, 2047
BODY_AT = 41

_COEFFICIENT = re.compile("([01])([01]{7})(0*)1")


def bits_of(data: bytes) -> str:
    return "".join(f"{byte:08b}" for byte in data)


def bytes_of(bits: str) -> bytes:
    return bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))


def read_coefficients(bits: str, n: int) -> tuple[list[tuple[bool, int]], int]:
    """The signs and magnitudes of up to n coefficients, and the bits that they take."""
    found: list[tuple[bool, int]] = []
    end = 0
    while len(found) < n and (match := _COEFFICIENT.match(bits, end)):
        found.append((match[1] == "1", int(match[2], 2) + 128 * len(match[3])))
        end = match.end()
    return found, end


def candidates(stream: bytes) -> list[int]:
    return [int.from_bytes(stream[at : at + 2], "big") for at in range(0, len(stream), 2)]


@dataclass(frozen=True)
class Falcon:
    ring: Ring
    bound: int
    """Of the squared norm, which may equal it."""
    padded_bytes: int
    longest_bytes: int

    @property
    def n(self) -> int:
        return self.ring.n

    @property
    def log_n(self) -> int:
        return self.n.bit_length() - 1

    @property
    def public_key_bytes(self) -> int:
        return 1 + self.n * KEY_BITS // 8

    def hash(self, sig: bytes, m: bytes) -> bytes:
        """A quarter more candidates than the point takes, of which one in 16 is rejected."""
        return hashlib.shake_256(sig[1:BODY_AT] + m).digest(5 * self.n // 2)

    def point(self, stream: bytes) -> list[int]:
        return [value % Q for value in candidates(stream) if value < 5 * Q][: self.n]

    def encode_key(self, h: Sequence[int]) -> bytes:
        return bytes([self.log_n]) + bytes_of("".join(f"{value:0{KEY_BITS}b}" for value in h))

    def decode_key(self, pk: bytes) -> list[int] | None:
        bits = bits_of(pk[1:])
        h = [int(bits[at : at + KEY_BITS], 2) for at in range(0, len(bits), KEY_BITS)]
        return h if pk[0] == self.log_n and max(h) < Q else None

    def decode_signature(self, sig: bytes) -> list[int] | None:
        bits = bits_of(sig[BODY_AT:])
        found, end = read_coefficients(bits, self.n)
        well_formed = (
            len(found) == self.n
            and sig[0] == 0x30 + self.log_n
            and all(size <= LARGEST_MAGNITUDE and (size or not minus) for minus, size in found)
            and "1" not in bits[end:]
            and (len(bits) - end < 8 or len(sig) == self.padded_bytes)
        )
        return [-size if minus else size for minus, size in found] if well_formed else None

    def verdict(self, case: Case) -> int:
        """A signature that is flawed by itself is refused before the key is looked at."""
        if case.ctx:
            return INVALID_CONTEXT
        s2, h = self.decode_signature(case.sig), self.decode_key(case.pk)
        if s2 is None or squared_norm(s2) > self.bound:
            return INVALID_SIGNATURE
        if h is None:
            return INVALID_KEY
        point = self.point(case.output(self.hash(case.sig, case.m)))
        s1 = [(x + Q // 2) % Q - Q // 2 for x in self.ring.sub(point, self.ring.multiply(s2, h))]
        return VALID if squared_norm(s1 + s2) <= self.bound else INVALID_SIGNATURE


def squared_norm(values: Sequence[int]) -> int:
    return sum(value * value for value in values)


PARAMETER_SETS = {
    "falcon-512": Falcon(Ring(512, Q, root=49, layers=9), 34034726, 666, 752),
    "falcon-1024": Falcon(Ring(1024, Q, root=7, layers=10), 70265242, 1280, 1462),
}
