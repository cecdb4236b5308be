"""The runner: calls, guards, timing, the AES unit and whole firmware."""

import random
import sys

import pytest
from Crypto.Cipher import AES

import nttc
from nttc.simulator import U8, U32, Buffer, Firmware, OutOfRamError, SimulationError, link


@pytest.fixture
def from_c(tmp_path):
    def build(source, mcu="atmega1284p", **options):
        (tmp_path / "f.c").write_text("#include <stdint.h>\n" + source)
        return link([tmp_path / "f.c"], mcu, **options)

    return build


@pytest.mark.parametrize("compiler", ["avr-gcc", "clang"])
@pytest.mark.parametrize("mcu", ["atmega328p", "atmega2560", "atxmega128a1", "attiny1614"])
def test_passes_buffers_integers_and_callbacks(from_c, mcu, compiler):
    firmware = from_c(
        """
        uint8_t bias = 7, calls;
        const uint8_t steps[3] = {10, 20, 30};
        uint8_t twice(uint8_t x) { calls++; return 2 * x; }
        uint32_t f(uint8_t *out, const uint8_t *in, uint8_t n, uint32_t w, uint8_t (*g)(uint8_t)) {
          for (uint8_t i = 0; i < n; i++) out[i] = g(in[i]) + bias + steps[i];
          return w + 1;
        }""",
        mcu,
        compiler=compiler,
    )
    out, source = Buffer(3), Buffer(b"\0\1\2\3", writable=False)
    arguments = out, source + 1, U8(3), U32(0x1234FFFF), firmware.function("twice")
    result = firmware.call("f", *arguments)
    assert (list(out.data), result.value32) == ([19, 31, 43], 0x12350000)
    assert result.read("calls", 1) == b"\3"
    firmware.call("f", *arguments, statics={"bias": b"\0"})
    assert list(out.data) == [12, 24, 36]


@pytest.mark.parametrize("compiler", ["avr-gcc", "clang"])
@pytest.mark.parametrize("mcu", ["attiny804", "atmega4809", "avr64da28", "avr128da48"])
def test_calls_into_parts_that_avr_gcc_does_not_know(from_c, mcu, compiler):
    firmware = from_c("int x = 5; int f(int y) { return 45 / y * x / 5; }", mcu, compiler=compiler)
    assert firmware.call("f", -3).value == -15
    assert firmware.symbols["x"] == nttc.devices()[mcu].ram_start


@pytest.mark.parametrize(
    ("code", "cycles"),
    [
        ("ld r18, Z", (2, 2, 2)),
        ("ld r18, Z+", (2, 2, 2)),
        ("ld r18, -Z", (2, 3, 2)),
        ("ldd r18, Z+1", (2, 3, 2)),
        ("lds r18, variable", (2, 3, 3)),
        ("st Z+, r18", (2, 1, 1)),
        ("st -Z, r18", (2, 2, 1)),
        ("std Z+1, r18", (2, 2, 1)),
        ("sts variable, r18", (2, 2, 2)),
        ("push r18 $ pop r18", (4, 3, 3)),
        ("mul r18, r19 $ clr r1", (3, 3, 3)),
        ("clr r31 $ lpm r18, Z", (4, 4, 4)),
        ("rcall 1f $ rjmp 2f $ 1: ret $ 2:", (9, 8, 8)),
        ("call 1f $ rjmp 2f $ 1: ret $ 2:", (10, 9, 9)),
    ],
)
def test_timing_follows_the_family(assemble, code, cycles):
    parts = ["atmega1284p", "atxmega64a3", "attiny1614"]
    firmwares = [assemble(f".lcomm variable, 1 $ movw r30, r24 $ {code}", mcu) for mcu in parts]
    assert tuple(f.call("f", Buffer(4) + 1).cycles - 5 for f in firmwares) == cycles


def test_a_three_byte_program_counter_costs_a_cycle_and_a_byte(assemble):
    results = [assemble("", mcu).call("f") for mcu in ("atmega1284p", "atmega2560")]
    assert [(r.cycles, r.stack_bytes) for r in results] == [(4, 2), (5, 3)]


def test_a_skip_over_adiw_skips_one_word(assemble):
    result = assemble("sbrc r25, 7 $ adiw r24, 63 $ inc r24").call("f", 1000)
    assert (result.value, result.cycles) == (1001, 7)


