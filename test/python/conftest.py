import os
from collections import Counter

import pytest

from nttc.simulator import link
from projects import LONG, ROOT

cases_seen = Counter()


def pytest_itemcollected(item):
    if sampled := item.get_closest_marker("one_in"):
        if cases_seen[item.function] % sampled.args[0]:
            item.add_marker("long")
        cases_seen[item.function] += 1


def pytest_runtest_setup(item):
    if item.get_closest_marker("long") and not LONG:
        pytest.skip("runs in tools/dev long")


@pytest.fixture
def assemble(tmp_path):
    """Links firmware whose function `f` is the given assembly, with `$` between lines."""

    def build(code, mcu="atmega1284p"):
        code = code.replace(" $ ", "\n")
        source = tmp_path / "f.S"
        source.write_text(f".text\n.global f\nf:\n{code}\nret\n.size f, . - f\n")
        return link([source], mcu)

    return build


@pytest.fixture
def avr_gcc_14(monkeypatch):
    """Makes `avr-gcc` that of Debian 13."""
    folder = ROOT / "build/avr-gcc-14/bin"
    if not folder.exists():
        pytest.skip("needs tools/dev toolchain")
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
