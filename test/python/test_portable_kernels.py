"""Kernels in portable C: each kind of op and buffer, the folder, and a project for both targets."""

import json
import random
import re
import shutil

import pytest
from platformio.package.manifest.parser import ManifestParserFactory
from platformio.package.manifest.schema import ManifestSchema
from platformio.package.meta import PackageSpec
from platformio.project.config import ProjectConfig

import nttc
from nttc import cli, host
from nttc.checks.inputs import Inputs
from nttc.checks.library import check_on_host
from nttc.kernel_call import kernel_calls
from nttc.simulator import Firmware, link
from projects import ROOT, WARNINGS, documented, run
from random_specs import failures_of_spec

EXAMPLE = ROOT / "docs/examples/board-and-host"
DOT = "(a: ntt[5], b: ntt[5]) -> dot(a, b)"
PREPARED = {"key": "(s: small(2)) -> s as prepared", "f": "(a: coeff, s: prepared(key)) -> a * s"}
TERMS = {
    "key": "(c: sparse(3)) -> c as prepared",
    "f": "(a: coeff, c: prepared(key), d: sparse(200)) -> a * c + d",
}


def ring(n, q, functions=None, **keys):
    exports = {"functions": functions, "exports": list(functions)} if functions else {}
    return {"name": "k", "n": n, "q": q, "mcu": "atmega1284p", **exports, **keys}


# Each has what its name says, as the text that follows it shows.
CASES = {
    "over 64 bits": (ring(8, 2147483137, {"f": DOT}, layers=2), ">> 63u"),
    "a secret window": (
        ring(
            23, 786433, {"f": "(c: sparse(7), d: sparse(2), a: coeff) -> (c + d) * a"}, lift="auto"
        ),
        "slide_",
    ),
    "a secret store": (ring(23, 1000, {"f": "(c: sparse(7)) -> c"}, lift="auto"), "update_"),
    "prepared terms": (ring(16, 97, TERMS, optimize="size"), "update_"),
    "a secret index": (ring(8, 7681, output="lazy", reduction="lut"), "scan_"),
    "a prepared factor": (ring(16, 1024, PREPARED, lift="auto"), "uint8_t*"),
    "a loop over layers": (ring(64, 7681, output="lazy", optimize="size"), "1u << i"),
    "packed": (ring(32, 65537, layout="packed", order="natural"), "<< 15u"),
    "planar": (ring(16, 3329, layout="planar", layers=2, output="lazy"), "[16u]"),
    "bytes": (ring(16, 8380417, {"f": "(a: coeff, b: coeff) -> a * b"}, layout="bytes"), "<< 16u"),
    "one bit": (ring(16, 3329, {"f": "(m: coeff bits(1)) -> decompress(m, 1)"}), " | v"),
    "Toeplitz": (
        ring(83, 2048, {"f": "(a: coeff, b: small(1)) -> a * b"}, lift="auto"),
        "toeplitz",
    ),
    "downwards": (ring(16, 257, {"f": "(a: coeff) -> automorphism(a, -1)"}), "u - i"),
    "sums of bits": (
        ring(16, 2, {"f": "(a: coeff bits(1), b: coeff bits(1)) -> a + b as bits(1)"}, lift="auto"),
        " ^ v",
    ),
    "chunks": (ring(32, 7681, {"f": "chunk(8) (a: coeff) -> norm_squared(a)"}), "uint8_t v"),
    "inverses": (ring(16, 12289, {"f": "(a: ntt) -> inv(a)"}, layers=3), "[68];"),
}


def portable(spec, **keys):
    return nttc.compile(spec, {"target": "c", **keys})


@pytest.mark.first(3)
@pytest.mark.parametrize("name", CASES)
def test_the_avrs_bytes_without_a_warning_or_a_leak(name, tmp_path):
    spec, sign = CASES[name]
    source = portable(spec).write(tmp_path) / "src/k.c"
    assert sign in source.read_text()
    run("clang-22", *WARNINGS, "-fsyntax-only", source)
    run("g++", *WARNINGS[1:], "-std=c++11", "-xc++", "-fsyntax-only", source)
    builds = [host.sanitized("gcc", ["-O1"]), host.Build("gcc", ["-O2", "-Wall", "-Werror"])]
    assert failures_of_spec(spec, 0, builds) == []


@pytest.mark.long
@pytest.mark.parametrize("level", ["-O1", "-O3", "-Os"])
@pytest.mark.parametrize(
    "name", ["over 64 bits", "a secret window", "a secret store", "a secret index", "one bit"]
)
def test_no_compiler_makes_a_branch_of_a_mask(name, level):
    assert nttc.check(portable(CASES[name][0]), trials=1, flags=[level]).failures == []


@pytest.mark.first(1)
@pytest.mark.parametrize("level", ["-O3", "-O2", "-Os"])
@pytest.mark.parametrize(("n", "wrap"), [(4, "trinomial"), (6, "cyclic"), (11, "negacyclic")])
def test_nor_of_a_bit_that_was_on_the_stack(n, wrap, level):
    functions = {"f": "(a: coeff, b: coeff) -> a * b"}
    spec = ring(n, 2, functions, wrap=wrap, lift="auto", layout="packed")
    assert nttc.check(portable(spec), trials=1, flags=[level]).failures == []


