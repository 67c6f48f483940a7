"""The user's rules as limits on the direction of the weights, which is all that decisions show.

A rule with a constant, such as "overtime >= 2", also speaks of their scale. Fixed weights settle
that scale. Without them, a direction is allowed if some scale suits all the rules at once.
"""

import math
from collections.abc import Sequence

import numpy as np

from obverse.core.allowed import Allowed
from obverse.core.arrays import Mask, Matrix, Vector
from obverse.core.errors import InputError
from obverse.core.tolerances import ROUNDOFF
from obverse.core.weight_rules import WeightRules

_MOST_CELLS = 20_000_000


class Rules:
    """`limits @ theta >= 0` holds just where some positive multiple of `theta` keeps the rules."""

    def __init__(self, allowed: Allowed, names: Sequence[str]) -> None:
        self._parsed = parsed = WeightRules.parse(allowed.rules, names)
        self._fixed = np.array([allowed.fixed.get(name, np.nan) for name in names])
        self.mentioned: Mask = np.asarray(parsed.rows.any(axis=0))
        self.set_scale = bool(parsed.bounds.any()) and not any(allowed.fixed.values())
        if allowed.rules:
            self._refuse_contradictions(allowed)
        self.limits = self._without_scale()

    def scale_for(self, theta: Vector, wanted: float) -> float | None:
        """Return the factor nearest to `wanted` under which `theta` keeps the rules, if any."""
        if not self.set_scale:
            return wanted
        values, bounds = self._parsed.rows @ theta, self._parsed.bounds
        if (values[bounds > 0] <= 0).any():
            return None
        least = (bounds[bounds > 0] / values[bounds > 0]).max(initial=0)
        capped = (bounds < 0) & (values < 0)
        return float(
            np.clip(wanted, least, (bounds[capped] / values[capped]).min(initial=math.inf))
        )

    def _without_scale(self) -> Matrix:
        rows, bounds = self._parsed.rows, self._parsed.bounds
        if not self.set_scale:
            unit = np.zeros(len(self._fixed))
            for known in np.flatnonzero(np.nan_to_num(self._fixed))[:1]:
                unit[known] = 1 / self._fixed[known]
            return _difference(rows, np.outer(bounds, unit))
        # Fourier and Motzkin: each floor on the scale must lie under each ceiling.
        floors, ceilings = (rows[side] / bounds[side, None] for side in (bounds > 0, bounds < 0))
        if floors.size * len(ceilings) > _MOST_CELLS:
            raise InputError("With this many bounds on the weights, fix one to set their scale.")
        pairs = _difference(floors[:, None], ceilings).reshape(-1, rows.shape[1])
        return np.vstack([rows[bounds >= 0], pairs])

    def _refuse_contradictions(self, allowed: Allowed) -> None:
        culprits = np.ones(len(allowed.rules), bool)
        if self._can_hold(culprits, allowed.nonnegative):
            return
        for rule in range(len(culprits)):
            culprits[rule] = False
            culprits[rule] = self._can_hold(culprits, allowed.nonnegative)
        quoted = " and ".join(f"'{allowed.rules[int(rule)]}'" for rule in np.flatnonzero(culprits))
        if not self._can_hold(culprits, False, fixed=False):
            raise InputError(f"These rules contradict each other: {quoted}.")
        other = "nonnegative" if self._can_hold(culprits, False) else "the fixed"
        raise InputError(f"With {other} weights, this cannot hold: {quoted}.")

    def _can_hold(self, rules: Mask, nonnegative: bool, fixed: bool = True) -> bool:
        """The last variable scales the constants, which lets a strict rule hold by 1."""
        from scipy.optimize import linprog

        parsed, used = self._parsed, self.mentioned
        kept = rules[parsed.source.astype(int)]
        known = ~np.isnan(self._fixed[used]) & fixed
        rows = parsed.rows[kept][:, used]
        terms = rows[:, known] * self._fixed[used][known]
        constants = _difference(terms.sum(axis=1), parsed.bounds[kept])
        A = np.column_stack([rows[:, ~known], constants])
        for axis in (0, 1):
            A = A / np.abs(A).max(axis, keepdims=True, initial=0).clip(1e-300)
        box = [(0 if nonnegative else None, None)] * (A.shape[1] - 1) + [(1, None)]
        return bool(linprog(np.zeros(len(box)), -A, -parsed.strict[kept], bounds=box).status != 2)


def _difference(a: Matrix, b: Matrix) -> Matrix:
    return np.where(np.abs(a - b) > ROUNDOFF * np.abs(a), a - b, 0.0)
