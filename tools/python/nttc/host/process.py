"""One build of a library, running in runner.c."""

import contextlib
import copy
import itertools
import os
import re
import signal
import struct
import subprocess
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from elftools.elf.elffile import ELFFile

from nttc.host.builds import Build
from nttc.host.traces import Trace
from nttc.host.valgrind import Log
from nttc.simulator import U8, U32, Argument, Buffer, Leak, Observation, Pointer, SimulationError

_RUNNER = Path(__file__).with_name("runner.c")
_NUMBER, _IN_BUFFER, _SYMBOL = range(3)
_SKIP, _WATCH = 1, 2
_OF_ASAN = "__odr_asan", "___asan"
_FINDING = re.compile(r"(?<=^SUMMARY: )AddressSanitizer.*|^.*runtime error: .*", re.MULTILINE)
# What is still allocated at the end belongs to the runner. Options of the user's own could hide a
# finding.
_ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0", "UBSAN_OPTIONS": ""}


class FunctionPointer(int):
    """An argument, which is its own address in each process."""

    symbol: str


@dataclass(frozen=True)
class Request:
    symbol: str
    arguments: Sequence[Argument]
    buffers: Mapping[Buffer, str | None]
    """Each with the static variable that it fills, if it does."""
    is_shifted: bool
    """Whether buffers have no more alignment than their words need."""
    skipped: Collection[str]
    watch: Mapping[str, int]


@dataclass
class Answer:
    value: int
    contents: list[bytes]
    marks: list[bytes]
    """For each buffer and byte, the bits that Valgrind holds to be undefined."""
    observations: list[Observation]
    traces: list[Trace]
    """With zeros for the secrets, and with the secrets."""
    leaks: list[Leak] = field(default_factory=list)


