"""A saved online learner: strict JSON with a format version. See docs/online.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from obverse.core.errors import InputError
from obverse.formats.features.rules import FeatureRule
from obverse.formats.files import read_verbatim, write_atomically
from obverse.formats.saved.fit_file import Header, check_header

FORMAT = "obverse-learner"
VERSION = 1

_Count = Annotated[int, Meta(ge=0, lt=2**62)]


class _Array(Struct):
    kind: Literal["float64", "int64", "bool"]
    shape: list[_Count]
    values: list[bool | int | float]


class SavedLearner(Header):
    """`options` configure one of the paper's methods, and `state` holds all that changes."""

    features: list[str] | None
    n_features: _Count
    sense: Literal["min", "max"] | None
    allowed: list[str]
    fixed: dict[str, float]
    method: str
    options: dict[str, Any]
    memory: _Count
    probes: _Count
    seed: _Count
    rounds: _Count
    mistakes: _Count
    regret: float | None
    rules: list[tuple[str, str, float | None]]
    state: dict[str, _Array]
    solve_limit: Annotated[float, Meta(ge=0)] | None = None

    def arrays(self) -> dict[str, np.ndarray]:
        return {key: np.array(a.values, a.kind).reshape(a.shape) for key, a in self.state.items()}

    def feature_rules(self) -> tuple[FeatureRule, ...]:
        return tuple(FeatureRule(*rule) for rule in self.rules)


def write_learner(path: Path, state: Mapping[str, np.ndarray], **fields: Any) -> None:
    kinds: dict[str, Any] = {"f": "float64", "i": "int64", "b": "bool"}
    arrays = {
        k: _Array(kinds[a.dtype.kind], list(a.shape), a.ravel().tolist()) for k, a in state.items()
    }
    try:
        text = msgspec.json.encode(
            SavedLearner(FORMAT, VERSION, state=arrays, **fields), enc_hook=_plain
        )
    except TypeError:
        raise InputError("A method that holds a function of your own cannot be saved.") from None
    write_atomically(path, text.decode() + "\n")


def read_learner(path: Path) -> SavedLearner:
    text = read_verbatim(path)
    check_header(path, text, FORMAT, VERSION, "learner", "`Learner.save`")
    try:
        return msgspec.json.decode(text, type=SavedLearner)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: the saved learner is damaged: {error}.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError
