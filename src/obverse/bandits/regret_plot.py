"""A picture of simulated regret beside its bounds."""

import math
from collections.abc import Iterable
from typing import Any

from obverse.bandits import rules
from obverse.bandits.catalogue import guarantee
from obverse.bandits.simulation import as_arms, regret_curves
from obverse.bandits.sizes import as_horizon
from obverse.core.errors import InputError
from obverse.runtime.extras import require


def plot_regret(
    policies: str | Iterable[str],
    means: Any,
    horizon: int,
    runs: int = 1000,
    seed: int = 0,
    *,
    rewards: str | None = None,
) -> Any:
    """Simulate the named policies, and return a Matplotlib figure of their regret and bounds.

    The bounds have a panel of their own: most are tuned to the horizon, and dwarf the curves.
    """
    require("matplotlib", "plot")
    single = isinstance(policies, str) or not isinstance(policies, Iterable)
    names: list[Any] = [policies] if single else list(policies)
    horizon = as_horizon(horizon)
    arms = as_arms(means, horizon, rewards)
    adversarial = arms.kind == rules.TABLE
    bounds = [guarantee(name, arms.means.mean(axis=0), horizon, adversarial) for name in names]
    if not names:
        raise InputError("Name at least one policy to plot.")

    figure = require("matplotlib.figure", "plot").Figure(figsize=(10, 4), layout="constrained")
    over_time, at_end = figure.subplots(1, 2)
    for place, (name, bound) in enumerate(zip(names, bounds, strict=True)):
        curves = regret_curves(name, means, horizon, runs, seed, rewards=rewards, points=200)
        mean, colour = curves.regret.mean(axis=0), f"C{place}"
        margin = 2 * curves.regret.std(axis=0) / math.sqrt(runs)
        over_time.plot([0, *curves.rounds], [0, *mean], color=colour, label=name)
        over_time.fill_between(
            curves.rounds, mean - margin, mean + margin, color=colour, alpha=0.2, linewidth=0
        )
        at_end.barh(place, mean[-1], height=0.6, color=colour, zorder=2)
        label = f"{mean[-1]:,.1f}, no numerical bound"
        reach = max(mean[-1], 0)
        if math.isfinite(bound):
            at_end.barh(place, bound, height=0.6, color=colour, alpha=0.25)
            label, reach = f"{mean[-1]:,.1f}, bound {bound:,.1f}", max(reach, bound)
        at_end.annotate(label, (reach, place), (5, 0), textcoords="offset points", va="center")
    over_time.set(title="Mean regret, with two standard errors", xlabel="Round", ylabel="Regret")
    over_time.legend(frameon=False)
    at_end.set_xscale("symlog", linthresh=1)
    at_end.margins(x=0.6)
    at_end.set(title=f"After {horizon:,} rounds, beside the bound", xlabel="Regret (log scale)")
    at_end.set_yticks(range(len(names)), names)
    at_end.invert_yaxis()
    for panel in (over_time, at_end):
        panel.spines[["top", "right"]].set_visible(False)
    return figure
