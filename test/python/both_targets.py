"""Holds portable C to the AVR, byte for byte."""

import contextlib
import copy
from unittest.mock import patch

from nttc import host
from nttc.simulator import Buffer, Firmware, SimulationError


@contextlib.contextmanager
def repeated_in_c(library, builds):
    """Each call of one of its kernels in the simulator is made on this machine too. A difference, a
    leak or a sanitizer's finding is a fault of that call."""
    program, simulate = host.link(library, builds), Firmware.call
    kernels = {library.symbol(name): name for name in library.kernels}

    def call(firmware, symbol, *arguments, **options):
        if symbol not in kernels:
            return simulate(firmware, symbol, *arguments, **options)
        twins = copy.deepcopy(arguments)
        result = simulate(firmware, symbol, *arguments, **options)
        in_c = program.call(symbol, *twins, seed=options.get("seed", 0))
        if in_c.leaks:
            raise SimulationError(f"portable C leaks: {in_c.leaks[0]}")
        if in_c.secret_stack_bytes and library.wipes(kernels[symbol]):
            raise SimulationError("portable C leaves secrets on the stack")
        if in_c.stack_bytes > library.kernels[kernels[symbol]].stack_bytes:
            raise SimulationError(f"portable C takes {in_c.stack_bytes} bytes of stack")
        if _contents(twins) != _contents(arguments):
            raise SimulationError("portable C leaves other bytes")
        return result

    with patch.object(Firmware, "call", call):
        yield


def _contents(arguments):
    pointed_to = (getattr(each, "buffer", each) for each in arguments)
    return [each.data for each in pointed_to if isinstance(each, Buffer)]
