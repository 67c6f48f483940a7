"""What one cell says, whichever kind of table it came from."""

import re
import unicodedata
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import numpy as np

from obverse.formats.files import composed, quoted

# Stands in a workbook for a formula whose value was never stored.
UNCALCULATED = "#UNCALCULATED!"

_YES = ("yes", "y", "true", "t", "x", "ja", "wahr", "oui", "vrai", "verdadero")
_NO = ("no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso")
_FLAGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_ZERO_OR_ONE = re.compile(r"[01](?:[.,]0+)?")
_MISSING_TYPES = ("NoneType", "NAType", "NaTType")
_MISSING_WORDS = frozenset({"NaN", "nan", "n/a", "N/A", "NULL", "null", "<NA>", r"\N"})
# As spreadsheets write them in several languages, such as #N/A, #NV and #DIV/0!.
_ERROR = re.compile(r"#(?:N/[ABD]|NV|GETTING_DATA|[¡¿]?[A-ZÀ-Ý][A-ZÀ-Ý/0_.]+[!?])|Err:\d{3}|###+")
# A whole number as it is saved from a column of floats.
_IDLE_POINT = re.compile(r"\A(-?\d+)\.00?\Z")
# How a spreadsheet exports a number of twelve digits or more.
_SHORTENED = re.compile(r"-?\d(?:[.,]\d+)?[eE]\+(?:1[1-9]|[2-9]\d)")
# From here on, a float stands for more than one whole number.
_ROUNDED = 2**53


class Stored(str):
    """The text of a cell that was stored as a number, so that its point is never in doubt."""

    __slots__ = ()


def as_text(cell: Any) -> str:
    """Return a stored value as a person would type it. A missing one is blank."""
    if isinstance(cell, str):
        return composed(cell.strip())
    if isinstance(cell, Decimal) and cell.is_finite() and cell == cell.to_integral_value():
        return f"{cell.to_integral_value():f}"
    if isinstance(cell, float | np.floating | Decimal):
        return "" if cell != cell else Stored(str(cell).removesuffix(".0"))
    if isinstance(cell, list | tuple | np.ndarray):
        # A hole in a list must not close up unseen.
        return " ".join(as_text(item) or "NULL" for item in cell)
    if type(cell).__name__ in _MISSING_TYPES:
        return ""
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell).strip()


def as_identifier(text: str) -> str:
    """Return the form in which names are compared, which is the same for 7 and 7.0."""
    return without_idle_point(text if text.isascii() else unicodedata.normalize("NFKC", text))


def without_idle_point(text: str) -> str:
    return _IDLE_POINT.sub(r"\1", text) if ".0" in text else text


def as_flag(text: str) -> bool | None:
    """Read a yes or a no, in words or as 1 or 0."""
    return text[0] == "1" if _ZERO_OR_ONE.fullmatch(text) else _FLAGS.get(text.casefold())


def is_missing(text: str) -> bool:
    """Tell whether a cell is blank, or is what programs write in place of a value."""
    return not text or text in _MISSING_WORDS or bool(_ERROR.fullmatch(text))


def first_error(texts: list[str]) -> tuple[int, str] | None:
    """Return the place of the first of a spreadsheet's errors, and why it cannot be read."""
    joined = "\n".join(texts)
    if "#" in joined or "Err:" in joined:
        for place, text in enumerate(texts):
            if text == UNCALCULATED:
                return place, "a formula has no value yet. Open the workbook and save it."
            if _ERROR.fullmatch(text):
                return place, _missing(text)
    return None


def first_non_name(texts: list[str]) -> tuple[int, str] | None:
    """Return the place of the first text that cannot tell things apart, and the reason."""
    may_be_rounded = "+" in "".join(texts) or Stored in set(map(type, texts))
    if not may_be_rounded and _MISSING_WORDS.isdisjoint(texts):
        return None
    for place, text in enumerate(texts):
        if text in _MISSING_WORDS:
            return place, _missing(text)
        if _SHORTENED.fullmatch(text) or (type(text) is Stored and abs(float(text)) >= _ROUNDED):
            return place, f"{quoted(text)} has lost its last digits. Store long ids as text."
    return None


def _missing(text: str) -> str:
    return f"{quoted(text)} stands for a missing value."
