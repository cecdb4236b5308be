"""Draws specs from the whole space and checks each in simavr. A seed always gives the same spec."""

import argparse
import math
import sys
import time
from collections import Counter
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

from nttc.spec import to_toml
from random_functions import random_functions
from random_lifted import random_lifted
from random_specs import failures_of_spec, random_spec
from random_splittings import random_splitting

FAMILIES = {
    "power-of-two": random_spec,
    "splitting": random_splitting,
    "lifted": random_lifted,
    "functions": random_functions,
}


def spec_of(seed, family=None):
    return FAMILIES[family or list(FAMILIES)[seed % len(FAMILIES)]](seed)


def failures_in_a_process(spec, seed):
    """A crash is one more failure, and does not end the run."""
    with ProcessPoolExecutor(max_workers=1) as pool:
        try:
            return pool.submit(failures_of_spec, spec, seed).result()
        except BrokenProcessPool:
            return ["the compiler crashed"]


def main():
    parser = argparse.ArgumentParser(prog="tools/dev property", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=3000, help="how many seeds, in all shards")
    parser.add_argument("--family", choices=FAMILIES, help="only these rings, not each in turn")
    parser.add_argument("--shard", default="1/1", metavar="I/N", help="take every N-th seed")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop after this long")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print that seed's spec")
    options = parser.parse_args()
    if options.show is not None:
        print(to_toml(spec_of(options.show, options.family)), end="")
        return 0

    shard, shards = map(int, options.shard.split("/"))
    deadline = time.monotonic() + 60 * options.minutes
    tally = Counter()
    for seed in range(options.first + shard - 1, options.first + options.count, shards):
        if time.monotonic() > deadline:
            break
        print(f"seed {seed}", end="\r", file=sys.stderr, flush=True)
        spec = spec_of(seed, options.family)
        failures = failures_in_a_process(spec, seed)
        tally["too large" if failures is None else "failed" if failures else "passed"] += 1
        if failures:
            print(to_toml(spec) + "\n".join(failures[:4]), end="\n\n", flush=True)
    print(", ".join(f"{tally[word]} {word}" for word in ("passed", "failed", "too large")))
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
