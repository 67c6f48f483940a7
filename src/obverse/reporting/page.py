"""Fills the templates. Jinja escapes every name, in the markup and in the embedded JSON."""

from collections import Counter
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import jinja2

from obverse.core.record import FitRecord
from obverse.reporting import series, tables
from obverse.reporting.content import Content

_NOTEBOOK_WEIGHTS, _NOTEBOOK_CASES = 20, 5
_SCRIPTS = ("table.js", "charts.js", "region.js", "main.js")


def full_page(content: Content) -> str:
    record = content.record
    data = {
        "weights": tables.weight_rows(content),
        "reference": content.reference or record.anchor,
        "consistent": not record.is_estimate,
        "cases": tables.case_rows(content),
        "region": series.region(content),
        "progress": series.progress(record),
    }
    assets = files(__package__) / "assets"
    return _render(
        "page.html",
        content,
        data=data,
        version=version("obverse"),
        style=(assets / "page.css").read_text("utf-8"),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
        script="\n".join((assets / name).read_text("utf-8") for name in _SCRIPTS),
    )


def fragment(content: Content) -> str:
    """Return a short summary that needs no script and no style sheet."""
    record = content.record
    worst = map(record.cases.__getitem__, tables.worst_cases(record, _NOTEBOOK_CASES).tolist())
    return _render(
        "notebook.html",
        content,
        weights=tables.weight_rows(content, _NOTEBOOK_WEIGHTS),
        cases=[case for case in worst if case.status != "reproduced"],
    )


def _render(template: str, content: Content, **values: Any) -> str:
    record, counts = content.record, Counter(content.record.cases.statuses)
    values |= {"record": record, "counts": counts, "headline": _headline(record, counts)}
    html = _templates().get_template(template).render(content=content, **values)
    # A file's name that is not UTF-8 reaches here with lone surrogates.
    return html.encode("utf-8", "replace").decode("utf-8")


def _headline(record: FitRecord, counts: Counter[Any]) -> str:
    total = len(record.cases)
    share = f"{counts['reproduced']:,} of {total:,} decision{'s' * (total != 1)}"
    if record.verdict == "exact":
        everything = "the decision" if total == 1 else f"all {total:,} decisions"
        return f"These weights reproduce {everything}"
    if record.verdict == "tied":
        return "These weights explain every decision, but with ties"
    if record.is_composite:
        plans = "the plan" if total == 1 else f"{total:,} plans"
        return f"These weights are estimated from small changes to {plans}"
    if record.verdict == "inconsistent":
        return f"The best estimate reproduces {share}"
    if record.stopped_by == "edited":
        return "These weights were edited, and nothing is proved about them"
    return f"The fit stopped early, with {share} proved"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["grouped"] = "{:,}".format
    templates.filters["short"] = tables.short
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates
