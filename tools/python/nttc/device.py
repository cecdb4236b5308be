"""The compiler's table of AVR parts."""

import functools
import json
from dataclasses import dataclass

from nttc import _compiler
from nttc.records import from_json


@dataclass(frozen=True)
class Device:
    name: str
    family: str
    """AVRe, AVRxm or AVRxt, as the instruction set manual names the cores."""
    flash_bytes: int
    ram_bytes: int
    ram_start: int
    pc_bytes: int
    has_multiplier: bool
    has_long_calls: bool
    has_elpm: bool
    has_aes_unit: bool
    flash_start: int
    """The byte address at which flash begins."""


@functools.cache
def devices() -> dict[str, Device]:
    return {row["name"]: from_json(Device, row) for row in json.loads(_compiler.devices())}


def find_device(name: str) -> Device:
    if name not in devices():
        raise ValueError(f"{name} is not in the table of AVR parts")
    return devices()[name]
