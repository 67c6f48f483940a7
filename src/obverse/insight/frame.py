"""Coordinates for a finished fit's weights, and the way back to the scale on which it gave them."""

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.errors import InputError
from obverse.core.plan import sign_of
from obverse.core.record import FitRecord
from obverse.engine.rules import Rules
from obverse.engine.space import Space


class Frame:
    """`u @ axes` are the weights at a point `u`, of which `own` is the fit's.

    Only their direction is known, so the `reference` feature is held at the size that the fit gave
    it. `limits @ u >= 0` are the user's own limits.
    """

    def __init__(self, record: FitRecord) -> None:
        require_verdict(record)
        self.record, self.names, self.sign = record, record.feature_names, sign_of(record.sense)
        sizes = record.scales
        self.space = space = Space(self.names, record.allowed, sizes, self.sign)
        self.axes = self.sign * np.array([space.cost(axis) for axis in np.eye(space.dimension)])
        self.own = space.point(self.sign * record.theta)
        rules = Rules(record.allowed, self.names)
        signs = space.sign_rows()
        self.limits = np.vstack([signs, space.project(self.sign * rules.limits)])
        influence = np.abs(record.theta) * sizes
        if space.has_fixed:
            influence *= np.isin(self.names, list(record.allowed.fixed))
        self.reference = (
            self.names.index(record.anchor) if record.anchor else int(influence.argmax())
        )
        if record.estimate and record.estimate.spread and not space.has_fixed:
            self.reference = record.estimate.spread.reference

    @property
    def is_absolute(self) -> bool:
        """Whether the weights have a scale of their own, as a logit's coefficients do."""
        estimate = self.record.estimate
        is_logit = estimate is not None and estimate.loss == "logit"
        return is_logit and self.record.verdict == "inconsistent" and not self.space.has_fixed

    def cost(self, u: Vector) -> Vector:
        return self.space.cost(u / np.linalg.norm(u))

    def weights(self, points: Matrix) -> Matrix:
        """Return a row of weights for each point, on the scale of the fit's."""
        theta = points @ self.axes
        theta /= np.abs(theta[:, [self.reference]]).clip(1e-300)
        theta *= abs(self.record.theta[self.reference])
        for name, value in self.record.allowed.fixed.items():
            theta[:, self.names.index(name)] = value
        return theta + 0.0


def require_verdict(record: FitRecord) -> None:
    if record.stopped_by == "edited":
        raise InputError(
            "This fit's weights were edited, so it cannot say what the data determine. "
            "Fit again, with fixed= or --fix for the weights that you want."
        )
    if record.verdict == "stopped" and not record.is_estimate:
        advice = record.cause or "Finish it first, with start= or --resume."
        raise InputError(
            "This fit stopped before it had a verdict, so it cannot say what the data "
            f"determine. {advice}"
        )
