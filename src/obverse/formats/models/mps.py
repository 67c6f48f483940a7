"""The MPS format, free or fixed, with the extensions of the programs that write it."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NoReturn

from obverse.core.errors import InputError
from obverse.core.words import counted, listed
from obverse.formats.files import LineError, quoted
from obverse.formats.models.artefacts import without_artefacts
from obverse.formats.models.model_file import Draft, ModelFile, unsupported
from obverse.formats.models.mps_bounds import Bounds
from obverse.formats.models.mps_fields import (
    RANKED_OBJECTIVE_FIELDS,
    ROW_SECTIONS,
    expected,
    fixed_fields,
    rejoined_fields,
)
from obverse.formats.models.names import without_escapes
from obverse.formats.models.writers import mps_writer, opening_of
from obverse.formats.numbers import parse_limit, parse_number

_UNSUPPORTED_SECTIONS = {
    "QUADOBJ": "quadratic terms",
    "QMATRIX": "quadratic terms",
    "QSECTION": "quadratic terms",
    "QCMATRIX": "quadratic terms",
    "CSECTION": "conic constraints",
    "SOS": "SOS constraints",
    "SETS": "SOS constraints",
    "INDICATORS": "indicator constraints",
    "GENCONS": "general constraints",
    "PWLOBJ": "piecewise-linear terms",
    "PWLCON": "piecewise-linear terms",
    "SCENARIOS": "multiple scenarios",
}
_PAIR_SECTIONS = ("COLUMNS", "RHS", "RANGES")
_SECTIONS = frozenset(
    {"NAME", "OBJSENSE", "OBJSENS", "OBJNAME", "BOUNDS", "ENDATA"}.union(
        ROW_SECTIONS, _PAIR_SECTIONS, _UNSUPPORTED_SECTIONS
    )
)
# PuLP 4 negates an objective that is to be maximised, and PuLP 3 does not. Only their exponents
# tell them apart, which are as in 2.000000000000e0 and 2.000000000000e+00.
_NEGATED_BY_PULP = re.compile(r"\*SENSE:Maximize\n.*?\.\d{12}e(?:\d|-\d\b)", re.DOTALL)
_ROW_LIMITS = {"L": (-math.inf, 0.0), "G": (0.0, math.inf), "E": (0.0, 0.0)}
_SINGLE_OBJECTIVE_WRITERS = ("CBC", "GLPK", "HiGHS", "OR-Tools", "SCIP", "Xpress", "lp_solve")
_WRITERS_OF_LONG_NAMES_WITH_SPACES = ("CBC", "CPLEX", "SCIP")
_SCIP_COUNT = re.compile(r"\*\s++Constraints\s++: (\d{1,12})")

_Layout = Literal["free", "fixed", "rejoined"]


def parse_mps(path: Path, text: str) -> ModelFile:
    draft = _first_that_reads(path, text)
    if draft.writer.name == "SCIP":
        _check_none_left_out(draft, text)
    # lp_solve negates an objective to maximise where it writes fixed MPS, which has no sense.
    by_lp_solve = draft.sense is None and "<meta origsense='MAX'>" in opening_of(text)
    if by_lp_solve or _NEGATED_BY_PULP.match(text):
        draft.sense = "max"
        for costs in draft.objectives.values():
            costs |= {column: 0 - cost for column, cost in costs.items()}
    return without_escapes(without_artefacts(draft.finish()), text)


def _first_that_reads(path: Path, text: str) -> Draft:
    """Read free MPS or, where names with spaces make that fail, another layout."""
    lines, writer = text.rstrip().split("\n"), mps_writer(text)
    layouts: list[_Layout] = ["free", "fixed"]
    if writer.name in _WRITERS_OF_LONG_NAMES_WITH_SPACES:
        layouts.append("rejoined")
    errors = []
    for layout in layouts:
        try:
            return _MpsParser(Draft(path, writer), layout).read(lines)
        except LineError as error:
            errors.append(error)
    for number, line in enumerate(lines, 1):
        # SCIP's quadratic rows, for one, look like mistakes until their section is seen.
        if line.startswith("Q") and (what := _UNSUPPORTED_SECTIONS.get(line.split()[0])):
            raise LineError(path, number, str(unsupported(what)))
    # The reading that got further is the one that the file was meant for.
    raise max(errors, key=lambda error: error.line)


def _check_none_left_out(draft: Draft, text: str) -> None:
    """SCIP writes only the constraints that MPS can hold, but counts them all."""
    # It writes an AND as two rows: NAME, with no upper limit, and NAME_op, with an upper one of 0.
    upper = dict(zip(draft.row_names, draft.row_upper, strict=True))
    count = len(upper) - sum(upper[n] == math.inf and upper.get(f"{n}_op") == 0 for n in upper)
    if (stated := _SCIP_COUNT.search(opening_of(text))) and count < int(stated[1]):
        raise InputError(
            f"{draft.path}: SCIP's header counts {counted(int(stated[1]), 'constraint')}, but the "
            f"file holds {count:,}. SCIP leaves out those that are not linear, such as XOR: state "
            "them in linear constraints. If only rows with no limits are missing, write LP."
        )


class _Rows(dict[str, int | None]):
    """The number of each constraint, and None for each N row."""

    def __missing__(self, name: str) -> NoReturn:
        raise InputError(f"the row {quoted(name)} is not listed under ROWS.")


class _MpsParser:
    def __init__(self, draft: Draft, layout: _Layout) -> None:
        self._draft = draft
        self._layout = layout
        self._section = ""
        self._rows = _Rows()
        self._kinds: list[str] = []
        self._chosen_objectives: list[str] = []
        self._column_name: str | None = None
        self._column = -1
        self._column_rows: set[str] = set()
        self._within_markers = False
        self._marked: list[int] = []
        self._bounds = Bounds(draft)
        self._sides: dict[str, dict[int, float]] = {"RHS": {}, "RANGES": {}}
        self._read_fields: Callable[[list[str]], None] = self._stray

    def read(self, lines: list[str]) -> Draft:
        number = 0
        try:
            for number, line in enumerate(lines, 1):  # noqa: B007
                self._line(line)
            if self._section != "ENDATA":
                raise InputError("the file stops without 'ENDATA', so it may be cut short.")
        except InputError as error:
            cut = number == len(lines) and "ENDATA" not in str(error) + self._section
            hint = " The file stops here, so it may be cut short." if cut else ""
            raise LineError(self._draft.path, number, f"{error}{hint}") from None
        self._bounds.finish(self._marked)
        self._finish_rows()
        return self._draft

    def _line(self, line: str) -> None:
        if " $ " in line:
            line = line.partition(" $ ")[0]
        fields = line.split()
        if not fields:
            return
        if fields[0][0] == "*" and (line[0] == "*" or fields[0] == "*" or not self._section):
            # PuLP gives the sense nowhere else.
            if not self._section and fields[0].upper().startswith("*SENSE:"):
                self._sense([line.partition(":")[2].strip()])
        elif (len(fields) < 3 or line[0] not in " \t" or not self._section) and self._opens(fields):
            self._open(fields[0].upper(), fields[1:])
        elif self._layout == "free":
            self._read_fields(fields)
        elif self._layout == "fixed":
            self._read_fields(fixed_fields(line, self._section))
        else:
            self._read_fields(
                rejoined_fields(fields, self._section, self._rows, self._draft.columns)
            )

    def _opens(self, fields: list[str]) -> bool:
        """Tell a section's heading from data, which free MPS need not indent."""
        word = fields[0].upper()
        if word == "NAME":
            return not self._rows
        return word in _SECTIONS and (len(fields) < 3 or word == "CSECTION" or not self._rows)

    def _open(self, section: str, rest: list[str]) -> None:
        if self._section == "ENDATA" != section:
            raise InputError(f"{section} comes after 'ENDATA'.")
        self._section = section
        readers = {
            "OBJSENSE": self._sense,
            "OBJSENS": self._sense,
            "OBJNAME": self._chosen_objectives.extend,
            "COLUMNS": self._entries,
            "RHS": self._side,
            "RANGES": self._side,
            "BOUNDS": self._bounds.read,
        }
        self._read_fields = (
            self._row if section in ROW_SECTIONS else readers.get(section, self._stray)
        )
        if rest and section.startswith("OBJ"):
            self._read_fields(rest)

    def _stray(self, fields: list[str]) -> None:
        if self._section in _UNSUPPORTED_SECTIONS:
            raise unsupported(_UNSUPPORTED_SECTIONS[self._section])
        # Notes may follow the end, so long as they open no section of a model.
        if self._section != "ENDATA":
            raise expected("a section such as ROWS", fields)

    def _sense(self, fields: list[str]) -> None:
        word = " ".join(fields).lower()
        if word not in ("min", "max", "minimize", "maximize", "minimise", "maximise"):
            raise expected("MIN or MAX", fields)
        self._draft.sense = "min" if word.startswith("min") else "max"

    def _row(self, fields: list[str]) -> None:
        kind = fields[0].upper()
        ranked = kind == "N" and len(fields) == RANKED_OBJECTIVE_FIELDS
        if (len(fields) != 2 and not ranked) or kind not in ("N", *_ROW_LIMITS):
            raise expected("N, L, G or E and a row's name", fields)
        name = fields[1]
        if name in self._rows:
            raise InputError(f"there are two rows named {quoted(name)}.")
        if kind == "N":
            self._rows[name], self._draft.objectives[name] = None, {}
            if ranked:
                self._chosen_objectives.append(name)
        else:
            self._rows[name] = self._draft.add_row(name, *_ROW_LIMITS[kind])
            self._kinds.append(kind)

    def _entries(self, fields: list[str]) -> None:
        if "'MARKER'" in fields:
            return self._marker(fields)
        if len(fields) not in (3, 5):
            if fields[0] == "=":
                raise unsupported("nonlinear formulas")
            raise expected("a variable and one or two pairs of a row and a number", fields)
        if fields[0] != self._column_name:
            self._start_column(fields[0])
        self._entry(fields[1], fields[2])
        if len(fields) == 5:
            self._entry(fields[3], fields[4])

    def _marker(self, fields: list[str]) -> None:
        if "SOS" in fields[-1]:
            raise unsupported("SOS constraints")
        if fields[-1] not in ("'INTORG'", "'INTEND'"):
            raise expected("the marker 'INTORG' or 'INTEND'", fields)
        self._within_markers = fields[-1] == "'INTORG'"

    def _start_column(self, name: str) -> None:
        if name in self._draft.columns:
            raise InputError(f"the lines of the variable {quoted(name)} must be together.")
        self._column_name, self._column = name, self._draft.columns[name]
        self._column_rows.clear()
        if self._within_markers:
            self._marked.append(self._column)

    def _entry(self, row_name: str, text: str) -> None:
        draft, value = self._draft, parse_number(text, fortran=True)
        if row_name in self._column_rows:
            raise InputError(f"the variable has two coefficients in row {quoted(row_name)}.")
        self._column_rows.add(row_name)
        row = self._rows[row_name]
        if row is None:
            draft.objectives[row_name][self._column] = value
        else:
            draft.entry_rows.append(row)
            draft.entry_columns.append(self._column)
            draft.entry_values.append(value)

    def _side(self, fields: list[str]) -> None:
        if not 2 <= len(fields) <= 5:
            raise expected("one or two pairs of a row and a number", fields)
        if len(fields) % 2:
            del fields[0]
        given = self._sides[self._section]
        for name, text in zip(fields[::2], fields[1::2], strict=True):
            row, value = self._rows[name], parse_limit(text, fortran=True)
            if row is not None and given.setdefault(row, value) != value:
                raise InputError(
                    f"the row {quoted(name)} has two values under {self._section}. "
                    "If there are two sets, keep one."
                )

    def _finish_rows(self) -> None:
        draft = self._draft
        sides, ranges = self._sides["RHS"], self._sides["RANGES"]
        for row, kind in enumerate(self._kinds):
            limits = _row_limits(kind, sides.get(row, 0.0), ranges.get(row))
            draft.row_lower[row], draft.row_upper[row] = limits
        for name in self._chosen_objectives:
            if name not in draft.objectives:
                raise InputError(f"{draft.path}: OBJNAME is {quoted(name)}, which is no N row.")
        names = self._chosen_objectives or self._likely_objectives()
        draft.objectives = {name: draft.objectives[name] for name in names}

    def _likely_objectives(self) -> list[str]:
        """Tell objectives from free rows, where the file does not say which N rows are which."""
        draft = self._draft
        # HiGHS names the free rows that have no name.
        names = [name for name in draft.objectives if not name.startswith("r_ekk")]
        if len(names) < 2:
            return names
        if draft.writer.name in _SINGLE_OBJECTIVE_WRITERS:
            return names[:1]
        draft.notes.append(
            f"The N rows {listed(names)} are taken as named objectives. If all but the first are "
            f"free rows, put the line 'OBJNAME {names[0]}' before ROWS."
        )
        return names


def _row_limits(kind: str, side: float, width: float | None) -> tuple[float, float]:
    if width is None:
        width = 0.0 if kind == "E" else math.inf
    downward = kind == "L" or (kind == "E" and width < 0)
    if math.isinf(width):
        return (-math.inf, side) if downward else (side, math.inf)
    return (side - abs(width), side) if downward else (side, side + abs(width))
