"""The saved fit: strict JSON with a format version. See docs/fit-file.md."""

import hashlib
import math
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from obverse.core.allowed import Allowed
from obverse.core.arrays import Vector
from obverse.core.errors import InputError
from obverse.core.plan import Sense
from obverse.core.record import (
    Cases,
    CaseStatus,
    Estimate,
    Findings,
    FitRecord,
    History,
    Prior,
    Spread,
    StopReason,
    Verdict,
)
from obverse.core.rivals import Rivals
from obverse.engine.verdict import after_edit, is_borne_out
from obverse.formats.features.rules import FeatureRule
from obverse.formats.files import composed, read_verbatim, write_atomically
from obverse.formats.saved.reading import Asked, Options, Reading

FORMAT = "obverse-fit"
VERSION = 2

_Index = Annotated[int, Meta(ge=0, lt=2**31)]
_Count = Annotated[int, Meta(ge=0)]
_Tally = Annotated[int, Meta(ge=0, lt=2**62)]
_Size = Annotated[float, Meta(ge=0)]

# Leaves room to round and add what the weights make of a rival.
_LARGEST = 1e300


class Header(Struct):
    format: str
    version: Annotated[int, Meta(ge=1)]


class _Rule(Struct):
    feature: str
    variable: str
    coefficient: float | None


class _Cases(Struct):
    names: Annotated[list[str], Meta(min_length=1)]
    statuses: list[CaseStatus]
    gaps: list[_Size | None]
    rivals: dict[_Index, list[float]]
    fingerprints: list[str | None]
    outliers: list[Annotated[float, Meta(ge=0, le=1)]] | None = None
    solvers: list[str | None] | None = None


class _Rivals(Struct):
    """Sparse rows, since a rival seldom changes many features: `count` entries for each rival."""

    case: list[_Index]
    count: list[_Index]
    feature: list[_Index]
    change: list[float]
    error: list[_Size]
    rays: list[_Index]
    marginal: list[tuple[_Index, _Index]] = []


class _History(Struct):
    theta: list[list[float]]
    suboptimality: list[_Size | None]
    prediction: list[_Size | None]
    solves: list[_Tally]


class _Proofs(Struct):
    clearance: _Size
    weights: str


class _Spread(Struct):
    reference: _Count
    bends: list[Annotated[float, Meta(gt=0)]]
    axes: list[list[float]]


class _Estimate(Struct):
    loss: str
    log_likelihood: float | None
    outlier_share: _Size | None
    sharpness: _Size
    power: _Size
    standard_errors: list[_Size | None] | None
    dominant: tuple[str, ...]
    within: _Size | None
    widest: _Size | None
    is_pooled: bool = False
    spread: _Spread | None = None


class _Document(Header):
    verdict: Verdict
    stopped_by: StopReason | None
    weights: Annotated[dict[str, float], Meta(min_length=1)]
    features: list[str]
    sense: Sense
    anchor: str | None
    idle: list[str]
    allowed: Literal["any", "nonnegative"]
    fixed: dict[str, float]
    method: str
    seed: _Count
    solves: _Count
    seconds: _Size
    rules: list[_Rule]
    case_features: list[str]
    overrides_sense: bool
    cases: _Cases
    rivals: _Rivals
    history: _History | None = None
    proofs: _Proofs | None = None
    weight_rules: tuple[str, ...] = ()
    estimate: _Estimate | None = None
    findings: Findings | None = None
    unexplained: tuple[str, ...] = ()
    conflict: tuple[str, ...] | None = None
    local: bool = False
    solver: str | None = None
    sizes: list[Annotated[float, Meta(gt=0)]] | None = None
    trace: list[tuple[_Tally, _Tally, _Tally]] = []
    cause: str = ""
    prior: Prior | None = None
    digest: str | None = None
    noise: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    options: Options | None = None
    asked: Asked | None = None


