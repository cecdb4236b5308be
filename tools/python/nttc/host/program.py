"""A library on this machine, with the part of the simulator's interface that needs no AVR."""

import copy
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from nttc.host.builds import Build, sanitized
from nttc.host.process import FunctionPointer, Process, Request
from nttc.host.traces import differing_bytes
from nttc.library import Library
from nttc.simulator import Argument, Buffer, CallResult, Pointer, SimulationError
from nttc.toolchain import StrPath


class Program:
    """The first build answers each call. The others repeat it, and Valgrind only with secrets."""

    largest_ram_bytes = 2**31

    def __init__(self, processes: Sequence[Process]) -> None:
        self._processes = processes
        self._skipped: tuple[str, ...] = ()

    @property
    def symbols(self) -> Mapping[str, int]:
        return self._processes[0].symbols

    def function(self, symbol: str) -> int:
        """A function pointer, to pass as an argument."""
        pointer = FunctionPointer()
        pointer.symbol = symbol
        return pointer

    def without(self, symbol: str) -> "Program":
        """A copy in which a function returns at once, when another file calls it."""
        return self.with_false(symbol)

    def with_false(self, *symbols: str) -> "Program":
        """A copy in which these functions return false at once, when another file calls them."""
        stubbed = copy.copy(self)
        stubbed._processes, stubbed._skipped = self._processes[:1], symbols
        return stubbed

    def call(
        self,
        symbol: str,
        *arguments: Argument,
        statics: Mapping[str, bytes | Buffer] | None = None,
        seed: int = 0,
        watch: Mapping[str, int] | None = None,
        **_of_the_simulator: object,
    ) -> CallResult:
        """As `Firmware.call`, but it counts no cycles. With an odd `seed`, no buffer has
        more alignment than its type."""
        pointed_to = (each.buffer if isinstance(each, Pointer) else each for each in arguments)
        buffers: dict[Buffer, str | None] = {b: None for b in pointed_to if isinstance(b, Buffer)}
        for name, contents in (statics or {}).items():
            buffers[contents if isinstance(contents, Buffer) else Buffer(contents)] = name
        request = Request(symbol, arguments, buffers, seed % 2 == 1, self._skipped, watch or {})
        has_secrets, (first, *others) = any(b.secret for b in buffers), self._processes
        processes = [first, *(each for each in others if has_secrets or each.build.traces_stack)]
        answers = [process.call(request) for process in processes]

        tracked = [a for a, p in zip(answers, processes, strict=True) if p.build.tracks_secrets]
        for answer, process in zip(answers, processes, strict=True):
            if answer.contents != answers[0].contents:
                compiler = process.build.compiler
                raise SimulationError(f"its results change when {compiler} builds it again")
        for index, buffer in enumerate(buffers):
            if not buffer.writable and answers[0].contents[index] != buffer.data:
                raise SimulationError("it writes to an argument that is constant")
            buffer.data = answers[0].contents[index]
            # Untracked, any byte may depend on a secret.
            marks = [answer.marks[index] for answer in tracked] or [b"\1" * len(buffer.data)]
            buffer.secret_bytes = list(map(all, zip(*marks, strict=True)))
        leaks = [leak for answer in answers for leak in answer.leaks]
        traced = [(a.traces, p.build) for a, p in zip(answers, processes, strict=True) if a.traces]
        stack_bytes = max((given.stack_bytes for (_, given), _ in traced), default=0)
        left = [differing_bytes(a, b, build.byte_order) for (a, b), build in traced if has_secrets]
        return CallResult.of_host(
            answers[0].value, leaks, answers[0].observations, stack_bytes, max(left, default=0)
        )


def link(
    library: Library, builds: Sequence[Build] = (), extra_sources: Iterable[StrPath] = ()
) -> Program:
    """By default with gcc and its sanitizers. `extra_sources` may include the library's header.
    What is built for Valgrind also runs without it, to trace the stack."""
    stack_bytes = 2**16 + 16 * max(each.stack_bytes for each in library.functions.values())
    folder = Path(tempfile.mkdtemp(prefix="nttc-"))
    try:
        include = library.write(folder / "library") / "src"
        sources = [*sorted(include.glob("*.c")), *map(Path, extra_sources)]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            started = [
                pool.submit(Process, build, sources, include, folder / str(index), stack_bytes)
                for index, build in enumerate(builds or [sanitized()])
            ]
        processes = [each.result() for each in started]
        processes += [each.without_valgrind() for each in processes if each.build.tracks_secrets]
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(processes[0], shutil.rmtree, folder, ignore_errors=True)
    return Program(processes)


def constants_of(source: Path, include: Path, build: Build) -> dict[str, bytes]:
    """The bytes of each constant that a file of C defines."""
    Build(build.compiler, build.flags).compile(
        source, source.with_suffix(".o"), f"-iquote{include}"
    )
    with source.with_suffix(".o").open("rb") as stream:
        elf: Any = ELFFile(stream)
        return {
            each.name: elf.get_section(each["st_shndx"]).data()[each["st_value"] :][
                : each["st_size"]
            ]
            for each in elf.get_section_by_name(".symtab").iter_symbols()
            if each["st_info"]["type"] == "STT_OBJECT"
        }
