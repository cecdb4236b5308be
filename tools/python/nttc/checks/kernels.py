"""Holds a library's kernels to the reference, and to what the compiler claims of them."""

from collections.abc import Iterator, Sequence

from nttc import layout
from nttc.checks.checker import Checker
from nttc.reference.functions import Definition, Parameter
from nttc.simulated_library import IN_PLACE_KERNELS, argument_buffers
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


def _polynomial_indices(definition: Definition) -> list[int]:
    return [index for index, p in enumerate(definition.parameters) if p.bound is None]


def _names(definition: Definition, indices: Sequence[int]) -> str:
    return " and ".join(definition.parameters[index].name for index in indices)


class KernelCheck:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.spec = checker.library.spec
        self.kernels = checker.library.kernels
        self.ring = self.spec.ring

    def check_kernel(self, name: str, definition: Definition) -> None:
        crowded = self._must_share(name, definition)
        for description, arguments in self._inputs(definition.parameters):
            self._check_case(name, definition, arguments, crowded, description)
        if name not in IN_PLACE_KERNELS:
            self._check_aliasing(name, definition, crowded)

    def check_product(self, definitions: dict[str, Definition]) -> None:
        """Each kernel takes what the one before really left, lazy or not."""

        def run(name: str, *arguments: Polynomial) -> Polynomial:
            definition = definitions[name]
            return self._run(name, definition, arguments, self._must_share(name, definition))

        a, b = (self._random(Parameter("", "coeff")) for _ in range(2))
        product = run("intt", run("mul_ntt", run("ntt", a), run("ntt", b)))
        self._compare("mul_ntt", product, self.ring.multiply(a, b), "a schoolbook product")

    def check_accessors(self) -> None:
        spec, bits = self.spec, 8 * self.spec.coeff_bytes
        values = self._random(Parameter("", "coeff"))
        values[:2] = 0, spec.q - 1
        poly = Buffer(spec.poly_bytes, secret=True)
        words = Buffer(layout.pack_bits(values, bits), secret=True)
        self.checker.call("check__set", poly, words, measure=False)
        self._compare("set", layout.decode(spec, poly.data), values, "random input")

        values = self._random(Parameter("", "ntt"))
        values[:2] = 0, self.kernels["ntt"].result_max
        poly = Buffer(layout.encode(spec, values), secret=True, writable=False)
        self.checker.call("check__get", words, poly, measure=False)
        self.checker.expect(
            "get",
            layout.unpack_bits(words.data, bits, spec.n) == [value % spec.q for value in values],
            "it does not return the stored value in [0, q)",
        )

    def _must_share(self, name: str, definition: Definition) -> list[int]:
        """The arguments that have to be the result too, for all to fit the address space."""
        if name in IN_PLACE_KERNELS:
            return []
        polys = _polynomial_indices(definition)
        small_bytes = (len(definition.parameters) - len(polys)) * self.spec.n
        room = self.checker.firmware.largest_ram_bytes - self.kernels[name].stack_bytes
        separate = (room - small_bytes - _PLACEMENT_BYTES) // self.spec.poly_bytes - 1
        shared = polys[: max(0, len(polys) - separate)]
        if shared:
            self.checker.note(
                f"The address space has no room for separate arguments of {name}: its result was "
                f"always the same object as {_names(definition, shared)}."
            )
        return shared

    def _check_aliasing(self, name: str, definition: Definition, crowded: list[int]) -> None:
        polys = _polynomial_indices(definition)
        for chosen in [[index] for index in polys] + ([polys] if len(polys) > 1 else []):
            shared = sorted({*chosen, *crowded})
            arguments = [self._random(p) for p in definition.parameters]
            case = f"a result that is the same object as {_names(definition, shared)}"
            self._check_case(name, definition, arguments, shared, case)

    def _check_case(
        self,
        name: str,
        definition: Definition,
        arguments: list[Polynomial],
        shared: Sequence[int],
        case: str,
    ) -> None:
        if len(shared) > 1:
            common = [value % self.spec.q for value in arguments[shared[0]]]
            arguments = [common if i in shared else own for i, own in enumerate(arguments)]
        expected = definition.evaluate(self.ring, arguments)
        self._compare(name, self._run(name, definition, arguments, shared), expected, case)

    def _run(
        self,
        name: str,
        definition: Definition,
        arguments: Sequence[Polynomial],
        shared: Sequence[int],
    ) -> Polynomial:
        """`shared` lists the arguments that are the result too."""
        spec, kernel, expect = self.spec, self.kernels[name], self.checker.expect
        buffers = argument_buffers(spec, definition, arguments)
        if name in IN_PLACE_KERNELS:
            result = buffers[0]
        else:
            result = buffers[shared[0]] if shared else Buffer(spec.poly_bytes)
            buffers = [result, *(result if i in shared else b for i, b in enumerate(buffers))]
        result.writable = True
        call = self.checker.call(name, *buffers)
        values = layout.decode(spec, result.data)

        may_be_lazy = name == "ntt" and spec.output == "lazy"
        bound = kernel.result_max if may_be_lazy else min(kernel.result_max, spec.q - 1)
        expect(name, max(values) <= bound, f"it leaves a value above its bound of {bound}")
        expect(
            name,
            call.cycles == kernel.cycles,
            f"it takes {call.cycles} cycles, and the compiler counted {kernel.cycles}",
        )
        expect(
            name,
            call.stack_bytes <= kernel.stack_bytes,
            f"it takes {call.stack_bytes} bytes of stack, and the compiler counted "
            f"{kernel.stack_bytes}",
        )
        return values

    def _compare(self, name: str, actual: Polynomial, expected: Polynomial, case: str) -> None:
        wrong = [i for i in range(self.spec.n) if actual[i] % self.spec.q != expected[i]]
        if wrong:
            self.checker.expect(
                name,
                False,
                f"{len(wrong)} of {self.spec.n} values are wrong for {case}: "
                f"number {wrong[0]} is {actual[wrong[0]]}, not {expected[wrong[0]]}",
            )

    def _range(self, parameter: Parameter) -> tuple[int, int]:
        if parameter.bound is not None:
            return -parameter.bound, min(parameter.bound, 127)
        if parameter.domain == "ntt":
            return 0, max(self.kernels["ntt"].result_max, self.spec.q - 1)
        return 0, self.spec.q - 1

    def _random(self, parameter: Parameter) -> Polynomial:
        low, high = self._range(parameter)
        return [self.checker.rng.randint(low, high) for _ in range(self.spec.n)]

    def _awkward(self, low: int, high: int) -> int:
        """A value near the top, or one whose bytes make carries run."""
        rng = self.checker.rng
        value = int.from_bytes(rng.choices((0, 1, 0x7F, 0x80, 0xFF, 0xFF), k=4), "little")
        value &= (1 << high.bit_length()) - 1
        if value <= high and rng.getrandbits(1):
            return value
        return high - value % ((high - low) // 8 + 1)

    def _inputs(self, parameters: Sequence[Parameter]) -> Iterator[tuple[str, list[Polynomial]]]:
        n, rng = self.spec.n, self.checker.rng
        ranges = [self._range(parameter) for parameter in parameters]
        yield "the smallest input", [[low] * n for low, _ in ranges]
        yield "the largest input", [[high] * n for _, high in ranges]
        yield "alternating extremes", [[ends[i % 2] for i in range(n)] for ends in ranges]
        yield "halves of extremes", [[high] * (n // 2) + [low] * (n // 2) for low, high in ranges]
        for _ in range(self.checker.trials):
            yield "random extremes", [rng.choices(ends, k=n) for ends in ranges]
            yield "awkward bytes", [[self._awkward(*ends) for _ in range(n)] for ends in ranges]
            yield "random input", [self._random(parameter) for parameter in parameters]
