"""The losses that a fit can minimise. Each starts from its last answer as the rivals grow."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np
from scipy.linalg import orth

from obverse.core.arrays import Vector
from obverse.engine.space import Space
from obverse.methods.estimation.allowed_cone import AllowedCone
from obverse.methods.estimation.likelihood import FIRST_SHARE, Likelihood, LogitModel
from obverse.methods.estimation.prior import DataTerm
from obverse.methods.estimation.rival_sets import RivalSets

# Tolerances are in standard errors.
_ROUGH, _FINE, _FINEST = 0.1, 0.01, 1e-4
_POWERS = (0.0, 0.5, 1.0)
_CHOICE_ROWS = 200_000
# A coefficient this large, for a typical change in its feature, may be on its way to infinity.
_RUNAWAY = 4.0
_TEMPERATURES = (1.0, 0.2, 0.04, 8e-3, 1e-3, 1e-4, 1e-5)


class Loss(ABC):
    """`model` is the likelihood's, for the losses that have one."""

    name: ClassVar[str]
    model: LogitModel | None = None

    def __init__(self, space: Space) -> None:
        self.space = space

    @abstractmethod
    def minimise(self, sets: RivalSets, domain: AllowedCone, final: bool) -> Vector:
        """Return the point of least loss: roughly, unless it is `final`."""

    def data_term(self, sets: RivalSets) -> DataTerm | None:
        """After `minimise`, return the loss without its prior, if today's may take that place."""
        return None


class MixtureLoss(Loss):
    """The default: a logit with a share of outliers, and the kind of noise that fits best."""

    name = "mixture"

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self._models = [LogitModel(np.zeros(space.dimension), 0.0, power) for power in _POWERS]

    def minimise(self, sets: RivalSets, domain: AllowedCone, final: bool) -> Vector:
        sample, values = sets.sample(_CHOICE_ROWS), {}
        # Between the final steps one kind of noise serves, since the rivals change little.
        for kind in range(len(_POWERS)) if final else [1]:
            model = self._models[kind]
            if not model.share:
                # With outliers the loss is not convex, so start from the answer without them.
                model = Likelihood(sample, model).maximise(domain, _ROUGH)
                model = replace(model, share=FIRST_SHARE)
            self._models[kind] = Likelihood(sample, model).maximise(domain, _ROUGH)
            likelihood = Likelihood(sample, self._models[kind])
            values[kind] = -sample.case_weights @ likelihood.by_case(likelihood.model)[0]
        self.model = self._models[min(values, key=values.__getitem__)]
        if final:
            self.model = Likelihood(sets, self.model).maximise(domain, _FINE)
        return self.model.u

    def data_term(self, sets: RivalSets) -> DataTerm:
        assert self.model is not None
        return without_prior(Likelihood(sets, self.model))

    @property
    def models(self) -> list[LogitModel]:
        """The last fit under each kind of noise."""
        return self._models


def without_prior(fitted: Likelihood) -> DataTerm:
    """Return the likelihood as a function of the weights alone."""
    kind, sets = type(fitted), fitted.sets.sample(_CHOICE_ROWS)
    likelihood = kind(sets, model := replace(fitted.model, prior=0.0))
    share = likelihood.point[len(model.u) :]

    def loss(u: Vector) -> tuple[float, Vector]:
        value, gradient = likelihood(np.append(u, share))
        return value, gradient[: len(u)]

    return DataTerm(loss, lambda u: kind(sets, replace(model, u=u)).information())


class LogitLoss(Loss):
    """Maximum likelihood. Where that has no maximum, a weak prior keeps the weights finite."""

    name = "logit"

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self.model: LogitModel = LogitModel(np.zeros(space.dimension), 0.0)

    def minimise(self, sets: RivalSets, domain: AllowedCone, final: bool) -> Vector:
        if final:
            plain = Likelihood(sets, replace(self.model, prior=0.0)).maximise(domain, _FINEST)
            if np.abs(plain.u).max() < _RUNAWAY or not _is_separated(sets, plain):
                self.model = plain
                return plain.u
            # If some weights beat every rival, weaken the prior until these do.
            for prior in 10.0 ** -np.arange(9 if (sets.rows @ plain.u >= 0).all() else 1):
                start = replace(self.model, prior=prior)
                self.model = Likelihood(sets, start).maximise(domain, _FINEST * prior)
                if (sets.rows @ self.model.u >= 0).all():
                    break
        else:
            self.model = Likelihood(sets, replace(self.model, prior=1)).maximise(domain, _ROUGH)
        return self.model.u


