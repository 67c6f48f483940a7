"""What a fit predicts for a table of new choices or of new trips."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from obverse.api.commands import as_fit
from obverse.api.result import Fit
from obverse.core.errors import InputError
from obverse.core.plan import sign_of
from obverse.formats.files import FilePath
from obverse.formats.tables.choices import read_choice_sets
from obverse.formats.tables.offers import Roles
from obverse.formats.tables.table import TableSource, open_table
from obverse.formats.tables.trips import trip_names
from obverse.formats.tables.wide import Alternatives
from obverse.problems.stack import starts_of
from obverse.reporting.predicted_table import PredictedTable
from obverse.studies.networks import Network
from obverse.studies.tables import Names, as_columns, check_columns, gazetteer

_ENDS = (("origin", "destination"), ("from", "to"))


def predict_choices(
    fit: Fit | FilePath,
    table: TableSource,
    *,
    case: Names = None,
    alternative: str | None = None,
    alternatives: Alternatives | None = None,
    available: str | None = None,
    where: Mapping[str, Any] | None = None,
) -> PredictedTable:
    """Return a row for each available alternative: its score, and whether it is the best.

    A logit gives its probability too. The table is read as by `read_choices`, with the fit's
    features. Alternatives with no name are numbered from 1 in each case.
    """
    fit = as_fit(fit)
    check_columns(alternative=alternative, available=available)
    roles = Roles(as_columns(case, "case"), None, alternative, available, None)
    sets = read_choice_sets(table, roles, fit.feature_names, alternatives, where=where)
    starts, counts, scores = starts_of(sets.counts)[:-1], sets.counts, sets.rows @ fit.theta
    costs = sign_of(fit.sense) * scores
    behind = costs - np.repeat(np.minimum.reduceat(costs, starts), counts)
    least, best = np.flatnonzero(behind == 0), np.zeros(len(costs), int)
    best[least[np.searchsorted(least, starts)]] = 1
    names = np.arange(len(costs)) - np.repeat(starts, counts) + 1
    if sets.alternatives is not None:
        names = np.array(sets.alternatives.texts, object)[sets.alternatives.codes]
    columns = {
        "case": np.repeat(np.array(sets.cases, object), counts),
        "alternative": names,
        "predicted": best,
        "score": scores,
    }
    if fit.standard_errors is not None:
        odds = np.exp(-behind)
        columns["probability"] = odds / np.repeat(np.add.reduceat(odds, starts), counts)
    return PredictedTable({name: values.tolist() for name, values in columns.items()})


def predict_trips(
    fit: Fit | FilePath,
    table: TableSource,
    links: Network | TableSource,
    *,
    case: Names = None,
    ends: Sequence[str] | None = None,
    where: Mapping[str, Any] | None = None,
) -> PredictedTable:
    """Return the best route for each row of a table with an `origin` and a `destination`."""
    fit = as_fit(fit)
    features, sense = (None, None) if isinstance(links, Network) else (fit.feature_names, fit.sense)
    places = gazetteer(links, features, sense, ends)
    rows = open_table(table, *_ENDS).where(where)
    trips, network = trip_names(rows, as_columns(case, "case")), places.network
    origins, goals = (places.find_nodes(rows, name).tolist() for name in rows.header_among(_ENDS))
    columns: dict[str, list[Any]] = {"trip": [], "cost": [], "links": [], "nodes": []}
    for row, (origin, end) in enumerate(zip(origins, goals, strict=True)):
        route = network.route(network.nodes[origin], network.nodes[end])
        try:
            best = fit.predict(route)
        except InputError as error:
            raise rows.error(row, str(error).replace("The problem", str(route), 1)) from None
        columns["trip"].append(trips.cell(row))
        columns["cost"].append(best.objective)
        columns["links"].append([places.links[link] for link in best.decision])
        columns["nodes"].append([places.nodes[n] for n in (origin, *places.head[best.decision])])
    return PredictedTable(columns)
