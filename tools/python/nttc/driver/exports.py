"""Which functions a library offers, which kernels they need, and how much memory they take."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from nttc import _compiler
from nttc._compiler import Function, SpecError, Storage
from nttc.driver.runtime import RING_KERNELS, Runtime, Variant
from nttc.library import Export, Kernel
from nttc.spec import Spec

# The frames of NAME_self_test and of the C that it calls, at -O0, where they are largest. In
# portable C, a word may be four times the AVR's.
_SELF_TEST_STACK_BYTES = 112
_ADDRESSES = 2**16


@dataclass(frozen=True)
class Exports:
    runtime: Runtime
    ring: list[Function]
    """The ring's own kernels, exported or not."""
    kernels: list[Function]
    """The exported ones, of the ring and of [functions]."""
    has_self_test: bool

    @property
    def names(self) -> list[str]:
        own = [kernel.name for kernel in self.kernels]
        return own + ["self_test"] * self.has_self_test + self.runtime.exported

    def generated(self, variant: Variant) -> list[Function]:
        """The kernels that the library has with this variant."""
        needed = {kernel.name for kernel in self.kernels} | variant.kernels
        if self.has_self_test:
            needed |= {kernel.name for kernel in self.ring}
        known = [*self.ring, *self.runtime.spec.handle.functions, *self.runtime.kernels]
        return [kernel for kernel in known if kernel.name in needed]

    def describe(
        self, variant: Variant, reports: Mapping[str, Kernel], prepared_bytes: Mapping[str, int]
    ) -> Iterator[tuple[str, Export]]:
        spec = self.runtime.spec

        def export(
            name: str, above: dict[str, int], buffers: int, deepest: int = 0
        ) -> tuple[str, Export]:
            """`above` is the stack in use at the call of each kernel."""
            kernels = list(above)
            stack = max([deepest, *(above[each] + reports[each].stack_bytes for each in kernels)])
            fits = spec.target != "avr" or stack + buffers <= spec.device.ram_bytes
            of_scheme = self.runtime.is_schemes(name)
            return name, Export(stack, buffers, fits, kernels, of_scheme, stack_macro(spec, name))

        for kernel in self.kernels:
            # The inline function that returns a number keeps it on the stack.
            above = 4 * (kernel.result.kind == "number")
            yield export(
                kernel.name, {kernel.name: above}, buffers(spec, kernel, prepared_bytes)[0]
            )
        if self.has_self_test:
            frames = _SELF_TEST_STACK_BYTES * (4 if self.runtime.is_portable else 1)
            ring = {kernel.name: frames for kernel in self.ring}
            yield export("self_test", ring, spec.poly_bytes)
        for each in variant.functions:
            called = {name: each.stack_at(name) for name in sorted(variant.kernels_below(each))}
            yield export(each.name, called, each.buffer_bytes, each.stack_bytes)


def choose_exports(runtime: Runtime) -> Exports:
    """Refuses a name that is no function."""
    spec = runtime.spec
    ring = ring_kernels(spec)
    kernels = [*ring, *spec.handle.functions]
    names = [*(kernel.name for kernel in kernels), *["self_test"] * spec.self_test]
    on_request = (name for part in runtime.on_request for name in part.functions)
    _check_names(runtime, list(dict.fromkeys([*names, *runtime.functions, *on_request])))
    kernels = [kernel for kernel in kernels if spec.offers(kernel.name)]
    exports = Exports(runtime, ring, kernels, spec.self_test and spec.offers("self_test"))
    if not exports.names:
        raise spec.error(
            "exports",
            "the library exports nothing but get and set",
            "list a function that computes something, or leave exports out",
        )
    for kernel in kernels if spec.target == "avr" else ():
        _check_arrays(spec, kernel)
    return exports


def ring_kernels(spec: Spec) -> list[Function]:
    lifted = {"add": "(a: coeff, b: coeff) -> a + b", "sub": "(a: coeff, b: coeff) -> a - b"}
    texts = lifted if spec.lift else RING_KERNELS
    return [spec.handle.parse(name, text, {}, {}) for name, text in texts.items()]


def works_in_place(kernel: Function) -> bool:
    """Whether its one argument is also its result."""
    return kernel.name in ("ntt", "intt")


def stack_macro(spec: Spec, function: str) -> str:
    return f"{spec.name}_{function}_STACK_BYTES".upper()


def value_count(spec: Spec, kernel: Function, storage: Storage, is_result: bool = False) -> int:
    """How many values one polynomial of a kernel has, or its chunk."""
    halved = is_result and kernel.operation == "decode_pair"
    return kernel.chunk if storage.local else (kernel.degree or spec.n) // (1 + halved)


def buffers(spec: Spec, kernel: Function, prepared_bytes: Mapping[str, int]) -> tuple[int, int]:
    """The bytes that a caller holds, and the bytes if all arguments of one type are one object."""

    def typed(storage: Storage, length: int, is_result: bool) -> tuple[str, int]:
        if storage.kind == "prepared":
            return storage.kind, length * prepared_bytes[storage.maker]
        count = value_count(spec, kernel, storage, is_result)
        return storage.kind, length * _storage_bytes(spec, storage, count)

    given = [typed(each.storage, each.length or 1, False) for each in kernel.arguments]
    # The result can replace an argument.
    if (result := typed(kernel.result, kernel.result_length or 1, True)) not in given:
        given.append(result)
    return sum(size for _, size in given), sum(size for _, size in set(given))


def _storage_bytes(spec: Spec, storage: Storage, count: int) -> int:
    """A prepared factor counts as a polynomial."""
    sizes = {
        "words": count * spec.coeff_bytes,
        "bits": (count * storage.size + 7) // 8,
        "small": count,
        "signed": count * storage.signed_bytes,
        "sparse": 2 * storage.size,
        "number": 0,
    }
    return sizes.get(storage.kind, spec.poly_bytes)


def _check_arrays(spec: Spec, kernel: Function) -> None:
    """Too little RAM is only a warning, but no pointer reaches the end of such an array."""
    for argument in kernel.arguments:
        count = value_count(spec, kernel, argument.storage)
        size = argument.length * _storage_bytes(spec, argument.storage, count)
        if size >= _ADDRESSES:
            raise SpecError(
                argument.place.message(
                    f"the array {_compiler.quote(argument.name)} takes {size} bytes, and an AVR "
                    f"addresses fewer than {_ADDRESSES}",
                    "shorten it, or pass it a chunk at a time, with chunk(k) and local",
                )
            )
    count = value_count(spec, kernel, kernel.result)
    if (size := kernel.result_length * _storage_bytes(spec, kernel.result, count)) >= _ADDRESSES:
        raise spec.error(
            f"functions.{kernel.name}",
            f"the result takes {size} bytes, and an AVR addresses fewer than {_ADDRESSES}",
            "shorten the array",
        )


def _check_names(runtime: Runtime, names: list[str]) -> None:
    spec = runtime.spec
    for name in spec.exports or []:
        if name in (*names, "get", "set"):
            continue
        if any(name in module.functions for module in runtime.owners):
            raise spec.error(
                "exports",
                f"{name} is exported, and no key is pinned",
                'add public_key = "PATH" under [scheme]',
            )
        has_prefix = name.lower().startswith(f"{spec.name.lower()}_")
        hint = "leave out the prefix; " if has_prefix else _compiler.did_you_mean(name, names)
        raise spec.error(
            "exports",
            f"the library has no function {_compiler.quote(name)}",
            f"{hint}exports may list {', '.join(names)}",
        )
