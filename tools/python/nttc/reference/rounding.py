"""The rounding of FIPS 204, section 7.4, on one value in [0, q). m is its 2 gamma2."""


def centred(value: int, modulus: int) -> int:
    """The representative in (-modulus / 2, modulus / 2]."""
    value %= modulus
    return value - modulus if 2 * value > modulus else value


def power2round(x: int, d: int, _q: int) -> int:
    return (x - centred(x, 1 << d)) >> d


def decompose(x: int, m: int, q: int) -> tuple[int, int]:
    """The high bits and the low bits."""
    low = centred(x, m)
    return (0, low - 1) if x - low == q - 1 else ((x - low) // m, low)


def make_hint(z: int, x: int, m: int, q: int) -> int:
    return int(decompose(x, m, q)[0] != decompose((x + z) % q, m, q)[0])


def use_hint(hint: int, x: int, m: int, q: int) -> int:
    high, low = decompose(x, m, q)
    return (high + hint * (1 if low > 0 else -1)) % ((q - 1) // m)
