"""Several libraries in one firmware, built in the ways that break AVR code."""

import dataclasses
import struct
import subprocess
from unittest.mock import patch

import pytest

import nttc
from builds import CLANG, FILLER, GC_SECTIONS
from nttc.simulator import Buffer
from nttc.toolchain import ToolchainError
from projects import FIRMWARE, run
from whole_firmware import LIBRARIES, MCU, build_and_check, generate, write_project


@pytest.mark.parametrize(
    "flags",
    [["-mrelax"], ["-flto"], GC_SECTIONS, ["-O0"], ["-flto", "-mrelax", *GC_SECTIONS, *FILLER]],
    ids=["relax", "lto", "gc-sections", "O0", "all behind PROGMEM"],
)
def test_flags(tmp_path, flags):
    build_and_check(tmp_path, flags)


@pytest.mark.parametrize("compiler", [("avr-gcc",), CLANG], ids=["avr-gcc", "clang"])
def test_behind_90_kb_of_progmem(tmp_path, compiler):
    build_and_check(tmp_path, [], compiler=(*compiler, *FILLER))


def test_under_a_fast_timer_interrupt(tmp_path):
    board = build_and_check(tmp_path, [FIRMWARE / "timer.c"])
    assert board.interrupts > board.cycles // 100


def test_two_libraries_of_each_scheme(tmp_path):
    build_and_check(tmp_path, [], names=("lwe", "lwe2", "kem", "kem2"))


# The second address lays the tables across a 64 KB boundary.
@pytest.mark.parametrize("address", [0x2C000, 0xFA00])
def test_far_tables_work_at_any_address(tmp_path, address):
    build_and_check(tmp_path, [f"-Wl,-Ttext={address:#x}", *GC_SECTIONS], tables="far")


def test_far_tables_work_in_the_boot_section(tmp_path):
    flags = ["-Wl,-Ttext=0x3e000", *GC_SECTIONS]
    build_and_check(tmp_path, flags, names=("tables",), tables="far")


@pytest.mark.parametrize("flags", [[], ["-mrelax", *GC_SECTIONS]], ids=["plain", "relaxed"])
def test_far_tables_leave_the_applications_progmem_in_reach(tmp_path, flags):
    names = ("tables", "lwe2", "kem")
    arguments = [FIRMWARE / "large_progmem.c", *flags]
    board = build_and_check(tmp_path, arguments, names=names, tables="far")
    assert board.read("bytes_read_right", 2) == struct.pack("<H", 2 * 32_550)


@pytest.mark.parametrize("name", ["tables", "lwe", "kem"])
@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        (("avr-gcc",), []),
        (("avr-gcc",), ["-mrelax", "-flto", *GC_SECTIONS]),
        (CLANG, ["-s", *GC_SECTIONS]),
    ],
    ids=["plain", "relaxed", "clang"],
)
def test_near_tables_out_of_reach_fail_the_link(tmp_path, name, compiler, flags):
    command = [*compiler, *write_project(tmp_path, [name], "near"), *flags, "-Wl,-Ttext=0x30000"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert "use_far_tables" in result.stderr


@pytest.mark.parametrize("name", LIBRARIES)
def test_every_near_table_is_guarded(tmp_path, name):
    """A scheme's runtime has no near table: it reads with elpm wherever the part has that."""
    generate(name, "near", MCU).write(tmp_path)
    run("avr-gcc", f"-mmcu={MCU}", "-Os", "-c", *tmp_path.glob("src/*.[cS]"), cwd=tmp_path)
    sections = run("avr-objdump", "-h", tmp_path / f"{name}.o")
    assert sections.count(" .progmem") == sections.count(" .progmem.gcc_") > 0
    assert sections.count(" .nttc.table_beyond_64KB") == sections.count(" .progmem")
    for runtime in tmp_path.glob(f"{name}_*.o"):
        assert "\tlpm" not in run("avr-objdump", "-d", runtime)


def test_seven_arguments_with_a_3_byte_return_address():
    names = "abcdefg"
    body = " + ".join(f"{weight} * {name}" for weight, name in enumerate(names, 1))
    text = f"({', '.join(f'{name}: coeff' for name in names)}) -> {body}"
    library = nttc.compile(
        {"name": "ring", "n": 4, "q": 7681, "mcu": MCU, "functions": {"f": text}}
    )
    result = Buffer(8)
    inputs = [Buffer(struct.pack("<4H", 3**power, 0, 0, 7680)) for power in range(7)]
    library.link().call("ring_f", result, *inputs)
    assert struct.unpack("<4H", result.data) == (7108, 0, 0, 7681 - 28)


def test_a_library_that_nearly_fills_its_part_can_be_checked():
    spec = {"name": "k", "n": 16, "q": 7681, "layout": "packed", "mcu": "atmega88"}
    library = nttc.compile(spec | {"exports": ["add"]})
    room = library.spec.device.flash_bytes - library.link().image.flash_bytes
    filler = f'.section .text.filler,"ax"\n.space {room - 8}\n'
    full = dataclasses.replace(library, files=library.files | {"src/filler.S": filler})
    assert nttc.check(full, trials=1).failures == []


def test_a_library_that_does_not_compile_is_tried_once():
    library = nttc.compile({"name": "k", "n": 4, "q": 17, "exports": ["add"]})
    broken = dataclasses.replace(library, files=library.files | {"src/broken.c": "int x = y;"})
    with patch.object(type(library), "link", autospec=True, side_effect=type(library).link) as link:
        with pytest.raises(ToolchainError, match="undeclared"):
            nttc.check(broken, trials=1)
        assert link.call_count == 1
