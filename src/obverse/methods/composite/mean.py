"""From the composite likelihood's mode to the weights that are given, and their error."""

from dataclasses import dataclass, replace

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector
from obverse.core.record import Spread
from obverse.methods.composite.findings import unchanged_mixes
from obverse.methods.composite.likelihood import (
    Comparisons,
    Composite,
    WeightPrior,
    information,
    surprise,
)
from obverse.methods.estimation.allowed_cone import AllowedCone

# A weight is bounded on a side if a hundredfold move that way costs this much log-likelihood.
_BOUNDED = 2.0
# It is not tested at some value if half and twice that value both cost less than this.
_UNTESTED = 0.3
# The mode favours wide margins, which brings the weights of counts together by about this root.
_COMPRESSION = 1.8
# The prior's width once that is undone, and for a weight that the plans would let fall to 0.
_NEAR_RESTORED, _NO_FLOOR = 0.7, 1.5
# A mean with a long tail behind it is cut back to this quantile.
_HIGHEST = 0.7
_MOST_SAMPLED_FEATURES, _MOST_SPREAD_FEATURES = 200, 500


@dataclass(frozen=True)
class PosteriorMean:
    """The weights `u`, the log of their prior's multiple, and their error.

    `is_floored` and `is_capped` say whether the plans bound the size of each weight.
    """

    u: Vector
    level: float
    spread: Spread
    is_floored: Mask
    is_capped: Mask


def posterior_mean(
    table: Comparisons,
    prior: WeightPrior,
    domain: AllowedCone,
    mode: Composite,
    *,
    is_today: bool,
    has_fixed: bool,
    keeps_mode: bool,
) -> PosteriorMean:
    """A plan's cost is linear in the weights, so their mean makes the best plans on average.

    The table is `weighed`. With very many weights, or equations among them, the mode stands in.
    If it `keeps_mode`, the chain gives only the error.
    """
    u, level, basis = mode.u, mode.level, domain.basis
    is_floored, is_capped = _rises(table, u, np.outer([0.01, 100], u)) > _BOUNDED
    mixes, points = unchanged_mixes(table.rows), None
    reference = int(np.argmax(np.abs(u) * (1e-6 + (is_floored & is_capped))))
    if len(u) <= _MOST_SAMPLED_FEATURES and basis.shape[1] == len(u) and len(table.rows):
        from obverse.methods.composite.chain import sample

        used = prior if is_today or keeps_mode else _restored(prior, mode, is_floored)
        points, levels = sample(table, used, domain.limits, mixes, mode)
        # Only ratios matter, so every point is put on one scale.
        reference = _best_known(points)
        scales = np.abs(points[:, reference]).clip(1e-300)
        scales /= np.median(scales)
        points = points / scales[:, None]
        if not keeps_mode:
            low, high = np.quantile(points, [1 - _HIGHEST, _HIGHEST], axis=0)
            u = points.mean(axis=0).clip(low, high)
            level = float(np.median(levels - np.log(scales)))

        centre = prior.centre * np.exp(level)
        stays = (_rises(table, u, np.outer([0.5, 2], centre)) < _UNTESTED).all(axis=0)
        stays &= (centre != 0) & (is_today | ~_are_traded(table, u))
        if (domain.limits @ (kept := np.where(stays, centre, u)) >= 0).all():
            u = kept
    u = domain.inside(_nearest_along(mixes, u, prior.centre * np.exp(level), domain))
    reference = len(u) - 1 if has_fixed else reference
    bends = prior.bends(level)
    errors = _between_cases(table, prior, mode, reference, with_curvature=points is None)
    if points is not None:
        points *= np.abs(u[reference] / points[:, [reference]])
        apart = np.arcsinh(points / bends)
        errors = np.vstack([errors, (apart - apart.mean(axis=0)) / np.sqrt(len(apart))])
    spread = Spread(reference, bends, np.asarray(np.linalg.qr(errors, mode="r")))
    return PosteriorMean(u, level, spread, is_floored, is_capped)


