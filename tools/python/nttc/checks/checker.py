"""What every part of `nttc check` runs through: it measures calls and collects verdicts."""

import contextlib
import random
from collections.abc import Iterator, Mapping
from typing import Any

from nttc.checks.report import Figures, Report
from nttc.host import Program
from nttc.library import Library
from nttc.simulator import (
    Argument,
    Buffer,
    CallResult,
    Firmware,
    Leak,
    OutOfRamError,
    SimulationError,
)

Runner = Firmware | Program
"""What runs a library's functions: the simulator, or this machine."""

NO_MEMORY = -3
"""What a scheme's function returns if its stack does not fit."""
HOOK_CYCLES = 200_000
"""The longest that a scheme may run without calling `nttcHook`."""
HANDLER_BYTES = 40
"""The stack of an interrupt handler whose traces a wipe must cover."""
# `nttc build` warns of a longer kernel.
_LONGEST_KERNEL = 180_000


class Checker:
    def __init__(self, library: Library, firmware: Runner, trials: int, seed: int) -> None:
        self.library = library
        self.firmware = firmware
        self.accessors = firmware
        """The firmware that calls get and set."""
        self.ring = library.spec.ring
        self.trials = trials
        """How many random inputs each function should get."""
        self.rng = random.Random(seed)
        self.macros: Mapping[str, int | str] = {}
        """What the headers state."""
        self.called: set[str] = set()
        self.deepest_stack: dict[str, int] = {}
        self._seed = seed
        self._report = Report(library, notes=list(library.notes))
        self._leaks: dict[tuple[str, str, str], Leak] = {}
        self._variable_time: dict[str, str] = {}
        self._follow_public_data: set[str] = set()
        self._with_heap: Firmware | None = None

    @property
    def is_simulated(self) -> bool:
        return isinstance(self.firmware, Firmware)

    @property
    def simulated(self) -> Firmware:
        assert isinstance(self.firmware, Firmware)
        return self.firmware

    def exports(self, function: str) -> bool:
        return function in self.library.exports

    def has(self, symbol: str) -> bool:
        return symbol in self.firmware.symbols

    def stack_macro(self, function: str) -> str | None:
        functions = self.library.functions
        return functions[function].stack_macro if function in functions else None

    def firmware_with_heap(self, pointer_at: int) -> Firmware:
        """As if malloc were linked, and kept the end of its heap at that address."""
        self._with_heap = self._with_heap or self.simulated.with_symbol("__brkval", pointer_at)
        return self._with_heap

    @contextlib.contextmanager
    def part(self, function: str, topic: str = "") -> Iterator[None]:
        """A guard of the simulator fails `function`, and ends only this part of the check.

        Each part has random numbers of its own, so that figures do not follow the parts before it.
        """
        self.rng.seed(f"{self._seed} {function} {topic}")
        try:
            yield
        except SimulationError as error:
            self.expect(function, False, str(error))

    def call(
        self,
        function: str,
        *arguments: Argument,
        measure: bool = True,
        firmware: Runner | None = None,
        **options: Any,
    ) -> CallResult:
        """Calls NAME_function. Without `measure`, its cycles stay out of the figures.

        `options` are those of `Firmware.call`.
        """
        functions = self._report.functions
        profile = measure and function not in self.library.kernels
        has_margin = self._is_runtimes(function) or self._is_wiping_kernel(function)
        options["handler_bytes"] = HANDLER_BYTES if has_margin else 0
        result, enlarged = self._call_where_it_fits(
            firmware or self.firmware, function, arguments, profile=profile, **options
        )
        self._judge_hook(function, result)
        self.expect(
            function,
            not result.secret_handler_bytes,
            "with a timer running, it leaves secrets on the stack",
        )
        self.expect(function, not result.secret_static_bytes, "it leaves secrets in static RAM")
        if measure:
            if function not in functions:
                flash_bytes = self.simulated.flash_of(self.library.symbol(function))
                functions[function] = Figures(flash_bytes)
            functions[function].samples.append(result.cycles)
            functions[function].profiles[result.cycles] = result.profile
            if enlarged and function not in self._report.enlarged_ram:
                self._report.enlarged_ram.append(function)
        self._record(function, result)
        return result

    def expect(self, function: str, holds: bool, otherwise: str) -> None:
        failure = f"{function}: {otherwise}"
        if not holds and failure not in self._report.failures:
            self._report.failures.append(failure)

    def allow_variable_time(self, symbol_part: str, reason: str) -> None:
        """Leaks in symbols whose name holds `symbol_part` are reported, and are no failure."""
        self._variable_time[symbol_part] = reason

    def follow_public_data(self, *functions: str) -> None:
        """Their cycles vary with public input, even if the calls that were made all agree."""
        self._follow_public_data.update(functions)

    def note(self, text: str) -> None:
        if text not in self._report.notes:
            self._report.notes.append(text)

    def finish(self) -> Report:
        report, spec = self._report, self.library.spec
        self._judge_time()
        if report.functions:
            report.flash_bytes = self.simulated.flash_of(
                *map(self.library.symbol, report.functions)
            )
        report.static_ram_bytes = self.simulated.static_ram_bytes
        self._hold_to_budget("library", "static RAM", report.static_ram_bytes, spec.static_budget)
        self._hold_to_budget("library", "flash", report.flash_bytes, spec.flash_budget)
        for name, figures in report.functions.items():
            self._hold_to_budget(name, "stack", figures.stack_bytes, spec.stack_budget)
        if report.enlarged_ram:
            self.note(
                f"The simulated RAM was enlarged for {', '.join(report.enlarged_ram)}: "
                f"{spec.mcu} has {spec.device.ram_bytes:,} bytes, too few for the stack and "
                "separate arguments."
            )
        return report

    def _record(self, function: str, result: CallResult) -> None:
        """The stack and the leaks of every call count, measured or not."""
        self.called.add(function)
        self.deepest_stack[function] = max(self.deepest_stack.get(function, 0), result.stack_bytes)
        for leak in result.leaks:
            self._leaks.setdefault((function, leak.symbol, leak.kind), leak)
        if figures := self._report.functions.get(function):
            figures.stack_bytes = self.deepest_stack[function]
            figures.leaks.update(result.leaks)

    def _call_where_it_fits(
        self, firmware: Runner, function: str, arguments: tuple[Argument, ...], **options: Any
    ) -> tuple[CallResult, bool]:
        """Also says whether the RAM had to be enlarged."""
        seed = self.rng.getrandbits(32)
        spec = self.library.spec
        is_added = function.startswith(("sha3_", "shake", "seeds_", "generator_"))
        is_specs_own = function in self.library.kernels or function in spec.samplers
        guarded = bool(spec.scheme) and not (is_specs_own or is_added)
        buffers = [each for each in arguments if isinstance(each, Buffer)]
        contents = [buffer.data for buffer in buffers]

        def call(**more: Any) -> CallResult:
            for buffer, data in zip(buffers, contents, strict=True):
                buffer.data = data
            symbol = self.library.symbol(function)
            return firmware.call(symbol, *arguments, peripherals=False, **options, **more)

        # A seed moves the buffers, which costs RAM; a multiple of 256 does not.
        for shifted_seed in seed, seed & ~0xFF:
            with contextlib.suppress(OutOfRamError):
                result = call(seed=shifted_seed)
                if not (guarded and result.value == NO_MEMORY):
                    return result, False
        return call(seed=seed, ram_bytes=firmware.largest_ram_bytes), True

    def _is_runtimes(self, function: str) -> bool:
        """Whether it is a function of a scheme, a hash, a sampler or the like, and no kernel."""
        return function not in (*self.library.kernels, "self_test", "check__set", "check__get")

    def _is_wiping_kernel(self, function: str) -> bool:
        return function in self.library.kernels and self.library.wipes(function)

    def _judge_hook(self, function: str, result: CallResult) -> None:
        """No kernel calls the hook. `nttc build` says so where that matters."""
        library = self.library
        if not self._is_runtimes(function):
            return
        called = {name for f in library.scheme_functions for name in library.functions[f].kernels}
        longest = max((library.kernels[name].cycles for name in called), default=0)
        allowed = HOOK_CYCLES if longest <= _LONGEST_KERNEL else longest * 5 // 4
        self.expect(
            function,
            result.longest_without_hook <= allowed,
            f"it runs for more than {allowed:,} cycles without calling nttcHook",
        )

    def _judge_time(self) -> None:
        for name, figures in self._report.functions.items():
            figures.follows_public_data = name in self._follow_public_data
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
