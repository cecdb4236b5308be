"""Finds a spec and has the compiler read it."""

import difflib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nttc import _compiler
from nttc._compiler import SpecError
from nttc.device import Device, find_device
from nttc.records import from_json
from nttc.toolchain import StrPath

if TYPE_CHECKING:
    from nttc.reference import Ring

Source = StrPath | Mapping[str, Any]
"""A path, the name of a bundled spec, or the keys themselves."""
Overrides = Mapping[str, Any] | Iterable[str]
"""Values by dotted key, or "key=value" as `--set` takes it."""

# Enough for the compiler to see that a file is over its limit.
_MOST_BYTES_READ = 2**21


@dataclass(frozen=True)
class Spec:
    """A checked spec with every default filled in. Fields are named as its keys are."""

    name: str
    n: int
    q: int
    reduction: str
    layout: str
    mcu: str
    wrap: str
    layers: int
    root: int
    order: str
    output: str
    optimize: str
    tables: str
    flash_budget: int | None
    stack_budget: int | None
    self_test: bool
    functions: dict[str, str]
    scheme: dict[str, Any] | None
    handle: _compiler.Spec = field(repr=False, compare=False)

    @property
    def device(self) -> Device:
        return find_device(self.mcu)

    @property
    def ring(self) -> "Ring":
        """The reference arithmetic for this spec."""
        from nttc.reference import Ring  # numpy would double the start-up time of `nttc build`.

        cyclic, natural_order = self.wrap == "cyclic", self.order == "natural"
        return Ring(self.n, self.q, self.root, self.layers, cyclic, natural_order)

    @property
    def coeff_bytes(self) -> int:
        return 2 if self.q < 2**16 else 4

    @property
    def stored_bits(self) -> int:
        """The bits that one coefficient takes in a polynomial."""
        return self.q.bit_length() if self.layout == "packed" else 8 * self.coeff_bytes

    @property
    def poly_bytes(self) -> int:
        return (self.n * self.stored_bits + 7) // 8


def bundled_specs() -> dict[str, Path]:
    folder = Path(_compiler.__file__).with_name("specs")
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def strategies(q: int) -> list[str]:
    """The values of `reduction` that apply to a modulus."""
    return [name for name, most_bits in _compiler.strategies() if q.bit_length() <= most_bits]


def read_spec(source: Source, overrides: Overrides = ()) -> Spec:
    """Raises `SpecError` with the place, the cause and the remedy."""
    if isinstance(source, Mapping):
        text, file_name = to_toml(source).encode(errors="replace"), "spec.toml"
    else:
        text, file_name = _read_file(os.fspath(source))
    if isinstance(overrides, Mapping):
        overrides = [
            f"{key}={value if isinstance(value, str) else _toml_value(value)}"
            for key, value in overrides.items()
        ]
    handle = _compiler.Spec(text, os.fsencode(file_name), [os.fsencode(o) for o in overrides])
    return from_json(Spec, json.loads(handle.describe()), handle=handle)


def to_toml(keys: Mapping[str, Any]) -> str:
    return "".join(f"{_toml_value(key)} = {_toml_value(value)}\n" for key, value in keys.items())


def _toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + to_toml(value).rstrip("\n").replace("\n", ", ") + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _read_file(name: str) -> tuple[bytes, str]:
    bundled = bundled_specs()
    path, file_name = Path(name), name
    # An output folder often has the name of the bundled spec that it was built from.
    if name.removesuffix(".toml") in bundled and not os.path.isfile(name):
        path = bundled[name.removesuffix(".toml")]
        file_name = path.name
    try:
        with path.open("rb") as file:
            return file.read(_MOST_BYTES_READ), file_name
    except OSError as error:
        remedy = "Give the path of a TOML file, or a name that `nttc list` shows."
        if nearest := difflib.get_close_matches(name, bundled, n=1):
            remedy = f"Did you mean the bundled spec {nearest[0]}?"
        raise SpecError(
            f"{name}: error: cannot read this spec: {error.strerror}\n  {remedy}"
        ) from None
