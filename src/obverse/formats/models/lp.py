"""The LP format, which CPLEX began, in the dialects of the programs that write it."""

import math
import re
from pathlib import Path
from typing import NoReturn

from obverse.core.errors import InputError
from obverse.formats.files import LineError, quoted
from obverse.formats.models import lp_syntax as syntax
from obverse.formats.models.artefacts import without_artefacts
from obverse.formats.models.model_file import Draft, ModelFile, unsupported
from obverse.formats.models.names import without_escapes, without_numbering
from obverse.formats.models.writers import Writer, lp_writer
from obverse.formats.numbers import INFINITE, parse_limit, parse_number

_UNSUPPORTED_SECTIONS = {
    "general_constraints": "general constraints",
    "semi": "semi-continuous variables",
    "partial": "partial integers",
    "sos": "SOS constraints",
    "piecewise": "piecewise-linear terms",
    "scenario": "multiple scenarios",
}
_INTEGER_SECTIONS = ("binary", "general", "integer", "int")
_UNSUPPORTED_TERMS = {
    "indicator constraints": r"(?<!\S)<?->|\d\s*->\s",
    "SOS constraints": r"\b[sS][12]\s*::|= S[12]\b",
    "nonlinear formulas": r"\* \{ ",
    "quadratic terms": r"(?<![^\s+-])\[|\^|[^\s\d.]\s*\*",
}
_NOT_NAMES = frozenset({"nan", "inf", "infinity"})
_WORD = re.compile(r"\S+")
_OPERATOR = re.compile(r"[-+*^]")
_LP_SOLVE = re.compile(r"\s*+(?:/[*/]|(?:min|max)[a-z]*+\s*+:)", re.IGNORECASE)
_LEFT_OUT_BY_SCIP = re.compile(r"^\\ ++\[(\w++)\] <", re.MULTILINE)
# PuLP lists integer variables one to a line, unindented, just as it writes these.
_PULP_HEADINGS = ("Subject To", "Bounds", "Generals", "Binaries", "SOS", "End")


def parse_lp(path: Path, text: str) -> ModelFile:
    writer = lp_writer(text)
    if writer.name == "SCIP" and (lost := _LEFT_OUT_BY_SCIP.search(text)):
        cause = (
            f"SCIP left out a constraint of the kind {quoted(lost[1])}, which LP cannot hold. "
            "State it in linear constraints."
        )
        raise LineError(path, text.count("\n", 0, lost.start()) + 1, cause)
    parser = _first_that_reads(path, text, writer)
    model = without_artefacts(parser.draft.finish(), parser.pyomo_constant())
    return without_numbering(model) if writer.name == "CPLEX" else without_escapes(model, text)


def _first_that_reads(path: Path, text: str, writer: Writer) -> _LpParser:
    """Read as the writer writes or, where someone has typed in the file, as people do."""
    readings = [(writer.spaces_words, syntax.HEADING)]
    # Gurobi would read what is typed in its files as it reads its own words.
    spaced = writer.name == "Gurobi"
    readings += [(spaced, syntax.HEADING), (spaced, syntax.HEADING_ANYWHERE)]
    errors = []
    for reading in dict.fromkeys(readings):
        parser = _LpParser(Draft(path, writer), text, *reading)
        try:
            parser.read()
            return parser
        except InputError as error:
            errors.append(LineError(path, parser.text.count("\n", 0, parser.place) + 1, str(error)))
    # The reading that got further is the one that the file was meant for.
    raise max(errors[: 1 + (writer.spaces_words != spaced)], key=lambda error: error.line)


