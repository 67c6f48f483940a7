"""What a fit returns when asked what the data determine. Each prints as plain words."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from obverse import mcmc
from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import sign_of
from obverse.core.problem import Problem
from obverse.core.record import FitRecord
from obverse.core.words import listed
from obverse.reporting import summary
from obverse.reporting.printable import as_text

# These load SciPy, which a fit that is only printed does not need.
if TYPE_CHECKING:
    from obverse.insight.contenders import Contenders
    from obverse.insight.ranges import Intervals, RangeKind
    from obverse.insight.whole_numbers import WholeNumbers

_MEANINGS = {
    "proved": "The least and greatest values under which every decision is optimal.",
    "outer": "Outer bounds. The solver did not confirm the ends, so the ranges may be narrower.",
    "posterior": "95% intervals from the likelihood, widened to the cases' spread. Not proved.",
    "sandwich": "95% intervals from the spread between the plans. They are not proved.",
    "bootstrap": "95% intervals from a bootstrap over the cases. They are not proved.",
}
_MOST_KEPT = 10
_HIGHS_GAP = 1e-4
_MOST_RUNNERS_UP = 3
_LOCAL = " They hold for one way to fill in the unknown values."
# A margin below this share of its terms is rounding.
_TIE = 1e-12


def span(low: float, high: float) -> str:
    if low == -math.inf:
        return "any value" if high == math.inf else f"at most {high:.4g}"
    if high == math.inf:
        return f"at least {low:.4g}"
    # Enough digits to tell the ends apart.
    for digits in range(4, 12):
        if (ends := (f"{low:.{digits}g}", f"{high:.{digits}g}"))[0] != ends[1]:
            return " to ".join(ends)
    return f"{low:.6g}"


class Ranges(dict[str, tuple[float, float]]):
    """Each weight's (low, high), with the `reference` feature held at its size."""

    kind: RangeKind
    reference: str | None
    inseparable: list[tuple[str, ...]]
    local: bool

    @classmethod
    def of(cls, found: Intervals, local: bool) -> Self:
        ranges = cls(found.ends)
        ranges.kind, ranges.reference, ranges.local = found.kind, found.reference, local
        ranges.inseparable = found.inseparable
        return ranges

    @property
    def meaning(self) -> str:
        return _MEANINGS[self.kind] + _LOCAL * self.local

    def span(self, name: str) -> str:
        """Return one weight's range in words. That of the reference is one of two signs."""
        low, high = self[name]
        return (
            f"{low:.4g} or {high:.4g}" if name == self.reference and low < high else span(low, high)
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "reference": self.reference,
            "ranges": {name: list(map(summary.finite, ends)) for name, ends in self.items()},
            "inseparable": list(map(list, self.inseparable)),
        }

    @as_text
    def __repr__(self) -> str:
        shown = list(self)[: summary.MOST_ROWS]
        width, scale = max(map(len, shown)), ""
        if self.reference:
            is_unit = set(map(abs, self[self.reference])) == {1}
            scale = f", relative to {self.reference}" + " as it is shown" * (not is_unit)
        lines = [f"Ranges{scale}:"]
        lines += [f"  {name:<{width}}  {self.span(name)}" for name in shown]
        lines += [f"  ... and {len(self) - len(shown):,} more"] * (len(shown) < len(self))
        lines += [f"The data cannot tell apart: {listed(group)}" for group in self.inseparable]
        return "\n".join([*lines, self.meaning])


class Importance(dict[str, float]):
    """Each feature's share of the decisions explained. They add up to that of all the features."""

    @as_text
    def __repr__(self) -> str:
        percent = {name: round(100 * share, 1) for name, share in self.items()}
        return "\n".join(["Decisions explained by each feature, in %:", *summary.table(percent, 4)])


class TradeOff(tuple[float, float]):
    """The (low, high) of one weight over another."""

    names: tuple[str, str]
    kind: RangeKind
    local: bool

    @classmethod
    def of(
        cls, names: tuple[str, str], low: float, high: float, kind: RangeKind, local: bool
    ) -> Self:
        ends = cls((low, high))
        ends.names, ends.kind, ends.local = names, kind, local
        return ends

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "range": list(map(summary.finite, self))}

    @as_text
    def __repr__(self) -> str:
        one, other = self.names
        if self == (-math.inf, math.inf):
            return f"The data do not limit what one {one} is worth in {other}."
        meaning = _MEANINGS[self.kind] + _LOCAL * self.local
        return f"One {one} is worth {span(*self)} {other}.\n{meaning}"


