"""The tables that `nttc build` and `nttc check` print."""

import textwrap

from nttc.checks import Figures, Report
from nttc.commands.engine import format_engine, format_engine_report
from nttc.commands.prove import proven_sentence
from nttc.commands.table import Cell, format_table
from nttc.engine.design import Engine
from nttc.library import Library


def heading(library: Library) -> str:
    spec = library.spec
    kernels = [library.kernels["ntt"]] if "ntt" in library.kernels else library.kernels.values()
    strategies = " and ".join(dict.fromkeys(k.strategy for k in kernels if k.strategy))
    parts = [
        f"n = {spec.n}, q = {spec.q}",
        *([f"{strategies} reduction"] if strategies else []),
        f"{spec.layout} layout",
        spec.mcu if spec.target == "avr" else "portable C",
    ]
    return f"{spec.name}: {', '.join(parts)}"


def format_library(library: Library) -> str:
    if isinstance(library, Engine):
        return format_engine(library)
    if library.spec.target == "c":
        names = textwrap.fill(f"Functions: {', '.join(library.exports)}.", 100)
        return "\n".join([heading(library), "", names, *library.notes])
    rows = [_build_row(library, name) for name in library.exports]
    lines = [heading(library), "", format_table(["function", "cycles", "flash", "stack"], rows), ""]
    if library.scheme_functions:
        lines.append(
            "The scheme's stack figures are upper bounds. "
            "`nttc check` measures its cycles and flash."
        )
    return "\n".join([*lines, *library.notes])


def _build_row(library: Library, name: str) -> list[Cell]:
    if kernel := library.kernels.get(name):
        return [name, kernel.cycles, kernel.flash_bytes, kernel.stack_bytes]
    return [name, None, None, library.functions[name].stack_bytes]


def format_report(report: Report) -> str:
    if isinstance(report.library, Engine):
        return format_engine_report(report.library, report)
    rows: list[list[Cell]]
    if report.library.spec.target == "c":
        header = ["function", "calls", "stack", "time"]
        rows = [
            [name, len(each.samples), each.stack_bytes, each.time]
            for name, each in report.functions.items()
        ]
    else:
        header = ["function", f"cycles ({report.timing})", "flash", "stack", "time"]
        rows = [_check_row(name, figures) for name, figures in report.functions.items()]
        rows.append(["all", None, report.flash_bytes, None, None])
    verdict = [f"FAILED {failure}" for failure in report.failures] or ["All checks passed."]
    if report.proof and report.proof.passed:
        verdict.insert(0, proven_sentence(report.proof))
    table = format_table(header, rows)
    return "\n".join([heading(report.library), "", table, "", *report.notes, *verdict])


def _check_row(name: str, figures: Figures) -> list[Cell]:
    low, high = min(figures.samples), max(figures.samples)
    time = figures.time if low == high else f"{figures.time}, {low:,} to {high:,}"
    return [name, figures.cycles, figures.flash_bytes, figures.stack_bytes, time]
