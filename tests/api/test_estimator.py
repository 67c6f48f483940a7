"""The scikit-learn estimator and the data frames, against choices under planted weights."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score

import obverse as ov
from obverse.api import commands

OFFERS = np.random.default_rng(0).normal(size=(60, 4, 3))
X = [ov.Choice(offer, feature_names=["a", "b", "c"]) for offer in OFFERS]
y = (OFFERS @ [1.0, -2.0, 0.5]).argmax(axis=1)
CASES = list(map(ov.Observation, X, y, strict=True))


def test_cross_validation_agrees_with_folds_worked_out_directly():
    expected = np.empty_like(y)
    for seen, unseen in KFold(3).split(y):
        expected[unseen] = (OFFERS[unseen] @ ov.fit([CASES[k] for k in seen]).theta).argmax(axis=1)
    shares = (expected == y).reshape(3, -1).mean(axis=1)

    assert 0.8 < shares.mean() < 1
    assert cross_val_predict(ov.Estimator(), X, y, cv=3).tolist() == expected.tolist()
    assert cross_val_score(ov.Estimator(), X, y, cv=3) == pytest.approx(shares)
    assert cross_val_score(ov.Estimator(), CASES, cv=3) == pytest.approx(shares)


def test_a_search_in_two_processes_finds_that_a_weight_is_negative():
    grid = {"allowed": ["nonnegative", "any"]}
    search = GridSearchCV(ov.Estimator(), grid, cv=2, n_jobs=2, error_score="raise").fit(X, y)

    assert search.best_params_ == {"allowed": "any"}
    assert np.sign(search.best_estimator_.coef_).tolist() == [1, -1, 1]
    assert search.score(X, y) == 1


def test_a_clone_has_the_parameters_and_not_the_fit():
    fitted = ov.Estimator(fixed={"a": 3.0}, seed=4).fit(X, y)
    twin = clone(fitted)

    assert fitted.coef_[0] == 3
    assert twin.get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        twin.predict(X)
    with pytest.raises(ov.InputError, match="no parameter 'alowed'"):
        twin.set_params(alowed="any")


def test_decisions_may_differ_in_size_or_be_rows_of_a_frame():
    sacks = [ov.Knapsack([1] * size, 1, features=np.arange(size)[:, None]) for size in (2, 3)]
    plans = [[0, 1], [0, 0, 1]]
    assert list(map(list, ov.Estimator().fit(sacks, plans).predict(sacks))) == plans

    model = ov.Milp(A=[[1, 1]], row_lower=1, row_upper=1, upper=1, variable_names=["p", "q"])
    for frame in (pd.DataFrame, pl.DataFrame, pa.table):
        fitted = ov.Estimator().fit([model], frame({"q": [1], "p": [0]}))
        assert pickle.loads(pickle.dumps(fitted)).predict([model]).tolist() == [[0, 1]]


def test_a_fit_of_many_cases_at_once_can_be_pickled():
    fitted = ov.Estimator().fit(ov.Choice.observe_many(OFFERS, y, ["a", "b", "c"]))
    twin = pickle.loads(pickle.dumps(fitted))

    assert twin.predict(X).tolist() == y.tolist()
    assert ov.verify(twin.fit_, CASES).passed


def test_each_of_several_jobs_takes_one_core(monkeypatch):
    asked, fit = [], commands.fit
    monkeypatch.setattr(commands, "fit", lambda x, workers, **_: asked.append(workers) or fit(x))
    cross_val_score(ov.Estimator(), X, y, cv=2)
    with parallel_config("threading"):
        cross_val_score(ov.Estimator(), X, y, cv=2, n_jobs=2)

    assert asked == [None, None, 1, 1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((X,), "give each problem's decision as y"),
        ((X, y[1:]), "60 problems, but y has 59"),
        ((CASES, y), "Leave y out"),
        ((X[:2], [0, 9]), "Case '2'"),
        (("plans/",), "an item for each case"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(ov.InputError, match=message):
        ov.Estimator().fit(*given)


def test_frames_hold_the_fits_own_numbers():
    fit = ov.fit(CASES, fixed={"a": 1.0})
    ranges = fit.ranges_frame()

    assert fit.weights_frame().to_dict() == {"weight": fit.weights}
    assert ranges.loc["b", "low"] < -2 < ranges.loc["b", "high"]
    assert ranges.weight.to_dict() == fit.weights
    assert fit.cases_frame().status.to_dict() == {case.name: "reproduced" for case in fit.cases}


def test_frames_of_estimates_show_errors_and_outliers():
    worst = ov.Observation(X[0], (OFFERS[0] @ [1.0, -2.0, 0.5]).argmin(), name="odd")
    logit = ov.fit([*CASES, worst], method="logit")

    assert logit.weights_frame().standard_error.to_dict() == logit.standard_errors
    assert ov.fit([*CASES, worst]).cases_frame().outlier.idxmax() == "odd"


WITHOUT_EXTRAS = """
import pydoc, sys
sys.modules.update(sklearn=None, pandas=None)
import obverse
from obverse import *
assert "Estimator" in dir(obverse) and "Estimator" in pydoc.render_doc(obverse)
learned = fit([Observation(Choice([[1, 0], [0, 1]]), 0)])
for use in (Estimator, learned.weights_frame, learned.ranges_frame, learned.cases_frame):
    try:
        use()
    except InputError as error:
        print(str(error).split()[-1])
"""


def test_only_their_use_needs_the_extras():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True)
    assert done.stdout.split() == ["'obverse[sklearn]'", *["'obverse[pandas]'"] * 3], done.stderr
