"""Patterns of variables on which the plans pass up improvements, as if a rule forbade them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, combinations

import numpy as np

from obverse.core.arrays import Mask, Vector
from obverse.methods.composite.likelihood import GLARING
from obverse.methods.composite.table import Alternatives

# A pattern is named if its variables are passed up this many times as often as the others.
_CONCENTRATED = 8.0
# Or if no plan uses it, where the least used of the wider patterns would give this many uses.
_EXPECTED_USES = 10.0
_MOST_PATTERNS = 5
_INDEX = re.compile(r"[^\W_]+")

Names = list[list[str]]


def missing_rules(table: Alternatives, kept: Mask, margins: Vector) -> dict[str, int]:
    """Return patterns of names, with one or two indices, and the plans that pass each one up.

    The rows that are `kept` lose to their plans by these `margins`, in units of the noise.
    """
    better, glaring = np.zeros((2, len(kept)), bool)
    better[kept], glaring[kept] = margins < 0, margins < -GLARING
    if not better.any():
        return {}
    found = _gathered(table.raised(glaring, False), table.raised(kept, False))
    wanted = [
        [name for name in names if not matches_any(found, name)]
        for names in table.raised(better, True)
    ]
    found |= _shunned(wanted, table.raised(kept, True), table.in_use())
    return dict(list(found.items())[:_MOST_PATTERNS])


def matches_any(patterns: Iterable[str], name: str) -> bool:
    return not _patterns(name).keys().isdisjoint(patterns)


def _gathered(wanted: Names, possible: Names) -> dict[str, int]:
    """Return the patterns on which glaring improvements gather."""
    if (plans := sum(map(bool, possible))) < 2:
        return {}
    left, found, every = [set(names) for names in wanted], {}, sum(map(len, possible))
    chances = _tally(possible)
    for _ in range(_MOST_PATTERNS):
        total, best, strongest = sum(map(len, left)), None, 0.0
        for pattern, count in _tally(left).items():
            rate = count / chances[pattern]
            elsewhere = (total - count + 1) / (every - chances[pattern] + 1)
            evidence = count * np.log(rate / elsewhere) if rate > _CONCENTRATED * elsewhere else 0.0
            if count >= plans and evidence > max(strongest, 20.0):
                best, strongest = pattern, evidence
        if best is None:
            break
        matches = [{name for name in names if best in _patterns(name)} for names in left]
        if 2 * (count := sum(map(bool, matches))) > plans:
            found[best] = count
        left = [names - matched for names, matched in zip(left, matches, strict=True)]
    return found


def _shunned(wanted: Names, possible: Names, used: Names) -> dict[str, int]:
    """Return the patterns that no plan uses, although their like are used and they would pay."""
    uses, chances = _tally(used), _tally(possible)
    plans = Counter(chain(*({*chain(*map(_patterns, names))} for names in wanted)))
    found = {}
    for name in dict.fromkeys(chain(*wanted)):
        for pattern, wider in _patterns(name).items():
            if uses[pattern] or plans[pattern] < max(2, sum(map(bool, possible)) / 4):
                continue
            rate = min((uses[each] / (uses[each] + chances[each]) for each in wider), default=0)
            if rate * chances[pattern] >= _EXPECTED_USES:
                found[pattern] = plans[pattern]
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _tally(plans: Iterable[Iterable[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, count in Counter(chain(*plans)).items():
        for pattern in _patterns(name):
            counts[pattern] += count
    return counts


@lru_cache(2**14)
def _patterns(name: str) -> dict[str, list[str]]:
    """Return the name with all but its first word, and up to two other indices, as stars.

    Each comes with the patterns that have one more star.
    """
    words, gaps = _INDEX.findall(name)[:6], _INDEX.split(name, 6)
    stars = {
        held: gaps[0]
        + "".join((word if k in (0, *held) else "*") + gaps[k + 1] for k, word in enumerate(words))
        for size in range(3)
        for held in combinations(range(1, len(words)), size)
    }
    return {
        pattern: [stars[held[:k] + held[k + 1 :]] for k in range(len(held))]
        for held, pattern in stars.items()
    }
