"""Compiles random specs of every family and proves their linked images. Nothing is simulated."""

import random

import nttc
from random_functions import random_functions
from random_lifted import random_lifted
from random_specs import does_not_fit, random_spec
from random_splittings import random_splitting

LARGEST = 40


def small_spec(seed):
    """A seed stands for a run of those of `random_spec`, and takes the first that is small."""
    draws = map(random_spec, range(100 * seed, 100 * seed + 100))
    return next(spec for spec in draws if spec["n"] <= LARGEST) | {"name": f"seed{seed}"}


def random_operation(rng, q):
    """A function around one of the ops that have a proof of their own."""
    bits = (q - 1).bit_length()
    d = rng.randint(1, bits - 1)
    m = rng.choice([(q - 1) // k for k in range(1, 300) if (q - 1) % (2 * k) == 0])
    kinds = ["coeff", "coeff", "coeff words lazy", f"small({rng.randint(1, 127)})"]
    kinds += [f"signed({rng.randint(1, 2 * q) % 2**31})", f"coeff bits({rng.randint(1, 32)})"]
    a, b, k = rng.choice(kinds), rng.choice(kinds), rng.randint(1, 4)
    x = rng.choice(["a", "a", "a + b", "a - b", f"{rng.randrange(q)} * a + b", "a * b"])
    stored = rng.choice(["", "", " as signed", " as words", " as words lazy", f" as bits({bits})"])
    norm = rng.choice(["norm_max", "norm_sum", "norm_squared", "weight"])
    both = f"a: {a}, b: {b}"
    body = rng.choice(
        [
            f"({both}) -> {rng.choice(['compress', 'truncate', 'power2round'])}({x}, {d}){stored}",
            f"({both}, y: coeff bits({d})) -> decompress(y, {d}) + {x}{stored}",
            f"({both}, y: coeff bits({d})) -> recentre(y, {bits - d}) - exceeds(y, {d}){stored}",
            f"({both}) -> {rng.choice(['high_bits', 'low_bits'])}({x}, {m}){stored}",
            f"({both}) -> make_hint(b, {x}, {m}) as bits(1)",
            f"({both}, h: coeff bits(1)) -> use_hint(h, {x}, {m}){stored}",
            f"({both}) -> nonzero({x}) + each({rng.randrange(q)}){stored}",
            f"({both}) -> {norm}({x}{rng.choice(['', ', b'])})",
            f"({both}) -> intt(ntt(b) * inv(ntt({x}))){stored}",
            f"(a: ntt, b: ntt) -> inv({x}){stored}",
            f"(a: {a}[{k}], b: {b}[{k}]) -> dot(a, b){stored}",
            f"(a: ntt[{k}], b: ntt[{k}]) -> dot(a, {rng.choice(['b', 'a + b'])}){stored}",
            f"({both}) -> let t = {x} in t * t + t{stored}",
            f"(a: {a}[{k}], b: prepared(key)[{k}]) -> dot(a, b){stored}",
        ]
    )
    key = {"key": f"(b: {b}) -> b as prepared"} if "prepared" in body else {}
    return key | {"f": body}


def with_operation(seed):
    rng = random.Random(seed)
    spec = rng.choice([small_spec(seed), random_splitting(seed, LARGEST)])
    functions = random_operation(rng, spec["q"])
    return spec | {"functions": functions}


FAMILIES = (
    small_spec,
    lambda seed: random_splitting(seed, LARGEST),
    lambda seed: random_lifted(seed, LARGEST),
    with_operation,
    random_functions,
)


def spec_of(seed):
    """It exports little, since many rings find more than many kernels of one ring."""
    spec = FAMILIES[seed % len(FAMILIES)](seed)
    kernel = random.Random(seed).choice(["ntt", "intt"] * 3 + ["mul_ntt"] * 2 + ["add", "sub"])
    return spec | {"exports": list(spec.get("functions", [kernel])), "self_test": False}


def failures_of(seed):
    """None if the spec does not fit."""
    spec = spec_of(seed)
    try:
        return nttc.prove(nttc.compile(spec)).failures
    except nttc.SpecError as error:
        is_too_large = does_not_fit(spec, error) or "does not fit the registers" in str(error)
        return None if is_too_large else [str(error)]
    except (nttc.InternalError, nttc.ToolchainError) as error:
        return [str(error)]
