"""From what a folder records to observations, by way of decisions that break their rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any, Self

import numpy as np

from obverse.core.comparison import require_an_edit
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.core.words import counted, listed
from obverse.formats.families import family_of
from obverse.formats.models.model_file import ModelFile
from obverse.formats.solutions.solution import Solution, Unknowns
from obverse.problems.milp import BaseMilp
from obverse.problems.milp.admission import Violation, refusal
from obverse.problems.milp.completion import Completions, Partial
from obverse.studies.records import Record

_HOW_TO_COMPLETE = "give --partial (partial=True), and a solve fills them in."


@dataclass(frozen=True)
class Entry:
    """A decision or a proposal as `Milp` takes it, and the file that it came from."""

    source: Solution
    decision: Any

    @property
    def path(self) -> Path:
        return self.source.path


@dataclass(frozen=True)
class RecordedCase:
    """The `entries` are the decision and then, if there is one, the proposal."""

    name: str
    problem: BaseMilp
    entries: tuple[Entry, ...]
    weight: float
    noise: float

    @classmethod
    def of(
        cls, record: Record, model: ModelFile, problem: BaseMilp, unknowns: Unknowns, noise: float
    ) -> Self:
        entries = []
        for source in filter(None, (record.decision, record.proposal)):
            values = source.values_for(model, unknowns)
            entries.append(Entry(source, Partial(values) if None in values.values() else values))
        return cls(record.name, problem, tuple(entries), record.weight, noise)

    def observe(self, problem: BaseMilp) -> Observation:
        decision, *rejected = (entry.decision for entry in self.entries)
        return Observation(
            problem,
            decision,
            self.name,
            rejected=rejected or None,
            weight=self.weight,
            noise=self.noise,
        )

    def violations(self, entry: Entry) -> list[Violation]:
        try:
            return self.problem.violations(entry.decision, self.noise)
        except InputError as error:
            raise InputError(f"{entry.path}: Case '{self.name}': {error}") from None

    def unlisted(self, entry: Entry) -> set[str]:
        """Return the families of variables that are taken as 0 for want of any mention."""
        if isinstance(entry.decision, Partial) or not entry.source.by_hand:
            return set()
        return {*map(family_of, self.problem.variable_names)} - {*map(family_of, entry.decision)}


def observe_all(
    cases: Sequence[RecordedCase], skip_broken: bool, widen: bool
) -> tuple[list[Observation], list[str]]:
    """Return the observations, and notes on the cases that were widened or left out."""
    observations, widened, skipped = [], [], []
    for case in cases:
        try:
            observations.append(case.observe(case.problem))
            continue
        except InputError:
            faults = [(entry, found) for entry in case.entries if (found := case.violations(entry))]
        fractional = [fault for fault in faults if fault[1][0].kind == "integrality"]
        if widen and not fractional:
            problem = case.problem
            for entry, _ in faults:
                problem = problem.widened(entry.decision, case.noise)
            observations.append(case.observe(problem))
            widened.append(case.name)
        elif skip_broken:
            skipped.append(case.name)
        else:
            raise _refused(case, *(fractional or faults)[0])
    if not observations:
        raise InputError(
            "Every case breaks its constraints, so skipping those leaves none. "
            "`obverse check` lists the violations."
        )
    require_an_edit(
        observations, "To take them as optimal, give --ignore-proposals (ignore_proposals=True)."
    )
    notes = [
        fill(f"{what}: {', '.join(names)}", 100, subsequent_indent="  ", break_on_hyphens=False)
        for what, names in (
            (f"Widened the broken constraints of {counted(len(widened), 'case')}", widened),
            (f"Left out {counted(len(skipped), 'case')} with broken constraints", skipped),
        )
        if names
    ]
    return observations, notes


def _refused(case: RecordedCase, entry: Entry, violations: list[Violation]) -> InputError:
    lines = [f"{entry.path}: Case '{case.name}': {refusal(violations)}"]
    if families := case.unlisted(entry):
        lines.append(completion_hint(families))
    if hint := case.problem.noise_hint(violations[0], case.noise):
        lines.append(hint)
    widening = ", or admit them with --widen (widen=True)" * (violations[0].kind != "integrality")
    lines.append(
        "`obverse check` lists every violation. Correct them, or leave such cases out with\n"
        f"--skip-broken (skip_broken=True){widening}."
    )
    return InputError("\n".join(lines))


def completion_hint(families: set[str]) -> str:
    return (
        f"Not listed, so taken as 0: {listed(sorted(families))}.\n"
        f"If they were not recorded, {_HOW_TO_COMPLETE}"
    )


def doubtful_zeros(cases: Sequence[RecordedCase]) -> list[str]:
    """Point out the families that no decision lists, if other values would change a feature."""
    # A lone variable that is its own feature is a choice that was never made, and no helper.
    never = cases[0].unlisted(cases[0].entries[0]).difference(cases[0].problem.feature_names)
    for case in cases[1:]:
        if never:
            never &= case.unlisted(case.entries[0])
    if not never or not any(_could_differ(case, never) for case in cases):
        return []
    return [f"{completion_hint(never)}\nIf they are 0, list one of each as 0 in any decision."]


def _could_differ(case: RecordedCase, families: set[str]) -> bool:
    problem, values = case.problem, case.entries[0].decision
    unknown = np.array([family_of(name) in families for name in problem.variable_names])
    x = np.array([values.get(name, 0.0) for name in problem.variable_names])
    sizes = abs(problem.features).sum(axis=0) * unknown
    if not sizes.any():
        return False
    completions = Completions(problem.constraints.containing(x), x, unknown)
    ends = map(completions.best, (-sizes, sizes))
    return any(end is None or (np.abs(end) * (sizes > 0)).max() > 1e-6 for end in ends)
