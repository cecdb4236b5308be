"""Ways to write a function that once were far slower than another way, or than plain C."""

import functools
import random
import statistics

import pytest

import nttc
import survey
from nttc.checks.inputs import Inputs
from nttc.kernel_call import kernel_calls

ML_DSA = {"n": 256, "q": 8380417}
CHALLENGE = "small(1, weight = 39)"
SMALL_RINGS = (
    {"n": 16, "q": 8380417},
    {"n": 32, "q": 3329},
    {"n": 8, "q": 97, "wrap": "cyclic"},
    {"n": 24, "q": 8192, "lift": "auto"},
    {"n": 19, "q": 4591, "wrap": "ntru-prime", "lift": "auto"},
)
LARGE_RINGS = (
    {"n": 128, "q": 8380417},
    {"n": 128, "q": 12289},
    {"n": 64, "q": 3329, "layers": 4},
    {"n": 96, "q": 3457, "wrap": "trinomial"},
    {"n": 128, "q": 251, "lift": "auto"},
    {"n": 101, "q": 2048, "wrap": "cyclic", "lift": "auto"},
)
FACTORS = ("coeff", "small(1)", "small(2, weight = 5)", "signed(300)", "coeff bits(3)")


def compiled(ring, **functions):
    return nttc.compile(ring | {"functions": functions, "exports": [*functions]})


def checked(ring, **functions):
    library = compiled(ring, **functions)
    assert nttc.check(library, trials=1).failures == []
    return library


def cycles(library):
    return {name: kernel.cycles for name, kernel in library.kernels.items()}


def draw_ring(rng, seed):
    ring = rng.choice(SMALL_RINGS if seed < 12 else SMALL_RINGS + 2 * LARGE_RINGS)
    return ring | {
        "layout": rng.choice(("word", "word", "planar", "packed", "bytes")),
        "wipe": seed // 6 % 2 == seed % 2,
    }


@pytest.mark.first(2)
@pytest.mark.parametrize("seed", range(52))
def test_preparing_a_factor_never_loses(seed):
    rng = random.Random(f"prepared {seed}")
    ring, factor = draw_ring(rng, seed), rng.choice(FACTORS)
    if seed >= 40:
        factor = f"sparse({(1, 6, 40, 300)[seed % 4]})"
    others = rng.sample((*FACTORS, "sparse(7)"), rng.choice((1, 1, 2)))
    bodies = [rng.choice(("a * s", "a * s + y", "norm_max(y - s * a)")) for _ in others]

    def takers(kind):
        texts = (
            f"(a: {a}, s: {kind}, y: coeff) -> {b}" for a, b in zip(others, bodies, strict=True)
        )
        return {f"f{number}": text for number, text in enumerate(texts)}

    key = f"(s: {factor}) -> s as prepared"
    prepared = cycles(checked(ring, **takers("prepared(key)"), key=key))
    plain = cycles(compiled(ring, **takers(factor)))
    assert all(prepared[name] <= plain[name] for name in plain), (ring, takers(factor))


def cycles_element_by_element(library, folder):
    """Of C with the parameters of `all`, which only calls `one` for each element."""
    kernel = kernel_calls(library)["all"]
    _, s, y = kernel.definition.parameters
    result = kernel.byte_count(kernel.definition.result) * bool(kernel.array_length)
    steps = result, 0, kernel.byte_count(s.storage), kernel.byte_count(y.storage)
    calls = (
        ", ".join(f"{name} + {i * step}" for name, step in zip("rcsy", steps, strict=True))
        for i in range(s.length)
    )
    source = folder / "each.c"
    source.write_text(
        f'void one(char *, char *, char *, char *) __asm__("{library.symbol("one")}");\n'
        f"void each(char *r, char *c, char *s, char *y) {{ one({'); one('.join(calls)}); }}\n"
    )
    firmware = library.link(extra_sources=[source], flags=["-O2"])
    call = functools.partial(firmware.call, "each", ram_bytes=firmware.largest_ram_bytes)
    return kernel.run(call, Inputs(kernel, random.Random(0)).random())[1][0].cycles


