"""Finds and runs compilers: avr-gcc or clang to make firmware, and those of this machine."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from nttc.device import Device

StrPath = str | os.PathLike[str]

_PROGRAMS = {
    "avr-gcc": (("avr-gcc",), "gcc-avr avr-libc"),
    "clang": (("clang-22", "clang"), "clang-22"),
    "gcc": (("gcc",), "gcc libc6-dev"),
    "valgrind": (("valgrind",), "valgrind"),
}
_OVERFLOW = re.compile(r"will not fit in region|region \S+ overflowed|is not within region")


class ToolchainError(Exception):
    """A compiler is missing, or has refused its input."""


class PartOverflowError(ToolchainError):
    """The firmware is too large for its part."""


def is_installed(program: str) -> bool:
    return any(map(shutil.which, _PROGRAMS[program][0]))


def find_program(program: str) -> str:
    names, packages = _PROGRAMS.get(program, ((program,), ""))
    for name in names:
        if path := shutil.which(name):
            return path
    remedy = packages and f"\n  On Debian: apt-get install {packages}"
    raise ToolchainError(f"{program} is not installed{remedy}")


def run(compiler: str, *arguments: StrPath) -> str:
    finished = subprocess.run(
        [find_program(compiler), *arguments], capture_output=True, errors="replace", check=False
    )
    if finished.returncode != 0:
        error = PartOverflowError if _OVERFLOW.search(finished.stderr) else ToolchainError
        raise error(f"{compiler} failed:\n{finished.stderr.rstrip()}")
    return finished.stdout


def _gcc_has_file(name: str, *target: str) -> bool:
    return _finds_file(find_program("avr-gcc"), name, *target)


@functools.cache
def _finds_file(_gcc: str, name: str, *target: str) -> bool:
    """The program is in the cache's key, since a change of PATH may bring another."""
    return Path(run("avr-gcc", *target, f"-print-file-name={name}").strip()).is_absolute()


def _architecture(device: Device) -> str:
    """avr-gcc's name for the instruction set of a part that it does not know."""
    if device.family == "AVRe":
        if device.has_elpm:
            return "avr6" if device.pc_bytes == 3 else "avr51"
        return "avr5" if device.has_long_calls else "avr4"
    if device.has_elpm:
        return "avrxmega6" if device.pc_bytes == 3 else "avrxmega4"
    maps_flash = device.family == "AVRxt" and device.flash_bytes <= 48 * 1024
    return "avrxmega3" if maps_flash else "avrxmega2"


def _gcc_target(device: Device) -> list[str]:
    if _gcc_has_file(f"device-specs/specs-{device.name}"):
        return [f"-mmcu={device.name}"]
    short_calls = device.family == "AVRxt" and not device.has_long_calls
    return [f"-mmcu={_architecture(device)}", *(["-mshort-calls"] if short_calls else [])]


def _clang_target(device: Device) -> list[str]:
    # clang takes every AVRxt part to have `call` and `jmp`.
    short_calls = [] if device.has_long_calls else ["-Xclang=-target-feature", "-Xclang=-jmpcall"]
    return ["--target=avr", f"-mmcu={device.name}", *short_calls]


def compile_source(
    source: StrPath, output: Path, device: Device, compiler: str, flags: Sequence[str]
) -> None:
    if compiler not in ("avr-gcc", "clang"):
        raise ValueError(f"the compiler is 'avr-gcc' or 'clang', not {compiler!r}")
    target = _clang_target(device) if compiler == "clang" else _gcc_target(device)
    run(compiler, *target, *flags, "-c", source, "-o", output)


def link_objects(
    objects: Sequence[Path], output: Path, device: Device, flags: Sequence[str]
) -> None:
    """Firmware for a part that avr-libc has no start-up code for can be called, and not booted."""
    target = _gcc_target(device)
    if not _gcc_has_file(f"crt{device.name}.o", *target):
        mapped_flash = 0x4000 if device.name.startswith("atmega") else 0x8000
        target += [
            f"-Wl,--defsym=__RODATA_PM_OFFSET__={mapped_flash:#x}",
            "-nostartfiles",
            "-nodevicelib",
            f"-Wl,-Tdata,{0x800000 + device.ram_start:#x}",
            f"-Wl,--defsym=__DATA_REGION_ORIGIN__={0x800000 + device.ram_start:#x}",
        ]
    if device.flash_bytes == 8192:
        # Without `call`, an `rcall` reaches the far half of flash by going round its end.
        target.append("-Wl,--pmem-wrap-around=8k")
    run("avr-gcc", *target, *objects, *flags, "-o", output)
