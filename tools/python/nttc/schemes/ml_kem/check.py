"""The part of `nttc check` that runs an ML-KEM library against the standard."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from nttc.checks.checker import Checker
from nttc.library import Library
from nttc.schemes.ml_kem.standard import PARAMETER_SETS, Q
from nttc.simulator import Buffer, CallResult, Firmware

INVALID_KEY, CALLBACK_FAILED = -1, -2
SECRET_BYTES = 32

# The callbacks of NAME_encaps_stream, to be linked with the library.
SOURCE = """
#include "{name}.h"
#include <string.h>

typedef struct {{
  uint16_t calls;
  uint16_t failing_call;
  uint16_t written;
  uint8_t pk[{NAME}_PUBLICKEYBYTES];
  uint8_t ct[{NAME}_CIPHERTEXTBYTES];
}} nttc_stream;

int nttc_stream_read(void *context, uint16_t offset, uint8_t *buffer, uint8_t length) {{
  nttc_stream *stream = context;
  if (++stream->calls == stream->failing_call || offset + length > sizeof stream->pk)
    return 1;
  memcpy(buffer, stream->pk + offset, length);
  return 0;
}}

int nttc_stream_write(void *context, const uint8_t *buffer, uint8_t length) {{
  nttc_stream *stream = context;
  if (++stream->calls == stream->failing_call)
    return 1;
  memcpy(stream->ct + stream->written, buffer, length);
  stream->written += length;
  return 0;
}}
"""
_STREAM_HEAD = struct.Struct("<3H")


@dataclass(frozen=True)
class Outcome:
    outputs: tuple[bytes, ...]
    """In the order of the C function's arguments."""
    result: CallResult
    callbacks: int = 0


def _input(data: bytes, *, secret: bool) -> Buffer:
    return Buffer(data, secret=secret, writable=False)


@dataclass(frozen=True)
class Device:
    """ML-KEM in the simulator, with every seed and secret key tracked as secret."""

    library: Library
    firmware: Firmware
    call: Callable[..., CallResult]
    """Takes a function's name without the prefix, and its arguments."""

    def keypair(self, seed: bytes) -> Outcome:
        pk, sk = self._output("public_key_bytes"), self._output("secret_key_bytes")
        result = self.call("keypair", pk, sk, _input(seed, secret=True))
        return Outcome((pk.data, sk.data), result)

    def encaps(self, pk: bytes, seed: bytes) -> Outcome:
        ct, ss = self._output("ciphertext_bytes"), Buffer(SECRET_BYTES)
        result = self.call("encaps", ct, ss, _input(pk, secret=False), _input(seed, secret=True))
        return Outcome((ct.data, ss.data), result)

    def decaps(self, ct: bytes, sk: bytes) -> Outcome:
        ss = Buffer(SECRET_BYTES)
        result = self.call("decaps", ss, _input(ct, secret=False), _input(sk, secret=True))
        return Outcome((ss.data,), result)

    def encaps_stream(self, pk: bytes, seed: bytes, failing_call: int = 0) -> Outcome:
        """Callback number `failing_call`, counted from 1, returns an error."""
        head = _STREAM_HEAD.pack(0, failing_call, 0) + pk
        stream, ss = Buffer(head + self._output("ciphertext_bytes").data), Buffer(SECRET_BYTES)
        write, read = (self.firmware.function(f"nttc_stream_{way}") for way in ("write", "read"))
        result = self.call("encaps_stream", write, ss, read, stream, _input(seed, secret=True))
        calls, _, written = _STREAM_HEAD.unpack_from(stream.data)
        return Outcome((stream.data[len(head) :][:written], ss.data), result, calls)

    def _output(self, size: str) -> Buffer:
        return Buffer(self.library.facts[size])


def with_value(pk: bytes, index: int, value: int) -> bytes:
    """The key with one of its 12-bit values replaced."""
    number = int.from_bytes(pk, "little") & ~(0xFFF << 12 * index) | value << 12 * index
    return number.to_bytes(len(pk), "little")


def with_flipped_bit(data: bytes, bit: int) -> bytes:
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def check(checker: Checker) -> None:
    """Compares each function with the standard, on good keys and ciphertexts and on bad ones."""
    library, rng = checker.library, checker.rng
    standard = PARAMETER_SETS[(library.spec.scheme or {})["kind"]]
    device = Device(library, checker.firmware, checker.call)
    unmeasured = Device(
        library, checker.firmware, lambda *arguments: checker.call(*arguments, measure=False)
    )

    def judge(function: str, outcome: Outcome, *outputs: bytes, status: int = 0) -> None:
        value = outcome.result.value
        checker.expect(function, value == status, f"it returns {value}, and should return {status}")
        wrong = "its output is not zeroed" if status else "its output differs from FIPS 203"
        checker.expect(function, outcome.outputs == outputs, wrong)
        checker.expect(
            function, not outcome.result.secret_stack_bytes, "it leaves secrets on the stack"
        )

    for _ in range(max(checker.trials, 1)):
        key_seed, seed = rng.randbytes(64), rng.randbytes(32)
        pk, sk = standard.keypair(key_seed)
        ct, ss = standard.encaps(pk, seed)
        judge("keypair", device.keypair(key_seed), pk, sk)
        judge("encaps", device.encaps(pk, seed), ct, ss)
        judge("decaps", device.decaps(ct, sk), ss)
        judge("encaps_stream", device.encaps_stream(pk, seed), ct, ss)

    forged = with_flipped_bit(ct, rng.randrange(8 * len(ct)))
    judge("decaps", unmeasured.decaps(forged, sk), standard.decaps(forged, sk))

    no_secret = bytes(SECRET_BYTES)
    bad_pk = with_value(pk, rng.randrange(256 * standard.k), Q)
    bad_sk = with_flipped_bit(sk, 8 * (len(sk) - 64))
    judge("encaps", unmeasured.encaps(bad_pk, seed), bytes(len(ct)), no_secret, status=INVALID_KEY)
    judge("decaps", unmeasured.decaps(ct, bad_sk), no_secret, status=INVALID_KEY)
    refused = unmeasured.encaps_stream(bad_pk, seed)
    judge("encaps_stream", refused, b"", no_secret, status=INVALID_KEY)
    checker.note(
        "ML-KEM's cycles vary with the public key, from which the matrix is sampled by rejection."
    )
