"""Tables for a terminal, or for a page of Markdown."""

from collections.abc import Sequence

Cell = str | int | float | None
"""A float is a ratio."""


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}x"
    return f"{cell:,}" if isinstance(cell, int) else cell or ""


def format_table(
    header: Sequence[str], rows: Sequence[Sequence[Cell]], markdown: bool = False
) -> str:
    """A column that holds a number is aligned to the right."""
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]
    lines = [list(header), *([_text(cell) for cell in row] for row in rows)]
    if markdown:
        lines.insert(1, ["--:" if right else "---" for right in numeric])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            text.rjust(width) if right else text.ljust(width)
            for text, width, right in zip(line, widths, numeric, strict=True)
        ).rstrip()
        for line in lines
    )
