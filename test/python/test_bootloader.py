"""The example's bootloader, built by its Makefile, takes uploads from its script."""

import runpy
import shutil
import sys

import pytest

from nttc.simulator import Firmware
from projects import ROOT, run
from signers import pqclean

BOOT_SECTION = 0x3E000
SECOND = 16_000_000
APPLICATION = """
#include <avr/io.h>
#include <avr/pgmspace.h>
const char text[1200] PROGMEM = {[0 ... 1199] = '.', [1198] = LETTER, [1199] = '!'};
int main(void) {
  UCSR0B = _BV(TXEN0);
  for (const char *next = text + 1198; next != text + 1200; ++next) {
    UCSR0A = _BV(TXC0);
    UDR0 = pgm_read_byte(next);
    loop_until_bit_is_set(UCSR0A, TXC0);
  }
  for (;;) loop_until_bit_is_clear(UCSR0B, TXEN0);
}
"""


class Port:
    """Goes dead after `writes` writes."""

    def __init__(self, board, writes=-1):
        self.board = board
        self.writes = writes

    def read(self, count):
        return self.board.run(5 * SECOND, until=count) if self.writes else b""

    def write(self, data):
        self.writes -= 1
        self.board.send(data if self.writes else data[: len(data) // 2])


class Example:
    def __init__(self, folder):
        self.folder = folder
        run(sys.executable, folder / "upload.py", "keygen")
        run("make", "-C", folder, f"NTTC={sys.executable} -m nttc")
        script = runpy.run_path(folder / "upload.py")
        self.sign, self.send = script["sign"], script["send"]
        self.firmware = Firmware(folder / "boot.elf", "atmega2560")

    def application(self, letter):
        source, elf, image = (self.folder / f"app.{end}" for end in ("c", "elf", "bin"))
        source.write_text(APPLICATION)
        run("avr-gcc", "-mmcu=atmega2560", "-Os", f"-DLETTER='{letter}'", source, "-o", elf)
        run("avr-objcopy", "-O", "binary", elf, image)
        return image.read_bytes()


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "bootloader"
    made = shutil.ignore_patterns("signing.*", "update", "boot.elf", "boot.hex")
    return Example(shutil.copytree(ROOT / "docs/examples/bootloader", folder, ignore=made))


def after_a_reset(board, count):
    board.reset()
    return board.run(5 * SECOND, until=count)


def test_it_fits_the_boot_section(example):
    assert example.firmware.symbols["__vectors"] == BOOT_SECTION
    assert len(example.firmware.image.flash) <= BOOT_SECTION + 8192


def test_a_good_image_starts_now_and_after_a_reset(example):
    board, image = example.firmware.boot(), example.application("a")
    assert example.send(Port(board), image, example.sign(image))
    assert board.run(SECOND, until=2) == b"a!"
    assert after_a_reset(board, 4) == b"RSa!"


def test_a_changed_image_never_starts(example):
    board, signature = example.firmware.boot(), example.sign(example.application("a"))
    assert not example.send(Port(board), example.application("b"), signature)
    assert after_a_reset(board, 3) == b"RXR"


def test_an_image_of_another_key_never_starts(example):
    board, image = example.firmware.boot(), example.application("a")
    signer = pqclean("falcon-512", padded=True)
    assert not example.send(Port(board), image, signer.sign(signer.generate_keypair()[1], image))
    assert board.run(SECOND, until=1) == b"R"


def test_an_upload_is_cut_off_and_then_made_again(example):
    board = example.firmware.boot()
    old, new = example.application("a"), example.application("b")
    assert example.send(Port(board), old, example.sign(old))
    board.reset()
    with pytest.raises(ConnectionError):
        example.send(Port(board, writes=4), new, example.sign(new))
    assert after_a_reset(board, 2) == b"RX"
    assert example.send(Port(board), new, example.sign(new))
    assert board.run(SECOND, until=2) == b"b!"


def test_a_length_that_would_reach_the_bootloader_is_refused(example):
    board = example.firmware.boot()
    board.run(SECOND, until=b"R")
    board.send(b"U" + (BOOT_SECTION - 767).to_bytes(4, "little"))
    assert board.run(SECOND, until=2) == b"XR"


def test_a_key_is_never_replaced(example):
    key = (example.folder / "signing.key").read_bytes()
    with pytest.raises(AssertionError, match="File exists"):
        run(sys.executable, example.folder / "upload.py", "keygen")
    assert (example.folder / "signing.key").read_bytes() == key