@pytest.mark.first(6)
@pytest.mark.parametrize("seed", range(30))
def test_an_array_is_no_slower_than_its_elements(seed, tmp_path):
    rng = random.Random(f"arrays {seed}")
    ring, length = draw_ring(rng, seed), rng.randint(2, 4)
    bodies = ("c * s", "y + c * s", "norm_max(y + c * s)", "y - 3 * s", "rotate(y, 3) + s")
    body = (*bodies, "truncate(y, 2)" if "lift" in ring else "ntt(s)")[seed % 6]
    shared, each = rng.choice((*FACTORS, "sparse(7)")), rng.choice(FACTORS)
    functions = {
        "one": f"(c: {shared}, s: {each}, y: coeff) -> {body}",
        "all": f"(c: {shared}, s: {each}[{length}], y: coeff[{length}]) -> {body}",
    }
    library = checked(ring, **functions)
    assert cycles(library)["all"] <= cycles_element_by_element(library, tmp_path), (ring, functions)


def test_small_factors_of_a_large_ring_keep_their_small_prime():
    library = compiled(
        ML_DSA,
        key=f"(c: {CHALLENGE}) -> c as prepared",
        prepared="(c: prepared(key), s: small(2)) -> c * s as signed",
        plain=f"(c: {CHALLENGE}, s: small(2)) -> c * s as signed",
        one=f"(c: {CHALLENGE}, s: small(2), y: coeff) -> norm_max(y + c * s)",
        two=f"(c: {CHALLENGE}, s: small(2)[2], y: coeff[2]) -> norm_max(y + c * s)",
    )
    found = cycles(library)
    assert found["prepared"] < 0.8 * found["plain"] < 80_000
    assert found["two"] < 1.8 * found["one"] < 200_000


@pytest.mark.long
@pytest.mark.parametrize(("weight", "stays_terms"), [(10, True), (150, False)])
def test_cost_decides_whether_a_prepared_factor_stays_its_terms(weight, stays_terms):
    library = checked(
        {"n": 128, "q": 12289},
        key=f"(c: sparse({weight})) -> c as prepared",
        prepared="(a: coeff, c: prepared(key)) -> a * c",
        plain=f"(a: coeff, c: sparse({weight})) -> a * c",
    )
    assert (library.prepared_bytes["key"] == 2 * weight) == stays_terms
    assert cycles(library)["prepared"] <= cycles(library)["plain"] * (1 if stays_terms else 0.8)


def test_small_primes_give_the_ring_its_products():
    library = checked(
        {"n": 64, "q": 8380417},
        key="(c: small(1, weight = 9)) -> c as prepared",
        prepared="(c: prepared(key), s: small(2)[2]) -> c * s",
    )
    assert library.kernels["prepared"].primes == [257]


def test_a_factor_that_also_multiplies_transforms_serves_both():
    library = checked(
        {"n": 32, "q": 8380417},
        key="(s: small(2)) -> s as prepared",
        blocks="(a: ntt, s: prepared(key)) -> a * s",
        prepared="(c: sparse(5), s: prepared(key)) -> c * s",
        plain="(c: sparse(5), s: small(2)) -> c * s",
    )
    assert cycles(library)["prepared"] <= cycles(library)["plain"]


@pytest.mark.parametrize("ring", SMALL_RINGS[1::2])
def test_a_sum_of_sparse_factors_stays_sparse(ring):
    arguments = "(c: sparse(3), d: sparse(2), a: coeff)"
    library = checked(
        ring,
        joined=f"{arguments} -> (1 + 3 * (c * d - c)) * a",
        apart=f"{arguments} -> a + 3 * (d * (c * a) - c * a)",
    )
    assert cycles(library)["joined"] <= cycles(library)["apart"]


