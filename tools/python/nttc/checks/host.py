"""How `nttc check` runs a library of `target = "c"`: the same checks, on this machine."""

from collections.abc import Sequence
from typing import Any

from nttc import host
from nttc.checks.checker import Checker, Runner
from nttc.checks.report import Figures, Report
from nttc.host.builds import COMPILERS
from nttc.library import Library
from nttc.simulator import Argument, CallResult
from nttc.toolchain import is_installed


def usual_builds(compiler: str, flags: Sequence[str]) -> list[host.Build]:
    """`compiler` with the sanitizers, and for Valgrind each compiler that is installed."""
    first = host.sanitized(compiler, flags)
    return [first, *(host.under_valgrind(each, flags) for each in filter(is_installed, COMPILERS))]


class HostChecker(Checker):
    """It has no cycles or flash to judge."""

    def __init__(
        self,
        library: Library,
        program: host.Program,
        builds: Sequence[host.Build],
        trials: int,
        seed: int,
    ) -> None:
        super().__init__(library, program, trials, seed)
        self._builds = builds

    def call(
        self,
        function: str,
        *arguments: Argument,
        measure: bool = True,
        firmware: Runner | None = None,
        **options: Any,
    ) -> CallResult:
        symbol, seed = self.library.symbol(function), self.rng.getrandbits(32)
        result = (firmware or self.firmware).call(symbol, *arguments, seed=seed, **options)
        if self.exports(function):
            self._report.functions.setdefault(function, Figures(0)).samples.append(0)
        self._record(function, result)
        return result

    def finish(self) -> Report:
        self._judge_time()
        if self._builds[0].is_sanitized:
            compiler = self._builds[0].compiler
            self.note(f"It ran under the address and undefined-behaviour sanitizers of {compiler}.")
        tracking = [build.compiler for build in self._builds if build.tracks_secrets]
        if tracking:
            self.note(
                "Valgrind looked for branches and addresses that depend on a secret, in the code "
                f"of {' and '.join(tracking)}."
            )
            self.note("The same code's stack was measured, and searched for secrets.")
            for missing in (each for each in COMPILERS if each not in tracking):
                self.note(f"{missing} is not installed, so its code was not checked.")
        return self._report
