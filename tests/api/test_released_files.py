"""Files that released versions saved. Never regenerate them: they stand for those of users."""

import json

import pytest
from saved_studies import SAVED, STUDIES, vans

import obverse as ov

VERDICTS = {"tied": "tied", "estimate": "inconsistent", "logit": "inconsistent"}


def holds(new, old):
    """Return whether `new` has all that `old` has. Later releases may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return new == old


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", STUDIES)
def test_a_released_fit_opens_whole_with_its_cases(kind, tmp_path):
    path = SAVED / f"fit-1-{kind}.json"
    fit = ov.load(path, STUDIES[kind]())
    assert fit.verdict == VERDICTS.get(kind, "stopped" if kind == "stopped" else "exact")
    fit.save(tmp_path / "again.json")
    assert holds(read(tmp_path / "again.json"), read(path) | {"version": 2})
    if kind != "stopped":
        assert list(ov.verify(fit).cases.statuses) == read(path)["cases"]["statuses"] or (
            kind == "tied" and ov.verify(fit).passed
        )
        assert all(low <= high for low, high in fit.ranges().values())


@pytest.mark.parametrize("kind", ["exact", "folder"])
def test_a_released_fit_keeps_its_proofs(kind):
    again = ov.fit(STUDIES[kind](), start=SAVED / f"fit-1-{kind}.json")
    assert (again.verdict, again.solves) == ("exact", 0)


@pytest.mark.parametrize(
    ("method", "mistakes", "later"),
    [("auto", 6, [0.4574, 0.8604, -0.2247]), ("ons", 15, [0.3153, 0.7198, 0.1062])],
)
def test_a_released_learner_opens_whole_and_goes_on(method, mistakes, later, tmp_path):
    path = SAVED / f"learner-1-{method}.json"
    learner = ov.online.Learner.load(path)
    learner.save(tmp_path / "again.json")
    assert holds(read(tmp_path / "again.json"), read(path))
    for case in list(vans(40))[30:]:
        learner.update(case)
    assert (learner.rounds, learner.mistakes) == (40, mistakes)
    assert list(learner.weights.values()) == pytest.approx(later, abs=0.02)
