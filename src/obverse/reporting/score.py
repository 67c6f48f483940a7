"""Scores of predictions, as text."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from obverse.core.words import counted
from obverse.evaluation.score import Accuracy, HeldOut
from obverse.reporting import summary
from obverse.reporting.printable import as_text


@dataclass(frozen=True, repr=False)
class Score(Accuracy):
    """The share of cases `matched`, the share of assignments `changed`, and the mean `errors`.

    The last two leave out the `unsolved` cases, which count as not matched.
    """

    @as_text
    def __repr__(self) -> str:
        return "\n".join([f"On {counted(self.cases, 'case')}:", *_table({"": self})])


@dataclass(frozen=True, repr=False)
class Holdout:
    """The score on some cases of weights that were fitted to the others, and of today's weights."""

    names: tuple[str, ...]
    latest: bool
    learned: Score
    today: Score | None

    @classmethod
    def of(cls, held_out: HeldOut, latest: bool) -> Self:
        today = Score(**vars(held_out.today)) if held_out.today else None
        return cls(held_out.names, latest, Score(**vars(held_out.learned)), today)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"names": list(self.names)}

    @as_text
    def __repr__(self) -> str:
        cases = counted(len(self.names), "case")
        which = f"the latest {cases}" if self.latest else f"{cases} drawn at random"
        scores = {"learned": self.learned} | ({"today": self.today} if self.today else {})
        return "\n".join(
            [f"Held out: {which}, under weights fitted to the others", *_table(scores)]
        )


def _table(scores: dict[str, Score]) -> list[str]:
    first, each = next(iter(scores.values())), scores.values()
    rows = {"": list(scores), "matched exactly": [f"{score.matched:.1%}" for score in each]}
    if first.changed is not None:
        rows["assignments changed"] = [f"{score.changed or 0:.1%}" for score in each]
    if any(score.unsolved for score in each):
        rows["not solved"] = [f"{score.unsolved:,}" for score in each]
    for name in list(first.errors)[: summary.MOST_ROWS]:
        rows[f"mean error in {name}"] = [f"{score.errors.get(name, np.nan):.4g}" for score in each]
    width = max(map(len, rows))
    lines = (
        f"  {label:<{width}}" + "".join(f"{cell:>11}" for cell in rows[label]) for label in rows
    )
    return [line for line in lines if line.strip()]
