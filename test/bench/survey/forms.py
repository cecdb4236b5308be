"""Rewrites a function's body into the few forms for which `plain_c.py` has loops."""

import functools

from nttc.kernel_call import KernelCall
from nttc.reference.language import Call, Expression, Parameter

_MOST_ROTATIONS = 12
"""A product with a constant of so many terms is a sum of rotations."""


def _total(terms: list[Expression]) -> Expression:
    return functools.reduce(lambda a, b: Call("+", (a, b)), terms)


class Forms:
    """It adds the calls "table" and "table ntt", whose operands are the values of a constant."""

    def __init__(self, kernel: KernelCall, by_transform: bool) -> None:
        self._spec, self._by_transform = kernel.library.spec, by_transform
        self._parameters = {each.name: each for each in kernel.definition.parameters}

    def elements(self, node: Expression) -> list[Expression]:
        """One expression, or one for each element of an array."""
        match node:
            case int():
                return [node]
            case str() if node in self._parameters:
                return [Call("]", (node, i)) for i in range(self._parameters[node].count)]
            case str():
                return [Call("table", tuple(x % self._spec.q for x in self._spec.constants[node]))]
            case Call("[", operands):
                return [x for each in operands for x in self.elements(each)]
            case Call("]", (array, int(number))):
                return [self.elements(array)[number]]
            case Call("^", (base, int(exponent))):
                return self.elements(
                    functools.reduce(lambda a, b: Call("*", (a, b)), [base] * exponent)
                )
            case Call("dot", operands):
                return self.elements(Call("sum", (Call("*", operands),)))
            case Call("sum", (array,)):
                terms = self.elements(array)
                blocks = [
                    x.operands[0] for x in terms if isinstance(x, Call) and x.function == "intt"
                ]
                return [
                    Call("intt", (_total(blocks),)) if len(blocks) == len(terms) else _total(terms)
                ]
        columns = [self.elements(each) for each in node.operands]
        rows = range(max(map(len, columns)))
        return [
            self._rewritten(Call(node.function, tuple(c[i % len(c)] for c in columns)))
            for i in rows
        ]

    def parameter(self, node: Expression) -> Parameter | None:
        if isinstance(node, Call) and node.function == "]":
            return self._parameters[str(node.operands[0])]
        return None

    def is_transform(self, node: Expression) -> bool:
        if parameter := self.parameter(node):
            return parameter.domain == "ntt"
        if not isinstance(node, Call) or node.function == "intt":
            return False
        return node.function in ("ntt", "table ntt") or any(map(self.is_transform, node.operands))

    def sparse_factors(self, node: Expression, sign: int = 1) -> list[tuple[str, int, int]]:
        """Empty unless it is a sum of sparse arguments."""
        if (parameter := self.parameter(node)) and parameter.storage.kind == "sparse":
            return [(parameter.name, parameter.storage.size, sign)]
        if isinstance(node, Call) and node.function in "+-":
            left = self.sparse_factors(node.operands[0], sign)
            right = self.sparse_factors(node.operands[1], sign if node.function == "+" else -sign)
            return left + right if left and right else []
        return []

    def _rewritten(self, node: Call) -> Expression:
        ring = self._spec.ring
        match node:
            case Call("*", (Call() as a, Call() as b)):
                return self._product(a, b)
            case Call("rotate", (Call() as a, int(shift))) if self.is_transform(a):
                return self._product(Call("table", tuple(ring.power_of_x(shift))), a)
            case Call("automorphism", (a, power)) if self.is_transform(a) and ring.block > 1:
                return Call("ntt", (Call("automorphism", (Call("intt", (a,)), power)),))
        return node

    def _product(self, a: Call, b: Call) -> Expression:
        if a.function == "table" and not self.is_transform(b):
            terms: list[Expression] = [
                Call("*", (value, Call("rotate", (b, degree))))
                for degree, value in enumerate(a.operands)
                if value
            ]
            if len(terms) <= _MOST_ROTATIONS:
                return _total(terms)
        has_transform = self.is_transform(a) or self.is_transform(b)
        if not has_transform and (self.sparse_factors(a) or not self._by_transform):
            return Call("*", (a, b))
        blocks = Call("*", (self._transformed(a), self._transformed(b)))
        gives_blocks = self.is_transform(a) or (a.function == "table" and has_transform)
        return blocks if gives_blocks else Call("intt", (blocks,))

    def _transformed(self, node: Call) -> Expression:
        if node.function == "table":
            return Call("table ntt", tuple(self._spec.ring.ntt(numbers_in(node))))
        if node.function == "intt":
            return node.operands[0]
        return node if self.is_transform(node) else Call("ntt", (node,))


def numbers_in(table: Call) -> list[int]:
    return [value for value in table.operands if isinstance(value, int)]
