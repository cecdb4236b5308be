"""Has the compiler choose a variant, and generate its kernels."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from nttc._compiler import CParameter, CSignature, Request, SpecError
from nttc.driver import prototypes, variants
from nttc.driver.exports import Exports
from nttc.driver.runtime import Variant
from nttc.library import Kernel, Sweep
from nttc.processes import run_apart
from nttc.records import from_json
from nttc.spec import Spec


@dataclass(frozen=True)
class Compiled:
    variant: int
    reports: dict[str, Kernel]
    flash_bytes: int
    prepared_bytes: dict[str, int]
    stages: dict[str, str]
    selected: str
    uses_elpm: bool


def compile_kernels(exports: Exports) -> tuple[Variant, Compiled]:
    """A last resort does not serve to meet a default limit, only a budget or the part's size."""
    spec = exports.runtime.spec
    if spec.target == "c":
        variant = variants.candidates(exports.runtime, last_resorts=False)[0]
        request, signatures = _request(exports, variant), _signatures(exports, variant)
        return variant, _run(lambda: spec.handle.compile_c(request, signatures))
    if not spec.flash_budget and spec.optimize == "speed":
        try:
            return _compile_best(exports, last_resorts=False)
        except SpecError:
            if not exports.runtime.has_last_resorts:
                raise
    return _compile_best(exports, last_resorts=True)


def compile_variant(exports: Exports, variant: Variant) -> Compiled:
    return _compile(exports.runtime.spec, [_request(exports, variant)])


def compile_product(spec: Spec, kernels: set[str]) -> dict[str, Kernel]:
    request = Request()
    request.wanted = kernels
    return _compile(spec, [request]).reports


def _compile_best(exports: Exports, last_resorts: bool) -> tuple[Variant, Compiled]:
    candidates = variants.candidates(exports.runtime, last_resorts)
    requests = [_request(exports, variant) for variant in candidates]
    if exports.runtime.exported:
        requests[0].default_flash = variants.default_flash(exports.runtime, candidates[0])
    compiled = _compile(exports.runtime.spec, requests)
    return candidates[compiled.variant], compiled


def _request(exports: Exports, variant: Variant) -> Request:
    """The self-test is outside the budgets."""
    runs: Counter[str] = Counter()
    above: dict[str, int] = {}
    for function in variant.functions:
        runs += function.work.calls
        for kernel in variant.kernels_below(function):
            above[kernel] = max(above.get(kernel, 0), function.stack_at(kernel))
    request = Request()
    request.functions = exports.runtime.kernels
    request.wanted = {kernel.name for kernel in exports.generated(variant)} | (
        {"reduce_coeff"} if exports.runtime.spec.stores_lazily else set()
    )
    request.runs, request.stack_above = runs, above
    request.runtime_cycles = variant.cycles
    request.runtime_flash_bytes = variant.flash_bytes
    request.runtime_stack_bytes = variant.stack_bytes
    return request


def _signatures(exports: Exports, variant: Variant) -> dict[str, CSignature]:
    """A kernel in C is defined with the types that the header declares. Only it can measure its
    frames, so it also wipes them for a scheme that has secrets."""
    spec = exports.runtime.spec
    wiping = {kernel for each in variant.functions if each.wipes for kernel in each.work.calls}
    wiping |= {kernel.name for kernel in exports.kernels if spec.wipe}
    coefficient = CParameter(f"{spec.name}_coeff", False)
    signatures = {f"{spec.name}_reduce_coeff": CSignature([coefficient], spec.wipe)}
    for kernel in exports.generated(variant):
        declared = prototypes.parameters(spec, kernel)
        parameters = [CParameter(each.type.rstrip(" *"), each.is_bytes) for each in declared]
        signatures[f"{spec.name}_{kernel.symbol}"] = CSignature(parameters, kernel.name in wiping)
    return signatures


def _compile(spec: Spec, requests: list[Request]) -> Compiled:
    return _run(lambda: spec.handle.compile(requests))


def _run(compiler: Callable[[], str]) -> Compiled:
    fields = json.loads(run_apart(compiler))
    reports = {
        kernel["name"]: from_json(
            Kernel, kernel, profile=[from_json(Sweep, entry) for entry in kernel["profile"]]
        )
        for kernel in fields["reports"]
    }
    return from_json(Compiled, fields, reports=reports)
