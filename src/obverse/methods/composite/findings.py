"""What the small alternatives show, beyond the weights."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector, root_mean_squares
from obverse.core.record import Findings
from obverse.engine.study import Study
from obverse.methods.composite.likelihood import Comparisons, Composite
from obverse.methods.composite.table import Alternatives

# A plan has failed if its moves gain this many times as much as those of all but the worst quarter.
_FAILED = 10.0
# An improvement of this many times the noise should hardly ever be passed up.
_GLARING = 4.0
# A pattern is named if its variables are passed up this many times as often as the others.
_CONCENTRATED = 8.0
_MOST_PATTERNS, _MOST_DESCRIBED = 3, 1000
_INDEX = re.compile(r"[^\W_]+")


def failed_plans(table: Comparisons, model: Composite, cases: int) -> Mask:
    """Return the plans that are far worse than the rest, as those of a failed solve are."""
    gains = table.counts * np.maximum(0, -(table.rows @ model.u))
    means = np.bincount(table.case, gains, cases) / np.bincount(
        table.case, table.counts, cases
    ).clip(1)
    best = np.zeros(cases)
    np.maximum.at(best, table.case, -(table.rows @ model.u))
    usual = np.quantile(means, 0.75, method="lower")
    is_glaring = (best > _GLARING) & (best > 2 * np.median(best))
    return (
        (means > _FAILED * usual)
        & is_glaring
        & (np.bincount(table.case[gains > 0], minlength=cases) > 10)
        & (cases > 2)
    )


def describe(
    study: Study,
    table: Alternatives,
    kept: Mask,
    comparisons: Comparisons,
    model: Composite,
    cost: Vector,
    failed: Mask,
) -> Findings:
    glaring = np.zeros(len(kept), bool)
    glaring[kept] = model.margins(comparisons)[: kept.sum()] < -_GLARING
    best = best_rows(table, cost)[:_MOST_DESCRIBED]
    steps = {study.names[table.case[row]]: table.steps(row) for row in best.tolist()}
    return Findings(
        unchanged=tuple(_unchanged(table.change, study.feature_names)),
        failed=tuple(study.names[case] for case in np.flatnonzero(failed).tolist()),
        improvements={name: step for name, step in steps.items() if step},
        passed_up=_passed_up(table, glaring, kept) if glaring.any() else {},
    )


def best_rows(table: Alternatives, cost: Vector) -> np.ndarray:
    """Return each case's best improvement, where it has one, the largest first."""
    losses = table.change @ cost
    order = np.flatnonzero(losses < 0)
    order = order[np.argsort(losses[order], kind="stable")]
    return order[np.sort(np.unique(table.case[order], return_index=True)[1])]


def unchanged_mixes(rows: Matrix) -> Matrix:
    """Return mixes of the columns that no row changes, each as short as elimination makes it."""
    from scipy.linalg import qr

    seen = np.flatnonzero(rows.any(axis=0))
    if len(rows) < 10 * len(seen) or not len(seen):
        return rows[:0]
    sizes = root_mean_squares(rows)[seen]
    strengths, axes = np.linalg.svd(np.linalg.qr(rows[:, seen] / sizes, mode="r"))[1:]
    null = axes[strengths < 1e-8 * strengths[0]]
    mixes = np.zeros((len(null), rows.shape[1]))
    if len(null):
        short = np.linalg.solve(null[:, qr(null, mode="r", pivoting=True)[1][: len(null)]], null)
        mixes[:, seen] = np.where(np.abs(short) > 1e-6, short / sizes, 0.0)
    return mixes


def _unchanged(change: Matrix, names: Sequence[str]) -> Iterator[dict[str, float]]:
    for mix in unchanged_mixes(change):
        used = np.flatnonzero(mix)
        factors = mix[used] / (np.abs(mix[used]).min() * np.sign(mix[used[0]]))
        yield {names[j]: float(f"{f:.6g}") for j, f in zip(used.tolist(), factors, strict=True)}


def _passed_up(table: Alternatives, glaring: Mask, kept: Mask) -> dict[str, int]:
    """Return patterns of names, with one or two indices, on which glaring improvements gather."""
    wanted, possible = table.raised(glaring), table.raised(kept)
    if (plans := sum(map(bool, possible))) < 2:
        return {}
    every = Counter(name for names in possible for name in names)
    left, found = [set(names) for names in wanted], {}
    candidates = _tally(Counter(name for names in left for name in names))
    chances = _tally(every, candidates)
    for _ in range(_MOST_PATTERNS):
        hits = _tally(Counter(name for names in left for name in names))
        total, best, strongest = sum(map(len, left)), None, 0.0
        for pattern, count in hits.items():
            rate = count / chances[pattern]
            elsewhere = (total - count + 1) / (every.total() - chances[pattern] + 1)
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


def _tally(names: Counter[str], among: Iterable[str] | None = None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, count in names.items():
        for pattern in _patterns(name):
            if among is None or pattern in among:
                counts[pattern] += count
    return counts


def _patterns(name: str) -> list[str]:
    """Return the name with all but its first word, and up to two other indices, as stars."""
    words, gaps = _INDEX.findall(name)[:6], _INDEX.split(name, 6)
    places = range(1, len(words))
    return [
        gaps[0]
        + "".join((word if k in (0, *held) else "*") + gaps[k + 1] for k, word in enumerate(words))
        for size in range(3)
        for held in combinations(places, size)
    ]
