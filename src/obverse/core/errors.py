"""Refusals of what the user gave, and warnings about it."""

import contextlib
import warnings
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

# A warning points at the user's own line, past these.
_NOT_THE_USERS = (str(Path(__file__).parents[1]), contextlib.__file__.removesuffix(".py"))


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the place and the cause."""


def warn(note: str) -> None:
    warnings.warn(note, skip_file_prefixes=_NOT_THE_USERS)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return a hint such as " Did you mean 'cost'?", or nothing when no name is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[close[0]]}'?" if close else ""


def place_of(name: str, names: Sequence[str], kind: str) -> int:
    """Return where one of a fit's features or cases stands."""
    if name not in names:
        raise InputError(f"The fit has no {kind} '{name}'.{did_you_mean(str(name), names)}")
    return names.index(name)
