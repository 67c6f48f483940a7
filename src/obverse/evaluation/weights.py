"""Carrying a fit's weights over to a problem that it may never have seen."""

from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.problem import Problem
from obverse.core.record import FitRecord
from obverse.engine.study import columns_of
from obverse.formats.saved.fit_file import Reading
from obverse.studies.models import Milp


def file_of(problem: Problem) -> str | None:
    """Return the file that a problem was read from, if any."""
    return str(problem.path) if isinstance(problem, Milp) and problem.path else None


def check_sense(problem: Problem, record: FitRecord, reading: Reading, label: str) -> None:
    if problem.sense != record.sense and not (reading.overrides_sense and file_of(problem)):
        raise InputError(
            f"{label} {problem.sense}imises, but these weights were fitted to problems that "
            f"{record.sense}imise."
        )


def weights_for(problem: Problem, record: FitRecord, reading: Reading, label: str) -> Vector:
    """Return the fit's weights in the order of the problem's features, and in the fit's sense."""
    check_sense(problem, record, reading, label)
    try:
        return record.theta[columns_of(problem, record.feature_names)]
    except InputError as error:
        advice = " Give the fit's feature rules with --features." if file_of(problem) else ""
        raise InputError(f"{label}: {error}{advice}") from None
