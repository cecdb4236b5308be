"""What `nttc check` has measured and found."""

import statistics
from dataclasses import dataclass, field
from typing import Any

from nttc.library import Library
from nttc.proof import Proof
from nttc.simulator import Leak


@dataclass
class Figures:
    """One function, as the simulator measured it."""

    flash_bytes: int
    stack_bytes: int = 0
    samples: list[int] = field(default_factory=list)
    """The cycles of each call."""
    leaks: set[Leak] = field(default_factory=set)
    follows_public_data: bool = False
    profiles: dict[int, dict[str, int]] = field(default_factory=dict, repr=False)
    """The profile of each call, by its cycles."""

    @property
    def cycles(self) -> int:
        """The median."""
        return statistics.median_low(self.samples)

    @property
    def profile(self) -> dict[str, int]:
        """For a scheme's function, the cycles of the median call by symbol, the most first."""
        return self.profiles.get(self.cycles, {})

    @property
    def time(self) -> str:
        """What the cycles depend on: "constant", "independent of secrets" or "variable"."""
        if self.leaks:
            return "variable"
        varies = self.follows_public_data or len(set(self.samples)) > 1
        return "independent of secrets" if varies else "constant"


@dataclass
class Report:
    library: Library = field(repr=False)
    functions: dict[str, Figures] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flash_bytes: int = 0
    """All of `functions` together."""
    static_ram_bytes: int = 0
    enlarged_ram: list[str] = field(default_factory=list)
    """The functions that did not fit the part's RAM with their arguments."""
    proof: Proof | None = None
    """Of the kernels in the same firmware. Its failures are among `failures`."""

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def timing(self) -> str:
        """simavr times an ATmega. Other cores are costed from the instruction set manual."""
        return "simulated" if self.library.spec.device.family == "AVRe" else "modelled"

    def as_json(self) -> dict[str, Any]:
        spec = self.library.spec
        if spec.target == "c":
            return self._as_json_of_host()
        return {
            **{key: getattr(spec, key) for key in ("name", "n", "q", "layout", "mcu")},
            "passed": self.passed,
            "timing": self.timing,
            "functions": {
                name: {
                    "cycles": figures.cycles,
                    "min_cycles": min(figures.samples),
                    "max_cycles": max(figures.samples),
                    "flash_bytes": figures.flash_bytes,
                    "stack_bytes": figures.stack_bytes,
                    "constant_time": not figures.leaks,
                    "time": figures.time,
                }
                for name, figures in self.functions.items()
            },
            "flash_bytes": self.flash_bytes,
            "static_ram_bytes": self.static_ram_bytes,
            "enlarged_ram": self.enlarged_ram,
            "proof": self.proof.as_json()["kernels"] if self.proof else None,
            "facts": self.library.facts,
            "notes": self.notes,
            "failures": self.failures,
        }

    def _as_json_of_host(self) -> dict[str, Any]:
        spec = self.library.spec
        return {
            **{key: getattr(spec, key) for key in ("name", "n", "q", "layout", "target")},
            "passed": self.passed,
            "functions": {
                name: {
                    "calls": len(figures.samples),
                    "stack_bytes": figures.stack_bytes,
                    "constant_time": not figures.leaks,
                    "time": figures.time,
                }
                for name, figures in self.functions.items()
            },
            "facts": self.library.facts,
            "notes": self.notes,
            "failures": self.failures,
        }
