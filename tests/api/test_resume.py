"""Starting from an earlier fit, surviving a kill, and solving identical cases once."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import obverse as ov
from obverse.cli import main
from obverse.core.budget import Budget

THETA = np.array([1.0, 0.4, 0.7])
STUDY = Path(__file__).parents[1] / "data" / "studies" / "gurobi-lp"


def problem(kind, seed):
    rng = np.random.default_rng(seed)
    sizes, values = rng.integers(1, 20, 8), rng.normal(2, 4, (8, 3))
    if kind == "milp":
        return ov.Milp([sizes], row_upper=40, upper=1, integer=True, features=values.T, sense="max")
    knapsack = ov.Knapsack(sizes, 40, features=values)
    if kind == "knapsack":
        return knapsack
    return ov.Oracle(lambda theta: knapsack.solve(theta, Budget()).plan.features, 3, sense="max")


def observe(kind, seed, theta=THETA):
    case = problem(kind, seed)
    return ov.Observation(case, case.solve(theta, Budget()).plan.decision)


each_kind = pytest.mark.parametrize("kind", ["milp", "knapsack", "oracle"])


@each_kind
def test_a_case_that_agrees_costs_one_solve(kind, tmp_path):
    study = [observe(kind, seed) for seed in range(30)]
    first = ov.fit(study, checkpoint=tmp_path / "fit.json")
    more = [observe(kind, 99, first.theta), *study]
    for start in [first] if kind == "oracle" else [first, tmp_path / "fit.json"]:
        again = ov.fit(more, start=start)
        assert (again.verdict, again.solves) == ("exact", 1)
        assert again.theta == pytest.approx(first.theta) and ov.verify(again).passed


@each_kind
def test_changed_cases_lose_their_rivals_and_proofs(kind):
    first = ov.fit([observe(kind, seed) for seed in range(20)])
    other = np.array([-1.0, 2.0, 0.1])
    changed = [
        ov.Observation(old.problem, old.problem.solve(other, Budget()).plan.decision)
        for old in first.observations
    ]
    again = ov.fit(changed, start=first)
    assert again.verdict == "exact" and again.theta[0] < 0 and ov.verify(again).passed


def test_a_new_case_that_ties_under_round_weights_is_not_called_exact():
    study = [ov.Observation(ov.Choice([[1.5, 1.5], [0, 0]]), 0)]
    fixed = {"f0": 1, "f1": 1}
    study.append(ov.Observation(ov.Choice([[0.5, 3], [3, 0.5], [0, 0]]), 0))
    assert ov.fit(study, fixed=fixed, start=ov.fit(study[:1], fixed=fixed)).verdict == "tied"


def test_edited_weights_inherit_no_proofs(tmp_path):
    study, path = [observe("knapsack", seed) for seed in range(30)], tmp_path / "fit.json"
    ov.fit(study).save(path)
    saved = json.loads(path.read_text())
    saved["weights"]["f1"] = 50.0
    saved["rivals"] = {key: [] for key in saved["rivals"]}
    path.write_text(json.dumps(saved))
    assert ov.verify(ov.fit(study, start=path)).passed


@pytest.mark.parametrize("kind", ["milp", "oracle"])
def test_identical_cases_are_solved_once(kind):
    study = [observe(kind, seed) for seed in range(5)]
    fit = ov.fit([ov.Observation(case.problem, case.decision) for case in study * 40])
    assert fit.verdict == "exact" and fit.solves < 60
    assert set(fit.cases.statuses) == {"reproduced"} and ov.verify(fit, study).passed


def test_a_killed_command_resumes_and_leaves_the_old_fit_alone(tmp_path):
    out, draft = tmp_path / "fit.json", tmp_path / "fit.json.partial"
    out.write_text("an earlier result")
    slowed = (
        "import time; from obverse.cli import main; from obverse.engine.study import Study\n"
        "run = Study.run; Study.run = lambda *arguments: time.sleep(0.6) or run(*arguments); main()"
    )
    with subprocess.Popen([sys.executable, "-c", slowed, "fit", STUDY, "--out", out]) as process:
        while not draft.exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert out.read_text() == "an earlier result"
    left = ov.load(draft)
    assert left.verdict == "stopped" and len(left.record.rivals)
    done = CliRunner().invoke(main, ["fit", str(STUDY), "--out", str(out), "--resume"])
    assert (done.exit_code, ov.load(out).verdict, draft.exists()) == (0, "exact", False)
    known = {row.tobytes() for row in ov.load(out).record.rivals.change}
    assert known >= {row.tobytes() for row in left.record.rivals.change}


def test_resuming_an_unchanged_study_solves_nothing(tmp_path):
    folder, out = str(shutil.copytree(STUDY, tmp_path / "study")), str(tmp_path / "fit.json")
    CliRunner().invoke(main, ["fit", folder, "--out", out])
    done = CliRunner().invoke(main, ["fit", folder, "--resume", out, "--json"])
    assert json.loads(done.stdout)["solves"] == 0
