"""The IR in docs/architecture.md is what the compiler prints, and its folders depend downwards."""

import re
import tomllib

import nttc
from projects import ROOT, documented, run

PAGE = (ROOT / "docs/architecture.md").read_text()


def test_the_butterfly_is_current():
    library = nttc.compile(tomllib.loads(documented("architecture.md", "toml")[0]))
    modular = run(ROOT / "build/bin/nttc-opt", "--ntt-to-zq", input=library.stages["ntt"])
    stages = [library.stages["ntt"], modular, library.stages["zq"], library.selected]
    for excerpt, stage in zip(documented("architecture.md", "mlir"), stages, strict=True):
        printed = iter(stage.splitlines())
        for line in excerpt.splitlines():
            pattern = ".*".join(map(re.escape, line.strip().split("...")))
            assert any(re.fullmatch(pattern, each.strip()) for each in printed), line


def test_each_folder_includes_only_from_those_above_it():
    rows = re.findall(r"^\| (`compiler/.*?) \|", PAGE, re.M)
    level = {
        name: number
        for number, row in enumerate(rows)
        for name in re.findall(r"`(?:compiler/)?(\w+)`", row)
    }
    upward = []
    for folder in filter(lambda path: path.is_dir(), (ROOT / "compiler").iterdir()):
        for source in [*folder.rglob("*.h"), *folder.rglob("*.cpp")]:
            for used in re.findall(r'#include "compiler/(\w+)', source.read_text()):
                if level.get(used, len(rows)) > level[folder.name]:
                    upward.append(f"{source.relative_to(ROOT)} includes {used}")
    assert upward == []
    assert not any('"compiler/' in path.read_text() for path in ROOT.glob("dialects/**/*.[hc]*"))


def test_the_compiler_names_no_scheme_and_links_no_cryptography():
    names = re.compile(r"ml.?kem|ml.?dsa|falcon|ring.?lwe|rlwe|kyber|dilithium|openssl", re.I)
    sources = [path for top in ("compiler", "dialects") for path in (ROOT / top).rglob("*.*")]
    assert [path for path in sources if names.search(f"{path.name} {path.read_text()}")] == []
    assert "libcrypto" not in run("ldd", nttc._compiler.__file__)


def test_no_script_of_a_scheme_uses_a_reference():
    scripts = "".join(path.read_text() for path in ROOT.glob("runtime/*/*.py"))
    assert set(re.findall(r"^ *(?:from|import) nttc\.(\w+)", scripts, re.M)) == {
        "_compiler",
        "spec",
    }
    assert "spec.ring" not in scripts


def test_only_the_lowering_knows_the_target():
    front = "target", "spec", "language", "ntt", "zq", "analysis", "strategies", "tuner", "lift"
    sources = [source for name in front for source in (ROOT / "compiler" / name).iterdir()]
    for source in *sources, *ROOT.glob("compiler/pipeline/[CK]*.[ch]*"):
        text = source.read_text().replace('"avr"', "")  # The name of a target, and of a stage.
        assert not re.search(r"\bavr\b|\bisel\b|Device\b|lpm\b|atmega", text), source


def test_the_proofs_use_nothing_of_what_they_check():
    folder = ROOT / "compiler" / "proof"
    sources = "".join(path.read_text() for path in folder.rglob("*.[hc]*"))
    assert set(re.findall(r'#include "compiler/(\w+)', sources)) == {"proof"}
    lists = "".join(path.read_text() for path in folder.rglob("CMakeLists.txt"))
    assert all(re.search("Proof|Dialect", name) for name in re.findall(r"\bNttc\w+", lists))
