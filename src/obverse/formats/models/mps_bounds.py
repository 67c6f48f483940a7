"""The BOUNDS section of an MPS file."""

import math

from obverse.core.errors import InputError
from obverse.core.words import listed
from obverse.formats.files import quoted
from obverse.formats.models.model_file import Draft, unsupported
from obverse.formats.models.mps_fields import expected
from obverse.formats.numbers import parse_limit

_BOUNDS_WITH_VALUE = ("LO", "UP", "FX", "LI", "UI")
_BOUNDS_WITHOUT_VALUE = {
    "FR": (-math.inf, math.inf),
    "MI": (-math.inf, None),
    "PL": (None, math.inf),
    "BV": (0.0, 1.0),
}


class Bounds:
    """Reads lines into a draft. A name that has no column is a variable that nothing uses."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._only_bounded: list[str] = []
        self._bounded_twice: dict[str, None] = {}

    def read(self, fields: list[str]) -> None:
        kind = fields[0].upper()
        if kind in ("SC", "SI"):
            raise unsupported("semi-continuous variables")
        if kind == "PI":
            raise unsupported("partial integers")
        name, value = self._target(kind, fields)
        draft = self._draft
        if name not in draft.columns:
            self._only_bounded.append(name)
        column = draft.columns[name]
        if kind in ("BV", "LI", "UI"):
            draft.integer.add(column)
        if kind == "BV":
            draft.keep_within_0_and_1(column)
            return
        lower, upper = _BOUNDS_WITHOUT_VALUE.get(kind) or (
            None if kind in ("UP", "UI") else value,
            None if kind in ("LO", "LI") else value,
        )
        if (lower is not None and draft.lower.get(column, lower) != lower) or (
            upper is not None and draft.upper.get(column, upper) != upper
        ):
            self._bounded_twice[name] = None
            return
        if lower is not None:
            draft.lower[column] = lower
        if upper is not None:
            draft.upper[column] = upper

    def _target(self, kind: str, fields: list[str]) -> tuple[str, float]:
        """Return a bound's variable and number. Its set's name may be missing."""
        names, text, known = fields[1:], "0", self._draft.columns
        has_no_set = len(names) == 2 and names[0] in known and names[1] not in known
        if names and (kind in _BOUNDS_WITH_VALUE or len(names) == 3 or has_no_set):
            text = names.pop()
        if len(names) not in (1, 2) or kind not in (*_BOUNDS_WITH_VALUE, *_BOUNDS_WITHOUT_VALUE):
            raise expected("a bound such as 'UP BND x 5'", fields)
        if len(names) == 1 and names[0] not in known:
            raise InputError(f"the variable {quoted(names[0])} is not listed under COLUMNS.")
        return names[-1], parse_limit(text, fortran=True)

    def finish(self, marked: list[int]) -> None:
        """Fill in the bounds that the format implies. `marked` are the integers by marker."""
        draft = self._draft
        draft.integer.update(marked)
        for column in marked:
            # By the format's convention, a marked variable with no bound at all is binary.
            if column not in draft.lower:
                draft.upper.setdefault(column, 1)
        for column, upper in draft.upper.items():
            if upper < 0:
                draft.lower.setdefault(column, -math.inf)
        if self._only_bounded and not draft.writer.name:
            draft.notes.append(
                "Names that are under BOUNDS but not under COLUMNS are taken as unused variables: "
                f"{listed(self._only_bounded)}."
            )
        if self._bounded_twice:
            draft.notes.append(
                "Of two bounds on one side, the first is kept, as by HiGHS and Gurobi but not by "
                f"SCIP. Keep just one for {listed(list(self._bounded_twice))}."
            )
