"""Results as text that a person reads at a glance, however large the study."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from heapq import nlargest
from textwrap import wrap
from typing import Any

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.record import Case, Cases, Estimate, FitRecord
from obverse.core.solver import TITLES
from obverse.core.words import counted, listed
from obverse.reporting.findings import finding_lines, move_text

MOST_ROWS = 20
_MOST_CASES = 5

_SLIGHT = 0.005

_FEWEST_DIGITS = 6
_FULL_DIGITS = 17
# The share of a known rival's margin that rounding the printed weights may use up.
_MARGIN_SPENT = 1e-3

_MEANINGS = {
    "exact": "Under these weights a solver reproduces every decision. Each one is proved.",
    "tied": "Every decision is optimal under these weights, but no allowed weights are exact.",
    "inconsistent": "No allowed weights reproduce every decision. These are the best estimate.",
    "stopped": "{reason} These are the best weights so far.",
}
_PRIORS = {
    "given": ["Today's weights were the prior. One that no decision tests keeps its place."],
    "edited": ["Today's weights were the prior. Only weights with their signs were allowed."],
    "proposals": [
        "Today's weights were learned first, by solving for the proposals, and were the prior.",
        "Only weights with their signs were allowed. Give --today if you know them.",
    ],
    "unknown": [
        "No weights were found under which a solver would propose the rejected plans. If these are",
        "edits, the fit is only a direction in which to move today's weights: give --today.",
    ],
}
_WHY_UNPROVED = [
    "A case is unproved when its solver is a heuristic, is cut short, or gives an answer that",
    "fails a check. That last points to a huge big-M, or an observation that beats an Oracle's.",
]
_STOP_REASONS = {
    None: "",
    "time_limit": "The time limit ran out.",
    "solve_limit": "A solve reached its limit before it had a proof.",
    "iteration_limit": "The method ran out of iterations, or could move no further.",
    "interrupted": "The fit was interrupted.",
    "unproved": "The solver gave no proof.",
    "too_fine": "The numbers are too fine for the solver to prove.",
    "edited": "The weights were edited after the fit was saved, so nothing is proved about them.",
}


def describe_fit(record: FitRecord) -> str:
    return paragraphs(
        [
            f"Verdict: {record.verdict}" + ", with nothing learned" * record.has_learned_nothing,
            *wrap(meaning_of(record), 100, break_on_hyphens=False),
            work_of(record),
            *solver_lines(record.cases),
        ],
        local_lines(record),
        _weight_lines(record),
        [
            part
            for line in estimate_lines(record)
            for part in wrap(line, 100, break_on_hyphens=False)
        ],
        _big_plan_lines(record)
        or case_lines(record.cases, record.feature_names, record.stopped_by in (None, "unproved")),
        _diagnosis_lines(record),
    )


def meaning_of(record: FitRecord) -> str:
    meaning = _MEANINGS[record.verdict].format(reason=_STOP_REASONS[record.stopped_by])
    if record.has_learned_nothing:
        meaning = f"{_STOP_REASONS[record.stopped_by]} These weights are only the first guess."
    if record.stopped_by == "edited":
        meaning = _STOP_REASONS["edited"]
    if record.verdict == "exact" and not record.solves and record.rivals:
        meaning = "Under these weights every decision beats all its rivals. That needed no solver."
    if record.local and record.stopped_by == "iteration_limit":
        meaning = "No weights were found that reproduce every decision. These are the best found."
    return f"{meaning} {record.cause}".rstrip()


def work_of(record: FitRecord) -> str:
    history = record.history
    steps = "" if history is None else f"{counted(len(history), 'iteration')} of {record.method}, "
    return (
        f"{counted(len(record.cases), 'case')}, {steps}{counted(record.solves, 'solve')}, "
        f"{counted(len(record.rivals), 'rival')}, {record.seconds:.1f} s"
    )


def solver_lines(cases: Cases) -> list[str]:
    """Say which solvers made the proofs, unless the problems have their own."""
    counts = Counter(cases.solvers or ())
    named = [f"{TITLES[name]} ({n:,})" for name, n in counts.most_common() if name in TITLES]
    return [f"Solved by {' and '.join(named)}"] * bool(named)


def local_lines(record: FitRecord) -> list[str]:
    if not record.local or record.verdict == "exact":
        return []
    lines = [
        "This result is local. How the unknown values are best filled in depends on the weights,",
        "so other weights may fit, and a conflict holds only for the values filled in here.",
    ]
    if not record.allowed.nonnegative:
        lines.append("If every feature is a penalty, --nonnegative may give a proved verdict.")
    return lines


def estimate_lines(record: FitRecord) -> list[str]:
    if (estimate := record.estimate) is None:
        return finding_lines(record)
    lines = []
    if record.sizes is not None and any(record.allowed.fixed.values()):
        influence = np.abs(record.theta) * record.sizes
        fixed = np.isin(record.feature_names, list(record.allowed.fixed))
        is_slight = math.hypot(*influence[fixed]) < _SLIGHT * math.hypot(*influence)
        if is_slight and not estimate.dominant:
            lines.append("The fixed weights hardly count beside the others. Are their signs right?")
    if estimate.dominant:
        names = listed(estimate.dominant)
        lines.append(f"Always at its best: {names}. The other weights only break its ties.")
    if estimate.outlier_share is not None:
        lines.append(f"Decisions unrelated to the weights: about {estimate.outlier_share:.1%}")
    elif estimate.log_likelihood is not None:
        lines.append(f"Log-likelihood: {estimate.log_likelihood:.3f}")
    lines += finding_lines(record)
    if estimate.within is not None and estimate.widest is not None:
        goal, widest = (f"{100 * share:.3g}%" for share in (estimate.within, estimate.widest))
        lines.append(
            f"Every decision is proved within {goal} of optimal. The widest gap is {widest}."
            if estimate.widest <= estimate.within
            else f"No weights were found that put every decision within {goal} of optimal."
            + f" The widest gap is at most {widest}." * math.isfinite(estimate.widest)
        )
    return lines


def _diagnosis_lines(record: FitRecord) -> list[str]:
    lines = []
    if record.conflict:
        cases = counted(len(record.conflict), "case")
        lines.append(f"Conflict: {cases} that no weights reproduce, with none to spare")
        lines += wrap(
            ", ".join(record.conflict),
            100,
            initial_indent="  ",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
    if record.unexplained:
        lines.append(f"Edits that no feature favours: {listed(record.unexplained)}")
        lines.append("What they have in common may be a feature that the model lacks.")
    return lines


def safe_digits(record: FitRecord) -> int:
    """Return how many digits the weights need to leave every known rival where it stands."""
    if record.is_estimate and not (record.estimate and record.estimate.dominant):
        return _FEWEST_DIGITS
    rivals, theta = record.rivals, record.theta
    room = np.maximum(_MARGIN_SPENT * np.abs(rivals.change @ theta), rivals.error @ np.abs(theta))
    for digits in range(_FEWEST_DIGITS, _FULL_DIGITS):
        shift = np.array([float(f"{weight:.{digits}g}") for weight in theta]) - theta
        if (np.abs(rivals.change @ shift) <= room).all():
            return digits
    return _FULL_DIGITS


def _weight_lines(record: FitRecord) -> list[str]:
    notes = dict.fromkeys(record.idle, "idle") | dict.fromkeys(record.allowed.fixed, "fixed")
    digits = safe_digits(record)
    if record.estimate is not None and record.estimate.standard_errors is not None:
        errors = zip(record.feature_names, record.estimate.standard_errors, strict=True)
        notes = {name: f"standard error {error:.3g}" for name, error in errors} | notes
    scale = "" if record.anchor is None else f", relative to the anchor {record.anchor}"
    lines = [f"Weights to {record.sense}imise{scale}:"]
    lines += table(dict(zip(record.feature_names, record.theta, strict=True)), digits, notes)
    lines += _PRIORS.get(record.prior or "", [])
    if record.idle and record.solves + len(record.rivals):
        lines.append(f"No known rival changes {listed(record.idle)}: see `obverse ranges`.")
    if digits < _FULL_DIGITS and not record.is_estimate:
        lines.append(
            f"Shown to {digits} digits. For a model, take them in full from --json or --out."
        )
    return lines


def table(
    values: Mapping[str, float], digits: int, notes: Mapping[str, str] | None = None
) -> list[str]:
    """Return a row for each name, or for the largest values if there are many."""
    notes = notes or {}
    largest = set(nlargest(MOST_ROWS, values, key=lambda name: abs(values[name])))
    # Adding 0 turns -0 into 0.
    rows = {name: f"{value + 0: .{digits}g}" for name, value in values.items() if name in largest}
    name_width = max(map(len, rows), default=0)
    value_width = max(map(len, rows.values()), default=0)
    lines = [
        f"  {name:<{name_width}}  {value:<{value_width}}  {notes.get(name, '')}".rstrip()
        for name, value in rows.items()
    ]
    if len(rows) < len(values):
        lines.append(
            f"  ... and {len(values) - len(rows):,} more, none larger: see --json or --out"
        )
    return lines


def case_lines(cases: Cases, feature_names: Sequence[str], explain: bool = True) -> list[str]:
    """Return the cases that are not reproduced, by status, with the widest gaps first."""
    statuses = np.asarray(cases.statuses)
    lines = []
    for status in ("beaten", "tied", "unproved"):
        members = np.flatnonzero(statuses == status)
        if not len(members):
            continue
        widest = members[np.argsort(-cases.gaps[members], kind="stable")][:_MOST_CASES]
        lines.append(f"{status.capitalize()}: {len(members):,} of {counted(len(cases), 'case')}")
        lines += [_case_line(cases[index], feature_names) for index in widest]
        if len(members) > len(widest):
            lines.append(f"  ... and {len(members) - len(widest):,} more")
    if "unproved" in statuses and explain:
        lines += _WHY_UNPROVED
    return lines


def _big_plan_lines(record: FitRecord) -> list[str]:
    """Return each plan's best small improvement, for a fit that closed no model."""
    if not record.is_composite or (found := record.findings) is None:
        return []
    cases, lines = record.cases, []
    weights = dict(zip(record.feature_names, record.theta.tolist(), strict=True))
    better = {
        cases.names[k]: found.gains.get(cases.names[k]) or changes(rival, record.feature_names)
        for k, rival in cases.rivals.items()
    }
    gains = {
        case: abs(sum(weights.get(name, 0.0) * by for name, by in change.items()))
        for case, change in better.items()
    }
    if gains:
        lines.append(f"Beaten: {len(gains):,} of {counted(len(cases), 'case')}, at least")
    for case in nlargest(_MOST_CASES, gains, key=gains.__getitem__):
        moves = [f"{name} {by:+.6g}" for name, by in better[case].items()]
        lines.append(f"  {case}: {gains[case]:.4g} better with {listed(moves)}")
        if steps := found.improvements.get(case):
            lines += wrap(move_text(steps), 100, initial_indent="    ", subsequent_indent="      ")
    lines += [f"  ... and {len(gains) - _MOST_CASES:,} more"] * (len(gains) > _MOST_CASES)
    return [*lines, "No gap is bounded, as no model was closed. `obverse verify` bounds them."]


