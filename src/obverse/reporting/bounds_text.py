"""A study's bounds as text."""

import math
from collections.abc import Sequence

from obverse.core.words import counted, listed
from obverse.reporting.summary import paragraphs
from obverse.theory.magnitude import Count
from obverse.theory.structure import Finding, Structure
from obverse.theory.survey import Survey

_ANSWERS = {True: "yes", False: "no", None: "unknown"}


def describe_bounds(result: Survey) -> str:
    where = "simplex" if result.allowed == "nonnegative" else "unit ball"
    size = f"{counted(result.cases, 'case')}, {counted(len(result.feature_names), 'feature')}"
    return paragraphs(
        [f"{size}, weights on the {where}", *_margin_lines(result)],
        ["Structure:", *_columns(_structure_rows(result.structure))],
        _bound_lines(result),
        _iteration_lines(result),
    )


def _margin_lines(result: Survey) -> list[str]:
    margin = result.margin
    if margin.exact:
        lines = [f"Margin gamma: {margin.upper:.6g}"]
    else:
        lines = [f"Margin gamma: from {margin.lower:.6g} to {margin.upper:.6g} ({margin.reason})"]
    if math.isfinite(result.L):
        ranges = [f"{n} {m:.6g}" for n, m in zip(result.feature_names, result.ranges, strict=True)]
        lines.append(f"Ranges{'' if result.ranges_exact else ', at most'}: {listed(ranges)}")
        lines.append(f"Lipschitz constant L: at most {result.L:.6g}")
    if result.consistent is None and result.obstacle is None:
        lines.append("The bounds assume what is not proved: that some weights fit exactly.")
    return lines


def _structure_rows(structure: Structure) -> list[list[str]]:
    rows = [
        _finding("whole features", structure.whole),
        _finding("identity features", structure.identity),
        _finding("totally unimodular", structure.unimodular),
    ]
    if structure.whole.holds and structure.identity.holds:
        rows.append(_finding("M-convex", structure.m_convex))
        rows.append(_finding("M-natural-convex", structure.m_natural_convex))
    if structure.C is not None:
        C = Count(math.log10(structure.C))
        rows.append(["Graver norm C", f"at most {C}, {structure.inequalities.detail}"])
    return rows


def _finding(name: str, finding: Finding) -> list[str]:
    return [name, f"{_ANSWERS[finding.holds]}: {finding.detail}"]


def _bound_lines(result: Survey) -> list[str]:
    if result.obstacle is not None:
        return [f"No bound applies: {result.obstacle}."]
    rows = [
        [
            bound.name,
            f"Theorem {bound.theorem}",
            str(bound.gamma or f"does not apply: {bound.fails}"),
        ]
        for bound in result.bounds
    ]
    return ["Lower bounds on gamma:", *_columns(rows)]


def _iteration_lines(result: Survey) -> list[str]:
    sources = {"computed margin": result.computed} | {b.name: b.gamma for b in result.bounds}
    rows = [
        [name, *(str(count) for by_loss in counts.values() for count in by_loss.values())]
        for name, gamma in sources.items()
        if gamma and (counts := result.iterations(gamma))
    ]
    if not rows:
        return [] if result.obstacle else ["No number of iterations is proved to suffice."]
    header = ["from", "SRSS optimal", "SRSS reproduced", "SRSL optimal", "SRSL reproduced"]
    return [
        "Iterations that suffice for PSGD (beta = 1) to make each decision optimal or reproduced:",
        *_columns([header, *rows]),
        "These are worst cases. The default method is not bound by them.",
    ]


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
