"""The change in features between two uses of the same elements."""

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.runtime.compiled import kernel


@kernel
def weighted_differences(
    starts: Indices, cases: Indices, new: Vector, old: Vector, rows: Matrix
) -> tuple[Matrix, Matrix]:
    """For each case, return the sum of (new - old) * row, and the size of its terms."""
    change = np.zeros((len(cases), rows.shape[1]))
    size = np.zeros((len(cases), rows.shape[1]))
    for place, case in enumerate(cases):
        for element in range(starts[case], starts[case + 1]):
            if new[element] != old[element]:
                step, reach = new[element] - old[element], max(new[element], old[element])
                for feature in range(rows.shape[1]):
                    change[place, feature] += step * rows[element, feature]
                    size[place, feature] += reach * abs(rows[element, feature])
    return change, size
