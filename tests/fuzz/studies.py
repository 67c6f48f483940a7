"""Small MILP studies with awkward numbers, and their verdicts checked by enumeration in fractions.

Every number is a fraction first, and Obverse is given the nearest float.
"""

import itertools
import random
from dataclasses import dataclass
from fractions import Fraction as Q

import numpy as np
from enumeration import solvable

import obverse as ov

SOLVERS = (None, "dense", "highs", "scip", "gurobi")
KINDS = ("plain", "rounded", "scaled", "constant", "large", "tiny", "big_m", "fine", "all")
# How far out a row may be: as a share of its terms, to be kept but for rounding, surely or perhaps.
SURELY, PERHAPS = Q(1, 10**13), Q(3, 10**10)
TOLERANCE = Q(1, 10**6)


@dataclass
class Model:
    """The first `whole` variables are integers. Each row is (coefficients, limit, is_equation)."""

    rows: list
    bounds: list
    whole: int
    features: list

    def milp(self):
        limits = [float(limit) for _, limit, _ in self.rows]
        return ov.Milp(
            np.array([row for row, _, _ in self.rows], float),
            np.where([equal for _, _, equal in self.rows], limits, -np.inf),
            limits,
            *np.array(self.bounds, float).T,
            np.arange(len(self.bounds)) < self.whole,
            np.array(self.features, float),
        )

    def vertices(self):
        """Return each extreme plan, with 0 if it is surely feasible, 1 if perhaps, else 2."""
        found = []
        rows = [(row, limit) for row, limit, _ in self.rows]
        rows += [([-a for a in row], -limit) for row, limit, equal in self.rows if equal]
        sizes = [min(1, 100 * max(map(abs, row[: self.whole]))) for row, _ in rows]
        ranges = (range(int(low), int(high) + 1) for low, high in self.bounds[: self.whole])
        for z in itertools.product(*ranges):
            terms = [[a * v for a, v in zip(row, z, strict=False) if v] for row, _ in rows]
            room = [limit - sum(each) for (_, limit), each in zip(rows, terms, strict=True)]
            if points := self._corners(rows, room):
                found += [((*z, *y), 0) for y in points]
                continue
            widest = [r + TOLERANCE * size for r, size in zip(room, sizes, strict=True)]
            if not (points := self._corners(rows, widest)):
                continue
            level = 2
            for finer, share in ((1, PERHAPS), (0, SURELY)):
                slack = [share * (sum(map(abs, each)) + 1) for each in terms]
                near = [min(w, r + s) for w, r, s in zip(widest, room, slack, strict=True)]
                if closer := self._corners(rows, near):
                    level, points = finer, closer
            found += [((*z, *y), level) for y in points]
        return found

    def _corners(self, rows, room):
        """Return the vertices of the continuous variables, of which there are at most two."""
        box = self.bounds[self.whole :]
        limits = [(row[self.whole :], r) for (row, _), r in zip(rows, room, strict=True)]
        if any(r < 0 and not any(a) for a, r in limits):
            return []
        limits = [(a, r) for a, r in limits if any(a)]
        for j, (low, high) in enumerate(box):
            axis = [int(i == j) for i in range(len(box))]
            limits += [(axis, high), ([-a for a in axis], -low)]
        if len(box) < 2:
            points = {(Q(r) / a[0],) for a, r in limits} if box else {()}
        else:
            points = {
                ((r * b[1] - s * a[1]) / Q(det), (s * a[0] - r * b[0]) / Q(det))
                for (a, r), (b, s) in itertools.combinations(limits, 2)
                if (det := a[0] * b[1] - a[1] * b[0])
            }
        return sorted(y for y in points if all(dot(a, y) <= r for a, r in limits))

    def features_of(self, x):
        return tuple(dot(row, x) for row in self.features)


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True) if a and b)


def rounded(value, digits):
    return Q(f"{float(value):.{digits}g}")


