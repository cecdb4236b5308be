"""The C and assembly that a spec asks for beside its kernels, and the variants that they have."""

import functools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nttc import _compiler
from nttc.driver import modules, templates
from nttc.driver.formulas import Values, Work, evaluate
from nttc.driver.modules import Module
from nttc.spec import Spec

RING_KERNELS = {
    "ntt": "(a: coeff) -> ntt(a) as transform",
    "intt": "(a: ntt) -> intt(a)",
    "mul_ntt": "(a: ntt, b: ntt) -> a * b",
    "add": "(a: ntt, b: ntt) -> a + b",
    "sub": "(a: ntt, b: ntt) -> a - b",
}
# Variants of one shape compile the same code with other constants, and inline a little differently.
# These cover what that adds to the most that any sample took.
UNSAMPLED_STACK_BYTES = 4
UNSAMPLED_FLASH_PERCENT = 2
_ADDED_BY_KEY = {
    "sha3": "keccak/sha3",
    "seeds": "keccak/seeds",
    "generator": "aes/generator_api",
    "samplers": "sampler/samplers",
}
# Portable C takes the fastest variant for this part, whatever the spec's own keys for the AVR say.
_AS_PORTABLE: Values = {
    "mcu": "atmega1284p",
    "flash_budget": None,
    "stack_budget": None,
    "static_budget": 0,
}
PORTABLE_WIPE_BYTES = 1024
"""What wiping takes beyond its length: wipeStack's margin, and the frames above and below it."""
PORTABLE_FRAME_BYTES = 6144 + PORTABLE_WIPE_BYTES
"""What portable C may take beyond the AVR's stack. The deepest frames that the tests see are those
of Keccak without optimisation, and of the dynamic linker: about 4 KB each."""


@dataclass(frozen=True)
class PublicFunction:
    """A function in C, as one variant has it."""

    name: str
    module: Module
    work: Work
    buffer_bytes: int
    depths: dict[str, int] = field(repr=False)
    """The stack in use at each kind of call."""
    stack_bytes: int
    """At its deepest, with only as much of the kernels' own as its data states."""
    flash: dict[str, int] = field(repr=False)
    """The size of each symbol that it needs."""
    static_bytes: int = 0

    @property
    def wipes(self) -> bool:
        """Whether it wipes any stack on the AVR, which shows that it handles secrets."""
        return any(symbol.startswith("secret_wipe_stack") for symbol in self.flash)

    def stack_at(self, kernel: str) -> int:
        """In use when it calls that kernel."""
        return self.depths.get(kernel_role(self.module, kernel), 0)


@dataclass(frozen=True)
class Variant:
    values: Values = field(repr=False)
    functions: list[PublicFunction]
    """Those that are exported."""
    flash_bytes: int
    """Without the kernels."""

    @property
    def kernels(self) -> set[str]:
        return {kernel for function in self.functions for kernel in function.work.calls}

    def kernels_below(self, function: PublicFunction) -> set[str]:
        """Those whose stack counts in the function's."""
        wipes_all = function.module.data.get("wipes_deepest_kernel")
        return self.kernels if wipes_all else set(function.work.calls)

    @property
    def cycles(self) -> int:
        """Of one call of each function, outside the kernels."""
        return sum(function.work.cycles for function in self.functions)

    @property
    def stack_bytes(self) -> int:
        return max((function.stack_bytes for function in self.functions), default=0)