def _case_line(case: Case, feature_names: Sequence[str]) -> str:
    facts = [] if case.status == "tied" else [gap_text(case.gap)]
    if case.status == "beaten" and case.outlier is not None:
        facts.append(f"{case.outlier:.0%} likely an outlier")
    if case.rival is not None:
        moves = [f"{name} {by:+.6g}" for name, by in changes(case.rival, feature_names).items()]
        relation = "ties with" if case.status == "tied" else "loses to"
        facts.append(f"{relation} a decision with {listed(moves)}")
    return f"  {case.name}: {', '.join(facts)}"


def fit_dict(record: FitRecord, holdout: dict[str, Any] | None) -> dict[str, Any]:
    """Return a fit in a form that strict JSON can hold."""
    estimate = record.estimate or Estimate("")
    errors = estimate.standard_errors

    def by_name(values: Iterable[float | None]) -> dict[str, float | None]:
        return dict(zip(record.feature_names, values, strict=True))

    return {
        "verdict": record.verdict,
        "weights": by_name(record.theta.tolist()),
        "solves": int(record.solves),
        "stopped_by": record.stopped_by,
        "cause": record.cause or None,
        "sense": record.sense,
        "anchor": record.anchor,
        "idle": list(record.idle),
        "method": record.method,
        "iterations": None if record.history is None else len(record.history),
        "rivals": len(record.rivals),
        "seconds": record.seconds,
        "log_likelihood": estimate.log_likelihood,
        "standard_errors": None if errors is None else by_name(map(finite, errors)),
        "outlier_share": estimate.outlier_share,
        "dominant": list(estimate.dominant),
        "widest_gap": finite(estimate.widest),
        "local": record.local,
        "findings": record.findings and asdict(record.findings),
        "unexplained": list(record.unexplained),
        "conflict": None if record.conflict is None else list(record.conflict),
        "holdout": holdout,
        "cases": case_dicts(record.cases, record.feature_names),
    }


def case_dicts(cases: Cases, feature_names: Sequence[str]) -> list[dict[str, Any]]:
    """Return every case in a form that strict JSON can hold."""
    return [
        {
            "name": case.name,
            "status": case.status,
            "gap": finite(case.gap),
            "rival": changes(case.rival, feature_names) or None,
            "solver": case.solver,
        }
        | ({} if case.outlier is None else {"outlier": case.outlier})
        for case in cases
    ]


def changes(change: Vector | None, feature_names: Sequence[str]) -> dict[str, float]:
    """Return the entries that are not 0, by name."""
    if change is None:
        return {}
    return {feature_names[j]: float(change[j]) for j in np.flatnonzero(change).tolist()}


def finite(number: float | None) -> float | None:
    """Strict JSON has no infinity, so null stands for it."""
    return float(number) if number is not None and math.isfinite(number) else None


def gap_text(gap: float) -> str:
    return f"gap at most {gap:.6g}" if math.isfinite(gap) else "no bound on the gap"


def paragraphs(*blocks: Sequence[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)
