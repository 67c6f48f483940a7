"""Today's weights as the prior of an estimate.

The logarithm of each weight over today's is standard normal, about a common factor that stands for
the size of the noise. A weight changes sign only where the data alone clearly say so.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.engine.nearest import Nearest, Ratios
from obverse.engine.space import Space
from obverse.methods.estimation.allowed_cone import AllowedCone, Smooth

# In standard errors: how far on the other side of 0 a weight must be to change sign.
_TURN = 2.5
# The data do not test a weight whose logarithm has a smaller slope and curvature than this.
_UNTESTED = 0.02
_MOST_ROUNDS, _TOLERANCE, _FIXED_STIFFNESS = 12, 0.01, 1e3


@dataclass(frozen=True)
class DataTerm:
    """A loss without any prior, in the units of a log-likelihood, and roughly its Hessian."""

    loss: Smooth
    information: Callable[[Vector], Matrix]


def posterior_mode(
    today: Nearest, space: Space, data: DataTerm, u: Vector, domain: AllowedCone
) -> Vector:
    """Return the most probable point, given `u`, the estimate that knows nothing of today's."""
    target, information = today.target, data.information(u)
    errors = np.sqrt(np.diag(np.linalg.inv(information + np.eye(len(u)) / (1 + u @ u / len(u)))))
    turned = np.sign(target) * u < -_TURN * errors
    factor = _common_factor(target, u, errors)
    kept = (target != 0) & ~turned
    wanted = np.where(kept & (np.sign(target) * u < errors), factor * target, u)
    start = domain.inside(_projected(wanted, np.maximum(np.abs(wanted), 1e-3), domain))
    # The user's rules may forbid today's sign.
    ratios = today.ratios(kept & (start * np.sign(target) > 1e-5 * np.minimum(np.abs(wanted), 1)))
    ratios = replace(ratios, stiffness=ratios.stiffness.clip(max=_FIXED_STIFFNESS))
    if not ratios.kept.any():
        return u
    u = _climb(ratios, data, np.append(start, np.log(factor)), domain)
    slope, curvature = data.loss(u)[1] * u, np.diag(data.information(u)) * u**2
    untested = ratios.kept & (np.abs(slope) < _UNTESTED) & (curvature < _UNTESTED)
    untested[len(space.free) :] = False
    # The climb leaves these only near today's. Their own values have a part in the scale.
    exact = u
    for _ in range(100 * untested.any()):
        exact = np.where(untested, target / today.scale(space.cost(exact)), u)
    return exact if _is_inside(exact, domain) and data.loss(exact)[0] < data.loss(u)[0] + 0.1 else u


def with_untested(
    today: Nearest, space: Space, rows: Matrix, u: Vector, domain: AllowedCone
) -> Vector:
    """For a loss with no prior, restore each weight in which no rival is ever better."""
    target = today.target
    untested = (np.where(target > 0, rows.min(axis=0), -rows.max(axis=0)) >= 0) & (target != 0)
    untested[len(space.free) :] = False
    restored = target / today.scale(space.cost(u * ~untested))
    margins = rows @ np.where(untested, restored, u)
    for j in np.flatnonzero(untested & (np.sign(target) * (restored - u) < 0)):
        # Lowering a weight would raise the loss, unless its rivals still lose mostly by it.
        untested[j] = (2 * margins >= rows[:, j] * restored[j])[rows[:, j] != 0].all()
    restored = np.where(untested, restored, u)
    return restored if (u * ~untested).any() and _is_inside(restored, domain) else u


def _is_inside(u: Vector, domain: AllowedCone) -> bool:
    return np.allclose(domain.inside(u, 0), u, rtol=1e-9, atol=1e-13 * np.abs(u).max())


def _common_factor(target: Vector, u: Vector, errors: Vector) -> float:
    """Return the size of `u` over that of `target`, by the weights that the data know best."""
    if not (alike := target * u > 0).any():
        return 1 / float(np.median(np.abs(target[target != 0]))) if target.any() else 1.0
    trust = 1 / (1 + (errors[alike] / u[alike]) ** 2) + 1e-12
    return float(np.quantile(u[alike] / target[alike], 0.5, weights=trust, method="inverted_cdf"))


def _projected(u: Vector, units: Vector, domain: AllowedCone) -> Vector:
    """Return the allowed point that is nearest in these `units`, so that large weights give way."""
    from scipy.optimize import nnls

    if not len(domain.limits) or (domain.limits @ u >= 0).all():
        return u
    rows = domain.limits * units
    # A little inside, so that a weight is 0 only if it must be.
    inward = u + 0.01 * domain.centre * units.min()
    relative = inward / units
    relative = relative + nnls(rows.T, -relative, maxiter=100 * max(rows.shape))[0] @ rows
    return relative * units + (inward - u)


def _climb(ratios: Ratios, data: DataTerm, point: Vector, domain: AllowedCone) -> Vector:
    """The last unknown is the logarithm of the common factor, which is held near its start."""
    first, stiffness = point[-1], ratios.stiffness

    def objective(point: Vector) -> tuple[float, Vector]:
        u, factor = point[:-1], np.exp(point[-1].clip(first - 30, first + 30))
        value, gradient = data.loss(u)
        apart = ratios.apart(u / factor)
        pull = stiffness * apart / ratios.units(u / factor) / factor
        value += (stiffness @ apart**2 + (point[-1] - first) ** 2) / 2
        return float(value), np.append(gradient + pull, point[-1] - first - pull @ u)

    # The prior's curvature changes with the weights, so the coordinates are renewed as they move.
    for _ in range(_MOST_ROUNDS):
        u, factor = point[:-1], np.exp(point[-1])
        units = factor * ratios.units(u / factor)
        slopes = np.column_stack([np.diag(1 / units), -u / units])
        hessian = slopes.T * stiffness @ slopes
        hessian[:-1, :-1] += data.information(u)
        hessian[-1, -1] += 1
        point = domain.minimise(objective, point, hessian, _TOLERANCE)
        if np.abs((point[:-1] - u) / units).max() < 0.05:
            break
    return point[:-1]