def test_measures_the_stack_and_what_is_left_on_it(from_c):
    firmware = from_c("void f(uint8_t *s) { volatile uint8_t a[300]; a[0] = s[0]; a[9] = s[1]; }")
    result = firmware.call("f", Buffer(b"\x11\x22", secret=True))
    assert (result.stack_bytes, result.secret_stack_bytes) == (304, 2)
    assert result.stack_left[0:10:9] == b"\x11\x22"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (".word 0xffff", "opcode 0xffff is not valid"),
        (".word 0x91e5", "opcode 0x91e5 is not valid"),  # lpm r30, Z+
        (".word 0x95d8", "opcode 0x95d8 is not valid on atmega328p"),  # elpm
        ("jmp 0x7000", "outside the program"),
        ("ldi r31, 0xff $ lpm", "outside flash"),
        ("sts 0xfff0, r1", "a write to 0xfff0, outside"),
        ("clr r30 $ clr r31 $ ld r18, Z", "outside RAM"),
        ("movw r30, r24 $ std Z+4, r1", "outside the arguments"),
        ("movw r30, r24 $ ldd r18, Z+4", "a read from"),
        ("movw r30, r22 $ st Z, r1", "which is constant"),
        ("in r30, 0x3d $ in r31, 0x3e $ st Z, r1", "outside the arguments"),
        ("in r18, 0x3e $ out 0x3e, r18", "while interrupts are enabled"),
        ("1: push r1 $ rjmp 1b", "the stack outgrows"),
        ("cli $ ldi r18, 0xf0 $ out 0x3e, r18 $ out 0x3d, r18 $ nop", "the stack outgrows"),
        ("1: rjmp 1b", "no return within"),
        ("pop r0 $ pop r0 $ pop r0 $ nop", "the caller's frame"),
        ("inc r1", "r1 is not zero"),
        ("inc r2", "r2 has changed"),
        ("inc r17", "r17 has changed"),
        ("inc r29", "r29 has changed"),
        ("cli", "interrupts are left disabled"),
        ("pop r0 $ pop r0 $ push r1 $ push r1", "the stack is not as it was"),
    ],
)
def test_guards(assemble, code, message):
    with pytest.raises(SimulationError, match=rf"{message}.*\(in f, at"):
        assemble(code, "atmega328p").call(
            "f", Buffer(4), Buffer(4, writable=False), max_cycles=100_000
        )


SPL, SPH = "out 0x3d, r18", "out 0x3e, r19"
READ_SP = "in r18, 0x3d $ in r19, 0x3e"
NOPS = " $ ".join(["nop"] * 3)


@pytest.mark.parametrize(
    ("code", "safe_on"),
    [
        (f"cli $ {SPH} $ sei $ {SPL}", "all"),
        (f"in r0, 0x3f $ cli $ {SPH} $ out 0x3f, r0 $ {SPL}", "all"),
        (f"cli $ {SPL} $ {NOPS} $ {NOPS} $ {SPH} $ sei", "all"),
        (f"{SPL} $ push r0 $ pop r0 $ cli $ {SPH} $ {SPL} $ sei", "all"),
        (f"{SPL} $ {SPH}", "newer"),
        (f"{SPL} $ {NOPS} $ {SPH}", "newer"),
        (f"{SPL} $ cli $ {SPH} $ sei", "newer"),
        (f"{SPL} $ {NOPS} $ nop $ {SPH}", "none"),
        (f"{SPL} $ out 0x1c, r1 $ {SPH}", "none"),
        (f"{SPH} $ {SPL}", "none"),
        (f"{SPH} $ cli $ {SPL} $ sei", "none"),
        (f"cli $ {SPH} $ sei $ nop $ {SPL}", "none"),
    ],
)
@pytest.mark.parametrize("mcu", ["atmega328p", "atxmega64a3", "atmega4809"])
def test_no_interrupt_may_split_the_stack_pointer(assemble, code, safe_on, mcu):
    firmware = assemble(f"{READ_SP} $ {code}", mcu)
    if safe_on == "all" or (safe_on == "newer" and mcu != "atmega328p"):
        assert firmware.call("f").stack_bytes <= 3
    else:
        with pytest.raises(SimulationError, match="while interrupts are enabled"):
            firmware.call("f")


@pytest.mark.parametrize(
    "code",
    [
        "sts 0x5e, r19 $ sts 0x5d, r18",
        "sts 0x5d, r18 $ sts 0x5e, r19",
        "ldi r30, 0x5d $ clr r31 $ st Z+, r18 $ st Z, r19",
    ],
)
def test_nor_when_it_is_written_as_memory(assemble, code):
    with pytest.raises(SimulationError, match="while interrupts are enabled"):
        assemble(f"{READ_SP} $ {code}").call("f")
    assert assemble(f"{READ_SP} $ cli $ {code} $ sei").call("f").stack_bytes == 2


