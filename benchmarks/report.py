"""What every suite is given, and how it reports."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Options:
    """`data` is the folder of public instances. `only` keeps the rows whose name contains it."""

    data: Path
    seeds: range
    only: str = ""


@dataclass(frozen=True)
class Target:
    """A measured ratio that must be at most `limit` or, if `at_least`, at least that."""

    name: str
    measured: float
    limit: float
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.measured >= self.limit if self.at_least else self.measured <= self.limit

    def __str__(self) -> str:
        rule = f"{'at least' if self.at_least else 'at most'} {self.limit:g}"
        return f"{'met   ' if self.met else 'MISSED'}  {self.name}: {self.measured:.3g} ({rule})"


def timed[Result](
    work: Callable[..., Result], *arguments: Any, **options: Any
) -> tuple[Result, float]:
    began = time.perf_counter()
    result = work(*arguments, **options)
    return result, time.perf_counter() - began


def geometric_mean(values: Sequence[float]) -> float:
    return statistics.geometric_mean(values)


def header(*titles: str) -> None:
    """Start a Markdown table."""
    print()
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def require(holds: bool, fault: str) -> None:
    """End the run if a result is wrong, since its time would mean nothing."""
    if not holds:
        raise SystemExit(f"Wrong result: {fault}")
