"""Holds a library's kernels to the reference, and to what the compiler claims of them."""

import functools
import random
from collections.abc import Iterator, Sequence

from nttc import layout
from nttc.checks.checker import Checker
from nttc.kernel_call import KernelCall, largest_transform_value
from nttc.simulator import Buffer

# get and set are inline, so the firmware needs functions that use them.
ACCESSOR_SOURCE = """\
#include "{name}.h"
void {name}_check__set({name}_poly *a, const {name}_coeff *values) {{
  for (uint16_t i = 0; i < {n}; i++) {name}_set(a, (5 * i + 3) % {n}, values[(5 * i + 3) % {n}]);
}}
void {name}_check__get({name}_coeff *values, const {name}_poly *a) {{
  for (uint16_t i = 0; i < {n}; i++) values[i] = {name}_get(a, i);
}}
"""

# What the runner may leave free before and between buffers.
_PLACEMENT_BYTES = 272

Polynomial = list[int]


class KernelCheck:
    def __init__(self, checker: Checker, kernel: KernelCall) -> None:
        self.checker = checker
        self.kernel = kernel
        self.spec = checker.library.spec
        self.parameters = kernel.definition.parameters
        self.ranges = [kernel.bounds(parameter) for parameter in self.parameters]
        self.sharable = [
            index
            for index, parameter in enumerate(self.parameters)
            if kernel.may_be_result(parameter) and not kernel.in_place
        ]
        self.crowded = self._must_share()

    def check(self) -> None:
        for description, arguments in self._inputs():
            self._check_case(arguments, self.crowded, description)
        each = [[index] for index in self.sharable]
        for chosen in each + ([self.sharable] if len(each) > 1 else []):
            shared = sorted({*chosen, *self.crowded})
            case = f"a result that is the same object as {self._names(shared)}"
            self._check_case(self._random(), shared, case)

    def run(self, *arguments: Polynomial, shared: Sequence[int] | None = None) -> Polynomial:
        """`shared` lists the arguments that are the result too."""
        checker, name, chunks = self.checker, self.kernel.name, self.kernel.chunks
        claims, expect = checker.library.kernels[name], checker.expect
        values, calls = self.kernel.run(
            functools.partial(checker.call, name, measure=checker.exports(name)),
            arguments,
            self.crowded if shared is None else shared,
            # In any order, so that a chunk that writes into another is seen.
            checker.rng.sample(range(chunks), chunks),
        )

        lazy = self.kernel.definition.result.lazy or (name == "ntt" and self.spec.output == "lazy")
        bound = claims.result_max if lazy else min(claims.result_max, self.spec.q - 1)
        expect(name, max(values) <= bound, f"it leaves a value above its bound of {bound}")
        for call in calls:
            expect(
                name,
                call.cycles == claims.cycles,
                f"it takes {call.cycles} cycles, and the compiler counted {claims.cycles}",
            )
            expect(
                name,
                call.stack_bytes <= claims.stack_bytes,
                f"it takes {call.stack_bytes} bytes of stack, and the compiler counted "
                f"{claims.stack_bytes}",
            )
        return values

    def _names(self, indices: Sequence[int]) -> str:
        return " and ".join(self.parameters[index].name for index in indices)

    def _must_share(self) -> list[int]:
        """The arguments that have to be the result too, for all to fit the address space."""
        kernel = self.kernel
        result_bytes = kernel.byte_count(kernel.definition.result)
        needed = result_bytes + sum(kernel.byte_count(p.storage) for p in self.parameters)
        needed += self.checker.library.kernels[kernel.name].stack_bytes + _PLACEMENT_BYTES
        missing = max(0, needed - self.checker.firmware.largest_ram_bytes)
        shared = self.sharable[: -(-missing // result_bytes)]
        if shared:
            self.checker.note(
                f"The address space has no room for separate arguments of {kernel.name}: its "
                f"result was always the same object as {self._names(shared)}."
            )
        return shared

    def _check_case(self, arguments: list[Polynomial], shared: Sequence[int], case: str) -> None:
        if len(shared) > 1:
            limit = min(self.ranges[index][1] for index in shared) + 1
            common = [value % limit for value in arguments[shared[0]]]
            arguments = [common if i in shared else own for i, own in enumerate(arguments)]
        expected = self.kernel.definition.evaluate(self.checker.ring, arguments)
        _compare(
            self.checker, self.kernel.name, self.run(*arguments, shared=shared), expected, case
        )

    def _random(self) -> list[Polynomial]:
        return [_uniform(self.checker, low, high) for low, high in self.ranges]

    def _inputs(self) -> Iterator[tuple[str, list[Polynomial]]]:
        n, rng, ranges = self.spec.n, self.checker.rng, self.ranges
        yield "the smallest input", [[low] * n for low, _ in ranges]
        yield "the largest input", [[high] * n for _, high in ranges]
        yield "alternating extremes", [[ends[i % 2] for i in range(n)] for ends in ranges]
        yield "halves of extremes", [[high] * (n // 2) + [low] * (n // 2) for low, high in ranges]
        for _ in range(self.checker.trials):
            yield "random extremes", [rng.choices(ends, k=n) for ends in ranges]
            yield "awkward bytes", [[_awkward(rng, *ends) for _ in range(n)] for ends in ranges]
            yield "random input", self._random()
        if self.kernel.definition.rounds or any(p.storage.kind == "bits" for p in self.parameters):
            yield from self._thresholds()

    def _thresholds(self) -> Iterator[tuple[str, list[Polynomial]]]:
        """Each argument in turn is near the fractions of q at which results jump."""
        n, q = self.spec.n, self.spec.q
        centres = [3 * q // 4, *(q >> shift for shift in range(q.bit_length()))]
        near = sorted({centre + step for centre in centres for step in (-1, 0, 1)})
        for index, (low, high) in enumerate(self.ranges):
            values = [value for value in near if low <= value <= high]
            for start in range(0, len(values), n):
                arguments = [[0] * n for _ in self.ranges]
                arguments[index] = [values[(start + i) % len(values)] for i in range(n)]
                yield "values at thresholds", arguments


def check_product(checker: Checker, kernels: dict[str, KernelCall]) -> None:
    """Each kernel takes what the one before really left, lazy or not."""
    if not {"ntt", "mul_ntt", "intt"} <= kernels.keys():
        return
    ntt, mul_ntt, intt = (KernelCheck(checker, kernels[k]).run for k in ("ntt", "mul_ntt", "intt"))
    a, b = (_uniform(checker, 0, checker.ring.q - 1) for _ in range(2))
    product = intt(mul_ntt(ntt(a), ntt(b)))
    _compare(checker, "mul_ntt", product, checker.ring.multiply(a, b), "a schoolbook product")


def check_accessors(checker: Checker) -> None:
    spec = checker.library.spec
    bits = 8 * spec.coeff_bytes
    values = [0, spec.q - 1, *_uniform(checker, 0, spec.q - 1)[2:]]
    poly = Buffer(spec.poly_bytes, secret=True)
    words = Buffer(layout.pack_bits(values, bits), secret=True)
    checker.call("check__set", poly, words, measure=False)
    _compare(checker, "set", layout.decode(spec, poly.data), values, "random input")

    largest = largest_transform_value(checker.library)
    values = [0, largest, *_uniform(checker, 0, largest)[2:]]
    poly = Buffer(layout.encode(spec, values), secret=True, writable=False)
    checker.call("check__get", words, poly, measure=False)
    checker.expect(
        "get",
        layout.unpack_bits(words.data, bits, spec.n) == [value % spec.q for value in values],
        "it does not return the stored value in [0, q)",
    )


def _compare(
    checker: Checker, name: str, actual: Polynomial, expected: Polynomial, case: str
) -> None:
    wrong = [i for i, value in enumerate(expected) if actual[i] % checker.ring.q != value]
    if wrong:
        checker.expect(
            name,
            False,
            f"{len(wrong)} of {len(expected)} values are wrong for {case}: "
            f"number {wrong[0]} is {actual[wrong[0]]}, not {expected[wrong[0]]}",
        )


def _uniform(checker: Checker, low: int, high: int) -> Polynomial:
    return checker.rng.choices(range(low, high + 1), k=checker.ring.n)


def _awkward(rng: random.Random, low: int, high: int) -> int:
    """A value near the top, or one whose bytes make carries run."""
    value = int.from_bytes(rng.choices((0, 1, 0x7F, 0x80, 0xFF, 0xFF), k=4), "little")
    value &= (1 << high.bit_length()) - 1
    if value <= high and rng.getrandbits(1):
        return value
    return high - value % ((high - low) // 8 + 1)