@pytest.mark.parametrize(
    ("mcu", "code"),
    [
        ("avr32da28", "sts 0x6000, r1"),
        ("avr32da28", "lds r0, 0x6fff"),
        ("atmega4809", "sts 0x27ff, r1"),
        ("attiny1614", "sts 0x37ff, r1"),
        ("atxmega128a1", "sts 0x1fff, r1"),
    ],
)
def test_nothing_lies_between_the_registers_and_the_ram(assemble, mcu, code):
    with pytest.raises(SimulationError, match="outside"):
        assemble(code, mcu).call("f")


@pytest.mark.parametrize("code", ["out 0x05, r1", "sbi 0x05, 0", "lds r0, 0xc6", "in r0, 0x03"])
def test_peripherals_can_be_forbidden(assemble, code):
    firmware = assemble(code)
    firmware.call("f")
    with pytest.raises(SimulationError, match="outside"):
        firmware.call("f", peripherals=False)


def test_an_external_buffer_takes_no_ram(assemble):
    buffer = Buffer(3000, external=True)
    firmware = assemble("movw r30, r24 $ st Z, r1", "atmega328p")
    firmware.call("f", buffer + 2999)
    assert buffer.data[-2:] == b"\xa5\0"
    with pytest.raises(SimulationError, match="outside"):
        firmware.call("f", buffer + 3000)


def test_watches_a_function_and_stubs_it_out(from_c):
    firmware = from_c(
        """__attribute__((noinline)) void g(uint8_t *x) { x[0] += x[1]; }
        void f(uint8_t *x) { g(x + 1); g(x); }"""
    )
    seen = firmware.call("f", Buffer(b"\1\2\3"), watch={"g": 1}).observations
    assert [(each.before, each.after) for each in seen] == [(b"\2", b"\5"), (b"\1", b"\6")]
    buffer = Buffer(b"\1\2\3")
    firmware.without("g").call("f", buffer)
    assert buffer.data == b"\1\2\3"


def test_a_truncated_or_foreign_file_is_refused(from_c, tmp_path):
    firmware = from_c("void f(void) {}")
    assert firmware.image.part == "atmega1284p"
    whole, path = firmware.path.read_bytes(), tmp_path / "cut.elf"
    for length in 0, 3, 5, 20, 52, 100, 300, len(whole) // 2, len(whole) - 1:
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"cut.elf is (truncated|not an ELF)"):
            Firmware(path, "atmega1284p")
    with pytest.raises(ValueError, match="not an ELF file for the AVR"):
        Firmware(sys.executable, "atmega1284p")


def test_an_unknown_compiler_is_refused(from_c):
    with pytest.raises(ValueError, match="'avr-gcc' or 'clang', not 'gcc'"):
        from_c("", compiler="gcc")


def test_constants_behind_the_flash_window_of_an_avr_dx(tmp_path):
    """avr-gcc 14 places .rodata so."""
    source = tmp_path / "f.S"
    source.write_text(
        '.section .window,"a"\ntable: .byte 7, 42\n'
        ".text\n.global f\nf: lds r24, 0x8001\nclr r25\nret\n"
    )
    flags = ["-Wl,--section-start=.window=0xa08000"]
    firmware = link([source], "avr128da48", link_flags=flags)
    assert (firmware.symbols["table"], firmware.call("f").value) == (0x8000, 42)


def test_rampz_must_not_extend_data_pointers(assemble):
    code = "ldi r18, 1 $ out 0x3b, r18 $ movw r30, r24"
    assemble(code + " $ ld r18, Z").call("f", Buffer(1))
    with pytest.raises(SimulationError, match="through Z while RAMPZ"):
        assemble(code + " $ ld r18, Z", "atxmega128a1").call("f", Buffer(1))
    with pytest.raises(SimulationError, match="RAMPZ is not zero"):
        assemble(code, "atxmega128a1").call("f", Buffer(1))


def test_ram_has_its_real_size_unless_enlarged(assemble):
    firmware, buffer = assemble("movw r30, r24 $ st Z, r1", "atmega328p"), Buffer(3000)
    with pytest.raises(OutOfRamError):
        firmware.call("f", buffer)
    firmware.call("f", buffer + 2999, ram_bytes=4096)
    assert buffer.data[-2:] == b"\xa5\0"


def test_flash_and_profile_by_function(from_c):
    firmware = from_c(
        """__attribute__((noinline)) void g(void) { __asm__ volatile("nop"); }
        void f(void) { g(); __asm__ volatile("nop"); }""",
        flags=["-Os", "-ffunction-sections"],
    )
    assert (firmware.flash_of("g"), firmware.flash_of("f")) == (4, 12)
    assert firmware.call("f", profile=True).profile == {"f": 9, "g": 5}


