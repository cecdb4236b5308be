"""With `optimize = "size"`, a transform loops over its layers and both directions share a table."""

import pytest

import nttc

BOTH = {"name": "k", "n": 128, "q": 7681, "optimize": "size", "exports": ["ntt", "intt"]}


def case(count=1, long=False, **keys):
    name = " ".join(f"{key}={value}" for key, value in keys.items())
    return pytest.param(keys, count, id=name, marks=[pytest.mark.long] if long else [])


@pytest.mark.parametrize(
    ("keys", "table_count"),
    [
        case(q=3329, layers=6, output="lazy"),
        case(q=64513, layout="planar"),
        case(n=64, q=2013265921),
        case(wrap="cyclic", count=2),
        case(order="natural", mcu="atmega2560", tables="far"),
        case(reduction="lut", mcu="atxmega128a1", tables="far", count=3),
        case(n=1024, q=12289),
        case(n=224, q=7681, layers=5),
        case(exports=["f"], functions={"f": "(a: coeff, s: small(2)) -> a * s"}),
        *(case(q=q, long=True) for q in (257, 25601, 40961, 65537, 786433, 8380417)),
        *(case(reduction=name, long=True) for name in ("split", "barrett", "montgomery", "sams2")),
        case(n=2048, q=12289, long=True),
    ],
)
def test_loops_are_right_and_share_their_twiddles(keys, table_count):
    library = nttc.compile(BOTH | keys)
    assert library.selected.count("avr.layers") >= 2
    assert library.selected.count("avr.table") == table_count
    report = nttc.check(library, trials=1)
    assert report.failures == []
    assert report.proof.passed


@pytest.mark.parametrize("wrap", ["trinomial", "negacyclic"])
def test_a_loop_follows_steps_that_it_cannot_hold(wrap):
    library = nttc.compile(BOTH | {"n": 192, "q": 3457, "wrap": wrap})
    assert library.selected.count("avr.layers") == 2
    assert nttc.check(library, trials=1).failures == []


def test_a_budget_counts_the_shared_table_once():
    small = nttc.compile(BOTH).kernel_flash_bytes
    library = nttc.compile(BOTH | {"optimize": "speed", "budget": {"flash": small + 100}})
    assert library.kernel_flash_bytes <= small + 100
    assert library.selected.count("avr.table") == 1
