"""Several libraries in one firmware, built in the ways that break AVR code."""

import functools
import struct
import subprocess

import pytest
from kyber_py.ml_kem import ML_KEM_512

import nttc
from nttc.simulator import Buffer, Firmware
from projects import FIRMWARE, run

MCU = "atmega2560"
COUNTING = bytes(range(64))
RING_LWE = {"kind": "ring-lwe", "s": 11.31}

# By name: the program that runs the library, and its spec. `lut` has tables aligned to a page.
LIBRARIES = {
    "tables": ("ring.c", {"n": 32, "q": 7681, "reduction": "lut"}),
    "wide": ("ring.c", {"n": 16, "q": 8380417, "layout": "packed"}),
    "lwe": ("ring_lwe.c", {"n": 256, "q": 7681, "scheme": RING_LWE}),
    "lwe2": ("ring_lwe.c", {"n": 64, "q": 12289, "scheme": {**RING_LWE, "sampler": "knuth-yao"}}),
    "kem": ("ml_kem.c", {"scheme": {"kind": "ml-kem-512"}}),
    "kem2": ("ml_kem.c", {"optimize": "size", "scheme": {"kind": "ml-kem-512"}}),
}
USUAL = ("tables", "wide", "lwe", "kem")


@functools.cache
def generate(name, tables):
    return nttc.compile({**LIBRARIES[name][1], "name": name, "mcu": MCU, "tables": tables})


def write_project(folder, names, tables):
    """The arguments that compile a firmware which runs each library once."""
    arguments = []
    for name in names:
        generate(name, tables).write(folder / name)
        program = (FIRMWARE / LIBRARIES[name][0]).read_text()
        (folder / f"run_{name}.c").write_text(
            program.replace("library", name).replace("LIBRARY", name.upper())
        )
        arguments += [f"-I{folder / name}/src", *sorted(folder.glob(f"{name}/src/*.[cS]"))]
    # Calls through a volatile pointer keep -flto from merging the frames.
    (folder / "main.c").write_text(
        "".join(f"void {name}_run(void);\n" for name in names)
        + "int main(void) {\n  void (*volatile run)(void);\n"
        + "".join(f"  run = {name}_run;\n  run();\n" for name in names)
        + "  return 0;\n}\n"
    )
    return [f"-mmcu={MCU}", "-Os", *arguments, *sorted(folder.glob("*.c")), "-o", folder / "a.elf"]


def assert_ring_is_exact(board, name):
    spec = generate(name, "near").spec
    n, q, ring = spec.n, spec.q, spec.ring
    a = [2654435761 * (i + 1) % 2**32 % q for i in range(n)]
    b = [q - 1 - i for i in range(n)]
    result = [(p + x - y) % q for p, x, y in zip(ring.multiply(a, b), a, b, strict=True)]
    assert board.read(f"{name}_transform", 4 * n) == struct.pack(f"<{n}I", *ring.ntt(a))
    assert board.read(f"{name}_result", 4 * n) == struct.pack(f"<{n}I", *result)


@functools.cache
def plain_ciphertext(name):
    library = generate(name, "near")
    firmware = library.link()
    size = library.spec.n * library.spec.q.bit_length() // 8
    pk, ct = Buffer(size), Buffer(2 * size)
    firmware.call(f"{name}_keypair", pk, Buffer(size), Buffer(COUNTING))
    firmware.call(f"{name}_encrypt", ct, Buffer(COUNTING), pk, Buffer(COUNTING[32:]))
    return bytes(ct.data)


def assert_ring_lwe_is_exact(board, name):
    size = generate(name, "near").spec.n // 8
    assert board.read(f"{name}_message", size) == COUNTING[:size]
    # A table read from the wrong place may give noise that still decrypts.
    assert board.read(f"{name}_ciphertext", len(plain_ciphertext(name))) == plain_ciphertext(name)


def assert_ml_kem_is_exact(board, name):
    public_key, _ = ML_KEM_512.key_derive(COUNTING)
    secret, _ = ML_KEM_512._encaps_internal(public_key, COUNTING[32:])
    assert board.read(f"{name}_sent", 32) == board.read(f"{name}_received", 32) == secret


CHECKS = {
    "ring.c": assert_ring_is_exact,
    "ring_lwe.c": assert_ring_lwe_is_exact,
    "ml_kem.c": assert_ml_kem_is_exact,
}


