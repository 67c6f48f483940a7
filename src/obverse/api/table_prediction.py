"""What a fit predicts for a table of new choices or of new trips."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from obverse.api.commands import as_fit
from obverse.api.result import Fit
from obverse.core.errors import InputError
from obverse.core.plan import sign_of
from obverse.formats.files import FilePath
from obverse.formats.tables.choices import Layout, read_choice_sets
from obverse.formats.tables.offers import Roles
from obverse.formats.tables.table import TableSource, open_table
from obverse.formats.tables.trips import trip_names
from obverse.formats.tables.wide import Alternatives
from obverse.problems.stack import starts_of
from obverse.reporting.predicted_table import PredictedTable
from obverse.studies.networks import Network
from obverse.studies.options import keywords_for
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
    saved_options: bool = True,
) -> PredictedTable:
    """Return a row for each available alternative: its score, and whether it is the best.

    A logit gives its probability too. The table is read as by `read_choices`, with the fit's
    features and, where it has them, the fit's other columns. Alternatives with no name are numbered
    from 1 in each case.
    """
    fit = as_fit(fit)
    check_columns(alternative=alternative, available=available)
    roles = Roles(as_columns(case, "case"), None, alternative, available, None)
    saved = _saved(fit, "choices", table) if saved_options else {}
    cases = as_columns(saved.get("case"), "case")
    then = Roles(cases, None, saved.get("alternative"), saved.get("available"), None)
    titles = fit.reading.options.titles if fit.reading.options else ()
    usual = Layout(then, saved.get("alternatives"), titles)
    sets = read_choice_sets(table, roles, fit.feature_names, alternatives, False, where, usual)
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
    links: Network | TableSource | None = None,
    *,
    case: Names = None,
    ends: Sequence[str] | None = None,
    where: Mapping[str, Any] | None = None,
    saved_options: bool = True,
) -> PredictedTable:
    """Return the best route for each row of a table with an `origin` and a `destination`.

    Without `links`, the network is read from the file that the fit's was.
    """
    fit = as_fit(fit)
    saved = _saved(fit, "trips", table) if saved_options else {}
    if links is None:
        links, ends = saved.get("links"), ends or saved.get("ends")
    if links is None:
        raise InputError(
            "The fit's links are not found. Give them with --links (links= in Python)."
        )
    features, sense = (None, None) if isinstance(links, Network) else (fit.feature_names, fit.sense)
    places = gazetteer(links, features, sense, ends)
    rows = open_table(table, *_ENDS).where(where)
    keys = as_columns(saved.get("case"), "case")
    keys = as_columns(case, "case") or (keys if all(key in rows for key in keys) else [])
    trips, network = trip_names(rows, keys), places.network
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


def _saved(fit: Fit, kind: str, table: TableSource) -> dict[str, Any]:
    options = fit.reading.options
    if options is None or options.kind != kind:
        return {}
    return keywords_for(options, Path(table if isinstance(table, str | PathLike) else "frame"))
