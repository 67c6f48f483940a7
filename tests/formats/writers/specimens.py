"""Small models with everything that writers treat specially, each with one known optimum."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Variable:
    """No two variables of a specimen have one `cost`, so it identifies one that was renamed."""

    name: str
    lower: float
    upper: float
    integer: bool
    cost: float
    best: float


@dataclass(frozen=True)
class Row:
    name: str
    lower: float
    terms: dict[int, float]
    upper: float


@dataclass(frozen=True)
class Specimen:
    variables: list[Variable]
    rows: list[Row]
    maximise: bool
    constant: float = 0.0


def every_bound(maximise):
    """Each variable is pushed up to its own bound, or else to that of a row."""
    sign = 1 if maximise else -1
    bounds = [(0, inf), (0, 1), (0, 4), (2, inf), (-3, inf), (-3, 4), (-5, -2), (-5, 0), (3, 3)]
    bounds += [(0, 0), (1, 1), (-inf, inf), (-inf, 4), (-inf, 0), (-inf, -2)]
    variables, rows = [], []
    for integer in (False, True):
        for lower, upper in bounds:
            place = len(variables)
            best = min(upper, 7 if integer else 7.5)
            name = f"{'n' if integer else 'v'}_{place}"
            variables.append(Variable(name, lower, upper, integer, sign * (place + 1.5), best))
            if upper == inf:
                rows.append(Row(f"cap_{place}", -inf, {place: 2}, 15))
    rows += [
        Row("ranged", -4, {0: 1, 2: -0.125}, 20),
        Row("least", -1.5, {1: 1, 15: 3}, inf),
        Row("equal", 2, {8: 1, 16: -1}, 2),
    ]
    variables += [
        Variable("unused", 0, inf, False, 0, 0),
        Variable("unused_2", 2, 2, False, 0, 2),
        Variable("unused_3", 0, 3, True, 0, 0),
    ]
    return Specimen(variables, rows, maximise, constant=100)


def named(*names):
    """Each name is an integer, between two ordinary variables."""
    listed = ["first", *names, "last"]
    variables = [
        Variable(name, 0, place + 2, 0 < place <= len(names), -1.5 - place, place + 2)
        for place, name in enumerate(listed)
    ]
    return Specimen(variables, [Row("all", 1, dict.fromkeys(range(len(listed)), 1), inf)], False)


def with_a_free_row():
    plain = named("middle")
    return Specimen(plain.variables, [*plain.rows, Row("tally", -inf, {0: 1, 1: 9}, inf)], False)


SPECIMENS = {
    "minimise": every_bound(maximise=False),
    "maximise": every_bound(maximise=True),
    "free-row": with_a_free_row(),
    "brackets": named("x[0,1]", "x[a-b]", "y(2)", "a_name_of_more_than_sixteen_letters"),
    "hyphens": named("New-York", "flow(a-b)"),
    "spaces": named("New York", "x[a b]"),
    "accents": named("K\xf6ln", "\xe9t\xe9"),
    "headings": named("bin", "bounds", "st", "gen", "free", "end", "RHS"),
}
