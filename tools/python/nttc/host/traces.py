"""What a call leaves on its stack."""

from dataclasses import dataclass

_WORD_BYTES = 4
# What runner.c fills the stack with.
_PAINT = b"\xa5"


@dataclass(frozen=True)
class Trace:
    value: int
    """What the call returned."""
    stack_bytes: int
    left: bytes
    """From the lowest byte that it changed to the top of the stack."""

    def words(self, length: int) -> list[bytes]:
        """`length` bytes, from the top down. One that is untouched is as good as wiped."""
        padded = self.left.replace(_PAINT, b"\0").rjust(length, b"\0")
        return [padded[end - _WORD_BYTES : end] for end in range(length, 0, -_WORD_BYTES)]


def differing_bytes(first: Trace, second: Trace, byte_order: str) -> int:
    """A word in which each has its own result is no difference: the caller gets that anyway."""
    if first.left == second.left:
        return 0
    length = -(-max(len(first.left), len(second.left)) // _WORD_BYTES) * _WORD_BYTES
    results = tuple(
        each.value.to_bytes(_WORD_BYTES, "little" if byte_order == "little" else "big")
        for each in (first, second)
    )
    pairs = zip(first.words(length), second.words(length), strict=True)
    return sum(a != b for pair in pairs if pair != results for a, b in zip(*pair, strict=True))
