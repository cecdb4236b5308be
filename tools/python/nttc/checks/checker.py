"""What every part of `nttc check` runs through: it measures calls and collects verdicts."""

import random
from collections.abc import Mapping

from nttc.checks.report import Figures, Report
from nttc.library import Library
from nttc.simulator import Argument, CallResult, Firmware, Leak, OutOfRamError


class Checker:
    def __init__(self, library: Library, firmware: Firmware, trials: int, seed: int) -> None:
        self.library = library
        self.firmware = firmware
        self.trials = trials
        """How many random inputs each function should get."""
        self.rng = random.Random(seed)
        self._report = Report(library, notes=list(library.notes))
        self._leaks: dict[tuple[str, str, str], Leak] = {}
        self._variable_time: dict[str, str] = {}

    def call(
        self,
        function: str,
        *arguments: Argument,
        measure: bool = True,
        statics: Mapping[str, bytes] | None = None,
    ) -> CallResult:
        """Calls NAME_function. Without `measure`, its cycles stay out of the figures."""
        symbol = f"{self.library.name}_{function}"
        result = self._call_where_it_fits(function, arguments, statics)
        for leak in result.leaks:
            self._leaks.setdefault((function, leak.symbol, leak.kind), leak)
        functions = self._report.functions
        if measure:
            if function not in functions:
                functions[function] = Figures(self.firmware.flash_of(symbol))
            functions[function].samples.append(result.cycles)
        if function in functions:
            figures = functions[function]
            figures.stack_bytes = max(figures.stack_bytes, result.stack_bytes)
            figures.leaks.update(result.leaks)
        return result

    def expect(self, function: str, holds: bool, otherwise: str) -> None:
        failure = f"{function}: {otherwise}"
        if not holds and failure not in self._report.failures:
            self._report.failures.append(failure)

    def allow_variable_time(self, symbol_part: str, reason: str) -> None:
        """Leaks in symbols whose name holds `symbol_part` are reported, and are no failure."""
        self._variable_time[symbol_part] = reason

    def note(self, text: str) -> None:
        if text not in self._report.notes:
            self._report.notes.append(text)

    def finish(self) -> Report:
        report, spec = self._report, self.library.spec
        self._judge_leaks()
        if report.functions:
            report.flash_bytes = self.firmware.flash_of(
                *(f"{spec.name}_{name}" for name in report.functions)
            )
        report.static_ram_bytes = self.firmware.static_ram_bytes
        self.expect("library", not report.static_ram_bytes, "it uses static RAM")
        self._hold_to_budget("library", "flash", report.flash_bytes, spec.flash_budget)
        for name, figures in report.functions.items():
            self._hold_to_budget(name, "stack", figures.stack_bytes, spec.stack_budget)
        report.enlarged_ram = [name for name in report.enlarged_ram if name in report.functions]
        if report.enlarged_ram:
            self.note(
                f"The simulated RAM was enlarged for {', '.join(report.enlarged_ram)}: "
                f"{spec.mcu} has {spec.device.ram_bytes:,} bytes, too few for the stack and "
                "separate arguments."
            )
        return report

    def _call_where_it_fits(
        self, function: str, arguments: tuple[Argument, ...], statics: Mapping[str, bytes] | None
    ) -> CallResult:
        symbol = f"{self.library.name}_{function}"
        seed = self.rng.getrandbits(32)
        enlarged = function in self._report.enlarged_ram
        # A seed moves the buffers, which costs RAM; a multiple of 256 does not.
        for shifted_seed in () if enlarged else (seed, seed & ~0xFF):
            try:
                return self.firmware.call(symbol, *arguments, statics=statics, seed=shifted_seed)
            except OutOfRamError:
                continue
        if not enlarged:
            self._report.enlarged_ram.append(function)
        return self.firmware.call(
            symbol,
            *arguments,
            statics=statics,
            seed=seed,
            ram_bytes=self.firmware.largest_ram_bytes,
        )

    def _judge_leaks(self) -> None:
        for (function, symbol, kind), leak in self._leaks.items():
            reasons = [why for part, why in self._variable_time.items() if part in symbol]
            if reasons:
                self.note(f"{symbol} takes variable time: {reasons[0]}")
            self.expect(
                function,
                bool(reasons),
                f"the {kind} in {symbol}, at {leak.address:#x}, depends on a secret",
            )

    def _hold_to_budget(self, function: str, resource: str, used: int, budget: int | None) -> None:
        self.expect(
            function,
            budget is None or used <= budget,
            f"it takes {used} bytes of {resource}, and the budget is {budget}",
        )
