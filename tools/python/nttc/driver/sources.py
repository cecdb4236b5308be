"""The files of a generated library."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from nttc import _compiler
from nttc.driver import modules, names, private_names, prototypes, templates
from nttc.driver.exports import Exports
from nttc.driver.formulas import Values, Work, evaluate
from nttc.driver.kernels import Compiled
from nttc.driver.modules import Module
from nttc.driver.notes import kernel_that_delays_hook
from nttc.driver.runtime import Runtime, Variant
from nttc.driver.wiping import wiping_functions
from nttc.library import Library
from nttc.spec import Spec

Files = Iterator[tuple[str, str]]
"""Contents by path below the output folder."""

_BUILD_FILES = ["CMakeLists.txt", "library.properties", "library.json"]
_RING_EXAMPLES = [
    "examples/square/square.ino",
    *(f"examples/square_c/{name}" for name in ("main.c", "Makefile", "CMakeLists.txt")),
]


def write_files(
    library: Library, exports: Exports, variant: Variant, compiled: Compiled
) -> dict[str, str]:
    runtime = exports.runtime
    cycles = {name: kernel.cycles for name, kernel in library.kernels.items()}
    values = template_values(runtime, variant, cycles)
    values["name_mark"] = private_names.MARK
    files = dict(module_sources(runtime, values)) | dict(_tables(runtime, values))
    public = (name for each in runtime.linked for name in each.data.get("public_headers", ()))
    private = files.keys() - {source_path(library.spec, name, [name]) for name in public}
    files.update(_examples(runtime, values))
    files.update(_own_files(library, exports, variant, compiled, values))
    files = private_names.without_clashes(files, private, library.name)
    files.update(_build_files(runtime, sorted(files)))
    return dict(sorted(files.items()))


def template_values(runtime: Runtime, variant: Variant, kernel_cycles: dict[str, int]) -> Values:
    """What a module's templates see."""

    def cycles(work: Work | int) -> int:
        """Rounded up to a thousand. No exported function calls a kernel that is not generated."""
        return -(-(Work() + work).total(defaultdict(int, kernel_cycles)) // 1000) * 1000

    return variant.values | {
        "sketch_header": names.sketch_header(runtime.spec),
        "stack_at_guard": max(map(runtime.stack_at_guard, runtime.owners), default=0),
        "cycles": cycles,
    }


def source_path(spec: Spec, name: str, public_headers: Sequence[str] = ()) -> str:
    """Where a module's file goes. No library's name has a hyphen, so a private header, which has
    one, hides no other library's header."""
    file = Path(name).name.removesuffix(".in")
    is_private = file.endswith(".h") and file not in public_headers
    return f"src/{spec.name}{'-' if is_private else '_'}{file}"


def module_sources(runtime: Runtime, values: Values) -> Files:
    spec = runtime.spec
    for module in runtime.linked:
        for name, condition in module.files(runtime.is_portable).items():
            if not evaluate(condition, values):
                continue
            path = source_path(spec, name, module.data.get("public_headers", ()))
            if name.endswith(".in"):
                yield path, templates.render(module.folder / name, values)
            else:
                mark = values.get("name_mark", "")
                yield path, templates.copy(module.folder / name, spec.name, mark)


def declarations(runtime: Runtime, values: Values) -> dict[Module, str]:
    """Each module's part of NAME.h."""
    return {
        module: templates.render(module.folder / module.data["declarations"], values)
        for module in modules.closure(runtime.owners)
        if "declarations" in module.data
    }


def _examples(runtime: Runtime, values: Values) -> Files:
    for module in runtime.linked:
        for name, condition in module.table("examples").items():
            if evaluate(condition, values) and not runtime.is_portable:
                yield f"examples/{name}", templates.render(module.folder / name, values)


def _tables(runtime: Runtime, values: Values) -> Files:
    template = Path("common/portable/table.c.in" if runtime.is_portable else "common/table.S.in")
    for name, table in runtime.tables(values).items():
        text = templates.render(template, values | {"name": name, "table": table})
        yield source_path(runtime.spec, name + template.suffixes[0]), text


def _own_files(
    library: Library, exports: Exports, variant: Variant, compiled: Compiled, values: Values
) -> Files:
    runtime, spec = exports.runtime, library.spec
    stack_macros: dict[str, int] = defaultdict(int)
    for each in library.functions.values():
        # Functions whose names differ only in case share a macro.
        stack_macros[each.stack_macro] = max(stack_macros[each.stack_macro], each.stack_bytes)
    called = (library.kernels[name] for name in variant.kernels)
    own = {
        "spec": spec,
        "name_mark": values["name_mark"],
        "library": library,
        "runtime": runtime,
        "version": _compiler.version,
        "compiled": compiled,
        "title": runtime.scheme and runtime.scheme.parameters["title"],
        "has_self_test": exports.has_self_test,
        "has_c": bool(runtime.owners) or exports.has_self_test,
        "declarations": declarations(runtime, values),
        "refusals": [
            refusal
            for module in runtime.linked
            for refusal in evaluate(module.data.get("refusals", []), values)
        ],
        "stack_macros": stack_macros,
        "kernel_stack_bytes": max((kernel.stack_bytes for kernel in called), default=0),
        "slow_kernel": kernel_that_delays_hook(library),
        "private_kernels": [k for k in exports.generated(variant) if k.name not in library.exports],
        "parameters_of": functools.partial(prototypes.parameters, spec),
    }
    header = templates.render("library/header.h.in", own)
    yield f"src/{spec.name}.h", header
    own["wiping"] = wiping_functions(library, variant, header.replace(private_names.MARK, ""))
    if own["wiping"]:
        yield source_path(spec, "wiping.c"), templates.render("library/wiping.c.in", own)
    if runtime.is_portable:
        wipe = templates.copy(modules.find("common/portable/wipe.h"), spec.name)
        yield source_path(spec, "wipe.h"), wipe
    suffix = "S" if spec.target == "avr" else "c"
    yield f"src/{spec.name}.{suffix}", templates.render(f"library/kernels.{suffix}.in", own)
    if own["has_c"]:
        yield source_path(spec, "kernels.h"), templates.render("library/kernels.h.in", own)
    if exports.has_self_test:
        test = templates.render("library/self_test.c.in", own | _self_test_answers(spec))
        yield source_path(spec, "self_test.c"), test
    if values["sketch_header"] != f"{spec.name}.h":
        yield f"src/{values['sketch_header']}", templates.render("library/sketch.h.in", own)


def _build_files(runtime: Runtime, paths: list[str]) -> Files:
    """What Make, CMake, Arduino and PlatformIO need, and the examples."""
    spec, scheme = runtime.spec, runtime.scheme
    subject = f"{scheme.parameters['title']}, with polynomial" if scheme else "Polynomial"
    values = {
        "spec": spec,
        "version": _compiler.version,
        "summary": f"{subject} arithmetic for n = {spec.n} and q = {spec.q}",
        "target": names.cmake_target(spec),
        "sketch_header": names.sketch_header(spec),
        "sources": " ".join(path for path in paths if re.fullmatch(r"src/.*\.[cS]", path)),
    }
    multiplies = all(map(spec.offers, ("ntt", "mul_ntt", "intt")))
    yield f"{spec.name}.mk", templates.render("library/library.mk.in", values)
    for_avr = ["default_mcu.cmake"] * (spec.target == "avr")
    for path in _BUILD_FILES + for_avr + _RING_EXAMPLES * multiplies:
        yield path, templates.render(f"library/{path}.in", values)


def _self_test_answers(spec: Spec) -> dict[str, str]:
    """From the transform's definition, with the `mix` of runtime/library/self_test.c.in."""

    def mix(state: int, value: int) -> int:
        return (state * 1664525 + 1013904223 + value) % 2**32

    def checksum(polynomial: Sequence[int]) -> str:
        return f"{functools.reduce(mix, polynomial, 0):#010x}ul"

    state = 0
    given = [(state := mix(state, 0)) % spec.q for _ in range(spec.n)]
    squared = spec.handle.multiply(given, given)
    return {
        "ntt": checksum(spec.handle.transform(given)),
        "mul_ntt": checksum(spec.handle.transform(squared)),
        "intt": checksum(squared),
        "add": checksum([2 * value % spec.q for value in squared]),
        "sub": checksum([0] * spec.n),
    }
