"""Portable C leaves no secret on the stack, and keeps to its macros, whatever compiles it."""

import dataclasses
import functools
import platform

import pytest

import nttc
from nttc import host
from nttc.checks.library import check_on_host
from nttc.simulator import Buffer
from portable_libraries import build_for, compiled

KERNELS = {
    "name": "p",
    "target": "c",
    "n": 256,
    "q": 7681,
    "exports": ["add", "mul", "times", "size"],
    "functions": {
        "mul": "(a: coeff, b: coeff) -> a * b",
        "times": "(c: sparse(2), a: coeff) -> c * a + c",
        "size": "(a: coeff) -> norm_max(a)",
    },
}
LEVELS = ["-O2", "-O0", "-O1", "-O3", "-Os", "-O2 -flto"]
COMPILERS = ["gcc", "clang", "powerpc", "arm"]
BUILDS = [f"{compiler} {level}" for level in LEVELS for compiler in COMPILERS]
LEFT = "it leaves secrets on the stack"


@functools.cache
def library_of(name):
    if name == "kernels":
        return nttc.compile(KERNELS)
    # Its checks replace a verifier's hash in a way that link-time optimisation goes round.
    signer = {"scheme": {"kind": "ml-dsa-44"}, "exports": ["keypair", "sign", "sign_stream"]}
    return nttc.compile(signer, {"target": "c"}) if name == "signer" else compiled(name)


def traced(command):
    compiler, *flags = command.split()
    if compiler in ("gcc", "clang"):
        linker = ["-fuse-ld=lld"] * (compiler == "clang" and "-flto" in flags)
        return host.Build(compiler, [*flags, *linker], traces_stack=True)
    other = build_for(compiler)
    return dataclasses.replace(other, flags=[*flags, "-static"], traces_stack=True)


def failures(library, command):
    """Some checks of the runtime need a first build whose calls they can intercept."""
    first = [host.Build("gcc", ["-O0"])] * any(f not in library.kernels for f in library.exports)
    return check_on_host(library, 1, 0, [*first, traced(command)]).failures


def planted(library, file, right, wrong):
    text = library.files[f"src/{file}"]
    assert right in text
    changed = {f"src/{file}": text.replace(right, wrong)}
    return dataclasses.replace(library, files=library.files | changed)


@pytest.mark.first(2)
@pytest.mark.parametrize("command", BUILDS)
def test_kernels(command):
    assert failures(library_of("kernels"), command) == []


@pytest.mark.long
@pytest.mark.parametrize("command", ["gcc -O2", "gcc -O3", "clang -O3"])
def test_loops_over_bytes_spill_whole_vectors(command):
    spec = {"target": "c", "n": 256, "q": 1047041, "wrap": "cyclic", "layout": "planar"}
    assert failures(nttc.compile(spec), command) == []


RUNTIMES = ["additions", "ring-lwe", "ml-kem-768", "signer"]


@pytest.mark.first(1)
@pytest.mark.parametrize(
    ("name", "command"),
    # Each library meets each level, and each compiler.
    [
        (name, f"{COMPILERS[(row + column) % 4]} {level}")
        for row, level in enumerate(LEVELS)
        for column, name in enumerate(RUNTIMES)
    ],
)
def test_the_runtime(name, command):
    assert failures(library_of(name), command) == []


@pytest.mark.long
def test_a_scheme_wipes_after_large_kernels_whatever_the_key_says():
    spec = {"target": "c", "n": 1024, "q": 786433, "layout": "planar", "wipe": False}
    library = nttc.compile(spec | {"scheme": {"kind": "ring-lwe", "s": 8}, "exports": ["decrypt"]})
    assert "WIPING void" in library.stages["c"]
    assert failures(library, "gcc -O2") == []


def test_the_usual_check_finds_a_frame_that_is_not_wiped():
    library = nttc.compile(KERNELS, {"n": 16, "exports": ["mul"]})
    unmeasured = planted(library, "p-wipe.h", "wipeStack((use)->bytes)", "(void)(use)")
    assert nttc.check(unmeasured, trials=1).failures == [f"mul: {LEFT}"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "functions"),
    [
        (
            "additions",
            {
                "sha3_absorb",
                "sha3_squeeze",
                "seeds_open",
                "seeds_next",
                "generator_read",
                *"bcd",
            },
        ),
        ("ring-lwe", {"decrypt"}),
        ("ml-kem-768", {"keypair", "encaps", "decaps", "decaps_stream", "encaps_pinned"}),
        ("signer", {"keypair", "sign", "sign_stream"}),
    ],
)
def test_a_short_wipe_of_the_runtime_is_found(name, functions):
    library = library_of(name)
    short = planted(library, f"{library.name}_wiping.c", "wipeStack((size_t)", "wipeStack(0 * ")
    found = failures(short, "gcc -O0")
    assert functions <= {each.partition(":")[0] for each in found if LEFT in each}


def test_a_macro_that_is_too_small_is_found():
    library = nttc.compile(KERNELS, {"n": 16, "exports": ["add"]})
    small = planted(library, "p.h", "P_ADD_STACK_BYTES ", "P_ADD_STACK_BYTES 99 + 0 * ")
    (failure,) = failures(small, "gcc -O1")
    assert failure.startswith("header: P_ADD_STACK_BYTES is 99, and add takes")


def call(library, symbol, command="gcc -O2", extra_sources=()):
    given = [Buffer(bytes(range(at, at + 16)) * 32, secret=True) for at in range(3)]
    return host.link(library, [traced(command)], extra_sources).call(symbol, *given)


def test_a_small_kernel_wipes_little():
    assert call(nttc.compile(KERNELS, {"exports": ["add"]}), "p_add").stack_bytes < 512


@pytest.mark.long
def test_wipe_can_be_turned_off():
    library = nttc.compile(KERNELS, {"exports": ["mul"], "wipe": False})
    assert call(library, "p_mul").secret_stack_bytes > 256
    assert failures(library, "gcc -O1") == []


@pytest.mark.long
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs registers that can be cleared")
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_no_secret_stays_in_a_vector_register(compiler, tmp_path):
    """A later signal would save them on the stack, as this does."""
    (tmp_path / "save.c").write_text("""
        #include "p.h"
        void add_and_save(p_poly *r, const p_poly *a, const p_poly *b) {
          _Alignas(16) char registers[512];
          p_add(r, a, b);
          __asm__ volatile("fxsave %0" : "=m"(registers));
        }""")
    library = nttc.compile(KERNELS, {"exports": ["add"]})
    kept = planted(library, "p-wipe.h", '("all")', '("skip")')
    command, sources = f"{compiler} -O2", [tmp_path / "save.c"]
    left = [call(each, "add_and_save", command, sources) for each in (library, kept)]
    assert [each.secret_stack_bytes > 0 for each in left] == [False, True]
