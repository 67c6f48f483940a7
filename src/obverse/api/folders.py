"""The functions behind `obverse check` and `obverse init`."""

from collections.abc import Iterable

from obverse.core.batch import collector_paused
from obverse.formats.files import FilePath, as_path
from obverse.reporting.check import Check
from obverse.reporting.first_features import StartingFeatures
from obverse.studies.first_features import write_first_features
from obverse.studies.models import as_unknowns, read_cases
from obverse.studies.violations import find_violations


@collector_paused()
def check(
    folder: FilePath,
    *,
    partial: bool = False,
    unknown: str | Iterable[str] = (),
    ignore_proposals: bool = False,
    noise: float = 0.0,
) -> Check:
    """List the rows, bounds and whole values that a study's decisions and proposals break.

    The options are those of `read_study`.
    """
    # No constraint depends on the sense, so the models need not agree on it.
    cases = read_cases(folder, "min", None, as_unknowns(partial, unknown), ignore_proposals, noise)
    return Check(tuple(case.name for case in cases), *find_violations(cases))


def init(folder: FilePath, *, out: FilePath | None = None, force: bool = False) -> StartingFeatures:
    """Write a starting `features.csv`: a feature for each family of variables in the objective.

    Where the models have several named objectives, those are the features. Where they have no
    objective, each family's sum is one.

    Parameters
    ----------
    folder
        The models. They need no decisions yet.
    out
        The file to write, in place of the folder's `features.csv`.
    force
        Whether to replace a file that is there.
    """
    return StartingFeatures(*write_first_features(as_path(folder), out, force))
