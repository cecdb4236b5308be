"""`nttc explore`: every strategy and layout that applies, by the compiler's exact counts."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nttc import library
from nttc._compiler import SpecError
from nttc.spec import Source, Spec, read_spec, strategies
from nttc.table import Cell, format_table

LAYOUTS = ("word", "planar", "packed")


@dataclass
class Candidate:
    reduction: str
    layout: str
    cycles: dict[str, int]
    flash_bytes: int
    """All kernels and their tables."""
    ram_bytes: int
    """One polynomial, and the stack of the deeper transform."""
    best: bool = False
    """No other is as good in forward cycles, flash and RAM, and better in one."""

    @property
    def costs(self) -> tuple[int, int, int]:
        return self.cycles["ntt"], self.flash_bytes, self.ram_bytes


@dataclass
class Exploration:
    spec: Spec
    candidates: list[Candidate]
    """The fastest forward transform comes first."""
    refused: dict[str, str]
    """Why a combination does not compile."""


def explore(
    source: Source, overrides: Sequence[str] = (), progress: Callable[[str], None] = lambda _: None
) -> Exploration:
    spec = read_spec(source, overrides)
    combinations = list(itertools.product(strategies(spec.q), LAYOUTS))
    candidates, refused = [], {}
    for number, (reduction, layout) in enumerate(combinations, 1):
        progress(f"[{number}/{len(combinations)}] {reduction}, {layout}")
        try:
            built = library.compile(
                source, [*overrides, f"reduction={reduction}", f"layout={layout}"]
            )
        except SpecError as error:
            refused[f"{reduction}, {layout}"] = str(error)
            continue
        cycles = {name: built.kernels[name].cycles for name in library.RING_KERNELS}
        stack = max(built.kernels[name].stack_bytes for name in ("ntt", "intt"))
        ram = built.spec.poly_bytes + stack
        candidates.append(Candidate(reduction, layout, cycles, built.kernel_flash_bytes, ram))
    if not candidates:
        raise SpecError(next(iter(refused.values())))
    for candidate in candidates:
        candidate.best = not any(_dominates(other, candidate) for other in candidates)
    return Exploration(spec, sorted(candidates, key=lambda c: c.costs), refused)


def _dominates(a: Candidate, b: Candidate) -> bool:
    return a.costs != b.costs and all(x <= y for x, y in zip(a.costs, b.costs, strict=True))


def format_exploration(exploration: Exploration) -> str:
    timed = ("ntt", "intt", "mul_ntt")
    rows: list[list[Cell]] = [
        [
            "*" if c.best else "",
            c.reduction,
            c.layout,
            *(c.cycles[name] for name in timed),
            c.flash_bytes,
            c.ram_bytes,
        ]
        for c in exploration.candidates
    ]
    return "\n".join(
        [
            format_table(["", "reduction", "layout", *timed, "flash", "RAM"], rows),
            "",
            "* A best trade-off of ntt cycles, flash and RAM.",
            "Flash is all kernels with their tables; RAM is a polynomial and a transform's stack.",
            *(
                f"Left out: {name}: {reason.splitlines()[0].partition('error: ')[2]}"
                for name, reason in exploration.refused.items()
            ),
        ]
    )
