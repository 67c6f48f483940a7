"""The user's choice of a MILP solver."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from obverse.core.errors import InputError, did_you_mean

BACK_ENDS = ("highs", "scip", "gurobi", "dense")
# An LP that needed no solve: the dual values of a basis at the observed vertex were checked.
DUALITY = "duality"
TITLES: dict[str | None, str] = {
    "highs": "HiGHS",
    "scip": "SCIP",
    "gurobi": "Gurobi",
    "dense": "the dense search",
    "cp-sat": "CP-SAT",
    DUALITY: "LP duality",
}


@dataclass(frozen=True)
class Solver:
    """With no `name`, it is HiGHS and the dense search. `options` are the solver's own."""

    name: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str | None, options: Mapping[str, Any] | None) -> Solver:
        """Check the `solver=` and `solver_options=` arguments."""
        if name is not None and (not isinstance(name, str) or name.lower() not in BACK_ENDS):
            hint = did_you_mean(str(name), BACK_ENDS)
            raise InputError(
                f"The solver must be one of {', '.join(BACK_ENDS)}, not {name!r}.{hint}"
            )
        if options is not None and not isinstance(options, Mapping):
            raise InputError(f"solver_options must map names to values, not {options!r}.")
        return cls(name.lower() if name else "highs" if options else None, dict(options or {}))
