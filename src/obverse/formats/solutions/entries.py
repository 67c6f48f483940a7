"""What the readers of solution files share."""

import re

from obverse.core.errors import InputError
from obverse.formats.files import quoted
from obverse.formats.numbers import parse_number

# Values by name, and whether the format leaves out zeros.
Listing = tuple[dict[str, float], bool]

_FAILED = re.compile(r"\binfeas(?:ible)?\b|\bunbounded\b|\bno (?:integer )?solution", re.I)


def check_status(status: str) -> None:
    """Refuse a solver's status that means its values are no decision."""
    if _FAILED.search(status):
        raise no_decision(status)


def no_decision(status: str) -> InputError:
    return InputError(f"the file holds no decision: it says {quoted(status)}.")


def add_value(values: dict[str, float], name: str, text: str) -> None:
    if name in values:
        raise InputError(f"the variable {quoted(name)} is listed twice.")
    try:
        values[name] = parse_number(text)
    except InputError as error:
        raise InputError(f"for {quoted(name)}, {error}") from None
