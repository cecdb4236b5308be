"""Whole firmware for today's parts, built by the toolchain that `tools/dev toolchain` fetches."""

import pytest

import nttc
from projects import assert_prints_square, run
from whole_firmware import GC_SECTIONS, build_and_check

pytestmark = pytest.mark.usefixtures("avr_gcc_14")

PARTS = ["atmega4809", "avr128da48", "avr64ea48", "attiny3227"]
STRICT = "-Os -Wall -Wextra -Werror"


def ring(mcu, **keys):
    return nttc.compile({"name": "ring", "n": 16, "q": 7681, "mcu": mcu, **keys})


def test_it_is_the_newer_compiler():
    assert run("avr-gcc", "-dumpversion").startswith("14.")


@pytest.mark.parametrize(
    "mcu", [*PARTS, "attiny412", "attiny817", "avr16dd14", "atxmega128a1", "atmega328p"]
)
def test_the_example_prints(tmp_path, mcu):
    example = ring(mcu, optimize="size").write(tmp_path) / "examples/square_c"
    run("make", "-C", example, f"CFLAGS={STRICT}")
    assert_prints_square(example / "square.elf", mcu, 16, 7681)


def test_the_example_builds_with_cmake(tmp_path):
    example = ring("avr64ea48").write(tmp_path) / "examples/square_c"
    run("cmake", "-GNinja", "-B", "out", cwd=example)
    assert "warning" not in run("cmake", "--build", "out", cwd=example)
    assert_prints_square(example / "out/square.elf", "avr64ea48", 16, 7681)


@pytest.mark.parametrize(
    ("mcu", "names"),
    [
        ("atmega4809", "tables lwe2 kem2"),
        ("avr128da48", "tables wide lwe2 kem2"),
        ("avr64ea48", "wide lwe2 kem2"),
        ("attiny3227", "tables wide lwe2"),
    ],
)
def test_rings_and_schemes_in_one_firmware(tmp_path, mcu, names):
    flags = [*STRICT.split(), "-flto", "-mrelax", *GC_SECTIONS]
    build_and_check(tmp_path, flags, names.split(), mcu=mcu)


@pytest.mark.parametrize("mcu", PARTS)
def test_check_and_prove(mcu):
    library = ring(mcu, self_test=True)
    report = nttc.check(library, trials=1)
    assert report.passed, report.failures
