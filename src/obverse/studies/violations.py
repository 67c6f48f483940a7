"""Every way in which a study's decisions break their constraints."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from obverse.core.batch import collector_paused
from obverse.formats.families import family_of
from obverse.formats.files import FilePath
from obverse.problems.milp.admission import Violation
from obverse.reporting.summary import MOST_ROWS, counted, listed, paragraphs
from obverse.studies.models import as_unknowns, read_cases
from obverse.studies.recorded import completion_hint

_HEADINGS = {"constraint": "Constraints", "bound": "Bounds on", "integrality": "Whole values of"}


@dataclass(frozen=True, slots=True)
class Finding:
    """A violation by the decision of a case, or by its proposal."""

    case: str
    proposed: bool
    violation: Violation

    def to_dict(self) -> dict[str, Any]:
        fields = ("name", "value", "limit", "size")
        own = {field: getattr(self.violation, field) for field in fields}
        return {"case": self.case, "proposed": self.proposed, **own}


@dataclass(frozen=True)
class Family:
    """The findings of one `kind` on the rows or variables that the pattern `name` stands for."""

    kind: str
    name: str
    findings: tuple[Finding, ...]

    @property
    def cases(self) -> list[str]:
        """The cases concerned, those with the most findings first."""
        return [case for case, _ in Counter(found.case for found in self.findings).most_common()]

    @property
    def worst(self) -> Finding:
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
    findings: tuple[Finding, ...]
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
        groups: dict[tuple[str, str], list[Finding]] = {}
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


@collector_paused()
def check(
    folder: FilePath,
    *,
    partial: bool = False,
    unknown: str | Iterable[str] = (),
    ignore_proposals: bool = False,
) -> Check:
    """List the rows, bounds and whole values that a study's decisions and proposals break.

    The options are those of `read_study`.
    """
    # No constraint depends on the sense, so the models need not agree on it.
    cases = read_cases(folder, "min", None, as_unknowns(partial, unknown), ignore_proposals)
    findings: list[Finding] = []
    unlisted = []
    for case in cases:
        for place, entry in enumerate(case.entries):
            if violations := case.violations(entry):
                findings += [Finding(case.name, place > 0, broken) for broken in violations]
                unlisted.append(case.unlisted(entry))
    common = sorted(set.intersection(*unlisted)) if unlisted else []
    return Check(tuple(case.name for case in cases), tuple(findings), tuple(common))
