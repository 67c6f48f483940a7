"""The numbers behind the charts, thinned so that the page stays small."""

from typing import Any

import numpy as np

from obverse.core.arrays import Matrix
from obverse.core.plan import sign_of
from obverse.core.record import FitRecord
from obverse.engine.rules import Rules
from obverse.reporting.content import Content
from obverse.reporting.tables import MOST_FEATURES, short

_MOST_NUMBERS = 60_000
_MOST_POINTS = 600
_MOST_CUTS = 5_000


def sample_count(n_features: int) -> int:
    return int(np.clip(_MOST_NUMBERS // n_features, 1, _MOST_POINTS))


def region(content: Content) -> dict[str, Any]:
    """Return samples and cuts as steps from the fit's weights, so that six digits are enough.

    Each has a list for each row of the weights table. A step survives the cuts if
    `slack + step @ cuts >= 0`.
    """
    record, shown = content.record, content.by_influence()[:MOST_FEATURES]
    steps = None if content.samples is None else (content.samples - record.theta)[:, shown]
    result: dict[str, Any] = {"samples": None if steps is None else _columns(steps), "cuts": None}
    if record.verdict in ("exact", "tied"):
        cuts = _nearest_cuts(content)
        result |= {
            "cuts": _columns(cuts[:, shown]),
            "slack": list(map(short, cuts @ record.theta)),
            "nonnegative": record.allowed.nonnegative,
        }
    return result


def _nearest_cuts(content: Content) -> Matrix:
    """Leaving out the farther rivals can only widen the region, which is an outer bound anyway."""
    record = content.record
    cuts = sign_of(record.sense) * record.rivals.change
    if content.cuts is not None:
        cuts = np.vstack([cuts, content.cuts])
    distances = cuts @ record.theta / np.linalg.norm(cuts / content.sizes, axis=1).clip(1e-300)
    nearest = np.argsort(distances)[: min(_MOST_CUTS, _MOST_NUMBERS // len(record.theta))]
    return np.vstack([cuts[nearest], Rules(record.allowed, record.feature_names).limits])


def progress(record: FitRecord) -> dict[str, Any] | None:
    """Return the running count of solves, with two titled series to draw against it."""
    if (history := record.history) is not None:
        titles = "Suboptimality loss", "Prediction loss"
        table = np.column_stack([history.solves, history.suboptimality, history.prediction])
    else:
        titles, table = ("Rival decisions found", "Cases settled"), record.trace
    if len(table) < 2:
        return None
    kept = np.linspace(0, len(table) - 1, min(len(table), _MOST_POINTS)).round().astype(int)
    solves, *series = table[kept].T.tolist()
    return {
        "solves": [int(count) for count in solves],
        "titles": titles,
        "series": [list(map(short, values)) for values in series],
    }


def _columns(table: Matrix) -> list[list[float | None]]:
    return [list(map(short, column)) for column in table.T.tolist()]