def draw_model(rng, kinds, d, units):
    whole, loose = rng.randint(2, 4), rng.choice([0, 0, 1, 1, 2])
    loose = max(loose, bool(kinds & {"tiny", "big_m"}))
    whole = min(whole, 5 - loose)
    n = whole + loose
    bounds = [(0, rng.choice([1, 1, 2])) for _ in range(whole)]
    bounds += [(0, rng.randint(1, 4)) for _ in range(loose)]
    inside = [rng.randint(*ends) for ends in bounds]
    rows = []
    for _ in range(rng.randint(1, 3)):
        below = rng.choice([3, 3, 6, 7, 9]) if "rounded" in kinds else 1
        row = [Q(rng.randint(-2, 6), below) for _ in range(n)]
        row[0] = row[0] or Q(1, below)
        equal = rng.random() < 0.15
        limit = dot(row, inside) + (not equal) * Q(rng.choice([0, 0, 1, 2]), below)
        if "rounded" in kinds:
            digits = rng.choice([5, 6, 6, 7, 7, 7, 8, 9, 10, 12, 17])
            row, limit = [rounded(a, digits) for a in row], rounded(limit, digits)
        rows.append((row, limit, equal))
    features = [[Q(rng.randint(-9, 9)) for _ in range(n)] for _ in range(d)]
    if "fine" in kinds:
        digits = rng.randint(3, 8)
        features = [[rounded(a / 3, digits) for a in row] for row in features]
    model = Model(rows, bounds, whole, features)
    for kind in sorted(kinds & TWISTS.keys(), key=list(TWISTS).index):
        TWISTS[kind](rng, model)
    model.features = [
        [a * unit for a in row] for row, unit in zip(model.features, units, strict=True)
    ]
    return model


def link_by_big_m(rng, model):
    row = [Q(0)] * len(model.bounds)
    row[0], row[-1] = -(Q(10) ** rng.randint(3, 9)), Q(1)
    model.rows.append((row, Q(0), False))


def add_constant(rng, model):
    """Add a large term that no decision changes: fixed by its bounds, a row or an equation."""
    size, way = Q(10) ** rng.randint(7, 13), rng.choice(["bounds", "row", "equation"])
    count = 1 + (way == "equation")
    for row, _, _ in model.rows:
        row[:0] = [Q(0)] * count
    for row in model.features:
        row[:0] = [size + rng.randint(0, 5) for _ in range(count)]
    model.bounds[:0] = [(int(way == "bounds"), 1)] * count
    model.whole += count
    if way != "bounds":
        row = [Q(-1)] * count + [Q(0)] * (len(model.bounds) - count)
        model.rows.append((row, Q(-1), way == "equation"))


def add_large_terms(rng, model):
    size, row = Q(10) ** rng.randint(5, 12), rng.choice(model.features)
    for j in rng.sample(range(model.whole), rng.randint(1, model.whole)):
        row[j] += rng.choice([size, size, -size])


def scale_variable(model, j, unit):
    for row in (*(row for row, _, _ in model.rows), *model.features):
        row[j] *= unit
    model.bounds[j] = tuple(end / unit for end in model.bounds[j])


def count_in_tiny_units(rng, model):
    scale_variable(model, -1, Q(1, 10 ** rng.randint(8, 11)))


def scale_all(rng, model):
    for j in range(model.whole, len(model.bounds)):
        scale_variable(model, j, Q(10) ** rng.randint(-6, 6))
    factors = [Q(10) ** rng.randint(-9, 5) for _ in model.rows]
    model.rows = [
        ([a * factor for a in row], limit * factor, equal)
        for (row, limit, equal), factor in zip(model.rows, factors, strict=True)
    ]


TWISTS = {
    "big_m": link_by_big_m,
    "large": add_large_terms,
    "constant": add_constant,
    "tiny": count_in_tiny_units,
    "scaled": scale_all,
}


