"""Draws the specs of the survey. Each exports `f`, whose factor `key` may prepare."""

import math
import random
from collections.abc import Callable
from typing import Any

_PRIMES = (17, 97, 193, 257, 769, 3329, 7681, 12289, 18433, 40961, 64513, 65537, 8380417)
_PRIMES_FOR_THREE_WAYS = (37, 109, 433, 2917, 3457, 7681, 12289, 139969, 8380417)
_POWERS_OF_TWO = (2, 16, 128, 256, 1024, 2048, 8192, 2**16, 2**20)
_OTHER_MODULI = (3, 251, 1000, 4093, 4591, 100003, 2**31 - 1)
_LAYOUTS = ("word", "word", "word", "planar", "packed", "bytes")
_NORMS = ("norm_max", "norm_sum", "norm_squared", "weight")
_LARGEST_N = 1024
# Products take seconds to compile, and their C millions of cycles.
_LARGEST_PRODUCT_N = 256


def _ring_with_transform(rng: random.Random, largest: int) -> dict[str, Any]:
    while True:
        n, q = 2 ** rng.randint(2, largest.bit_length() - 1), rng.choice(_PRIMES)
        wrap = rng.choice(("negacyclic", "negacyclic", "cyclic"))
        most_blocks = ((q - 1) & -(q - 1)) // (2 if wrap == "negacyclic" else 1)
        if n <= 4 * most_blocks:
            return {"n": n, "q": q, "wrap": wrap}


def _three_way_ring(rng: random.Random, largest: int) -> dict[str, Any]:
    """Its n has a factor of 3, in its layers or its blocks, or else it is a trinomial's."""
    while True:
        wrap, order = rng.choice(
            (("negacyclic", 2), ("cyclic", 1), ("trinomial", 3), ("trinomial", 3))
        )
        blocks, q = (
            2 ** rng.randint(1, 7) * 3 ** rng.randint(0, 2),
            rng.choice(_PRIMES_FOR_THREE_WAYS),
        )
        n = blocks * rng.randint(1, 4)
        if 4 <= n <= largest and n * order % 3 == 0 and (q - 1) % (order * blocks) == 0:
            return {"n": n, "q": q, "wrap": wrap}


def _lifted_ring(rng: random.Random, largest: int) -> dict[str, Any]:
    n = round(2 ** rng.uniform(2, math.log2(largest)))
    wrap = rng.choice(("negacyclic", "negacyclic", "cyclic", "cyclic", "trinomial", "ntru-prime"))
    q = rng.choice(rng.choice((_POWERS_OF_TWO, _POWERS_OF_TWO, _OTHER_MODULI, _PRIMES)))
    return {"n": n + n % 2 * (wrap == "trinomial"), "q": q, "wrap": wrap, "lift": "auto"}