def write_fit(path: Path, record: FitRecord, reading: Reading) -> None:
    """Save a fit, one field to a line, so that its head can be read by eye."""
    fields = msgspec.structs.asdict(_document_of(record, reading))
    lines = (f'  "{key}": {msgspec.json.encode(value).decode()}' for key, value in fields.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_fit(path: Path) -> tuple[FitRecord, Reading]:
    """Open a saved fit, or raise an `InputError` that says what is wrong with it."""
    text = read_verbatim(path)
    check_header(path, text, FORMAT, VERSION, "fit", "`obverse fit --out` and `Fit.save`")
    try:
        document = msgspec.json.decode(text, type=_Document)
        record = _record_of(document)
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"{path}: the saved fit is damaged: {str(error).rstrip('.')}.") from None
    rules = tuple(
        FeatureRule(rule.feature, composed(rule.variable), rule.coefficient)
        for rule in document.rules
    )
    asked = document.asked or Asked.of(record.allowed)
    how = document.overrides_sense, document.noise, document.options, asked
    return record, Reading(rules, tuple(document.case_features), *how)


def check_header(path: Path, text: str, form: str, version: int, noun: str, savers: str) -> None:
    try:
        header = msgspec.json.decode(text, type=Header)
        _require(header.format == form, f"its format is '{header.format}'")
    except (msgspec.DecodeError, RecursionError, InputError) as error:
        raise InputError(
            f"{path}: this is not a saved {noun}, or it is damaged ({error}). "
            f"{noun.capitalize()}s are saved by {savers}."
        ) from None
    if header.version > version:
        raise InputError(
            f"{path}: this {noun} has format version {header.version}, from a newer Obverse. "
            f"This one reads up to version {version}, so upgrade it."
        )


def _document_of(record: FitRecord, reading: Reading) -> _Document:
    return _Document(
        format=FORMAT,
        version=VERSION,
        verdict=record.verdict,
        stopped_by=record.stopped_by,
        weights=dict(zip(record.feature_names, record.theta.tolist(), strict=True)),
        # JSON tools may reorder an object's keys, so the order of the features is kept apart.
        features=list(record.feature_names),
        sense=record.sense,
        anchor=record.anchor,
        idle=list(record.idle),
        allowed="nonnegative" if record.allowed.nonnegative else "any",
        fixed=dict(record.allowed.fixed),
        method=record.method,
        seed=int(record.seed),
        solves=int(record.solves),
        seconds=float(record.seconds),
        rules=[_Rule(rule.feature, rule.variable, rule.coefficient) for rule in reading.rules],
        case_features=list(reading.case_features),
        overrides_sense=reading.overrides_sense,
        noise=reading.noise,
        options=reading.options,
        asked=reading.asked,
        cases=_pack_cases(record.cases),
        rivals=_pack_rivals(record.rivals),
        history=None if record.history is None else _pack_history(record.history),
        proofs=None if record.clearance is None else _Proofs(record.clearance, _seal(record.theta)),
        weight_rules=record.allowed.rules,
        estimate=None if record.estimate is None else _pack_estimate(record.estimate),
        findings=record.findings,
        unexplained=record.unexplained,
        prior=record.prior,
        conflict=record.conflict,
        local=record.local,
        solver=record.solver,
        sizes=None if record.sizes is None else record.sizes.tolist(),
        trace=record.trace.tolist(),
        cause=record.cause,
        digest=_digest(record),
    )