@pytest.mark.long
@pytest.mark.parametrize("ring", [{"n": 32, "q": 8380417}, {"n": 40, "q": 4591, "lift": "auto"}])
def test_many_terms_are_written_out(ring):
    library = checked(ring, f="(c: sparse(400), a: coeff) -> c * a")
    # Each term would take a load and an addition of every byte, and a carry.
    assert cycles(library)["f"] < 400 * ring["n"] * (3 * -(-ring["q"].bit_length() // 8) + 1)


def test_packed_blocks_of_odd_length_are_not_written_out():
    ring = {"n": 56, "q": 113, "reduction": "barrett", "layers": 3}
    text = "(a: ntt words lazy[2], b: signed(113) ntt[2]) -> dot(a, b)"
    packed = checked(ring | {"layout": "packed"}, f=text).kernels["f"]
    words = compiled(ring, f=text).kernels["f"]
    assert packed.flash_bytes < 1.5 * words.flash_bytes
    assert packed.cycles < 1.2 * words.cycles


def timed(n, q, function, **keys):
    spec = {"n": n, "q": q, "wipe": False, "functions": {"f": function}, "exports": ["f"]}
    return survey.time_job(spec | keys)


@pytest.mark.parametrize(
    ("n", "q", "function"),
    [
        (256, 3329, "(a: coeff) -> rotate(a, 3)"),
        (256, 3329, "(a: coeff) -> rotate(a, 100)"),
        (64, 769, "(a: small(1), b: coeff) -> rotate(a, 18) - rotate(b, 1)"),
        (128, 3329, "(a: small(2)) -> h * a"),
        (32, 17, "(a: coeff bits(1)) -> a"),
        (256, 3329, "(a: small(2)) -> mod(a, 100) as small(50)"),
        (128, 40961, "(a: small(2)[3]) -> sum(3 * a)"),
        (256, 12289, "(a: small(2), b: small(1)) -> weight(2 * a + 3 * b)"),
    ],
)
def test_no_slower_than_c_that_branches(n, q, function):
    taps = [{1: 1, 40: -1, 41: 3, 77: 1, 90: 3, 120: -1}.get(i, 0) for i in range(n)]
    assert max(timed(n, q, function, constants={"h": taps}).ratios) <= 1


LIFTED = {"lift": "auto"}


@pytest.mark.one_in(3)
@pytest.mark.parametrize(
    ("n", "q", "function", "keys"),
    [
        (8, 40961, "(a: signed(6877)) -> norm_max(-a)", {}),
        (384, 139969, "(a: coeff) -> a + 97181", {"wrap": "trinomial"}),
        (64, 257, "(a: coeff) -> norm_sum(-100 * a)", {}),
        (8, 769, "(a: coeff bits(7)[4]) -> power2round(a, 8) as bits(3)", {}),
        (139, 1000, "(a: small(1)[2]) -> weight(a + each(598))", LIFTED),
        (128, 7681, "(a: small(2)) -> nonzero(a + each(7270)) as bits(1)", {}),
        (37, 1000, "(a: sparse(200)) -> a", LIFTED),
        (16, 769, "(a: sparse(3), b: coeff) -> a + b", {"layout": "packed"}),
        (47, 256, "(a: coeff) -> automorphism(a, 59)", LIFTED | {"layout": "packed"}),
        (7, 2, "(a: coeff) -> rotate(a, 6)", LIFTED | {"layout": "packed"}),
        (6, 17, "(a: small(1), b: small(4)) -> a * b", LIFTED | {"wrap": "trinomial"}),
        (18, 3457, "(a: ntt) -> inv(a)", {"wrap": "trinomial"}),
        (200, 1024, "(a: coeff bits(1)[2]) -> sum(a)", LIFTED | {"layout": "packed"}),
    ],
)
def test_no_slower_than_c_that_takes_constant_time(n, q, function, keys):
    assert timed(n, q, function, **keys).ratios[0] <= 1


def test_the_survey_refuses_c_that_is_wrong(monkeypatch):
    monkeypatch.setattr(survey, "plain_programs", lambda *_: ["void plain(void) {}"])
    with pytest.raises(AssertionError, match="plain gives a wrong result"):
        timed(4, 17, "(a: coeff) -> 2 * a")


@pytest.mark.first(1)
@pytest.mark.parametrize("count", [24, 240])
def test_the_survey(count):
    """It also holds each result to the reference."""
    ratios = [timing.ratios[0] for timing in survey.timings(0, count, wipe=False)]
    assert statistics.median(ratios) < 0.8
    assert max(ratios) <= 1
