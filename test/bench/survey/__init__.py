"""Times random functions beside plain C for the same job, and prints the worst ratios first."""

import copy
import functools
import random
import statistics
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nttc
from nttc.checks.inputs import Arguments, Inputs
from nttc.commands.table import Cell, format_table
from nttc.kernel_call import KernelCall, kernel_calls
from nttc.processes import run_all
from nttc.reference.language import Storage
from nttc.simulator import CallResult, Firmware, link
from survey.jobs import draw_job
from survey.plain_c import plain_programs

TITLE = "Beside plain C"
SEED, COUNT = 201, 256
_SHOWN = 12
_KINDS = ("with masks", "with branches")

Table = tuple[list[str], list[list[Cell]]]


@dataclass(frozen=True)
class Timing:
    spec: dict[str, Any]
    cycles: int
    masking_cycles: int
    """Of C that takes constant time, as ours does."""
    branching_cycles: int
    """Of C that may branch on a value, where that is faster."""

    @property
    def ratios(self) -> tuple[float, float]:
        return self.cycles / self.masking_cycles, self.cycles / self.branching_cycles


def _peers(
    kernel: KernelCall, maker: KernelCall | None, arguments: Arguments
) -> Iterator[tuple[KernelCall, Arguments]]:
    """What C may take for the last argument, if that is prepared: the factor, or its transform."""
    if not maker:
        yield kernel, arguments
        return
    *others, prepared = kernel.definition.parameters
    spec, (factor,) = kernel.library.spec, maker.definition.parameters

    def taking(domain: str, storage: Storage) -> KernelCall:
        definition = copy.copy(kernel.definition)
        definition.parameters = (*others, replace(prepared, domain=domain, storage=storage))
        return replace(kernel, definition=definition)

    if others[0].domain == "coeff":
        yield taking("coeff", factor.storage), arguments
    if not spec.lift:
        values = maker.definition.evaluate(spec.ring, arguments[-1:])
        rows = (spec.ring.ntt(values[i : i + spec.n]) for i in range(0, len(values), spec.n))
        yield taking("ntt", Storage("words")), [*arguments[:-1], [x for row in rows for x in row]]


@functools.lru_cache(maxsize=8)
def _link_plain(program: str, mcu: str) -> Firmware:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "plain.c"
        source.write_text(program)
        return link([source], mcu, flags=["-O2", "-std=gnu99"])


def _call(firmware: Firmware, symbol: str) -> Callable[..., CallResult]:
    return functools.partial(firmware.call, symbol, ram_bytes=firmware.largest_ram_bytes)


def time_job(spec: dict[str, Any]) -> Timing:
    """Runs `f` and its C on one random input. Both must give the reference's result.

    A function with chunks is run on all. Neither side counts the preparing of a factor.
    """
    library = nttc.compile(spec)
    firmware, kernels, rng = library.link(), kernel_calls(library), random.Random(0)
    kernel, maker = kernels["f"], kernels.get("key")
    ring, plain = kernel.library.spec.ring, Inputs(kernel, rng).random()
    meant = given = plain
    if maker:
        plain = [*plain[:-1], *Inputs(maker, rng).random()]
        meant = [*plain[:-1], maker.definition.evaluate(ring, plain[-1:])]
        given = [*plain[:-1], maker.run(_call(firmware, library.symbol("key")), plain[-1:])[0]]
    expected = kernel.definition.evaluate(ring, meant)

    def cycles(firmware: Firmware, symbol: str, kernel: KernelCall, arguments: Arguments) -> int:
        values, runs = kernel.run(_call(firmware, symbol), arguments)
        if [x % ring.q if kernel.definition.result.lazy else x for x in values] != expected:
            raise AssertionError(f"{symbol} gives a wrong result for {spec}")
        return sum(run.cycles for run in runs)

    masking, branching = (
        min(
            cycles(_link_plain(program, library.spec.mcu), "plain", peer, arguments)
            for peer, arguments in _peers(kernel, maker, plain)
            for program in plain_programs(peer, branches)
        )
        for branches in (False, True)
    )
    ours = cycles(firmware, library.symbol("f"), kernel, given)
    return Timing(spec, ours, masking, min(masking, branching))


def timings(seed: int, count: int, wipe: bool) -> list[Timing]:
    specs = [draw_job(seed, number) | {"wipe": wipe} for number in range(count)]
    found = dict(run_all([functools.partial(time_job, spec) for spec in specs]))
    return [found[number] for number in range(count)]


def _summary(found: list[Timing]) -> Table:
    rows: list[list[Cell]] = []
    for kind, name in enumerate(_KINDS):
        ratios = [timing.ratios[kind] for timing in found]
        slower = sum(ratio > 1 for ratio in ratios)
        rows.append([name, len(found), slower, max(ratios), statistics.median(ratios)])
    return ["C", "functions", "slower than C", "worst ratio", "median ratio"], rows


def report(seed: int, count: int, wipe: bool) -> None:
    def cells(timing: Timing) -> list[Cell]:
        spec = timing.spec
        ring = f"{spec['n']}, {spec['q']}, {spec['wrap']}" + ", lifted" * ("lift" in spec)
        terms = {i: x for i, x in enumerate(spec["constants"].get("h", ())) if x}
        function = ", with key = ".join(spec["functions"].values())
        function += f", with h = {terms}" * (0 < len(terms) <= _SHOWN)
        return [*timing.ratios, timing.cycles, ring, spec["layout"], function]

    found = timings(seed, count, wipe)
    header = [*(f"to C {kind}" for kind in _KINDS), "cycles", "ring", "layout", "function"]
    for kind, name in enumerate(_KINDS):
        worst = sorted(found, key=lambda each: -each.ratios[kind])[:_SHOWN]
        print(f"The worst beside C {name}\n\n{format_table(header, [*map(cells, worst)])}\n")
    print(format_table(*_summary(found)))


def table() -> Table:
    rows: list[list[Cell]] = []
    for settings, wipe in ("`wipe = false`", False), ("defaults", True):
        header, summary = _summary(timings(SEED, COUNT, wipe))
        rows += [[settings, *row] for row in summary]
    return ["settings", *header], rows
