"""C for transforms, and for products and inverses of their blocks."""

from nttc.reference import Ring
from survey.arrays import Array, Place
from survey.products import temporary
from survey.scalars import Number, Scalars, constant

Factor = tuple[Number, Number]
"""A number that is known beforehand, with its companion for Shoup's product."""
Block = list[Number]


class Factors:
    """A table in RAM, for Shoup's products."""

    def __init__(self, code: Scalars, values: list[int]) -> None:
        self._code, self._name = code, code.name("w")
        rows = ", ".join(f"{{{value}U, {code.companion(value)}U}}" for value in values)
        code.tables.append(f"static const uint{code.width}_t {self._name}[][2] = {{{rows}}};")

    def row(self, index: str) -> Factor:
        code, row = self._code, f"{self._name}[{index}]"
        return code.let(f"{row}[0]", 0, code.q - 1), code.let(f"{row}[1]", 0, 2**code.width - 1)


def transform(code: Scalars, ring: Ring, values: Array, *, inverse: bool) -> None:
    """In place, a layer at a time. The inverse does not scale its values."""
    q, layers, parts = ring.q, [], 1
    while (size := len(ring.points) // parts) > 1:
        splits_trinomial = ring.wrap == "trinomial" and parts == 1
        ways = 3 if size % 3 == 0 and not splits_trinomial else 2
        roots = [pow(point, size // ways, q) for point in ring.points[:: size // ways]]
        factors = [roots[::ways]]
        if ways == 3:
            factors.append([root * root % q for root in roots[::ways]])
        if inverse:
            factors = [
                [pow(2 * x - 1 if splits_trinomial else x, -1, q) for x in f] for f in factors
            ]
        if ways == 3:
            factors.append(
                [b * pow(a, -1, q) % q for a, b in zip(roots[::3], roots[1::3], strict=True)]
            )
        layers.append((parts, ways, splits_trinomial, factors))
        parts *= ways
    for parts, ways, splits_trinomial, factors in reversed(layers) if inverse else layers:
        length, tables = ring.n // parts, [Factors(code, each) for each in factors]
        offsets = range(0, length, length // ways)
        with code.loop(0, parts) as part:
            twiddles = [table.row(part) for table in tables]
            with code.loop(f"{length} * {part}", f"{length} * {part} + {offsets.step}") as i:
                column = [values.load(code, Place(i, offset)) for offset in offsets]
                results = (_merge if inverse else _split)(code, column, twiddles, splits_trinomial)
                for offset, value in zip(offsets, results, strict=True):
                    values.store(code, Place(i, offset), code.reduced(value), [])


def _total(code: Scalars, first: Number, signs: str, *others: Number) -> Number:
    for sign, other in zip(signs, others, strict=True):
        first = code.exact(first, sign, other)
    return first


def _times(code: Scalars, value: Number, factor: Factor) -> Number:
    raised = code.exact(value, "+", constant(-(value.low // code.q) * code.q))
    return code.reduced(code.times(raised, *factor))


def _split(code: Scalars, column: Block, twiddles: list[Factor], is_trinomial: bool) -> Block:
    x, y = column[0], _times(code, column[1], twiddles[0])
    if len(column) == 2:
        minuend = code.exact(x, "+", column[1]) if is_trinomial else x
        return [code.exact(x, "+", y), code.exact(minuend, "-", y)]
    z = _times(code, column[2], twiddles[1])
    turned = _times(code, code.exact(y, "-", z), twiddles[2])
    return [
        _total(code, x, "++", y, z),
        _total(code, x, "-+", z, turned),
        _total(code, x, "--", y, turned),
    ]


def _merge(code: Scalars, column: Block, twiddles: list[Factor], is_trinomial: bool) -> Block:
    if len(column) == 2:
        total = code.exact(column[0], "+", column[1])
        y = _times(code, code.exact(column[0], "-", column[1]), twiddles[0])
        return [code.exact(total, "-", y), code.exact(y, "+", y)] if is_trinomial else [total, y]
    x, y, z = column
    turned = _times(code, code.exact(z, "-", y), twiddles[2])
    return [
        _total(code, x, "++", y, z),
        _times(code, _total(code, x, "-+", y, turned), twiddles[0]),
        _times(code, _total(code, x, "--", z, turned), twiddles[1]),
    ]


def block_product(code: Scalars, a: Block, b: Block, degree: int, point: Factor) -> Number:
    """One coefficient of a product modulo x^len(a) - point."""
    sums = [constant(0), constant(0)]
    for i, x in enumerate(a):
        term = code.modular(x, "*", b[degree - i])
        sums[i > degree] = code.modular(sums[i > degree], "+", term)
    if degree == len(a) - 1:
        return sums[0]
    return code.modular(sums[0], "+", code.times(sums[1], *point))


def _adjugate(code: Scalars, a: Block, point: Factor) -> tuple[Block, Number]:
    """For up to four coefficients: a block whose product with `a` is a number, and that number."""

    def product(x: Block, y: Block, degree: int) -> Number:
        return code.reduced(block_product(code, x, y, degree, point))

    if len(a) == 3:
        wrapped = _times(code, a[2], point)
        minors = (a[0], a[0], a[1], wrapped), (a[2], wrapped, a[0], a[1]), (a[1], a[1], a[0], a[2])
        other = [
            code.reduced(code.modular(code.exact(w, "*", x), "-", code.exact(y, "*", z)))
            for w, x, y, z in minors
        ]
        return other, product(a, other, 0)
    mirrored = [code.exact(constant(code.q), "-", x) if i % 2 else x for i, x in enumerate(a)]
    even = [product(a, mirrored, degree) for degree in range(0, len(a), 2)]
    if len(even) == 1:
        return mirrored, even[0]
    half, norm = _adjugate(code, even, point)
    return [product(mirrored[i % 2 :: 2], half, i // 2) for i in range(len(a))], norm


def invert(code: Scalars, ring: Ring, values: Array) -> None:
    """In place. All blocks share one exponentiation, by Montgomery's trick."""
    q, size, count = ring.q, ring.block, len(ring.points)
    units, before = (temporary(code, count, 0, q - 1) for _ in range(2))
    table = Factors(code, ring.points) if size > 1 else None

    def times(a: Number, b: Number) -> Number:
        return code.reduced(code.exact(a, "*", b))

    total = code.let("1", 0, q - 1)
    with code.loop(0, count) as i:
        block = [values.load(code, Place(i, at, size)) for at in range(size)]
        other, norm = _adjugate(code, block, table.row(i)) if table else ([], block[0])
        for at, value in enumerate(other):
            values.store(code, Place(i, at, size), value, [])
        unit = code.if_below(constant(0), norm, norm.text, "1", (0, q - 1))
        earlier = code.if_below(constant(0), norm, total.text, "0", (0, q - 1))
        units.store(code, Place(i), unit, [])
        before.store(code, Place(i), earlier, [])
        code.lines.append(f"{total.text} = {times(total, unit).text};")

    rest = code.let(total.text, 0, q - 1)
    with code.loop(2, (q - 2).bit_length() + 1) as bit:
        code.lines.append(f"{rest.text} = {times(rest, rest).text};")
        code.lines.append(f"if ({constant(q - 2).text} >> ({(q - 2).bit_length()} - {bit}) & 1) {{")
        code.lines.append(f"{rest.text} = {times(rest, total).text}; }}")

    with code.loop(0, count) as step:
        i = f"{count - 1} - {step}"
        inverse = times(rest, before.load(code, Place(i)))
        code.lines.append(f"{rest.text} = {times(rest, units.load(code, Place(i))).text};")
        for place in (Place(i, at, size) for at in range(size)):
            values.store(
                code, place, times(inverse, values.load(code, place)) if table else inverse, []
            )
