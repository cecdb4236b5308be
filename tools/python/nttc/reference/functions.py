"""The meaning of functions: a spec's own, and the kernels of a scheme."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nttc.reference.language import Call, Expression, calls_in, parse
from nttc.reference.ring import Ring


@dataclass(frozen=True)
class Polynomial:
    domain: str
    values: Sequence[int]
    """Not always reduced: the maps that take bits need an argument as it is stored."""


Value = Polynomial | int
"""A number has no domain until it meets a polynomial."""


class Definition:
    """A function as it is written: "(a: ntt, e: small(54)) -> a * ntt(e)".

    `constants` holds the transforms that the text may name.
    """

    def __init__(self, text: str, constants: Mapping[str, Sequence[int]] | None = None) -> None:
        function = parse(text)
        self.parameters = function.parameters
        self.body = function.body
        self.result = function.result
        self.chunk = function.chunk
        self.constants = constants or {}

    @property
    def rounds(self) -> bool:
        """Whether it has thresholds, at which a result jumps."""
        return not calls_in(self.body) <= _RING_OPERATIONS.keys()

    def result_length(self, n: int) -> int:
        return n // 2 if "decode_pair" in calls_in(self.body) else n

    def evaluate(self, ring: Ring, arguments: Sequence[Sequence[int]]) -> list[int]:
        """The whole result, of all chunks, in [0, q)."""
        names: dict[str, Value] = {
            name: Polynomial("ntt", values) for name, values in self.constants.items()
        }
        for parameter, values in zip(self.parameters, arguments, strict=True):
            names[parameter.name] = Polynomial(parameter.domain, values)

        def visit(node: Expression) -> Value:
            match node:
                case int():
                    return node
                case str() if node in names:
                    return names[node]
                case Call(function, operands) if function in _OPERATIONS:
                    return _OPERATIONS[function](ring, *map(visit, operands))
            raise ValueError(f"the reference cannot evaluate {node}")

        return [value % ring.q for value in _polynomial(ring, visit(self.body)).values]


def _polynomial(ring: Ring, value: Value, domain: str = "coeff") -> Polynomial:
    """A number becomes the constant polynomial, in `domain`."""
    if isinstance(value, Polynomial):
        return value
    constant = [value % ring.q] + [0] * (ring.n - 1)
    return Polynomial(domain, ring.ntt(constant) if domain == "ntt" else constant)


def _add(ring: Ring, a: Value, b: Value) -> Value:
    if isinstance(a, int) and isinstance(b, int):
        return a + b
    domain = next(value.domain for value in (a, b) if isinstance(value, Polynomial))
    return Polynomial(domain, ring.add(*(_polynomial(ring, x, domain).values for x in (a, b))))


def _multiply(ring: Ring, a: Value, b: Value) -> Value:
    if isinstance(b, int):
        if isinstance(a, int):
            return a * b
        return Polynomial(a.domain, [value * b for value in a.values])
    if isinstance(a, int):
        return _multiply(ring, b, a)
    product = ring.mul_ntt if a.domain == "ntt" else ring.multiply
    return Polynomial(a.domain, product(a.values, b.values))


def _ntt(ring: Ring, a: Value) -> Value:
    return Polynomial("ntt", ring.ntt(_polynomial(ring, a).values))


def _intt(ring: Ring, a: Value) -> Value:
    return Polynomial("coeff", ring.intt(_polynomial(ring, a, "ntt").values))


def _map(rule: Callable[[int, int, int], int]) -> Callable[..., Value]:
    """Applies `rule(value, 2^d, q)` to each value."""

    def apply(ring: Ring, operand: Value, d: int = 0) -> Value:
        a = _polynomial(ring, operand)
        return Polynomial(a.domain, [rule(value, 2**d, ring.q) % ring.q for value in a.values])

    return apply


def _round(numerator: int, denominator: int) -> int:
    """Halves go up."""
    return (2 * numerator + denominator) // (2 * denominator)


def _decode_pair(ring: Ring, operand: Value) -> Value:
    a, half = _polynomial(ring, operand), (ring.q - 1) // 2
    distances = [abs(value % ring.q - half) for value in a.values]
    pairs = zip(distances[: ring.n // 2], distances[ring.n // 2 :], strict=True)
    return Polynomial(a.domain, [int(x + y < half) for x, y in pairs])


_RING_OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": _add,
    "-": lambda ring, a, b: _add(ring, a, _multiply(ring, b, -1)),
    "*": _multiply,
    "ntt": _ntt,
    "intt": _intt,
}
_OPERATIONS = _RING_OPERATIONS | {
    "compress": _map(lambda x, step, q: _round(x % q * step, q) % step),
    "decompress": _map(lambda y, step, q: _round(y * q, step)),
    "truncate": _map(lambda x, step, q: x % q // step),
    "recentre": _map(lambda y, step, q: y * step + step // 2),
    "exceeds": _map(lambda y, step, q: int(y * step >= q)),
    "decode_pair": _decode_pair,
}
