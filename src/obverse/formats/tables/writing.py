"""Writing CSV in which a spreadsheet takes no name for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from obverse.formats.tables.notation import is_number

_FORMULA_MARKS = ("=", "+", "-", "@")
# Some spreadsheets split at semicolons or spaces too, which could start a cell with a formula.
_MARK_AFTER_BREAK = re.compile(r"[;\s][=+\-@]")


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    guarded = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        (guarded if _MARK_AFTER_BREAK.search(",".join(row)) else plain).writerow(row)
    return text.getvalue()


def as_inert(name: str) -> str:
    """Pad a name that a spreadsheet would run. Tables are read without their padding."""
    return f" {name}" if name.startswith(_FORMULA_MARKS) and not is_number(name) else name
