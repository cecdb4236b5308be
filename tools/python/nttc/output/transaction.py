"""Changes a folder completely or not at all, and one process at a time."""

import contextlib
import errno
import fcntl
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from nttc.processes import uninterrupted


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder and holds it. After an error, the folders that this made are gone again."""
    while True:
        with contextlib.ExitStack() as lock, contextlib.ExitStack() as undo:
            _make_folder(folder, undo)
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            lock.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # A build that failed while this one waited may have removed the folder.
            if folder.exists() and os.path.samestat(os.fstat(descriptor), folder.stat()):
                yield
                undo.pop_all()
                return


def commit(
    folder: Path, files: Mapping[str, str], removed: Sequence[str], renamed: Mapping[str, str]
) -> None:
    """Ctrl-C takes effect after the last change, which is a matter of milliseconds."""
    with (
        uninterrupted(),
        tempfile.TemporaryDirectory(prefix=".nttc-", dir=folder) as staging,
        contextlib.ExitStack() as undo,
    ):

        def move(source: Path, target: Path) -> None:
            source.replace(target)
            undo.callback(target.replace, source)

        staged = {path: Path(staging, str(index)) for index, path in enumerate(files)}
        for path, file in staged.items():
            file.write_bytes(files[path].encode())
            _make_folder((folder / path).parent, undo)
        for path, new_path in renamed.items():
            move(folder / path, folder / new_path)
        for index, path in enumerate([*removed, *files]):
            if os.path.lexists(folder / path):
                move(folder / path, Path(staging, f"old-{index}"))
            if path in staged:
                move(staged[path], folder / path)
        undo.pop_all()
        for path in removed:
            _remove_if_empty((folder / path).parent)


def _make_folder(folder: Path, undo: contextlib.ExitStack) -> None:
    for step in (*reversed(folder.parents), folder):
        if not os.path.lexists(step):
            step.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, step)
        elif not step.is_dir():
            raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(step))


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