class IntegerWeights(dict[str, int]):
    """Whole numbers that are proved exact.

    A solver reproduces the decisions if its gaps are below `absolute_gap` and `relative_gap`. They
    are 0 where nothing is proved of the runners-up. `closest` is the least share of its objective
    by which a decision beats a known rival. With `edits`, some decisions are only proved to beat
    those that they rejected.
    """

    absolute_gap: float
    relative_gap: float
    closest: float
    edits: bool

    @classmethod
    def of(cls, found: WholeNumbers) -> Self:
        weights = cls(found.weights)
        weights.absolute_gap, weights.relative_gap = found.absolute_gap, found.relative_gap
        weights.closest, weights.edits = found.closest, found.edits
        return weights

    def to_dict(self) -> dict[str, Any]:
        names = "absolute_gap", "relative_gap", "closest"
        gaps = {name: summary.finite(getattr(self, name)) for name in names}
        return {"weights": dict(self), **gaps}

    @as_text
    def __repr__(self) -> str:
        title = "Whole numbers that reproduce every decision:"
        return "\n".join([title, *summary.table(self, 16), *self.notes()])

    def notes(self) -> list[str]:
        """Say what a solver's gaps must be."""
        lines = []
        if self.edits:
            lines.append("An edited plan beats those it rejected. A solver may find a better one.")
        if self.absolute_gap:
            lines.append(
                f"A solver needs an absolute gap below {self.absolute_gap:.3g}, "
                f"and a relative one below {self.relative_gap:.3g}."
            )
        else:
            lines.append("Set the solver's gaps to 0, as other plans may be very close.")
        if self.closest <= _HIGHS_GAP:
            lines.append(
                f"One is only {self.closest:.2g} behind, so HiGHS's default gap of "
                f"{_HIGHS_GAP:g} can change the plan."
            )
        return lines


@dataclass(frozen=True, eq=False)
class RunnerUp:
    """A decision that a `share` of the plausible weights make, and its `change` in features."""

    share: float
    decision: Any
    change: dict[str, float]


class Confidence(float):
    """The share of plausible weights that make the predicted decision.

    `error` is its Monte Carlo error. It is an upper bound unless the search for other decisions
    is `complete`. Unless the samples were `tested` on the fit's cases, it tends to be too low.
    """

    error: float
    runners_up: list[RunnerUp]
    solves: int
    complete: bool
    tested: bool

    @classmethod
    def of(cls, found: Contenders, problem: Problem, tested: bool) -> Self:
        sure, shares, first = cls(found.shares[0]), found.shares, found.plans[0]
        sure.error = float(mcmc.batch_means(1.0 * (found.winners == 0)).error)
        sure.solves, sure.complete, sure.tested = found.solves, found.complete, tested
        sure.runners_up = []
        for place in 1 + np.argsort(-shares[1:], kind="stable")[:_MOST_KEPT]:
            if shares[place]:
                plan = found.plans[place]
                change = summary.changes(problem.difference(plan, first)[0], problem.feature_names)
                sure.runners_up.append(RunnerUp(float(shares[place]), plan.decision, change))
        return sure

    def to_dict(self) -> dict[str, Any]:
        others = [{"share": other.share, "change": other.change} for other in self.runners_up]
        return {"share": float(self), **vars(self), "runners_up": others}

    def lines(self) -> list[str]:
        share = f"{'' if self.complete else 'at most '}{self:.0%}"
        lines = [
            f"Confidence: {share} of plausible weights make this decision (error {self.error:.1%})"
        ]
        for other in self.runners_up[:_MOST_RUNNERS_UP]:
            changes = [f"{name} {by:+.6g}" for name, by in other.change.items()]
            lines.append(f"  {other.share:.1%} make one with {listed(changes)}")
        if not self.tested:
            lines.append(
                "That is from the saved rivals alone. With the study (--study) it may be higher."
            )
        return lines


@dataclass(frozen=True, eq=False)
class Question:
    """The candidate whose answer would teach most, with its place and the `bits` to be learned."""

    index: int
    problem: Problem
    bits: float


@dataclass(frozen=True, eq=False)
class Pair:
    """Two decisions to compare, of which a `share` of plausible weights prefer the first."""

    problem: Problem
    decisions: tuple[Any, Any]
    share: float

    def answer(self, preferred: int, name: str | None = None) -> Observation:
        """Return the observation that says which is better: 0 or 1."""
        if preferred not in (0, 1):
            raise InputError(f"The answer must be 0 or 1, not {preferred!r}.")
        better, worse = self.decisions[:: -1 if preferred else 1]
        return Observation(self.problem, better, name, rejected=[worse])


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a case's decision beats another. `change` is the other's features less its own.

    `favour` is what each change is worth, above 0 where it favours the observed decision.
    """

    case: str
    change: dict[str, float]
    favour: dict[str, float]

    @classmethod
    def of(cls, case: str, change: Vector, record: FitRecord) -> Self:
        moved = summary.changes(change, record.feature_names)
        worth = sign_of(record.sense) * record.theta * change + 0.0
        return cls(case, moved, dict(zip(moved, worth[change != 0].tolist(), strict=True)))

    @property
    def margin(self) -> float:
        total, size = math.fsum(self.favour.values()), sum(map(abs, self.favour.values()))
        return total if abs(total) > _TIE * size else 0.0

    @as_text
    def __repr__(self) -> str:
        if not self.change:
            return f"{self.case}: the two decisions have the same features."
        result = "beats" if self.margin > 0 else "loses to" if self.margin < 0 else "ties with"
        names = sorted(self.favour, key=lambda name: -abs(self.favour[name]))[: summary.MOST_ROWS]
        width, by = max(map(len, names)), f", by {abs(self.margin):.6g}" * bool(self.margin)
        return "\n".join(
            [
                f"{self.case}: the observed decision {result} the other{by}",
                f"  {'':<{width}}  {'other has':>12}  {'favours observed':>16}",
                *(
                    f"  {n:<{width}}  {self.change[n]:>+12.6g}  {self.favour[n]:>+16.6g}"
                    for n in names
                ),
            ]
        )
