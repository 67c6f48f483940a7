"""What a fit says without solving anything."""

from obverse.core.arrays import Vector
from obverse.core.plan import Sense
from obverse.core.record import Cases, Estimate, Findings, FitRecord, History, StopReason, Verdict


class Facts:
    record: FitRecord

    @property
    def verdict(self) -> Verdict:
        """One of "exact", "tied", "inconsistent" and "stopped"."""
        return self.record.verdict

    @property
    def stopped_by(self) -> StopReason | None:
        """Why a `stopped` fit ended, and otherwise None."""
        return self.record.stopped_by

    @property
    def weights(self) -> dict[str, float]:
        """The weights by feature name, in the user's units."""
        return dict(zip(self.feature_names, self.record.theta.tolist(), strict=True))

    @property
    def theta(self) -> Vector:
        """A copy of the weights, in the order of `feature_names`."""
        return self.record.theta.copy()

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.record.feature_names

    @property
    def sense(self) -> Sense:
        """Whether the weighted sum of features is minimised or maximised."""
        return self.record.sense

    @property
    def anchor(self) -> str | None:
        """The feature scaled to 1 or -1, or None when something else sets the scale."""
        return self.record.anchor

    @property
    def idle(self) -> tuple[str, ...]:
        """The features that no known rival changes, so that their weights have no set size."""
        return self.record.idle

    @property
    def cases(self) -> Cases:
        """A `Case` for each observation, in order."""
        return self.record.cases

    @property
    def solves(self) -> int:
        """How many times the fit called a solver."""
        return self.record.solves

    @property
    def history(self) -> History | None:
        """The weights, losses and regret at each iteration. The default method has none."""
        return self.record.history

    @property
    def log_likelihood(self) -> float | None:
        """That of the decisions among their rivals, if the weights come from a likelihood."""
        return self._estimate.log_likelihood

    @property
    def standard_errors(self) -> dict[str, float] | None:
        """Those of the weights of a "logit" fit, and otherwise None."""
        errors = self._estimate.standard_errors
        return (
            None if errors is None else dict(zip(self.feature_names, errors.tolist(), strict=True))
        )

    @property
    def outlier_share(self) -> float | None:
        """The estimated share of decisions that are unrelated to the weights."""
        return self._estimate.outlier_share

    @property
    def dominant(self) -> tuple[str, ...]:
        """The features that are always at their best, so that the others only break ties."""
        return self._estimate.dominant

    @property
    def findings(self) -> Findings | None:
        """What big plans show beyond the weights, such as each one's best small improvement."""
        return self.record.findings

    @property
    def unexplained(self) -> tuple[str, ...]:
        """The cases with an edit that no feature favours, which hints at a missing feature."""
        return self.record.unexplained

    @property
    def _estimate(self) -> Estimate:
        return self.record.estimate or Estimate("")
