"""Turns the files under runtime/ into those of one library.

In every file `nttc_name` stands for the library's name, and `NTTC_NAME` for that in capitals. A
template is Jinja too. A `name_mark` goes before the name, so that it can be told from the same
letters in the file itself.
"""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from nttc.driver import modules

_NAME = re.compile("nttc_name|NTTC_NAME")


def copy(path: Path, name: str, name_mark: str = "") -> str:
    """A file that is no template."""
    text = path.read_text("utf-8")
    return _NAME.sub(lambda match: name_mark + (name.upper() if match[0].isupper() else name), text)


def render(path: Path | str, values: Mapping[str, Any]) -> str:
    """A string is a path below runtime/. What the values put in is not searched for the name."""
    return _environment().get_template(str(path)).render(values)


def render_text(text: str, values: Mapping[str, Any]) -> str:
    return _environment().from_string(_with_name_tags(text)).render(values)


def _with_name_tags(text: str) -> str:
    return _NAME.sub(
        lambda match: "{{ name_mark ~ spec.name" + "|upper" * match[0].isupper() + " }}", text
    )


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda path: _with_name_tags(modules.find(path).read_text("utf-8"))
        ),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Each template is rendered about once, so folding its constants only takes time.
        optimized=False,
        # C has no word for True.
        finalize=lambda value: int(value) if isinstance(value, bool) else value,
    )
    environment.globals["name_mark"] = ""
    return environment
