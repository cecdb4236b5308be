"""A larger budget is never slower, `auto` is no worse than a name, and a refusal is true."""

import itertools
import math
import re

import pytest

import nttc

SMALL = {"name": "k", "n": 64, "q": 7681}
PRODUCT = {"name": "k", "n": 16, "q": 12289, "exports": ["f"]} | {
    "functions": {"f": "(a: coeff, b: coeff, c: coeff) -> a * b + b * c"}
}


def cycles(spec, **keys):
    overrides = {key.replace("_", "."): value for key, value in keys.items()}
    return {name: k.cycles for name, k in nttc.compile(spec, overrides).kernels.items()}


def least(spec, budget):
    with pytest.raises(nttc.SpecError, match="bytes too small") as refusal:
        nttc.compile(spec, {budget: 1})
    return int(re.search(r"raise it to (\d+)", str(refusal.value))[1])


@pytest.mark.long
def test_more_stack_slows_no_kernel():
    runs = [cycles(SMALL, budget_stack=stack) for stack in (12, 14, 18, 1000)]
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
    auto = cycles(SMALL, budget_stack=14)
    named = cycles(SMALL, budget_stack=14, reduction=reduction)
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
        ("paper-256", {"budget.stack": 11}),
        ("paper-256", {"budget.flash": 3950}),
        ("ml-dsa-ring", {"budget.stack": 19}),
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
    library = nttc.compile(spec, keys)
    assert library.kernel_flash_bytes <= keys.get("budget.flash", math.inf)
    deepest = max(kernel.stack_bytes for kernel in library.kernels.values())
    assert deepest <= keys.get("budget.stack", math.inf)
