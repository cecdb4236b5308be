"""Holds a function of the assembly on standard input to limits, which FileCheck cannot do."""

import argparse
import re
import sys

# The comment before a function's directives, and then its label.
_FUNCTION = re.compile(
    r"^// ([\d,]+) cycles and ([\d,]+) bytes of stack.*\n(?:  \..*\n)*(\w+):$", re.MULTILINE
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="%at-most", description=__doc__)
    parser.add_argument("symbol")
    parser.add_argument("--cycles", type=int)
    parser.add_argument("--stack", type=int, help="in bytes")
    options = parser.parse_args()
    if options.cycles is None and options.stack is None:
        parser.error("give --cycles, --stack or both")
    functions = {symbol: figures for *figures, symbol in _FUNCTION.findall(sys.stdin.read())}
    if options.symbol not in functions:
        parser.error(f"the input has no {options.symbol}; it has {', '.join(functions) or 'none'}")
    cycles, stack = (int(figure.replace(",", "")) for figure in functions[options.symbol])
    status = 0
    for figure, limit, unit in (
        (cycles, options.cycles, "cycles"),
        (stack, options.stack, "bytes of stack"),
    ):
        if limit is not None and figure > limit:
            print(f"{options.symbol} takes {figure} {unit}, over {limit}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