def _record_of(document: _Document) -> FitRecord:
    names = tuple(document.features)
    _require(sorted(names) == sorted(document.weights), "its weights do not match its features")
    _require(document.anchor in (None, *names), f"the anchor '{document.anchor}' is no feature")
    _require(set(document.idle) <= set(names), "`idle` lists a name that is no feature")
    _require(
        (document.verdict == "stopped") == (document.stopped_by is not None),
        "`stopped_by` does not agree with the verdict",
    )
    allowed = Allowed.of([document.allowed, *document.weight_rules], document.fixed)
    allowed.check(names)
    _require(document.sizes is None or len(document.sizes) == len(names), "`sizes` is incomplete")
    cases = _unpack_cases(document.cases, len(names))
    theta, proofs = np.array([document.weights[name] for name in names]), document.proofs
    record = FitRecord(
        verdict=document.verdict,
        stopped_by=document.stopped_by,
        feature_names=names,
        theta=theta,
        sense=document.sense,
        anchor=document.anchor,
        idle=tuple(document.idle),
        allowed=allowed,
        cases=cases,
        rivals=_unpack_rivals(document.rivals, len(cases), len(names)),
        method=document.method,
        seed=document.seed,
        solves=document.solves,
        seconds=document.seconds,
        history=None if document.history is None else _unpack_history(document.history, len(names)),
        clearance=proofs.clearance if proofs else None,
        estimate=_unpack_estimate(document.estimate, len(names)),
        findings=document.findings,
        unexplained=document.unexplained,
        prior=document.prior,
        conflict=document.conflict,
        local=document.local,
        solver=document.solver,
        sizes=None if document.sizes is None else np.array(document.sizes),
        trace=np.array(document.trace, np.intp).reshape(-1, 3),
        cause=document.cause,
    )
    _require(_is_in_range(record), "its weights or rivals are too large to compute with")
    return after_edit(record) if _was_edited(record, document) else record


def _is_in_range(record: FitRecord) -> bool:
    rivals, weights = record.rivals, np.abs(record.theta)
    shown = np.reshape(list(record.cases.rivals.values()), (-1, len(weights)))
    tables = rivals.change, rivals.error, shown, record.scales, np.ones(len(weights))
    with np.errstate(over="ignore"):
        return all((np.abs(table) @ weights < _LARGEST).all() for table in tables)


def _was_edited(record: FitRecord, document: _Document) -> bool:
    if document.proofs is not None and document.proofs.weights != _seal(record.theta):
        return True
    if document.digest is not None:
        return document.digest != _digest(record)
    # The first release sealed only the fits whose proofs could be kept.
    return document.proofs is None and not is_borne_out(record)


def _digest(record: FitRecord) -> str:
    """Return a digest of a verdict and the objective that it is about."""
    claim = msgspec.json.encode([record.verdict, record.sense, record.feature_names])
    return hashlib.sha256(claim + _seal(record.theta + 0.0).encode()).hexdigest()[:24]


def _seal(theta: Vector) -> str:
    """Return a digest of the weights, so that edited ones do not inherit the proofs."""
    return hashlib.sha256(theta.astype("<f8").tobytes()).hexdigest()[:24]


def _pack_cases(cases: Cases) -> _Cases:
    return _Cases(
        names=list(map(str, cases.names)),
        statuses=list(cases.statuses),
        gaps=_pack_sizes(cases.gaps),
        rivals={int(index): change.tolist() for index, change in cases.rivals.items()},
        fingerprints=list(cases.fingerprints),
        outliers=None if cases.outliers is None else cases.outliers.tolist(),
        solvers=None if cases.solvers is None else list(cases.solvers),
    )


def _unpack_cases(packed: _Cases, n_features: int) -> Cases:
    size = len(packed.names)
    _require(
        size == len(packed.statuses) == len(packed.gaps) == len(packed.fingerprints)
        and all(each is None or len(each) == size for each in (packed.outliers, packed.solvers)),
        "the lists in `cases` differ in length",
    )
    _require(
        all(index < size and len(change) == n_features for index, change in packed.rivals.items()),
        "`cases.rivals` does not match the cases and features",
    )
    gaps = _unpack_sizes(packed.gaps)
    rivals = {index: np.array(change) for index, change in packed.rivals.items()}
    outliers = None if packed.outliers is None else np.array(packed.outliers)
    return Cases(
        packed.names, packed.statuses, gaps, rivals, packed.fingerprints, outliers, packed.solvers
    )


