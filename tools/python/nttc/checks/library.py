"""The order in which a library is checked."""

import contextlib
import functools
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from nttc import host, schemes
from nttc.checks import generator, hashes, header, samplers, seeds
from nttc.checks.checker import Checker
from nttc.checks.host import HostChecker
from nttc.checks.kernels import ACCESSOR_SOURCE, KernelCheck, check_accessors, check_product
from nttc.checks.report import Report
from nttc.checks.self_test import check_self_test
from nttc.kernel_call import kernel_calls
from nttc.library import Library
from nttc.proof import prove_image
from nttc.simulator import Firmware
from nttc.toolchain import PartOverflowError


def check_library(
    library: Library, trials: int, seed: int, flags: Sequence[str], compiler: str
) -> Report:
    link = functools.partial(_link, library, flags, compiler)
    try:
        firmware = accessors = link(_whole_source(library), _own_symbols(library))
    except PartOverflowError:
        # A library that nearly fills its part leaves no room for the calls of get and set.
        firmware = link(_other_source(library), _own_symbols(library))
        accessors = link(_accessor_source(library), [], "-Wl,--gc-sections")
    constants_of = functools.partial(
        header.constants_of_firmware, mcu=library.spec.mcu, flags=flags, compiler=compiler
    )
    checker = Checker(library, firmware, trials, seed)
    checker.accessors = accessors
    report = _check_all(checker, constants_of)
    if library.kernels:
        report.proof = prove_image(library, firmware.image)
        report.failures += report.proof.failures
    return report


def check_on_host(library: Library, trials: int, seed: int, builds: Sequence[host.Build]) -> Report:
    with _harness(_whole_source(library)) as harness:
        program = host.link(library, builds, [harness])
    checker = HostChecker(library, program, builds, trials, seed)
    return _check_all(checker, functools.partial(host.constants_of, build=builds[0]))


def _check_all(checker: Checker, constants_of: header.Compile) -> Report:
    library = checker.library
    scheme = schemes.checks_of(library)
    truth = {**header.ring_macros(library), **(scheme.macros(library) if scheme else {})}
    for part in hashes, seeds, generator, samplers:
        truth |= part.macros(library)
    headers = [f"{library.name}.h", *(scheme.headers(library) if scheme else [])]
    checker.macros = header.read_macros(library, headers, truth, constants_of)

    kernels = kernel_calls(library)
    for name, kernel in kernels.items():
        with checker.part(name):
            KernelCheck(checker, kernel).check()
    with checker.part("mul_ntt"):
        check_product(checker, kernels)
    with checker.part("get and set"):
        check_accessors(checker)
    if library.spec.self_test and checker.exports("self_test"):
        with checker.part("self_test"):
            check_self_test(checker)
    if library.spec.sha3:
        hashes.check_hashes(checker)
    if library.spec.seeds:
        with checker.part("seeds_open"):
            seeds.check_seeds(checker)
    if library.spec.generator:
        with checker.part("generator_read"):
            generator.check_generator(checker)
    samplers.check_samplers(checker)
    if scheme:
        scheme.check(checker)
    header.check_macros(checker, truth)
    for function in library.exports:
        checker.expect(function, function in checker.called, "no check has called it")
    return checker.finish()


def measure_library(library: Library, flags: Sequence[str], compiler: str) -> Report:
    scheme = schemes.checks_of(library)
    firmware = _link(library, flags, compiler, _whole_source(library), _own_symbols(library))
    checker = Checker(library, firmware, trials=1, seed=0)
    if scheme:
        scheme.measure(checker)
    return checker.finish()


def _link(
    library: Library,
    flags: Sequence[str],
    compiler: str,
    source: str,
    symbols: Sequence[str],
    *link_flags: str,
) -> Firmware:
    """It keeps `symbols` and the functions of `source`. Only the simulator calls these, so -flto
    and --gc-sections would drop them."""
    roots = [*re.findall(rf"\b(?:{library.name}_check__|nttc_)\w+(?=[(,])", source), *symbols]
    kept = [f"-Wl,--undefined={symbol}" for symbol in dict.fromkeys(roots)]
    with _harness(source) as harness:
        return library.link(
            extra_sources=[harness], flags=flags, link_flags=[*link_flags, *kept], compiler=compiler
        )


def _own_symbols(library: Library) -> list[str]:
    return [library.symbol(name) for name in (*library.exports, *library.kernels)]


def _whole_source(library: Library) -> str:
    """The C that the checks need beside the library."""
    return _accessor_source(library) + _other_source(library)


def _accessor_source(library: Library) -> str:
    return ACCESSOR_SOURCE.format(name=library.name, n=library.spec.n)


def _other_source(library: Library) -> str:
    scheme = schemes.checks_of(library)
    source = f'#include "{library.name}.h"\n' + seeds.source(library) + samplers.source(library)
    return source + (scheme.source(library) if scheme else "")


@contextlib.contextmanager
def _harness(source: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="nttc-") as folder:
        harness = Path(folder, "harness.c")
        harness.write_text(source)
        yield harness
