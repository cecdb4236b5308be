"""The order in which a library is checked."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from nttc import schemes
from nttc.checks.checker import Checker
from nttc.checks.kernels import ACCESSOR_SOURCE, KernelCheck
from nttc.checks.report import Report
from nttc.library import Library
from nttc.simulated_library import definitions
from nttc.simulator import SimulationError


def check_library(
    library: Library, trials: int, seed: int, flags: Sequence[str], compiler: str
) -> Report:
    spec = library.spec
    scheme = schemes.checks_of(spec.scheme["kind"]) if spec.scheme else None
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
