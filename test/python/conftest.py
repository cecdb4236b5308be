import pytest

from nttc.simulator import link


@pytest.fixture
def assemble(tmp_path):
    """Links firmware whose function `f` is the given assembly, with `$` between lines."""

    def build(code, mcu="atmega1284p"):
        code = code.replace(" $ ", "\n")
        source = tmp_path / "f.S"
        source.write_text(f".text\n.global f\nf:\n{code}\nret\n.size f, . - f\n")
        return link([source], mcu)

    return build
