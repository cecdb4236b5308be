"""Renames what the runtime keeps to itself, where the library's name makes a symbol of the same
spelling: a library `draw` with a sampler `small`, beside the static function draw_small."""

import re
from collections.abc import Collection, Mapping

from nttc.driver.names import is_foreign

MARK = "\0"
"""Templates put this before the library's name. No generated file holds it otherwise."""

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def without_clashes(
    files: Mapping[str, str], private: Collection[str], name: str
) -> dict[str, str]:
    """Takes files with marks, and gives them without. Only those in `private` change."""
    prefixed = rf"(?:{name}|{name.upper()})_\w+"
    taken = {word for text in files.values() for word in re.findall(f"{MARK}({prefixed})", text)}
    unmarked = re.compile(rf"(?<![\w{MARK}]){prefixed}")
    own = {word for path in private for word in unmarked.findall(files[path])}
    # Such as the member of a public structure, which no function clashes with.
    declared = unmarked.findall(_COMMENT.sub("", files[f"src/{name}.h"])) if own & taken else []
    renamed: dict[str, str] = {}
    for word in sorted(own & taken - set(declared)):
        if not is_foreign(word):
            free = f"{word}_"
            while free in taken or free in own or free in renamed.values():
                free += "_"
            renamed[word] = free
    changed = {path: rename(files[path], renamed) for path in private if renamed}
    return {path: changed.get(path, text).replace(MARK, "") for path, text in files.items()}


def rename(text: str, renamed: Mapping[str, str]) -> str:
    """Marked names and the names of files stay."""
    return re.sub(rf"#include .*|[\w{MARK}]+", lambda word: renamed.get(word[0], word[0]), text)
