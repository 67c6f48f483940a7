"""The public functions: one for each command, and `load`."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from obverse.api.outputs import refuse_input
from obverse.api.rereading import check_proposals
from obverse.api.result import Fit
from obverse.api.today import with_today
from obverse.core.allowed import Allowed
from obverse.core.batch import as_observations
from obverse.core.budget import Budget
from obverse.core.comparison import require_an_edit
from obverse.core.errors import InputError, warn
from obverse.core.observation import Observation
from obverse.core.problem import Problem
from obverse.core.record import FitRecord, Progress
from obverse.core.settings import Earlier, Settings
from obverse.core.solver import Solver
from obverse.evaluation.predict import with_default_effort
from obverse.evaluation.score import HeldOut, check_holdout, hold_out
from obverse.evaluation.verify import commonest, disputed, solve_afresh
from obverse.formats.files import FilePath, as_path, composed
from obverse.formats.saved.fit_file import read_fit, write_fit
from obverse.formats.saved.reading import Asked, Reading
from obverse.methods.catalogue import configured
from obverse.methods.cutting_planes import CuttingPlanes
from obverse.methods.fitter import EstimatingFitter, Fitter
from obverse.methods.partial.alternation import completed, fit_and_complete
from obverse.reporting.prediction import Prediction
from obverse.reporting.score import Holdout
from obverse.reporting.verification import Verification
from obverse.solvers.backends import check
from obverse.studies.models import read_study
from obverse.studies.new_files import reading_of
from obverse.studies.options import options_of

_SHARE_FOR_ALL = 2 / 3


def fit(
    observations: Iterable[Observation] | FilePath,
    allowed: str | Iterable[str] = "any",
    fixed: Mapping[str, float] | None = None,
    method: str | Fitter = "auto",
    workers: int | None = None,
    time_limit: float | None = None,
    solve_limit: float | None = None,
    seed: int = 0,
    progress: Callable[[Progress], None] | None = None,
    max_iterations: int | None = None,
    *,
    start: Fit | FilePath | None = None,
    checkpoint: FilePath | None = None,
    client: Any = None,
    today: Mapping[str, float] | FilePath | None = None,
    nearest: bool = False,
    within: float | None = None,
    holdout: float | None = None,
    latest: bool = False,
    solver: str | None = None,
    solver_options: Mapping[str, Any] | None = None,
) -> Fit:
    """Find weights under which a solver makes the observed decisions, and say if that is proved.

    Ctrl-C gives the best weights so far, with the verdict "stopped".

    Parameters
    ----------
    observations
        The cases, or the folder of a study.
    allowed
        "any" for weights of either sign, or "nonnegative", or rules such as
        ``["nonnegative", "overtime >= 2 * travel", "travel <= 5"]``.
    fixed
        Weights that are known, such as ``{"cost": 1.0}``. They set the scale of the others.
    method
        "centre", or "auto" to have one chosen. "logit", "suboptimality" and "max-margin"
        minimise those losses. The paper's methods are "psgd", "upa", "rpa", "mwu", "ons",
        "metagrad", "ellipsoid" and "centroid", or objects such as `methods.Psgd()`.
        `max_iterations`, `nearest` and `within` are shorthand for the fields of such an object.
    workers
        How many solves run at once. None means every core, or one for an `Oracle`.
    time_limit, solve_limit
        Seconds for the whole fit, and for each solve.
    progress
        Called with a `Progress` as the fit goes on.
    max_iterations
        For the paper's methods. It replaces the method's own limit, which is 1,000 by default.
    start
        An earlier fit, or the path of one. Its rivals and proofs serve for the unchanged cases.
    checkpoint
        A file to which the fit is saved as it goes and when it ends, for a later `start`.
    client
        A Dask `Client`, or a scheduler's address, whose workers then do the solves.
    today, nearest
        The weights now in use, which are the prior and the start: by name, in a table or a saved
        fit, or "model" for the models' own objective. `nearest` changes them as little as it can.
    within
        The share, such as 0.02, within which the decisions are known to be optimal.
    holdout, latest
        A share of the cases on which to score weights fitted to the others, beside `today`. They
        are drawn at random, unless `latest`. The weights returned are fitted to all the cases.
    solver, solver_options
        "highs", "scip" or "gurobi", to make every proof for a `Milp`, and its own options.
    """
    chosen = configured(
        method, max_iterations=max_iterations, nearest=nearest or None, within=within
    )
    weights = Allowed.of(allowed, fixed)
    budget = Budget.starting_now(time_limit, solve_limit, check(Solver.of(solver, solver_options)))
    before = None if start is None else as_fit(start)
    with budget.covering():
        if isinstance(observations, str | PathLike):
            observations = (read_study if before is None else before.cases_from)(observations)
        cases = as_observations(observations)
    require_an_edit(cases)
    check_holdout(cases, holdout, latest)
    weights = _in_form_of(cases, weights)
    earlier = None if before is None else Earlier(before.record, before.observations)
    settings = Settings(weights, budget, workers, seed, progress, earlier, None, client)
    settings, prior = with_today(settings, today, cases, chosen)
    in_use = today if today is None or (type(today) is str and today == "model") else settings.today
    asked = _asked(weights, in_use, chosen)
    reading = replace(reading_of(cases), options=options_of(cases), asked=asked)
    if checkpoint is not None:
        settings = replace(settings, checkpoint=_checkpoints(as_path(checkpoint), reading))
    part = None
    if holdout is None:
        record, filled = fit_and_complete(chosen, cases, settings)
    else:
        scored = partial(
            hold_out, chosen, cases, settings, reading.overrides_sense, holdout, latest
        )
        record, filled, part = _with_holdout(chosen, cases, settings, scored)
    record = replace(record, prior=prior, seconds=budget.elapsed)
    if settings.checkpoint is not None:
        settings.checkpoint(record)
    return Fit(record, reading, filled, Holdout.of(part, latest) if part else None, budget.solver)


def _with_holdout(
    method: Fitter,
    cases: Sequence[Observation],
    settings: Settings,
    scored: Callable[[], HeldOut | None],
) -> tuple[FitRecord, Sequence[Observation], HeldOut | None]:
    """Fit all the cases last, from the fit to some, unless a time limit might leave too little."""
    if settings.budget.deadline == math.inf:
        part = scored()
        start = settings.start or (part.start if part else None)
        fitted = fit_and_complete(method, cases, replace(settings, start=start))
    else:
        budget = settings.budget.share(_SHARE_FOR_ALL)
        fitted, part = fit_and_complete(method, cases, replace(settings, budget=budget)), None
        with suppress(KeyboardInterrupt):
            part = None if fitted[0].stopped_by == "interrupted" else scored()
    if part is None:
        warn("There is no held-out score, as the fit to the other cases was cut short.")
    return *fitted, part


def _in_form_of(cases: Sequence[Observation], allowed: Allowed) -> Allowed:
    """Compose the accents in typed names, as those from files are, unless the features' are not."""
    typed = " ".join(map(str, (*allowed.fixed, *allowed.rules)))
    if composed(typed) == typed or any(composed(n) != n for n in cases[0].problem.feature_names):
        return allowed
    fixed = {composed(name): weight for name, weight in allowed.fixed.items()}
    return replace(allowed, fixed=fixed, rules=tuple(map(composed, allowed.rules)))


