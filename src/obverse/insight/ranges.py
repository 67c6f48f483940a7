"""The work behind a fit's ranges, whole numbers, samples and explanations."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from obverse import mcmc
from obverse.core.arrays import Matrix, Vector, as_index, as_numbers
from obverse.core.comparison import as_posed
from obverse.core.errors import InputError, did_you_mean
from obverse.core.observation import Observation
from obverse.core.problem import sign_of
from obverse.core.settings import Settings
from obverse.engine.study import columns_of
from obverse.insight.consistent import Consistent
from obverse.insight.ends import Ends
from obverse.insight.frame import Frame
from obverse.insight.integers import least_integers
from obverse.insight.plausible import MAX_NUMBERS, Plausible, reopened
from obverse.insight.posterior import Posterior
from obverse.reporting.answers import Explanation, IntegerWeights, RangeKind, Ranges, TradeOff
from obverse.reporting.prediction import Prediction, respond
from obverse.theory.cases import Case

if TYPE_CHECKING:
    from obverse.api.result import Fit

_INTERVAL, _INTERVAL_SAMPLES = (0.025, 0.975), 2000
_MOST_AVERAGED = 1_000_000
_MOST_PROBED, _PROBE_SECONDS = 8, 10.0


def plausible(fit: "Fit", settings: Settings) -> Plausible:
    if fit._plausible is None:
        fit._plausible = Plausible(Frame(fit.record), fit.observations, settings)
    return fit._plausible


def sample(fit: "Fit", n: int, settings: Settings) -> Matrix:
    most = MAX_NUMBERS // len(fit.feature_names)
    if not isinstance(n, Integral) or not 1 <= n <= most:
        raise InputError(f"The number of samples must be from 1 to {most:,}, not {n!r}.")
    with plausible(fit, settings).chain(settings) as draw:
        return draw(int(n))


def average(
    fit: "Fit", function: Callable[[Vector], Any], precision: float | None, settings: Settings
) -> "mcmc.Average":
    if precision is not None and not (isinstance(precision, Real) and precision > 0):
        raise InputError(f"The precision must be a number above 0, not {precision!r}.")
    values: list[Any] = []
    with plausible(fit, settings).chain(settings) as draw:
        while True:
            values += map(function, draw(max(1000, len(values) // 2)))
            result = mcmc.batch_means(as_numbers(values, "The function's values"))
            if precision is None or np.max(result.high - result.mean) <= precision:
                return result
            if len(values) >= _MOST_AVERAGED or settings.budget.expired:
                raise InputError(
                    f"The precision is {np.max(result.high - result.mean):.3g} after "
                    f"{len(values):,} samples, and not {precision:g}."
                )


def ranges(fit: "Fit", settings: Settings) -> Ranges:
    frame, names = Frame(fit.record), fit.feature_names
    groups: list[list[int]] = []
    if fit.verdict == "inconsistent":
        ends = np.quantile(sample(fit, _INTERVAL_SAMPLES, settings), _INTERVAL, axis=0).T
        kind = _kind_of_interval(fit, settings)
    else:
        with reopened(fit.record, fit.cases_from(None), settings) as referee:
            search = Ends(Consistent(frame, referee), settings.budget.deadline)
            found = (search.relative(j, frame.reference) for j in range(len(names)))
            ends = np.array([(min(p[1] for p in f), max(p[2] for p in f)) for f in found])
        # Rounding must not leave a weight outside its own range.
        ends *= abs(fit.record.theta[frame.reference])
        ends = np.column_stack(
            [np.minimum(ends[:, 0], fit.theta), np.maximum(ends[:, 1], fit.theta)]
        )
        ends[frame.reference] = np.sign(ends[frame.reference]) * abs(fit.theta[frame.reference])
        kind, groups = "proved" if search.is_proved else "outer", search.inseparable()
    result = Ranges(zip(names, map(tuple, ends.tolist()), strict=True))
    result.update({name: (value, value) for name, value in fit.record.allowed.fixed.items()})
    result.kind, result.local = kind, fit.record.local
    result.reference = None if frame.is_absolute else names[frame.reference]
    result.inseparable = [tuple(names[j] for j in group) for group in groups]
    return result


def trade_off(fit: "Fit", one: str, other: str, settings: Settings) -> TradeOff:
    frame, (top, bottom) = (
        Frame(fit.record),
        map(partial(_place, fit.feature_names, "feature"), (one, other)),
    )
    if fit.record.allowed.fixed.get(other) == 0:
        raise InputError(f"The weight of '{other}' is fixed at 0, so nothing can be priced in it.")
    if fit.verdict == "inconsistent":
        samples = sample(fit, _INTERVAL_SAMPLES, settings)
        low, high = np.quantile(samples[:, bottom], _INTERVAL)
        ends = [-math.inf, math.inf]
        if low * high > 0:
            ends = np.quantile(samples[:, top] / samples[:, bottom], _INTERVAL).tolist()
        kind = _kind_of_interval(fit, settings)
    else:
        with reopened(fit.record, fit.cases_from(None), settings) as referee:
            search = Ends(Consistent(frame, referee), settings.budget.deadline)
            ends = [part[0] * end for part in search.relative(top, bottom) for end in part[1:]]
        kind = "proved" if search.is_proved else "outer"
    result = TradeOff((min(ends, default=-math.inf) + 0.0, max(ends, default=math.inf) + 0.0))
    result.names, result.kind, result.local = (one, other), kind, fit.record.local
    return result


def integer_weights(fit: "Fit", settings: Settings) -> IntegerWeights:
    if fit.verdict != "exact":
        raise InputError(
            f"Only an exact fit can be put in whole numbers, and this one is {fit.verdict}."
        )
    with reopened(fit.record, cases := fit.cases_from(None), settings) as referee:
        assert referee is not None
        theta = least_integers(fit.record, referee)
        study, rivals = referee.study, referee.region.pool.rivals
        objectives, margins = (
            np.abs(study.observed() @ theta).clip(1e-300),
            np.full(len(study), np.inf),
        )
        for change, case in ((rivals.change, rivals.case), *study.alternatives()):
            differs = np.asarray(change.any(axis=1))
            np.minimum.at(margins, case[differs], np.abs(change[differs] @ theta))
        safe = np.where(study.is_listed, margins, 1.0 * _are_whole(cases))
    result = IntegerWeights(zip(fit.feature_names, map(int, theta), strict=True))
    result.edits = any(case.rejected for case in cases)
    result.absolute_gap = float(safe.min())
    # A solver divides by its incumbent's objective, which may be the larger of the two.
    result.relative_gap = float((1 / (1 + objectives / safe.clip(1e-100))).min() * safe.all())
    result.closest = float((margins / objectives.clip(1e-100)).min())
    return result


def explain(fit: "Fit", case: str | int, alternative: Any) -> Explanation:
    record, names = fit.record, fit.feature_names
    if isinstance(case, str):
        number = _place(list(record.cases.names), "case", case)
    else:
        number = as_index(case, len(record.cases), "The case, unless it is a name,")
    cost, name = sign_of(fit.sense) * record.theta, record.cases.names[number]
    if isinstance(alternative, Prediction):
        alternative = alternative.decision
    if alternative is not None:
        observation = fit.cases_from(None)[number]
        problem, change = observation.problem, np.zeros(len(names))
        other = Observation(problem, alternative, name).plan
        change[columns_of(problem, names)] = problem.difference(other, observation.plan)[0]
    elif (known := _known_rivals(fit, number)).any() or (known := _new_rivals(fit, number)).any():
        known = known[known.any(axis=1)]
        change = known[(known @ cost).argmin()]
    else:
        raise InputError(
            f"The fit knows no rival for '{name}', so give a decision to compare with."
        )
    by_name = partial(zip, names, strict=True)
    return Explanation.of(name, dict(by_name(change.tolist())), dict(by_name(cost.tolist())))


def _known_rivals(fit: "Fit", case: int) -> Matrix:
    rivals, names = fit.record.rivals, fit.feature_names
    known = [rivals.change[(rivals.case == case) & ~rivals.ray]]
    known += [] if (strongest := fit.cases[case].rival) is None else [strongest[None]]
    for observation in as_posed([fit.observations[case]] if fit.observations else []):
        if (listed := observation.problem.alternatives()) is not None:
            known.append(np.zeros((len(listed), len(names))))
            known[-1][:, columns_of(observation.problem, names)] = listed - observation.features
    return np.vstack(known)


def _new_rivals(fit: "Fit", case: int) -> Matrix:
    """Drop or reverse one weight at a time, for a case that never troubled the fit."""
    names = fit.feature_names
    if fit.observations is None:
        return np.zeros((0, len(names)))
    observation, budget = fit.observations[case], fit._settings(_PROBE_SECONDS).budget
    problem = observation.problem
    columns = columns_of(problem, names)
    theta = fit.theta[columns] * sign_of(fit.sense) * sign_of(problem.sense)
    sizes = fit.record.scales[columns]
    probes = list(product((0.0, -1.0), np.argsort(-np.abs(theta) * sizes)[:_MOST_PROBED]))
    found = np.zeros((len(probes), len(names)))
    for change, (factor, feature) in zip(found, probes, strict=True):
        trial = theta.copy()
        trial[feature] *= factor
        if budget.expired or not trial.any():
            continue
        if (plan := respond(problem, trial, budget).plan) is not None:
            change[columns] = problem.difference(plan, observation.plan)[0]
    return found


def _are_whole(cases: Sequence[Observation]) -> bool:
    return all(Case("", case, np.empty(0, np.intp), 0).fractional is None for case in cases)


def _kind_of_interval(fit: "Fit", settings: Settings) -> RangeKind:
    source = plausible(fit, settings).source
    assert isinstance(source, Posterior)
    return source.kind


def _place(names: Sequence[str], kind: str, name: str) -> int:
    if name not in names:
        raise InputError(f"The fit has no {kind} '{name}'.{did_you_mean(str(name), names)}")
    return names.index(name)
