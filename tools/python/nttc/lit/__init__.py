"""A configuration for lit, with which a project tests what nttc makes of its specs."""

import os
import shlex
import shutil
import sys
import sysconfig
from typing import Any


def configure(config: Any) -> None:
    """Sets up lit's `config`. Whatever `lit.cfg.py` sets afterwards wins."""
    from lit.formats import ShTest

    config.name = "nttc"
    config.test_format = ShTest()
    config.suffixes = [".toml", ".test", ".mlir"]
    config.excludes = ["Inputs"]
    # The environment that holds this package need not be active.
    path = os.pathsep.join([sysconfig.get_path("scripts"), config.environment["PATH"]])
    config.environment["PATH"] = path
    config.substitutions.append(("%at-most", f"{shlex.quote(sys.executable)} -m nttc.lit.at_most"))
    if not shutil.which("FileCheck", path=path):
        config.substitutions.append((r"(?<![\w/.-])FileCheck(?![\w/.-])", "filecheck"))
