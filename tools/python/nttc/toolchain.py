"""Runs avr-gcc or clang to make firmware."""

import functools
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from nttc.device import Device

StrPath = str | os.PathLike[str]

_PROGRAMS = {
    "avr-gcc": (("avr-gcc",), "gcc-avr avr-libc"),
    "clang": (("clang-22", "clang"), "clang-22"),
}


class ToolchainError(Exception):
    """A compiler is missing, or has refused its input."""


def _program(compiler: str) -> str:
    names, packages = _PROGRAMS[compiler]
    for name in names:
        if path := shutil.which(name):
            return path
    raise ToolchainError(f"{compiler} is not installed\n  On Debian: apt-get install {packages}")


def _run(compiler: str, *arguments: StrPath) -> str:
    finished = subprocess.run(
        [_program(compiler), *arguments], capture_output=True, errors="replace", check=False
    )
    if finished.returncode != 0:
        raise ToolchainError(f"{compiler} failed:\n{finished.stderr.rstrip()}")
    return finished.stdout


@functools.cache
def _gcc_has_file(name: str, *target: str) -> bool:
    return Path(_run("avr-gcc", *target, f"-print-file-name={name}").strip()).is_absolute()


def _architecture(device: Device) -> str:
    """avr-gcc's name for the instruction set of a part that it does not know."""
    if device.family == "AVRe":
        if device.has_elpm:
            return "avr6" if device.pc_bytes == 3 else "avr51"
        return "avr5" if device.has_long_calls else "avr4"
    if device.has_elpm:
        return "avrxmega6" if device.pc_bytes == 3 else "avrxmega4"
    return "avrxmega2"


def _gcc_target(device: Device) -> list[str]:
    if _gcc_has_file(f"device-specs/specs-{device.name}"):
        return [f"-mmcu={device.name}"]
    return [f"-mmcu={_architecture(device)}"]


def compile_source(
    source: StrPath, output: Path, device: Device, compiler: str, flags: Sequence[str]
) -> None:
    target = (
        ["--target=avr", f"-mmcu={device.name}"] if compiler == "clang" else _gcc_target(device)
    )
    _run(compiler, *target, *flags, "-c", source, "-o", output)


def link_objects(
    objects: Sequence[Path], output: Path, device: Device, flags: Sequence[str]
) -> None:
    """Firmware for a part that avr-libc has no start-up code for can be called, and not booted."""
    target = _gcc_target(device)
    if not _gcc_has_file(f"crt{device.name}.o", *target):
        target += [
            "-nostartfiles",
            "-nodevicelib",
            f"-Wl,-Tdata,{0x800000 + device.ram_start:#x}",
            f"-Wl,--defsym=__DATA_REGION_ORIGIN__={0x800000 + device.ram_start:#x}",
        ]
    _run("avr-gcc", *target, *objects, *flags, "-o", output)
