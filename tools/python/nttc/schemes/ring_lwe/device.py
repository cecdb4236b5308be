"""Ring-LWE in the simulator, with every seed, message and secret key tracked as secret."""

from dataclasses import dataclass

from nttc.checks.entry_points import Call, Outcome
from nttc.schemes.ring_lwe.host import RingLwe
from nttc.simulator import Buffer


@dataclass(frozen=True)
class Device:
    host: RingLwe
    call: Call
    overlap: tuple[int, int] | None = None
    """The number of an output, and of an input that starts at the same address."""

    def keypair(self, seed: bytes) -> Outcome:
        sizes = [self.host.public_key_bytes, self.host.secret_key_bytes]
        return self._run("keypair", sizes, [(seed, True)])

    def encrypt(self, message: bytes, pk: bytes, seed: bytes) -> Outcome:
        inputs = [(message, True), (pk, False), (seed, True)]
        return self._run("encrypt", [self.host.ciphertext_bytes], inputs)

    def decrypt(self, ct: bytes, sk: bytes) -> Outcome:
        return self._run("decrypt", [self.host.message_bytes], [(ct, False), (sk, True)])

    def _run(self, function: str, sizes: list[int], given: list[tuple[bytes, bool]]) -> Outcome:
        """`given` has each input, and whether it is secret."""
        outputs = [Buffer(size) for size in sizes]
        inputs = [Buffer(data, secret=secret, writable=False) for data, secret in given]
        if self.overlap:
            output, source = self.overlap
            data, secret = given[source]
            padded = data.ljust(sizes[output], b"\xa5")
            outputs[output] = inputs[source] = Buffer(padded, secret=secret)
        result = self.call(function, *outputs, *inputs)
        hidden = [all(b.secret_bytes) for b in inputs if b.secret and not b.writable]
        if function != "encrypt":
            hidden.append(any(outputs[-1].secret_bytes))
        return Outcome(
            tuple(buffer.data[:size] for buffer, size in zip(outputs, sizes, strict=True)),
            result,
            declassified=not all(hidden),
        )
