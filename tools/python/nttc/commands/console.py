"""Standard output and standard error, which may be closed, full or in any encoding."""

import contextlib
import io
import os
import sys
from typing import TextIO

SUCCESS, CHECK_FAILED, BAD_INPUT, OWN_FAULT = 0, 1, 2, 3


def prepare() -> None:
    # The next file to be opened would take the number of a closed stream. Writes to these fail.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout = sys.stdout or os.fdopen(1, "w")
    sys.stderr = sys.stderr or os.fdopen(2, "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def show(text: str, end: str = "\n") -> None:
    """Prints a result."""
    try:
        _write(sys.stdout, text + end)
    except OSError as error:
        error.filename = "standard output"
        raise


def tell(text: object, end: str = "\n") -> None:
    """Prints progress or an error, if anybody is listening."""
    with contextlib.suppress(OSError):
        _write(sys.stderr, f"{text}{end}")


def _write(stream: TextIO, text: str) -> None:
    try:
        if text:
            stream.write(text)
        stream.flush()
    except OSError:
        # Python flushes again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
