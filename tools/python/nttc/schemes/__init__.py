"""The checks of schemes. Each scheme is one folder here, and one row of `_FOLDERS`."""

import importlib
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from nttc.checks.checker import Checker
    from nttc.checks.header import Macros
    from nttc.library import Library

_FOLDERS = {
    "ring_lwe": ("ring-lwe",),
    "ml_kem": ("ml-kem-512", "ml-kem-768", "ml-kem-1024"),
    "ml_dsa": ("ml-dsa-44", "ml-dsa-65", "ml-dsa-87"),
    "falcon": ("falcon-512", "falcon-1024"),
}


class SchemeChecks(Protocol):
    """What the module `check` of a scheme's folder defines."""

    def source(self, library: "Library") -> str:
        """C that the checks need in the firmware. It must have no static variables."""

    def headers(self, library: "Library") -> list[str]:
        """The public headers beside NAME.h."""

    def macros(self, library: "Library") -> "Macros":
        """What the scheme's macros must be."""

    def measure(self, checker: "Checker") -> None:
        """Calls each exported function on `checker.trials` valid inputs."""

    def check(self, checker: "Checker") -> None:
        """Does that, and everything else."""


def checks_of(library: "Library") -> SchemeChecks | None:
    if not library.spec.scheme:
        return None
    (folder,) = (name for name, kinds in _FOLDERS.items() if library.spec.scheme["kind"] in kinds)
    return cast(SchemeChecks, importlib.import_module(f"nttc.schemes.{folder}.check"))
