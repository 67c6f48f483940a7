"""Linear rules on the weights, as users write them: "overtime >= 2 * travel"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from obverse.core.arrays import Matrix, Vector
from obverse.core.errors import InputError, did_you_mean

MAX_RULES = 1_000

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_RELATIONS = {
    **dict.fromkeys((">=", "=>", "\N{GREATER-THAN OR EQUAL TO}", ">"), (1,)),
    **dict.fromkeys(("<=", "=<", "\N{LESS-THAN OR EQUAL TO}", "<"), (-1,)),
    **dict.fromkeys(("==", "="), (1, -1)),
}
# A token's kind and its text.
_Token = tuple[str, str]


@dataclass(frozen=True)
class WeightRules:
    """Each row says that `rows @ theta >= bounds`. `source` is the number of its rule."""

    rows: Matrix
    bounds: Vector
    strict: Vector
    source: Vector

    @classmethod
    def parse(cls, rules: Sequence[str], names: Sequence[str]) -> WeightRules:
        found = []
        pattern = _pattern(names) if rules else None
        for number, rule in enumerate(rules):
            assert pattern is not None
            try:
                found += [(*row, number) for row in _inequalities(rule, pattern, names)]
            except InputError as error:
                raise InputError(f"In the rule '{rule}': {error}") from None
        table = np.reshape(found, (-1, len(names) + 3))
        return cls(table[:, :-3], -table[:, -3], table[:, -2], table[:, -1])


def _pattern(names: Sequence[str]) -> re.Pattern[str]:
    """Names may hold any character, so the known ones are matched, the longest first."""
    known = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    relations = "|".join(sorted(_RELATIONS, key=len, reverse=True))
    return re.compile(
        rf"(?P<number>{_NUMBER}(?![\w.]))|(?P<name>(?:{known})(?!\w))|(?P<factor>{_NUMBER})"
        rf"|(?P<relation>{relations})|(?P<operator>[-+*/])|(?P<other>[^\s<>=+*/-]+)"
    )


def _inequalities(rule: str, pattern: re.Pattern[str], names: Sequence[str]) -> list[list[float]]:
    """Return rows of coefficients, then a constant, whose sum is at least 0, then 1 if strictly."""
    sides: list[list[_Token]] = [[]]
    relations = []
    for match in pattern.finditer(rule):
        kind, text = str(match.lastgroup), match.group()
        if kind == "other":
            raise InputError(f"'{text}' is not a feature.{did_you_mean(text, names)}")
        if kind == "relation":
            relations.append(text)
            sides.append([])
        else:
            sides[-1].append(("number" if kind == "factor" else kind, text))
    if not relations:
        raise InputError("there is no >=, <= or =.")
    rows = []
    sums = [_sum(side, names) for side in sides]
    for relation, (left, right) in zip(relations, pairwise(sums), strict=True):
        if not np.isfinite([left, right]).all() or np.abs([left, right]).max() > 1e100:
            raise InputError("a number is beyond 1e100 in size.")
        if not (left - right)[:-1].any():
            raise InputError("no weight is left to compare.")
        rows += [[*way * (left - right), relation in "<>"] for way in _RELATIONS[relation]]
    return rows


def _sum(tokens: list[_Token], names: Sequence[str]) -> Vector:
    """Return each feature's coefficient, and then the constant."""
    total = np.zeros(len(names) + 1)
    factor, place, last = 1.0, len(names), "+"
    for kind, text in [*tokens, ("operator", "+")]:
        if kind == "operator":
            if last not in ("number", "name") and text in "*/":
                raise InputError(f"'{text}' has nothing before it.")
            if last in ("number", "name") and text in "+-":
                total[place] += factor
                factor, place = 1.0, len(names)
            factor *= -1 if text == "-" else 1
            last = "/" if last == "/" else text
            continue
        if kind == "name" and (place < len(names) or last == "/"):
            raise InputError("it must be linear. Write a / b >= 2 as a >= 2 * b.")
        if kind == "number" and last in ("number", "name"):
            raise InputError(f"there is no sign before {text}.")
        if kind == "name":
            place = names.index(text)
        elif last == "/" and not float(text):
            raise InputError("it divides by 0.")
        else:
            factor *= 1 / float(text) if last == "/" else float(text)
        last = kind
    if not tokens or tokens[-1][0] == "operator":
        raise InputError("a side is empty, or ends in a sign.")
    return total
