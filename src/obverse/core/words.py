"""Counts and lists of names, as messages word them."""

from collections.abc import Sequence

_MOST_NAMES = 4


def listed(names: Sequence[str]) -> str:
    """Join the first few names, and say how many more there are."""
    rest = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
