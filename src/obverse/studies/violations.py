"""Every way in which a study's decisions break their constraints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from obverse.problems.milp.admission import Violation
from obverse.studies.recorded import RecordedCase


@dataclass(frozen=True, slots=True)
class CaseViolation:
    """A violation by the decision of a case, or by its proposal."""

    case: str
    proposed: bool
    violation: Violation

    def to_dict(self) -> dict[str, Any]:
        fields = ("name", "value", "limit", "size")
        own = {field: getattr(self.violation, field) for field in fields}
        return {"case": self.case, "proposed": self.proposed, **own}


def find_violations(
    cases: Sequence[RecordedCase],
) -> tuple[tuple[CaseViolation, ...], tuple[str, ...]]:
    """Return them all, and the families of variables that every broken decision leaves out."""
    findings: list[CaseViolation] = []
    unlisted = []
    for case in cases:
        for place, entry in enumerate(case.entries):
            if violations := case.violations(entry):
                findings += [CaseViolation(case.name, place > 0, broken) for broken in violations]
                unlisted.append(case.unlisted(entry))
    common = sorted(set.intersection(*unlisted)) if unlisted else []
    return tuple(findings), tuple(common)
