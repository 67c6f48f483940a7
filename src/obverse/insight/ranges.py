"""The range of each weight, and of the ratio of two."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from obverse.core.arrays import Mask, Matrix
from obverse.core.errors import InputError, place_of
from obverse.core.record import Findings, FitRecord
from obverse.core.settings import Settings
from obverse.insight.analysis import Analysis, sample
from obverse.insight.consistent import Consistent
from obverse.insight.ends import Ends
from obverse.insight.frame import Frame
from obverse.insight.plausible import reopened
from obverse.insight.posterior import Posterior

RangeKind = Literal["proved", "outer", "posterior", "bootstrap", "sandwich"]

_INTERVAL, _INTERVAL_SAMPLES = (0.025, 0.975), 2000


@dataclass(frozen=True)
class Intervals:
    """Each weight's (low, high), with the `reference` feature held at its size."""

    ends: dict[str, tuple[float, float]]
    kind: RangeKind
    reference: str | None
    inseparable: list[tuple[str, ...]]


def ranges(analysis: Analysis, settings: Settings) -> Intervals:
    frame, names = Frame(analysis.record), analysis.record.feature_names
    groups: list[list[int]] = []
    if analysis.record.is_estimate:
        draws, kind = _draws(analysis, settings)
        ends = _opened(_interval(draws).T, frame)
    else:
        with reopened(analysis.record, analysis.cases(), settings) as separator:
            search = Ends(Consistent(frame, separator), settings.budget.deadline)
            found = (search.relative(j, frame.reference) for j in range(len(names)))
            ends = np.array([(min(p[1] for p in f), max(p[2] for p in f)) for f in found])
        # Rounding must not leave a weight outside its own range.
        ends *= abs(analysis.record.theta[frame.reference])
        ends = np.column_stack(
            [
                np.minimum(ends[:, 0], analysis.record.theta),
                np.maximum(ends[:, 1], analysis.record.theta),
            ]
        )
        ends[frame.reference] = np.sign(ends[frame.reference]) * abs(
            analysis.record.theta[frame.reference]
        )
        kind, groups = "proved" if search.is_proved else "outer", search.inseparable()
    result = dict(zip(names, map(tuple, ends.tolist()), strict=True))
    result.update({name: (value, value) for name, value in analysis.record.allowed.fixed.items()})
    reference = None if frame.is_absolute else names[frame.reference]
    return Intervals(result, kind, reference, [tuple(names[j] for j in group) for group in groups])


def trade_off(
    analysis: Analysis, one: str, other: str, settings: Settings
) -> tuple[float, float, RangeKind]:
    """Return the least and greatest ratio of one weight to the other."""
    frame = Frame(analysis.record)
    top, bottom = (place_of(name, frame.names, "feature") for name in (one, other))
    if analysis.record.allowed.fixed.get(other) == 0:
        raise InputError(f"The weight of '{other}' is fixed at 0, so nothing can be priced in it.")
    if analysis.record.is_estimate:
        draws, kind = _draws(analysis, settings)
        low, high = _interval(draws)[:, bottom]
        ends = [-math.inf, math.inf]
        if low * high > 0:
            ends = _interval([part[:, top] / part[:, bottom] for part in draws]).tolist()
            sign = np.sign(analysis.record.theta[top] * low)
            grows, shrinks = _open_sides(analysis.record)
            ends += [sign * math.inf] * bool(grows[top] or shrinks[bottom])
            ends += [0.0] * bool(shrinks[top] or grows[bottom])
    else:
        with reopened(analysis.record, analysis.cases(), settings) as separator:
            search = Ends(Consistent(frame, separator), settings.budget.deadline)
            ends = [part[0] * end for part in search.relative(top, bottom) for end in part[1:]]
        kind = "proved" if search.is_proved else "outer"
    return min(ends, default=-math.inf) + 0.0, max(ends, default=math.inf) + 0.0, kind


def _draws(analysis: Analysis, settings: Settings) -> tuple[list[Matrix], RangeKind]:
    """Return the samples, the bootstrap's fits and the estimate: an interval must hold each."""
    plausible = analysis.plausible(settings)
    source = plausible.source
    draws = [sample(analysis, _INTERVAL_SAMPLES, settings), analysis.record.theta[None]]
    if not isinstance(source, Posterior):
        return draws, "sandwich"
    if len(refits := source.refits()):
        draws.append(plausible.frame.weights(refits))
    return draws, source.kind


def _interval(draws: list[Matrix]) -> Matrix:
    lows, highs = zip(*(np.quantile(part, _INTERVAL, axis=0) for part in draws), strict=True)
    return np.array([np.min(lows, axis=0), np.max(highs, axis=0)])


def _open_sides(record: FitRecord) -> tuple[Mask, Mask]:
    """Return the weights whose size only the prior keeps from growing, and from shrinking."""
    found, names = record.findings or Findings(), record.feature_names
    return np.isin(names, found.at_least), np.isin(names, found.at_most)


def _opened(ends: Matrix, frame: Frame) -> Matrix:
    theta, (grows, shrinks) = frame.record.theta, _open_sides(frame.record)
    far = np.where(grows, np.copysign(np.inf, theta), np.where(shrinks, 0.0, theta))
    far[frame.reference] = theta[frame.reference]
    return np.column_stack([np.minimum(ends[:, 0], far), np.maximum(ends[:, 1], far)])
