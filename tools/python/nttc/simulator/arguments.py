"""What a call takes, and what it gives back."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass


class Buffer:
    """Memory that a function gets a pointer to. A call updates `data` and `secret_bytes`.

    An `external` buffer stands for storage outside the part, such as a host's behind a callback.
    It lies above the RAM, and takes none of it. Of a `secret` one, the bytes at `public` are not.
    If it holds integers of `word_bytes`, `data` has their low bytes first on any processor.
    """

    def __init__(
        self,
        contents: bytes | int,
        *,
        secret: bool = False,
        writable: bool = True,
        external: bool = False,
        public: slice | list[int] = slice(0),
        word_bytes: int = 1,
    ):
        self.data = b"\xa5" * contents if isinstance(contents, int) else bytes(contents)
        self.secret = secret
        self.writable = writable
        self.external = external
        self.public = public
        self.word_bytes = word_bytes
        self.secret_bytes = [secret] * len(self.data)
        """Whether each byte depends on a secret."""

    @property
    def marks_on_entry(self) -> list[bool]:
        """Whether each byte is secret when a call begins."""
        marks, public = [self.secret] * len(self.data), self.public
        for offset in range(len(marks))[public] if isinstance(public, slice) else public:
            marks[offset] = False
        return marks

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


@dataclass(frozen=True)
class Observation:
    """One call of a watched function, and what its first argument pointed to."""

    symbol: str
    before: bytes
    after: bytes
    start: int
    """When it began, in cycles from the start of the whole call."""
    end: int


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
    secret_handler_bytes: int
    """How many bytes of stack can still hold a secret that a handler saved."""
    secret_static_bytes: int
    """How many bytes of the static variables depend on a secret afterwards."""
    profile: dict[str, int]
    """Cycles by symbol, if the call asked for them."""
    observations: list[Observation]
    """In the order in which the calls returned."""
    hook_cycles: list[int]
    """When `nttcHook` was called, in cycles from the start."""
    aes_blocks: int
    """How many blocks the AES unit delivered."""
    secret_in_aes_unit: bool
    _data: bytes
    _symbols: Mapping[str, int]

    @classmethod
    def of_host(
        cls,
        value: int,
        leaks: list[Leak],
        observations: list[Observation],
        stack_bytes: int,
        secret_stack_bytes: int,
    ) -> "CallResult":
        """A call on this machine, where no cycles are counted. `value` is what it returned."""
        registers = bytes(24) + (value % 2**16).to_bytes(2, "little")
        stack = stack_bytes, leaks, b"", secret_stack_bytes
        return cls(0, *stack, 0, 0, {}, observations, [], 0, False, registers, {})

    @property
    def longest_without_hook(self) -> int:
        """The most cycles between the start, the calls of `nttcHook` and the end."""
        return max(b - a for a, b in itertools.pairwise([0, *self.hook_cycles, self.cycles]))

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
