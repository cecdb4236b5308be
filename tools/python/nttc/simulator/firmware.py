"""Links firmware and runs it in simavr: one function at a time, or whole from reset."""

import random
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nttc import _simulator, toolchain
from nttc.device import find_device
from nttc.simulator.elf import DATA_SPACE_BYTES, Image
from nttc.toolchain import StrPath

_NO_ACCESS, _READ, _READ_WRITE = b"\0", b"\1", b"\2"
_RAMPZ, _EIND = 0x5B, 0x5C
_ARCHITECTURES_WITH_EXTERNAL_BUS = (105, 107)
_ARCHITECTURE_AVR5 = 5
_WEAK_MAIN = '.section .text.main,"ax",@progbits\n.weak main\nmain: ret\n'


class SimulationError(Exception):
    """The firmware did what a real part would not survive."""


class OutOfRamError(SimulationError):
    """The statics, the arguments and the stack do not fit together."""


class Buffer:
    """Memory that a function gets a pointer to. A call updates `data`."""

    def __init__(self, contents: bytes | int, *, secret: bool = False, writable: bool = True):
        self.data = b"\xa5" * contents if isinstance(contents, int) else bytes(contents)
        self.secret = secret
        self.writable = writable

    def __add__(self, offset: int) -> "Pointer":
        return Pointer(self, offset)


@dataclass(frozen=True)
class Pointer:
    buffer: Buffer
    offset: int


@dataclass(frozen=True)
class U8:
    value: int


@dataclass(frozen=True)
class U32:
    value: int


Argument = Buffer | Pointer | U8 | U32 | int
"""A plain `int` has 16 bits."""


@dataclass(frozen=True)
class Leak:
    """A branch, skip or indirect jump that depended on a secret."""

    symbol: str
    address: int
    kind: str


@dataclass(frozen=True, repr=False)
class CallResult:
    cycles: int
    """From the first instruction to the end of `ret`."""
    stack_bytes: int
    """With the return address."""
    leaks: list[Leak]
    stack_left: bytes
    """What the part of the stack that was used holds afterwards."""
    secret_stack_bytes: int
    """How many bytes of `stack_left` depend on a secret."""
    profile: dict[str, int]
    """Cycles by symbol, if the call asked for them."""
    _data: bytes
    _symbols: Mapping[str, int]

    @property
    def value(self) -> int:
        """The result as an `int`."""
        return int.from_bytes(self._data[24:26], "little", signed=True)

    @property
    def value32(self) -> int:
        """The result as a `uint32_t`."""
        return int.from_bytes(self._data[22:26], "little")

    def read(self, symbol: str, length: int) -> bytes:
        """A static variable after the call."""
        return self._data[self._symbols[symbol] :][:length]


class _DataSpace:
    """Memory and registers on entry to a call. What nothing has set holds noise."""

    def __init__(self, noise: random.Random) -> None:
        self.data = bytearray(noise.randbytes(DATA_SPACE_BYTES))
        self.access = bytearray(_NO_ACCESS * DATA_SPACE_BYTES)
        self.secrets = bytearray(DATA_SPACE_BYTES)
        self.addresses: dict[Buffer, int] = {}

    def place(self, address: int, contents: bytes, writable: bool, secret: bool = False) -> None:
        span = slice(address, address + len(contents))
        self.data[span] = contents
        self.access[span] = (_READ_WRITE if writable else _READ) * len(contents)
        self.secrets[span] = (b"\xff" if secret else b"\0") * len(contents)

    def place_buffers(self, arguments: Iterable[Argument], start: int, end: int) -> int:
        """Returns the first free address. A byte between buffers catches overruns."""
        for argument in arguments:
            buffer = argument.buffer if isinstance(argument, Pointer) else argument
            if not isinstance(buffer, Buffer) or buffer in self.addresses:
                continue
            if start + len(buffer.data) >= end:
                raise OutOfRamError("the arguments do not fit in RAM")
            self.addresses[buffer] = start
            self.place(start, buffer.data, buffer.writable, buffer.secret)
            start += len(buffer.data) + 1
        return start

    def pass_in_registers(self, arguments: Iterable[Argument]) -> None:
        register = 26
        for argument in arguments:
            value, size = self._value_and_size(argument)
            register -= max(size, 2)
            if register < 8:
                raise ValueError("the arguments do not fit in registers")
            self.data[register : register + size] = (value % 256**size).to_bytes(size, "little")

    def _value_and_size(self, argument: Argument) -> tuple[int, int]:
        match argument:
            case Buffer():
                return self.addresses[argument], 2
            case Pointer(buffer, offset):
                return self.addresses[buffer] + offset, 2
            case U8(value):
                return value, 1
            case U32(value):
                return value, 4
            case _:
                return argument, 2


