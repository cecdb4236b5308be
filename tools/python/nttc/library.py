"""A compiled spec: its files, its stages and the compiler's exact figures."""

import json
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nttc import simulator
from nttc.output import write_folder
from nttc.records import from_json
from nttc.spec import Overrides, Source, Spec, read_spec
from nttc.toolchain import StrPath

RING_KERNELS = ("ntt", "intt", "mul_ntt", "add", "sub")
STAGES = ("ntt", "zq", "avr", "asm")


@dataclass(frozen=True)
class Pass:
    """Where the cycles of one pass over memory go."""

    name: str
    butterflies: int
    coefficients: int
    cycles: dict[str, int]


@dataclass(frozen=True)
class Kernel:
    """What the compiler has counted and proven about one function."""

    name: str
    cycles: int
    flash_bytes: int
    stack_bytes: int
    strategy: str
    result_max: int
    """Every value that it leaves lies in [0, result_max]."""
    multiplication_cycles: int
    """One multiplication by a twiddle with its reduction, at most. Zero without one."""
    profile: list[Pass] = field(repr=False)


@dataclass(frozen=True, repr=False)
class Library:
    spec: Spec
    kernels: dict[str, Kernel]
    kernel_flash_bytes: int
    """All kernels and their tables, without a scheme's runtime."""
    stages: dict[str, str]
    files: dict[str, str]
    """Contents by path below the output folder."""
    notes: list[str]
    facts: dict[str, Any]
    """A scheme's sizes and computed figures."""

    @property
    def name(self) -> str:
        return self.spec.name

    def write(self, folder: StrPath) -> Path:
        """Writes the library. If that fails, earlier output stays whole."""
        write_folder(Path(folder), self.files, record=f".{self.name}.files")
        return Path(folder)

    def link(
        self,
        *,
        extra_sources: Iterable[StrPath] = (),
        flags: Sequence[str] = ("-Os",),
        link_flags: Sequence[str] = (),
        compiler: str = "avr-gcc",
    ) -> simulator.Firmware:
        """Builds firmware of the library and `extra_sources`, which may include its header."""
        with tempfile.TemporaryDirectory(prefix="nttc-") as folder:
            source_folder = self.write(folder) / "src"
            return simulator.link(
                [*sorted(source_folder.glob("*.[cS]")), *extra_sources],
                self.spec.mcu,
                include=[source_folder],
                flags=flags,
                link_flags=link_flags,
                compiler=compiler,
            )


def compile(source: Source, overrides: Overrides = ()) -> Library:  # noqa: A001
    """Compiles a path, the name of a bundled spec, or a dict of keys. Raises `SpecError`."""
    spec = read_spec(source, overrides)
    fields = json.loads(spec.handle.compile())
    kernels = {
        kernel["name"]: from_json(
            Kernel, kernel, profile=[from_json(Pass, entry) for entry in kernel["profile"]]
        )
        for kernel in fields["kernels"]
    }
    return from_json(Library, fields, spec=spec, kernels=kernels)
