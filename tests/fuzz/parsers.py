"""Seeded fuzzers: a damaged file reads to something usable, or is refused by name.

`fuzz(kind, seed)` damages one valid file, always in the same way, and raises if the reader fails.
"""

import gzip
import json
import math
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from fuzz import samples
from fuzz.mutations import mutated
from fuzz.samples import Sample

import obverse as ov

# A seed takes milliseconds, but the first may have to import and compile.
_HANG_SECONDS = 60


def _read_model(path: Path, _: Sample) -> ov.Milp:
    return ov.Milp.read(path)


def _use_model(problem: ov.Milp, path: Path, _: Sample) -> None:
    rows, columns = problem.A.shape
    assert len(set(problem.variable_names)) == columns > 0
    assert len(problem.row_names) == rows
    assert np.isfinite(problem.A.data).all() and np.isfinite(problem.features.data).all()
    for limits in (problem.lower, problem.upper, problem.row_lower, problem.row_upper):
        assert not np.isnan(limits).any()
    assert problem.fingerprint()


def _read_solution(path: Path, sample: Sample) -> ov.Observation:
    """Read it beside its model, since only there do its names and values mean anything."""
    assert sample.model is not None
    path.with_name(f"case{sample.model.suffix}").write_bytes(sample.model.data)
    [case] = ov.read_study(path.parent, notify=lambda note: None)
    return case


def _use_solution(case: ov.Observation, path: Path, _: Sample) -> None:
    assert np.isfinite(case.decision).all() and np.isfinite(case.features).all()
    assert case.fingerprint()


def _read_fit(path: Path, _: Sample) -> ov.Fit:
    return ov.load(path)


def _use_fit(fit: ov.Fit, path: Path, sample: Sample) -> None:
    assert fit.verdict in str(fit)
    json.dumps(fit.to_dict(), allow_nan=False)
    fit.save(again := path.with_name("again.json"))
    assert ov.load(again).to_dict() == fit.to_dict()

    original, damaged = json.loads(sample.data), _document(path)
    is_sealed = any(original.get(key) and damaged.get(key) for key in ("digest", "proofs"))
    if is_sealed and fit.weights != original["weights"]:
        assert fit.verdict == "stopped", "edited weights kept their verdict"


def _document(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data, parse_int=float)


def _read_learner(path: Path, _: Sample) -> ov.online.Learner:
    return ov.online.Learner.load(path)


def _use_learner(learner: ov.online.Learner, path: Path, _: Sample) -> None:
    assert repr(learner)
    learner.save(again := path.with_name("again.json"))
    assert ov.online.Learner.load(again).weights == learner.weights

    # As in a new learner, rules and fixed weights are checked only once a problem has been seen.
    saved = _document(path)
    is_limited = saved["fixed"] or set(saved["allowed"]) - {"any", "nonnegative"}
    if is_limited and learner.sense is None:
        return

    # The worst alternative is a mistake for sure, which makes the learner use all its state.
    size, sense = len(learner.theta), learner.sense or "max"
    table = np.random.default_rng(0).normal(size=(4, size))
    problem = ov.Choice(table, learner.feature_names, sense)
    learner.recommend(problem)
    scores = table @ learner.theta
    worst = scores.argmin() if sense == "max" else scores.argmax()
    try:
        learner.update(ov.Observation(problem, worst))
    except ov.InputError as error:
        # Features this far apart in size meet the same refusal with no file.
        assert is_limited and "no room" in str(error)
    assert 0 < math.hypot(*learner.theta) < math.inf
    if max(learner.rounds, learner.mistakes) < 2**62:  # the most that a file can count
        learner.save(again)
        ov.online.Learner.load(again)


@dataclass(frozen=True)
class _Target:
    """`read` may refuse a file. What it returns must get through `use` with no error at all."""

    samples: Callable[[], list[Sample]]
    read: Callable[[Path, Sample], Any]
    use: Callable[[Any, Path, Sample], None]


_TARGETS = {
    "lp": _Target(partial(samples.models, ".lp"), _read_model, _use_model),
    "mps": _Target(partial(samples.models, ".mps"), _read_model, _use_model),
    "solution": _Target(samples.solutions, _read_solution, _use_solution),
    "fit": _Target(samples.fits, _read_fit, _use_fit),
    "learner": _Target(samples.learners, _read_learner, _use_learner),
}
KINDS = tuple(_TARGETS)


def fuzz(kind: str, seed: int) -> None:
    """Damage one file of this kind, and raise unless it is either usable or refused by name."""
    rng = Random(f"{kind} {seed}")
    sample = rng.choice(_TARGETS[kind].samples())
    data, suffix = mutated(sample.data, rng), sample.suffix
    if rng.random() < 0.03:
        data, suffix = gzip.compress(data, mtime=0), f"{suffix}.gz"
        data = mutated(data, rng) if rng.random() < 0.5 else data
    try:
        _is_read(_TARGETS[kind], sample, data, suffix)
    except Exception as error:
        error.add_note(f"To see it again: fuzz({kind!r}, {seed}), which damages {sample.name}.")
        raise


def refused_samples(kind: str) -> list[str]:
    """Name the files that are refused even undamaged, and so would test little."""
    target = _TARGETS[kind]
    return [s.name for s in target.samples() if not _is_read(target, s, s.data, s.suffix)]


def _is_read(target: _Target, sample: Sample, data: bytes, suffix: str) -> bool:
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="error"), _no_hang():
        path = Path(folder, f"case{suffix}")
        path.write_bytes(data)
        try:
            found = target.read(path, sample)
        except ov.InputError as error:
            assert path.name in str(error), "the refusal does not name the file"
            return False
        target.use(found, path, sample)
    return True


@contextmanager
def _no_hang() -> Iterator[None]:
    if not hasattr(signal, "SIGALRM") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def give_up(*_: object) -> None:
        raise AssertionError(f"still running after {_HANG_SECONDS} seconds")

    before = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(_HANG_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
