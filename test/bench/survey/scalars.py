"""C for single values. Each has the narrowest type that holds it, and nothing is ever divided."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

Bounds = tuple[int, int]


@dataclass(frozen=True)
class Number:
    """A C expression, and its bounds."""

    text: str
    low: int
    high: int

    @property
    def type(self) -> str:
        return type_for(self.low, self.high)


def constant(value: int) -> Number:
    return Number(
        f"(({type_for(value, value)}){value}{'ULL' if value > 0 else 'LL'})", value, value
    )


def width_for(low: int, high: int) -> int:
    bits = max(high, -low - 1, 0).bit_length() + (low < 0)
    return next(width for width in (8, 16, 32, 64) if bits <= width)


def type_for(low: int, high: int) -> str:
    return f"{'int' if low < 0 else 'uint'}{width_for(low, high)}_t"


class Scalars:
    """Appends statements to `lines`. Sums are exact, and are reduced only where they must be."""

    def __init__(self, q: int, branches: bool) -> None:
        self.q = q
        self.branches = branches
        """Whether it chooses between values by a branch, or in constant time by a mask."""
        self.lines: list[str] = []
        self.tables: list[str] = []
        """The declarations that stand before the function."""
        self.wraps = q & (q - 1) == 0
        """Whether q divides 2^width, so that words may overflow."""
        self.width = width_for(0, q - 1 if self.wraps else 2 * q - 1)
        self._numbers = itertools.count()

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    @contextlib.contextmanager
    def loop(self, start: int | str, end: int | str, step: int = 1) -> Iterator[str]:
        index = self.name("i")
        self.lines.append(f"for (int {index} = {start}; {index} < {end}; {index} += {step}) {{")
        yield index
        self.lines.append("}")

    def let(self, text: str, low: int, high: int) -> Number:
        number = Number(self.name("v"), low, high)
        self.lines.append(f"{number.type} {number.text} = {text};")
        return number

    def exact(self, a: Number, sign: str, b: Number) -> Number:
        low, high = self._bounds(a, sign, b)
        wide = type_for(min(low, a.low, b.low), max(high, a.high, b.high))
        return self.let(f"({wide}){a.text} {sign} ({wide}){b.text}", low, high)

    def modular(self, a: Number, sign: str, b: Number) -> Number:
        """Some integer that is congruent to a sum, a difference or a product."""
        low, high = self._bounds(a, sign, b)
        if self.wraps and high - low >= self.q:
            word = f"(uint{self.width}_t)"
            return self.let(f"{word}{a.text} {sign} {word}{b.text}", 0, 2**self.width - 1)
        if high - low >= 2**63:
            a, b = self.reduced(a), self.reduced(b)
        return self.exact(a, sign, b)

    def if_below(self, a: Number, b: Number, then: str, otherwise: str, bounds: Bounds) -> Number:
        if self.branches:
            wide = f"({type_for(min(a.low, b.low), max(a.high, b.high))})"
            return self.let(f"{wide}{a.text} < {wide}{b.text} ? {then} : {otherwise}", *bounds)
        difference = self.exact(a, "-", b)
        if difference.low >= 0:
            return self.let(otherwise, *bounds)
        mask = self.shifted(difference, width_for(difference.low, difference.high) - 1)
        word = f"(uint{width_for(*bounds)}_t)"
        change = f"{word}({word}({then}) - {word}({otherwise})) & {word}{mask.text}"
        return self.let(f"{word}({otherwise}) + ({change})", *bounds)

    def is_nonzero(self, x: Number) -> Number:
        if not -self.q < x.low <= x.high < self.q:
            x = self.reduced(x)
        if self.branches:
            return self.let(f"{x.text} != 0", 0, 1)
        width = width_for(x.low, x.high)
        return self.let(f"(uint{width}_t)({x.text} | -{x.text}) >> {width - 1}", 0, 1)

    def shifted(self, x: Number, bits: int) -> Number:
        return self.let(f"{x.text} >> {bits}", x.low >> bits, x.high >> bits)

    def low_bits(self, x: Number, bits: int) -> Number:
        if x.low >= 0 and x.high < 2**bits:
            return x
        return self.let(f"{x.text} & {constant(2**bits - 1).text}", 0, 2**bits - 1)

    def quotient(self, x: Number, divisor: int) -> Number:
        """By a reciprocal that is exact for every x, unless that would take over 64 bits."""
        if divisor & (divisor - 1) == 0:
            return self.shifted(x, divisor.bit_length() - 1)
        exact = [s for s in range(1, 64) if -(2**s) % divisor * x.high < 2**s]
        widths = {s: (x.high * -(-(2**s) // divisor)).bit_length() for s in exact}
        if usable := [s for s in exact if widths[s] <= 64]:
            shift = min(usable, key=lambda s: (width_for(0, 2 ** widths[s] - 1), s % 8 != 0, s))
            product = self.exact(x, "*", constant(-(-(2**shift) // divisor)))
            return self.let(f"{product.text} >> {shift}", 0, x.high // divisor)
        return self.let(f"{x.text} / {constant(divisor).text}", 0, x.high // divisor)

    def scaled(self, x: Number, factor: int) -> Number:
        factor %= self.q
        short = factor - self.q * (2 * factor > self.q)
        if short == 1:
            return x
        if self.wraps or abs(short) * (x.high - x.low) < max(4 * self.q, 2**self.width):
            return self.modular(x, "*", constant(short))
        return self.times(x, constant(factor), constant(self.companion(factor)))

    def companion(self, factor: int) -> int:
        return (factor << self.width) // self.q

    def times(self, x: Number, factor: Number, companion: Number) -> Number:
        """Shoup's product with a factor that is known beforehand."""
        if x.low < 0 or x.high >= 2**self.width:
            x = self.reduced(x)
        estimate = self.shifted(self.exact(x, "*", companion), self.width)
        return self._less_multiple(f"(uint{self.width}_t){x.text} * {factor.text}", estimate, 2)

    def reduced(self, x: Number) -> Number:
        """The representative in [0, q)."""
        q = self.q
        if self.wraps:
            return self.low_bits(x, q.bit_length() - 1)
        if x.low // q < -2 or x.high // q > 3:
            x = self._shortened(x)
        while x.low < 0:
            bounds = min(0, x.low + q), max(q - 1, x.high)
            x = self.if_below(x, constant(0), f"{x.text} + {constant(q).text}", x.text, bounds)
        while x.high >= q:
            step = constant(2 * q if x.high >= 3 * q else q)
            bounds = 0, max(step.high - 1, x.high - step.high)
            x = self.if_below(x, step, x.text, f"{x.text} - {step.text}", bounds)
        return x

    def centred(self, x: Number) -> Number:
        """The representative in (-q/2, q/2]."""
        least, most = -((self.q - 1) // 2), self.q // 2
        if least <= x.low and x.high <= most:
            return x
        x, signed = self.reduced(x), type_for(min(-1, least), most)
        lowered = f"({signed})({x.text} - {constant(self.q).text})"
        return self.if_below(constant(most), x, lowered, f"({signed}){x.text}", (least, most))

    def absolute(self, x: Number) -> Number:
        return self.if_below(x, constant(0), f"-{x.text}", x.text, (0, max(-x.low, x.high)))

    def magnitude(self, x: Number) -> Number:
        half = self.q // 2
        if x.low >= -half and x.high <= half:
            return self.absolute(x)
        x = self.reduced(x)
        return self.if_below(
            constant(half), x, f"{constant(self.q).text} - {x.text}", x.text, (0, half)
        )

    def mapped(self, function: str, x: Number, d: int) -> Number:
        """A map of the language, whose parameter is d."""
        q = self.q

        def rounded(value: Number, factor: int, addend: int, divisor: int) -> Number:
            common = math.gcd(factor, divisor)
            value = self.exact(value, "*", constant(factor // common))
            value = self.exact(value, "+", constant(addend // common))
            return self.quotient(value, divisor // common)

        if function == "decompress":
            return rounded(x, q, 2 ** (d - 1), 2**d)
        if function == "recentre":
            return rounded(x, 2**d, 2**d // 2, 1)
        if function == "mod":
            x = self.reduced(x) if q % d == 0 else self.centred(x)
            x = self.exact(x, "+", constant((d - 1) // 2 - x.low // d * d))
            multiple = self.exact(self.quotient(x, d), "*", constant(d))
            rest = self.let(f"{x.text} - {multiple.text}", 0, d - 1)
            return self.exact(rest, "-", constant((d - 1) // 2))
        if function == "exceeds":
            return self.if_below(x, constant(-(-q >> d)), "0", "1", (0, 1))
        x = self.reduced(x)
        if function == "low_bits":
            multiple = self.exact(self.mapped("high_bits", x, d), "*", constant(d))
            rest = self.let(self.exact(x, "-", multiple).text, -d // 2, q - 1)
            lowered = f"{rest.text} - {constant(q).text}"
            return self.if_below(constant(q // 2), rest, lowered, rest.text, (-d // 2, d // 2))
        if function == "high_bits":
            high, count = rounded(x, 1, d // 2 - 1, d), (q - 1) // d
            return self.if_below(high, constant(count), high.text, "0", (0, count - 1))
        return {
            "compress": lambda: self.low_bits(rounded(x, 2**d, q // 2, q), d),
            "truncate": lambda: self.shifted(x, d),
            "low": lambda: self.low_bits(x, d),
            "power2round": lambda: rounded(x, 1, 2 ** (d - 1) - 1, 2**d),
        }[function]()

    def make_hint(self, z: Number, x: Number, m: int) -> Number:
        before, after = (self.mapped("high_bits", y, m) for y in (x, self.modular(x, "+", z)))
        return self.is_nonzero(self.exact(before, "-", after))

    def use_hint(self, hint: Number, x: Number, m: int) -> Number:
        zero, count = constant(0), (self.q - 1) // m
        step = self.if_below(zero, self.mapped("low_bits", x, m), "1", "-1", (-1, 1))
        step = self.if_below(zero, hint, step.text, "0", (-1, 1))
        high = self.exact(self.mapped("high_bits", x, m), "+", step)
        if count & (count - 1) == 0:
            return self.low_bits(high, count.bit_length() - 1)
        high = self.if_below(high, zero, str(count - 1), high.text, (0, count))
        return self.if_below(high, constant(count), high.text, "0", (0, count - 1))

    def decode_pair(self, x: Number, y: Number) -> Number:
        half = constant((self.q - 1) // 2)
        u, v = (self.absolute(self.exact(self.reduced(z), "-", half)) for z in (x, y))
        return self.if_below(self.exact(u, "+", v), half, "1", "0", (0, 1))

    def _shortened(self, x: Number) -> Number:
        """Barrett's reduction, to below 4q. What is too long for it is folded first."""
        q, width = self.q, self.width
        if x.low < 0:
            x = self.exact(x, "+", constant(-(x.low // q) * q))
        if x.high < 4 * q:
            return x
        dropped = max(0, x.high.bit_length() - width)
        if dropped and (2**dropped >= q or 3 * q >= 2**width):
            high = self.scaled(self.shifted(x, width), 2**width)
            return self._shortened(self.exact(high, "+", self.reduced(self.low_bits(x, width))))
        top = self.shifted(x, dropped)
        estimate = self.shifted(self.exact(top, "*", constant(2 ** (width + dropped) // q)), width)
        return self._less_multiple(x.text, estimate, 3 if dropped else 2)

    def _less_multiple(self, text: str, estimate: Number, most: int) -> Number:
        word = f"(uint{self.width}_t)"
        difference = f"{word}({word}({text}) - {word}{estimate.text} * {word}{self.q}UL)"
        return self.let(difference, 0, most * self.q - 1)

    @staticmethod
    def _bounds(a: Number, sign: str, b: Number) -> tuple[int, int]:
        corners = itertools.product((a.low, a.high), (b.low, b.high))
        ends = [{"+": x + y, "-": x - y, "*": x * y}[sign] for x, y in corners]
        return min(ends), max(ends)
