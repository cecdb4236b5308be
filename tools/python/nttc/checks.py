"""`nttc check`: links a library into firmware and runs every function of it."""

import contextlib
import importlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from nttc.checker import Checker, Report
from nttc.kernel_check import ACCESSOR_SOURCE, KernelCheck
from nttc.library import Library
from nttc.simulated import definitions
from nttc.simulator import SimulationError

DEFAULT_TRIALS = 4


def check(
    library: Library,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    flags: Sequence[str] = ("-Os",),
    compiler: str = "avr-gcc",
) -> Report:
    """Checks results, bounds, counts, the calling convention and constant time."""
    spec = library.spec
    with tempfile.TemporaryDirectory(prefix="nttc-") as folder:
        accessors = Path(folder, "accessors.c")
        accessors.write_text(ACCESSOR_SOURCE.format(name=spec.name, n=spec.n))
        firmware = library.link(extra_sources=[accessors], flags=flags, compiler=compiler)
    checker = Checker(library, firmware, trials, seed)

    @contextlib.contextmanager
    def faults_of(function: str) -> Iterator[None]:
        try:
            yield
        except SimulationError as error:
            checker.expect(function, False, str(error))

    kernels = KernelCheck(checker)
    meanings = definitions(spec)
    for name, definition in meanings.items():
        with faults_of(name):
            kernels.check_kernel(name, definition)
    with faults_of("mul_ntt"):
        kernels.check_product(meanings)
    with faults_of("get and set"):
        kernels.check_accessors()
    if spec.scheme:
        module = "ring_lwe_check" if spec.scheme["kind"] == "ring-lwe" else "ml_kem_check"
        with faults_of(spec.scheme["kind"]):
            importlib.import_module(f"nttc.{module}").check(checker)
    return checker.finish()