class _Job:
    """Each public method draws one kind of function, and gives its body."""

    def __init__(self, rng: random.Random, ring: dict[str, Any]) -> None:
        self._rng = rng
        self._n: int = ring["n"]
        self._q: int = ring["q"]
        self._wrap = ring["wrap"]
        self._bits = (self._q - 1).bit_length()
        self.arguments: list[str] = []
        self._has_transform = "lift" not in ring
        self._is_chunked = False
        self.constants: dict[str, list[int]] = {}
        self.prefix = ""
        self.makers: dict[str, str] = {}

    def conversion(self) -> str:
        rng = self._rng
        bound, bits = rng.randint(1, min(127, max(1, self._q // 2 - 1))), rng.randint(1, self._bits)
        match rng.randrange(3):
            case 0 if 2 * bound < self._q:
                small = self._argument(f"small({bound})")
                return f"each({bound}) - {small} as bits({(2 * bound).bit_length()})"
            case 1 if 2**bits <= self._q:
                function = rng.choice(("decompress", "recentre"))
                low = bits if function == "decompress" else rng.randint(0, self._bits - bits)
                return f"{function}({self._argument(f'coeff bits({bits})')}, {low})"
        return self._stored(self._operand())

    def sums(self) -> str:
        return self._stored(self._sum(self._operand, self._rng.randint(1, 4)))

    def rounding(self) -> str:
        return self._rounded(self._sum(self._operand, self._rng.randint(1, 2)))

    def norm(self) -> str:
        kind = self._rng.choice(_NORMS)
        length = self._rng.choice(("", "", "[2]"))
        return f"{kind}({self._sum(lambda: self._operand(length), self._rng.randint(1, 2))})"

    def rotation(self) -> str:
        first = self._operand()
        terms = [self._moved(first)]
        for _ in range(self._rng.choice((0, 0, 1, 2))):
            operand = self._rng.choice((first, first, None)) or self._operand()
            terms.append(self._rng.choice((operand, self._moved(operand))))
        body, *others = dict.fromkeys(terms)
        return body + "".join(f" {self._rng.choice('+-')} {term}" for term in others)

    def short_constant(self) -> str:
        values = [0] * self._n
        for degree in self._rng.sample(range(self._n), self._rng.randint(1, min(self._n, 12))):
            values[degree] = self._rng.choice((1, 1, -1, -1, 3)) % self._q or 1
        self.constants["h"] = values
        return f"h * {self._operand()}"

    def array(self) -> str:
        length = f"[{self._rng.randint(2, 4)}]"
        body = self._sum(lambda: self._operand(length), self._rng.randint(1, 2))
        return self._rng.choice((self._stored, self._rounded, "sum({})".format))(body)

    def product(self) -> str:
        if self._rng.random() < 0.2:
            return f"dot({self._operand('[2]')}, {self._operand('[2]')})"
        return self._followed(f"{self._operand()} * {self._operand()}")

    def sparse_product(self) -> str:
        def sparse() -> str:
            return self._argument(self._sparse_type())

        match self._rng.randrange(6):
            case 0:
                return f"({sparse()} {self._rng.choice('+-')} {sparse()}) * {self._operand()}"
            case 1:
                return f"{sparse()} + {self._operand()}"
        return self._followed(f"{sparse()} * {self._operand()}")

    def transforms(self) -> str:
        def blocks(length: str = "") -> str:
            return self._argument("ntt" + length)

        return self._rng.choice(
            (
                lambda: f"ntt({self._operand()})",
                lambda: f"intt({blocks()})",
                lambda: f"{blocks()} * {blocks()}",
                lambda: f"{blocks()} * {blocks()} + {blocks()}",
                lambda: f"dot({blocks('[3]')}, {blocks('[3]')})",
            )
        )()

    def hints(self) -> str:
        """The maps that take more than a sum."""
        rng, m = self._rng, self._rounding_step()
        match rng.randrange(5):
            case 0 if m:
                return f"low_bits({self._operand()}, {m})" + rng.choice(("", " as signed"))
            case 1 if m:
                return f"make_hint({self._operand()}, {self._operand()}, {m}) as bits(1)"
            case 2 if m:
                hint = self._argument("coeff bits(1)")
                stored = f" as bits({((self._q - 1) // m - 1).bit_length()})"
                return f"use_hint({hint}, {self._operand()}, {m})" + rng.choice(("", stored))
            case 3 if self._n % 16 == 0 and self._q > 2:
                return f"decode_pair({self._sum(self._operand, rng.randint(1, 2))}) as bits(1)"
        return f"exceeds({self._argument(f'coeff bits({self._bits})')}, 0) as bits(1)"

    def with_constant(self) -> str:
        rng, operand = self._rng, self._operand()
        if rng.random() < 0.4:
            return self._stored(
                f"{operand} {rng.choice('+-')} {rng.choice((1, 1, rng.randrange(self._q)))}"
            )
        return self._stored(f"{self._dense_constant()} {rng.choice('+-')} {operand}")

    def elements(self) -> str:
        rng = self._rng
        a, b = self._operand(f"[{rng.randint(2, 3)}]"), self._operand()
        norm = rng.choice(_NORMS)
        return rng.choice(
            (
                f"{a}[1] - {a}[0] + {b}",
                f"[{a}[0] + {b}, {a}[1] - {b}]",
                f"{a} + {b}",
                f"{norm}({a}, {b})",
            )
        )

    def chunks(self) -> str:
        rng = self._rng
        # Blocks have at most four coefficients.
        unit = 24 if self._has_transform and self._n % 3 == 0 else 8
        sizes = [k for k in range(unit, self._n, unit) if self._n % k == 0 and k <= 128]
        self.prefix, self._is_chunked = f"chunk({rng.choice(sizes or [self._n])}) ", True
        if self._has_transform and rng.random() < 0.4:
            a, b, c = (self._argument(rng.choice(("ntt", "ntt words local"))) for _ in range(3))
            return f"{a} * {b} + {c}"
        body = rng.choice((self.conversion, self.sums, self.rounding, self.norm))()
        return body + " local" * (" as " in body and rng.random() < 0.5)

    def other_product(self) -> str:
        rng = self._rng
        match rng.randrange(4):
            case 0:
                return f"{self._operand()}^{rng.choice((2, 3))}"
            case 1:
                return self._followed(f"{self._dense_constant()} * {self._operand()}")
            case 2:
                light = self._argument(f"small(1, weight = {rng.randint(1, self._n)})")
                return self._followed(f"{light} * {self._operand()}")
        return self._rounded(self._followed(f"{self._operand()} * {self._operand()}"))

    def prepared(self) -> str:
        """The prepared factor is the last argument."""
        rng = self._rng
        length = rng.choice(("", "", "[2]"))
        takes_blocks = self._has_transform and rng.random() < 0.3
        other = self._argument("ntt" + length) if takes_blocks else self._operand(length)
        addend = f" + {self._argument('ntt' if takes_blocks else 'coeff')}" * (rng.random() < 0.3)
        factor = self._argument("prepared(key)" + length)
        kind = self._type() + length
        if not length and rng.random() < 0.25:
            kind = self._sparse_type()
        self.makers["key"] = f"(s: {kind}) -> s as prepared"
        return (f"dot({other}, {factor})" if length else f"{other} * {factor}") + addend

    def inverse(self) -> str:
        rng, a = self._rng, self._argument("ntt")
        return rng.choice((f"inv({a})", f"inv({a})", f"inv({a} + {a})", "")) or (
            f"{self._argument('ntt')} * inv({a})"
        )

    def other_transforms(self) -> str:
        rng = self._rng
        if (
            self._n & (self._n - 1) == 0
            and self._n >= 16
            and self._wrap != "trinomial"
            and rng.random() < 0.2
        ):
            self.prefix = f"degree({self._n // 2}) "
            return f"ntt({self._argument('coeff words')}) as words"
        kinds = ("ntt", "ntt words lazy", f"ntt bits({self._bits})", f"signed({self._q // 2}) ntt")
        a = self._argument(rng.choice(kinds))
        return rng.choice(
            (
                lambda: self._moved(a),
                lambda: f"{self._dense_constant()} * {a}",
                lambda: f"{a} * {self._argument('ntt')} as words lazy",
                lambda: f"{a} + {self._argument('ntt')} as words lazy",
                lambda: self._stored(f"{a} + ntt({self._operand()})"),
                lambda: self._rounded(f"intt({a}) + {self._operand()}"),
            )
        )()

    def _dense_constant(self) -> str:
        self.constants["h"] = [self._rng.randrange(1, self._q) for _ in range(self._n)]
        return "h"

    def _sparse_type(self) -> str:
        return f"sparse({round(2 ** self._rng.uniform(0, 8))})"

    def _rounding_step(self) -> int:
        """An even divisor of q - 1 that leaves 2 to 63 steps, or zero if there is none."""
        counts = [c for c in range(2, 64) if self._q > 2 * c and (self._q - 1) % (2 * c) == 0]
        return (self._q - 1) // self._rng.choice(counts) if counts else 0

    def _argument(self, kind: str) -> str:
        name = "abcdefg"[len(self.arguments)]
        self.arguments.append(f"{name}: {kind}")
        return name

    def _operand(self, length: str = "") -> str:
        kind = self._type()
        is_local = self._is_chunked and kind != "coeff" and self._rng.random() < 0.5
        return self._argument(kind + " local" * is_local + length)

    def _type(self) -> str:
        rng = self._rng
        small = f"small({rng.choice((1, 2, 4, rng.randint(1, 127)))})"
        signed = f"signed({rng.randint(1, self._q // 2)})"
        bits = f"coeff bits({rng.randint(1, self._bits)})"
        return rng.choice((*["coeff"] * 5, "coeff words", small, small, signed, bits))

    def _sum(self, operand: Callable[[], str], count: int) -> str:
        rng = self._rng

        def term() -> str:
            factor = rng.choice((1, 1, 1, 1, 2, 3, rng.randrange(1, self._q))) % self._q
            return f"{factor} * " * (factor > 1) + operand()

        body = "-" * (rng.random() < 0.1) + term()
        for _ in range(count - 1):
            body += rng.choice((" + ", " - ")) + term()
        return body + f" + each({rng.randrange(self._q)})" * (rng.random() < 0.15)

    def _moved(self, operand: str) -> str:
        if self._wrap in ("negacyclic", "cyclic") and self._rng.random() < 0.3:
            units = [k for k in range(3, 2 * self._n, 2) if math.gcd(k, self._n) == 1]
            return f"automorphism({operand}, {self._rng.choice((-1, self._rng.choice(units)))})"
        return f"rotate({operand}, {self._rng.choice((1, self._rng.randrange(1, self._n)))})"

    def _followed(self, product: str) -> str:
        return f"{product} + {self._operand()}" if self._rng.random() < 0.3 else product

    def _stored(self, body: str) -> str:
        forms = ("", "", "", " as words", " as signed", f" as bits({self._bits})")
        return body + self._rng.choice(forms)

    def _rounded(self, body: str) -> str:
        rng = self._rng
        d = rng.randint(1, self._q.bit_length() - 1)
        m = rng.choice((2, 3, 3, 16, 100))
        forms = [
            (f"compress({body}, {d})", f"bits({d})"),
            (f"truncate({body}, {d})", f"bits({max(1, self._bits - d)})"),
            (f"low({body}, {d})", f"bits({d})"),
            (f"nonzero({body})", "bits(1)"),
            (f"mod({body}, {m})", f"small({m // 2})"),
            (f"power2round({body}, {d})", f"bits({self._bits - d + 1})"),
        ]
        if step := self._rounding_step():
            bits = ((self._q - 1) // step - 1).bit_length()
            forms.append((f"high_bits({body}, {step})", f"bits({bits})"))
        call, narrow = rng.choice(forms)
        return f"{call} as {narrow}" if rng.random() < 0.6 else call


_COMMON = (_Job.conversion, _Job.sums, _Job.rounding, _Job.norm, _Job.rotation, _Job.array)
_CHEAP = (*_COMMON, _Job.hints, _Job.with_constant, _Job.elements, _Job.chunks)
_PRODUCTS = (
    _Job.short_constant,
    _Job.product,
    _Job.sparse_product,
    _Job.other_product,
    _Job.prepared,
)
_ON_BLOCKS = (_Job.transforms, _Job.other_transforms, _Job.inverse)


def draw_job(seed: int, number: int) -> dict[str, Any]:
    rng = random.Random(f"survey {seed} {number}")
    kinds = _CHEAP + _PRODUCTS + _ON_BLOCKS + _COMMON
    kind = kinds[number % len(kinds)]
    rings = [_ring_with_transform, _ring_with_transform, _three_way_ring]
    draw_ring = rng.choice(rings + [_lifted_ring] * 3 * (kind not in _ON_BLOCKS))
    ring = draw_ring(rng, _LARGEST_N if kind in _CHEAP else _LARGEST_PRODUCT_N)
    job = _Job(rng, ring)
    body = kind(job)
    functions = {"f": f"{job.prefix}({', '.join(job.arguments)}) -> {body}"} | job.makers
    keys = {"layout": rng.choice(_LAYOUTS), "exports": ["f"]}
    return ring | keys | {"functions": functions, "constants": job.constants}
