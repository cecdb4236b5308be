"""Writes a function of a spec as the C that a firmware engineer would write for it.

That C has one loop for each step, on the narrowest types, with shifts that are constants, Barrett's
and Shoup's reductions, and lazy sums. It assumes that its result overlaps no argument, and wipes
nothing. It knows the forms that `jobs.py` draws.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from nttc.kernel_call import KernelCall
from nttc.reference.functions import LARGEST_NORM
from nttc.reference.language import NORMS, Call, Expression, Storage, calls_in
from survey import products, transforms
from survey.arrays import Array, Place
from survey.forms import Forms, numbers_in
from survey.scalars import Number, Scalars, constant

_LARGEST_SCHOOLBOOK = 64
"""Beyond this, a ring's own transform is faster."""

Summands = tuple[tuple[int, int], ...]
"""How far each source lies from its result, and its factor."""


@dataclass(frozen=True)
class _Moved:
    """The values of `source` times x^`shift`, modulo the ring's polynomial."""

    source: Array
    summands: tuple[Summands, ...]


def _adds_number(node: Expression) -> bool:
    if not isinstance(node, Call):
        return False
    has_number = node.function in "+-" and any(isinstance(x, int) for x in node.operands)
    return has_number or any(map(_adds_number, node.operands))


def plain_programs(kernel: KernelCall, branches: bool) -> Iterator[str]:
    """Programs with the function `plain`, one for each way to multiply that may be the fastest."""
    spec = kernel.library.spec
    ways = [False] if spec.lift else [True, False][: 1 + (spec.n <= _LARGEST_SCHOOLBOOK)]
    yield from dict.fromkeys(
        _Writer(kernel, by_transform, branches).program() for by_transform in ways
    )


