"""What a simulation raises."""

from nttc import _simulator
from nttc.simulator.elf import Image


class SimulationError(Exception):
    """The firmware did what a real part would not survive."""


class OutOfRamError(SimulationError):
    """The statics, the arguments and the stack do not fit together."""


def located(fault: "_simulator.Fault", image: Image, address: int) -> SimulationError:
    error = OutOfRamError if isinstance(fault, _simulator.StackOverflow) else SimulationError
    return error(f"{fault} (in {image.symbol_at(address)}, at {address:#x})")
