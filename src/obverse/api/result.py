"""The `Fit` that users hold."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from obverse.api.facts import Facts
from obverse.api.rereading import folder_keywords, read_again, saved_keywords
from obverse.core.arrays import Matrix, Vector, as_weights
from obverse.core.batch import as_observations
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.plan import Plan
from obverse.core.problem import Problem
from obverse.core.record import FitRecord
from obverse.core.settings import Settings
from obverse.core.solver import Solver
from obverse.evaluation.predict import predict, with_default_effort
from obverse.evaluation.score import score
from obverse.evaluation.weights import Weights
from obverse.formats.files import FilePath, as_path
from obverse.formats.saved.fit_file import write_fit
from obverse.formats.saved.reading import Reading
from obverse.methods.partial.alternation import completed, own_cases
from obverse.reporting import frames, summary
from obverse.reporting.answers import (
    Confidence,
    Explanation,
    Importance,
    IntegerWeights,
    Pair,
    Question,
    Ranges,
    TradeOff,
)
from obverse.reporting.prediction import Prediction
from obverse.reporting.printable import as_text
from obverse.reporting.score import Holdout, Score
from obverse.solvers.backends import check
from obverse.studies.new_files import (
    problem_to_solve,
    problems_to_solve,
    starting_plan,
)

if TYPE_CHECKING:
    from obverse.insight.analysis import Analysis
    from obverse.mcmc import Average

# How long `explain` may seek a rival for a case that has none.
_EXPLAIN_SECONDS = 10.0
# A prediction's confidence may take this many seconds, or the time of this many solves.
_CONFIDENCE_SECONDS, _CONFIDENCE_SOLVES = 3.0, 3


class Fit(Facts):
    """Learned weights, and the verdict on those very weights. Made by `fit` and `load`."""

    def __init__(
        self,
        record: FitRecord,
        reading: Reading,
        observations: Sequence[Observation] | None,
        holdout: Holdout | None = None,
        solver: Solver | None = None,
    ) -> None:
        self.holdout, self._solver = holdout, solver
        self.record = record
        self.reading = reading
        self.observations = observations

    @property
    def conflict(self) -> tuple[str, ...]:
        """`find_conflict` with no limits. It solves problems when it is first asked for."""
        return self.find_conflict()

    def find_conflict(
        self, time_limit: float | None = None, solve_limit: float | None = None
    ) -> tuple[str, ...]:
        """Name some cases that no allowed weights reproduce together, of which none can be spared.

        There are none if some weights are exact.
        """
        from obverse.insight.conflict import find_conflict

        if self.verdict == "exact":
            return ()
        if self.record.conflict is None:
            settings = Settings(budget=self._budget(time_limit, solve_limit))
            names = find_conflict(self.record, self.cases_from(None), settings)
            self.record = replace(self.record, conflict=names)
        return self.record.conflict or ()

    def score(
        self,
        observations: Iterable[Observation] | FilePath | None = None,
        weights: Any = None,
        *,
        workers: int | None = None,
        time_limit: float | None = None,
        solve_limit: float | None = None,
    ) -> Score:
        """Set predictions against some decisions, under this fit's weights or under other ones."""
        scored = self._weights
        if weights is not None:
            scored = replace(scored, theta=as_weights(weights, self.feature_names, "weights"))
        settings = Settings(budget=self._budget(time_limit, solve_limit), workers=workers)
        with settings.budget.covering():
            cases = completed(self.cases_from(observations), self.record)
        return Score(**vars(score(scored, cases, settings)))

    def predict(
        self,
        problem: Problem | Observation | FilePath,
        *,
        features: FilePath | None = None,
        time_limit: float | None = None,
        solve_limit: float | None = None,
        confidence: bool = False,
        solver: str | None = None,
        solver_options: Mapping[str, Any] | None = None,
        start: Any = None,
    ) -> Prediction:
        """Solve a problem, or a model file, under these weights. Features match by name.

        A model read from a file takes the fit's feature rules unless it has its own. `features`
        is a file of rules that add to the fit's, and replace those for the same feature. With
        `confidence`, the prediction has that too, from a few more solves. The search for a MILP's
        plan may `start` from a decision or a solution file. If the fit closed no model, it takes
        30 seconds unless it is given a limit.
        """
        chosen = (
            check(Solver.of(solver, solver_options)) if solver or solver_options else self._solver
        )
        budget = with_default_effort(
            Budget.starting_now(time_limit, solve_limit, chosen), self.record
        )
        prepared = problem_to_solve(problem, self.reading, features)
        with budget.covering():
            first = starting_plan(prepared, start)
        began = time.monotonic()
        prediction = Prediction.of(
            predict(self._weights, prepared, budget, first), prepared, self.weights
        )
        if not confidence:
            return prediction
        if self.record.is_composite and not prediction.proved:
            return replace(prediction, doubt="It would need solves that finish.")
        from obverse.insight.questions import prepare_samples

        allowance = max(_CONFIDENCE_SECONDS, _CONFIDENCE_SOLVES * (time.monotonic() - began))
        testing = 0 if self.observations is None else _CONFIDENCE_SOLVES * self.record.seconds
        try:
            budget = prepare_samples(self._analysis, budget, allowance + testing)
            sure = self._confidence(prepared, prediction, budget.within(allowance))
        except InputError as error:
            return replace(prediction, doubt=str(error))
        return replace(prediction, confidence=sure)

    def objective(self, features: Any) -> Any:
        """Return the learned objective as an expression of the user's modelling tool.

        Give the features' expressions by name, or what `observe` made of them. The expression is
        to be optimised in this fit's `sense`.
        """
        from obverse.modelling.observe import objective_of

        return objective_of(self.weights, features)

    def confidence(
        self, problem: Problem | Observation | FilePath, *, time_limit: float | None = None
    ) -> Confidence:
        """Return the share of plausible weights that make the predicted decision, from 0 to 1."""
        budget, prepared = self._budget(time_limit), problem_to_solve(problem, self.reading, None)
        return self._confidence(prepared, self.predict(prepared, time_limit=time_limit), budget)

    def next_question(self, candidates: Iterable[Problem | FilePath]) -> Question:
        """Return the candidate on whose decision the plausible weights disagree most."""
        from obverse.insight import questions

        problems = problems_to_solve(candidates, self.reading)
        return Question(
            *questions.next_question(self._analysis, self._weights, problems, self._budget())
        )

    def next_comparison(
        self, candidates: Problem | FilePath | Iterable[Problem | FilePath]
    ) -> Pair:
        """Return two decisions of one problem, between which plausible weights split evenly."""
        from obverse.insight import questions

        problems = problems_to_solve(candidates, self.reading)
        return Pair(
            *questions.next_comparison(self._analysis, self._weights, problems, self._budget())
        )

    def ranges(self, time_limit: float | None = None, *, workers: int | None = None) -> Ranges:
        """Return each weight's least and greatest consistent value, or else a 95% interval."""
        from obverse.insight.ranges import ranges

        settings = self._settings(time_limit, workers=workers)
        return Ranges.of(ranges(self._analysis, settings), self.record.local)

    def trade_off(self, one: str, other: str, time_limit: float | None = None) -> TradeOff:
        """Return the range of how many units of the `other` feature a unit of `one` is worth."""
        from obverse.insight.ranges import trade_off

        found = trade_off(self._analysis, one, other, self._settings(time_limit))
        return TradeOff.of((one, other), *found, self.record.local)

    def integer_weights(self, time_limit: float | None = None) -> IntegerWeights:
        """Return small whole numbers that are proved to reproduce every decision."""
        from obverse.insight.whole_numbers import integer_weights

        return IntegerWeights.of(integer_weights(self._analysis, self._settings(time_limit)))

    def sample(self, n: int = 1000, seed: int = 0, time_limit: float | None = None) -> Matrix:
        """Return `n` rows of plausible weights, from a Markov chain, on this fit's scale."""
        from obverse.insight.analysis import sample

        return sample(self._analysis, n, self._settings(time_limit, seed=seed))

    def average(
        self,
        function: Callable[[Vector], Any] = np.asarray,
        precision: float | None = None,
        seed: int = 0,
        time_limit: float | None = None,
    ) -> Average:
        """Average a function of plausible weights, until its 95% interval is within `precision`."""
        from obverse.insight.analysis import average

        return average(self._analysis, function, precision, self._settings(time_limit, seed=seed))

    def importance(self) -> Importance:
        """Return each feature's Shapley share of the decisions that beat all their known rivals."""
        from obverse.engine.study import Study
        from obverse.insight.importance import shapley_shares

        cases = self.observations
        study = None if cases is None else Study(cases, self.feature_names)
        shares = shapley_shares(self.record, study, self._budget())
        return Importance(zip(self.feature_names, shares.tolist(), strict=True))

    def explain(self, case: str | int, alternative: Any = None) -> Explanation:
        """Say, feature by feature, why a case's decision beats another, or else its best rival."""
        from obverse.insight.explanation import explain

        decision = alternative.decision if isinstance(alternative, Prediction) else alternative
        found = explain(self._analysis, case, decision, self._budget(_EXPLAIN_SECONDS))
        return Explanation.of(*found, self.record)

    def with_observations(self, observations: Iterable[Observation] | FilePath) -> Fit:
        """Return this fit with its observations, or their folder's. Any others are refused."""
        if isinstance(observations, str | PathLike):
            observations = self.cases_from(observations)
        cases = own_cases(self.record, observations)
        return Fit(self.record, self.reading, cases, self.holdout, self._solver)

    def cases_from(
        self, study: Iterable[Observation] | FilePath | None, features: FilePath | None = None
    ) -> Sequence[Observation]:
        """Return these observations, or a study's read like this fit's, or else the fit's own."""
        if isinstance(study, str | PathLike):
            return read_again(self.record, self.reading, as_path(study), features=features)
        if features is not None:
            raise InputError("features= applies to a folder. Observations have their own features.")
        return self._analysis.cases() if study is None else as_observations(study)

    def options_for(self, study: FilePath, saved: bool = True, **given: Any) -> dict[str, Any]:
        """Return the keywords with which to read a folder or table like this fit's own.

        Those `given` replace the fit's. Without `saved`, its rules serve a folder that has none.
        """
        path = as_path(study)
        reading = self.reading if saved else Reading(self.reading.rules, self.reading.case_features)
        keywords = saved_keywords(self.record, reading, path) | given
        return keywords if path.is_file() else folder_keywords(self.record, reading, path, keywords)

    def save(self, path: FilePath) -> None:
        """Write the fit as JSON, with its rivals and feature rules, for `load` to open."""
        write_fit(as_path(path), self.record, self.reading)

    def weights_frame(self) -> Any:
        """Return a pandas data frame of each feature's `weight`, and any `standard_error`."""
        return frames.weights_frame(self.weights, self.standard_errors)

    def ranges_frame(self, time_limit: float | None = None, *, workers: int | None = None) -> Any:
        """Return `ranges` as a pandas data frame: `weight`, `low`, `high` and `kind` by feature."""
        return frames.ranges_frame(self.weights, lambda: self.ranges(time_limit, workers=workers))

    def cases_frame(self) -> Any:
        """Return a pandas data frame of each case's `status`, `gap` and any `outlier` chance."""
        return frames.cases_frame(self.cases)

    def to_dict(self) -> dict[str, Any]:
        """Return what `obverse fit --json` prints."""
        return summary.fit_dict(self.record, self.holdout.to_dict() if self.holdout else None)

    def _repr_html_(self) -> str:
        from obverse.reporting import page
        from obverse.reporting.content import Content

        return page.fragment(Content.of(self.record, self.holdout))

    @as_text
    def __repr__(self) -> str:
        return summary.describe_fit(self.record) + (f"\n\n{self.holdout}" if self.holdout else "")

    @cached_property
    def _analysis(self) -> Analysis:
        from obverse.insight.analysis import Analysis

        return Analysis(self.record, self.observations)

    @property
    def _weights(self) -> Weights:
        return Weights.of(self.record, self.reading.overrides_sense)

    def _confidence(self, problem: Problem, prediction: Prediction, budget: Budget) -> Confidence:
        from obverse.insight.questions import plausible_decisions

        first = Plan(prediction.decision, prediction.features)
        found = plausible_decisions(self._analysis, problem, first, budget)
        tested = self.observations is not None or self.record.is_estimate
        return Confidence.of(found, problem, tested)

    def _budget(self, time_limit: float | None = None, solve_limit: float | None = None) -> Budget:
        budget = Budget.starting_now(time_limit, solve_limit, self._solver)
        return with_default_effort(budget, self.record)

    def _settings(self, time_limit: float | None, **others: Any) -> Settings:
        return Settings(budget=self._budget(time_limit), **others)
