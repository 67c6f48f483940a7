"""The MPS format, free or fixed, with the extensions of Gurobi, CPLEX and PuLP."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.files import LineError, quoted
from obverse.formats.models.artefacts import without_artefacts
from obverse.formats.models.model_file import Draft, ModelFile, unsupported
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
_ROW_SECTIONS = ("ROWS", "LAZYCONS", "USERCUTS")
_PAIR_SECTIONS = ("COLUMNS", "RHS", "RANGES")
_SECTIONS = frozenset(
    {"NAME", "OBJSENSE", "OBJSENS", "OBJNAME", "BOUNDS", "ENDATA"}.union(
        _ROW_SECTIONS, _PAIR_SECTIONS, _UNSUPPORTED_SECTIONS
    )
)
# PuLP 4 negates an objective that is to be maximised, and PuLP 3 does not. Only their exponents
# tell them apart, which are as in 2.000000000000e0 and 2.000000000000e+00.
_NEGATED_BY_PULP = re.compile(r"\*SENSE:Maximize\n.*?\.\d{12}e(?:\d|-\d\b)", re.DOTALL)
_ROW_LIMITS = {"L": (-math.inf, 0.0), "G": (0.0, math.inf), "E": (0.0, 0.0)}
_BOUNDS_WITH_VALUE = ("LO", "UP", "FX", "LI", "UI")
_BOUNDS_WITHOUT_VALUE = {
    "FR": (-math.inf, math.inf),
    "MI": (-math.inf, None),
    "PL": (None, math.inf),
    "BV": (0.0, 1.0),
}
# An objective's row may go on with its priority, weight and two tolerances.
_RANKED_OBJECTIVE_FIELDS = 6


def parse_mps(path: Path, text: str) -> ModelFile:
    """Read free MPS or, where names with spaces make that fail, fixed MPS."""
    lines = text.rstrip().split("\n")
    errors = []
    for fixed in (False, True):
        try:
            model = _MpsParser(path, fixed).read(lines)
            if _NEGATED_BY_PULP.match(text):
                model = replace(model, objectives={k: 0 - v for k, v in model.objectives.items()})
            return without_artefacts(model)
        except LineError as error:
            errors.append(error)
    for number, line in enumerate(lines, 1):
        # SCIP's quadratic rows, for one, look like mistakes until their section is seen.
        if line.startswith("Q") and (what := _UNSUPPORTED_SECTIONS.get(line.split()[0])):
            raise LineError(path, number, str(unsupported(what)))
    # The reading that got further is the one that the file was meant for.
    raise max(errors, key=lambda error: error.line)


def _fixed_fields(line: str, section: str) -> list[str]:
    """Cut names at their fixed columns. Numbers, which writers let overflow, end at a space."""
    if section in _ROW_SECTIONS:
        return [line[:4].strip(), line[4:].strip()]
    if line[3:4].strip() or line[12:14].strip() or line[22:24].strip():
        return line.split()
    fields = [line[:3], line[4:12], line[14:22]]
    if line[24:36].strip() and not line[36:39].strip() and line[49:].strip():
        fields += [line[24:36], line[39:47], line[47:]]
    else:
        fields += line[24:].split()
    return [field.strip() for field in fields if field.strip()]


class _MpsParser:
    def __init__(self, path: Path, fixed: bool) -> None:
        self._draft = Draft(path)
        self._fixed = fixed
        self._section = ""
        self._rows: dict[str, int] = {}
        self._kinds: list[str] = []
        self._chosen_objectives: list[str] = []
        self._column_name: str | None = None
        self._column = -1
        self._column_rows: set[str] = set()
        self._within_markers = False
        self._marked: list[int] = []
        self._set_names: dict[str, str] = {}
        self._sides: dict[str, dict[int, float]] = {"RHS": {}, "RANGES": {}}
        self._read_fields: Callable[[list[str]], None] = self._stray

    def read(self, lines: list[str]) -> ModelFile:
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
        return self._finish()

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
        else:
            self._read_fields(_fixed_fields(line, self._section) if self._fixed else fields)

    def _opens(self, fields: list[str]) -> bool:
        """Tell a section's heading from data, which free MPS need not indent."""
        word = fields[0].upper()
        if word == "NAME":
            return not self._rows and not self._draft.objectives
        return word in _SECTIONS and (len(fields) < 3 or word == "CSECTION")

    def _open(self, section: str, rest: list[str]) -> None:
        if self._section == "ENDATA":
            raise InputError(f"{section} comes after 'ENDATA'.")
        self._section = section
        readers = {
            "OBJSENSE": self._sense,
            "OBJSENS": self._sense,
            "OBJNAME": self._chosen_objectives.extend,
            "COLUMNS": self._entries,
            "RHS": self._side,
            "RANGES": self._side,
            "BOUNDS": self._bound,
        }
        self._read_fields = (
            self._row if section in _ROW_SECTIONS else readers.get(section, self._stray)
        )
        if rest and section.startswith("OBJ"):
            self._read_fields(rest)

    def _stray(self, fields: list[str]) -> None:
        if self._section in _UNSUPPORTED_SECTIONS:
            raise unsupported(_UNSUPPORTED_SECTIONS[self._section])
        if self._section == "ENDATA":
            raise InputError(f"{quoted(' '.join(fields))} comes after 'ENDATA'.")
        raise _expected("a section such as ROWS", fields)

    def _sense(self, fields: list[str]) -> None:
        word = " ".join(fields).lower()
        if word not in ("min", "max", "minimize", "maximize", "minimise", "maximise"):
            raise _expected("MIN or MAX", fields)
        self._draft.sense = "min" if word.startswith("min") else "max"

    def _row(self, fields: list[str]) -> None:
        kind = fields[0].upper()
        ranked = kind == "N" and len(fields) == _RANKED_OBJECTIVE_FIELDS
        if (len(fields) != 2 and not ranked) or kind not in ("N", *_ROW_LIMITS):
            raise _expected("N, L, G or E and a row's name", fields)
        name = fields[1]
        if self._fixed and kind == "N" and len(name.split()) >= _RANKED_OBJECTIVE_FIELDS - 1:
            name, ranked = name.rsplit(None, 4)[0], True
        if name in self._rows or name in self._draft.objectives:
            raise InputError(f"there are two rows named {quoted(name)}.")
        if kind == "N":
            self._draft.objectives[name] = {}
            if ranked:
                self._chosen_objectives.append(name)
        else:
            self._rows[name] = self._draft.add_row(name, *_ROW_LIMITS[kind])
            self._kinds.append(kind)

    def _entries(self, fields: list[str]) -> None:
        if "'MARKER'" in fields:
            return self._marker(fields)
        if len(fields) not in (3, 5):
            raise _expected("a variable and one or two pairs of a row and a number", fields)
        if fields[0] != self._column_name:
            self._start_column(fields[0])
        self._entry(fields[1], fields[2])
        if len(fields) == 5:
            self._entry(fields[3], fields[4])

    def _marker(self, fields: list[str]) -> None:
        if "SOS" in fields[-1]:
            raise unsupported("SOS constraints")
        if fields[-1] not in ("'INTORG'", "'INTEND'"):
            raise _expected("the marker 'INTORG' or 'INTEND'", fields)
        self._within_markers = fields[-1] == "'INTORG'"

    def _start_column(self, name: str) -> None:
        if name in self._draft.columns:
            raise InputError(f"the lines of the variable {quoted(name)} must be together.")
        self._column_name, self._column = name, self._draft.columns[name]
        self._column_rows.clear()
        if self._within_markers:
            self._marked.append(self._column)

    def _entry(self, row_name: str, text: str) -> None:
        draft, value = self._draft, parse_number(text)
        if row_name in self._column_rows:
            raise InputError(f"the variable has two coefficients in row {quoted(row_name)}.")
        self._column_rows.add(row_name)
        row = self._find_row(row_name)
        if row is None:
            draft.objectives[row_name][self._column] = value
        else:
            draft.entry_rows.append(row)
            draft.entry_columns.append(self._column)
            draft.entry_values.append(value)

    def _find_row(self, name: str) -> int | None:
        """Return the number of a constraint, or None for an objective."""
        row = self._rows.get(name)
        if row is None and name not in self._draft.objectives:
            raise InputError(f"the row {quoted(name)} is not listed under ROWS.")
        return row

    def _side(self, fields: list[str]) -> None:
        if not 2 <= len(fields) <= 5:
            raise _expected("one or two pairs of a row and a number", fields)
        if len(fields) % 2:
            self._check_set(fields.pop(0))
        given = self._sides[self._section]
        for name, text in zip(fields[::2], fields[1::2], strict=True):
            row, value = self._find_row(name), parse_limit(text)
            if row is not None and given.setdefault(row, value) != value:
                raise InputError(f"the row {quoted(name)} has two values under {self._section}.")

    def _check_set(self, name: str) -> None:
        """Refuse alternative sets of values, of which solvers read some and ignore others."""
        first = self._set_names.setdefault(self._section, name)
        if name != first:
            raise InputError(
                f"{self._section} has two sets, {quoted(first)} and {quoted(name)}. Keep one."
            )

    def _bound(self, fields: list[str]) -> None:
        kind = fields[0].upper()
        if kind in ("SC", "SI"):
            raise unsupported("semi-continuous variables")
        column, text = self._bound_target(kind, fields)
        draft = self._draft
        if kind in _BOUNDS_WITHOUT_VALUE:
            lower, upper = _BOUNDS_WITHOUT_VALUE[kind]
        else:
            value = parse_limit(text)
            lower = None if kind in ("UP", "UI") else value
            upper = None if kind in ("LO", "LI") else value
        if lower is not None:
            draft.lower[column] = lower
        if upper is not None:
            draft.upper[column] = upper
            if upper < 0:
                draft.lower.setdefault(column, -math.inf)
        if kind in ("BV", "LI", "UI"):
            draft.integer.add(column)

    def _bound_target(self, kind: str, fields: list[str]) -> tuple[int, str]:
        """Return a bound's column and number. Its set's name may be missing."""
        names, text = fields[1:], ""
        if names and (kind in _BOUNDS_WITH_VALUE or len(names) == 3):
            text = names.pop()
        if len(names) not in (1, 2) or kind not in (*_BOUNDS_WITH_VALUE, *_BOUNDS_WITHOUT_VALUE):
            raise _expected("a bound such as 'UP BND x 5'", fields)
        if names[-1] not in self._draft.columns:
            raise InputError(f"the variable {quoted(names[-1])} is not listed under COLUMNS.")
        if len(names) == 2:
            self._check_set(names[0])
        return self._draft.columns[names[-1]], text

    def _finish(self) -> ModelFile:
        draft = self._draft
        draft.integer.update(self._marked)
        for column in self._marked:
            # By the format's convention, a marked variable with no bound at all is binary.
            if column not in draft.lower:
                draft.upper.setdefault(column, 1)
        sides, ranges = self._sides["RHS"], self._sides["RANGES"]
        for row, kind in enumerate(self._kinds):
            limits = _row_limits(kind, sides.get(row, 0.0), ranges.get(row))
            draft.row_lower[row], draft.row_upper[row] = limits
        for name in self._chosen_objectives:
            if name not in draft.objectives:
                raise InputError(f"{draft.path}: OBJNAME is {quoted(name)}, which is no N row.")
        # Where the file says which N rows are objectives, the others are free rows. So are those
        # that HiGHS had to name itself.
        names = self._chosen_objectives or [
            name for name in draft.objectives if not name.startswith("r_ekk")
        ]
        draft.objectives = {name: draft.objectives[name] for name in names}
        return draft.finish()


def _row_limits(kind: str, side: float, width: float | None) -> tuple[float, float]:
    if width is None:
        width = 0.0 if kind == "E" else math.inf
    downward = kind == "L" or (kind == "E" and width < 0)
    if math.isinf(width):
        return (-math.inf, side) if downward else (side, math.inf)
    return (side - abs(width), side) if downward else (side, side + abs(width))


def _expected(what: str, fields: list[str]) -> InputError:
    return InputError(f"expected {what}, but found {quoted(' '.join(fields))}.")
