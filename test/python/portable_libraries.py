"""Libraries of `target = "c"` that together have every part of the runtime."""

import functools
import shutil
import tempfile
from pathlib import Path

import pytest

import nttc
from ml_kem_devices import EXPANDED, KYBER_PY, PINNED, USUAL
from nttc import host
from nttc.schemes.signatures.device import FUNCTIONS as VERIFIERS
from verifiers import own_case

SAMPLERS = {
    "a": "uniform",
    "b": "binomial(3)",
    "c": "gaussian(s = 11.31)",
    "d": "ternary(weight = 20)",
}
SIGNERS = ("keypair", "sign", "sign_stream")
HERE = host.Build("gcc", ["-O1"])
# Both have 32 bits, and a char without a sign.
OTHER_PROCESSORS = {
    "powerpc": host.Build("powerpc-linux-gnu-gcc", ["-O1", "-static"], ["qemu-ppc"], "big"),
    "arm": host.Build("arm-linux-gnueabihf-gcc", ["-O1", "-static"], ["qemu-arm"], "little"),
}


def build_for(processor):
    build = OTHER_PROCESSORS.get(processor, HERE)
    for program in build.compiler, *build.launcher:
        if not shutil.which(program):
            pytest.skip(f"needs {program}, which tools/dev test installs where Debian offers it")
    return build


def ring_lwe(**keys):
    ring = {key: keys.pop(key) for key in ("n", "q", "layout") if key in keys}
    return {"n": 64, "q": 7681, **ring, "scheme": {"kind": "ring-lwe", "s": 8, **keys}}


def scheme(kind, exports, **keys):
    return {"scheme": {"kind": kind}, "exports": exports, **keys}


SPECS = {
    "ring-lwe": ring_lwe(),
    "additions": {
        "n": 64,
        "q": 3329,
        "self_test": True,
        "sha3": True,
        "seeds": True,
        "generator": "aes256",
        "samplers": SAMPLERS,
    },
    "ml-kem-768": scheme("ml-kem-768", USUAL + EXPANDED + PINNED),
    "ml-dsa-44": scheme("ml-dsa-44", VERIFIERS + SIGNERS),
    "falcon-512": scheme("falcon-512", VERIFIERS),
    "ml-kem-512": scheme("ml-kem-512", USUAL + PINNED, layout="packed"),
    "ml-kem-1024": scheme("ml-kem-1024", USUAL + EXPANDED, layout="planar", output="lazy"),
    "ml-dsa-65": scheme("ml-dsa-65", VERIFIERS[:2] + SIGNERS, layout="bytes"),
    "ml-dsa-87": scheme("ml-dsa-87", VERIFIERS[:2] + SIGNERS),
    "falcon-1024": scheme("falcon-1024", VERIFIERS[:2], layout="planar"),
    "cdt": ring_lwe(sampler="cdt", prng="aes256", drop_bits=3, layout="packed"),
    "knuth-yao": ring_lwe(sampler="knuth-yao", encoding="plain", n=512, q=12289),
    "binomial": ring_lwe(sampler="binomial", prng="aes128-hw") | {"mcu": "atxmega128a1"},
    "wide": {
        "n": 16,
        "q": 8380417,
        "layout": "bytes",
        "generator": "aes128-hw",
        "samplers": {"a": "uniform(bits = 24)", "b": "gaussian(sigma = 3, precision = 256)"},
    },
}


@functools.cache
def compiled(name, target="c"):
    """The library `p`. Where it can use a pinned key, it has one."""
    spec = SPECS[name]
    with tempfile.TemporaryDirectory() as folder:
        keys = {"name": "p", "target": target}
        if any("pinned" in function for function in spec.get("exports", [])):
            is_kem = name.startswith("ml-kem")
            key = KYBER_PY[int(name[7:])].key_derive(bytes(64))[0] if is_kem else own_case(name).pk
            Path(folder, "key").write_bytes(key)
            keys["scheme.public_key"] = f"{folder}/key"
        return nttc.compile(spec, keys)