class Firmware:
    """A linked ELF file, and the part that runs it."""

    def __init__(self, elf: StrPath, mcu: str, objects: Sequence[Path] = ()) -> None:
        self.path = Path(elf)
        self.device = find_device(mcu)
        self.image = Image(self.path)
        self._objects = objects
        self._external_bus = self.image.architecture in _ARCHITECTURES_WITH_EXTERNAL_BUS
        # A few parts have `call` although their flash is too small to need it.
        long_calls = self.device.has_long_calls or self.image.architecture == _ARCHITECTURE_AVR5
        self._part = _simulator.Part(
            replace(self.device, has_long_calls=long_calls), self._external_bus
        )
        try:
            self._core = _simulator.Core(self._part, bytes(self.image.flash))
        except _simulator.Fault as fault:
            raise SimulationError(fault) from None
        self._declassifiers = [
            address for name, address in self.symbols.items() if name.endswith("_declassify")
        ]
        self._statics_end = max(
            (s.address + len(s.contents) for s in self.image.segments if s.writable),
            default=self.device.ram_start,
        )

    @property
    def symbols(self) -> dict[str, int]:
        return self.image.symbols

    @property
    def flash_bytes(self) -> int:
        return self.image.flash_bytes

    @property
    def static_ram_bytes(self) -> int:
        return self._statics_end - self.device.ram_start

    @property
    def largest_ram_bytes(self) -> int:
        """How far a call can enlarge the RAM."""
        mapped_flash = (s.address for s in self.image.segments if not s.writable)
        return min(mapped_flash, default=DATA_SPACE_BYTES - 1) - self.device.ram_start

    def flash_of(self, *symbols: str) -> int:
        """The flash that these functions take with all that they need, and nothing else."""
        if not self._objects:
            raise ValueError("only firmware from link() can be linked again")
        output = self.path.with_name("alone.elf")
        roots = [f"-Wl,--undefined={symbol}" for symbol in symbols]
        flags = ["-nostartfiles", "-Wl,--gc-sections", f"-Wl,--entry={symbols[0]}", *roots]
        toolchain.link_objects(self._objects, output, self.device, flags)
        return Image(output).flash_bytes

    def function(self, symbol: str) -> int:
        """A function pointer, to pass as an argument."""
        if self._address(symbol) >= 2 * DATA_SPACE_BYTES:
            raise ValueError(f"{symbol} lies beyond the reach of a function pointer")
        return self._address(symbol) // 2

    def call(
        self,
        symbol: str,
        *arguments: Argument,
        ram_bytes: int | None = None,
        statics: Mapping[str, bytes] | None = None,
        profile: bool = False,
        seed: int = 0,
        max_cycles: int = 500_000_000,
    ) -> CallResult:
        """Calls a function with freshly initialised statics, then those in `statics`.

        `ram_bytes` replaces the part's own size. `seed` picks the noise in unset registers and
        memory, and moves the buffers up by as many bytes, modulo 256.
        """
        ram_end = self.device.ram_start + (ram_bytes or self.device.ram_bytes)
        space = self._data_space(seed, statics or {})
        stack_limit = space.place_buffers(arguments, self._statics_end + seed % 256, ram_end)
        space.pass_in_registers(arguments)
        try:
            outcome = self._core.call(
                entry=self._address(symbol),
                data=bytes(space.data),
                access=bytes(space.access),
                secrets=bytes(space.secrets),
                stack_limit=stack_limit,
                stack_top=ram_end - 1,
                declassifiers=self._declassifiers,
                max_cycles=max_cycles,
                profile=profile,
            )
        except _simulator.Fault as fault:
            raise _located(fault, self.image, self._core.last_address) from None

        data = outcome.data
        for buffer, address in space.addresses.items():
            buffer.data = data[address : address + len(buffer.data)]
        cycles_by_symbol: Counter[str] = Counter()
        for address, cycles in outcome.cycles_at.items():
            cycles_by_symbol[self.image.symbol_at(address)] += cycles
        stack = slice(ram_end - outcome.stack_bytes, ram_end)
        return CallResult(
            cycles=outcome.cycles,
            stack_bytes=outcome.stack_bytes,
            leaks=[Leak(self.image.symbol_at(at), at, kind) for at, kind in outcome.leaks.items()],
            stack_left=data[stack],
            secret_stack_bytes=outcome.stack_bytes - outcome.secrets[stack].count(0),
            profile=dict(cycles_by_symbol.most_common()),
            _data=data,
            _symbols=self.symbols,
        )

    def boot(self) -> "Board":
        """Resets the part, at the firmware's vector table."""
        flash, start = bytes(self.image.flash), self._address("__vectors")
        return Board(_simulator.Board(self._part, flash, start, self._statics_end), self)

    def _address(self, symbol: str) -> int:
        if symbol not in self.symbols:
            raise SimulationError(f"the firmware has no symbol {symbol}")
        return self.symbols[symbol]

    def _data_space(self, seed: int, statics: Mapping[str, bytes]) -> _DataSpace:
        space = _DataSpace(random.Random(seed))
        space.access[: self.device.ram_start] = _READ_WRITE * self.device.ram_start
        for segment in self.image.segments:
            space.place(segment.address, segment.contents, segment.writable)
        for symbol, contents in statics.items():
            space.place(self._address(symbol), contents, writable=True)
        space.data[1] = space.data[_EIND] = 0
        # Compiled code leaves any value in RAMPZ, except where it extends pointers to data.
        space.data[_RAMPZ] = int(self.device.has_elpm and not self._external_bus)
        return space


