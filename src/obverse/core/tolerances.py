"""Every number that decides a verdict, with its reason."""

import numpy as np

from obverse.core.arrays import Matrix

# Relative error of a short sum of floats, with room to spare.
ROUNDOFF = 1e-14


def denoised(change: Matrix, error: Matrix) -> tuple[Matrix, Matrix]:
    """Set to zero each change that is within its error, and that error with it."""
    real = np.abs(change) > error
    return change * real, error * real
