"""Passes lists of values to a kernel, as its definition says that they lie in memory."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nttc import layout
from nttc.library import Library
from nttc.reference.functions import Definition
from nttc.reference.language import Parameter, Storage
from nttc.simulator import U8, Buffer, CallResult

_IN_PLACE_KERNELS = ("ntt", "intt")
_RING_DEFINITIONS = {
    "ntt": "(a: coeff) -> ntt(a)",
    "intt": "(a: ntt) -> intt(a)",
    "mul_ntt": "(a: ntt, b: ntt) -> a * b",
    # A sum is the same in both domains, and only a transform may be lazy.
    "add": "(a: ntt, b: ntt) -> a + b",
    "sub": "(a: ntt, b: ntt) -> a - b",
}


@dataclass(frozen=True)
class KernelCall:
    library: Library
    name: str
    definition: Definition

    @property
    def in_place(self) -> bool:
        return self.name in _IN_PLACE_KERNELS

    @property
    def chunks(self) -> int:
        return self.library.spec.n // self.definition.chunk if self.definition.chunk else 1

    def bounds(self, parameter: Parameter) -> tuple[int, int]:
        """The least and the greatest value that an argument may hold."""
        spec, storage = self.library.spec, parameter.storage
        if storage.kind == "small":
            return -storage.size, storage.size
        if storage.kind == "bits":
            return 0, 2**storage.size - 1
        if storage.lazy and (storage.kind == "words" or spec.layout != "packed"):
            return 0, 256**spec.coeff_bytes - 1
        if storage.kind == "poly" and parameter.domain == "ntt":
            return 0, largest_transform_value(self.library)
        return 0, spec.q - 1

    def byte_count(self, storage: Storage, length: int | None = None) -> int:
        """What one call gets of `length` values, by default n."""
        bits = (length or self.library.spec.n) * self._bits(storage)
        return -(-bits // 8) // (self.chunks if storage.local else 1)

    def may_be_result(self, parameter: Parameter) -> bool:
        n, own, result = self.library.spec.n, parameter.storage, self.definition.result
        alike = (own.kind, own.size, own.local) == (result.kind, result.size, result.local)
        return alike and self.definition.result_length(n) == n

    def run(
        self,
        call: Callable[..., CallResult],
        arguments: Sequence[Sequence[int]],
        shared: Sequence[int] = (),
        order: Iterable[int] | None = None,
    ) -> tuple[list[int], list[CallResult]]:
        """The result as it is stored, and the call of each chunk, in `order`.

        `call` takes the C function's arguments, which are secret, and constant but for those whose
        indices are in `shared`: they are the result too.
        """
        definition = self.definition
        length = definition.result_length(self.library.spec.n)
        operands = [
            self._buffers(parameter.storage, self._encode(parameter.storage, values))
            for parameter, values in zip(definition.parameters, arguments, strict=True)
        ]
        if self.in_place:
            results = operands.pop()
        elif shared:
            results = operands[shared[0]]
            operands = [results if i in shared else own for i, own in enumerate(operands)]
        else:
            size = -(-length * self._bits(definition.result) // 8)
            results = self._buffers(definition.result, Buffer(size).data)
        for buffer in results:
            buffer.writable = True

        calls = []
        for chunk in range(self.chunks) if order is None else order:
            pointers = [buffers[chunk % len(buffers)] for buffers in (results, *operands)]
            calls.append(call(*pointers, *([U8(chunk)] if definition.chunk else [])))
        data = b"".join(buffer.data for buffer in results)
        if definition.result.kind == "poly" and length == self.library.spec.n:
            return layout.decode(self.library.spec, data), calls
        return layout.unpack_bits(data, self._bits(definition.result), length), calls

    def _bits(self, storage: Storage) -> int:
        spec = self.library.spec
        widths = {"poly": spec.stored_bits, "words": 8 * spec.coeff_bytes, "small": 8}
        return widths.get(storage.kind, storage.size)

    def _encode(self, storage: Storage, values: Sequence[int]) -> bytes:
        if storage.kind == "poly":
            return layout.encode(self.library.spec, values)
        if storage.kind == "small":
            return bytes(value % 256 for value in values)
        return layout.pack_bits(values, self._bits(storage))

    def _buffers(self, storage: Storage, data: bytes) -> list[Buffer]:
        """One for each chunk if `storage` is local, or else one for all."""
        size = len(data) // self.chunks if storage.local else len(data)
        pieces = (data[start : start + size] for start in range(0, len(data), size))
        return [Buffer(piece, secret=True, writable=False) for piece in pieces]


def largest_transform_value(library: Library) -> int:
    spec = library.spec
    if "ntt" in library.kernels:
        return max(library.kernels["ntt"].result_max, spec.q - 1)
    lazy = spec.output == "lazy" and spec.layout != "packed"
    return 256**spec.coeff_bytes - 1 if lazy else spec.q - 1


def kernel_calls(library: Library) -> dict[str, KernelCall]:
    """Every kernel that was generated. Only a scheme's take their meaning from the compiler."""
    texts = _RING_DEFINITIONS | library.spec.functions
    definitions = {name: Definition(texts[name]) for name in texts if name in library.kernels}
    for name, given in library.definitions.items():
        if name not in definitions:
            definitions[name] = Definition(given.text, given.constants)
    return {name: KernelCall(library, name, each) for name, each in definitions.items()}
