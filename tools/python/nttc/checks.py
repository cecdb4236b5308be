"""`nttc check`: links a library into firmware and runs every function of it."""

import contextlib
import importlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType

from nttc.checker import Checker, Report
from nttc.kernel_check import ACCESSOR_SOURCE, KernelCheck
from nttc.library import Library
from nttc.simulated import definitions
from nttc.simulator import SimulationError
from nttc.spec import Spec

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
    scheme = _scheme_module(spec)
    with tempfile.TemporaryDirectory(prefix="nttc-") as folder:
        harness = Path(folder, "harness.c")
        source = ACCESSOR_SOURCE + getattr(scheme, "SOURCE", "")
        harness.write_text(source.format(name=spec.name, NAME=spec.name.upper(), n=spec.n))
        firmware = library.link(extra_sources=[harness], flags=flags, compiler=compiler)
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
    if scheme:
        with faults_of("scheme"):
            scheme.check(checker)
    return checker.finish()


def _scheme_module(spec: Spec) -> ModuleType | None:
    """It has `check(checker)`, and may have `SOURCE`: C that its check needs in the firmware."""
    if not spec.scheme:
        return None
    module = "ring_lwe_check" if spec.scheme["kind"] == "ring-lwe" else "ml_kem_check"
    return importlib.import_module(f"nttc.{module}")