def build_and_check(folder, flags, names=USUAL, tables="near", compiler=("avr-gcc",)):
    run(*compiler, *write_project(folder, names, tables), *flags)
    board = Firmware(folder / "a.elf", MCU).boot()
    board.run(200_000_000)
    assert board.halted
    for name in names:
        CHECKS[LIBRARIES[name][0]](board, name)
    return board


GC_SECTIONS = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
FILLER = [FIRMWARE / "filler.S", "-Wl,--undefined=filler"]
CLANG = ("clang-22", "--target=avr")


@pytest.mark.parametrize(
    "flags",
    [["-mrelax"], ["-flto"], GC_SECTIONS, ["-O0"], ["-flto", "-mrelax", *GC_SECTIONS, *FILLER]],
    ids=["relax", "lto", "gc-sections", "O0", "all behind PROGMEM"],
)
def test_flags(tmp_path, flags):
    build_and_check(tmp_path, flags)


@pytest.mark.parametrize("compiler", [("avr-gcc",), CLANG], ids=["avr-gcc", "clang"])
def test_behind_90_kb_of_progmem(tmp_path, compiler):
    build_and_check(tmp_path, [], compiler=(*compiler, *FILLER))


def test_under_a_fast_timer_interrupt(tmp_path):
    board = build_and_check(tmp_path, [FIRMWARE / "timer.c"])
    assert board.interrupts > board.cycles // 100


def test_two_libraries_of_each_scheme(tmp_path):
    build_and_check(tmp_path, [], names=("lwe", "lwe2", "kem", "kem2"))


# The second address lays the tables across a 64 KB boundary.
@pytest.mark.parametrize("address", [0x30000, 0xFA00])
def test_far_tables_work_at_any_address(tmp_path, address):
    build_and_check(tmp_path, [f"-Wl,-Ttext={address:#x}"], tables="far")


def test_far_tables_work_in_the_boot_section(tmp_path):
    flags = ["-Wl,-Ttext=0x3e000", *GC_SECTIONS]
    build_and_check(tmp_path, flags, names=("tables",), tables="far")


@pytest.mark.parametrize("flags", [[], ["-mrelax", *GC_SECTIONS]], ids=["plain", "relaxed"])
def test_far_tables_leave_the_applications_progmem_in_reach(tmp_path, flags):
    names = ("tables", "lwe2", "kem")
    arguments = [FIRMWARE / "large_progmem.c", *flags]
    board = build_and_check(tmp_path, arguments, names=names, tables="far")
    assert board.read("bytes_read_right", 2) == struct.pack("<H", 2 * 32_550)


@pytest.mark.parametrize("name", ["tables", "lwe", "kem"])
@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        (("avr-gcc",), []),
        (("avr-gcc",), ["-mrelax", "-flto", *GC_SECTIONS]),
        (CLANG, ["-s", *GC_SECTIONS]),
    ],
    ids=["plain", "relaxed", "clang"],
)
def test_near_tables_out_of_reach_fail_the_link(tmp_path, name, compiler, flags):
    command = [*compiler, *write_project(tmp_path, [name], "near"), *flags, "-Wl,-Ttext=0x30000"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert "use_far_tables" in result.stderr


@pytest.mark.parametrize("name", LIBRARIES)
def test_every_near_table_is_guarded(tmp_path, name):
    """A scheme's runtime has no near table: it reads with elpm wherever the part has that."""
    generate(name, "near").write(tmp_path)
    run("avr-gcc", f"-mmcu={MCU}", "-Os", "-c", *tmp_path.glob("src/*.[cS]"), cwd=tmp_path)
    sections = run("avr-objdump", "-h", tmp_path / f"{name}.o")
    assert sections.count(" .progmem") == sections.count(" .progmem.gcc_") > 0
    assert sections.count(" .nttc.table_beyond_64KB") == sections.count(" .progmem")
    for runtime in tmp_path.glob(f"{name}_*.o"):
        assert "\tlpm" not in run("avr-objdump", "-d", runtime)


def test_seven_arguments_with_a_3_byte_return_address():
    names = "abcdefg"
    body = " + ".join(f"{weight} * {name}" for weight, name in enumerate(names, 1))
    text = f"({', '.join(f'{name}: coeff' for name in names)}) -> {body}"
    library = nttc.compile(
        {"name": "ring", "n": 4, "q": 7681, "mcu": MCU, "functions": {"f": text}}
    )
    result = Buffer(8)
    inputs = [Buffer(struct.pack("<4H", 3**power, 0, 0, 7680)) for power in range(7)]
    library.link().call("ring_f", result, *inputs)
    assert struct.unpack("<4H", result.data) == (7108, 0, 0, 7681 - 28)
