"""No name of a library, a function, a sampler or a constant clashes with the runtime's own."""

import random
import re
from collections import defaultdict
from unittest.mock import patch

import pytest

import nttc
from nttc import host
from nttc.driver import names, private_names
from portable_libraries import SPECS, compiled
from projects import LONG, WARNINGS, run

COMPILERS = {"c": ["gcc", *WARNINGS], "avr": ["avr-gcc", "-mmcu=atmega1284p", "-Wall", "-Werror"]}
MARK = private_names.MARK


def assert_compiles(library, folder):
    sources = sorted((library.write(folder) / "src").glob("*.c"))
    header = folder / f"src/{library.name}.h"
    run(*COMPILERS[library.spec.target], "-fsyntax-only", "-xc", header, *sources)
    if not sources:
        library.link()


def identifiers(texts):
    """Those with an underscore, which a library's name and another could spell."""
    code = re.sub(r"(?s)/\*.*?\*/|#include [^\n]*", "", "\n".join(texts))
    words = re.findall(rf"[\w{MARK}]+", code)
    return {word for word in words if re.fullmatch(r"[A-Za-z]\w*_\w+", word)}


def candidates(library):
    """For each name of a library, the endings that would spell an identifier in its files."""
    found = defaultdict(set)
    for word in identifiers(text for path, text in library.files.items() if path[:4] == "src/"):
        start, _, rest = word.partition("_")
        if re.fullmatch("[A-Za-z].*", rest) and start and start.lower() not in ("p", "pbody"):
            found[start].add(rest)
    return found


def compiled_with(spec, name, table, entries):
    """Without the entries that are refused by name. None if the library's own name is."""
    while True:
        try:
            return nttc.compile(spec | {"name": name, table: spec.get(table, {}) | entries})
        except nttc.SpecError as error:
            message = str(error)
            refused = [each for each in entries if re.search(f"[_']{each}'", message)]
            if not refused and re.search("use another name|is not a C identifier", message):
                return None
            if not refused:
                raise
            entries = {key: value for key, value in entries.items() if key not in refused}


@pytest.mark.parametrize("target", COMPILERS)
def test_a_sampler_that_spells_a_static_function_works(target):
    samplers = {"small": "binomial(2)", "uniform": "uniform", "small_": "ternary(weight = 3)"}
    samplers["ternary"] = samplers["binomial"] = "binomial(1)"
    spec = {"name": "draw", "target": target, "n": 8, "q": 17, "samplers": samplers}
    library = nttc.compile(spec | {"exports": list(samplers)})
    builds = [host.Build("gcc", ["-O0"])]
    with patch("nttc.checks.host.usual_builds", return_value=builds):
        assert nttc.check(library, trials=1).failures == []


@pytest.mark.first(1)
@pytest.mark.parametrize("name", ["falcon_log", "close", "seed", "next"])
@pytest.mark.parametrize("target", COMPILERS)
def test_a_librarys_name_alone_can_spell_one(target, name, tmp_path):
    """FALCON_LOG_N, close_reader, SEED_BYTES and next_block."""
    kind = "falcon-512" if name == "falcon_log" else "ml-kem-512"
    spec = {"name": name, "target": target, "reduction": "split", "scheme": {"kind": kind}}
    assert_compiles(nttc.compile(spec | {"samplers": {"a": "uniform"}, "seeds": True}), tmp_path)


@pytest.mark.first(1)
@pytest.mark.parametrize("target", COMPILERS)
@pytest.mark.parametrize("part", ["additions", "ring-lwe"])
def test_samplers_named_after_the_runtimes_identifiers(part, target, tmp_path):
    spec = SPECS[part] | {"target": target, "n": 32, "reduction": "split"}
    found = sorted(candidates(compiled(part, target)).items())
    for name, endings in random.Random(0).sample(found, 20 if LONG else 3):
        library = compiled_with(spec, name, "samplers", dict.fromkeys(endings, "binomial(1)"))
        if library:
            assert_compiles(library, tmp_path / name)


@pytest.mark.long
@pytest.mark.parametrize("target", COMPILERS)
def test_functions_and_constants_named_after_what_kernels_use(target, tmp_path):
    functions = {"f": "(c: sparse(1), a: coeff) -> c * a + c"}
    spec = {"name": "p", "target": target, "n": 8, "q": 17, "functions": functions}
    spec["constants"] = {"table_1": [1] * 8}
    for name, endings in candidates(nttc.compile(spec)).items():
        entries = dict.fromkeys(endings, "(a: coeff) -> a * table_1")
        if library := compiled_with(spec, name, "functions", entries):
            assert_compiles(library, tmp_path / name)


@pytest.mark.first(1)
@pytest.mark.parametrize("target", COMPILERS)
@pytest.mark.parametrize("part", [*list(SPECS)[:6], "cdt", "knuth-yao", "binomial"])
def test_every_private_name_can_make_way(part, target, tmp_path):
    """All are renamed at once, and the library's code stays the same."""

    def rename_all(files, private, name):
        own = identifiers(files[path] for path in private) - identifiers([files[f"src/{name}.h"]])
        renamed = {word: f"{word}_" for word in own if not names.is_foreign(word)}
        assert len(renamed) > 20
        changed = {path: private_names.rename(files[path], renamed) for path in private}
        return {path: text.replace(MARK, "") for path, text in (files | changed).items()}

    with patch.object(private_names, "without_clashes", rename_all):
        library = compiled.__wrapped__(part, target)
    if target == "c":
        assert_compiles(library, tmp_path)
    else:
        assert library.link().image.flash == compiled(part, target).link().image.flash


@pytest.mark.parametrize(
    ("name", "sampler", "cause"),
    [("size", "t", "which C reserves"), ("pgm", "read_byte", "which is in <avr/pgmspace.h>")],
)
def test_a_name_of_the_toolchain_is_refused(name, sampler, cause):
    with pytest.raises(nttc.SpecError, match=f"'{name}_{sampler}', {cause}"):
        nttc.compile({"name": name, "n": 4, "q": 17, "samplers": {sampler: "uniform"}})


def test_a_sampler_may_be_named_like_a_step_of_a_kernel(tmp_path):
    spec = {"name": "k", "target": "c", "n": 83, "q": 2048, "lift": "auto"}
    spec["functions"] = {"f": "(a: coeff, b: coeff) -> a * b"}
    steps = re.findall(r"func\.func private @k_(\w+)", nttc.compile(spec).stages["zq"])
    assert steps
    assert_compiles(nttc.compile(spec | {"samplers": dict.fromkeys(steps, "uniform")}), tmp_path)


@pytest.mark.parametrize("name", ["interrupt", "rlwe_cipher", "KERNELS_H", "WIPE_H"])
@pytest.mark.parametrize(
    ("table", "entry"), [("functions", "(a: ntt) -> a"), ("samplers", "binomial(1)")]
)
def test_a_name_that_would_redefine_a_macro_is_refused(name, table, entry):
    """The first two by their stack macros, which set how far a wipe goes."""
    with pytest.raises(nttc.SpecError, match=f"rename the {table[:-1]}"):
        nttc.compile(SPECS["ring-lwe"] | {"name": "K", table: {name: entry}})
