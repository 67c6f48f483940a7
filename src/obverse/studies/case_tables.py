"""The tables of a study folder: decisions, and the cases' weights."""

from collections.abc import Collection
from pathlib import Path

from obverse.core.errors import did_you_mean
from obverse.formats.files import LineError, quoted
from obverse.formats.solutions.solution import Solution
from obverse.formats.tables.cells import as_identifier
from obverse.formats.tables.table import Table, read_table


def read_decision_table(path: Path) -> Solution:
    """Read one case's `variable,value`."""
    table = read_table(path, ("variable", "value"))
    return _solutions(table, [""] * len(table.lines))[""]


def read_decisions(path: Path, cases: Collection[str]) -> dict[str, Solution]:
    """Read `case,variable,value`, in any order of rows."""
    table = read_table(path, ("case", "variable", "value"))
    return _solutions(table, _known_cases(table, cases))


def read_case_weights(path: Path, cases: Collection[str]) -> dict[str, float]:
    """Read `case,weight`."""
    table = read_table(path, ("case", "weight"))
    table.filled("weight")
    weights: dict[str, float] = {}
    rows = zip(table.lines, _known_cases(table, cases), table.numbers("weight"), strict=True)
    for line, case, weight in rows:
        if case in weights:
            raise LineError(path, line, f"the case {quoted(case)} is listed twice.")
        if weight is None or weight <= 0:
            raise LineError(path, line, f"a case's weight must be above 0, not {weight:g}.")
        weights[case] = weight
    return weights


def _known_cases(table: Table, cases: Collection[str]) -> list[str]:
    """Return each row's case, spelt as in the name of its model's file."""
    known = {as_identifier(case): case for case in cases} | {case: case for case in cases}
    labels, names = table.labels("case"), []
    for code, text in enumerate(labels.texts):
        if (name := known.get(text, known.get(as_identifier(text)))) is None:
            cause = f"the case {quoted(text)} has no model.{did_you_mean(text, list(cases))}"
            raise table.error(labels.first_row(code), cause)
        names.append(name)
    return [names[code] for code in labels.codes.tolist()]


def _solutions(table: Table, cases: list[str]) -> dict[str, Solution]:
    found = {case: Solution(table.path, {}, True, by_hand=True) for case in dict.fromkeys(cases)}
    rows = zip(table.lines, cases, table.filled("variable"), table.numbers("value"), strict=True)
    for line, case, name, value in rows:
        solution = found[case]
        if name in solution.values or name in solution.blanks:
            raise LineError(table.path, line, f"the variable {quoted(name)} is listed twice.")
        if value is None:
            solution.blanks[name] = line
        else:
            solution.values[name] = value
    return found
