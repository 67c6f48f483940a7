"""Reading a study in the way that a fit's own was read."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any

from obverse.core.batch import Batch
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.formats.saved.reading import Reading
from obverse.studies.models import read_study
from obverse.studies.new_files import sense_and_rules
from obverse.studies.options import keywords_for
from obverse.studies.tables import read_choices, read_trips


def saved_keywords(record: FitRecord, reading: Reading, study: Path) -> dict[str, Any]:
    """Return the fit's options for a study, or none if it is another kind than the fit's own."""
    options = reading.options
    if options is None or (options.kind == "folder") == study.is_file():
        return {}
    keywords = keywords_for(options, study)
    if options.kind != "folder" and (options.kind == "choices" or "links" in keywords):
        # Another table could give other levels and constants, so they are asked for by name.
        keywords.pop("constants", None)
        keywords["features"] = list(record.feature_names)
    return keywords


def folder_keywords(
    record: FitRecord, reading: Reading, folder: Path, given: dict[str, Any]
) -> dict[str, Any]:
    """Return those `given` for `read_study`, with the fit's sense, rules and noise for the rest."""
    features = given.get("features")
    has_own = reading.options is not None and reading.options.has_own_rules
    if features is None and has_own and reading.rules and not reading.case_features:
        features = reading.rules
    sense, rules = sense_and_rules(folder, record.sense, reading, features)
    if features is None and isinstance(rules, Path):
        rules = None  # the folder's own, which need not be named
    return {"sense": sense, "noise": reading.noise} | given | {"features": rules}


def read_again(
    record: FitRecord, reading: Reading, study: Path, **given: Any
) -> Sequence[Observation]:
    keywords = saved_keywords(record, reading, study) | {
        k: v for k, v in given.items() if v is not None
    }
    if not study.is_file() or reading.options is None or reading.options.kind == "folder":
        return read_study(study, **folder_keywords(record, reading, study, keywords))
    if reading.options.kind == "choices":
        return read_choices(study, **keywords)
    if "links" not in keywords:
        raise InputError(f"{study}: the fit's links are not found. Read it with read_trips().")
    return read_trips(study, **keywords)


def check_proposals(record: FitRecord, reading: Reading, cases: Sequence[Observation]) -> None:
    """A fit without saved options may have ignored proposals, and so claim more than these do."""
    if reading.options is not None or isinstance(cases, Batch):
        return
    fitted = set(record.cases.fingerprints) - {None} if any(c.rejected for c in cases) else ()
    for case in (case for case in cases if case.rejected):
        (plain := copy(case)).rejected = ()
        if plain.fingerprint() in fitted and case.fingerprint() not in fitted:
            raise InputError(
                f"The fit took {f"case '{case.name}'" if case.name else 'a case'} as optimal, and "
                "not as an edit. Give --ignore-proposals (ignore_proposals=True)."
            )