class Process:
    def __init__(
        self, build: Build, sources: Sequence[Path], include: Path, folder: Path, stack_bytes: int
    ) -> None:
        """`stack_bytes` is the room for a traced call."""
        self.build, self._folder, self._include = build, folder, include
        self._stack_bytes = stack_bytes
        folder.mkdir()
        objects = [folder / f"{index}.o" for index in range(len(sources))]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(build.compile, sources, objects, itertools.repeat(f"-iquote{include}")))
        is_function = dict(each for path in objects for each in _definitions(path))
        self.symbols = {name: index for index, name in enumerate(is_function)}
        own_wraps = [name[7:] for name in is_function if name.startswith("__wrap_")]
        wrapped = [
            name
            for name in is_function
            if is_function[name] and build.intercepts
            if name.removeprefix("__wrap_") not in own_wraps
        ]
        (folder / "symbols.h").write_text(self._table(is_function, wrapped))
        Build(build.compiler, [*build.flags, "-O0", "-w"]).compile(
            _RUNNER, folder / "runner.o", f"-I{folder}"
        )
        wraps = [f"-Wl,--wrap={name}" for name in wrapped + own_wraps]
        build.link([folder / "runner.o", *objects, *wraps], folder / "program")
        self._child: subprocess.Popen[bytes] | None = None
        self._log = Log(folder / "valgrind.xml", self.symbols, build.compiler)

    def without_valgrind(self) -> "Process":
        """The same program, which then traces its stack."""
        twin = copy.copy(self)
        twin.build = replace(self.build, launcher=(), tracks_secrets=False, traces_stack=True)
        return twin

    @property
    def _errors(self) -> Path:
        return self._folder / f"errors{'-traced' * self.build.traces_stack}.txt"

    def _table(self, is_function: Mapping[str, bool], wrapped: Sequence[str]) -> str:
        lines = [
            f"function {name};" if is_function[name] else f"extern char {name}[];"
            for name in self.symbols
        ]
        lines += [f"WRAP({self.symbols[name]}, {name})" for name in wrapped]
        return "\n".join([*lines, f"static void *const symbols[] = {{{', '.join(self.symbols)}}};"])

    def call(self, request: Request) -> Answer:
        """Raises `SimulationError` if the program dies. The next call starts it again."""
        child = self._child = self._child or self._start()
        assert child.stdin
        assert child.stdout
        try:
            child.stdin.write(b"".join(self._encode(request)))
            child.stdin.flush()
            return self._receive(child.stdout, request)
        except (BrokenPipeError, EOFError):
            self._child = None
            raise SimulationError(self._cause_of_end(child.wait())) from None

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._errors.open("wb") as errors:
            child = subprocess.Popen(
                [
                    *self.build.launcher,
                    "./program",
                    str(self._stack_bytes * self.build.traces_stack),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=self._folder,
                env=os.environ | _ENVIRONMENT,
            )
        weakref.finalize(self, _stop, child)
        if self.build.tracks_secrets:
            self._log.restart()
        return child

    def _encode(self, request: Request) -> Iterator[bytes]:
        intercepted = {*request.skipped, *request.watch} if self.build.intercepts else set()
        yield _numbers(self._index(request.symbol), len(intercepted))
        for name in intercepted:
            action = _SKIP * (name in request.skipped) + _WATCH * (name in request.watch)
            yield _numbers(self._index(name), action, request.watch.get(name, 0))
        yield _numbers(len(request.buffers))
        for buffer, variable in request.buffers.items():
            place = self._index(variable) + 1 if variable else 0
            yield _numbers(place, request.is_shifted * buffer.word_bytes, len(buffer.data))
            yield self._in_own_order(buffer.data, buffer.word_bytes)
            spans = [] if self.build.intercepts else _secret_spans(buffer)
            yield _numbers(len(spans), *itertools.chain(*spans))
        yield _numbers(len(request.arguments))
        for argument in request.arguments:
            yield _numbers(*self._argument(argument, list(request.buffers)))

    def _argument(self, argument: Argument, buffers: list[Buffer]) -> tuple[int, int, int]:
        match argument:
            case Buffer():
                return _IN_BUFFER, buffers.index(argument), 0
            case Pointer(buffer, offset):
                return _IN_BUFFER, buffers.index(buffer), offset
            case FunctionPointer():
                return _SYMBOL, self._index(argument.symbol), 0
            case U8(value) | U32(value):
                return _NUMBER, 0, value
            case _:
                return _NUMBER, 0, argument

    def _receive(self, stream: IO[bytes], request: Request) -> Answer:
        def exactly(length: int) -> bytes:
            if len(data := stream.read(length)) < length:
                raise EOFError
            return data

        def number() -> int:
            return int.from_bytes(exactly(4), "little")

        # A watched function is taken to work on what the call's own first buffer holds.
        word_bytes = next((buffer.word_bytes for buffer in request.buffers), 1)
        traces = [
            Trace(number(), number(), exactly(number())) for _ in range(2 * self.build.traces_stack)
        ]
        observations = []
        while watched := number():
            before, after = (self._in_own_order(exactly(number()), word_bytes) for _ in range(2))
            observations.append(Observation(list(self.symbols)[watched - 1], before, after, 0, 0))
        answer, errors = Answer(number(), [], [], observations, traces), number()
        for buffer in request.buffers:
            answer.contents.append(self._in_own_order(exactly(number()), buffer.word_bytes))
            answer.marks.append(exactly(number()))
        if errors:
            answer.leaks = self._log.leaks_of(request.symbol)
        return answer

    def _in_own_order(self, data: bytes, word_bytes: int) -> bytes:
        """From words with the low byte first, or back to them."""
        if self.build.byte_order == "little":
            return data
        return b"".join(data[at : at + word_bytes][::-1] for at in range(0, len(data), word_bytes))

    def _index(self, symbol: str) -> int:
        if symbol not in self.symbols:
            raise SimulationError(f"the program has no symbol {symbol}")
        return self.symbols[symbol]

    def _cause_of_end(self, status: int) -> str:
        errors = self._errors.read_text(errors="replace")
        if finding := _FINDING.search(errors):
            return finding[0].replace(f"{self._include.parent}/", "")
        if status == -signal.SIGVTALRM:
            return "it does not end"
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        return f"built with {self.build.compiler}, it ends with {cause} {errors[:400]}".rstrip()


def _definitions(path: Path) -> Iterator[tuple[str, bool]]:
    """Each external symbol that an object defines, and whether it is a function."""
    with path.open("rb") as stream:
        table: Any = ELFFile(stream).get_section_by_name(".symtab")
        for symbol in table.iter_symbols():
            info = symbol["st_info"]
            is_defined = info["bind"] != "STB_LOCAL" and symbol["st_shndx"] != "SHN_UNDEF"
            if is_defined and symbol.name.isidentifier() and not symbol.name.startswith(_OF_ASAN):
                yield symbol.name, info["type"] == "STT_FUNC"


def _secret_spans(buffer: Buffer) -> list[tuple[int, int]]:
    """The start and the length of each."""
    marks = bytes(buffer.marks_on_entry)
    return [(span.start(), len(span[0])) for span in re.finditer(b"\1+", marks)]


def _numbers(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _stop(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with contextlib.suppress(BrokenPipeError), child:
        pass
