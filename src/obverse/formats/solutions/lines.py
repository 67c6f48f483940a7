"""Solution files with a variable on each line: Gurobi's, SCIP's, HiGHS's and CBC's."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.files import LineError, quoted
from obverse.formats.solutions.entries import Listing, add_value, check_status, no_decision

_NAME_WITH_HASH = re.compile(r"#\S*\s+[+-]?[\d.]++(?:[eE][+-]?\d+)?")
_GUROBI_MARK = "# Objective value"
_HIGHS_COUNT = re.compile(r"# Columns (-?)(\d{1,12})( sparse)?")
_HIGHS_BASIS_STATUSES = ("BS", "LB", "UB", "FX", "FR", "NB")
_HIGHS_TYPES = ("Continuous", "Integer", "Semi-conts", "Semi-int", "ImpliedInt")


class _Lines(Iterator[str]):
    """The lines that are not blank, stripped. `number` is that of the latest one taken."""

    def __init__(self, text: str) -> None:
        self._numbered = enumerate(text.split("\n"), 1)
        self.number = 1

    def __next__(self) -> str:
        for number, line in self._numbered:
            if content := line.strip():
                self.number = number
                return content
        raise StopIteration

    def take(self, wanted: str) -> str:
        line = next(self, None)
        if line is None:
            raise InputError(f"the file is cut short before {wanted}.")
        return line

    def skip_to(self, start: str) -> str:
        while not (line := self.take(f"'{start}'")).startswith(start):
            pass
        return line


def parse(path: Path, text: str) -> Listing:
    # Text pasted from a web page has no-break spaces.
    text = text.replace("\xa0", " ")
    lines = _Lines(text)
    try:
        return _style(text)(lines)
    except InputError as error:
        raise LineError(path, lines.number, str(error)) from None


def is_by_hand(text: str) -> bool:
    """Return whether a file that was read bears no solver's mark."""
    return _style(text) is _gurobi and _GUROBI_MARK not in text and "=obj=" not in text


def _style(text: str) -> Callable[[_Lines], Listing]:
    first_line = text.lstrip().partition("\n")[0].strip()
    if first_line == "Model status":
        return _highs_raw
    if first_line == "Columns":
        return _highs_pretty
    if first_line.startswith(("solution status:", "objective value:", "no solution available")):
        return _scip
    if first_line.startswith(("Problem:", "c Problem:")):
        raise InputError("GLPK's styles are not read. Write HiGHS's raw, sparse or pretty style.")
    if " objective value " in first_line and not first_line.startswith("#"):
        return _cbc
    return _gurobi


def _fields(line: str, *shape: str) -> list[str]:
    """Split a line from the right, since only its first field, a name, may contain spaces."""
    fields = line.rsplit(None, len(shape) - 1)
    if len(fields) != len(shape):
        raise InputError(f"expected '{' '.join(shape)}', but found {quoted(line)}.")
    return fields


def _gurobi(lines: _Lines) -> Listing:
    values: dict[str, float] = {}
    from_solver = False
    for line in lines:
        if line.startswith("#") and not _NAME_WITH_HASH.fullmatch(line):
            from_solver |= line.startswith(_GUROBI_MARK)
        elif line.startswith("=infeas="):
            raise no_decision(line)
        elif not line.startswith("=obj="):
            add_value(values, *_fields(line, "name", "value"))
    if not values:
        raise InputError("the file lists no variable, so it is empty or cut short.")
    # Gurobi lists zeros too. People and scripts that borrow its format often do not.
    return values, not (from_solver and 0 in values.values())


def _scip(lines: _Lines) -> Listing:
    line = lines.take("its status")
    if line.startswith("solution status:"):
        check_status(line)
        line = lines.take("the objective value")
    check_status(line)
    values: dict[str, float] = {}
    has_costs = False
    for line in lines:
        entry, mark, cost = line.partition("(obj:")
        has_costs |= bool(mark)
        if has_costs and not cost.endswith(")"):
            raise InputError(f"the line {quoted(line)} is cut short.")
        add_value(values, *_fields(entry, "name", "value"))
    return values, True


def _cbc(lines: _Lines) -> Listing:
    check_status(lines.take("its status"))
    values: dict[str, float] = {}
    previous, rows_passed = -1, False
    for line in lines:
        # Two stars mark a value outside its bounds, which the check of the decision will judge.
        index, _, entry = line.removeprefix("**").lstrip().replace("\t", " ").partition(" ")
        if not re.fullmatch(r"\d{1,12}", index):
            raise InputError(f"expected 'index name value dual', but found {quoted(line)}.")
        if int(index) <= previous:
            # The numbering starts again where the rows end and the columns begin.
            if rows_passed:
                raise InputError("the numbering starts a third time. Write one solution only.")
            values, rows_passed = {}, True
        previous = int(index)
        add_value(values, *_fields(entry.strip(), "name", "value", "dual")[:2])
    return values, True


def _highs_raw(lines: _Lines) -> Listing:
    lines.skip_to("Model status")
    check_status(lines.take("the model's status"))
    lines.skip_to("# Primal solution values")
    if (status := lines.take("the values")) != "Feasible":
        raise no_decision(status)
    heading = _HIGHS_COUNT.fullmatch(lines.skip_to("# Columns"))
    if heading is None:
        raise InputError("expected the number of columns after '# Columns'.")
    count = int(heading[2])
    sparse = bool(heading[1] or heading[3]) or count == 0
    shape = ("name", "value", "index") if sparse else ("name", "value")
    values: dict[str, float] = {}
    for _ in range(count):
        line = lines.take(f"all {count} columns are listed")
        if line.startswith("# "):
            raise InputError(f"only {len(values)} of the {count} columns are listed.")
        add_value(values, *_fields(line, *shape)[:2])
    if not next(lines, "#").startswith("#"):
        raise InputError(f"more than the stated {count} columns are listed.")
    return values, sparse


def _highs_pretty(lines: _Lines) -> Listing:
    lines.skip_to("Columns")
    typed = "Type" in lines.take("the table's header").split()
    entries = []
    while (line := lines.take("'Rows'")) != "Rows":
        entries.append((lines.number, line))
    # The status comes last, and explains a table that has no values.
    check_status(lines.skip_to("Model status"))
    values: dict[str, float] = {}
    for lines.number, line in entries:
        add_value(values, *_pretty_entry(line, typed))
    return values, False


def _pretty_entry(line: str, typed: bool) -> tuple[str, str]:
    """Pick name and value from: index, status if any, bounds, value, dual if any, type, name."""
    fields = line.split()[1:]
    if fields and fields[0] in _HIGHS_BASIS_STATUSES:
        del fields[0]
    rest = fields[3:]
    if len(rest) > 1 and re.fullmatch(r"-?[\d.]++(?:e[+-]\d+)?", rest[0]):
        del rest[0]
    if typed and rest and rest[0] in _HIGHS_TYPES:
        del rest[0]
    if not rest:
        raise InputError(f"expected a value and a name, but found {quoted(line)}.")
    return " ".join(rest), fields[2]
