"""The promises of "Budgets" in docs/spec.md, on drawn rings and functions and on known cases."""

import functools
import itertools
import math
import random
import re
from typing import NamedTuple

import pytest

import nttc

SMALL = {"name": "k", "n": 64, "q": 7681}
PRODUCT = {"name": "k", "n": 16, "q": 12289, "exports": ["f"]} | {
    "functions": {"f": "(a: coeff, b: coeff, c: coeff) -> a * b + b * c"}
}
SMALL_PRODUCT = {"name": "k", "n": 256, "q": 8380417, "root": 1753, "exports": ["f"]} | {
    "functions": {"f": "(c: small(1, weight = 39), s: small(2)) -> c * s as signed"}
}
BODIES = [
    "(a: coeff, b: coeff) -> a * b",
    "(a: coeff, s: small(2)) -> a * s + a",
    "(a: ntt, b: ntt, c: coeff) -> intt(a * b) + c",
    "(a: ntt[3], b: ntt[3]) -> dot(a, b)",
    "(s: small(1), t: small(2)) -> s * t",
    "(a: coeff, b: coeff) -> compress(a - b, 4) as bits(4)",
]


class Figures(NamedTuple):
    cycles: int
    flash: int
    stack: int
    exports: list


def figures(spec, keys=()):
    library = nttc.compile(spec, keys)
    kernels = library.kernels.values()
    return Figures(
        sum(kernel.cycles for kernel in kernels),
        library.kernel_flash_bytes,
        max(kernel.stack_bytes for kernel in kernels),
        library.exports,
    )


def draw(seed):
    """In turn a function, a ring, and a function of a lifted ring."""
    rng = random.Random(seed)
    spec = {
        "name": "k",
        "n": rng.choice([16, 32]) if seed >= 3 else 8,
        "q": rng.choice([257, 3329, 7681, 12289]),
        "layout": rng.choice(["word", "word", "planar", "packed"]),
        "mcu": rng.choice(["atmega1284p", "atmega328p"]),
        "reduction": "auto" if seed >= 3 else "split",
    }
    if seed % 3 == 1:
        return spec | {"exports": rng.sample(["ntt", "intt", "mul_ntt", "add"], 2)}
    if seed % 3 == 2:
        spec |= {"q": rng.choice([251, 1024]), "lift": "auto", "reduction": "auto"}
    bodies = [body for body in BODIES if "lift" not in spec or "ntt" not in body]
    return spec | {"functions": {"f": rng.choice(bodies)}, "exports": ["f"]}


@functools.cache
def ladder(seed, resource):
    """The default library, and those of rising budgets from the least that a refusal names."""
    spec, key = draw(seed), f"budget.{resource}"
    default, lowest = figures(spec), least(spec, key)
    highest = getattr(default, resource)
    between = random.Random(seed).randint(lowest, max(lowest, highest - 1))
    budgets = sorted({lowest, between, max(lowest, highest - 1), highest, 10 * highest})
    return default, {budget: figures(spec, {key: budget}) for budget in budgets}


def drawn(test):
    cases = list(itertools.product(range(24), ["flash", "stack"]))
    return pytest.mark.first(4)(pytest.mark.parametrize(("seed", "resource"), cases)(test))


@drawn
def test_a_budget_that_the_default_meets_changes_nothing(seed, resource):
    default, libraries = ladder(seed, resource)
    met = [each for budget, each in libraries.items() if budget >= getattr(default, resource)]
    assert met == [default, default]


@drawn
def test_a_larger_budget_is_never_slower(seed, resource):
    counts = [each.cycles for each in ladder(seed, resource)[1].values()]
    assert counts == sorted(counts, reverse=True)


@drawn
def test_a_budget_is_met_with_the_same_functions(seed, resource):
    default, libraries = ladder(seed, resource)
    for budget, each in libraries.items():
        assert getattr(each, resource) <= budget
        assert each.exports == default.exports


@drawn
def test_a_refusal_is_true_and_size_takes_the_least_flash(seed, resource):
    lowest = min(ladder(seed, resource)[1])
    small = figures(draw(seed), {"optimize": "size"})
    assert lowest == small.flash if resource == "flash" else lowest <= small.stack
    assert all(small.flash <= each.flash for each in ladder(seed, resource)[1].values())


def inlined(body):
    return SMALL | {"n": 32, "layout": "packed", "functions": {"f": body}, "exports": ["f"]}


@pytest.mark.parametrize(
    ("spec", "resource"),
    [
        (draw(2), "stack"),
        (inlined("(a: coeff, b: coeff) -> rotate(a, 3) + b"), "flash"),
        (inlined("(a: coeff[3], b: coeff[3]) -> a + b"), "flash"),
        *itertools.product(map(draw, [9, 14, 15, *range(24, 30)]), ["flash", "stack"]),
    ],
)
@pytest.mark.first(3)
def test_one_byte_less_is_never_faster(spec, resource):
    """Neighbouring libraries differ by less than a caller's wipe and saved registers do."""
    key = f"budget.{resource}"
    lowest, steps = least(spec, key), [figures(spec)]
    while len(steps) < 10 and getattr(steps[-1], resource) > lowest:
        steps.append(figures(spec, {key: getattr(steps[-1], resource) - 1}))
    counts = [each.cycles for each in steps]
    assert counts == sorted(counts)
    assert lowest <= getattr(steps[-1], resource)


