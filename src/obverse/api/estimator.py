"""`fit` behind scikit-learn's interface, for its cross-validation and searches."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from obverse.api import commands
from obverse.api.result import Fit
from obverse.core.batch import Lazy, as_observations
from obverse.core.errors import InputError, did_you_mean
from obverse.core.observation import Observation
from obverse.formats.files import FilePath
from obverse.methods.fitter import Fitter
from obverse.runtime.extras import require


# Deriving from BaseEstimator would make `from obverse import *` and `help` need scikit-learn.
@dataclass(eq=False, kw_only=True)
class Estimator:
    """A scikit-learn estimator that learns weights. Its parameters are those of `obverse.fit`.

    `X` holds problems and `y` their decisions, or else `X` holds observations and `y` is None.
    Once it is fitted, `fit_` is the `Fit` and `coef_` its weights.
    """

    allowed: str | Iterable[str] = "any"
    fixed: Mapping[str, float] | None = None
    today: Mapping[str, float] | FilePath | None = None
    method: str | Fitter = "auto"
    max_iterations: int | None = None
    within: float | None = None
    workers: int | None = None
    time_limit: float | None = None
    solve_limit: float | None = None
    seed: int = 0
    solver: str | None = None
    solver_options: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        require("sklearn", "sklearn")

    def fit(self, X: Iterable[Any], y: Iterable[Any] | None = None) -> Self:
        """Learn the weights, and return this estimator."""
        parameters: dict[str, Any] = self.get_params() | {"workers": self._workers()}
        self.fit_ = commands.fit(_observations(X, y), **parameters)
        self.coef_ = self.fit_.theta
        return self

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """Return each problem's best decision: as rows, or as objects if their sizes differ."""
        fit = self._fitted()
        problems = [x.problem if isinstance(x, Observation) else x for x in _rows(X, "X")]
        decisions = [fit.predict(each, solve_limit=self.solve_limit).decision for each in problems]
        if len(set(map(np.shape, decisions))) > 1:
            return np.fromiter(decisions, dtype=object)
        return np.array(decisions)

    def score(self, X: Iterable[Any], y: Iterable[Any] | None = None) -> float:
        """Return the share of cases whose prediction has the observed features."""
        fit, cases = self._fitted(), _observations(X, y)
        return fit.score(cases, workers=self._workers(), solve_limit=self.solve_limit).matched

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Change some parameters, and return this estimator."""
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise InputError(f"An Estimator has no parameter '{name}'.{did_you_mean(name, known)}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        utils = require("sklearn.utils", "sklearn")
        inputs, targets = utils.InputTags(two_d_array=False), utils.TargetTags(required=False)
        return utils.Tags(estimator_type=None, target_tags=targets, input_tags=inputs)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"fit_": _in_full(self.fit_)} if "fit_" in vars(self) else {})

    def _workers(self) -> int | None:
        """Take one core when this is itself one of several jobs."""
        backend, _ = require("joblib.parallel", "sklearn").get_active_backend()
        return 1 if self.workers is None and backend.nesting_level else self.workers

    def _fitted(self) -> Fit:
        require("sklearn.utils.validation", "sklearn").check_is_fitted(self)
        return self.fit_


def _in_full(fit: Fit) -> Fit:
    """Return a copy with lists for whatever is made on demand, which cannot be pickled."""
    full, cases = copy(fit), fit.record.cases
    lists: dict[str, Any] = {
        name: list(each) for name, each in vars(cases).items() if isinstance(each, Lazy)
    }
    full.record = replace(fit.record, cases=replace(cases, **lists))
    full.observations = None if fit.observations is None else list(fit.observations)
    return full


def _observations(X: Iterable[Any], y: Iterable[Any] | None) -> Sequence[Observation]:
    rows = _rows(X, "X")
    if y is None:
        if len(rows) and not isinstance(rows[0], Observation):
            raise InputError("X does not hold observations, so give each problem's decision as y.")
        return as_observations(rows)
    decisions = _rows(y, "y")
    if len(rows) != len(decisions):
        raise InputError(f"X has {len(rows):,} problems, but y has {len(decisions):,} decisions.")
    if any(isinstance(row, Observation) for row in rows):
        raise InputError("X holds observations, which have their own decisions. Leave y out.")
    pairs = enumerate(zip(rows, decisions, strict=True), 1)
    return [Observation(problem, decision, str(number)) for number, (problem, decision) in pairs]


def _rows(values: Any, name: str) -> Sequence[Any]:
    # Iterating over a data frame would give its columns, or their names.
    if hasattr(values, "iloc") and values.ndim == 2:
        return values.to_dict("records")
    for method in ("to_dicts", "to_pylist"):
        if hasattr(values, method):
            return getattr(values, method)()
    if isinstance(values, str | Mapping) or not np.iterable(values):
        raise InputError(f"{name} must have an item for each case, not be {type(values).__name__}.")
    return values if isinstance(values, Sequence) else list(values)
