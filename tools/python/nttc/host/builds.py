"""The ways to compile and start a program on this machine."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nttc import toolchain
from nttc.toolchain import StrPath, ToolchainError

COMPILERS = ("gcc", "clang")
DEFAULT_FLAGS = ("-O2",)
_SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g1")
_SANITIZER_PACKAGES = {"gcc": "libasan8 libubsan1", "clang": "libclang-rt-22-dev"}


@dataclass(frozen=True)
class Build:
    compiler: str
    """A name that `nttc.toolchain` knows, or the path of a cross compiler."""
    flags: Sequence[str] = DEFAULT_FLAGS
    launcher: Sequence[str] = ()
    """The command that runs the program, such as an emulator."""
    byte_order: str = sys.byteorder
    is_sanitized: bool = False
    tracks_secrets: bool = False
    traces_stack: bool = False
    """Whether it measures each call's stack, and what that keeps of secrets."""

    @property
    def intercepts(self) -> bool:
        """Whether calls between the library's files go through the runner. Valgrind would name the
        runner in a leak, and a trace would count its frames."""
        return not (self.tracks_secrets or self.traces_stack)

    @property
    def _link_time_flags(self) -> list[str]:
        """Each object must list its symbols. Only a trace does not need calls to stay calls."""
        if not (self.traces_stack and any(flag.startswith("-flto") for flag in self.flags)):
            return ["-fno-lto"]
        return ["-ffat-lto-objects"]

    def compile(self, source: Path, output: Path, *more: StrPath) -> None:
        sanitizers = _SANITIZERS * self.is_sanitized
        self._run(
            *sanitizers, *self.flags, *self._link_time_flags, *more, "-c", source, "-o", output
        )

    def link(self, inputs: Sequence[StrPath], output: Path) -> None:
        """`inputs` may hold options, and C that is compiled without the sanitizers."""
        if not self.is_sanitized:
            self._run(*self.flags, *self._link_time_flags, *inputs, "-o", output)
            return
        try:
            # At a random address, a program can lie where the address sanitizer needs room.
            self._run(_SANITIZERS[0], "-no-pie", *inputs, "-o", output)
        except ToolchainError as error:
            if "cannot find" not in str(error) and "No such file" not in str(error):
                raise
            packages = _SANITIZER_PACKAGES[self.compiler]
            raise ToolchainError(
                f"the sanitizers of {self.compiler} are not installed\n"
                f"  On Debian: apt-get install {packages}"
            ) from error

    def _run(self, *arguments: StrPath) -> None:
        toolchain.run(self.compiler, *arguments)


def sanitized(compiler: str = "gcc", flags: Sequence[str] = DEFAULT_FLAGS) -> Build:
    """Under the address and undefined-behaviour sanitizers."""
    if compiler not in COMPILERS:
        raise ValueError(f"the compiler of a C library is 'gcc' or 'clang', not {compiler!r}")
    toolchain.find_program(compiler)
    return Build(compiler, flags, is_sanitized=True)


def under_valgrind(compiler: str, flags: Sequence[str] = DEFAULT_FLAGS) -> Build:
    """Secrets count as undefined, so that Valgrind reports each branch and address that has one."""
    toolchain.find_program(compiler)
    launcher = [
        toolchain.find_program("valgrind"),
        *("--quiet", "--error-limit=no", "--leak-check=no", "--vgdb=no", "--read-inline-info=no"),
        *("--command-line-only=yes", "--xml=yes", "--xml-file=valgrind.xml"),
    ]
    return Build(compiler, [*flags, "-DNTTC_VALGRIND"], launcher, tracks_secrets=True)