@pytest.mark.first(2)
@pytest.mark.parametrize("name", [name for name in CASES if "prepared" not in name])
def test_an_int_of_16_bits(name, tmp_path):
    """avr-gcc compiles the C, which must then do what the assembly does."""
    spec, rng = CASES[name][0], random.Random(0)
    library, source = nttc.compile(spec), portable(spec).write(tmp_path) / "src"
    firmwares = [library.link(), link([source / "k.c"], spec["mcu"], flags=["-O1", *WARNINGS])]
    for function, kernel in kernel_calls(library).items():
        arguments, symbol = Inputs(kernel, rng).random(), library.symbol(function)
        from_assembly, from_c = (
            kernel.run(lambda *given, f=firmware, s=symbol: f.call(s, *given), arguments)[0]
            for firmware in firmwares
        )
        assert from_c == from_assembly


def declarations(library):
    """The header without comments and stack sizes."""
    text = re.sub(r"/\*.*?\*/", "", library.files["src/k.h"], flags=re.S)
    return [line for line in text.splitlines() if line.strip() and "STACK_BYTES" not in line]


@pytest.mark.parametrize("name", ["a prepared factor", "planar"])
def test_the_same_declarations(name):
    spec = CASES[name][0]
    assert declarations(portable(spec)) == declarations(nttc.compile(spec))


@pytest.mark.first(2)
@pytest.mark.parametrize("percent", [99, 130, 100, 70, 120])
def test_lazy_results_follow_the_avr_near_a_limit(percent):
    spec = ring(32, 7681, output="lazy", exports=["ntt", "intt"])
    budget = {"flash": nttc.compile(spec).kernel_flash_bytes * percent // 100}
    builds = [host.sanitized("gcc", ["-O0"])]
    assert failures_of_spec(spec | {"budget": budget}, 0, builds) == []


def test_keys_for_the_avr_refuse_nothing():
    small = {"mcu": "atmega48", "budget.flash": 100, "budget.stack": 2}
    spec = ring(16, 7681, exports=["ntt"])
    keys = small | {"reduction": "lut", "optimize": "size", "tables": "far"}
    assert portable(spec, **keys).files == portable(spec).files
    assert portable(spec, output="lazy", **small).notes == []


@pytest.mark.long
def test_a_product_that_no_avr_has_the_ram_for():
    spec = ring(4096, 2**31 - 1, {"f": "(a: coeff, b: coeff) -> a * b"}, lift="auto")
    with pytest.raises(nttc.SpecError, match="no part has that much"):
        nttc.compile(spec)
    assert check_on_host(portable(spec), 1, 0, [host.Build("gcc")]).failures == []


def test_a_header_that_the_hosts_own_include_is_not_hidden():
    with pytest.raises(nttc.SpecError, match=r"Features\.h would hide"):
        portable(ring(4, 17, name="Features"))


@pytest.mark.parametrize(("n", "q"), [(256, 7681), (761, 4591)])
def test_only_few_terms_are_worth_a_scan_each(n, q):
    functions = [f"(c: sparse({terms}), a: coeff) -> c * a" for terms in (1, 40)]
    lifted = {"lift": "auto"} if n % 2 else {}
    texts = [portable(ring(n, q, {"f": f}, **lifted)).stages["c"] for f in functions]
    assert ["slide_" in text for text in texts] == [True, False]


def test_prove_says_what_it_covers(capsys):
    command = ["prove", "paper-256", "--set=target=c", "--set=exports=add"]
    assert cli.main(command) == 0
    assert "covers nttc's passes, and not the C compiler" in capsys.readouterr().out
    assert cli.main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["covers"] == "passes"
    with pytest.raises(nttc.SpecError, match="a firmware is for the AVR alone"):
        nttc.prove(portable(ring(4, 17)), "firmware.elf")


def test_the_folders_own_example(tmp_path):
    example = portable(ring(8, 17)).write(tmp_path) / "examples/square_c"
    run("make", cwd=example)
    assert run(example / "square").splitlines() == ["4 x^0", "16 x^6", "4 x^7", "done"]


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "project")


def test_cmake_builds_one_project_for_the_board_and_the_host(project, tmp_path):
    assert documented("portable-c.md", "cmake")[0] in (project / "CMakeLists.txt").read_text()
    package = tmp_path / "prefix/lib/cmake/nttc"
    package.mkdir(parents=True)
    shutil.copy(ROOT / "cmake/nttcConfig.cmake", package)
    (tmp_path / "prefix/bin").symlink_to(ROOT / "build/bin")
    for folder, options in ("host", []), ("board", ["--toolchain", "avr.cmake"]):
        run("cmake", "-GNinja", f"-Dnttc_DIR={package}", "-B", folder, *options, cwd=project)
        run("cmake", "--build", folder, cwd=project)
    assert "100% tests passed" in run("ctest", "--test-dir", "host", cwd=project)
    board = Firmware(project / "board/firmware.elf", "atmega328p").boot()
    board.run()
    assert board.read("frame", 33) == bytes([1, 12, *[0] * 31])


def test_each_platformio_environment_finds_its_library(project):
    """PlatformIO would download its platforms, so this stops before it compiles."""
    assert documented("portable-c.md", "ini")[0] in (project / "platformio.ini").read_text()
    config = ProjectConfig(str(project / "platformio.ini"))
    for environment, target, output in ("uno", "avr", "ring/board"), ("native", "c", "ring/host"):
        nttc.compile(project / "ring.toml", {"target": target}).write(project / output)
        (dependency,) = map(PackageSpec, config.get(f"env:{environment}", "lib_deps"))
        assert dependency.symlink
        folder = project / dependency.uri.removeprefix("symlink://")
        parsed = ManifestParserFactory.new_from_dir(str(folder)).as_dict()
        platforms = ManifestSchema().load_manifest(parsed)["platforms"]
        assert {"*", config.get(f"env:{environment}", "platform")} & set(platforms)