class _LpParser:
    """Reads spans of `text` into `draft`, keeping `place` where an error would have to point."""

    def __init__(self, draft: Draft, text: str, spaced: bool, heading: re.Pattern[str]) -> None:
        self.text = syntax.COMMENT.sub("", text).rstrip()
        self.place = 0
        self.draft = draft
        self._spaced, self._heading = spaced, heading
        self._dialect = syntax.dialect(spaced)
        self._kinds_seen: set[str] = set()
        self._listed: dict[str, set[int]] = {kind: set() for kind in _INTEGER_SECTIONS}
        self._like_sums: dict[str, int] = {}

    def read(self) -> None:
        sense = syntax.SENSE.match(self.text)
        if sense is None:
            self._refuse_opening()
        self.draft.sense = "min" if sense[2].lower() == "min" else "max"
        kind, start = "objectives", sense.end()
        for heading in self._heading.finditer(self.text, start):
            if not self._is_variable(heading, lower_case=sense[1].islower()):
                self._section(kind, start, heading.start())
                kind, start = str(heading.lastgroup), heading.end()
                self._kinds_seen.add(kind)
                if kind == "end":
                    break
        else:
            self.place = len(self.text)
            raise InputError("the file stops without 'End', so it may be cut short.")
        self._check_after_end(start)
        self._check_names_like_sums()
        self._set_integers()

    def pyomo_constant(self) -> str:
        """Return Pyomo's stand-in for 1, which among numbered names is the first with bounds."""
        draft = self.draft
        if draft.writer.name == "Pyomo" and "x1" in draft.objectives and draft.lower:
            column = next(iter(draft.lower))
            if draft.lower[column] == 1 and column not in draft.integer:
                return list(draft.columns)[column]
        return ""

    def _refuse_opening(self) -> NoReturn:
        if not (found := self._look_at(0, len(self.text))):
            raise InputError("the model is empty: there are only comments.")
        if _LP_SOLVE.match(self.text) and ";" in self.text:
            raise InputError(
                "this is lp_solve's own LP format, which is not read. Turn it into MPS with "
                "`lp_solve NAME.lp -parse_only -wfmps NAME.mps`."
            )
        raise InputError(f"expected Minimize or Maximize, but found {quoted(found)}.")

    def _is_variable(self, heading: re.Match[str], lower_case: bool) -> bool:
        """Tell a variable such as `bin` or `end` from a heading, by how headings are written."""
        word = heading[0].lstrip()
        if word not in self.draft.columns or heading.end() == len(self.text):
            return False
        if heading.lastgroup in (*self._kinds_seen, "end") and self.text.endswith("\nEnd"):
            return True
        if self.draft.writer.name == "PuLP":
            return word not in _PULP_HEADINGS
        return word != heading[0] or word.islower() != lower_case

    def _check_after_end(self, start: int) -> None:
        """Let notes follow the end, but nothing that looks like more of the model."""
        found = self._look_at(start, len(self.text))
        if self._relates(start, len(self.text)) or syntax.HEADING.search(self.text, start):
            raise InputError(f"{quoted(found)} comes after 'End'.")

    def _check_names_like_sums(self) -> None:
        """Where words are set apart `2x+y` is one name, which is not what its typist means."""
        draft, term = self.draft, syntax.dialect(spaced=False).term
        declared = set(draft.lower).union(draft.upper, *self._listed.values())
        for name, place in self._like_sums.items():
            parts = [part for piece in _OPERATOR.split(name) for *_, part in term.findall(piece)]
            is_sum = all(part != name and part in draft.columns for part in parts)
            if is_sum and draft.columns[name] not in declared:
                self.place = place
                raise InputError(f"put spaces between the numbers, signs and names in '{name}'.")

    def _set_integers(self) -> None:
        draft, listed = self.draft, self._listed
        draft.integer.update(*listed.values())
        unsettled = listed["int"] | (listed["integer"] if self._integers_are_binary() else set())
        for column in listed["binary"] | unsettled.difference(draft.lower, draft.upper):
            draft.keep_within_0_and_1(column)

    def _integers_are_binary(self) -> bool:
        """Decide on variables under `Integers` with no bounds, since solvers differ on them."""
        draft = self.draft
        if draft.writer.name:
            return draft.writer.name in ("CPLEX", "docplex", "Xpress")
        # A file with both headings means two things by them.
        are_binary = "general" in self._kinds_seen
        if self._listed["integer"].difference(draft.lower, draft.upper):
            draft.notes.append(
                "Solvers differ on variables under 'Integers' that have no bounds. They are taken "
                f"as {'binary' if are_binary else 'general integers'}. To be sure, list them under "
                "'Binaries' or 'Generals'."
            )
        return are_binary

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
        elif kind in self._listed:
            self._integers(start, end, self._listed[kind])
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
        if self.text.find("]", start, end) >= 0:
            empty = syntax.EMPTY_QUADRATIC.search(self.text, start, end)
            if empty and not self._look_at(empty.end(), end):
                end = empty.start()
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
                + self._advice_on_names()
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
            if not ((name or number) and (sign or not index) and value < INFINITE):
                self._refuse_term(term, start, end)
            if "-" in sign and sign.count("-") % 2:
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
            self._refuse_number(name)
        if self._spaced and (name[0].isdigit() or _OPERATOR.search(name)):
            self._like_sums[name] = place

    def _refuse_number(self, text: str) -> None:
        try:
            parse_number(text)
        except InputError as error:
            raise InputError(f"{error}{self._advice_on_names()}") from None

    def _advice_on_names(self) -> str:
        if not (writer := self.draft.writer.name):
            return ""
        return f" {writer} also writes names that LP cannot hold: rename those, or write MPS."

    def _refuse_term(self, term: re.Match[str], start: int, end: int) -> NoReturn:
        self._refuse_unsupported(start, end)
        found = self._look_at(term.start(), end)
        if term[2]:
            self._refuse_number(term[2])
        raise InputError(
            f"cannot read {quoted(found)}. Write a sum such as '2 x - y', "
            "and end each constraint with <=, >= or =, and then one number."
            + self._advice_on_names()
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
                raise InputError(
                    f"expected a bound such as '0 <= x <= 5', but found {found}."
                    + self._advice_on_names()
                )
            lower, upper = _interval(*bound.group(1, 2, 4, 5))
            column = self.draft.columns[bound[3]]
            # `free` keeps an upper bound, which CBC writes before it.
            if lower is None and bound[6]:
                lower = -math.inf
            elif self.draft.writer.name == "OR-Tools":
                # It writes a lower bound of 0, and leaves out one of minus infinity.
                self.draft.lower.setdefault(column, -math.inf)
            if lower is not None:
                self.draft.lower[column] = lower
            if upper is not None:
                self.draft.upper[column] = upper
            self.place = bound.end()

    def _integers(self, start: int, end: int, listed: set[int]) -> None:
        for word in _WORD.finditer(self.text, start, end):
            name = word[0]
            if name not in self.draft.columns and (
                not self._dialect.name.fullmatch(name) or self._is_stray_heading(word)
            ):
                self.place = word.start()
                raise InputError(f"expected a variable's name, but found {quoted(name)}.")
            listed.add(self.draft.columns[name])

    def _is_stray_heading(self, word: re.Match[str]) -> bool:
        return not self.draft.writer.name and bool(syntax.HEADING.fullmatch(word[0]))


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
