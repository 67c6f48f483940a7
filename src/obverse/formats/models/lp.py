"""The LP format, in the dialects of Gurobi, CPLEX, SCIP, HiGHS, PuLP and Pyomo."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from obverse.core.errors import InputError
from obverse.formats.files import LineError, quoted
from obverse.formats.models import lp_syntax as syntax
from obverse.formats.models.artefacts import without_artefacts, without_numbering
from obverse.formats.models.model_file import Draft, ModelFile, unsupported
from obverse.formats.numbers import INFINITE, parse_limit, parse_number

_UNSUPPORTED_SECTIONS = {
    "general_constraints": "general constraints",
    "semi": "semi-continuous variables",
    "sos": "SOS constraints",
    "piecewise": "piecewise-linear terms",
    "scenario": "multiple scenarios",
}
_UNSUPPORTED_TERMS = {
    "indicator constraints": r"(?<!\S)<?->|\d\s*->\s",
    "SOS constraints": r"\b[sS][12]\s*::",
    "quadratic terms": r"(?<![^\s+-])\[|\^|[^\s\d.]\s*\*",
}
_NOT_NAMES = frozenset({"nan", "inf", "infinity"})
# A writer signs its file in the opening comments.
_SIGNATURE_CHARACTERS = 1000
_WORD = re.compile(r"\S+")


def parse_lp(path: Path, text: str) -> ModelFile:
    opening = text[:_SIGNATURE_CHARACTERS]
    parser = _LpParser(path, text, spaced="LP format - for model browsing" in opening)
    try:
        parser.read()
    except InputError as error:
        line = parser.text.count("\n", 0, parser.place) + 1
        raise LineError(path, line, str(error)) from None
    model = without_artefacts(parser.draft.finish())
    if opening.startswith("\\ENCODING="):
        return without_numbering(model)
    return replace(model, omits_unused="by HiGHS" in opening or "SCIP STATISTICS" in opening)


class _LpParser:
    """Reads spans of `text` into `draft`, keeping `place` where an error would have to point."""

    def __init__(self, path: Path, text: str, spaced: bool) -> None:
        self.text = syntax.COMMENT.sub("", text).rstrip()
        self.place = 0
        self.draft = Draft(path)
        self._spaced = spaced
        self._dialect = syntax.dialect(spaced)
        self._binary: set[int] = set()

    def read(self) -> None:
        sense = syntax.SENSE.match(self.text)
        if sense is None:
            if not (found := self._look_at(0, len(self.text))):
                raise InputError("the model is empty: there are only comments.")
            raise InputError(f"expected Minimize or Maximize, but found {quoted(found)}.")
        self.draft.sense = "min" if sense[2].lower() == "min" else "max"
        kind, start = "objectives", sense.end()
        for heading in syntax.HEADING.finditer(self.text, start):
            if not self._is_variable(heading, lower_case=sense[1].islower()):
                self._section(kind, start, heading.start())
                kind, start = str(heading.lastgroup), heading.end()
                if kind == "end":
                    break
        else:
            self.place = len(self.text)
            raise InputError("the file stops without 'End', so it may be cut short.")
        if found := self._look_at(start, len(self.text)):
            raise InputError(f"{quoted(found)} comes after 'End'.")
        for column in self._binary:
            self.draft.lower[column] = max(self.draft.lower.get(column, 0), 0)
            self.draft.upper[column] = min(self.draft.upper.get(column, 1), 1)

    def _is_variable(self, heading: re.Match[str], lower_case: bool) -> bool:
        """Tell a variable such as `bin` or `end` from a heading, by how headings are written."""
        word = heading[0].lstrip()
        unlike_heading = word != heading[0] or word.islower() != lower_case
        return word in self.draft.columns and unlike_heading and heading.end() < len(self.text)

    def _look_at(self, start: int, end: int) -> str:
        """Move to the first word of a span, and return the rest of its line, if there is one."""
        word = _WORD.search(self.text, start, end)
        if word is None:
            return ""
        self.place = word.start()
        return self.text[self.place : end].partition("\n")[0]

    def _section(self, kind: str, start: int, end: int) -> None:
        if kind == "objectives":
            self._objectives(start, end)
        elif kind == "constraints":
            self._constraints(start, end)
        elif kind == "bounds":
            self._bounds(start, end)
        elif kind in ("binary", "general"):
            self._integers(start, end, binary=kind == "binary")
        elif self._look_at(start, end):
            raise unsupported(_UNSUPPORTED_SECTIONS[kind])

    def _objectives(self, start: int, end: int) -> None:
        labels = list(syntax.OBJECTIVE.finditer(self.text[start:end]))
        stops = [start + label.start() for label in labels] + [end]
        if not labels or self._look_at(start, stops[0]):
            self._objective("objective", start, stops[0])
        for label, stop in zip(labels, stops[1:], strict=True):
            self.place = start + label.start()
            if len(labels) > 1 and not label[0].count("=") and self._relates(self.place, stop):
                raise InputError("there is a constraint here, but no 'Subject To' before it.")
            self._objective(label[1], start + label.end(), stop)

    def _relates(self, start: int, end: int) -> bool:
        return syntax.RIGHT_SIDE.search(self.text, start, end) is not None

    def _objective(self, name: str, start: int, end: int) -> None:
        if name in self.draft.objectives:
            raise InputError(f"there are two objectives named {quoted(name)}.")
        costs = self.draft.objectives[name] = {}
        columns, values, _ = self._expression(start, end)
        for column, value in zip(columns, values, strict=True):
            costs[column] = costs.get(column, 0) + value

    def _constraints(self, start: int, end: int) -> None:
        for right in syntax.RIGHT_SIDE.finditer(self.text, start, end):
            self._constraint(start, right)
            start = right.end()
        if found := self._look_at(start, end):
            self._refuse_unsupported(start, end)
            raise InputError(
                f"the constraint {quoted(found)} must end in <=, >= or =, and then one number."
            )

    def _constraint(self, start: int, right: re.Match[str]) -> None:
        draft = self.draft
        label = syntax.LABEL.match(self.text, start, right.start())
        assert label is not None
        left = syntax.LEFT_SIDE.match(self.text, label.end(), right.start())
        columns, values, constant = self._expression((left or label).end(), right.start())
        self.place = right.start()
        lower, upper = _interval(*(left.groups() if left else (None, None)), *right.groups())
        row = draft.add_row(
            label[1] or f"R{len(draft.row_names)}",
            -math.inf if lower is None else lower - constant,
            math.inf if upper is None else upper - constant,
        )
        draft.entry_rows.extend([row] * len(columns))
        draft.entry_columns.extend(columns)
        draft.entry_values.extend(values)

    def _expression(self, start: int, end: int) -> tuple[list[int], list[float], float]:
        """Return the columns and coefficients of a sum, and its constant."""
        end = start + len(self.text[start:end].rstrip())
        known, columns, values, constant = self.draft.columns, [], [], 0.0
        for index, term in enumerate(self._dialect.term.finditer(self.text, start, end)):
            sign, number, name = term.groups()
            value = float(number) if number else 1.0
            if not ((name or number) and (sign or not index) and abs(value) < INFINITE):
                self._refuse_term(term, start, end)
            if sign == "-":
                value = -value
            if not name:
                constant += value
                continue
            if name not in known:
                self._check_new_name(name, term.start(3))
            columns.append(known[name])
            values.append(value)
        return columns, values, constant

    def _check_new_name(self, name: str, place: int) -> None:
        self.place = place
        if name.lower() in _NOT_NAMES:
            parse_number(name)
        # In Gurobi's files `2x+y` is one name, which is not what someone who types it means.
        if self._spaced and ("+" in name or "-" in name or name[0].isdigit()):
            terms = syntax.dialect(spaced=False).term.findall(name)
            if all(part in self.draft.columns for _, _, part in terms):
                raise InputError(f"put spaces between the numbers, signs and names in '{name}'.")

    def _refuse_term(self, term: re.Match[str], start: int, end: int) -> NoReturn:
        self._refuse_unsupported(start, end)
        found = self._look_at(term.start(), end)
        if term[2]:
            parse_number(term[2])
        raise InputError(
            f"cannot read {quoted(found)}. Write a sum such as '2 x - y', "
            "and end each constraint with <=, >= or =, and then one number."
        )

    def _refuse_unsupported(self, start: int, end: int) -> None:
        for what, pattern in _UNSUPPORTED_TERMS.items():
            if found := re.compile(pattern).search(self.text, start, end):
                self.place = found.end() - 1
                raise unsupported(what)

    def _bounds(self, start: int, end: int) -> None:
        if not self._look_at(start, end):
            return
        end = start + len(self.text[start:end].rstrip())
        while self.place < end:
            bound = self._dialect.bound.match(self.text, self.place, end)
            if bound is None or not (bound[2] or bound[4] or bound[6]):
                found = quoted(self._look_at(self.place, end))
                raise InputError(f"expected a bound such as '0 <= x <= 5', but found {found}.")
            lower, upper = _interval(*bound.group(1, 2, 4, 5))
            column = self.draft.columns[bound[3]]
            if bound[6]:
                lower, upper = -math.inf if lower is None else lower, math.inf
            if lower is not None:
                self.draft.lower[column] = lower
            if upper is not None:
                self.draft.upper[column] = upper
            self.place = bound.end()

    def _integers(self, start: int, end: int, binary: bool) -> None:
        for word in _WORD.finditer(self.text, start, end):
            if word[0] not in self.draft.columns and not self._dialect.name.fullmatch(word[0]):
                self.place = word.start()
                raise InputError(f"expected a variable's name, but found {quoted(word[0])}.")
            column = self.draft.columns[word[0]]
            self.draft.integer.add(column)
            if binary:
                self._binary.add(column)


def _interval(
    left: str | None, left_relation: str | None, right_relation: str | None, right: str | None
) -> tuple[float | None, float | None]:
    """Return the limits that `left <= ... <= right` sets, where either side may be missing."""
    limits: dict[str, float] = {}
    sides = ((left, left_relation, "<"), (right, right_relation, ">"))
    for text, relation, from_below in sides:
        if text is None or relation is None:
            continue
        if relation in ("=", "=="):
            ends = ["lower", "upper"]
        else:
            ends = ["lower" if from_below in relation else "upper"]
        if any(end in limits for end in ends):
            raise InputError("the two relations of a range must be both <= or both >=.")
        limits |= dict.fromkeys(ends, parse_limit("".join(text.split())))
    return limits.get("lower"), limits.get("upper")
