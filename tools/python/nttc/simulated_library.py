"""Calls a library's kernels on lists, in the simulator."""

import numbers
from collections.abc import Sequence

from nttc.library import Library
from nttc.simulator import Argument, CallResult, Firmware


class SimulatedLibrary:
    def __init__(self, library: Library, firmware: Firmware | None = None) -> None:
        from nttc.kernel_call import kernel_calls  # numpy is slow to import.

        self.library = library
        self.firmware = firmware or library.link()
        self.last_call: CallResult | None = None
        """The cycles, stack and leaks of the latest call: of its last chunk, if it has chunks."""
        self._kernels = kernel_calls(library)

    def call(self, kernel: str, *arguments: Sequence[int]) -> list[int]:
        """Returns the whole result, in [0, q). The simulated RAM is as large as it can be.

        Raises ValueError unless each argument has n values within the bounds of its type.
        """
        spec = self.library.spec
        if kernel not in self._kernels:
            raise ValueError(f"there is no kernel {kernel}, only {', '.join(self._kernels)}")
        chosen = self._kernels[kernel]
        parameters = chosen.definition.parameters
        if len(arguments) != len(parameters):
            names = ", ".join(parameter.name for parameter in parameters)
            raise ValueError(f"{kernel} takes ({names}), and got {len(arguments)} arguments")
        checked = [
            _whole_numbers(f"argument {p.name} of {kernel}", values, spec.n, *chosen.bounds(p))
            for p, values in zip(parameters, arguments, strict=True)
        ]

        def call(*pointers: Argument) -> CallResult:
            ram_bytes = self.firmware.largest_ram_bytes
            return self.firmware.call(f"{spec.name}_{kernel}", *pointers, ram_bytes=ram_bytes)

        values, calls = chosen.run(call, checked)
        self.last_call = calls[-1]
        return [value % spec.q for value in values]


def _whole_numbers(what: str, values: Sequence[int], count: int, low: int, high: int) -> list[int]:
    if not hasattr(values, "__len__"):
        raise ValueError(f"{what} must be a list of {count} values")
    if len(values) != count:
        raise ValueError(f"{what} has {len(values)} values, and must have {count}")
    for index, value in enumerate(values):
        if not (isinstance(value, numbers.Integral) and low <= value <= high):
            raise ValueError(
                f"value {index} of {what} is {value!r}, not a whole number in [{low}, {high}]"
            )
    return [int(value) for value in values]
