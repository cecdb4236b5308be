"""The inverse of one block, by solving the equations that define it."""

from collections.abc import Sequence


def invert_block(block: Sequence[int], point: int, q: int) -> list[int]:
    """The y with y * block = 1 modulo x^b - point and the prime q, or zeros if there is none."""
    size = len(block)
    rows = [
        [block[i - j] * (point if j > i else 1) % q for j in range(size)] + [int(i == 0)]
        for i in range(size)
    ]
    for column in range(size):
        pivot = next((i for i in range(column, size) if rows[i][column]), None)
        if pivot is None:
            return [0] * size
        rows[column], rows[pivot] = rows[pivot], rows[column]
        scale = pow(rows[column][column], -1, q)
        unit = [value * scale % q for value in rows[column]]
        rows = [[(x - row[column] * y) % q for x, y in zip(row, unit, strict=True)] for row in rows]
        rows[column] = unit
    return [row[size] for row in rows]
