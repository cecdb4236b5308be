"""ML-KEM in the simulator, with every seed and secret key tracked as secret."""

import struct
from dataclasses import dataclass

from nttc.checks.entry_points import Call, Outcome, public, secret
from nttc.library import Library
from nttc.schemes.ml_kem.standard import PARAMETER_SETS, POLY_BYTES, MlKem
from nttc.simulator import Buffer, Firmware

SECRET_BYTES = 32

# The callbacks of NAME_encaps_stream, to be linked with the library.
SOURCE = """
#include "{name}.h"
#include <string.h>

typedef struct {{
  uint16_t calls;
  uint16_t failing_call;
  int error;
  uint16_t written;
  /* What each call did: 'w' for a write, 't' for a read of t, and 'r' for one of rho. */
  char log[256];
  uint8_t pk[{NAME}_PUBLICKEYBYTES];
  uint8_t ct[{NAME}_CIPHERTEXTBYTES];
}} nttc_stream;

int nttc_stream_read(void *context, uint16_t offset, uint8_t *buffer, uint8_t length) {{
  nttc_stream *stream = context;
  stream->log[(uint8_t)stream->calls] = offset < sizeof stream->pk - 32 ? 't' : 'r';
  if (++stream->calls == stream->failing_call || offset + length > sizeof stream->pk)
    return stream->error;
  memcpy(buffer, stream->pk + offset, length);
  return 0;
}}

int nttc_stream_write(void *context, const uint8_t *buffer, uint8_t length) {{
  nttc_stream *stream = context;
  stream->log[(uint8_t)stream->calls] = 'w';
  if (++stream->calls == stream->failing_call)
    return stream->error;
  memcpy(stream->ct + stream->written, buffer, length);
  stream->written += length;
  return 0;
}}
"""
_STREAM_HEAD = struct.Struct("<2HhH256s")


@dataclass(frozen=True)
class StreamOutcome(Outcome):
    log: str = ""
    """A letter for each callback, as in `SOURCE`."""


@dataclass(frozen=True)
class Device:
    library: Library
    firmware: Firmware
    call: Call
    overlap: bool = False
    """Whether `ss` starts at the seed, or at the ciphertext that is decapsulated."""

    @property
    def standard(self) -> MlKem:
        return PARAMETER_SETS[(self.library.spec.scheme or {})["kind"]]

    def keypair(self, seed: bytes) -> Outcome:
        pk, sk = Buffer(self.standard.public_key_bytes), Buffer(self.standard.secret_key_bytes)
        result = self.call("keypair", pk, sk, secret(seed))
        return Outcome((pk.data, sk.data), result, declassified=not all(self._private(sk)))

    def encaps(self, pk: bytes, seed: bytes) -> Outcome:
        ct, (ss, coins) = Buffer(self.standard.ciphertext_bytes), self._secret_and(secret(seed))
        result = self.call("encaps", ct, ss, public(pk), coins)
        return Outcome((ct.data, ss.data), result, declassified=not all(ss.secret_bytes))

    def decaps(self, ct: bytes, sk: bytes, tracked: bool = True) -> Outcome:
        """A call runs faster if no secret is `tracked`."""
        ss, given = self._secret_and(public(ct))
        key = secret(sk) if tracked else public(sk)
        result = self.call("decaps", ss, given, key)
        declassified = tracked and not all(ss.secret_bytes[:SECRET_BYTES] + self._private(key))
        return Outcome((ss.data[:SECRET_BYTES],), result, declassified=declassified)

    def encaps_stream(
        self, pk: bytes, seed: bytes, failing_call: int = 0, error: int = 1
    ) -> StreamOutcome:
        """Callback number `failing_call`, counted from 1, returns `error`."""
        head = _STREAM_HEAD.pack(0, failing_call, error, 0, b"") + pk
        stream = Buffer(head + bytes(self.standard.ciphertext_bytes), external=True)
        ss, coins = self._secret_and(secret(seed))
        write, read = (self.firmware.function(f"nttc_stream_{way}") for way in ("write", "read"))
        result = self.call("encaps_stream", write, ss, read, stream, coins)
        calls, _, _, written, log = _STREAM_HEAD.unpack_from(stream.data)
        outputs = stream.data[len(head) :][:written], ss.data
        return StreamOutcome(outputs, result, calls, not all(ss.secret_bytes), log[:calls].decode())

    def _private(self, sk: Buffer) -> list[bool]:
        """Whether each byte of s and z is marked secret."""
        return sk.secret_bytes[: self.standard.k * POLY_BYTES] + sk.secret_bytes[-32:]

    def _secret_and(self, given: Buffer) -> tuple[Buffer, Buffer]:
        """The buffer for `ss`, and that of an input which it may overlap."""
        given.writable = self.overlap
        return given if self.overlap else Buffer(SECRET_BYTES), given
