"""Today's weights, from wherever the user has them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

from obverse.core.arrays import as_weights
from obverse.core.batch import Batch
from obverse.core.comparison import are_mostly_edits
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.record import Prior
from obverse.core.settings import Settings
from obverse.formats.files import as_path, split_name
from obverse.formats.saved.fit_file import read_fit
from obverse.formats.tables.weights import read_weights
from obverse.methods.cutting_planes import CuttingPlanes
from obverse.methods.fitter import Fitter
from obverse.methods.proposals import (
    weights_of_proposals,
    with_todays_signs,
)
from obverse.studies.own_weights import own_weights


def with_today(
    settings: Settings, today: Any, cases: Sequence[Observation], method: Fitter
) -> tuple[Settings, Prior | None]:
    """Return the settings with today's weights by name, and where those came from."""
    are_edits = isinstance(method, CuttingPlanes) and are_mostly_edits(cases)
    if today is None and not are_edits:
        return settings, None
    some = cases[:1] if isinstance(cases, Batch) else cases
    kinds = dict.fromkeys(case.problem.feature_names for case in some)
    names = tuple(dict.fromkeys(name for kind in kinds for name in kind))
    settings.allowed.check(names)
    if today is not None:
        weights: Mapping[str, float] | None = _given(today, cases, names)
    else:
        own = None
        with suppress(InputError):
            own = own_weights(cases)
        weights = weights_of_proposals(cases, own, settings)
    if weights is None:
        return settings, "unknown"
    allowed = with_todays_signs(settings.allowed, weights, names) if are_edits else settings.allowed
    prior: Prior = "proposals" if today is None else "edited" if are_edits else "given"
    return replace(settings, today=weights, allowed=allowed), prior


def _given(today: Any, cases: Sequence[Observation], names: Sequence[str]) -> dict[str, float]:
    what = "today"
    if isinstance(today, str) and today == "model":
        return own_weights(cases)
    if isinstance(today, str | PathLike):
        what = str(path := as_path(today))
        if split_name(path)[1] == ".json":
            record, sense = read_fit(path)[0], cases[0].problem.sense
            if record.sense != sense:
                raise InputError(
                    f"{path}: its weights {record.sense}imise, but the cases {sense}imise."
                )
            today = dict(zip(record.feature_names, record.theta, strict=True))
        else:
            today = read_weights(path)
    return dict(zip(names, as_weights(today, names, what).tolist(), strict=True))
