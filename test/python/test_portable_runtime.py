"""The runtime as portable C: the AVR's bytes, on any processor."""

import json
import re
import shutil

import pytest

import nttc
from ml_kem_devices import assert_nist_cases
from nttc import host
from nttc.checks.library import check_on_host
from nttc.schemes.ml_dsa.signing_cases import Request
from nttc.schemes.ml_dsa.signing_checks import signer_of
from nttc.schemes.ml_dsa.signing_device import SigningDevice
from nttc.schemes.ml_kem import device as ml_kem
from nttc.schemes.signatures import device as signatures
from nttc.schemes.signatures.case import VALID
from nttc.simulator import Buffer, link
from portable_libraries import HERE, OTHER_PROCESSORS, SPECS, build_for, compiled
from projects import LONG, ROOT, WARNINGS, run
from ring_lwe_device import Device as RingLweDevice
from ring_lwe_device import compile_scheme
from test_signatures import needs_vectors
from test_signatures import published as published_signatures
from test_signing import published as published_signing
from verifiers import own_case


def written(library, folder):
    source = library.write(folder) / "src"
    return source, sorted(source.glob("*.c"))


@pytest.mark.first(2)
@pytest.mark.parametrize("name", SPECS)
def test_it_compiles_without_warnings(name, tmp_path):
    source, files = written(compiled(name), tmp_path)
    assert {path.suffix for path in source.iterdir()} == {".c", ".h"}
    assert not any(re.search(r"\b(asm|__asm__)\b", path.read_text()) for path in source.iterdir())
    for compiler in "gcc", "clang-22":
        run(compiler, *WARNINGS, "-fsyntax-only", *files)
    (tmp_path / "user.cpp").write_text("".join(f'#include "{h}"\n' for h in source.glob("p[._]*h")))
    for compiler in "g++", "clang++-22":
        run(compiler, *WARNINGS[1:], "-std=c++11", "-fsyntax-only", tmp_path / "user.cpp")


@pytest.mark.long
@pytest.mark.parametrize("name", [*list(SPECS)[:5], "cdt", "knuth-yao"])
def test_optimised_code_has_no_warning_and_no_division(name, tmp_path):
    _, files = written(compiled(name), tmp_path)
    # With -Os, gcc divides even by constants. The self-test has no secrets.
    files = [path for path in files if path.name != "p_self_test.c"]
    run("gcc", *WARNINGS, "-Os", "-c", *files, cwd=tmp_path)
    assert not re.findall(r"\t[isu]?div\w* .*", run("objdump", "-d", *tmp_path.glob("*.o")))


@pytest.mark.long
def test_a_compiler_without_gnu_extensions_links_two_libraries(tmp_path):
    if not shutil.which("tcc"):
        pytest.skip("needs tcc, which tools/dev test installs")
    other = nttc.compile(SPECS["ring-lwe"], {"name": "other", "target": "c"})
    files = [*written(compiled("additions"), tmp_path / "p")[1], *written(other, tmp_path / "o")[1]]
    (tmp_path / "main.c").write_text("""
        #include "p/src/p.h"
        int main(void) {
          p_poly work;
          p_sha3 h;
          uint8_t first;
          p_sha3_256_init(&h);
          p_sha3_squeeze(&h, &first, 1);
          return p_self_test(&work) || first != 0xa7;
        }""")
    run("tcc", "main.c", *files, "-o", "program", cwd=tmp_path)
    run(tmp_path / "program")


def test_keys_for_the_avr_change_nothing():
    spec = {"target": "c", "scheme": {"kind": "falcon-512"}, "exports": ["verify"]}
    keys = {"mcu": "atmega328p", "budget.stack": 900, "budget.static": 1700}
    assert nttc.compile(spec, keys).files == nttc.compile(spec).files


def transcript(device, rounds):
    for _ in range(rounds):
        pk, sk = device.keypair()
        ct = device.encrypt(device.message(), pk)
        yield pk, sk, ct, device.decrypt(ct, sk)


