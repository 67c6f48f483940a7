"""What a page is made from: a fit's record, and all that was worded or solved for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.core.record import FitRecord
from obverse.core.words import listed
from obverse.reporting import summary


@dataclass
class Content:
    """`spans` are the `ranges` in words, and `omitted` says why each missing part is missing.

    Consistent weights have `cuts @ theta >= 0`. These are known in addition to the fit's rivals.
    """

    record: FitRecord
    meaning: str
    work: str
    notes: Sequence[str]
    digits: int
    holdout: str = ""
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    spans: Mapping[str, str] = field(default_factory=dict)
    range_notes: Sequence[str] = ()
    reference: str | None = None
    integers: Mapping[str, int] = field(default_factory=dict)
    integer_notes: Sequence[str] = ()
    importance: Mapping[str, float] = field(default_factory=dict)
    samples: Matrix | None = None
    cuts: Matrix | None = None
    samples_are_tested: bool = True
    omitted: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, record: FitRecord, holdout: object) -> Self:
        """Return what can be said with no solve."""
        notes = [" ".join(summary.local_lines(record)), *summary.estimate_lines(record)]
        if record.unexplained:
            notes.append(
                f"No feature favours the edits in {listed(record.unexplained)}. "
                "What they have in common may be a feature that the model lacks."
            )
        words = summary.meaning_of(record), summary.work_of(record), list(filter(None, notes))
        return cls(record, *words, summary.safe_digits(record), str(holdout or ""))

    @property
    def sizes(self) -> Vector:
        return self.record.scales

    def by_influence(self) -> Indices:
        """Return the features, with those that sway the decisions most first."""
        is_idle = np.isin(self.record.feature_names, self.record.idle)
        return np.lexsort((-np.abs(self.record.theta) * self.sizes, is_idle))
