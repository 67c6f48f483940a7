"""Plan six unseen months under today's weights and under a fit's, and price both at the true ones.

python -m examples.hospital.compare FIT
"""

import sys

import numpy as np

import obverse as ov

from .annealer import anneal
from .model import FEATURES, TODAY, TRUE, Month


def penalties(weights: np.ndarray, months: list[Month]) -> np.ndarray:
    rosters = (month.decision(anneal(month, weights, steps=100_000)[0]) for month in months)
    return sum(month.problem.features @ x for month, x in zip(months, rosters, strict=True))


def compare(fit: ov.Fit) -> None:
    months = [Month(number) for number in range(13, 19)]
    learned = np.array([fit.weights[name] for name in FEATURES])
    totals = np.array([penalties(weights, months) for weights in (TODAY, learned, TRUE)])
    lines = [("Six unseen months", "Today's", "Learned", "True")]
    lines += [(name, *map("{:.0f}".format, totals[:, k])) for k, name in enumerate(FEATURES)]
    lines.append(("Extra true cost", *map("{:.1%}".format, totals @ TRUE / (totals[2] @ TRUE) - 1)))
    for line in lines:
        print("{:<18}{:>9}{:>9}{:>9}".format(*line))


if __name__ == "__main__":
    compare(ov.load(sys.argv[1]))