def _pack_estimate(estimate: Estimate) -> _Estimate:
    errors = None if estimate.standard_errors is None else _pack_sizes(estimate.standard_errors)
    own = estimate.spread
    spread = own and _Spread(own.reference, own.bends.tolist(), own.axes.tolist())
    packed = _Estimate(**vars(estimate))
    return msgspec.structs.replace(packed, standard_errors=errors, spread=spread)


def _unpack_estimate(packed: _Estimate | None, n_features: int) -> Estimate | None:
    if packed is None:
        return None
    fields = msgspec.structs.asdict(packed)
    if packed.standard_errors is not None:
        _require(len(packed.standard_errors) == n_features, "its errors do not match its features")
        fields["standard_errors"] = _unpack_sizes(packed.standard_errors)
    if (spread := packed.spread) is not None:
        lengths = {len(spread.bends), *map(len, spread.axes)}
        is_whole = lengths == {n_features} and spread.reference < n_features
        _require(is_whole, "its `spread` is incomplete")
        axes = np.reshape(spread.axes, (-1, n_features))
        fields["spread"] = Spread(spread.reference, np.array(spread.bends), axes)
    return Estimate(**fields)


def _pack_rivals(rivals: Rivals) -> _Rivals:
    kept = (rivals.change != 0) | (rivals.error != 0)
    return _Rivals(
        case=rivals.case.tolist(),
        count=kept.sum(axis=1).tolist(),
        feature=np.nonzero(kept)[1].tolist(),
        change=rivals.change[kept].tolist(),
        error=rivals.error[kept].tolist(),
        rays=np.flatnonzero(rivals.ray).tolist(),
        marginal=[(k, row) for k, row in enumerate(rivals.marginal.tolist()) if row >= 0],
    )


def _unpack_rivals(packed: _Rivals, n_cases: int, n_features: int) -> Rivals:
    size = len(packed.case)
    _require(
        len(packed.count) == size
        and sum(packed.count) == len(packed.feature) == len(packed.change) == len(packed.error),
        "the lists in `rivals` differ in length",
    )
    for field, end in (
        ("case", n_cases),
        ("feature", n_features),
        ("rays", size),
    ):
        _require(max(getattr(packed, field), default=-1) < end, f"`rivals.{field}` is out of range")
    places = np.repeat(np.arange(size), packed.count), np.array(packed.feature, np.intp)
    change, error = np.zeros((2, size, n_features))
    change[places], error[places] = packed.change, packed.error
    ray = np.isin(np.arange(size), packed.rays)
    marginal = np.full(size, -1)
    for rival, row in packed.marginal:
        _require(rival < size, "`rivals.marginal` is out of range")
        marginal[rival] = row
    return Rivals(np.array(packed.case, np.intp), change, error, ray, marginal)


def _pack_history(history: History) -> _History:
    losses = _pack_sizes(history.suboptimality), _pack_sizes(history.prediction)
    return _History(history.theta.tolist(), *losses, history.solves.tolist())


def _unpack_history(packed: _History, n_features: int) -> History:
    _require(
        len(packed.theta) == len(packed.suboptimality) == len(packed.prediction)
        and len(packed.theta) == len(packed.solves)
        and all(len(weights) == n_features for weights in packed.theta),
        "the lists in `history` differ in length",
    )
    return History(
        theta=np.reshape(packed.theta, (-1, n_features)),
        suboptimality=_unpack_sizes(packed.suboptimality),
        prediction=_unpack_sizes(packed.prediction),
        solves=np.array(packed.solves, np.intp),
    )


def _pack_sizes(sizes: Vector) -> list[float | None]:
    """Strict JSON has no infinity, so null stands for it."""
    return [size if math.isfinite(size) else None for size in sizes.tolist()]


def _unpack_sizes(sizes: list[float | None]) -> Vector:
    return np.array([math.inf if size is None else size for size in sizes])


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise InputError(fault)
