"""Reads a linked AVR firmware. simavr's own loader skips sections that are located apart."""

import bisect
import struct
from dataclasses import dataclass
from pathlib import Path

DATA_SPACE_BYTES = 0x10000
# The linker's addresses for RAM start here; those for EEPROM and fuses follow.
_RAM_OFFSET = 0x800000
_MACHINE_AVR = 83
_LOAD_SEGMENT = 1
_SYMBOL_TABLE = 2
_GLOBAL_BINDING = 1
_ABSOLUTE_SECTION = 0xFFF1


@dataclass(frozen=True)
class Segment:
    """Bytes that a program finds in the data space once it has started."""

    address: int
    contents: bytes
    writable: bool


class Image:
    def __init__(self, path: Path) -> None:
        self._file = path.read_bytes()
        if self._file[:5] != b"\x7fELF\x01" or self._unpack("H", 18) != (_MACHINE_AVR,):
            raise ValueError(f"{path} is not an ELF file for the AVR")
        segments_at, sections_at, flags, segment_count, section_count = self._unpack(
            "III4xH2xH", 28
        )
        self.architecture = flags & 0x7F
        self.flash = bytearray()
        self.flash_bytes = 0
        self.segments: list[Segment] = []
        self.symbols: dict[str, int] = {}
        """Addresses in bytes, in flash or in the data space."""
        self.code_labels: list[tuple[int, str]] = []
        for index in range(segment_count):
            self._load_segment(*self._unpack("6I", segments_at + 32 * index))
        self._load_symbols(
            [self._unpack("4xI8xIII", sections_at + 40 * index) for index in range(section_count)]
        )

    def symbol_at(self, address: int) -> str:
        """The function that holds an address in flash."""
        index = bisect.bisect_right(self.code_labels, address, key=lambda label: label[0])
        return self.code_labels[index - 1][1] if index else "?"

    def _unpack(self, layout: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from("<" + layout, self._file, offset)

    def _load_segment(
        self, kind: int, offset: int, address: int, load_address: int, stored: int, size: int
    ) -> None:
        if kind != _LOAD_SEGMENT or not size or address >= _RAM_OFFSET + DATA_SPACE_BYTES:
            return
        contents = self._file[offset : offset + stored]
        if stored and load_address < _RAM_OFFSET:
            self.flash = self.flash.ljust(load_address + stored, b"\xff")
            self.flash[load_address : load_address + stored] = contents
            self.flash_bytes += stored
        if address >= _RAM_OFFSET:
            self.segments.append(Segment(address - _RAM_OFFSET, contents.ljust(size, b"\0"), True))
        elif address != load_address:  # Flash that is mapped into the data space.
            self.segments.append(Segment(address, contents, False))

    def _load_symbols(self, sections: list[tuple[int, ...]]) -> None:
        labels = []
        for kind, offset, size, names_section in sections:
            if kind != _SYMBOL_TABLE:
                continue
            names_at = sections[names_section][1]
            for name_at, value, length, info, section in struct.iter_unpack(
                "<IIIBxH", self._file[offset : offset + size]
            ):
                start = names_at + name_at
                name = self._file[start : self._file.index(0, start)].decode(errors="replace")
                if not name or not section:
                    continue
                is_global = info >> 4 >= _GLOBAL_BINDING
                if is_global or name not in self.symbols:
                    self.symbols[name] = value % _RAM_OFFSET
                if value < _RAM_OFFSET and section != _ABSOLUTE_SECTION:
                    labels.append((value, length, is_global, name))
        # A label inside a function does not start another; of two at one address, a function wins.
        function_end = 0
        for value, length, _, name in sorted(labels, key=lambda s: (s[0], -s[1], not s[2])):
            if value >= function_end or (length and value > self.code_labels[-1][0]):
                self.code_labels.append((value, name))
                function_end = value + max(length, 1)
