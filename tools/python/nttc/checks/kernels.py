"""Holds a library's kernels to the reference, and to what the compiler claims of them."""

import functools
from collections.abc import Sequence

from nttc import layout
from nttc.checks.checker import Checker
from nttc.checks.inputs import Inputs
from nttc.kernel_call import KernelCall, kernel_calls, largest_transform_value
from nttc.reference.language import Parameter
from nttc.simulator import Buffer

# get and set are inline, so the firmware needs functions that use them.
ACCESSOR_SOURCE = """\
#include "{name}.h"
void {name}_check__set({name}_poly *a, const {name}_coeff *values) {{
  for (uint16_t i = 0; i < {n}; i++) {{
    uint16_t scattered = (4099ul * i + 3) % {n};
    {name}_set(a, scattered, values[scattered]);
  }}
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
        self.spec = kernel.library.spec
        self.ring = self.spec.ring if kernel.definition.degree else checker.ring
        self.parameters = kernel.definition.parameters
        self.inputs = Inputs(kernel, checker.rng)
        alike = [
            index
            for index, parameter in enumerate(self.parameters)
            if kernel.may_be_result(parameter) and not kernel.in_place
        ]
        self.sharable = [i for i in alike if self.parameters[i].length == kernel.array_length]
        self.sharable_arrays = [index for index in alike if index not in self.sharable]
        self.crowded = self._must_share()

    def check(self) -> None:
        for description, arguments in self.inputs.cases(self.checker.trials):
            self._check_case(arguments, self.crowded, description)
        each = [[index] for index in self.sharable]
        for chosen in each + ([self.sharable] if len(each) > 1 else []):
            shared = sorted({*chosen, *self.crowded})
            case = f"a result that is the same object as {self._names(shared)}"
            self._check_case(self.inputs.random(), shared, case)
        for index in [] if self.crowded else self.sharable_arrays:
            array = self.parameters[index]
            for element in sorted({0, array.length // 2, array.length - 1}):
                case = f"a result that is the same object as {array.name}[{element}]"
                self._check_case(self.inputs.random(), [index], case, element)
        if self.kernel.definition.result.kind == "prepared" and not self._is_multiplied():
            self.checker.note(
                f"The values that {self.kernel.name} leaves were not checked: no function of this "
                "library takes them."
            )

    def run(
        self, *arguments: Polynomial, shared: Sequence[int] | None = None, element: int = 0
    ) -> Polynomial:
        """`shared` lists the arguments that are the result too. Of an array, `element` is."""
        checker, name, chunks = self.checker, self.kernel.name, self.kernel.chunks
        claims, expect = checker.library.kernels[name], checker.expect
        values, calls = self.kernel.run(
            functools.partial(checker.call, name, measure=checker.exports(name)),
            arguments,
            self.crowded if shared is None else shared,
            # In any order, so that a chunk that writes into another is seen.
            checker.rng.sample(range(chunks), chunks),
            element,
        )

        result = self.kernel.definition.result
        lazy = result.lazy or (name == "ntt" and self.spec.output == "lazy")
        unreduced = lazy or result.kind == "number"
        bound = claims.result_max if unreduced else min(claims.result_max, self.spec.q - 1)
        if result.kind != "prepared":
            expect(name, max(values) <= bound, f"it leaves a value above its bound of {bound}")
            least = claims.result_min
            expect(name, min(values) >= least, f"it leaves a value below its bound of {least}")
        for call in calls if checker.is_simulated else []:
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
        if checker.library.wipes(name):
            is_left = any(call.secret_stack_bytes for call in calls)
            expect(name, not is_left, "it leaves secrets on the stack")
        return values

    def _is_multiplied(self) -> bool:
        kernels = kernel_calls(self.checker.library).values()
        makers = (p.storage.maker for each in kernels for p in each.definition.parameters)
        return self.kernel.name in makers

    def _names(self, indices: Sequence[int]) -> str:
        return " and ".join(self.parameters[index].name for index in indices)

    def _must_share(self) -> list[int]:
        """The arguments that have to be the result too, for all to fit the address space."""
        kernel = self.kernel
        result_bytes = (kernel.array_length or 1) * kernel.byte_count(kernel.definition.result)
        needed = result_bytes + sum(p.count * kernel.byte_count(p.storage) for p in self.parameters)
        needed += self.checker.library.kernels[kernel.name].stack_bytes + _PLACEMENT_BYTES
        missing = max(0, needed - self.checker.firmware.largest_ram_bytes)
        shared = self.sharable[: -(-missing // result_bytes)]
        if shared:
            self.checker.note(
                f"The address space has no room for separate arguments of {kernel.name}: its "
                f"result was always the same object as {self._names(shared)}."
            )
        return shared

    def _check_case(
        self, arguments: list[Polynomial], shared: Sequence[int], case: str, element: int = 0
    ) -> None:
        if len(shared) > 1:
            # Of values that must suit several arguments, those of the sparsest are scaled down.
            limit = min(self.inputs.ranges[index][1] for index in shared) + 1
            sparsest = max((arguments[index] for index in shared), key=lambda each: each.count(0))
            common = [value % limit for value in sparsest]
            arguments = [common if i in shared else own for i, own in enumerate(arguments)]
        meant, given = list(arguments), list(arguments)
        for index, parameter in enumerate(self.parameters):
            if parameter.storage.maker:
                meant[index], given[index] = self._prepare(parameter, case)
        actual = self.run(*given, shared=shared, element=element)
        definition, name = self.kernel.definition, self.kernel.name
        # The form is the compiler's own, so a factor is judged by the products that it gives.
        if definition.result.kind != "prepared":
            exact = definition.result.kind in ("signed", "small", "number")
            expected = definition.evaluate(self.ring, meant)
            _compare(self.checker, name, actual, expected, case, exact=exact)

    def _prepare(self, parameter: Parameter, case: str) -> tuple[Polynomial, Polynomial]:
        """The coefficients and the bytes of factors, made from inputs like those of `case`."""
        maker = KernelCheck(
            self.checker, kernel_calls(self.checker.library)[parameter.storage.maker or ""]
        )
        coefficients: list[int] = []
        data = []
        while len(coefficients) < parameter.count * self.spec.n:
            alike = (arguments for kind, arguments in maker.inputs.cases(1) if kind == case)
            arguments = next(alike, None) or maker.inputs.random()
            coefficients += maker.kernel.definition.evaluate(self.checker.ring, arguments)
            data += maker.run(*arguments)
        # A maker of an array may have left more than are needed.
        size = self.kernel.byte_count(parameter.storage)
        return coefficients[: parameter.count * self.spec.n], data[: parameter.count * size]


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
    poly = Buffer(spec.poly_bytes, secret=True, word_bytes=layout.word_bytes(spec))
    words = Buffer(layout.pack_bits(values, bits), secret=True, word_bytes=spec.coeff_bytes)
    checker.call("check__set", poly, words, measure=False, firmware=checker.accessors)
    _compare(checker, "set", layout.decode(spec, poly.data), values, "random input")

    largest = largest_transform_value(checker.library)
    values = [0, largest, *_uniform(checker, 0, largest)[2:]]
    poly.data, poly.writable = layout.encode(spec, values), False
    checker.call("check__get", words, poly, measure=False, firmware=checker.accessors)
    checker.expect(
        "get",
        layout.unpack_bits(words.data, bits, spec.n) == [value % spec.q for value in values],
        "it does not return the stored value in [0, q)",
    )


def _compare(
    checker: Checker,
    name: str,
    actual: Polynomial,
    expected: Polynomial,
    case: str,
    *,
    exact: bool = False,
) -> None:
    """Without `exact`, any representative will do."""
    found = actual if exact else [value % checker.ring.q for value in actual]
    wrong = [i for i, value in enumerate(expected) if found[i] != value]
    if wrong:
        checker.expect(
            name,
            False,
            f"{len(wrong)} of {len(expected)} values are wrong for {case}: "
            f"number {wrong[0]} is {actual[wrong[0]]}, not {expected[wrong[0]]}",
        )


def _uniform(checker: Checker, low: int, high: int) -> Polynomial:
    return checker.rng.choices(range(low, high + 1), k=checker.ring.n)
