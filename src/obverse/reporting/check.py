"""What a study's decisions break, by family of constraints."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from obverse.core.words import counted, listed
from obverse.formats.families import family_of
from obverse.reporting.printable import as_text
from obverse.reporting.summary import MOST_ROWS, paragraphs
from obverse.studies.recorded import completion_hint
from obverse.studies.violations import CaseViolation

_HEADINGS = {"constraint": "Constraints", "bound": "Bounds on", "integrality": "Whole values of"}


@dataclass(frozen=True)
class Family:
    """The findings of one `kind` on the rows or variables that the pattern `name` stands for."""

    kind: str
    name: str
    findings: tuple[CaseViolation, ...]

    @property
    def cases(self) -> list[str]:
        """The cases concerned, those with the most findings first."""
        return [case for case, _ in Counter(found.case for found in self.findings).most_common()]

    @property
    def worst(self) -> CaseViolation:
        return max(self.findings, key=lambda found: found.violation.size)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "family": self.name,
            "count": len(self.findings),
            "cases": self.cases,
            "largest": self.worst.violation.size,
            "violations": [found.to_dict() for found in self.findings],
        }

    def lines(self) -> list[str]:
        sizes = [found.violation.size for found in self.findings]
        span = " to ".join(dict.fromkeys(f"{size:.6g}" for size in (min(sizes), max(sizes))))
        worst, cases = self.worst, self.cases
        where = f"the proposal for {worst.case}" if worst.proposed else worst.case
        return [
            f"{_HEADINGS[self.kind]} {self.name}: {counted(len(sizes), 'violation')} "
            f"in {counted(len(cases), 'case')}, by {span}",
            f"  worst: {worst.violation.name} in {where} {worst.violation.shortfall}",
            f"  cases: {listed(cases)}",
        ]


@dataclass(frozen=True, repr=False)
class Check:
    """What the decisions of some `cases` break. It is true if they break nothing.

    `unlisted` are the families of variables that all the broken decisions leave out.
    """

    cases: tuple[str, ...]
    findings: tuple[CaseViolation, ...]
    unlisted: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.passed

    @property
    def broken(self) -> list[str]:
        """The cases with a violation, in order."""
        return list(dict.fromkeys(found.case for found in self.findings))

    @cached_property
    def families(self) -> list[Family]:
        """The findings by family, the most frequent first."""
        groups: dict[tuple[str, str], list[CaseViolation]] = {}
        for found in self.findings:
            key = found.violation.kind, family_of(found.violation.name)
            groups.setdefault(key, []).append(found)
        families = (Family(*key, tuple(members)) for key, members in groups.items())
        return sorted(families, key=lambda family: -len(family.findings))

    def to_dict(self) -> dict[str, Any]:
        """Return what `obverse check --json` prints."""
        return {
            "passed": self.passed,
            "cases": len(self.cases),
            "broken": self.broken,
            "violations": len(self.findings),
            "families": [family.to_dict() for family in self.families],
            "unlisted": list(self.unlisted),
        }

    @as_text
    def __repr__(self) -> str:
        cases = counted(len(self.cases), "case")
        if self.passed:
            return f"Check passed: no violation in {cases}."
        tally = f"{counted(len(self.findings), 'violation')} in {len(self.broken):,} of {cases}"
        rows = [line for family in self.families[:MOST_ROWS] for line in family.lines()]
        if (more := len(self.families) - MOST_ROWS) > 0:
            rows.append(f"... and {more:,} more, none broken more often")
        advice = [completion_hint(set(self.unlisted))] if self.unlisted else []
        advice.append("--json lists each violation. To fit anyway, give --skip-broken or --widen.")
        return paragraphs([f"Check failed: {tally}."], rows, advice)
