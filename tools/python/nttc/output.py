"""Writes a folder of generated files so that a failure leaves earlier output whole."""

import errno
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path


def write_folder(folder: Path, files: Mapping[str, str], record: str) -> None:
    """`record` names a file that lists what was written, so that the next run can remove what it
    no longer makes. Other files in the folder are left alone."""
    stale = _recorded(folder, record) - files.keys()
    files = {**files, record: "".join(f"{name}\n" for name in sorted(files))}
    for name in files:
        _require_replaceable(folder / name)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".nttc-", dir=folder) as staging:
        staged = {name: Path(staging, str(index)) for index, name in enumerate(files)}
        for name, path in staged.items():
            path.write_bytes(files[name].encode())
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, path in staged.items():
            path.replace(folder / name)
    for name in stale:
        (folder / name).unlink(missing_ok=True)


def _recorded(folder: Path, record: str) -> set[str]:
    if not (folder / record).is_file():
        return set()
    names = (folder / record).read_text(errors="replace").splitlines()
    return {
        name
        for name in names
        if (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder.resolve())
    }


def _require_replaceable(path: Path) -> None:
    parent = next(parent for parent in path.parents if parent.exists())
    for code, culprit, applies in (
        (errno.EISDIR, path, path.is_dir()),
        (errno.ENOTDIR, parent, not parent.is_dir()),
        (errno.EACCES, parent, not os.access(parent, os.W_OK)),
    ):
        if applies:
            raise OSError(code, os.strerror(code), str(culprit))
