"""What a study records for each case, from its own files or from the tables for all cases."""

from dataclasses import dataclass
from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.solutions.solution import Solution, read_solution
from obverse.studies.case_tables import read_case_weights, read_decision_table, read_decisions
from obverse.studies.folder import StudyFiles, is_table


@dataclass(frozen=True)
class Record:
    name: str
    decision: Solution
    proposal: Solution | None
    weight: float


def read_records(study: StudyFiles, ignore_proposals: bool) -> list[Record]:
    names = {case.name for case in study.cases}
    decisions, proposals = (
        {} if path is None else read_decisions(path, names)
        for path in (study.decisions, None if ignore_proposals else study.proposals)
    )
    weights = {} if study.weights is None else read_case_weights(study.weights, names)
    records = []
    for case in study.cases:
        decision = _solution(case.name, case.decision, decisions)
        if decision is None:
            raise InputError(
                f"{study.decisions}: has no row for case '{case.name}'. Add its decision, or "
                f"remove {case.model.name}."
            )
        proposal = None if ignore_proposals else _solution(case.name, case.proposal, proposals)
        records.append(Record(case.name, decision, proposal, weights.get(case.name, 1.0)))
    return records


def _solution(name: str, own: Path | None, shared: dict[str, Solution]) -> Solution | None:
    if own is None:
        return shared.get(name)
    if name not in shared:
        return read_decision_table(own) if is_table(own) else read_solution(own)
    raise InputError(f"{own}: case '{name}' is in {shared[name].path.name} too. Keep one.")
