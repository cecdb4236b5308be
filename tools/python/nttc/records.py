"""Turns the compiler's JSON into dataclasses."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

Record = TypeVar("Record")


def from_json(kind: type[Record], values: Mapping[str, Any], **further: Any) -> Record:
    """Keys that `kind` has no field for are left out."""
    names = {field.name for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    return kind(**{key: value for key, value in values.items() if key in names} | further)