@pytest.mark.parametrize(
    "spec",
    [
        {"name": "k", "n": 64, "q": 3329, "layers": 5},
        "ring-lwe-256-packed",
        "ml-kem-768",
        *map(draw, range(3, 15)),
    ],
)
@pytest.mark.first(1)
def test_no_named_strategy_is_smaller_than_size(spec):
    def flash(reduction):
        library = nttc.compile(
            spec, {"optimize": "size", "reduction": reduction, "budget.flash": ""}
        )
        return library.kernel_flash_bytes + library.facts.get("runtime_flash_bytes", 0)

    assert flash("auto") <= min(flash(name) for name, _ in nttc._compiler.strategies())


def test_a_refusal_of_both_budgets_names_figures_that_build_together():
    spec = SMALL | {"n": 16, "exports": ["ntt"], "reduction": "split"}
    with pytest.raises(nttc.SpecError) as refusal:
        nttc.compile(spec, {"budget.flash": 1, "budget.stack": 1})
    named = re.search(r"raise it to (\d+) and the flash budget to (\d+)", str(refusal.value))
    keys = {"budget.stack": int(named[1]), "budget.flash": int(named[2])}
    assert nttc.check(nttc.compile(spec, keys), trials=1).passed


def test_a_small_product_keeps_its_small_prime_under_any_aim():
    default = figures(SMALL_PRODUCT)
    assert figures(SMALL_PRODUCT, {"budget.stack": default.stack + 10}) == default
    assert figures(SMALL_PRODUCT, {"budget.flash": 100_000}) == default
    small = figures(SMALL_PRODUCT, {"optimize": "size"})
    # Through the ring's own transform it takes 2,300 bytes, and 550,000 cycles.
    assert small.flash < 1500
    assert small.cycles < 200_000


def cycles(spec, **keys):
    overrides = {key.replace("_", "."): value for key, value in keys.items()}
    return {name: k.cycles for name, k in nttc.compile(spec, overrides).kernels.items()}


def least(spec, budget):
    with pytest.raises(nttc.SpecError) as refusal:
        nttc.compile(spec, {budget: 1})
    needed = int(re.search(r"raise it to (\d+)", str(refusal.value))[1])
    assert f" {needed - 1} bytes too small" in str(refusal.value)
    return needed


@pytest.mark.long
def test_more_stack_slows_no_kernel():
    runs = [cycles(SMALL, budget_stack=stack) for stack in (52, 54, 58, 1000)]
    for tighter, looser in itertools.pairwise(runs):
        assert all(looser[name] <= tighter[name] for name in tighter)
    assert all(runs[-1][name] <= free for name, free in cycles(SMALL).items())


def test_more_flash_slows_no_library():
    spec = SMALL | {"n": 32, "exports": ["ntt", "mul_ntt"]}
    smallest = least(spec, "budget.flash")
    totals = [sum(cycles(spec, budget_flash=smallest + more).values()) for more in (0, 300, 3000)]
    assert totals[0] > totals[1] > totals[2]


@pytest.mark.parametrize("reduction", ["split", "barrett", "sams2"])
@pytest.mark.one_in(3)
def test_auto_is_no_worse_than_a_named_strategy(reduction):
    auto = cycles(SMALL, budget_stack=54)
    named = cycles(SMALL, budget_stack=54, reduction=reduction)
    assert all(auto[name] <= named[name] for name in auto)


def test_speed_reaches_what_size_fits_in_a_stack_budget():
    keys = {"reduction": "split", "exports": ["ntt"]}
    small = nttc.compile("paper-256", keys | {"optimize": "size"}).kernels["ntt"]
    assert cycles("paper-256", budget_stack=small.stack_bytes, **keys)["ntt"] <= small.cycles


@pytest.mark.parametrize("spec", [SMALL | {"n": 16}, PRODUCT], ids=["ring", "product"])
@pytest.mark.parametrize("budget", ["budget.flash", "budget.stack"])
@pytest.mark.one_in(2)
def test_a_refusal_names_the_least_budget_that_builds(spec, budget):
    needed = least(spec, budget)
    assert nttc.check(nttc.compile(spec, {budget: needed}), trials=1).passed
    with pytest.raises(nttc.SpecError, match=r"is 1 bytes? too small"):
        nttc.compile(spec, {budget: needed - 1})
    small = nttc.compile(spec, {"optimize": "size"})
    stack = max(kernel.stack_bytes for kernel in small.kernels.values())
    assert needed <= (small.kernel_flash_bytes if budget == "budget.flash" else stack)


@pytest.mark.parametrize(
    ("spec", "keys"),
    [
        ("paper-256", {"budget.stack": 11, "wipe": False}),
        ("paper-256", {"budget.flash": 3950, "wipe": False}),
        ("ml-dsa-ring", {"budget.stack": 19, "wipe": False}),
        ("ml-kem-768", {"budget.flash": 14_986}),
        ("ml-kem-768", {"budget.stack": 2040}),
        ("ml-kem-768", {"budget.flash": 16_842, "layout": "packed"}),
        ("ring-lwe-256", {"budget.flash": 13_108}),
        ("ring-lwe-256-packed", {"budget.stack": 900}),
    ],
    ids=str,
)
@pytest.mark.one_in(5)
def test_the_least_budgets_of_format_version_1_still_build(spec, keys):
    # These budgets were for ML-KEM's functions without its two other streams.
    exports = {"exports": ["keypair", "encaps", "decaps", "encaps_stream"]} if "kem" in spec else {}
    library = nttc.compile(spec, keys | exports)
    assert library.kernel_flash_bytes <= keys.get("budget.flash", math.inf)
    deepest = max(kernel.stack_bytes for kernel in library.kernels.values())
    assert deepest <= keys.get("budget.stack", math.inf)