class Runtime:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.is_portable = spec.target == "c"
        self._shaping = replace(spec, **_AS_PORTABLE) if self.is_portable else spec
        """The spec as formulas see it."""
        self.scheme = spec.given_scheme
        paths = (path for key, path in _ADDED_BY_KEY.items() if getattr(spec, key))
        added = [modules.load(path).for_spec(spec) for path in paths]
        self.scheme_modules = [self.scheme.module] if self.scheme else []
        """The scheme's own, and those of its parts whose functions `exports` names."""
        named = set(spec.exports or []) - set(spec.functions)
        self.scheme_modules += [part for part in self.on_request if named & set(part.functions)]
        self.owners = [*self.scheme_modules, *added]
        """The modules that have public functions."""
        self.functions = {
            name: module
            for module in self.owners
            for name in module.functions
            if not module.pins(name) or (self.scheme and self.scheme.key)
        }
        """Those that `exports` may name."""
        self.exported = [
            name
            for name, module in self.functions.items()
            if module.data.get("exports_all")
            or (name in named if module.functions[name].get("on_request") else spec.offers(name))
        ]
        self.linked = modules.closure(self.functions[name] for name in self.exported)
        """The modules whose files the library has."""

    @property
    def on_request(self) -> list[Module]:
        names = self.scheme.module.data.get("on_request", []) if self.scheme else []
        return list(map(modules.load, names))

    def offers(self, *names: str) -> bool:
        return any(name in self.exported for name in names)

    def is_schemes(self, function: str) -> bool:
        return self.functions.get(function) in self.scheme_modules

    @property
    def has_last_resorts(self) -> bool:
        formulas = (each for module in self.linked for each in module.table("values").values())
        return any(isinstance(each, dict) and "last_resort" in each for each in formulas)

    def settings(self, last_resorts: bool) -> Iterator[Values]:
        """The values of each variant, in the order of the data."""
        formulas = [
            formula
            for module in modules.closure(self.owners)
            for formula in module.table("values").items()
        ]

        def complete(values: Values, done: int) -> Iterator[Values]:
            for at, (name, formula) in enumerate(formulas[done:], done + 1):
                if not isinstance(formula, dict):
                    values[name] = evaluate(formula, values)
                    continue
                further = formula.get("last_resort", []) if last_resorts else []
                for option in *evaluate(formula["choose"], values), *evaluate(further, values):
                    yield from complete(values | {name: option}, at)
                return
            yield values

        return complete(dict(self._given), 0)

    def variant(self, values: Values) -> Variant:
        functions = [self.function(self.functions[name], name, values) for name in self.exported]
        symbols = {name: size for each in functions for name, size in each.flash.items()}
        stated = sum(self.stated(module, "flash", values) for module in self.linked)
        tables = sum(map(len, self.tables(values).values()))
        measured = sum(symbols.values()) * (100 + UNSAMPLED_FLASH_PERCENT) // 100
        return Variant(values, functions, measured + stated + tables)

    def function(self, module: Module, name: str, values: Values) -> PublicFunction:
        row = module.functions[name]
        measured = self.sizes(module, name, values)
        base = self.stack_at_guard(module) + self.stated(module, "stack_margin", values)
        base += values["frame_bytes"] + UNSAMPLED_STACK_BYTES
        depths = {
            role: base + held_at(role, row, values) + depth
            for role, depth in measured[f"stack_{self._shaping.device.pc_bytes}"].items()
        }
        callees = callees_of(module) | {"kernel": row.get("kernel_stack", 0)}
        return PublicFunction(
            name,
            module,
            work_of(row, values),
            evaluate(row.get("buffers", 0), values),
            depths,
            max(depth + evaluate(callees.get(role, 0), values) for role, depth in depths.items()),
            measured["flash"],
            evaluate(row.get("static", 0), values),
        )

    def sizes(self, module: Module, name: str, values: Values) -> Values:
        row = module.functions[name]
        return dict(
            module.measured["functions"][row.get("measured_as", name)][shape_of(row, values)]
        )

    def stated(self, module: Module, key: str, values: Values, default: int = 0) -> int:
        return int(evaluate(module.data.get(key, default), values))

    def stack_at_guard(self, module: Module) -> int:
        """A scheme's modules share one guard."""
        sharing = self.scheme_modules if module in self.scheme_modules else [module]
        return max(
            int(each.measured[f"at_guard_{self._shaping.device.pc_bytes}"]) for each in sharing
        )

    def tables(self, values: Values) -> dict[str, bytes]:
        formulas = (each for module in self.linked for each in module.table("tables").items())
        return {name: table for name, each in formulas if (table := evaluate(each, values))}

    @functools.cached_property
    def kernels(self) -> list[_compiler.Function]:
        """Those of the scheme's own that any variant calls."""
        called = {
            kernel
            for values in self.settings(last_resorts=True)
            for name in self.exported
            for kernel in work_of(self.functions[name].functions[name], values).calls
        }
        return [self._kernel(name) for name in self.kernel_texts if name in called]

    @functools.cached_property
    def kernel_texts(self) -> dict[str, str]:
        return dict(self._kernel_file.get("functions", {}))

    @functools.cached_property
    def _kernel_file(self) -> Values:
        tables: Values = {"constants": {}, "functions": {}}
        for module in self.scheme_modules:
            path = module.folder / module.data.get("kernels", "kernels.toml")
            is_template = path.suffix == ".in"
            text = (
                templates.render(path, self._prepared) if is_template else path.read_text("utf-8")
            )
            for name, table in tomllib.loads(text).items():
                tables[name] |= table
        return tables

    def _kernel(self, name: str) -> _compiler.Function:
        text = self.kernel_texts[name]
        words, values = re.findall(r"\w+", text), next(self.settings(last_resorts=False))
        formulas = self._kernel_file.get("constants", {})
        named = {word: evaluate(formulas[word], values) for word in words if word in formulas}
        numbers = {word: value for word, value in named.items() if isinstance(value, int)}
        transforms = {word: value for word, value in named.items() if word not in numbers}
        return self.spec.handle.parse(name, text, numbers, transforms)

    @functools.cached_property
    def _prepared(self) -> Values:
        pinned = [name for name, module in self.functions.items() if module.pins(name)]
        values: Values = {
            "spec": self._shaping,
            "offers": self.offers,
            "pins": self.offers(*pinned),
            "portable": self.is_portable,
            "frame_bytes": PORTABLE_FRAME_BYTES * self.is_portable,
        }
        if self.scheme:
            values |= self.scheme.parameters | self.scheme.settings
            values |= {"kind": self.scheme.kind, "key": self.scheme.key}
        for module in self.owners:
            if prepare := module.script.get("prepare"):
                values |= prepare(self.spec, values)
        return values

    @functools.cached_property
    def _given(self) -> Values:
        """What no variant changes."""
        return self._prepared | {name: Work({name: 1}) for name in RING_KERNELS | self.kernel_texts}


def work_of(row: Values, values: Values) -> Work:
    return Work() + evaluate(row.get("work", 0), values)  # type: ignore[no-any-return]


def kernel_role(module: Module, kernel: str) -> str:
    """The calls of all kernels are measured as one, but for those that the module keeps apart."""
    return f"kernel {kernel}" if kernel in module.data.get("kernels_apart", []) else "kernel"


def held_at(role: str, row: Values, values: Values) -> int:
    """What the measured depth at a call leaves out, since it differs between variants."""
    holds = row.get("holds", 0)
    return int(evaluate(row.get("holds_at_kernels", holds) if role == "kernel" else holds, values))


def shape_of(row: Values, values: Values) -> str:
    """Variants of one shape share a function's measured sizes."""
    return str(evaluate(row.get("shape", "''"), values))


@functools.cache
def callees_of(module: Module) -> Values:
    """The stack of what its C calls, and `tools/dev measure` does not follow."""
    return {name: stack for used in module.closure for name, stack in used.table("callees").items()}