def _is_separated(sets: RivalSets, model: LogitModel) -> bool:
    """Return whether the weights can double, where the likelihood is flat, at no loss."""
    likelihood = Likelihood(sets, model)
    at_start = sets.information(sets.softmax(np.zeros(len(sets.rows))), sets.case_weights)
    sizes, axes = np.linalg.eigh(at_start)
    axes = (axes / np.sqrt(sizes.clip(1e-300)))[:, sizes > 1e-12 * sizes.max()]
    kept, turns = np.linalg.eigh(axes.T @ likelihood.information() @ axes)
    flat = (axes @ turns)[:, kept < 0.01]
    onward = model.u + flat @ (model.u @ at_start @ flat)
    return bool(flat.size) and likelihood(onward)[0] < likelihood(model.u)[0] + 0.01


class _Hinge(Loss):
    """A sum of each case's worst violation, made smooth at a temperature that falls towards 0."""

    @abstractmethod
    def value(self, sets: RivalSets, u: Vector, heat: float) -> tuple[float, Vector]: ...

    @abstractmethod
    def start(self, sets: RivalSets, domain: AllowedCone) -> Vector: ...

    def minimise(self, sets: RivalSets, domain: AllowedCone, final: bool) -> Vector:
        u = self.start(sets, domain)
        for heat in _TEMPERATURES[: None if final else 3]:
            u = self._cool(sets, domain, u, heat)
        return u

    def _cool(self, sets: RivalSets, domain: AllowedCone, u: Vector, heat: float) -> Vector:
        sample = sets.sample(_CHOICE_ROWS)
        hessian = (
            sample.information(
                sample.softmax(-(sample.rows @ u) / max(heat, 0.04)), sample.case_weights
            )
            / heat
        )
        hessian += (1 + 1e-3 * np.trace(hessian) / len(u)) * np.eye(len(u))
        return domain.minimise(lambda u: self.value(sets, u, heat), u, hessian, 1e-3 * heat**0.5)


def _worst(sets: RivalSets, violation: Vector, heat: float) -> tuple[float, Vector]:
    """Return the smoothed total of each case's worst violation, and its gradient in u."""
    worst, odds, totals = sets.softmax(violation / heat)
    shares = odds * sets.each_row(sets.case_weights / totals)
    return heat * float(sets.case_weights @ worst), -(shares @ sets.rows)


class MaxMarginLoss(_Hinge):
    """The structured SVM: each rival should lose by its distance from the observed decision."""

    name = "max-margin"

    def start(self, sets: RivalSets, domain: AllowedCone) -> Vector:
        return np.zeros(self.space.dimension)

    def value(self, sets: RivalSets, u: Vector, heat: float) -> tuple[float, Vector]:
        value, gradient = _worst(sets, sets.lengths - sets.rows @ u, heat)
        return value + float(u @ u) / 2, gradient + u


class SuboptimalityLoss(_Hinge):
    """The paper's loss, on its simplex or its sphere unless fixed weights set the scale."""

    name = "suboptimality"
    _unit = 1.0

    def start(self, sets: RivalSets, domain: AllowedCone) -> Vector:
        u = LogitLoss(self.space).minimise(sets, domain, final=False)
        u = domain.inside(u if u.any() else sets.rows[0] + 1e-9, 0.01)
        u = u / np.linalg.norm(u)
        # Weights that no rival responds to must not count towards the sphere's radius.
        rows, sizes = sets.sample(_CHOICE_ROWS).rows, self.space.sizes[self.space.free]
        if not self.space.has_fixed:
            self._metric = np.linalg.qr(orth(rows.T, 1e-10) * sizes[:, None])[0].T / sizes
        self._unit = self._size(u)[0]
        return u

    def value(self, sets: RivalSets, u: Vector, heat: float) -> tuple[float, Vector]:
        size, slope = self._size(u)
        if size <= 0:
            return np.inf, u
        size, slope = size / self._unit, slope / self._unit
        value, gradient = _worst(sets, -(sets.rows @ u) / size, heat)
        # The loss sees only the direction of u, so one more term holds its length.
        hold = sets.case_weights.sum() * (size - 1)
        gradient = (gradient - slope * (gradient @ u) / size) / size + hold * slope
        return value + hold * (size - 1) / 2, gradient

    def _size(self, u: Vector) -> tuple[float, Vector]:
        space = self.space
        if space.has_fixed:
            return float(u[-1]), 1.0 * (np.arange(len(u)) == len(u) - 1)
        units = 1 / space.sizes[space.free]
        if space.positive.all():
            return float(units @ u), units
        length = float(np.linalg.norm(self._metric @ u)) or 1e-300
        return length, self._metric @ u @ self._metric / length
