"""ML-KEM libraries in the simulator, for the tests."""

import functools
import tempfile
from pathlib import Path

from kyber_py.ml_kem import ML_KEM_512, ML_KEM_768, ML_KEM_1024

import nttc
from nttc.schemes.ml_kem.device import SOURCE, Device

KYBER_PY = {512: ML_KEM_512, 768: ML_KEM_768, 1024: ML_KEM_1024}


@functools.cache
def compile_kem(level, **keys):
    return nttc.compile(f"ml-kem-{level}", {"name": "kem", **keys})


def load(library, flags=("-Os",), compiler="avr-gcc", extra_sources=()):
    """A device with its part's real RAM. No call may branch on a secret or leave one behind."""
    with tempfile.TemporaryDirectory() as folder:
        callbacks = Path(folder, "callbacks.c")
        callbacks.write_text(SOURCE.format(name="kem", NAME="KEM"))
        firmware = library.link(
            extra_sources=[callbacks, *extra_sources], flags=flags, compiler=compiler
        )

    def call(function, *arguments):
        result = firmware.call(f"kem_{function}", *arguments)
        assert result.leaks == []
        assert result.secret_stack_bytes == 0
        return result

    return Device(library, firmware, call)


@functools.cache
def bundled(level, **keys):
    return load(compile_kem(level, **keys))


def exchange(device, level, rng):
    """Runs each function once against kyber-py, and returns the calls by name."""
    peer = KYBER_PY[level]
    key_seed, seed = rng.randbytes(64), rng.randbytes(32)
    pk, sk = peer.key_derive(key_seed)
    ss, ct = peer._encaps_internal(pk, seed)
    outcomes = {
        "keypair": (device.keypair(key_seed), (pk, sk)),
        "encaps": (device.encaps(pk, seed), (ct, ss)),
        "decaps": (device.decaps(ct, sk), (ss,)),
        "encaps_stream": (device.encaps_stream(pk, seed), (ct, ss)),
    }
    for name, (outcome, expected) in outcomes.items():
        assert (outcome.result.value, outcome.outputs) == (0, expected), name
    return {name: outcome.result for name, (outcome, _) in outcomes.items()}
