"""Makes the bootloader's key, or signs an application and sends it.

pip install pqcrypto==0.4.0 pyserial
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Protocol

import serial
from pqcrypto.sign import falcon_padded_512 as falcon

SECRET_KEY, PUBLIC_KEY = (Path(__file__).with_name(f"signing.{end}") for end in ("key", "pub"))
PAGE_BYTES, SIGNATURE_BYTES = 256, 666
LARGEST_IMAGE = 0x3E000 - 3 * PAGE_BYTES


class Port(Protocol):
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> object: ...


def make_key() -> None:
    public, secret = falcon.generate_keypair()
    # An existing key is never replaced: the devices that trust it could take no more updates.
    with open(os.open(SECRET_KEY, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(secret)
    PUBLIC_KEY.write_bytes(public)


def sign(image: bytes) -> bytes:
    if not 0 < len(image) <= LARGEST_IMAGE:
        raise ValueError(f"the image has {len(image)} bytes, and may have 1 to {LARGEST_IMAGE}")
    return bytes(falcon.sign(SECRET_KEY.read_bytes(), image)).ljust(SIGNATURE_BYTES, b"\0")


def send(port: Port, image: bytes, signature: bytes) -> bool:
    """Whether the bootloader starts the image."""
    while (answer := port.read(1)) != b"R":
        if not answer:
            raise TimeoutError("the bootloader does not answer: reset the board")
    port.write(b"U" + len(image).to_bytes(4, "little"))
    for part in (
        *(image[at : at + PAGE_BYTES] for at in range(0, len(image), PAGE_BYTES)),
        signature,
    ):
        if port.read(1) != b"N":
            raise ConnectionError("the upload broke off: try again")
        port.write(part)
    return port.read(1) == b"S"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("keygen", help=f"write {SECRET_KEY.name} and {PUBLIC_KEY.name}")
    sender = commands.add_parser("send", help="sign an image and send it")
    sender.add_argument("image", type=Path, help="from avr-objcopy -O binary")
    sender.add_argument("port", help="such as /dev/ttyACM0")
    options = parser.parse_args()
    try:
        if options.command == "keygen":
            make_key()
            return
        image = options.image.read_bytes()
        if options.image.suffix.lower() in (".hex", ".elf"):
            raise ValueError(f"{options.image} is no raw image: use avr-objcopy -O binary")
        signature = sign(image)
        # Opening the port resets an Arduino Mega. The largest image takes a while to verify.
        with serial.Serial(options.port, 38400, timeout=60) as port:
            if not send(port, image, signature):
                sys.exit("refused: the bootloader was built with another key")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    print("verified and started")


if __name__ == "__main__":
    main()
