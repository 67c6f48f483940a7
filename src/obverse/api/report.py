"""A fit as a page to hand over."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from obverse.api.commands import as_fit
from obverse.api.outputs import refuse_input
from obverse.api.result import Fit
from obverse.core.budget import Budget
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.words import listed
from obverse.formats.files import FilePath, as_path, write_atomically
from obverse.insight.frame import require_verdict
from obverse.methods.partial.alternation import own_cases
from obverse.reporting import page, series
from obverse.reporting.content import Content

_SECONDS = 120.0
_NO_STUDY = "The report was made without the study, which this needs."


@dataclass(frozen=True, repr=False)
class Report:
    """Where a page was written, and the reason for each part that it lacks."""

    path: Path
    omitted: dict[str, str]

    def __repr__(self) -> str:
        reasons = (f"Left out: {part}. {reason}" for part, reason in self.omitted.items())
        return "\n".join([f"Saved the report to {self.path}", *reasons])


def report(
    fit: Fit | FilePath,
    observations: Iterable[Observation] | FilePath | None = None,
    out: FilePath = "report.html",
    *,
    time_limit: float | None = _SECONDS,
) -> Report:
    """Write one HTML page that shows a fit, and works offline.

    Parameters
    ----------
    fit
        A fit, or the path of a saved one.
    observations
        The fit's own cases or their folder, if it does not hold them. Changed ones are refused.
    time_limit
        Seconds of solving for ranges, samples, whole numbers and a conflict, or None for no
        limit. The page says what it lacks, and why.
    """
    path, budget, fit = as_path(out), Budget.starting_now(time_limit), as_fit(fit)
    refuse_input(path, "report", keeps_fits=True)
    if observations is not None:
        with budget.covering():
            cases = own_cases(fit.record, fit.cases_from(observations))
        # A sampler that was prepared without the cases has not been tested on them.
        fit = Fit(fit.record, fit.reading, cases, fit.holdout, fit._solver)
    content = Content.of(fit.record, fit.holdout)
    parts = _parts(fit)
    for done, (part, add) in enumerate(parts.items()):
        try:
            # Each part may use half of what is left, so that a slow one starves no other.
            add(content, fit, budget.seconds() / min(2, len(parts) - done))
        except InputError as error:
            content.omitted[part] = str(error)
    write_atomically(path, page.full_page(content))
    return Report(path, content.omitted)


def _parts(fit: Fit) -> dict[str, Callable[[Content, Fit, float], None]]:
    is_composite = fit.record.is_composite
    parts: dict[str, Callable[[Content, Fit, float], None]] = {"ranges": _add_ranges}
    if fit.verdict != "stopped" or is_composite:
        parts["samples"] = _add_samples
    if fit.verdict == "stopped":
        return parts
    # Shares count the decisions that beat all their rivals, and no big plan does.
    if not is_composite:
        parts["shares"] = _add_shares
    if fit.verdict == "exact":
        return parts | {"whole numbers": _add_integers}
    return parts | {"conflict": _add_conflict}


def _add_ranges(content: Content, fit: Fit, seconds: float) -> None:
    require_verdict(fit.record)
    if not fit.record.is_estimate:
        _require_study(fit)
    content.ranges = ranges = fit.ranges(seconds)
    content.reference = ranges.reference
    content.spans = {name: ranges.span(name) for name in ranges}
    content.range_notes = [
        f"Ranges: {ranges.meaning}",
        *(f"The data cannot tell apart: {listed(group)}." for group in ranges.inseparable),
    ]


def _add_samples(content: Content, fit: Fit, seconds: float) -> None:
    content.samples = fit.sample(series.sample_count(len(fit.feature_names)), time_limit=seconds)
    content.samples_are_tested = fit.observations is not None
    content.cuts = fit._analysis.plausible(fit._settings(seconds)).cuts()


def _add_shares(content: Content, fit: Fit, seconds: float) -> None:
    with Budget.starting_now(seconds).covering():
        content.importance = fit.importance()


def _add_integers(content: Content, fit: Fit, seconds: float) -> None:
    _require_study(fit)
    content.integers = integers = fit.integer_weights(seconds)
    content.integer_notes = integers.notes()


def _add_conflict(content: Content, fit: Fit, seconds: float) -> None:
    if fit.record.conflict is None:
        _require_study(fit)
    fit.find_conflict(seconds)
    content.record = fit.record


def _require_study(fit: Fit) -> None:
    if fit.observations is None:
        raise InputError(_NO_STUDY)
