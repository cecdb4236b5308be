from collections.abc import Callable

version: str

class SpecError(ValueError): ...
class InternalError(RuntimeError): ...

class Keys:
    """Reads dotted keys. One that is absent or wrong gives None, and the first error is kept."""

    def has(self, key: str, /) -> bool: ...
    def has_table(self, name: str, /) -> bool: ...
    def names_in(self, table: str, /) -> list[str]: ...
    def text(self, key: str, /) -> str | None: ...
    def integer_in(self, key: str, least: int, most: int, /) -> int | None: ...
    def positive_real(self, key: str, /) -> float | None: ...
    def choice(self, key: str, words: list[str], /) -> int:
        """The index of the value. The first word is the default."""
    def file(self, key: str, /) -> tuple[bytes, str | None] | None:
        """The file that the value names, and its text if it is text."""
    def override_together(self, first: str, second: str, /) -> None: ...
    def fail(self, key: str, cause: str, remedy: str, /) -> None: ...

class Place:
    def message(self, cause: str, remedy: str, /) -> str: ...

class Storage:
    kind: str
    size: int
    lazy: bool
    local: bool
    weight: int
    maker: str
    signed_bytes: int

class Argument:
    name: str
    storage: Storage
    length: int
    place: Place
    is_transform: bool

class Function:
    name: str
    text: str
    arguments: list[Argument]
    result: Storage
    chunk: int
    degree: int
    constants: dict[str, list[int]]
    callees: dict[str, str]
    result_length: int
    symbol: str
    operation: str
    gives_transform: bool
    def pitfalls(self, q: int, /) -> list[str]: ...

class FixedRing:
    def __init__(self, title: str, n: int, q: int, layers: int, root: int) -> None: ...

class CParameter:
    def __init__(self, type_name: str, is_bytes: bool, /) -> None: ...

class CSignature:
    def __init__(self, parameters: list[CParameter], wipes: bool, /) -> None: ...

class Request:
    functions: list[Function]
    wanted: set[str]
    runs: dict[str, int]
    stack_above: dict[str, int]
    runtime_cycles: int
    runtime_flash_bytes: int
    runtime_stack_bytes: int
    default_flash: int | None

class Spec:
    functions: list[Function]
    def __init__(
        self,
        text: bytes,
        file_name: bytes,
        overrides: list[bytes],
        to_utf8: Callable[[bytes], bytes | None],
        scheme_keys: list[str],
        read_scheme: Callable[[Keys], FixedRing | None],
        /,
    ) -> None: ...
    def files(self) -> list[bytes]: ...
    def describe(self) -> str: ...
    def place(self, key: str, /) -> Place: ...
    def offers(self, function: str, /) -> bool: ...
    def parse(
        self, name: str, text: str, numbers: dict[str, int], transforms: dict[str, list[int]], /
    ) -> Function: ...
    def block_exponents(self) -> list[int]: ...
    def transform(self, coefficients: list[int], /) -> list[int]: ...
    def multiply(self, a: list[int], b: list[int], /) -> list[int]: ...
    def compile(self, variants: list[Request], /) -> str: ...
    def compile_c(self, request: Request, signatures: dict[str, CSignature], /) -> str: ...

class Port:
    def __init__(
        self,
        name: str = "",
        key: int | None = None,
        noise: bool = False,
        silent: bool = False,
        repeated: bool = False,
        joined: bool = False,
        most: int | None = None,
    ) -> None: ...

class EngineCommand:
    def __init__(
        self, name: str, functions: list[Function], arguments: list[Port], results: list[Port], /
    ) -> None: ...

class CommandFigures:
    name: str
    input_words: int
    output_words: int
    samples: int
    busy_cycles: int

class Design:
    stages: dict[str, str]
    modules: dict[str, str]
    parameters: dict[str, int]
    fields: list[tuple[str, int]]
    commands: list[CommandFigures]

class Part:
    def __init__(
        self,
        *,
        flash_end: int,
        pc_bytes: int,
        has_long_calls: bool,
        has_elpm: bool,
        is_modern: bool,
        rampz_extends_data: bool,
    ) -> None: ...

class Image:
    def __init__(
        self, part: Part, segments: list[tuple[int, bytes]], symbols: dict[str, int], /
    ) -> None: ...

class Refusal:
    address: int | None
    reason: str

class SelectedCode:
    def __init__(self, definitions: str, selected: str, /) -> None: ...
    def prove(
        self, image: Image, symbol: str, stack_bytes: int, wipes: bool, /
    ) -> Refusal | None: ...

def quote(text: str, /) -> str: ...
def is_keyword(word: str, /) -> bool: ...
def list_choices(words: list[str], /) -> str: ...
def did_you_mean(word: str, words: list[str], /) -> str: ...
def choose(
    candidates: list[tuple[int, int, int]],
    *,
    size: bool = False,
    flash_budget: int | None = None,
    ram_budget: int | None = None,
    flash_limit: int | None = None,
    ram_limit: int | None = None,
    favourite: int | None = None,
) -> int: ...
def devices() -> str: ...
def options() -> str: ...
def strategies() -> list[tuple[str, int]]: ...
def compile_engine(spec: Spec, commands: list[EngineCommand], /) -> Design: ...
