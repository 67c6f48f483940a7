"""The result of `verify`, as text."""

from dataclasses import dataclass
from typing import Any

from obverse.core.plan import OWN
from obverse.core.record import Cases, Verdict
from obverse.core.solver import TITLES
from obverse.core.words import counted, listed
from obverse.reporting import summary
from obverse.reporting.printable import as_text


@dataclass(frozen=True, eq=False, repr=False)
class Verification:
    """How each case fares when solved afresh. `verdict` and `weights` are those of the fit.

    `disagreements` names the cases that the fit proved with one solver and that fail with the other
    of the two `solvers`.
    """

    verdict: Verdict
    weights: dict[str, float]
    cases: Cases
    solves: int
    solvers: tuple[str, str] = ("highs", "highs")
    disagreements: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether every case is reproduced or, for a `tied` fit, at least proved optimal."""
        accepted = {"reproduced", "tied"} if self.verdict == "tied" else {"reproduced"}
        return set(self.cases.statuses) <= accepted

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """Return what `obverse verify --json` prints."""
        return {
            "passed": self.passed,
            "verdict": self.verdict,
            "weights": self.weights,
            "solves": self.solves,
            "solver": self.solvers[1],
            "disagreements": list(self.disagreements),
            "cases": summary.case_dicts(self.cases, list(self.weights)),
        }

    @as_text
    def __repr__(self) -> str:
        reproduced = list(self.cases.statuses).count("reproduced")
        tally = f"{reproduced:,} of {counted(len(self.cases), 'decision')}"
        head = [
            f"Verification {'passed' if self.passed else 'failed'}",
            f"Solving from nothing reproduces {tally}. The fit's verdict is {self.verdict}.",
        ]
        first, second = (TITLES.get(name, name) for name in self.solvers)
        second = second[:1].upper() + second[1:]
        if self.disagreements:
            head.append(f"{second} disagrees with {first} on {listed(self.disagreements)}.")
            head.append("That points to numbers at the edge of their tolerances, such as a big-M.")
        elif len(set(self.solvers)) > 1 and self.passed and OWN not in self.solvers:
            head.append(f"{second} agrees with {first}.")
        return summary.paragraphs(head, summary.case_lines(self.cases, list(self.weights)))
