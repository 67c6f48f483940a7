"""The weights that a fit may choose from."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from obverse.core.arrays import as_vector
from obverse.core.errors import InputError, did_you_mean
from obverse.core.weight_rules import MAX_RULES

_NAMED = ("any", "nonnegative")


@dataclass(frozen=True)
class Allowed:
    """Weights of any sign or none below zero, under `rules`, of which some may be `fixed`."""

    nonnegative: bool = False
    fixed: Mapping[str, float] = field(default_factory=dict)
    rules: tuple[str, ...] = ()

    @classmethod
    def named(cls, allowed: str) -> Allowed:
        """Check an `allowed=` that must be one of the paper's two sets."""
        if not isinstance(allowed, str) or allowed not in _NAMED:
            raise InputError(f"allowed must be 'any' or 'nonnegative', not {allowed!r}.")
        return cls(allowed == "nonnegative")

    @classmethod
    def of(cls, allowed: str | Iterable[str], fixed: Mapping[str, float] | None = None) -> Allowed:
        """Check the `allowed=` and `fixed=` arguments of a fit."""
        entries = _entries(allowed)
        nonnegative = "nonnegative" in entries
        if fixed is not None and not isinstance(fixed, Mapping):
            raise InputError(f"fixed must map names to weights, as {{'cost': 1}}, not {fixed!r}.")
        values = {
            name: float(as_vector(value, 1, f"Fixed weights, such as that of '{name}',")[0])
            for name, value in (fixed or {}).items()
        }
        for name, value in values.items():
            if value and not 1e-100 <= abs(value) <= 1e100:
                raise InputError(
                    f"'{name}' is fixed at {value:g}, outside 1e-100 to 1e100 in size."
                )
            if nonnegative and value < 0:
                raise InputError(
                    f"'{name}' is fixed at {value:g}, but weights must be nonnegative."
                )
        return cls(nonnegative, values, tuple(rule for rule in entries if rule not in _NAMED))

    def check(self, feature_names: Sequence[str]) -> None:
        """Refuse fixed weights that do not suit these features."""
        for name in self.fixed:
            if name not in feature_names:
                hint = did_you_mean(str(name), feature_names)
                raise InputError(f"A weight is fixed for '{name}', which is not a feature.{hint}")
        if len(self.fixed) == len(feature_names) and not any(self.fixed.values()):
            raise InputError("Every weight is fixed at 0, and weights of 0 explain nothing.")


def _entries(allowed: str | Iterable[str]) -> list[str]:
    if isinstance(allowed, str) and not any(sign in allowed for sign in "<>=\u2264\u2265"):
        listed = [allowed] if allowed in _NAMED else None
    elif isinstance(allowed, Mapping) or not isinstance(allowed, Iterable):
        listed = None
    else:
        listed = [allowed] if isinstance(allowed, str) else list(allowed)
    if listed is None or not all(isinstance(entry, str) for entry in listed):
        raise InputError(
            "allowed must be 'any', 'nonnegative' or rules such as ['a >= 2 * b'], "
            f"not {allowed!r}."
        )
    if len(listed) > MAX_RULES:
        raise InputError(f"There are {len(listed):,} rules, and the limit is {MAX_RULES:,}.")
    # A set's order changes from run to run, and the fit must not.
    return sorted(listed) if isinstance(allowed, Set) else listed
