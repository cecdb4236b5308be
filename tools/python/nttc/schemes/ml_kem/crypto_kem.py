"""Checks the inline functions of NAME_crypto_kem.h."""

import struct

from nttc.checks.checker import Checker
from nttc.checks.entry_points import Outcome, judge, judge_error, public, secret
from nttc.library import Library
from nttc.schemes.ml_kem.device import SECRET_BYTES
from nttc.schemes.ml_kem.standard import MlKem
from nttc.simulator import Buffer

# The check puts the status and the bytes of randombytes where the heap would start.
_RANDOMBYTES = """
#include "{name}_crypto_kem.h"
#ifdef __AVR__
extern uint8_t __heap_start[];
#else
uint8_t __heap_start[66];
#endif
int randombytes(uint8_t *output, size_t length) {{
  memcpy(output, __heap_start, length);
  {name}_declassify(__heap_start + 64, 2);
  return __heap_start[64] | __heap_start[65] << 8;
}}
"""
_CALLERS = {
    "keypair": ("crypto_kem_keypair", "uint8_t *a, uint8_t *b", "a, b"),
    "encaps": ("crypto_kem_enc", "uint8_t *a, uint8_t *b, uint8_t *c", "a, b, c"),
    "decaps": ("crypto_kem_dec", "uint8_t *a, uint8_t *b, uint8_t *c", "a, b, c"),
}
_ENTROPY_FAILED = 0x100


def is_usable(library: Library) -> bool:
    """A library whose own names are the header's cannot be used through it."""
    clashes = library.name.lower() in ("crypto", "crypto_kem")
    return f"src/{library.name}_crypto_kem.h" in library.files and not clashes


def source(library: Library) -> str:
    text = _RANDOMBYTES.format(name=library.name)
    for function, (usual, parameters, arguments) in _CALLERS.items():
        if function in library.exports:
            caller = f"{library.name}_check__{usual}({parameters})"
            text += f"int {caller} {{ return {usual}({arguments}); }}\n"
    return text


def check(checker: Checker, standard: MlKem, function: str) -> None:
    if function not in _CALLERS:
        return
    usual = _CALLERS[function][0]
    seed = checker.rng.randbytes(64)
    pk, sk = standard.keypair(seed)
    ct, ss = standard.encaps(pk, seed[:SECRET_BYTES])
    expected, inputs = {
        "keypair": ((pk, sk), []),
        "encaps": ((ct, ss), [public(pk)]),
        "decaps": ((ss,), [public(ct), secret(sk)]),
    }[function]

    def run(status: int) -> Outcome:
        outputs = [Buffer(len(output)) for output in expected]
        given = seed + struct.pack("<h", status)
        drawn = Buffer(given, secret=True, writable=False, public=slice(len(seed), None))
        entropy = {"__heap_start": drawn}
        result = checker.call(f"check__{usual}", *outputs, *inputs, measure=False, statics=entropy)
        return Outcome(tuple(output.data for output in outputs), result)

    judge(checker, usual, run(0), expected, "its output differs from FIPS 203")
    if function != "decaps":
        judge_error(checker, usual, run(_ENTROPY_FAILED), _ENTROPY_FAILED, "when randombytes fails")
