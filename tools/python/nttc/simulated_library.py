"""Calls a library's kernels on lists, in the simulator."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nttc import layout
from nttc.library import Library
from nttc.simulator import Buffer, CallResult, Firmware
from nttc.spec import Spec

if TYPE_CHECKING:
    from nttc.reference.functions import Definition

IN_PLACE_KERNELS = ("ntt", "intt")

_RING_DEFINITIONS = {
    "ntt": "(a: coeff) -> ntt(a)",
    "intt": "(a: ntt) -> intt(a)",
    "mul_ntt": "(a: ntt, b: ntt) -> a * b",
    # A sum is the same in both domains, and only a transform may be lazy.
    "add": "(a: ntt, b: ntt) -> a + b",
    "sub": "(a: ntt, b: ntt) -> a - b",
}


def definitions(spec: Spec) -> dict[str, "Definition"]:
    """What each kernel that a user may call has to compute."""
    from nttc.reference.functions import Definition  # numpy is slow to import.

    return {name: Definition(text) for name, text in (_RING_DEFINITIONS | spec.functions).items()}


def argument_buffers(
    spec: Spec, definition: "Definition", arguments: Sequence[Sequence[int]]
) -> list[Buffer]:
    """Secret and constant."""
    return [
        Buffer(
            layout.encode(spec, values) if p.bound is None else bytes(v % 256 for v in values),
            secret=True,
            writable=False,
        )
        for p, values in zip(definition.parameters, arguments, strict=True)
    ]


class SimulatedLibrary:
    def __init__(self, library: Library, firmware: Firmware | None = None) -> None:
        self.library = library
        self.firmware = firmware or library.link()
        self.last_call: CallResult | None = None
        """The cycles, stack and leaks of the latest call."""
        self._definitions = definitions(library.spec)

    def call(self, kernel: str, *arguments: Sequence[int]) -> list[int]:
        """Returns the result in [0, q). The simulated RAM is as large as it can be."""
        spec = self.library.spec
        if kernel not in self._definitions:
            raise ValueError(f"there is no kernel {kernel}, only {', '.join(self._definitions)}")
        buffers = argument_buffers(spec, self._definitions[kernel], arguments)
        if kernel not in IN_PLACE_KERNELS:
            buffers.insert(0, Buffer(spec.poly_bytes))
        buffers[0].writable = True
        self.last_call = self.firmware.call(
            f"{spec.name}_{kernel}", *buffers, ram_bytes=self.firmware.largest_ram_bytes
        )
        return [value % spec.q for value in layout.decode(spec, buffers[0].data)]
