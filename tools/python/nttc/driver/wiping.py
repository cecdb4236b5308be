"""The functions of portable C's runtime that are wrapped in a wipe of the stack."""

import re
from dataclasses import dataclass

from nttc.driver.runtime import PORTABLE_WIPE_BYTES, Variant
from nttc.library import Library


@dataclass(frozen=True)
class Declaration:
    result: str
    parameters: str

    @property
    def arguments(self) -> list[str]:
        return re.findall(r"(\w+)(?:\[\w*\])?(?:,|$)", self.parameters.removesuffix("void"))


@dataclass(frozen=True)
class Wiping:
    name: str
    declaration: Declaration
    wiped_bytes: int


def wiping_functions(library: Library, variant: Variant, header: str) -> list[Wiping]:
    """On the AVR only assembly touches secrets, but here a compiler may leave them in any frame.
    Kernels wipe their own."""
    if library.spec.target != "c":
        return []
    return [
        Wiping(
            each.name,
            _declaration(header, library.symbol(each.name)),
            each.stack_bytes - PORTABLE_WIPE_BYTES,
        )
        for each in variant.functions
        if each.wipes
    ]


def _declaration(header: str, symbol: str) -> Declaration:
    found = re.search(rf"(?m)^(\w+) {symbol}\(([^()]*)\)", header)
    if not found:
        raise ValueError(f"no line of the header starts with the declaration of {symbol}")
    return Declaration(found[1], " ".join(found[2].split()))
