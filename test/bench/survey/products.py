"""C for products without a transform, on plain arrays."""

from nttc.reference import Ring
from nttc.reference.functions import MINUS
from survey.arrays import Array, Place
from survey.scalars import Number, Scalars, type_for, width_for


def temporary(code: Scalars, length: int, low: int, high: int, *, zeroed: bool = False) -> Array:
    array = Array(code.name("t"), low, high, width_for(low, high))
    code.lines.append(f"{type_for(low, high)} {array.pointer}[{length}]{' = {0}' * zeroed};")
    return array


def table(code: Scalars, values: list[int]) -> Array:
    low, high, name = min(values), max(values), code.name("c")
    code.tables.append(f"static const {type_for(low, high)} {name}[] = {{{str(values)[1:-1]}}};")
    return Array(name, low, high, width_for(low, high))


def _sums(code: Scalars, length: int, most: int, *, zeroed: bool = False) -> Array:
    """For sums of magnitude at most `most`."""
    if code.wraps and 2 * most >= code.q:
        return temporary(code, length, 0, 2**code.width - 1, zeroed=zeroed)
    return temporary(code, length, -most, most, zeroed=zeroed)


def _magnitude(values: Array | Number) -> int:
    return max(-values.low, values.high)


def schoolbook(code: Scalars, n: int, a: Array, b: Array) -> Array:
    """The 2n - 1 coefficients of the plain product, each summed in a variable."""
    most = _magnitude(a) * _magnitude(b)
    reduces = n * most >= 2**60
    sums = _sums(code, 2 * n - 1, n * (code.q if reduces else most))
    with code.loop(0, 2 * n - 1) as degree:
        total = code.let("0", sums.low, sums.high)
        first, end = f"{degree} < {n} ? 0 : {degree} - {n - 1}", f"{degree} < {n} ? {degree} + 1"
        with code.loop(first, code.let(f"{end} : {n}", -1, 2**14).text) as i:
            term = code.modular(a.load(code, Place(i)), "*", b.load(code, Place(f"{degree} - {i}")))
            code.lines.append(f"{total.text} += {(code.reduced(term) if reduces else term).text};")
        code.lines.append(f"{sums.at(degree)} = {total.text};")
    return sums


def sparse(
    code: Scalars, ring: Ring, factors: list[tuple[str, int, int]], other: Array | None
) -> tuple[Array, int]:
    """The sum of `factors`, each a pointer to terms, their count and a sign, times `other` or 1.

    Gives the coefficients, and how many there are: 2n - 1 where they are still to be folded.
    """
    n, wrapped_sign = ring.n, {"cyclic": 1, "negacyclic": -1}.get(ring.wrap)
    length = n if wrapped_sign or not other else 2 * n - 1
    most = sum(count for _, count, _ in factors) * (_magnitude(other) if other else 1)
    sums = _sums(code, length, most, zeroed=True)

    def add(degree: str, sign: int) -> None:
        if not other:
            code.lines.append(f"{sums.at(degree)} += {sign};")
            return
        runs = [("0", f"{n}", degree, sign)]
        if wrapped_sign:
            turn = f"{n} - {degree}"
            runs = [
                ("0", turn, degree, sign),
                (turn, f"{n}", f"{degree} - {n}", sign * wrapped_sign),
            ]
        for start, end, shift, each in runs:
            with code.loop(start, end) as i:
                code.lines.append(f"{sums.at(f'{i} + {shift}')} {'-+'[each > 0]}= {other.at(i)};")

    for pointer, count, sign in factors:
        with code.loop(0, count) as number:
            term = f"((uint16_t *){pointer})[{number}]"
            degree = code.let(f"{term} & {MINUS - 1}", -1, 2**14).text
            code.lines.append(f"if ({term} & {MINUS}U) {{")
            add(degree, -sign)
            code.lines.append("} else {")
            add(degree, sign)
            code.lines.append("}")
    return sums, length
