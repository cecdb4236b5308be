"""Ring arithmetic straight from its definitions."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# A product of two residues, plus a third, fits 63 bits.
_Array = NDArray[np.int64]


@dataclass(frozen=True)
class Ring:
    """Polynomials modulo q and x^n + 1, or x^n - 1 if `cyclic`."""

    n: int
    q: int
    root: int
    layers: int
    cyclic: bool = False
    natural_order: bool = False

    @functools.cached_property
    def points(self) -> list[int]:
        """Block i of a transform is the input modulo x^b - points[i]."""
        places = list(range(2**self.layers))
        if not self.natural_order:
            places = [int(f"{place:0{self.layers}b}"[::-1], 2) for place in places]
        return [pow(self.root, p if self.cyclic else 2 * p + 1, self.q) for p in places]

    def ntt(self, a: Sequence[int]) -> list[int]:
        points = self._column(self.points)
        result = self._blocks([0] * self.n)
        for block in self._blocks(a)[::-1]:  # Horner's rule in x^b.
            result = (result * points + block) % self.q
        return _flat(result)

    def intt(self, a: Sequence[int]) -> list[int]:
        inverses = self._column([pow(point, -1, self.q) for point in self.points])
        terms = self._blocks(a) * pow(2**self.layers, -1, self.q) % self.q
        result = self._blocks([0] * self.n)
        for block in result:
            block[:] = terms.sum(axis=0) % self.q
            terms = terms * inverses % self.q
        return _flat(result)

    def mul_ntt(self, a: Sequence[int], b: Sequence[int]) -> list[int]:
        """The product of two transforms."""
        return self._schoolbook(self._blocks(a), self._blocks(b), self.points)

    def multiply(self, a: Sequence[int], b: Sequence[int]) -> list[int]:
        """The product of two polynomials, with no transform."""
        left, right = (self._blocks(factor).reshape(1, self.n) for factor in (a, b))
        return self._schoolbook(left, right, [1 if self.cyclic else self.q - 1])

    def add(self, a: Sequence[int], b: Sequence[int]) -> list[int]:
        return [(x + y) % self.q for x, y in zip(a, b, strict=True)]

    def sub(self, a: Sequence[int], b: Sequence[int]) -> list[int]:
        return [(x - y) % self.q for x, y in zip(a, b, strict=True)]

    def _schoolbook(self, a: _Array, b: _Array, points: Sequence[int]) -> list[int]:
        """Row i is the product of the rows i, modulo x^width - points[i]."""
        rows, width = a.shape
        product = np.zeros((rows, 2 * width), dtype=np.int64)
        for degree in range(width):
            product[:, degree : degree + width] += a[:, degree : degree + 1] * b % self.q
        product %= self.q
        return _flat((product[:, :width] + product[:, width:] * self._column(points)) % self.q)

    def _blocks(self, values: Sequence[int]) -> _Array:
        if len(values) != self.n:
            raise ValueError(f"a polynomial has {self.n} coefficients, not {len(values)}")
        return np.array([v % self.q for v in values], dtype=np.int64).reshape(2**self.layers, -1)

    @staticmethod
    def _column(values: Sequence[int]) -> _Array:
        return np.array(values, dtype=np.int64).reshape(-1, 1)


def _flat(array: _Array) -> list[int]:
    values: list[int] = array.ravel().tolist()
    return values
