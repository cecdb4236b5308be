"""`nttc check`: links a library into firmware and runs every function of it."""

from collections.abc import Sequence

from nttc.checks.report import Figures, Report
from nttc.engine.design import Engine
from nttc.library import Library

__all__ = ["DEFAULT_TRIALS", "Figures", "Report", "check", "measure"]

DEFAULT_TRIALS = 4
_AVR_FLAGS = ("-Os",)


def check(
    library: Library,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    flags: Sequence[str] | None = None,
    compiler: str | None = None,
    simulator: str | None = None,
) -> Report:
    """Checks results, bounds, counts, the calling convention and constant time.

    The default is avr-gcc with -Os, and for portable C gcc with -O2. An engine runs in `simulator`,
    which is "icarus" or "verilator"."""
    if isinstance(library, Engine):
        from nttc.engine.check import check_engine

        return check_engine(library, trials, seed, simulator)
    from nttc.checks.host import usual_builds  # numpy is slow to import.
    from nttc.checks.library import check_library, check_on_host
    from nttc.host.builds import DEFAULT_FLAGS

    if library.spec.target == "c":
        builds = usual_builds(compiler or "gcc", DEFAULT_FLAGS if flags is None else flags)
        return check_on_host(library, trials, seed, builds)
    flags = _AVR_FLAGS if flags is None else flags
    return check_library(library, trials, seed, flags, compiler or "avr-gcc")


def measure(
    library: Library, *, flags: Sequence[str] = _AVR_FLAGS, compiler: str = "avr-gcc"
) -> Report:
    """The figures of each exported function of a scheme, from one call on valid input."""
    from nttc.checks.library import measure_library

    return measure_library(library, flags, compiler)
