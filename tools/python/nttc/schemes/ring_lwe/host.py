"""Ring-LWE encryption on the host, with the bytes that a generated library reads and writes.

It is secure against passive attackers only, and does not run in constant time.
"""

import hashlib
import itertools
import random
import statistics
import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cached_property

from nttc.driver.build import compile
from nttc.layout import pack_bits, unpack_bits
from nttc.schemes.ring_lwe import checked
from nttc.spec import Spec
from nttc.spec_text import Overrides, Source

_NOISE_BITS = 128
_PI = Decimal(
    "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899862803482534"
)


def gaussian(s: float) -> list[Fraction]:
    """The probability of each magnitude from 0 on, to within 2^-280."""
    with localcontext(prec=95):
        ratios = (x / Decimal(str(s)) for x in range(int(8 * s) + 1))
        weights = [Fraction((-_PI * each**2).exp()) * (2 if each else 1) for each in ratios]
    total = sum(weights)
    return [weight / total for weight in weights]


def _require_length(what: str, data: bytes, length: int) -> None:
    if len(data) != length:
        raise ValueError(f"the {what} has {len(data)} bytes, and must have {length}")


class RingLwe:
    """The scheme of one spec. Noise comes from `rng`: by default, the operating system's."""

    def __init__(self, spec: Spec, rng: random.Random | None = None) -> None:
        scheme = spec.scheme
        if not scheme or scheme["kind"] != "ring-lwe":
            raise ValueError(f'{spec.name} has no [scheme] with kind = "ring-lwe"')
        self._n, self._q = spec.n, spec.q
        self._ring = spec.ring
        self._rng = rng or random.SystemRandom()
        self._s = float(scheme["s"])
        self._a_seed = str(scheme["a_seed"]).encode()
        self.drop_bits = int(scheme["drop_bits"])
        self._redundancy = int(scheme["redundancy"])
        self._bits = spec.q.bit_length()
        self.public_key_bytes = self.secret_key_bytes = spec.n * self._bits // 8
        self.message_bytes = spec.n // self._redundancy // 8
        self.is_checked = scheme["encoding"] == "checked"
        self.word_bytes = min(max(spec.n // 16, 1), checked.LONGEST_WORD_BYTES)
        # c1 and c2, which are the whole of a plain ciphertext.
        self.lattice_bytes = spec.n * (2 * self._bits - self.drop_bits) // 8
        self._checked_bytes = self.lattice_bytes + self.message_bytes + checked.TAG_BYTES
        self.ciphertext_bytes = self._checked_bytes if self.is_checked else self.lattice_bytes

    @classmethod
    def from_spec(cls, source: Source, overrides: Overrides = ()) -> "RingLwe":
        """The scheme of a path, a bundled name or a dict. Raises `SpecError` if it cannot work."""
        return cls(compile(source, overrides).spec)

    def keypair(self) -> tuple[bytes, bytes]:
        """A new public key and its secret key."""
        return self.keypair_from(self._noise(), self._noise())

    def keypair_from(self, r1: Sequence[int], r2: Sequence[int]) -> tuple[bytes, bytes]:
        """The keys that given noise makes."""
        r1, r2 = self._ring.ntt(r1), self._ring.ntt(r2)
        p = self._ring.sub(r1, self._ring.mul_ntt(self.shared_polynomial, r2))
        return pack_bits(p, self._bits), pack_bits(r2, self._bits)

    def encrypt(self, message: bytes, public_key: bytes) -> bytes:
        """Raises ValueError for a wrong length, or a key with a value of q or more."""
        e1, e2, e3 = (self._noise() for _ in range(3))
        word = self._rng.randbytes(self.word_bytes)
        return self.encrypt_with(message, public_key, e1, e2, e3, word=word)

    def encrypt_with(
        self,
        message: bytes,
        public_key: bytes,
        e1: Sequence[int],
        e2: Sequence[int],
        e3: Sequence[int],
        *,
        word: bytes,
    ) -> bytes:
        """The ciphertext that given noise makes, with random bytes for the checked encoding."""
        _require_length("message", message, self.message_bytes)
        if not self.is_checked:
            return self._hide(message, public_key, e1, e2, e3)
        word = checked.correct(word)
        return self._hide(word, public_key, e1, e2, e3) + checked.Cipher(word).seal(message)

    def _hide(
        self,
        payload: bytes,
        public_key: bytes,
        e1: Sequence[int],
        e2: Sequence[int],
        e3: Sequence[int],
    ) -> bytes:
        p = self._read_key("public key", public_key)
        ring = self._ring
        e1 = ring.ntt(e1)
        c1 = ring.add(ring.mul_ntt(self.shared_polynomial, e1), ring.ntt(e2))
        encoded = ring.add(e3, self._encode(payload))
        if self.drop_bits:
            whole = ring.add(ring.intt(ring.mul_ntt(p, e1)), encoded)
            c2 = [value >> self.drop_bits for value in whole]
        else:
            c2 = ring.add(ring.mul_ntt(p, e1), ring.ntt(encoded))
        return pack_bits(c1, self._bits) + pack_bits(c2, self._bits - self.drop_bits)

    def decrypt(self, ciphertext: bytes, secret_key: bytes) -> bytes:
        """Reads either encoding, by its length.

        Raises ValueError for a wrong length or a value of q or more, and its subclass
        DecryptionError for a checked ciphertext that does not give back its message. With a
        checked spec, that includes one that was cut to the length of a plain one.
        """
        values = self._unmask(ciphertext, secret_key)
        if len(ciphertext) != self.lattice_bytes:
            word = checked.correct(self._word_in(values))
            return checked.Cipher(word).unseal(ciphertext[self.lattice_bytes :])
        # With redundancy, plain messages repeat as checked words do, and stored ones must open.
        if self.is_checked and self._redundancy == 1 and self._carries_word(values):
            raise checked.DecryptionError(
                f"the ciphertext is a checked one without its last "
                f"{self._checked_bytes - self.lattice_bytes} bytes; if you know that it is plain, "
                'read it with encoding = "plain"'
            )
        return self._decode(values, self._redundancy)

    def _carries_word(self, values: Sequence[int]) -> bool:
        """Whether `values` are noise on a random word of the code, as those of few messages are."""
        word = checked.correct(self._word_in(values))
        if len(set(word)) < len(word) / 2:
            return False
        q, bits = self._q, 8 * len(word)
        noise = self._centre(self._ring.sub(values, self._encode(word)))
        # Noise seldom flips a value, and never takes all copies of a bit far past the threshold.
        flipped = sum(4 * abs(value) > q for value in noise)
        farthest = max(statistics.fmean(map(abs, noise[bit::bits])) for bit in range(bits))
        return flipped <= max(1, self._n // 16) and farthest < 5 * q / 16

    def received_word(self, ciphertext: bytes, secret_key: bytes) -> bytes:
        """The word that a checked ciphertext carries, before a wrong bit is mended."""
        return self._word_in(self._unmask(ciphertext, secret_key))

    def _word_in(self, values: Sequence[int]) -> bytes:
        return self._decode(values, 2 if self._n > 8 else 1)[: self.word_bytes]

    def _decode(self, values: Sequence[int], redundancy: int) -> bytes:
        q, half = self._q, self._q // 2
        if redundancy == 1:
            return pack_bits([int(q < 4 * value < 3 * q) for value in values], 1)
        pairs = zip(values[: self._n // 2], values[self._n // 2 :], strict=True)
        return pack_bits([int(abs(x - half) + abs(y - half) < half) for x, y in pairs], 1)

    def key_noise(self, public_key: bytes, secret_key: bytes) -> tuple[list[int], list[int]]:
        """The samples r1 and r2 of a key pair. They are small only if the keys belong together."""
        p, r2 = self._read_key("public key", public_key), self._read_key("secret key", secret_key)
        r1 = self._ring.add(p, self._ring.mul_ntt(self.shared_polynomial, r2))
        return self._centre(self._ring.intt(r1)), self._centre(self._ring.intt(r2))

    def decryption_noise(self, ciphertext: bytes, secret_key: bytes, message: bytes) -> list[int]:
        """How far each coefficient that decryption decodes lies from what was encoded.

        That is `message` in a plain ciphertext, and the nearest word of the code in a checked one.
        """
        _require_length("message", message, self.message_bytes)
        is_plain = len(ciphertext) == self.lattice_bytes
        payload = (
            message if is_plain else checked.correct(self.received_word(ciphertext, secret_key))
        )
        unmasked = self._unmask(ciphertext, secret_key)
        return self._centre(self._ring.sub(unmasked, self._encode(payload)))

    @cached_property
    def shared_polynomial(self) -> list[int]:
        """The transform of `a`."""

        def candidates() -> Iterator[int]:
            for counter in itertools.count():
                ring_and_counter = struct.pack("<3I", self._n, self._q, counter)
                digest = hashlib.sha256(b"nttc ring-lwe a" + ring_and_counter + self._a_seed)
                yield from (
                    word % (1 << self._bits) for word in struct.unpack("<8I", digest.digest())
                )

        return list(itertools.islice((value for value in candidates() if value < self._q), self._n))

    @cached_property
    def _thresholds(self) -> list[int]:
        """The Gaussian's cumulative distribution."""
        zero, *others = gaussian(self._s)
        side = [probability / 2 for probability in others]
        sums = itertools.accumulate([*reversed(side), zero, *side[:-1]])
        return [int(part * 2**_NOISE_BITS) for part in sums]

    def _noise(self) -> list[int]:
        tail = len(self._thresholds) // 2
        draws = (self._rng.getrandbits(_NOISE_BITS) for _ in range(self._n))
        return [(bisect_right(self._thresholds, draw) - tail) % self._q for draw in draws]

    def _centre(self, values: Sequence[int]) -> list[int]:
        return [value - self._q if value > self._q // 2 else value for value in values]

    def _encode(self, payload: bytes) -> list[int]:
        bits = unpack_bits(payload, 1, 8 * len(payload))
        return [bit * (self._q // 2) for bit in bits] * (self._n // len(bits))

    def _read(self, what: str, data: bytes, dropped: int = 0) -> list[int]:
        values = [value << dropped for value in unpack_bits(data, self._bits - dropped, self._n)]
        if max(values) >= self._q:
            raise ValueError(f"the {what} holds a value of q or more")
        return values

    def _read_key(self, what: str, key: bytes) -> list[int]:
        _require_length(what, key, self.public_key_bytes)
        return self._read(what, key)

    def _unmask(self, ciphertext: bytes, secret_key: bytes) -> list[int]:
        if len(ciphertext) not in (self.lattice_bytes, self._checked_bytes):
            raise ValueError(
                f"the ciphertext has {len(ciphertext)} bytes, and must have "
                f"{self._checked_bytes} if it is checked or {self.lattice_bytes} if it is plain"
            )
        c1 = self._read("ciphertext", ciphertext[: self.public_key_bytes])
        c2 = self._read(
            "ciphertext", ciphertext[self.public_key_bytes : self.lattice_bytes], self.drop_bits
        )
        product = self._ring.mul_ntt(c1, self._read_key("secret key", secret_key))
        if not self.drop_bits:
            return self._ring.intt(self._ring.add(product, c2))
        centre = 1 << (self.drop_bits - 1)
        return self._ring.add(self._ring.intt(product), [value + centre for value in c2])
