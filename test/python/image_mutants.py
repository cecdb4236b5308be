"""Single changes to a linked image. avr-objdump says where the instructions are."""

import copy
import re
from dataclasses import dataclass

from projects import run

KINDS = ("register", "offset", "opcode", "carry", "branch", "table", "bit")

# By mnemonic: the bits of each register's field.
_FIRST, _UPPER, _SECOND = 0x01F0, 0x00F0, 0x020F
_REGISTERS = {
    **dict.fromkeys(
        ["add", "adc", "sub", "sbc", "cp", "cpc", "and", "or", "eor", "mov", "mul"],
        (_FIRST, _SECOND),
    ),
    **dict.fromkeys(
        ["ld", "ldd", "st", "std", "lpm", "elpm", "push", "pop", "in", "out"], (_FIRST,)
    ),
    **dict.fromkeys(["com", "neg", "swap", "dec", "asr", "lsr", "ror"], (_FIRST,)),
    **dict.fromkeys(["ldi", "subi", "sbci", "andi", "ori", "cpi"], (_UPPER,)),
    "movw": (_UPPER, 0x000F),
    "adiw": (0x0030,),
    "sbiw": (0x0030,),
}
_OFFSETS = {
    **dict.fromkeys(("ldd", "std"), 0x2C07),
    **dict.fromkeys(("adiw", "sbiw"), 0x00CF),
    **dict.fromkeys(["ldi", "subi", "sbci", "andi", "ori", "cpi"], 0x0F0F),
    **dict.fromkeys(("ld", "st"), 0x0003),
    **dict.fromkeys(("lpm", "elpm"), 0x0001),
}
# By mnemonic: the bits that turn it into a neighbour with the same operands.
_OPCODES = {
    **dict.fromkeys(("add", "sub", "adc", "sbc"), (0x1400, 0x1000)),
    **dict.fromkeys(("and", "or", "eor", "mov"), (0x0400, 0x0800)),
    **dict.fromkeys(("subi", "sbci", "andi", "ori"), (0x1000, 0x2000)),
    **dict.fromkeys(("ld", "ldd", "st", "std", "push", "pop"), (0x0200,)),
    **dict.fromkeys(("adiw", "sbiw"), (0x0100,)),
    **dict.fromkeys(("brne", "breq"), (0x0400, 0x0001)),
    **dict.fromkeys(("lpm", "elpm"), (0x0002,)),
    **dict.fromkeys(("lsr", "asr"), (0x0003,)),
    "mul": (0x9000,),
}
_CARRIES = {"adc": 0x1000, "sbc": 0x1000, "cpc": 0x1000, "sbci": 0x1000, "ror": 0x0001}
_TARGETS = {"brne": 0x03F8, "breq": 0x03F8, "rjmp": 0x0FFF, "rcall": 0x0FFF}
_LONG_TARGETS = ("jmp", "call")


@dataclass(frozen=True)
class Mutant:
    kind: str
    symbol: str
    original: str
    address: int
    flipped: int
    """The bits that change in the two bytes from `address`."""

    def __str__(self):
        place = f"{self.address:#x} in {self.symbol}"
        return f"{self.kind}: {self.original} at {place} ^ {self.flipped:#06x}"

    def patch(self, start, contents):
        patched = bytearray(contents)
        for address, bits in enumerate(self.flipped.to_bytes(2, "little"), self.address):
            if start <= address < start + len(contents):
                patched[address - start] ^= bits
        return bytes(patched)

    def image(self, firmware):
        image = copy.copy(firmware.image)
        image.flash_segments = [(at, self.patch(at, data)) for at, data in image.flash_segments]
        return image

    def write(self, firmware, path):
        file = firmware.path.read_bytes()
        for start, contents in firmware.image.flash_segments:
            file = file.replace(contents, self.patch(start, contents))
        path.write_bytes(file)
        return path


def _bits(mask):
    return [1 << bit for bit in range(16) if mask >> bit & 1]


def _changes(mnemonic):
    """Each as its kind, the distance of the word that changes, and the bits."""
    for field in _REGISTERS.get(mnemonic, ()):
        yield from (("register", 0, bit) for bit in _bits(field))
    yield from (("offset", 0, bit) for bit in _bits(_OFFSETS.get(mnemonic, 0)))
    yield from (("opcode", 0, bits) for bits in _OPCODES.get(mnemonic, ()))
    if mnemonic in _CARRIES:
        yield "carry", 0, _CARRIES[mnemonic]
    yield from (("branch", 0, bit) for bit in _bits(_TARGETS.get(mnemonic, 0)))
    if mnemonic in _LONG_TARGETS:
        yield from (("branch", 2, bit) for bit in _bits(0x00FF))
    yield from (("bit", 0, bit) for bit in _bits(0xFFFF))


def mutants_of(firmware, prefix):
    """By kind, all the mutants of the functions and tables whose names start with `prefix`."""
    mutants = {kind: [] for kind in KINDS}
    listing = run("avr-objdump", "-dz", firmware.path)
    instructions = {
        int(address, 16): " ".join(text.split())
        for address, text in re.findall(r"^ *(\w+):\t[\w ]+\t([^;\n]+)", listing, re.MULTILINE)
    }
    symbols = run("avr-objdump", "-t", firmware.path)
    for start, sort, size, symbol in re.findall(
        rf"^(\w+) .*([FO]) \S+\t(\w+) ({prefix}\w+)$", symbols, re.MULTILINE
    ):
        for address in range(int(start, 16), int(start, 16) + int(size, 16)):
            if sort == "O":
                mutants["table"].append(Mutant("table", symbol, "byte", address, 1 << address % 8))
            elif text := instructions.get(address):
                for kind, distance, bits in _changes(text.split()[0]):
                    mutants[kind].append(Mutant(kind, symbol, text, address + distance, bits))
    return mutants
