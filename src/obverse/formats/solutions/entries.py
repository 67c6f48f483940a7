"""What the readers of solution files share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.formats.files import quoted
from obverse.formats.numbers import parse_number

_FAILED = re.compile(r"\binfeas(?:ible)?\b|\bunbounded\b|\bno (?:integer )?solution", re.I)


@dataclass(frozen=True)
class Listing:
    """What a file holds, in the fields that a `Solution` has too."""

    values: dict[str, float]
    omits_zeros: bool
    by_hand: bool = False
    omits_continuous: bool = False
    has_six_digits: bool = False
    numbered_by: str | None = None
    sense: Sense | None = None


class Lines(Iterator[str]):
    """The lines that are not blank, stripped. `number` is that of the latest one taken."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._numbered = enumerate(self._lines, 1)
        self.number = 1

    def __next__(self) -> str:
        for number, line in self._numbered:
            if content := line.strip():
                self.number = number
                return content
        raise StopIteration

    def is_next_indented_by(self, width: int) -> bool:
        return "".join(self._lines[self.number : self.number + 1]).startswith(" " * width)

    def take(self, wanted: str) -> str:
        line = next(self, None)
        if line is None:
            raise InputError(f"the file is cut short before {wanted}.")
        return line

    def skip_to(self, start: str) -> str:
        while not (line := self.take(f"'{start}'")).startswith(start):
            pass
        return line


def split_fields(line: str, *shape: str) -> list[str]:
    """Split a line from the right, since only its first field, a name, may contain spaces."""
    fields = line.rsplit(None, len(shape) - 1)
    if len(fields) != len(shape):
        raise InputError(f"expected '{' '.join(shape)}', but found {quoted(line)}.")
    return fields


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
