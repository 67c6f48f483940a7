"""The long run of the fuzzers: `make fuzz`, or `make fuzz ARGS="--studies 1000 --first 5000"`."""

import argparse
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from fuzz import parsers, studies


def attempt(job):
    """Return what a job gave, or else its failure."""
    try:
        return job(), None
    except Exception:
        return None, f"{job.func.__name__}{job.args}\n{traceback.format_exc(limit=-2)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100_000)
    parser.add_argument("--files", type=int, default=20_000, help="for each parser")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    seeds = range(given.first, sys.maxsize)
    jobs = [partial(studies.check_study, seed) for seed in seeds[: given.studies]]
    jobs += [partial(parsers.fuzz, k, seed) for k in parsers.KINDS for seed in seeds[: given.files]]
    verdicts, failed = Counter(), 0
    with ProcessPoolExecutor(given.workers) as pool:
        for result, failure in pool.map(attempt, jobs, chunksize=100):
            verdicts[result] += 1
            if failure:
                failed += 1
                print(failure, flush=True)
    for kind in studies.KINDS:
        words = ("exact", "tied", "inconsistent", "stopped")
        print(f"{kind:<10}", *(f"{verdicts[kind, word]:>7,} {word}" for word in words))
    print(f"{len(jobs) - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
