# lit runs this file with `config` and `lit_config` defined.
# ruff: noqa: F821
import os
from pathlib import Path

import lit.formats

root = Path(__file__).resolve().parents[2]
build = Path(lit_config.params.get("build", root / "build")).resolve()

config.name = "nttc"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".toml"]
config.excludes = ["Inputs"]
config.test_source_root = str(root / "test" / "lit")
config.test_exec_root = str(build / "lit")
config.environment["PATH"] = os.pathsep.join(
    [
        str(build / "bin"),
        str(build / "test" / "planted"),
        "/usr/lib/llvm-22/bin",
        os.environ["PATH"],
    ]
)
