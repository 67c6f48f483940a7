"""The point of a convex hull that is nearest to 0."""

import numpy as np

from obverse.core.arrays import Mask, Matrix, Vector


def shortest_mix(rows: Matrix, points: Mask | None = None) -> Vector:
    """Return the shares of the shortest mix of `rows`, in which those of the `points` sum to 1.

    The other rows are rays, of which any amount may be added. By default there are none. SciPy
    raises a `RuntimeError` in the rare event that rounding keeps it from settling.
    """
    from scipy.optimize import nnls

    points = np.ones(len(rows), bool) if points is None else points
    # Asking in least squares for a sum of 1 changes the shares only by a common factor.
    system = np.vstack([rows.T, points])
    target = np.append(np.zeros(rows.shape[1]), 1.0)
    shares = nnls(system, target, maxiter=100 * max(system.shape))[0]
    return shares / shares[points].sum()
