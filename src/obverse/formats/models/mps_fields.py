"""Cutting a line of MPS into fields, where its names hold spaces."""

from collections.abc import Container

from obverse.core.errors import InputError
from obverse.formats.files import quoted

ROW_SECTIONS = ("ROWS", "LAZYCONS", "USERCUTS", "DELAYEDROWS", "MODELCUTS")
# An objective's row may go on with its priority, weight and two tolerances.
RANKED_OBJECTIVE_FIELDS = 6
_MOST_WORDS_IN_A_ROW_NAME = 16


def expected(what: str, fields: list[str]) -> InputError:
    return InputError(f"expected {what}, but found {quoted(' '.join(fields))}.")


def fixed_fields(line: str, section: str) -> list[str]:
    """Cut names at their fixed columns. Numbers, which writers let overflow, end at a space."""
    if section in ROW_SECTIONS:
        kind, name = line[:4].strip(), line[4:].strip()
        if kind == "N" and len(name.split()) >= RANKED_OBJECTIVE_FIELDS - 1:
            return [kind, *name.rsplit(None, RANKED_OBJECTIVE_FIELDS - 2)]
        return [kind, line[4:12].strip() if line[12:14] == "  " else name]
    if line[3:4].strip() or line[12:14].strip() or line[22:24].strip():
        return line.split()
    fields = [line[:3], line[4:12], line[14:22]]
    if line[24:36].strip() and not line[36:39].strip() and line[49:].strip():
        fields += [line[24:36], line[39:47], line[47:]]
    else:
        fields += line[24:].split()
    return [field.strip() for field in fields if field.strip()]


def rejoined_fields(
    words: list[str], section: str, rows: Container[str], columns: Container[str]
) -> list[str]:
    """Join the words of long names, which some writers leave as they are, by those known so far."""
    if section in ROW_SECTIONS:
        return [words[0], " ".join(words[1:])] if words[1:] else words
    if section == "BOUNDS" and len(words) > 3:
        name = " ".join(words[2:])
        return [*words[:2], name] if name in columns else [*words[:2], *name.rsplit(" ", 1)]
    pairs: list[str] = []
    while len(pairs) < 4 and (start := _start_of_last_pair(words, rows)):
        words, pairs = words[:start], [" ".join(words[start:-1]), words[-1], *pairs]
    return [" ".join(words), *pairs] if pairs else words


def _start_of_last_pair(words: list[str], rows: Container[str]) -> int:
    """Return where the name of a row starts that only a number follows, or else 0."""
    starts = range(max(1, len(words) - 1 - _MOST_WORDS_IN_A_ROW_NAME), len(words) - 1)
    return next((start for start in starts if " ".join(words[start:-1]) in rows), 0)