def draw_study(seed):
    """Return the kind, the options of the fit, and each case's model, vertices and decision."""
    rng = random.Random(seed)
    kind = KINDS[seed // len(SOLVERS) % len(KINDS)]
    kinds = (
        set(rng.sample(["rounded", "scaled", "constant", "fine"], 2)) if kind == "all" else {kind}
    )
    d, count, cases = rng.randint(1, 3), rng.randint(1, 3), []
    units = [Q(10) ** (rng.randint(-6, 6) * ("scaled" in kinds)) for _ in range(d)]
    planted = [Q(rng.choice([-1, 1]) * rng.randint(10, 999), 100) / unit for unit in units]
    while len(cases) < count:
        model = draw_model(rng, kinds, d, units)
        vertices, loosest = model.vertices(), rng.choice([0, 2])
        # The continuous part of a marginal plan has no one right value, so it is never observed.
        loosest *= model.whole == len(model.bounds)
        if plans := [vertex for vertex in vertices if vertex[1] <= loosest]:
            best = min(plans, key=lambda vertex: dot(planted, model.features_of(vertex[0])))
            cases.append((model, vertices, rng.choice(plans) if rng.random() < 0.15 else best))
    fixed = {"f0": float(planted[0])} if rng.random() < 0.4 else {}
    options = {"fixed": fixed, "solver": SOLVERS[seed % len(SOLVERS)], "seed": seed, "workers": 1}
    return kind, options, cases


def check_study(seed):
    """Fit one study, hold it to what its verdict promises, and return its kind and that verdict."""
    kind, options, cases = draw_study(seed)
    study = [ov.Observation(model.milp(), np.array(x, float)) for model, _, (x, _) in cases]
    fit = ov.fit(study, **options)
    theta, cuts = [Q(weight) for weight in fit.theta], []
    for case, observation, (model, vertices, (x, level)) in zip(
        fit.cases, study, cases, strict=True
    ):
        own = model.features_of(x)
        changes = [
            (tuple(a - b for a, b in zip(model.features_of(y), own, strict=True)), grade, y)
            for y, grade in vertices
        ]
        cuts += [change for change, grade, _ in changes if grade < 2 and any(change)]
        least = min(dot(theta, change) for change, _, _ in changes)
        if case.status == "beaten":
            assert least < 0
        if case.status in ("reproduced", "tied"):
            assert level < 2 and case.solver == (options["solver"] or case.solver)
            for change, grade, y in changes:
                sign = _standing(model, theta, change, x, y, grade)
                assert sign is None or sign > 0 or (sign == 0 and case.status == "tied")
        if fit.verdict == "exact":
            predicted = fit.predict(observation.problem)
            assert predicted.proved
            plan = [Q(value) for value in predicted.decision]
            change = [a - b for a, b in zip(model.features_of(plan), own, strict=True)]
            assert _standing(model, theta, change, x, plan, 0) is None
    if fit.verdict == "exact":
        assert set(fit.cases.statuses) == {"reproduced"} and ov.verify(fit, workers=1).passed
    elif fit.verdict != "stopped":
        assert not _some_weights_are_exact(fit, cuts)
    return kind, fit.verdict


def _standing(model, theta, change, x, y, grade):
    """Return None if a plan has the observed features, and else the sign of its extra cost."""
    moved = [j for j in range(model.whole, len(x)) if x[j] != y[j] or grade]
    # An observed continuous value stands for any that has the same first six digits.
    blur = [
        sum(abs(row[j]) * model.bounds[j][1] for j in moved) * Q(3, 10**5) for row in model.features
    ]
    sizes = [min((abs(a) for a in row if a), default=0) for row in model.features]
    excess, terms = dot(theta, change), dot(map(abs, theta), map(abs, change))
    if all(abs(by) <= most for by, most in zip(change, blur, strict=True)):
        return None
    is_slight = abs(excess) <= dot(map(abs, theta), sizes) * Q(1, 10**7)
    if is_slight and all(abs(by) <= size / 10**4 for by, size in zip(change, sizes, strict=True)):
        return None
    doubt = terms / 10**13 + bool(grade) * dot(map(abs, theta), blur)
    return 1 if grade and abs(excess) <= doubt else (excess > doubt) - (excess < -doubt * 10**7)


def _some_weights_are_exact(fit, cuts):
    """Decide it by elimination, where each cut must be met by more than floats can blur."""
    d = len(fit.theta)
    rules = [
        (tuple(Q(np.sign(value)) * (j == 0) for j in range(d)), True)
        for value in fit.record.allowed.fixed.values()
    ]
    # The cuts nearest to the fit's own are usually enough, and elimination is slow on them all.
    table = np.array(cuts, float)
    scale = np.abs(table).max(axis=0).clip(1e-300)
    near = {
        cuts[np.abs((table - row) / scale).sum(axis=1).argmin()] for row in fit.record.rivals.change
    }
    return all(
        any(
            solvable(rules + [(_shaded(cut, signs), True) for cut in part] + _orthant(signs))
            for signs in itertools.product((1, -1), repeat=d)
        )
        for part in (near, set(cuts))
    )


def _shaded(cut, signs):
    return tuple(a - sign * abs(a) / 10**9 for a, sign in zip(cut, signs, strict=True))


def _orthant(signs):
    return [
        (tuple(Q(sign * (i == j)) for j in range(len(signs))), False)
        for i, sign in enumerate(signs)
    ]
