"""`features.csv`: rules that say which variables count toward which feature."""

from dataclasses import dataclass, field

from obverse.formats.files import FilePath, as_path
from obverse.formats.tables.table import read_table


@dataclass(frozen=True, slots=True)
class FeatureRule:
    """Each variable that matches `variable` adds `coefficient` times its value to `feature`.

    A `*` in `variable` matches any text. A coefficient of None is the variable's own in the
    model's objective. A rule with a `case` applies to that case alone. `origin` is the file and
    line that the rule came from, for messages.
    """

    feature: str
    variable: str
    coefficient: float | None
    case: str | None = None
    origin: str | None = field(default=None, compare=False, repr=False)


def read_rules(path: FilePath) -> tuple[FeatureRule, ...]:
    """Read a table with the columns `feature`, `variable`, `coefficient` and perhaps `case`."""
    table = read_table(as_path(path), ("feature", "variable", "coefficient"), ("case",))
    features, variables, cases = (table.columns[name] for name in ("feature", "variable", "case"))
    for row, (feature, variable) in enumerate(zip(features, variables, strict=True)):
        if not feature or not variable:
            blank = "variable" if feature else "feature"
            raise table.error(row, f"the {blank} is blank.")
        if "\n" in feature or "\n" in variable:
            raise table.error(row, "a name runs over several lines. Close its quote.")
        if table.separator == "," and is_split(variable):
            cause = f"the name '{variable}' stops at a comma. Put it in double quotes."
            raise table.error(row, cause)
    source = str(table.path)
    rows = zip(features, variables, table.numbers("coefficient"), cases, table.lines, strict=True)
    return tuple(
        FeatureRule(feature, variable, coefficient, case or None, f"{source}, line {line}")
        for feature, variable, coefficient, case, line in rows
    )


def is_split(variable: str) -> bool:
    """Tell whether this is the first half of a name such as `x[0,1]`."""
    return "[" in variable and "]" not in variable and "*" not in variable
