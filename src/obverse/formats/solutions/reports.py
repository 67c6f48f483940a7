"""What GLPK and lp_solve print or write about a solve."""

import re

from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.formats.files import quoted
from obverse.formats.solutions.entries import (
    Lines,
    Listing,
    add_value,
    check_status,
    no_decision,
    split_fields,
)

_LP_SOLVE_VALUES = "Actual values of the variables"
LP_SOLVE_MARKS = (_LP_SOLVE_VALUES, "This problem is ", "Value of objective function:")
_LP_SOLVE_HEADINGS = (
    *LP_SOLVE_MARKS,
    "Actual values of the constraints",
    "Objective function limits",
    "Improved solution",
    "Suboptimal solution",
    "Dual value",
)
_GLPK_SOLVED = ("OPTIMAL", "FEASIBLE", "INTEGER OPTIMAL", "INTEGER NON-OPTIMAL")
_GLPK_MARKS = ("*", "B", "NL", "NU", "NF", "NS")
_GLPK_COUNT = re.compile(r"Columns:\s++(\d{1,12})")
_GLPK_RAW_HEADER = re.compile(r"s (mip|bas|ipt) \d++ (\d{1,12}) (\w) ")
_GLPK_NAME_BYTES = 12


def glpk(lines: Lines) -> Listing:
    """Read the report of `glpsol -o`."""
    if not (count := _GLPK_COUNT.match(lines.skip_to("Columns:"))):
        raise InputError("expected the number of columns after 'Columns:'.")
    status = lines.skip_to("Status:").removeprefix("Status:").strip()
    if status not in _GLPK_SOLVED:
        raise no_decision(status)
    sense = _glpk_sense(lines.skip_to("Objective:"))
    lines.skip_to("No. Column name")
    lines.skip_to("---")
    values: dict[str, float] = {}
    for place in range(1, int(count[1]) + 1):
        line = lines.take(f"all {count[1]} columns are listed")
        number, _, entry = line.partition(" ")
        if number != str(place):
            raise InputError(f"expected column {place}, but found {quoted(line)}.")
        add_value(values, *_glpk_entry(entry, lines))
    lines.take("its end")
    return Listing(values, omits_zeros=False, has_six_digits=True, sense=sense)


def _glpk_entry(entry: str, lines: Lines) -> tuple[str, str]:
    """Return a name and its value, which is on the next line if the name is long."""
    if lines.is_next_indented_by(_GLPK_NAME_BYTES):
        name, rest = entry, lines.take("the value")
    else:
        name = entry.encode()[:_GLPK_NAME_BYTES].decode(errors="ignore")
        rest = entry[len(name) :]
    return name.strip(), next((word for word in rest.split() if word not in _GLPK_MARKS), "")


def glpk_raw(lines: Lines) -> Listing:
    """Read the file of `glpsol -w`, which has positions and no names."""
    sense = None
    while (line := lines.take("its status")).startswith("c"):
        if line.startswith("c Objective:"):
            sense = _glpk_sense(line)
    if not (header := _GLPK_RAW_HEADER.match(line)):
        raise InputError(f"expected a line such as 's mip 2 3 o 7', but found {quoted(line)}.")
    if header[3] not in "of":
        raise no_decision(line)
    # A simplex solve puts the status in the basis before the value.
    place = 3 if header[1] == "bas" else 2
    values: dict[str, float] = {}
    while not (line := lines.take("'e o f'")).startswith("e"):
        fields = line.split()
        if fields[0] == "j":
            if len(fields) <= place or fields[1] != str(len(values) + 1):
                raise InputError(f"expected column {len(values) + 1}, but found {quoted(line)}.")
            add_value(values, f"x{len(values)}", fields[place])
    if len(values) != int(header[2]):
        raise InputError(f"{len(values)} columns are listed, and not the stated {header[2]}.")
    return Listing(values, omits_zeros=False, numbered_by="GLPK", sense=sense)


def _glpk_sense(objective: str) -> Sense:
    return "max" if objective.endswith("(MAXimum)") else "min"


def lp_solve(lines: Lines) -> Listing:
    """Read the last list of variables, since each improvement may have been printed before it."""
    values: dict[str, float] | None = None
    is_listing = False
    for line in lines:
        if line.startswith(_LP_SOLVE_HEADINGS):
            check_status(line)
            if is_listing := line.startswith(_LP_SOLVE_VALUES):
                values = {}
        elif is_listing and values is not None:
            add_value(values, *split_fields(line, "name", "value"))
    if not values:
        raise InputError("lp_solve printed no variables. Run it with -S3.")
    return Listing(values, omits_zeros=0 not in values.values(), has_six_digits=True)
