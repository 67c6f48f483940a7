"""Solution files with a variable on each line: Gurobi's, SCIP's, HiGHS's, CBC's and Xpress's."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.files import LineError, quoted
from obverse.formats.models.names import unescaped
from obverse.formats.solutions import reports
from obverse.formats.solutions.entries import (
    Lines,
    Listing,
    add_value,
    check_status,
    no_decision,
    split_fields,
)

_NAME_WITH_HASH = re.compile(r"#\S*\s+[+-]?[\d.]++(?:[eE][+-]?\d+)?")
_GUROBI_MARK = "# Objective value"
# python-mip borrows CBC's format, and leaves out the word "value".
_CBC_STATUS = re.compile(r"(?!#).*?(?: objective value | - objective )")
_CBC_NEVER_SOLVED = re.compile(r"Status unknown|objective (?:value )?-?(?:1e\+50|\d{50})")
_GLPK_RAW = re.compile(r"s (?:mip|bas|ipt) \d+ \d+ [a-z] ")
_SLX = re.compile(r"(?:\*.*+\n)*+NAME\b.*+\n\s*+(?:[A-Z] ++\S++ ++\S|ENDATA)")
_HIGHS_COUNT = re.compile(r"# Columns (-?)(\d{1,12})( sparse)?")
_HIGHS_BASIS_STATUSES = ("BS", "LB", "UB", "FX", "FR", "NB")
_HIGHS_TYPES = ("Continuous", "Integer", "Semi-conts", "Semi-int", "ImpliedInt")


def parse(path: Path, text: str) -> Listing:
    # Text pasted from a web page has no-break spaces.
    text = text.replace("\xa0", " ")
    lines = Lines(text)
    try:
        return _style(text)(lines)
    except InputError as error:
        raise LineError(path, lines.number, str(error)) from None


def _style(text: str) -> Callable[[Lines], Listing]:
    first_line = text.lstrip().partition("\n")[0].strip()
    if first_line == "Model status":
        return _highs_raw
    if first_line == "Columns":
        return _highs_pretty
    if first_line.startswith(("solution status:", "objective value:", "no solution available")):
        return _scip
    if first_line.startswith("Problem:"):
        return reports.glpk
    if first_line.startswith("c Problem:") or _GLPK_RAW.match(first_line):
        return reports.glpk_raw
    if _CBC_STATUS.match(first_line):
        return _cbc
    if _SLX.match(text):
        return partial(_xpress, text)
    if any(f"\n{mark}" in f"\n{text}" for mark in reports.LP_SOLVE_MARKS):
        return reports.lp_solve
    return _gurobi


def _gurobi(lines: Lines) -> Listing:
    values: dict[str, float] = {}
    from_solver = has_objective = False
    for line in lines:
        if line.startswith("#") and not _NAME_WITH_HASH.fullmatch(line):
            from_solver |= line.startswith(_GUROBI_MARK)
        elif line.startswith("=infeas="):
            raise no_decision(line)
        elif line.startswith("=obj="):
            has_objective = True
        else:
            add_value(values, *split_fields(line, "name", "value"))
    if not values:
        raise InputError("the file lists no variable, so it is empty or cut short.")
    # Gurobi lists zeros too. People and scripts that borrow its format often do not.
    omits_zeros = not (from_solver and 0 in values.values())
    return Listing(values, omits_zeros, by_hand=not (from_solver or has_objective))


def _scip(lines: Lines) -> Listing:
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
        add_value(values, *split_fields(entry, "name", "value"))
    return Listing(values, omits_zeros=True)


def _cbc(lines: Lines) -> Listing:
    check_status(status := lines.take("its status"))
    if _CBC_NEVER_SOLVED.search(status):
        raise InputError(f"{no_decision(status)} Write the solution after a solve that finds one.")
    values: dict[str, float] = {}
    previous, rows_passed, numbered = -1, False, True
    for line in lines:
        # Two stars mark a value outside its bounds, which the check of the decision will judge.
        index, _, entry = line.removeprefix("**").lstrip().replace("\t", " ").partition(" ")
        if not re.fullmatch(r"\d{1,12}", index):
            raise InputError(f"expected 'index name value dual', but found {quoted(line)}.")
        if int(index) <= previous:
            # The numbering starts again where the rows end and the columns begin.
            if rows_passed:
                raise InputError("the numbering starts a third time. Write one solution only.")
            values, rows_passed, numbered = {}, True, True
        previous = int(index)
        name, value, _ = split_fields(entry.strip(), "name", "value", "dual")
        numbered &= name == f"x{index}"
        add_value(values, name, value)
    return Listing(values, omits_zeros=True, numbered_by="CBC" if numbered else None)


def _xpress(text: str, lines: Lines) -> Listing:
    lines.skip_to("NAME")
    values: dict[str, float] = {}
    while (line := lines.take("'ENDATA'")) != "ENDATA":
        # The other letters mark slacks and duals.
        if line.startswith("C "):
            add_value(values, *split_fields(line[2:].strip(), "name", "value"))
    named = dict(zip(unescaped(values, text), values.values(), strict=True))
    return Listing(named, omits_zeros=0 not in values.values())


def _highs_raw(lines: Lines) -> Listing:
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
        add_value(values, *split_fields(line, *shape)[:2])
    if not next(lines, "#").startswith("#"):
        raise InputError(f"more than the stated {count} columns are listed.")
    return Listing(values, omits_zeros=sparse)


def _highs_pretty(lines: Lines) -> Listing:
    lines.skip_to("Columns")
    typed = "Type" in lines.take("the table's header").split()
    entries = []
    while (line := lines.take("'Rows'")) != "Rows":
        entries.append((lines.number, line))
    # The status comes last, and explains a table that has no values.
    check_status(status := lines.skip_to("Model status"))
    if not entries:
        raise no_decision(status)
    values: dict[str, float] = {}
    for lines.number, line in entries:
        add_value(values, *_pretty_entry(line, typed))
    return Listing(values, omits_zeros=False)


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
