"""nttc compiles number-theoretic transforms, and the schemes built on them, for the AVR."""

import pkgutil

# In a clone, the extension modules lie in the build tree and not beside this file.
__path__ = pkgutil.extend_path(__path__, __name__)

from nttc._compiler import SpecError
from nttc._compiler import version as __version__
from nttc.checks import check
from nttc.device import Device, devices
from nttc.library import Kernel, Library, compile
from nttc.simulated_library import SimulatedLibrary
from nttc.simulator import SimulationError
from nttc.spec import Spec, bundled_specs, read_spec, strategies
from nttc.toolchain import ToolchainError

__all__ = [
    "Device",
    "Kernel",
    "Library",
    "SimulatedLibrary",
    "SimulationError",
    "Spec",
    "SpecError",
    "ToolchainError",
    "__version__",
    "bundled_specs",
    "check",
    "compile",
    "devices",
    "read_spec",
    "strategies",
]