class _Writer:
    def __init__(self, kernel: KernelCall, by_transform: bool, branches: bool) -> None:
        self._kernel = kernel
        self._spec = kernel.library.spec
        self._n, self._q, self._ring = self._spec.n, self._spec.q, self._spec.ring
        self._code = Scalars(self._q, branches)
        self._count = kernel.definition.chunk or kernel.definition.result_length(self._n)
        """The values that one call computes."""
        if kernel.definition.result.kind == "number":
            self._count = kernel.definition.chunk or self._n
        self._forms = Forms(kernel, by_transform)
        self._parameters = {each.name: each for each in kernel.definition.parameters}
        self._leaves: dict[Expression, Array | _Moved] = {}
        self._known: dict[tuple[Expression, Place], Number] = {}
        self._row = 0
        """An index that the current loop covers."""
        self._tables: dict[tuple[int, ...], transforms.Factors] = {}

    def program(self) -> str:
        body, result = self._kernel.definition.body, self._kernel.definition.result
        if isinstance(body, Call) and body.function in NORMS:
            self._norm(
                body.function, [x for each in body.operands for x in self._forms.elements(each)]
            )
        else:
            low = -1 if result.kind in ("small", "signed") else 0
            high = 2 ** self._kernel.bits(result) - 1 if result.lazy else self._q - 1
            for number, element in enumerate(self._forms.elements(body)):
                self._compute(element, self._array("r", result, number, low, high))
        pointers = ", ".join(f"uint8_t *restrict {name}" for name in ("r", *self._parameters))
        pointers += ", uint8_t chunk" * bool(self._kernel.definition.chunk)
        lines = ["#include <stdint.h>", *self._code.tables, f"void plain({pointers}) {{"]
        lines += [*self._code.lines, "}", ""]
        return "\n".join(lines)

    def _array(self, name: str, storage: Storage, element: int, low: int, high: int) -> Array:
        bits = self._kernel.bits(storage)
        plane = self._n if storage.kind == "poly" and self._spec.layout == "planar" else 0
        start = f"{name} + {element * self._kernel.byte_count(storage)}"
        if not storage.local:
            start += self._chunk_offset(self._count * (8 if plane else bits) // 8)
        return Array(f"({start})", low, high, bits, plane)

    def _chunk_offset(self, size: int) -> str:
        return f" + chunk * {size}U" if self._kernel.definition.chunk else ""

    # Steps: what needs loops of its own.

    def _leaves_of(self, node: Expression) -> list[Array | _Moved]:
        """Writes the steps that must come before a loop over the values of `node`."""
        if not isinstance(node, Call):
            return []
        if node not in self._leaves and (leaf := self._step(node)):
            self._leaves[node] = leaf
        if node in self._leaves:
            return [self._leaves[node]]
        return [leaf for each in node.operands for leaf in self._leaves_of(each)]

    def _step(self, node: Call, target: Array | None = None) -> Array | _Moved | None:
        code, n = self._code, self._n
        if factors := self._forms.sparse_factors(node):
            return products.sparse(code, self._ring, factors, None)[0]
        match node:
            case Call("]", (str(name), int(element))):
                parameter = self._parameters[name]
                return self._array(
                    name, parameter.storage, element, *self._kernel.bounds(parameter)
                )
            case Call("table" | "table ntt", _):
                table = products.table(code, numbers_in(node))
                return replace(table, pointer=f"({table.pointer}{self._chunk_offset(self._count)})")
            case Call("automorphism", (operand, int(power))) if self._forms.is_transform(node):
                return self._permuted(self._addressable(operand), power, target)
            case Call("rotate", (operand, int(shift))):
                return self._moved(self._addressable(operand), n, shift)
            case Call("automorphism", (operand, int(power))):
                return self._automorphism(self._addressable(operand), power, target)
            case Call("ntt" | "intt" | "inv" as kind, (operand,)):
                values = target if target and target.is_plain else None
                values = values or products.temporary(code, n, 0, self._q - 1)
                scale = pow(len(self._ring.points), -1, self._q) if kind == "intt" else 1
                self._sweep_into(Call("*", (scale, operand)), values)
                if kind == "inv":
                    transforms.invert(code, self._ring, values)
                else:
                    transforms.transform(code, self._ring, values, inverse=kind == "intt")
                return values
            case Call("*", (Call() as a, Call() as b)) if not self._forms.is_transform(node):
                return self._product(a, b)
        return None

    def _product(self, a: Call, b: Call) -> _Moved:
        code, n = self._code, self._n
        if factors := self._forms.sparse_factors(a):
            sums, length = products.sparse(code, self._ring, factors, self._plain(b))
            return self._moved(sums, length, 0)
        return self._moved(
            products.schoolbook(code, n, self._plain(a), self._plain(b)), 2 * n - 1, 0
        )

    def _addressable(self, node: Expression, *, plain: bool = False) -> Array:
        """Its values, where a loop may start at any of them."""
        self._leaves_of(node)
        high = self._q - 1
        if isinstance(array := self._leaves.get(node), Array):
            if array.is_plain or (array.period == 1 and not plain):
                return array
            high = min(high, array.high)
        copy = products.temporary(self._code, self._n, 0, high)
        self._sweep_into(node, copy)
        self._leaves[node] = copy
        return copy

    def _plain(self, node: Expression) -> Array:
        return self._addressable(node, plain=True)

    def _moved(self, source: Array, length: int, shift: int) -> _Moved:
        summands: list[list[tuple[int, int]]] = [[] for _ in range(self._n)]
        for index in range(length):
            for row, factor in self._power_of_x(index + shift).items():
                summands[row].append((index - row, factor))
        return _Moved(source, tuple(map(tuple, summands)))

    def _power_of_x(self, degree: int) -> dict[int, int]:
        """Its coefficients that are not zero."""
        if degree < self._n:
            return {degree: 1}
        total: dict[int, int] = {}
        for power, sign in self._ring.top_power.items():
            for row, factor in self._power_of_x(degree - self._n + power).items():
                total[row] = total.get(row, 0) + sign * factor
        return {row: factor for row, factor in total.items() if factor}

    def _addressable_target(self, target: Array | None) -> Array:
        if target and target.period == 1:
            return target
        return products.temporary(self._code, self._n, 0, self._q - 1)

    def _permuted(self, source: Array, power: int, target: Array | None) -> Array:
        """The automorphism of a transform whose blocks are single values."""
        code, points, target = self._code, self._ring.points, self._addressable_target(target)
        places = products.table(code, [points.index(pow(x, power, self._q)) for x in points])
        with code.loop(0, self._n) as i:
            target.store(code, Place(i), code.reduced(source.load(code, Place(places.at(i)))), [])
        return target

    def _automorphism(self, source: Array, power: int, target: Array | None) -> Array:
        code, n, target = self._code, self._n, self._addressable_target(target)
        order = n if self._ring.wrap == "cyclic" else 2 * n
        degree = code.let("0", 0, 2 * order).text
        with code.loop(0, n) as i:
            value = source.load(code, Place(i))
            if order != n:
                code.lines.append(f"if ({degree} >= {n}) {{")
                negative = code.reduced(code.modular(constant(0), "-", value))
                target.store(code, Place(degree, -n), negative, [])
                code.lines.append("} else")
            code.lines.append("{")
            target.store(code, Place(degree), code.reduced(value), [])
            code.lines.append(f"}} {degree} += {power % order};")
            code.lines.append(f"if ({degree} >= {order}) {degree} -= {order};")
        return target

    def _compute(self, node: Expression, target: Array) -> None:
        """A step leaves its values in the result, if it can."""
        if isinstance(node, Call) and (leaf := self._step(node, None if target.low else target)):
            self._leaves[node] = leaf
        if self._leaves.get(node) is not target:
            self._sweep_into(node, target)

    # Sweeps: one loop for all that is done to each value.

    def _sweep_into(self, node: Expression, target: Array) -> None:
        if target.period != 1 and any(isinstance(x, _Moved) for x in self._leaves_of(node)):
            self._addressable(node)
        parts: list[str] = []

        def store(place: Place, value: Number) -> None:
            if target.low:
                value = self._code.centred(value)
            elif value.low < 0 or value.high > target.high:
                value = self._code.reduced(value)
            target.store(self._code, place, value, parts)

        self._sweep(node, store, target.period)
        target.flush(self._code, Place(offset=self._count), parts)

    def _sweep(self, node: Expression, use: Callable[[Place, Number], None], period: int) -> None:
        code = self._code
        if any(isinstance(leaf, _Moved) for leaf in self._leaves_of(node)):
            self._unpack(node)
        leaves = self._leaves_of(node)
        multiplies_blocks = self._forms.is_transform(node) and "*" in calls_in(node)
        block = self._ring.block if multiplies_blocks else 1
        group = math.lcm(period, block, *(x.period for x in leaves if isinstance(x, Array)))

        def body(first: Place, count: int) -> None:
            self._known.clear()
            for at in range(count):
                use(first.plus(at), self._value(node, first.plus(at)))

        moved = [leaf.summands for leaf in leaves if isinstance(leaf, _Moved)]
        # A number is added to the first value alone, so its group stands before the loop.
        peeled = group * _adds_number(node)
        runs = itertools.groupby(
            range(self._count), lambda i: [i < peeled, *(each[i] for each in moved)]
        )
        for _, run in runs:
            rows = list(run)
            self._row, whole = rows[0], len(rows) // group * (rows[0] >= peeled)
            with code.loop(0, whole) as i:
                body(Place(i, rows[0], group), group)
            body(Place(offset=rows[0] + whole * group), len(rows) - whole * group)

    def _unpack(self, node: Expression) -> None:
        if isinstance(self._leaves.get(node), Array):
            self._addressable(node)
        elif isinstance(node, Call) and node not in self._leaves:
            for operand in node.operands:
                self._unpack(operand)

    def _norm(self, kind: str, operands: list[Expression]) -> None:
        code, count = self._code, self._count * len(operands)
        declaration, name = len(code.lines), code.name("norm")
        code.lines.append("")
        largest, most = constant(LARGEST_NORM), 0

        def add(_: Place, value: Number) -> None:
            nonlocal most
            term = code.is_nonzero(value) if kind == "weight" else code.magnitude(value)
            if kind == "norm_squared":
                term = code.exact(term, "*", term)
            if term.high * count >= 2**64:
                term = code.if_below(term, largest, term.text, largest.text, (0, LARGEST_NORM))
            most = max(most, term.high * (1 if kind == "norm_max" else count))
            code.lines[declaration] = f"{Number(name, 0, most).type} {name} = 0;"
            if kind == "norm_max":
                larger = code.if_below(Number(name, 0, most), term, term.text, name, (0, most))
                code.lines.append(f"{name} = {larger.text};")
            else:
                code.lines.append(f"{name} += {term.text};")

        for operand in operands:
            self._sweep(operand, add, 1)
        code.lines.append(f"*(uint32_t *)r = {name} > {LARGEST_NORM}U ? {LARGEST_NORM}U : {name};")

    # Values.

    def _value(self, node: Expression, place: Place) -> Number:
        if (node, place) not in self._known:
            self._known[node, place] = self._evaluate(node, place)
        return self._known[node, place]

    def _evaluate(self, node: Expression, place: Place) -> Number:
        code = self._code
        match self._leaves.get(node, node):
            case Array() as array:
                return array.load(code, place)
            case _Moved(source, summands):
                total = constant(0)
                for distance, factor in summands[self._row]:
                    term = code.scaled(source.load(code, place.plus(distance)), abs(factor))
                    total = code.modular(total, "-+"[factor > 0], term)
                return total
            case int(value):
                return constant(value % self._q if place == Place() else 0)
            case Call("each", (int(value),)):
                return constant(value % self._q)
            case Call("*", (int(factor), operand)):
                return code.scaled(self._value(operand, place), factor)
            case Call("*", (a, b)):
                return self._block_product(a, b, place)
            case Call("+" | "-" as sign, (a, b)):
                return code.modular(self._value(a, place), sign, self._value(b, place))
            case Call("make_hint", (z, x, int(m))):
                return code.make_hint(self._value(z, place), self._value(x, place), m)
            case Call("use_hint", (hint, x, int(m))):
                return code.use_hint(self._value(hint, place), self._value(x, place), m)
            case Call("decode_pair", (x,)):
                other = place.plus(self._n // 2)
                return code.decode_pair(self._value(x, place), self._value(x, other))
            case Call(function, (operand, int(parameter))):
                return code.mapped(function, self._value(operand, place), parameter)
            case Call("nonzero", (operand,)):
                return code.is_nonzero(self._value(operand, place))
        raise ValueError(f"no plain C is known for {node}")

    def _block_product(self, a: Expression, b: Expression, place: Place) -> Number:
        block = self._ring.block
        if block == 1 and isinstance(a, Call) and a.function == "table ntt":
            return self._code.times(self._value(b, place), *self._factor(numbers_in(a), place))
        degree = place.offset % block
        start = place.plus(-degree)
        x, y = ([self._value(each, start.plus(i)) for i in range(block)] for each in (a, b))
        wraps = degree < block - 1
        point = self._factor(self._ring.points, start) if wraps else (constant(0), constant(0))
        return transforms.block_product(self._code, x, y, degree, point)

    def _factor(self, values: list[int], start: Place) -> transforms.Factor:
        """The one of `values` that belongs to the block at `start`."""
        block = self._ring.block
        row = Place(start.variable, start.offset // block, start.stride // block)
        if tuple(values) not in self._tables:
            self._tables[*values] = transforms.Factors(self._code, values)
        return self._tables[*values].row(f"{row}{self._chunk_offset(self._count // block)}")
