"""The pool: every rival found so far, from all the cases."""

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.rivals import Rivals


class Pool:
    """Keeps each case's distinct rivals, and how much they change each feature."""

    def __init__(self, n_features: int) -> None:
        self._tables = [Rivals.none(n_features)]
        self._seen: set[tuple[int, int]] = set()
        self._cuts: set[int] = set()
        self._squares = np.zeros(n_features)
        self._counts = np.zeros(n_features)
        # For each rival, whether it is the first to make its cut.
        self._firsts: list[bool] = []

    def __len__(self) -> int:
        return len(self._seen)

    def add(self, rivals: Rivals) -> Rivals:
        """Keep those of the rivals that are new, and return those that are new as cuts too."""
        new, first = np.zeros((2, len(rivals)), bool)
        cuts = map(hash, map(bytes, rivals.change + 0.0))
        for row, (case, cut) in enumerate(zip(rivals.case.tolist(), cuts, strict=True)):
            new[row], first[row] = (case, cut) not in self._seen, cut not in self._cuts
            self._seen.add((case, cut))
            self._cuts.add(cut)
        kept = rivals if new.all() else rivals[new]
        if len(kept):
            self._tables.append(kept)
            self._firsts += first[new].tolist()
            self._squares += np.square(kept.change).sum(axis=0)
            self._counts += np.count_nonzero(kept.change, axis=0)
        return rivals if first.all() else rivals[first]

    @property
    def rivals(self) -> Rivals:
        self._tables = [Rivals.join(self._tables)]
        return self._tables[0]

    @property
    def cuts(self) -> Rivals:
        """The rivals, less those that repeat another case's change."""
        return self.rivals if all(self._firsts) else self.rivals[np.array(self._firsts)]

    def sizes(self, guess: Vector) -> Vector:
        """Return the typical change in each feature, or `guess` for one that no rival changes."""
        typical = np.sqrt(self._squares / np.maximum(self._counts, 1))
        return np.where(self._counts > 0, typical, guess)

    def influence(self, theta: Vector) -> Vector:
        """Return how much of the objective's differences each weighted feature makes."""
        return np.abs(theta) * np.sqrt(self._squares)
