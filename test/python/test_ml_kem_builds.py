"""ML-KEM under each key of a spec and each compiler, under `nttc check`, and on an Uno."""

import random
import runpy
import sys

import pytest

import nttc
from ml_kem_devices import bundled, compile_kem, exchange, load
from nttc.simulator import Firmware
from projects import build_sketch, run

STRICT = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror")
ENTRY_POINTS = [f"kem_{name}" for name in ("keypair", "encaps", "decaps", "encaps_stream")]

# Each value of each key at least once.
SPECS = [
    (512, {"reduction": "lut", "layout": "planar"}),
    (768, {"reduction": "lut-fold", "layout": "packed"}),
    (512, {"reduction": "sams2", "output": "canonical", "tables": "far"}),
    (1024, {"reduction": "montgomery", "optimize": "size", "layout": "planar"}),
    (512, {"reduction": "barrett", "layout": "packed", "optimize": "size"}),
    (768, {"reduction": "split", "output": "canonical", "mcu": "atxmega128a1"}),
]


@pytest.mark.parametrize(("level", "keys"), SPECS, ids=lambda value: str(value))
def test_spec_keys_change_no_byte(level, keys):
    exchange(bundled(level, **keys), level, random.Random(level))


@pytest.mark.parametrize("optimisation", ["-O0", "-O1", "-O2", "-O3", "-Os"])
@pytest.mark.parametrize("compiler", ["avr-gcc", "clang"])
@pytest.mark.parametrize("level", [512, 768])
def test_no_compiler_warns_branches_on_a_secret_or_leaves_one(level, compiler, optimisation):
    device = load(compile_kem(level), (optimisation, *STRICT), compiler)
    exchange(device, level, random.Random(level))


@pytest.mark.parametrize("optimisation", ["-Os", "-O3"])
def test_link_time_optimisation(optimisation):
    kept = [*ENTRY_POINTS, "nttc_stream_read", "nttc_stream_write"]
    flags = (optimisation, "-flto", *STRICT, *(f"-Wl,--undefined={symbol}" for symbol in kept))
    exchange(load(compile_kem(768), flags), 768, random.Random(0))


@pytest.mark.parametrize(
    ("level", "keys"), [(512, {}), (768, {"mcu": "atmega2560"}), (1024, {"layout": "packed"})]
)
def test_what_the_compiler_sets_aside_for_the_runtime_is_enough(level, keys):
    device = bundled(level, **keys)
    library = device.library
    for name, result in exchange(device, level, random.Random(0)).items():
        assert 0 <= library.facts["stack_bytes"][name] - result.stack_bytes < 160, name
    kernels = [f"kem_{name}" for name in library.kernels]
    flash = device.firmware.flash_of(*ENTRY_POINTS, *kernels) - library.kernel_flash_bytes
    assert 0 <= library.facts["runtime_flash_bytes"] - flash < 600


@pytest.mark.parametrize(("mcu", "compiler"), [("atmega4809", "avr-gcc"), ("avr128da48", "clang")])
def test_on_the_newer_cores(mcu, compiler):
    exchange(load(compile_kem(512, mcu=mcu), compiler=compiler), 512, random.Random(0))


def test_a_stack_budget_counts_the_runtime():
    library = compile_kem(768, **{"budget.stack": 2041})
    assert max(library.facts["stack_bytes"].values()) <= 2041
    with pytest.raises(nttc.SpecError, match="stack"):
        compile_kem(768, **{"budget.stack": 1900})


def test_functions_that_are_not_called_take_no_flash():
    firmware = bundled(768).firmware
    everything = firmware.flash_of(*ENTRY_POINTS)
    for symbol in ENTRY_POINTS:
        assert firmware.flash_of(*(other for other in ENTRY_POINTS if other != symbol)) < everything


def test_a_part_that_can_run_nothing_is_refused():
    with pytest.raises(nttc.SpecError, match="bytes of RAM, and atmega168 has 1024"):
        compile_kem(512, mcu="atmega168")


def test_check_passes():
    report = nttc.check(compile_kem(512), trials=1)
    assert report.failures == []
    assert {"keypair", "encaps", "decaps", "encaps_stream"} <= report.functions.keys()


class SimulatedPort:
    def __init__(self, board):
        self.write = board.send
        self.read = lambda count: board.run(20_000_000, until=count)


@pytest.mark.parametrize("new_key", [False, True])
def test_an_uno_agrees_a_secret_with_its_host(tmp_path, new_key):
    library = compile_kem(768, mcu="atmega328p")
    assert [note.split()[1] for note in library.notes] == ENTRY_POINTS[:3]
    example = library.write(tmp_path / "libraries/kem") / "examples/pinned_key"
    if new_key:
        run(sys.executable, example / "host.py", "--new-key")
        assert (example / "public_key.h").read_text() not in library.files.values()
    elf = build_sketch(example / "pinned_key.ino", "uno", tmp_path)

    host = runpy.run_path(example / "host.py")
    firmware = Firmware(elf, "atmega328p")
    board = firmware.boot()
    board.run(until=b"ready\r\n")
    secrets = [host["agree"](SimulatedPort(board), host["load_secret_key"]()) for _ in range(2)]
    assert secrets[0] != secrets[1]
    assert board.output.endswith(secrets[1])
    assert board.stack_bytes + firmware.static_ram_bytes <= 2048 - 40
