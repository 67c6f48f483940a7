"""How hard a study is: the function behind `obverse bound`."""

from collections.abc import Iterable
from os import PathLike

from obverse.core.budget import Budget
from obverse.core.observation import Observation
from obverse.formats.files import FilePath
from obverse.reporting.bounds import Bounds
from obverse.studies.models import read_study
from obverse.theory.cases import TheoryStudy
from obverse.theory.survey import survey


def bound(
    observations: Iterable[Observation] | FilePath,
    allowed: str = "any",
    time_limit: float | None = None,
) -> Bounds:
    """Find a study's structure and margin, and the iterations that suffice for the paper's PSGD.

    Parameters
    ----------
    observations
        The cases, or the folder of a study.
    allowed
        "any" for the paper's unit ball, or "nonnegative" for its simplex.
    time_limit
        Seconds in all. When they run out, the result holds what was proved by then.
    """
    with Budget.starting_now(time_limit).covering():
        if isinstance(observations, str | PathLike):
            observations = read_study(observations)
        study = TheoryStudy(observations, time_limit)
    return Bounds(**vars(survey(study, allowed)))
