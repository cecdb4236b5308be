"""The command line, as a user runs it."""

import errno
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import nttc
from projects import ROOT

COMMAND = ROOT / "build" / "bin" / "nttc"


@pytest.fixture(autouse=True)
def folder_with_a_spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ring.toml").write_text("n = 16\nq = 7681\n")


def command(line, status=0, **options):
    result = subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr if status else result.stdout


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def test_build_needs_no_toolchain_and_gives_the_same_bytes():
    assert "Wrote" in command("build ring.toml -o a")
    assert command(f"build {Path('ring.toml').resolve()} -q -o b/c", env={"PATH": ""}) == ""
    assert contents("a") == contents("b/c")
    assert {Path("src/ring.h"), Path("src/ring.S"), Path("ring.mk")} <= contents("a").keys()


@pytest.mark.parametrize(
    ("stage", "text"), [("ntt", "ntt."), ("zq", "zq."), ("avr", "avr."), ("asm", "ring_ntt:")]
)
def test_emit(stage, text):
    assert text in command(f"build ring.toml --emit {stage}")
    assert list(contents(".")) == [Path("ring.toml")]


def test_a_new_build_removes_its_own_stale_files_only():
    command("build ring.toml -o out --set self_test=true")
    Path("out/src/ring_mine.c").write_text("")
    command("build ring.toml -o out")
    command("build ring.toml -o fresh")
    assert contents("out") == contents("fresh") | {Path("src/ring_mine.c"): b""}


def test_earlier_output_stays_whole(monkeypatch):
    command("build ring.toml -o out")
    Path("out/ring.mk").unlink()
    Path("out/ring.mk").mkdir()
    before = contents("out")
    assert "not prime" in command("build ring.toml -o out --set q=7683", 2)
    assert "Is a directory" in command("build ring.toml -o out --set q=12289", 2)
    assert contents("out") == before

    def fill_disk(path, data):
        if path.name == "3":
            raise OSError(errno.ENOSPC, "No space left on device")
        path.write_text("new")

    Path("out/ring.mk").rmdir()
    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    with pytest.raises(OSError, match="No space"):
        nttc.compile("ring.toml", {"q": 12289}).write("out")
    assert contents("out") == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "COMMAND"),
        ("build ring.toml", "needs -o DIR or --emit"),
        ("build missing.toml -o out", "missing.toml: error: cannot read this spec"),
        ("build paper256 -o out", "Did you mean the bundled spec paper-256?"),
        ("build . -o out", "Is a directory"),
        ("build /dev/zero -o out", "1 MB"),
        ("build ring.toml -o ring.toml/out", "ring.toml: error: cannot write: Not a directory"),
        ("build ring.toml -o out --set layout", "error"),
        ("check ring.toml --trials 0", "not a positive integer"),
        ("explore ring.toml --plot plot.doc", "must end in .svg"),
        ("explore ring.toml --plot no/plot.svg", "does not exist"),
        ("explore ring.toml --set n=4 --set q=40961 --set budget.flash=10", "budget"),
    ],
)
def test_bad_input(line, message):
    assert message in command(line, 2)
    assert not Path("out").exists()


def test_check_names_the_missing_toolchain():
    assert "apt-get install gcc-avr" in command("check ring.toml", 2, env={"PATH": ""})


def test_check():
    report = json.loads(command("check ring.toml --json --profile"))
    assert report["passed"]
    assert list(report["functions"]) == ["ntt", "intt", "mul_ntt", "add", "sub"]
    cycles = report["functions"]["ntt"]["cycles"]
    assert sum(sum(p["cycles"].values()) for p in report["profile"]["ntt"]) == cycles
    text = command("check ring.toml --profile")
    assert all(word in text for word in (f"{cycles:,}", "floor", "reduction", "All checks passed"))
    assert "cycles (modelled)" in command("check ring.toml --set mcu=atxmega128a1")


def test_explore():
    candidates = json.loads(command("explore ring.toml --set n=4 --json --plot plot.svg"))[
        "candidates"
    ]
    assert len({(c["reduction"], c["layout"]) for c in candidates}) == 18
    costs = [(c["cycles"]["ntt"], c["flash_bytes"], c["ram_bytes"]) for c in candidates]
    for axis in range(3):
        assert candidates[costs.index(min(costs, key=lambda c: (c[axis], c)))]["best"]
    assert not all(c["best"] for c in candidates)
    assert "lut-fold" in "".join(ElementTree.parse("plot.svg").getroot().itertext())
    table = command("explore ring.toml --set n=4 --set q=40961")
    assert "*" in table
    assert "lut" not in table


def test_list():
    lines = command("list").splitlines()[1:]
    assert {line.split()[0] for line in lines} == {path.stem for path in ROOT.glob("specs/*.toml")}


def test_build_does_not_import_the_slow_packages():
    code = "import sys, nttc.cli; sys.exit('numpy' in sys.modules or 'matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
