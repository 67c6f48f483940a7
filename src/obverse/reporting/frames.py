"""A fit's weights, ranges and cases as pandas data frames."""

from collections.abc import Callable
from typing import Any

from obverse.core.record import Cases
from obverse.reporting.answers import Ranges
from obverse.runtime.extras import require


def weights_frame(weights: dict[str, float], errors: dict[str, float] | None) -> Any:
    columns = {"weight": weights, "standard_error": errors}
    return _frame(_pandas(), "feature", list(weights), columns)


def ranges_frame(weights: dict[str, float], find: Callable[[], Ranges]) -> Any:
    # A missing library is reported before the solves, not after them.
    pandas, ranges = _pandas(), find()
    low, high = zip(*ranges.values(), strict=True)
    columns = {"weight": weights, "low": low, "high": high, "kind": ranges.kind}
    frame = _frame(pandas, "feature", list(ranges), columns)
    frame.attrs |= {"reference": ranges.reference, "meaning": ranges.meaning}
    return frame


def cases_frame(cases: Cases) -> Any:
    columns = {"status": list(cases.statuses), "gap": cases.gaps, "outlier": cases.outliers}
    return _frame(_pandas(), "case", list(cases.names), columns)


def _pandas() -> Any:
    return require("pandas", "pandas")


def _frame(pandas: Any, title: str, labels: list[str], columns: dict[str, Any]) -> Any:
    present = {name: values for name, values in columns.items() if values is not None}
    return pandas.DataFrame(present, index=pandas.Index(labels, name=title), copy=True)