@pytest.mark.first(1)
@pytest.mark.parametrize("name", ["ring-lwe", "cdt", "knuth-yao", "binomial"])
def test_ring_lwe_makes_the_avrs_bytes_of_a_seed(name):
    avr, portable = compiled(name, "avr"), compiled(name)
    on_both = RingLweDevice(avr), RingLweDevice(portable, host.link(portable, [HERE]))
    first, second = (list(transcript(device, 40 if LONG else 4)) for device in on_both)
    assert first == second


@pytest.mark.long
@pytest.mark.parametrize(("file", "encoding"), [("stored", "plain"), ("checked_stored", "checked")])
def test_stored_ring_lwe_ciphertexts_open(file, encoding):
    for stored in json.loads((ROOT / f"test/python/ring_lwe_{file}.json").read_text()):
        library = compile_scheme(**stored["spec"] | {"encoding": encoding, "target": "c"})
        device = RingLweDevice(library, host.link(library, [HERE]))
        sk, ct, message = (bytes.fromhex(stored[part]) for part in ("sk", "ct", "message"))
        assert device.decrypt(ct, sk) == message


def assert_known_answers(name, firmware):
    library = compiled(name)

    def call(function, *arguments):
        return firmware.call(library.symbol(function), *arguments)

    if name.startswith("ml-kem"):
        assert_nist_cases(ml_kem.Device(library, firmware, call), int(name[7:]))
        return
    for case, row in published_signatures(name):
        verdict = signatures.Device(library, firmware, call).verify("verify", case)
        assert (verdict.status == VALID) == row["testPassed"], row["reason"]
    if name.startswith("ml-dsa"):
        device = SigningDevice(signer_of(library), firmware, call, tracked=False)
        for seed, pk, sk in published_signing(name, "keyGen"):
            assert device.keypair(seed).outputs == (pk, sk)
        for *request, signature in published_signing(name, "sigGen"):
            assert device.sign("sign", Request(*request)).outputs == (signature,)


@needs_vectors
@pytest.mark.first(1)
@pytest.mark.parametrize("name", ["falcon-512", "ml-kem-768", "ml-dsa-44"])
@pytest.mark.parametrize("processor", ["this", *OTHER_PROCESSORS])
def test_known_answers(processor, name):
    assert_known_answers(name, host.link(compiled(name), [build_for(processor)]))


@pytest.mark.long
@pytest.mark.parametrize(
    ("processor", "name"),
    [*(("powerpc", name) for name in list(SPECS)[:5]), ("arm", "ring-lwe"), ("arm", "additions")],
)
def test_the_check_passes_on_other_processors(processor, name):
    assert check_on_host(compiled(name), 1, 0, [build_for(processor)]).failures == []


@pytest.mark.long
def test_an_int_of_16_bits_gives_the_same_bytes(tmp_path):
    library = compiled("ring-lwe")
    source, files = written(library, tmp_path)
    narrow = link(files, include=[source], flags=["-Os", *WARNINGS[:3], "-Werror"])
    devices = (RingLweDevice(library, each) for each in (narrow, host.link(library, [HERE])))
    first, second = (list(transcript(device, 1)) for device in devices)
    assert first == second


@pytest.mark.long
def test_the_hook_is_called_and_a_message_may_pass_4_gb(tmp_path):
    """If its length were cut to 32 bits, the signature of its start would hold for it."""
    (tmp_path / "long.c").write_text("""
        #include "p.h"
        #include <stdlib.h>
        #include <string.h>
        static uint32_t hooks;
        void nttcHook(void) { ++hooks; }
        int verify_longer(const uint8_t *sig, size_t length, const uint8_t *m, size_t shift) {
          const size_t m_length = 32 + (shift ? (size_t)1 << shift : 0);
          uint8_t *longer = memcpy(calloc(m_length, 1), m, 32);
          const int status = p_verify_pinned(sig, length, longer, m_length, NULL, 0);
          return hooks > m_length / 136 ? status : 1;
        }""")
    program = host.link(compiled("falcon-512"), [host.Build("gcc")], [tmp_path / "long.c"])
    case = own_case("falcon-512")
    given = Buffer(case.sig), len(case.sig), Buffer(case.m)
    assert [program.call("verify_longer", *given, shift).value for shift in (0, 32)] == [0, -4]
