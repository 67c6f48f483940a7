"""Exact weights in whole numbers, and the gaps that a solver needs to honour them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.settings import Settings
from obverse.insight.analysis import Analysis
from obverse.insight.integers import least_integers
from obverse.insight.plausible import reopened
from obverse.theory.cases import TheoryCase


@dataclass(frozen=True)
class WholeNumbers:
    """See `IntegerWeights`, which words them."""

    weights: dict[str, int]
    absolute_gap: float
    relative_gap: float
    closest: float
    edits: bool


def integer_weights(analysis: Analysis, settings: Settings) -> WholeNumbers:
    if analysis.record.verdict != "exact":
        raise InputError(
            "Only an exact fit can be put in whole numbers, "
            f"and this one is {analysis.record.verdict}."
        )
    with reopened(analysis.record, cases := analysis.cases(), settings) as separator:
        assert separator is not None
        theta = least_integers(analysis.record, separator)
        study, rivals = separator.study, separator.region.pool.rivals
        objectives, margins = (
            np.abs(study.observed() @ theta).clip(1e-300),
            np.full(len(study), np.inf),
        )
        for change, case in ((rivals.change, rivals.case), *study.alternatives()):
            differs = np.asarray(change.any(axis=1))
            np.minimum.at(margins, case[differs], np.abs(change[differs] @ theta))
        safe = np.where(study.is_listed, margins, 1.0 * _are_whole(cases))
    return WholeNumbers(
        weights=dict(zip(analysis.record.feature_names, map(int, theta), strict=True)),
        absolute_gap=float(safe.min()),
        # A solver divides by its incumbent's objective, which may be the larger of the two.
        relative_gap=float((1 / (1 + objectives / safe.clip(1e-100))).min() * safe.all()),
        closest=float((margins / objectives.clip(1e-100)).min()),
        edits=any(case.rejected for case in cases),
    )


def _are_whole(cases: Sequence[Observation]) -> bool:
    return all(TheoryCase("", case, np.empty(0, np.intp), 0).fractional is None for case in cases)
