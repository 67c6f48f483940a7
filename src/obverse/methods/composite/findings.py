"""What the small alternatives show, beyond the weights."""

from collections.abc import Iterator, Sequence

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector, root_mean_squares
from obverse.core.record import Findings
from obverse.engine.study import Study
from obverse.methods.composite.likelihood import GLARING, Comparisons, Composite
from obverse.methods.composite.table import Alternatives

# A plan has failed if its moves gain this many times as much as those of all but the worst quarter.
_FAILED = 10.0
_MOST_DESCRIBED, _MOST_LOOSE = 1000, 20


def failed_plans(table: Comparisons, model: Composite, cases: int) -> Mask:
    """Return the plans that are far worse than the rest, as those of a failed solve are."""
    gains = table.counts * np.maximum(0, -(table.rows @ model.u))
    means = np.bincount(table.case, gains, cases) / np.bincount(
        table.case, table.counts, cases
    ).clip(1)
    best = np.zeros(cases)
    np.maximum.at(best, table.case, -(table.rows @ model.u))
    usual = np.quantile(means, 0.75, method="lower")
    is_glaring = (best > GLARING) & (best > 2 * np.median(best))
    return (
        (means > _FAILED * usual)
        & is_glaring
        & (np.bincount(table.case[gains > 0], minlength=cases) > 10)
        & (cases > 2)
    )


def describe(study: Study, table: Alternatives, cost: Vector, failed: Mask) -> Findings:
    steps, gains = {}, {}
    for row in best_rows(table, cost)[:_MOST_DESCRIBED].tolist():
        if step := table.steps(row):
            name, change = study.names[table.case[row]], table.change[row]
            steps[name] = step
            gains[name] = {study.feature_names[j]: float(change[j]) for j in np.flatnonzero(change)}
    return Findings(
        unchanged=tuple(_unchanged(table.change, study.feature_names)),
        failed=tuple(study.names[case] for case in np.flatnonzero(failed).tolist()),
        improvements=steps,
        gains=gains,
        loose={study.names[k]: tuple(names[:_MOST_LOOSE]) for k, names in table.loose().items()},
    )


def describe_optimal(study: Study, table: Alternatives, rivals: Matrix, cost: Vector) -> Findings:
    """Return what the alternatives and other `rivals` show of a cost that beats them all."""
    terms = np.vstack([table.change, rivals]) * cost
    is_capped = (terms < 0).any(axis=0)
    names = np.array(study.feature_names)
    return Findings(
        unchanged=tuple(_unchanged(np.vstack([table.change, rivals]), study.feature_names)),
        at_least=tuple(names[terms.any(axis=0) & ~is_capped].tolist()),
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
