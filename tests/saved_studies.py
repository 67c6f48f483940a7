"""The studies behind the files in tests/data/saved, written out so that they never change."""

import itertools
from pathlib import Path

import numpy as np

import obverse as ov

SAVED = Path(__file__).parent / "data/saved"
PLANS = np.array(list(itertools.product([0, 1], repeat=6)))
NAMES = ["fee", "urgent", "bulk"]


def vans(count, slips=()):
    """Loads of a van. Those at the places in `slips` are the fourth best, and the others best."""
    for day in range(count):
        sizes = (np.arange(6) * (day + 2) + day) % 7 + 1
        features = (np.arange(18).reshape(3, 6) ** 2 * (day + 3) + 5 * day) % 11
        van = ov.Milp(
            [sizes],
            row_upper=sizes.sum() // 2,
            upper=1,
            integer=True,
            features=features,
            feature_names=NAMES,
            sense="max",
        )
        plans = PLANS[PLANS @ sizes <= sizes.sum() // 2]
        order = np.argsort(-(plans @ features.T @ [1, 2.37, -0.61]), kind="stable")
        yield ov.Observation(van, plans[order[3 * (day in slips)]], f"day {day}")


def ties():
    offer = ov.Choice([[1, 3, 0], [3, 1, 0], [0, 0, 1]], feature_names=NAMES)
    return [ov.Observation(offer, 0), ov.Observation(offer, 1)]


STUDIES = {
    "exact": lambda: list(vans(8)),
    "tied": ties,
    "estimate": lambda: list(vans(16, slips=(2, 9, 13))),
    "logit": lambda: list(vans(16, slips=(2, 9, 13))),
    "psgd": lambda: list(vans(8)),
    "rules": lambda: list(vans(8)),
    "stopped": lambda: list(vans(8)),
    "folder": lambda: ov.read_study(Path(__file__).parent / "data/studies/pulp-cbc"),
}
