"""Keeping a user's names as text on a terminal."""

import re
from collections.abc import Callable
from functools import wraps

# Control codes but for the newline, and the marks that reorder the rest of a line.
_CODES = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out each character that a terminal would obey, as Python does."""
    return _CODES.sub(lambda code: repr(code[0])[1:-1], text)


def as_text[Result](describe: Callable[[Result], str]) -> Callable[[Result], str]:
    """Make a `__repr__` printable."""
    return wraps(describe)(lambda result: printable(describe(result)))
