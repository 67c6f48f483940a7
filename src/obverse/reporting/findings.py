"""What the small alternatives of big plans show, in words."""

from collections.abc import Mapping

from obverse.core.record import FitRecord
from obverse.core.words import listed

_MOST_MIXES = 5


def finding_lines(record: FitRecord) -> list[str]:
    if (found := record.findings) is None:
        return []
    lines = [
        f"No small change alters {_mix(mix)}, so these weights can shift together "
        "and make the same plans."
        for mix in found.unchanged[:_MOST_MIXES]
    ]
    if (more := len(found.unchanged) - _MOST_MIXES) > 0:
        lines.append(f"There are {more:,} more such mixes: see --json.")
    if found.at_least:
        lines.append(f"Bounded only from below, so perhaps far larger: {listed(found.at_least)}.")
    if found.at_most:
        lines.append(f"Bounded only from above, so perhaps 0: {listed(found.at_most)}.")
    if found.vague:
        lines.append(f"Known only roughly, perhaps to a factor of 10: {listed(found.vague)}.")
    if found.loose:
        cases = listed([f"{case} ({names[0]})" for case, names in found.loose.items() if names])
        lines.append(f"Some slacks are larger than their plans need, and were tightened: {cases}.")
    if found.failed:
        lines.append(f"Far worse than the other plans, and left out: {listed(found.failed)}.")
    lines += [
        f"A rule may be missing: {plans:,} of {len(record.cases):,} plans pass up clear gains from "
        f"raising {pattern}. The weights are fitted without such moves."
        for pattern, plans in found.passed_up.items()
    ]
    return lines


def move_text(steps: Mapping[str, float]) -> str:
    """Word a move, such as "swap a, b for c, d"."""

    def side(sign: int) -> str:
        moved = {name: abs(by) for name, by in steps.items() if by * sign > 0}
        return listed([name if by == 1 else f"{by:g} {name}" for name, by in moved.items()])

    less, more = side(-1), side(1)
    return f"swap {less} for {more}" if less and more else f"drop {less}" if less else f"add {more}"


def _mix(factors: Mapping[str, float]) -> str:
    terms = (
        f"{'-' if factor < 0 else '+'} {f'{abs(factor):g} ' * (abs(factor) != 1)}{name}"
        for name, factor in factors.items()
    )
    return " ".join(terms).removeprefix("+ ")
