"""Decisions from meters, or typed to a few decimals."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.optimize import linprog

import obverse as ov
from obverse.cli import main

PLANTS = ov.Milp([[1, 1, 1]], 130, 130, upper=[100, 50, 80])


def vertices(seed, cases=8):
    """Yield random LPs with SciPy's optimum, under the same weights."""
    rng = np.random.default_rng(seed)
    theta = rng.uniform(1, 2, 6)
    for _ in range(cases):
        A, limits = rng.uniform(0.1, 1, (4, 6)), rng.uniform(50, 100, 4)
        yield ov.Milp(A, row_upper=limits, sense="max"), linprog(-theta, A, limits).x


@pytest.mark.parametrize("decimals", [2, 3, 4, 5])
@pytest.mark.parametrize("seed", range(4))
def test_a_typed_vertex_is_recognised(seed, decimals):
    problems, best = zip(*vertices(seed), strict=True)
    study = [ov.Observation(p, x.round(decimals)) for p, x in zip(problems, best, strict=True)]
    assert np.array([case.decision for case in study]) == pytest.approx(np.array(best), abs=1e-7)
    fit = ov.fit(study)
    assert fit.verdict == "exact" and ov.verify(fit).passed


@pytest.mark.parametrize("typed", [33.3, 33.33, 66.7, 66.67, 0.33, 0.667])
def test_typed_thirds(typed):
    limit = round(3 * typed)
    assert ov.Observation(ov.Milp([[3]], row_upper=limit), [typed]).decision == pytest.approx(
        limit / 3, abs=1e-12
    )


@pytest.mark.parametrize(
    ("typed", "gap"),
    [(10, 0.4), (10, 0.001), (10.5, 0.004), (0.25, 0.001), (0.3, 0.03), (33.33, 0.006)],
)
def test_a_plan_that_only_looks_rounded_is_taken_at_its_word(typed, gap):
    short = ov.Observation(ov.Milp([[1]], row_upper=typed + gap), [typed])
    assert short.decision[0] == typed and ov.fit([short]).verdict == "inconsistent"
    with pytest.raises(ov.InputError, match=r"breaks constraint.*measured or rounded"):
        ov.Observation(ov.Milp([[1]], row_upper=typed - gap), [typed])


def test_a_typed_vertex_stays_beside_another():
    problem = ov.Milp([[1, 1]], row_upper=3.583, upper=[1.23, 2.35])
    assert ov.Observation(problem, [1.23, 2.35]).decision.tolist() == [1.23, 2.35]


def test_rounding_of_values_on_their_bounds_does_not_excuse_a_broken_row():
    capacity = np.full(30, 10.11)
    problem = ov.Milp([np.ones(30)], 298.3, 298.3, upper=capacity)
    with pytest.raises(ov.InputError, match="breaks constraint"):
        ov.Observation(problem, [*capacity[1:], 5.21])  # 0.1 too much


def test_typed_shares_that_are_no_vertex_are_admitted():
    case = ov.Observation(ov.Milp([[1, 1, 1]], 100, 100), [33.33] * 3)
    assert case.decision.sum() == pytest.approx(100) and (case.decision.round(2) == 33.33).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_measured_decision_moves_within_its_noise_and_the_verdict_holds(seed):
    rng, study, found = np.random.default_rng(seed), [], 0
    for problem, x in vertices(seed):
        metered = x * (1 + rng.uniform(-0.02, 0.02, len(x)))
        study.append(case := ov.Observation(problem, metered, noise=0.02))
        assert (problem.A @ case.decision <= problem.row_upper + 1e-9).all()
        assert (np.abs(case.decision - metered) <= 0.0205 * metered + 2e-6).all()
        found += np.allclose(case.decision, x)
    assert found >= 6
    fit = ov.fit(study)
    assert fit.verdict == "exact" or found < len(study)
    for case in study if fit.verdict == "exact" else ():
        assert fit.predict(case).features == pytest.approx(case.features, abs=1e-7)


def test_values_far_from_any_limit_move_no_more_than_they_must():
    moved = ov.Observation(PLANTS, [60.2, 30, 40.1], noise=0.02).decision
    assert np.abs(moved - [60.2, 30, 40.1]).sum() == pytest.approx(0.3)


def test_noise_with_integers_and_unknown_values():
    # on, output <= 100 on, and output + bought = 130
    problem = ov.Milp(
        [[-100, 1, 0], [0, 1, 1]], [-np.inf, 130], [0, 130], upper=[1, 200, 200], integer=[1, 0, 0]
    )
    for decision in ([1, 98.7, 30.4], ov.Partial([1, 98.7, None]), ov.Partial([1, 101.2, None])):
        assert ov.Observation(problem, decision, noise=0.02).decision == pytest.approx([1, 100, 30])


def test_what_noise_cannot_explain_is_refused_or_widened():
    with pytest.raises(ov.InputError, match=r"Case 'mon'.*bound on 'x0'.*noise of 2%"):
        ov.Observation(PLANTS, [103, 27, 0], "mon", noise=0.02)
    wide = PLANTS.widened([103, 27.2, 0], noise=0.02)
    assert (wide.upper[0], wide.row_upper[0]) == (103, 130)
    assert ov.Observation(wide, [103, 27.2, 0], noise=0.02).decision == pytest.approx([103, 27, 0])


@pytest.mark.parametrize("noise", [-0.1, 1, 2, "2%", None, float("nan"), [0.02], np.ones(3) / 9])
def test_noise_must_be_a_share(noise):
    with pytest.raises(ov.InputError, match="noise must be a share"):
        ov.Observation(PLANTS, [100, 30, 0], noise=noise)


def test_noise_needs_continuous_variables():
    with pytest.raises(ov.InputError, match="not to Choice"):
        ov.Observation(ov.Choice([[1], [2]]), 0, noise=0.02)


def test_a_modelling_tool_takes_noise():
    pulp = pytest.importorskip("pulp")
    model = pulp.LpProblem()
    a, b = model.add_variable("a", 0, 100), model.add_variable("b", 0, 50)
    model += a + b == 130
    case = ov.observe(model, {"a": a, "b": b}, [(a, 101), (b, 29.8)], noise=0.02)
    assert case.features == pytest.approx([100, 30])


def test_every_command_reads_a_measured_study(tmp_path, monkeypatch):
    def obverse(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status == 2 else result.stdout

    monkeypatch.chdir(tmp_path)
    (study := tmp_path / "s").mkdir()
    for demand, (a, b, c) in {130: (101.5, 29.6, 0), 170: (98.4, 50.7, 20.2)}.items():
        (study / f"d{demand}.lp").write_text(
            f"Minimize\n obj: a + b + c\nSubject To\n demand: a + b + c = {demand}\n"
            "Bounds\n a <= 100\n b <= 50\n c <= 80\nEnd\n"
        )
        (study / f"d{demand}.sol").write_text(f"a {a}\nb {b}\nc {c}\n")
    assert "--noise" in obverse("fit s", 2)
    assert "share" in obverse("fit s --noise 2", 2)
    obverse("check s", 1)
    obverse("check s --noise 2%")
    obverse("bound s --noise 0.02")
    fit = json.loads(obverse("fit s --noise 2% --out fit.json --json"))
    weights = fit["weights"]
    assert fit["verdict"] == "exact" and weights["a"] < weights["b"] < weights["c"]
    for command in ("verify", "ranges", "report"):
        obverse(f"{command} fit.json s")
    obverse("predict fit.json s/d130.lp --study s")
    obverse("verify fit.json s --noise 0", 2)
    assert ov.verify("fit.json", "s").passed
