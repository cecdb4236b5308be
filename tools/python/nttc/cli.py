"""The `nttc` command."""

import argparse
import importlib.util
import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import nttc
from nttc.checks import DEFAULT_TRIALS, Figures, Report
from nttc.commands.explore import explore, format_exploration
from nttc.commands.profile import format_profile, profile_json
from nttc.commands.table import Cell, format_table
from nttc.library import RING_KERNELS, STAGES, Library

SUCCESS, CHECK_FAILED, BAD_INPUT = 0, 1, 2


def _heading(library: Library) -> str:
    spec = library.spec
    return (
        f"{spec.name}: n = {spec.n}, q = {spec.q}, {library.kernels['ntt'].strategy} reduction, "
        f"{spec.layout} layout, {spec.mcu}"
    )


def _build(options: argparse.Namespace) -> int:
    library = nttc.compile(options.spec, options.set)
    if options.output is not None:
        library.write(options.output)
    if options.emit:
        print(library.stages[options.emit].rstrip("\n"))
    elif not options.quiet:
        kernels = [library.kernels[name] for name in (*RING_KERNELS, *library.spec.functions)]
        rows: list[list[Cell]] = [[k.name, k.cycles, k.flash_bytes, k.stack_bytes] for k in kernels]
        table = format_table(["function", "cycles", "flash", "stack"], rows)
        written = f"Wrote {len(library.files)} files to {options.output}."
        print(_heading(library), "", table, "", *library.notes, written, sep="\n")
    return SUCCESS


def _check_row(name: str, figures: Figures) -> list[Cell]:
    low, high = min(figures.samples), max(figures.samples)
    time = "variable" if figures.leaks else "constant"
    if low != high:
        time = f"{'variable' if figures.leaks else 'independent of secrets'}, {low:,} to {high:,}"
    return [name, figures.cycles, figures.flash_bytes, figures.stack_bytes, time]


def _format_report(report: Report) -> str:
    rows = [_check_row(name, figures) for name, figures in report.functions.items()]
    rows.append(["all", None, report.flash_bytes, None, None])
    header = ["function", f"cycles ({report.timing})", "flash", "stack", "time"]
    verdict = [f"FAILED {failure}" for failure in report.failures] or ["All checks passed."]
    table = format_table(header, rows)
    return "\n".join([_heading(report.library), "", table, "", *report.notes, *verdict])


def _check(options: argparse.Namespace) -> int:
    library = nttc.compile(options.spec, options.set)
    report = nttc.check(
        library,
        trials=options.trials,
        seed=options.seed,
        compiler=options.compiler,
        flags=[f"-O{options.level}"],
    )
    if options.json:
        profile = {"profile": profile_json(library)} if options.profile else {}
        print(json.dumps(report.as_json() | profile, indent=2))
    else:
        if options.profile:
            print(format_profile(library), end="\n\n")
        print(_format_report(report))
    return SUCCESS if report.passed else CHECK_FAILED


def _explore(options: argparse.Namespace) -> int:
    exploration = explore(options.spec, options.set, lambda step: print(step, file=sys.stderr))
    if options.json:
        candidates = [vars(candidate) for candidate in exploration.candidates]
        print(json.dumps({"candidates": candidates, "refused": exploration.refused}, indent=2))
    else:
        print(format_exploration(exploration))
    if options.plot:
        from nttc.commands.plot import plot_exploration  # matplotlib is slow to import.

        plot_exploration(exploration, options.plot)
    return SUCCESS


def _list(_: argparse.Namespace) -> int:
    rows: list[list[Cell]] = []
    for name, path in nttc.bundled_specs().items():
        spec = nttc.read_spec(path)
        summary = path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("#").strip()
        rows.append([name, str(spec.n), str(spec.q), spec.mcu, summary])
    print(format_table(["spec", "n", "q", "mcu", ""], rows))
    return SUCCESS


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive integer")
    return int(text)


def _plot_file(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text} must end in .svg, .png or .pdf")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"the folder {path.parent} does not exist")
    if not importlib.util.find_spec("matplotlib"):
        raise argparse.ArgumentTypeError("install matplotlib (on Debian, python3-matplotlib)")
    return path


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="nttc", description=nttc.__doc__)
    parser.add_argument("--version", action="version", version=f"nttc {nttc.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    spec = argparse.ArgumentParser(add_help=False)
    spec.add_argument("spec", metavar="SPEC", help="a TOML file, or the name of a bundled spec")
    spec.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a key of the spec; dotted for tables, as in budget.flash=4096",
    )
    as_json = argparse.ArgumentParser(add_help=False)
    as_json.add_argument("--json", action="store_true", help="print JSON")

    build = commands.add_parser("build", parents=[spec], help="write the library")
    build.add_argument("-o", "--output", type=Path, metavar="DIR", help="the library's folder")
    build.add_argument("--emit", choices=STAGES, help="print one stage")
    build.add_argument("-q", "--quiet", action="store_true", help="print only errors")
    build.set_defaults(run=_build)

    check = commands.add_parser(
        "check", parents=[spec, as_json], help="run the library in simavr against a reference"
    )
    check.add_argument("--profile", action="store_true", help="show where the cycles go")
    check.add_argument(
        "--trials", type=_positive, default=DEFAULT_TRIALS, help="random inputs for each function"
    )
    check.add_argument("--seed", type=int, default=0, help="the seed of the random inputs")
    check.add_argument("--compiler", choices=("avr-gcc", "clang"), default="avr-gcc")
    check.add_argument(
        "-O", dest="level", choices=list("0123s"), default="s", help="the C optimisation level"
    )
    check.set_defaults(run=_check)

    compare = commands.add_parser(
        "explore", parents=[spec, as_json], help="compare every strategy and layout"
    )
    compare.add_argument("--plot", type=_plot_file, metavar="FILE.svg", help="draw the trade-offs")
    compare.set_defaults(run=_explore)

    commands.add_parser("list", help="show the bundled specs").set_defaults(run=_list)
    return parser


def _fail(message: object, status: int) -> int:
    print(message, file=sys.stderr)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.run is _build and options.output is None and not options.emit:
        parser.error("build needs -o DIR or --emit STAGE")
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except nttc.SpecError as error:
        return _fail(error, BAD_INPUT)
    except nttc.ToolchainError as error:
        return _fail(f"nttc: error: {error}", BAD_INPUT)
    except nttc.SimulationError as error:
        return _fail(f"nttc: error: {error}", CHECK_FAILED)
    except BrokenPipeError:
        # Python flushes again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(
            f"{error.filename or 'nttc'}: error: cannot write: {error.strerror}\n"
            "  Choose a place that you may write to, with room for the output.",
            BAD_INPUT,
        )
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status