class Board:
    """A firmware that runs from reset at 16 MHz. Parts that simavr knows have their peripherals."""

    def __init__(self, board: _simulator.Board, firmware: Firmware) -> None:
        self._board = board
        self._firmware = firmware

    @property
    def output(self) -> bytes:
        """All that the first serial port has sent."""
        return self._board.output

    @property
    def halted(self) -> bool:
        """Whether it has stopped with interrupts disabled, as after `main` returns."""
        return self._board.halted

    @property
    def cycles(self) -> int:
        return self._board.cycles

    @property
    def interrupts(self) -> int:
        return self._board.interrupts

    @property
    def stack_bytes(self) -> int:
        device = self._firmware.device
        return device.ram_start + device.ram_bytes - 1 - self._board.lowest_stack_pointer

    def read(self, symbol: str, length: int) -> bytes:
        return self._board.data[self._firmware.symbols[symbol] :][:length]

    def send(self, data: bytes) -> None:
        """Queues bytes for the first serial port, which takes them at its own rate."""
        try:
            self._board.send(data)
        except _simulator.Fault as fault:
            raise SimulationError(fault) from None

    def run(self, max_cycles: int = 100_000_000, until: bytes | int | None = None) -> bytes:
        """Returns the new serial output once it ends with `until` or has that many bytes.

        Without `until`, runs until the firmware halts. Raises if that takes over `max_cycles`.
        """
        known, last_cycle = len(self.output), self.cycles + max_cycles
        while True:
            output = self.output[known:]
            if self._reached(until, output):
                return output
            if self.halted or self.cycles >= last_cycle:
                state = "has halted" if self.halted else f"still runs after {max_cycles} cycles"
                raise SimulationError(f"the firmware {state}; it wrote {output[-200:]!r}")
            try:
                self._board.run(last_cycle)
            except _simulator.Fault as fault:
                raise _located(fault, self._firmware.image, self._board.last_address) from None

    def _reached(self, until: bytes | int | None, output: bytes) -> bool:
        if until is None:
            return self.halted
        return len(output) >= until if isinstance(until, int) else output.endswith(until)


def _located(fault: _simulator.Fault, image: Image, address: int) -> SimulationError:
    error = OutOfRamError if isinstance(fault, _simulator.StackOverflow) else SimulationError
    return error(f"{fault} (in {image.symbol_at(address)}, at {address:#x})")


def link(
    sources: Iterable[StrPath],
    mcu: str = "atmega1284p",
    *,
    include: Iterable[StrPath] = (),
    flags: Sequence[str] = ("-Os",),
    link_flags: Sequence[str] = (),
    compiler: str = "avr-gcc",
) -> Firmware:
    """Compiles C, C++ and assembly with "avr-gcc" or "clang", and links it. `main` is optional."""
    device = find_device(mcu)
    folder = Path(tempfile.mkdtemp(prefix="nttc-"))
    try:
        (folder / "main.S").write_text(_WEAK_MAIN)
        compile_flags = [*flags, *(f"-I{Path(path)}" for path in include)]
        objects = []
        for index, source in enumerate([*sources, folder / "main.S"]):
            objects.append(folder / f"{index}-{Path(source).stem}.o")
            toolchain.compile_source(source, objects[-1], device, compiler, compile_flags)
        shared_flags = flags if compiler == "avr-gcc" else ()
        toolchain.link_objects(
            objects, folder / "firmware.elf", device, [*shared_flags, *link_flags]
        )
        firmware = Firmware(folder / "firmware.elf", mcu, objects)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(firmware, shutil.rmtree, folder, ignore_errors=True)
    return firmware
