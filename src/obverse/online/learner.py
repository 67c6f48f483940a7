"""The `Learner` that a deployed planner holds."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from obverse.api.commands import as_fit
from obverse.api.result import Fit
from obverse.core.allowed import Allowed
from obverse.core.arrays import Matrix, Vector, as_names
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import Plan, Response, Sense, as_sense, sign_of
from obverse.core.problem import Problem, columns_of
from obverse.core.rivals import Rivals
from obverse.core.scalars import require_count
from obverse.core.tolerances import ROUNDOFF
from obverse.evaluation.predict import decided, respond
from obverse.formats.files import FilePath, as_path
from obverse.formats.saved.learner_file import read_learner, write_learner
from obverse.formats.saved.reading import Reading
from obverse.methods.catalogue import configured
from obverse.methods.cutting_planes import CuttingPlanes
from obverse.methods.fitter import Fitter
from obverse.methods.paper.method import Method
from obverse.methods.streaming.window import Setup
from obverse.online.engines import Pooled, Stepped
from obverse.reporting.prediction import Prediction
from obverse.reporting.printable import as_text
from obverse.studies.new_files import problem_to_solve

MAX_FEATURES = 1_000
_MOST_LIMITS_MET = 200


class Learner:
    """Recommends a decision, and learns from the one that was taken.

    Parameters
    ----------
    n_features
        It may be left out if `feature_names` or `start` is given.
    allowed, fixed
        As for `fit`.
    feature_names, sense
        By default, those of the first problem.
    method
        "auto", or one of the paper's methods, by name or configured.
    start
        A fit, or the path of one, whose weights, rivals and limits the default method begins with.
    memory
        The most cases whose rivals the default method keeps.
    probes
        The solves in each of its updates that look for close rivals.
    solve_limit
        Seconds for each solve.
    """

    def __init__(
        self,
        n_features: int | None = None,
        allowed: str | Iterable[str] | None = None,
        *,
        fixed: Mapping[str, float] | None = None,
        feature_names: Iterable[str] | None = None,
        sense: str | None = None,
        method: str | Fitter = "auto",
        start: Fit | FilePath | None = None,
        memory: int = 500,
        probes: int = 4,
        seed: int = 0,
        solve_limit: float | None = None,
    ) -> None:
        fit = None if start is None else as_fit(start)
        self._method = _update_rule(method)
        self._allowed = Allowed.of("any" if allowed is None else allowed, fixed)
        self._reading = Reading() if fit is None else Reading(fit.reading.rules)
        if fit is not None:
            if self._method is not None:
                raise InputError(
                    "Only the default method starts from a fit. Give the method its own start=."
                )
            feature_names, sense = fit.feature_names, fit.sense
            self._allowed = (
                fit.record.allowed if allowed is None and fixed is None else self._allowed
            )
        if feature_names is not None:
            if isinstance(feature_names, str) or not isinstance(feature_names, Iterable):
                raise InputError(f"feature_names must be a list of names, not {feature_names!r}.")
            feature_names = list(feature_names)
            n_features = len(feature_names) if n_features is None else n_features
        require_count(n_features, "n_features", 1, MAX_FEATURES)
        require_count(memory, "memory", 10, 100_000)
        require_count(probes, "probes", 0, 100)
        require_count(seed, "seed", 0, 2**62 - 1)
        assert n_features is not None
        self._size, self._numbers = int(n_features), (int(memory), int(probes), int(seed))
        self._names = (
            None
            if feature_names is None
            else as_names(feature_names, self._size, "feature_names", "")
        )
        self._budget = partial(Budget.starting_now, None, solve_limit)
        self._budget()
        if self._method is not None:
            self._method.check(self._allowed)
        self.sense: Sense | None = None if sense is None else as_sense(sense)
        self.rounds, self.mistakes, self.regret = 0, 0, 0.0
        self._engine: Pooled | Stepped | None = None
        self._last: tuple[Problem, object, Response] | None = None
        if self._names is not None and self.sense is not None:
            self._engine = self._begin(self._names, self.sense)
        if fit is not None:
            self._take_up(fit)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self._names or as_names(None, self._size, "", "f")

    @property
    def theta(self) -> Vector:
        """The weights, in the problems' sense. Their length is 1 unless something else sets it."""
        if self._names is None:
            return np.full(self._size, self._size**-0.5)
        # Until a problem gives the sense, either one yields weights that keep to the rules.
        sense = self.sense or "min"
        theta = sign_of(sense) * (self._engine or self._begin(self._names, sense)).cost
        places = [self.feature_names.index(name) for name in self._allowed.fixed]
        if any(values := list(self._allowed.fixed.values())):
            theta *= math.hypot(*values) / math.hypot(*theta[places])
            theta[places] = values
        return theta + 0.0

    @property
    def weights(self) -> dict[str, float]:
        return dict(zip(self.feature_names, self.theta.tolist(), strict=True))

    def recommend(self, problem: Problem | FilePath) -> Prediction:
        """Solve a problem, or a model file, under the present weights."""
        problem = problem_to_solve(problem, self._reading, None)
        names, engine = self._engine_for(problem)
        engine, response = self._answer(problem, names, engine)
        if response.plan is not None:
            self._names, self.sense, self._engine = names, problem.sense, engine
            self._last = problem, engine, response
        return Prediction.of(decided(response, problem, self._budget()), problem, self.weights)

    def update(self, observation: Observation) -> None:
        """Learn from the decision that was taken. If this fails, nothing has changed."""
        if not isinstance(observation, Observation):
            raise InputError(f"Give an Observation, not {type(observation).__name__}.")
        problem = observation.problem
        names, engine = self._engine_for(problem)
        columns = columns_of(problem, names)

        def against(found: Plan | Vector | None) -> Rivals:
            change, error = np.zeros((2, self._size))
            if isinstance(found, Plan):
                change[columns], error[columns] = problem.difference(found, observation.plan)
            elif found is not None:
                change[columns], error[columns] = found, ROUNDOFF * np.abs(found)
            return Rivals.of(0, change, error, ray=isinstance(found, np.ndarray))

        def solve(cost: Vector) -> Rivals:
            response = respond(problem, sign_of(problem.sense) * cost[columns], self._budget())
            return against(
                response.plan or (response.ray if response.status == "unbounded" else None)
            )

        if observation.rejected:
            known = Rivals.join([against(plan) for plan in observation.rejected])
        elif self._last and self._last[0] is problem and self._last[1] is engine:
            known = against(self._last[2].plan)
        else:
            engine, response = self._answer(problem, names, engine)
            known = against(response.plan)
        cost = engine.cost
        self._engine = engine.updated(
            self.rounds, known, None if observation.rejected else solve, observation.weight
        )
        self._names, self.sense, self._last = names, problem.sense, None
        self.rounds += 1
        self.mistakes += bool((known.standing(cost) <= 0).any())
        self.regret -= float((known.change @ cost).min(initial=0))

    def save(self, path: FilePath) -> None:
        """Write all that `Learner.load` needs to go on exactly as this learner would."""
        method, allowed = self._method, self._allowed
        if method is not None and method.name == Method.name:
            raise InputError("A method of your own cannot be saved.")
        write_learner(
            as_path(path),
            {} if self._engine is None else self._engine.state(),
            features=None if self._names is None else list(self._names),
            n_features=self._size,
            sense=self.sense,
            allowed=["nonnegative" if allowed.nonnegative else "any", *allowed.rules],
            fixed=dict(allowed.fixed),
            method="auto" if method is None else method.name,
            options={}
            if method is None
            else {f.name: getattr(method, f.name) for f in fields(method)},
            **dict(zip(("memory", "probes", "seed"), self._numbers, strict=True)),
            rounds=self.rounds,
            mistakes=self.mistakes,
            regret=self.regret,
            solve_limit=self._budget().solve_limit,
            rules=[(rule.feature, rule.variable, rule.coefficient) for rule in self._reading.rules],
        )

    @classmethod
    def load(cls, path: FilePath, solve_limit: float | None = None) -> Learner:
        saved = read_learner(path := as_path(path))
        try:
            method: Any = saved.method
            learner = cls(
                saved.n_features,
                saved.allowed,
                fixed=saved.fixed,
                feature_names=saved.features,
                sense=saved.sense,
                method=method if method == "auto" else replace(configured(method), **saved.options),
                memory=saved.memory,
                probes=saved.probes,
                seed=saved.seed,
                solve_limit=saved.solve_limit if solve_limit is None else solve_limit,
            )
            if learner._engine is not None:
                learner._engine = learner._engine.restored(saved.arrays(), saved.rounds)
            elif saved.state:
                raise InputError("it has a state, but no features or no sense.")
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{path}: the saved learner is damaged: {error}") from None
        learner._reading = Reading(saved.feature_rules())
        learner.rounds, learner.mistakes = saved.rounds, saved.mistakes
        learner.regret = math.inf if saved.regret is None else saved.regret
        return learner

    @as_text
    def __repr__(self) -> str:
        record = f"{self.rounds:,} rounds, {self.mistakes:,} mistakes, regret {self.regret:.4g}"
        return f"Learner({self._size} features, {record})"

    def _begin(self, names: tuple[str, ...], sense: Sense) -> Pooled | Stepped:
        self._allowed.check(names)
        setup = Setup(names, sign_of(sense), self._allowed, *self._numbers)
        return Pooled(setup) if self._method is None else Stepped(setup, self._method)

    def _take_up(self, fit: Fit) -> None:
        record, estimate = fit.record, fit.record.estimate
        assert isinstance(self._engine, Pooled)
        sizes = record.scales
        cost, rivals = sign_of(record.sense) * record.theta, record.rivals
        if estimate is not None and not estimate.is_pooled:
            # This pool has mostly the rivals that win, which would mislead a new estimate.
            rivals = rivals[rivals.standing(cost) > 0]
        share = 0.0 if estimate is None else estimate.outlier_share or 0.0
        self._engine = self._engine.begun_at(
            cost * (estimate.sharpness if estimate else 1), rivals, sizes, share
        )
        if self._allowed != record.allowed:
            self._engine = self._engine.limited(np.empty((0, self._size)), -1)

    def _engine_for(self, problem: Problem) -> tuple[tuple[str, ...], Pooled | Stepped]:
        names = self._names or problem.feature_names
        if len(names) != self._size:
            raise InputError(
                f"The problem has {len(names)} features, and the learner {self._size}."
            )
        if self.sense not in (None, problem.sense):
            raise InputError(
                f"The problem {problem.sense}imises, and the learner's {self.sense}imise."
            )
        return names, self._engine or self._begin(names, problem.sense)

    def _answer(
        self, problem: Problem, names: tuple[str, ...], engine: Pooled | Stepped
    ) -> tuple[Pooled | Stepped, Response]:
        """Weights under which a problem has no best decision are moved until it has one."""
        columns = columns_of(problem, names)
        for _ in range(_MOST_LIMITS_MET):
            response = respond(
                problem, sign_of(problem.sense) * engine.cost[columns], self._budget()
            )
            if response.ray is None:
                break
            rows: Matrix = np.zeros((1, self._size))
            rows[0, columns] = response.ray
            engine = engine.limited(rows, self.rounds)
        return engine, response


def _update_rule(method: str | Fitter) -> Method | None:
    """Return one of the paper's methods, or None for the default."""
    chosen = configured(method)
    if isinstance(chosen, Method):
        return chosen
    if not isinstance(chosen, CuttingPlanes):
        raise InputError(f"A learner takes the default or a paper's method, not '{chosen.name}'.")
    return None
