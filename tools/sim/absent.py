"""Stands in for nttc._simulator in a build without simavr."""

from typing import NoReturn

from nttc.toolchain import ToolchainError


def __getattr__(name: str) -> NoReturn:
    if name.startswith("__"):
        raise AttributeError(name)
    raise ToolchainError(
        "this nttc was built without simavr, so it cannot run firmware\n"
        "  Install simavr (on Debian: libsimavr-dev) and build nttc again, or use nttc's wheel."
    )
