"""The host of pinned_key.ino. It needs `pip install kyber-py pyserial`.

python host.py PORT         agree a secret with the board on that serial port
python host.py --new-key    write secret_key.bin and public_key.h; then upload the sketch again

kyber-py is easy to install, but does not run in constant time. Any ML-KEM can take its place.
"""

import os
import sys
from pathlib import Path
from typing import BinaryIO

from kyber_py.ml_kem import ML_KEM_768

FOLDER = Path(__file__).parent
SECRET_KEY = FOLDER / "secret_key.bin"
DEMONSTRATION_SEED = bytes(range(64))
CIPHERTEXT_BYTES = 1088


def agree(port: BinaryIO, secret_key: bytes) -> bytes:
    """One exchange with a board that is ready. Returns the secret that both sides now hold."""
    port.write(os.urandom(32))  # For the demonstration only: see get_seed in the sketch.
    ciphertext, board_secret = port.read(CIPHERTEXT_BYTES), port.read(32)
    if len(ciphertext) != CIPHERTEXT_BYTES:
        sys.exit(f"The board sent no ciphertext, but {ciphertext[:40]!r}.")
    secret: bytes = ML_KEM_768.decaps(secret_key, ciphertext)
    if secret != board_secret:
        sys.exit("The secrets differ. Was the sketch uploaded after the key changed?")
    return secret


def load_secret_key() -> bytes:
    """Your own key if there is one, or else the one that the example comes with."""
    if SECRET_KEY.exists():
        return SECRET_KEY.read_bytes()
    return bytes(ML_KEM_768.key_derive(DEMONSTRATION_SEED)[1])


def as_header(public_key: bytes, comment: str) -> str:
    """The text of public_key.h."""
    rows = (public_key[start : start + 16] for start in range(0, len(public_key), 16))
    lines = "".join("    " + " ".join(f"0x{byte:02x}," for byte in row) + "\n" for row in rows)
    return f"/* {comment} */\nstatic const uint8_t public_key[] PROGMEM = {{\n{lines}}};\n"


def pin_new_key() -> None:
    """Makes a key pair, and never overwrites a secret key."""
    if SECRET_KEY.exists():
        sys.exit(f"{SECRET_KEY} exists. Move it away first.")
    public_key, secret_key = ML_KEM_768.keygen()
    SECRET_KEY.touch(mode=0o600)
    SECRET_KEY.write_bytes(secret_key)
    (FOLDER / "public_key.h").write_text(as_header(public_key, "The key of secret_key.bin."))


def main(arguments: list[str]) -> None:
    """The command line."""
    if arguments == ["--new-key"]:
        pin_new_key()
    elif len(arguments) == 1 and not arguments[0].startswith("-"):
        import serial  # Making a key needs no pyserial.

        with serial.Serial(arguments[0], 115200, timeout=5) as port:
            port.read_until(b"ready\r\n")  # Opening the port restarts an Uno.
            print("shared secret:", agree(port, load_secret_key()).hex())
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