def _asked(allowed: Allowed, today: Any, method: Fitter) -> Asked:
    asked = Asked.of(allowed, today)
    if not isinstance(method, EstimatingFitter):
        return asked  # the paper's methods take no start
    nearest = isinstance(method, CuttingPlanes) and method.nearest
    name = "auto" if isinstance(method, CuttingPlanes) else method.name
    within = method.within and float(method.within)
    return replace(asked, method=name, nearest=bool(nearest), within=within)


def _checkpoints(path: Path, reading: Reading) -> Callable[[FitRecord], None]:
    """Return a function that saves a fit so far. If it cannot, it says so once and tries on."""
    refuse_input(path, "checkpoint", keeps_fits=False)
    has_failed = False

    def save(record: FitRecord) -> None:
        nonlocal has_failed
        try:
            write_fit(path, record, reading)
        except InputError as error:
            if not has_failed:
                warn(f"The fit goes on with no checkpoint. {error}")
            has_failed = True

    return save


def load(path: FilePath, observations: Iterable[Observation] | FilePath | None = None) -> Fit:
    """Open a saved fit. Its `observations` are needed only for work that solves them."""
    saved = Fit(*read_fit(as_path(path)), None)
    return saved if observations is None else saved.with_observations(observations)


def predict(
    fit: Fit | FilePath,
    problem: Problem | FilePath,
    *,
    features: FilePath | None = None,
    time_limit: float | None = None,
    solve_limit: float | None = None,
    confidence: bool = False,
    solver: str | None = None,
    solver_options: Mapping[str, Any] | None = None,
    start: Any = None,
) -> Prediction:
    """`Fit.predict`, for a fit or the path of a saved one."""
    return as_fit(fit).predict(
        problem,
        features=features,
        time_limit=time_limit,
        solve_limit=solve_limit,
        confidence=confidence,
        solver=solver,
        solver_options=solver_options,
        start=start,
    )


def verify(
    fit: Fit | FilePath,
    observations: Iterable[Observation] | FilePath | None = None,
    *,
    features: FilePath | None = None,
    workers: int | None = None,
    time_limit: float | None = None,
    solve_limit: float | None = None,
    progress: Callable[[Progress], None] | None = None,
    solver: str | None = None,
    solver_options: Mapping[str, Any] | None = None,
) -> Verification:
    """Solve each case from nothing under a fit's weights, and compare the features.

    Parameters
    ----------
    fit
        A fit, or the path of a saved one.
    observations
        Any cases, seen by the fit or not, or the folder of a study. By default, the fit's own.
    features
        A file of feature rules for that folder.
    solver, solver_options
        As for `fit`. A second solver makes the check independent of the first.
    """
    budget = Budget.starting_now(time_limit, solve_limit, check(Solver.of(solver, solver_options)))
    fit = as_fit(fit)
    with budget.covering():
        study = completed(fit.cases_from(observations, features), fit.record)
    check_proposals(fit.record, fit.reading, study)
    settings = Settings(
        budget=with_default_effort(budget, fit.record), workers=workers, progress=progress
    )
    cases, solves = solve_afresh(fit._weights, study, settings)
    provers = fit.cases.solvers or [fit.record.solver or "highs"]
    solvers = commonest(provers), commonest(cases.solvers or ())
    doubted = disputed(fit.record, study, cases)
    return Verification(fit.verdict, fit.weights, cases, solves, solvers, doubted)


def as_fit(fit: Fit | FilePath) -> Fit:
    return fit if isinstance(fit, Fit) else load(fit)
