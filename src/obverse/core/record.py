"""The plain record of a fit: all that is saved, and nothing that solves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.plan import Sense
from obverse.core.rivals import Rivals

Verdict = Literal["exact", "tied", "inconsistent", "stopped"]
# Today's weights were given, given for edits, learned from the edits' proposals, or needed in vain.
Prior = Literal["given", "edited", "proposals", "unknown"]
StopReason = Literal[
    "time_limit", "solve_limit", "iteration_limit", "interrupted", "unproved", "too_fine", "edited"
]
CaseStatus = Literal["reproduced", "tied", "beaten", "unproved"]


@dataclass(frozen=True, slots=True)
class Case:
    """How one observation fares under a fit's weights.

    `gap` is a proved bound on how much better than the observed decision any other can be, in
    units of the learned objective. It is infinite where nothing was proved. `rival` is the change
    in features from the observed decision to the one that ties with it or beats it.
    `outlier` is the chance that the decision is unrelated to the weights, where that is estimated.
    `solver` made the proof, if there is one: "dense", "highs", "scip", "gurobi", "cp-sat", or "own"
    for the problem's own.
    """

    name: str
    status: CaseStatus
    gap: float
    rival: Vector | None
    outlier: float | None = None
    solver: str | None = None


@dataclass(frozen=True)
class Cases:
    """The cases of a fit, held by column since there may be millions.

    A fingerprint is a digest of a case's problem and decision, or None where there can be none.
    """

    names: Sequence[str]
    statuses: Sequence[CaseStatus]
    gaps: Vector
    rivals: Mapping[int, Vector]
    fingerprints: Sequence[str | None]
    outliers: Vector | None = None
    solvers: Sequence[str | None] | None = None

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> Case:
        index = range(len(self))[index]
        gap = float(self.gaps[index])
        outlier = None if self.outliers is None else float(self.outliers[index])
        solver = None if self.solvers is None else self.solvers[index]
        return Case(
            self.names[index], self.statuses[index], gap, self.rivals.get(index), outlier, solver
        )

    def __iter__(self) -> Iterator[Case]:
        return map(self.__getitem__, range(len(self)))


@dataclass(frozen=True)
class History:
    """The iterations of one of the paper's methods, a row for each.

    `theta` is on the method's own scale, as are the two losses there. `solves` is a running total.
    """

    theta: Matrix
    suboptimality: Vector
    prediction: Vector
    solves: Indices

    def __len__(self) -> int:
        return len(self.solves)

    @property
    def regret(self) -> Vector:
        """The running total of the suboptimality loss.

        It is the regret if some weights have no loss, and otherwise an upper bound on it.
        """
        return self.suboptimality.cumsum()


@dataclass(frozen=True)
class Findings:
    """What the small alternatives of big plans show, beyond the weights.

    Each of `unchanged` is a mix of features that no alternative changes. The plans bound the size
    of the weights in `at_least` only from below, and of those in `at_most` only from above. Those
    in `vague` may be out by a factor of 10. `failed` plans are far worse than the rest, and are
    left out. `passed_up` has patterns of variables that many plans would gain by raising, each with
    the number of such plans.

    By case, `improvements` has the steps in the variables of its best small improvement, `gains`
    has that move's changes in the features, and `loose` the helpers with more slack than they need.
    """

    unchanged: tuple[dict[str, float], ...] = ()
    at_least: tuple[str, ...] = ()
    at_most: tuple[str, ...] = ()
    vague: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    passed_up: dict[str, int] = field(default_factory=dict)
    improvements: dict[str, dict[str, float]] = field(default_factory=dict)
    gains: dict[str, dict[str, float]] = field(default_factory=dict)
    loose: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Spread:
    """The error in a composite likelihood's weights, with the `reference` feature held still.

    It is a normal mix of the `axes`, in asinh(weight / bend). That acts as a logarithm, except that
    a weight within about its bend of 0 may change sign.
    """

    reference: int
    bends: Vector
    axes: Matrix


@dataclass(frozen=True)
class Estimate:
    """What is known of weights that minimise a loss. A loss that is no likelihood has only a name.

    The likelihood's own weights are `sharpness` times the fit's, and `power` is its kind of noise.
    `dominant` names the features that are always at their best. `within` is the share by which
    the decisions were said to be optimal, and `widest` the greatest such share under the weights.
    `is_pooled` says that the fit's rivals are all that the loss was made of. A composite
    likelihood has a `spread`.
    """

    loss: str
    log_likelihood: float | None = None
    outlier_share: float | None = None
    sharpness: float = 1.0
    power: float = 0.0
    standard_errors: Vector | None = None
    dominant: tuple[str, ...] = ()
    within: float | None = None
    widest: float | None = None
    is_pooled: bool = False
    spread: Spread | None = None


@dataclass(frozen=True)
class FitRecord:
    """Weights in the user's units, the verdict on those very weights, and the evidence.

    `anchor` is the feature scaled to 1 or -1, or None when something else sets the scale.
    `stopped_by` is None unless the verdict is "stopped", and then `cause` may name the row or term
    to blame. `idle` names the features that no known rival changes, so that the size of their
    weights is arbitrary.

    `clearance` lets a later fit keep the proofs of the reproduced cases, unless it is None. It is
    the size of the weights' random jitter, or 0 if they are not in general position.

    `unexplained` names the edits that no feature favours. `conflict` is None until it is sought.
    `local` says that all but an exact verdict holds only for one completion of partial decisions.
    `sizes` are the features' typical changes, by which they were scaled. `trace` has a row for each
    trial of weights: the solves and rivals so far, and the cases proved under it.
    """

    verdict: Verdict
    stopped_by: StopReason | None
    feature_names: tuple[str, ...]
    theta: Vector
    sense: Sense
    anchor: str | None
    idle: tuple[str, ...]
    allowed: Allowed
    cases: Cases
    rivals: Rivals
    method: str
    seed: int
    solves: int
    seconds: float
    history: History | None = None
    clearance: float | None = None
    estimate: Estimate | None = None
    findings: Findings | None = None
    unexplained: tuple[str, ...] = ()
    conflict: tuple[str, ...] | None = None
    local: bool = False
    prior: Prior | None = None
    cause: str = ""
    solver: str | None = None
    sizes: Vector | None = None
    trace: Indices = field(default_factory=lambda: np.empty((0, 3), np.intp))

    @property
    def has_learned_nothing(self) -> bool:
        """Whether the fit stopped with weights that are only its first guess."""
        has_evidence = len(self.rivals) or self.estimate or self.history or self.cause
        is_cut_short = self.stopped_by in ("time_limit", "solve_limit", "interrupted")
        return is_cut_short and not has_evidence and "reproduced" not in self.cases.statuses

    @property
    def is_composite(self) -> bool:
        """Return whether the weights come from small alternatives, with no model closed."""
        return self.estimate is not None and self.estimate.spread is not None

    @property
    def is_estimate(self) -> bool:
        """Return whether the weights' uncertainty is a matter of intervals, and not of proof."""
        return self.verdict == "inconsistent" or self.is_composite

    @property
    def scales(self) -> Vector:
        """Return `sizes`, or ones for a fit that has none."""
        return np.ones(len(self.theta)) if self.sizes is None else self.sizes


@dataclass(frozen=True, slots=True)
class Progress:
    """Where a running fit stands: `proved` of `cases` hold under the current trial weights.

    `weights` is an estimate, if one was made before the proofs began.
    """

    cases: int
    proved: int
    solves: int
    rivals: int
    weights: Mapping[str, float] | None = None