AES_DRIVER = """
#include <avr/io.h>
static void load(const uint8_t *key, const uint8_t *block) {
  for (uint8_t i = 0; i < 16; i++) { if (key) AES.KEY = key[i]; AES.STATE = block[i]; }
  AES.CTRL = AES_START_bm;
}
void encrypt(uint8_t *block, const uint8_t *key) {
  load(key, block);
  while (!(AES.STATUS & AES_SRIF_bm)) {}
  for (uint8_t i = 0; i < 16; i++) block[i] = AES.STATE;
}
void stale_key(uint8_t *block, const uint8_t *key) { encrypt(block, key); load(0, block); }
uint8_t impatient(uint8_t *block, const uint8_t *key) { load(key, block); return AES.STATE; }
void branches(uint8_t *b, const uint8_t *key) { encrypt(b, key); while (b[0]--) AES.CTRL; }
"""


def test_the_aes_unit(from_c):
    firmware = from_c(AES_DRIVER, "atxmega128a1")
    rng = random.Random(1)
    for _ in range(20):
        plain, key = rng.randbytes(16), Buffer(rng.randbytes(16), secret=True)
        block = Buffer(plain)
        assert not firmware.call("encrypt", block, key).leaks
        assert block.data == AES.new(key.data, AES.MODE_ECB).encrypt(plain)
    assert firmware.call("branches", block, key).leaks
    assert firmware.call("encrypt", block, key).secret_in_aes_unit
    with pytest.raises(SimulationError, match="no return"):
        firmware.call("encrypt", block, key, failing_aes_block=1, max_cycles=10_000)
    with pytest.raises(SimulationError, match="without a whole new state and key"):
        firmware.call("stale_key", block, key)
    with pytest.raises(SimulationError, match="while it runs"):
        firmware.call("impatient", block, key)


@pytest.mark.parametrize(("wait", "ready"), [(372, 0), (373, 1)])
def test_the_aes_unit_takes_375_cycles(assemble, wait, ready):
    code = f""".rept 16 $ sts 0xc2, r1 $ sts 0xc3, r1 $ .endr
        ldi r18, 0x80 $ sts 0xc0, r18 $ .rept {wait} $ nop $ .endr $ lds r24, 0xc1 $ clr r25"""
    assert assemble(code, "atxmega128a1").call("f").value == ready


ECHO = """
#include <avr/interrupt.h>
volatile uint16_t ticks;
ISR(TIMER0_OVF_vect) { ticks++; }
int main(void) {
  UBRR0 = 8; UCSR0B = _BV(RXEN0) | _BV(TXEN0);
  TCCR0B = _BV(CS00); TIMSK0 = _BV(TOIE0); sei();
  for (;;) {
    while (!(UCSR0A & _BV(RXC0))) {}
    uint8_t byte = UDR0;
    if (!byte) return 0;
    while (!(UCSR0A & _BV(UDRE0))) {}
    UDR0 = byte + 1;
  }
}"""


@pytest.mark.parametrize("mcu", ["atmega328p", "atmega1284p", "atmega2560"])
def test_whole_firmware_with_serial_port_and_timer(from_c, mcu, capfd):
    board = from_c(ECHO, mcu).boot()
    board.send(bytes(range(1, 200)))
    assert board.run(until=b"\3\4") == b"\2\3\4"
    assert board.run(until=196) == bytes(range(5, 201))
    with pytest.raises(SimulationError, match="still runs after 5000 cycles"):
        board.run(5000)
    board.send(b"\0")
    assert board.run() == b""
    assert board.halted
    assert int.from_bytes(board.read("ticks", 2), "little") == board.interrupts > 100
    assert capfd.readouterr() == ("", "")


# avr-libc 2.0 has no header or start-up code for an AVRxt, so this brings its own.
@pytest.mark.parametrize(
    ("mcu", "status", "received", "sent", "control", "on"),
    [
        ("attiny3217", 0x804, 0x800, 0x802, 0x806, 0xC0),
        ("atxmega128a1", 0x8A1, 0x8A0, 0x8A0, 0x8A4, 0x18),
    ],
)
def test_the_serial_port_of_newer_parts(assemble, mcu, status, received, sent, control, on):
    code = (
        ".global main $ .weak __vectors $ __vectors: main:"
        f" ldi r24, 1 $ sts {sent}, r24 $ ldi r24, {on} $ sts {control}, r24"
        f" $ 1: lds r24, {status} $ sbrs r24, 7 $ rjmp 1b"
        f" $ lds r24, {received} $ inc r24 $ sts {sent}, r24 $ rjmp 1b"
    )
    board = assemble(code, mcu).boot()
    board.send(b"abc")
    assert board.run(until=3) == b"bcd"
