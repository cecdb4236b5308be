"""The schemes. Each is one folder here and one row of `_FOLDERS`."""

import importlib
from types import ModuleType

_FOLDERS = {
    "ring-lwe": "ring_lwe",
    "ml-kem-512": "ml_kem",
    "ml-kem-768": "ml_kem",
    "ml-kem-1024": "ml_kem",
}


def checks_of(kind: str) -> ModuleType:
    """It has `check(checker)`, and may have `SOURCE`: C that its check needs in the firmware."""
    return importlib.import_module(f"nttc.schemes.{_FOLDERS[kind]}.check")
