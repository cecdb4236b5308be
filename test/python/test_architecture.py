"""The IR in docs/architecture.md is what the compiler prints, and its folders depend downwards."""

import re
import tomllib

import nttc
from projects import ROOT, run

PAGE = (ROOT / "docs/architecture.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.M | re.S)


def test_the_butterfly_is_current():
    library = nttc.compile(tomllib.loads(blocks("toml")[0]))
    modular = run(ROOT / "build/bin/nttc-opt", "--ntt-to-zq", input=library.stages["ntt"])
    stages = [library.stages["ntt"], modular, library.stages["zq"], library.selected]
    for excerpt, stage in zip(blocks("mlir"), stages, strict=True):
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


def test_the_proofs_use_nothing_of_what_they_check():
    folder = ROOT / "compiler" / "proof"
    sources = "".join(path.read_text() for path in folder.rglob("*.[hc]*"))
    assert set(re.findall(r'#include "compiler/(\w+)', sources)) == {"proof"}
    lists = "".join(path.read_text() for path in folder.rglob("CMakeLists.txt"))
    assert all(re.search("Proof|Dialect", name) for name in re.findall(r"\bNttc\w+", lists))
