"""The constant-time check finds what depends on a secret, and only that."""

import random

import pytest

from nttc.simulator import Buffer, link

# r18 is secret, r19 is public, and Z points at the secret.
PROLOGUE = "movw r30, r24 $ ld r18, Z $ ldi r19, 3 $ "


def leaks(assemble, code):
    firmware = assemble(PROLOGUE + code + " $ nop $ 1: ret $ x_declassify:")
    return [(leak.symbol, leak.kind) for leak in firmware.call("f", Buffer(2, secret=True)).leaks]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("cpi r18, 5 $ brlo 1f", "branch"),
        ("sbrc r18, 0", "skip"),
        ("cpse r19, r18", "skip"),
        ("push r18 $ pop r20 $ tst r20 $ breq 1f", "branch"),
        ("lsl r18 $ sbc r20, r20 $ sbrs r20, 3", "skip"),
        ("lsr r18 $ adc r19, r1 $ sbrs r19, 7", "skip"),
        ("cp r18, r1 $ clc $ cpc r19, r19 $ breq 1f", "branch"),
        ("bst r18, 2 $ bld r19, 6 $ sbrc r19, 6", "skip"),
        ("mul r18, r19 $ clr r1 $ brcs 1f", "branch"),
        ("tst r18 $ in r0, 0x3f $ clz $ out 0x3f, r0 $ breq 1f", "branch"),
        ("mov r30, r18 $ clr r31 $ lpm r20, Z $ sbrc r20, 0", "skip"),
        ("andi r18, 0 $ ld r18, Z $ andi r18, 2 $ out 0x1e, r18 $ sbic 0x1e, 1", "skip"),
        ("andi r18, 1 $ ldi r30, pm_lo8(1f) $ ldi r31, pm_hi8(1f) $ sub r30, r18 $ ijmp", None),
    ],
)
def test_finds(assemble, code, kind):
    assert leaks(assemble, code) == [("f", kind or "indirect jump")]


@pytest.mark.parametrize(
    "code",
    [
        "add r18, r18 $ dec r19 $ brne 1f",
        "eor r18, r18 $ breq 1f",
        "sub r18, r18 $ sbrc r18, 0",
        "andi r18, 0xf0 $ swap r18 $ sbrc r18, 7",
        "sec $ ror r18 $ sbrc r18, 7",
        "mov r30, r18 $ clr r31 $ lpm r20, Z",
        "ldi r22, 2 $ clr r23 $ rcall x_declassify $ ld r18, Z $ sbrc r18, 0",
    ],
)
def test_allows(assemble, code):
    assert leaks(assemble, code) == []


def test_declassifies_only_the_bytes_named(assemble):
    code = "ldi r22, 1 $ clr r23 $ rcall x_declassify $ ldd r18, Z+1 $ sbrc r18, 0"
    assert leaks(assemble, code) == [("f", "skip")]


@pytest.mark.parametrize(
    ("body", "symbol"),
    [
        ("if (a[0] & 1) a[1] = 0; return 0;", "f"),
        ("return (int32_t)a[0] * a[1];", "mulhisi3"),
        ("return a[0] % a[1];", "divmodhi4"),
    ],
)
def test_names_the_function_in_compiled_code(tmp_path, body, symbol):
    source = tmp_path / "f.c"
    source.write_text(f"#include <stdint.h>\nint32_t f(volatile int16_t *a) {{ {body} }}")
    firmware = link([source])
    found = firmware.call("f", Buffer(b"\x01\x80\x03\x00", secret=True)).leaks
    assert any(symbol in leak.symbol for leak in found)
    assert not firmware.call("f", Buffer(b"\x01\x80\x03\x00")).leaks


def random_instruction(rng):
    d, r = (f"r{rng.randrange(18, 24)}" for _ in range(2))
    k, bit = rng.choice([0, 1, 15, 128, 255, rng.randrange(256)]), rng.randrange(8)
    two = ["add", "adc", "sub", "sbc", "cp", "cpc", "and", "or", "eor", "mov", "mul", "mulsu"]
    return rng.choice(
        [
            f"{rng.choice(two)} {d}, {r}",
            f"{rng.choice(['subi', 'sbci', 'cpi', 'andi', 'ori', 'ldi'])} {d}, {k}",
            f"{rng.choice(['com', 'neg', 'swap', 'inc', 'dec', 'asr', 'lsr', 'ror', 'rol'])} {d}",
            rng.choice([f"bst {d}, {bit}", f"bld {d}, {bit}", f"mov {d}, r{rng.randrange(2)}"]),
            f"movw r24, r18 $ {rng.choice(['adiw', 'sbiw'])} r24, {k % 64} $ movw r18, r24",
        ]
    )


def test_every_bit_that_a_secret_changes_is_marked(assemble):
    """Random code runs on several secrets, and then skips on each bit of its state."""
    rng = random.Random(7)
    state = [f"r{r}" for r in range(18, 25)]
    probes = " $ ".join(f"sbrc {r}, {bit} $ nop" for r in state for bit in range(8))
    stores = " $ ".join(f"st X+, {r}" for r in state)
    programs = [
        f""".global g{number} $ g{number}: movw r30, r24 $ movw r26, r22 $ ld r18, Z+ $ ld r19, Z
        andi r19, {rng.randrange(256)} $ {" $ ".join(random_instruction(rng) for _ in range(6))}
        in r24, 0x3f $ clr r1 $ {stores} $ probes{number}: {probes} $ ret"""
        for number in range(150)
    ]
    firmware = assemble("\n".join(programs))
    for number, program in enumerate(programs):
        outcomes = []
        for _ in range(12):
            out = Buffer(len(state))
            result = firmware.call(f"g{number}", Buffer(rng.randbytes(2), secret=True), out)
            outcomes.append(int.from_bytes(out.data, "little"))
        first = firmware.symbols[f"probes{number}"]
        marked = sum(1 << (leak.address - first) // 4 for leak in result.leaks)
        assert all((value ^ outcomes[0]) & ~marked == 0 for value in outcomes), program