def _rises(table: Comparisons, u: Vector, values: Matrix) -> Matrix:
    """Return the loss in log-likelihood from giving each weight alone each of its `values`."""
    margins, rises = table.rows @ u, np.empty(values.shape)
    for k, column in enumerate(table.rows.T):
        rows = np.flatnonzero(column)
        moved = margins[rows] + np.outer(np.append(values[:, k] - u[k], 0.0), column[rows])
        losses = surprise(moved)[0] @ table.counts[rows]
        rises[:, k] = losses[:-1] - losses[-1]
    return rises


def _are_traded(table: Comparisons, u: Vector) -> Mask:
    """Return the weights that some alternative improves on, or would win without."""
    terms = table.rows * u
    return np.asarray(((terms < 0) | (terms > terms.sum(axis=1, keepdims=True) + 1e-9)).any(axis=0))


def _restored(prior: WeightPrior, mode: Composite, is_floored: Mask) -> WeightPrior:
    """Return a prior about the mode, with the weights of counts spread further apart."""
    known = is_floored & (mode.u * prior.centre > 0)
    if not known.any():
        return prior
    ratios = np.ones(len(known))
    ratios[known] = mode.u[known] / prior.centre[known]
    ratios[known] /= np.median(ratios[known])
    if (counts := known & prior.counts).any():
        ratios[counts] *= (ratios[counts] / np.median(ratios[counts])) ** (_COMPRESSION - 1)
    widths = np.where(known, _NEAR_RESTORED, np.where(prior.centre, _NO_FLOOR, prior.widths))
    return replace(prior, centre=prior.centre * ratios, widths=widths)


def _best_known(points: Matrix) -> int:
    """Return a weight whose ratios to some of the others vary least."""
    logs = np.log(np.abs(points).clip(1e-300))
    covariance = np.atleast_2d(np.cov(logs.T))
    variances = np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
    return int(np.log(0.01 + variances).sum(axis=1).argmin())


def _nearest_along(mixes: Matrix, u: Vector, centre: Vector, domain: AllowedCone) -> Vector:
    """Move along each mix that no row changes, to where the ratios to the prior are least.

    The prior's heavy tails would rather put one weight far out, and the others in place.
    """
    for mix in mixes if domain.basis.shape[1] == len(u) else ():
        if (signed := (mix != 0) & (centre != 0)).any():
            # The best lies near a point where some weight is a modest multiple of its centre.
            wanted = np.outer(np.exp(np.linspace(-6, 6, 49)), centre[signed])
            points = u + np.outer(np.append((wanted - u[signed]) / mix[signed], 0.0), mix)
            points = points[(points @ domain.limits.T >= 0).all(axis=1)]
            ratios = np.arcsinh(1e3 * points[:, signed] / centre[signed]) - np.arcsinh(1e3)
            if len(points):
                u = points[np.square(ratios).sum(axis=1).argmin()]
    return u


def _between_cases(
    table: Comparisons, prior: WeightPrior, mode: Composite, reference: int, with_curvature: bool
) -> Matrix:
    """Return axes for the error that the spread between cases shows, as a `Spread` has them.

    The comparisons of one plan are not independent, so each case is left out in turn, by one
    Newton step. The likelihood's own curvature can be added.
    """
    if (size := len(u := mode.u)) > _MOST_SPREAD_FEATURES:
        return np.zeros((1, size))
    hessian, cases = information(table, prior, mode), np.unique(table.case)
    pulls = table.rows * (table.counts * surprise(table.rows @ u)[1])[:, None]
    mean, alone = pulls.sum(axis=0) / max(1, len(cases)), information(table[:0], prior, mode)
    sizes, axes = np.linalg.eigh(hessian)
    steps = [*(axes / np.sqrt(sizes.clip(1e-12 * sizes.max()))).T * with_curvature]
    for case in cases.tolist() if len(cases) > 1 else ():
        own = table.case == case
        others = hessian - information(table[own], prior, mode) + alone
        inverse = np.linalg.pinv(others, hermitian=True)
        steps.append(inverse[:, :size] @ (pulls[own].sum(axis=0) - mean))
    errors = np.array(steps)[:, :size]
    errors -= np.outer(errors[:, reference] / (u[reference] or np.inf), u)
    return errors / np.hypot(u, prior.bends(mode.level))
