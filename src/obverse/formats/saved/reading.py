"""What a fit keeps of how it was made, so that no option need be repeated."""

from dataclasses import dataclass, field
from typing import Any, Literal

from obverse.core.allowed import Allowed
from obverse.formats.features.rules import FeatureRule

StudyKind = Literal["folder", "choices", "trips"]


@dataclass(frozen=True)
class Options:
    """The `keywords` that a study's reader was given, in JSON's types.

    `file` is where its links or feature rules were: relative to the study, and as it was given.
    `has_own_rules` says that a folder's `features.csv` was not used, if it has one. `titles` are
    a wide table's columns of features, if its alternatives were named.
    """

    kind: StudyKind
    keywords: dict[str, Any]
    file: tuple[str, str] | None = None
    has_own_rules: bool = False
    titles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Asked:
    """Arguments of `fit`, as they were given, but for today's weights from a file."""

    nonnegative: bool = False
    rules: tuple[str, ...] = ()
    fixed: dict[str, float] | None = None
    today: dict[str, float] | Literal["model"] | None = None
    method: str = "auto"
    nearest: bool = False
    within: float | None = None

    @classmethod
    def of(cls, allowed: Allowed, today: Any = None) -> Asked:
        return cls(allowed.nonnegative, allowed.rules, dict(allowed.fixed) or None, today)


@dataclass(frozen=True)
class Reading:
    """How a fit's model files were read, so that new ones can be read in the same way.

    `rules` are the feature rules that name no case, and `case_features` the features that also
    had rules for single cases. `overrides_sense` says that the files state the other sense.
    `noise` is the share within which the decisions were measured, if it is the same for all.
    `options` are the study's, if one reader made all the cases, and `asked` are those arguments of
    `fit` that say what is wanted of the weights.
    """

    rules: tuple[FeatureRule, ...] = ()
    case_features: tuple[str, ...] = ()
    overrides_sense: bool = False
    noise: float = 0.0
    options: Options | None = None
    asked: Asked = field(default_factory=Asked)
