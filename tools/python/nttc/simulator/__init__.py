"""Links firmware and runs it in simavr: one function at a time, or whole from reset."""

from nttc.simulator.firmware import (
    U8,
    U32,
    Argument,
    Board,
    Buffer,
    CallResult,
    Firmware,
    Leak,
    OutOfRamError,
    Pointer,
    SimulationError,
    link,
)

__all__ = [
    "U8",
    "U32",
    "Argument",
    "Board",
    "Buffer",
    "CallResult",
    "Firmware",
    "Leak",
    "OutOfRamError",
    "Pointer",
    "SimulationError",
    "link",
]
