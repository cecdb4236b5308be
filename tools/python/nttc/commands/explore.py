"""`nttc explore`: every strategy and layout that applies, by the compiler's exact counts."""

import functools
import itertools
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from nttc import library
from nttc._compiler import SpecError
from nttc.commands.table import Cell, format_table
from nttc.spec import Source, Spec, read_spec, strategies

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
    # Ctrl-C ends the workers at once, and quietly.
    with ProcessPoolExecutor(
        initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL)
    ) as pool:
        outcomes = pool.map(functools.partial(_try, source, overrides), combinations)
        for number, outcome in enumerate(outcomes):
            name = ", ".join(combinations[number])
            progress(f"[{number + 1}/{len(combinations)}] {name}")
            if isinstance(outcome, Candidate):
                candidates.append(outcome)
            else:
                refused[name] = outcome
    if not candidates:
        raise SpecError(next(iter(refused.values())))
    for candidate in candidates:
        candidate.best = not any(_dominates(other, candidate) for other in candidates)
    return Exploration(spec, sorted(candidates, key=lambda c: c.costs), refused)


def _try(source: Source, overrides: Sequence[str], choice: tuple[str, str]) -> Candidate | str:
    reduction, layout = choice
    try:
        built = library.compile(source, [*overrides, f"reduction={reduction}", f"layout={layout}"])
    except SpecError as error:
        return str(error)
    cycles = {name: built.kernels[name].cycles for name in library.RING_KERNELS}
    stack = max(built.kernels[name].stack_bytes for name in ("ntt", "intt"))
    ram = built.spec.poly_bytes + stack
    return Candidate(reduction, layout, cycles, built.kernel_flash_bytes, ram)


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
