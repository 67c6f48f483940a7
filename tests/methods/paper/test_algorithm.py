"""The paper's methods through `fit`, with each verdict rechecked by enumeration."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import obverse as ov
from obverse.cli import main
from obverse.methods import Method, Mwu, Psgd, Rule, losses

SETS = {"psgd": 2, "upa": 1, "rpa": 2, "mwu": 1, "ons": 2, "metagrad": 2}
PAIRS = [(name, allowed) for name, n in SETS.items() for allowed in ("nonnegative", "any")[:n]]
PAIRS += [("ellipsoid", "any"), ("centroid", "any")]
BITS = np.array(list(product([0, 1], repeat=5)))


def knapsacks(kind="choice", sense="max", seed=0):
    """Return observations under planted weights, and each one's feasible features."""
    rng, sign = np.random.default_rng(seed), 1 if sense == "max" else -1
    cases, sets = [], []
    for _ in range(5):
        sizes, F = rng.integers(1, 6, 5), rng.integers(-4, 9, (3, 5))
        points = BITS[BITS @ sizes <= 8]
        Y = points @ F.T
        best = np.argmax(sign * Y @ [0.613, 0.101, 0.286])
        if kind == "milp":
            problem = ov.Milp(
                A=[sizes], row_upper=8, upper=1, integer=True, features=F, sense=sense
            )
            cases.append(ov.Observation(problem, points[best]))
        elif kind == "oracle":
            problem = ov.Oracle(lambda w, Y=Y: Y[np.argmax(sign * Y @ w)], 3, sense=sense)
            cases.append(ov.Observation(problem, Y[best]))
        else:
            cases.append(ov.Observation(ov.Choice(Y, sense=sense), best))
        sets.append(Y)
    return cases, sets


def least_lead(fit, cases, sets):
    """Return the least by which an observation beats a decision with other features."""
    changes = np.vstack([case.features - Y for case, Y in zip(cases, sets, strict=True)])
    leads = changes[changes.any(axis=1)] @ fit.theta * (1 if fit.sense == "max" else -1)
    return leads.min(initial=np.inf)


def choices(options, *taken):
    return [ov.Observation(ov.Choice(options), row) for row in taken]


@pytest.mark.parametrize(("name", "allowed"), PAIRS)
@pytest.mark.parametrize(("kind", "sense"), [("choice", "max"), ("oracle", "min"), ("milp", "max")])
def test_every_method_fits_every_kind_of_problem(name, allowed, kind, sense):
    cases, sets = knapsacks(kind, sense, seed=1)
    fit = ov.fit(cases, allowed=allowed, method=name, workers=1)
    assert (fit.verdict, fit.record.method) == ("exact", name)
    assert least_lead(fit, cases, sets) > 1e-9
    assert fit.history.prediction[-1] == 0 and fit.history.prediction[:-1].all()
    assert allowed == "any" or fit.theta.min() >= 0


@settings(max_examples=75, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(PAIRS), st.integers(1, 3), st.integers(1, 30))
def test_verdicts_hold_on_arbitrary_choices(seed, pair, d, iterations):
    rng, (name, allowed) = np.random.default_rng(seed), pair
    sets = rng.integers(-2, 3, (rng.integers(1, 4), 3, d))
    cases = [ov.Observation(ov.Choice(Y), rng.integers(3)) for Y in sets]
    fit = ov.fit(cases, allowed=allowed, method=name, max_iterations=iterations)
    lead = least_lead(fit, cases, sets)
    assert fit.theta.any() and 1 <= len(fit.history) <= iterations
    assert (fit.verdict == "exact") == (lead > 1e-12)
    if fit.verdict in ("tied", "inconsistent"):
        assert (fit.verdict == "tied") == (lead > -1e-12)
        assert ov.fit(cases, allowed=allowed).verdict != "exact"


@pytest.mark.parametrize("iterate", ["best", "last"])
def test_the_history_is_that_of_algorithm_1_written_out(iterate):
    cases, sets = knapsacks()
    theta, rows = np.array([-0.6, 0.7, 0.11]), []
    method = Psgd("srss", 1.0, start=theta, max_iterations=4, iterate=iterate)
    for t in range(1, 5):
        pairs = zip(cases, sets, strict=True)
        changes = np.array([Y[np.argmax(Y @ theta)] - case.features for case, Y in pairs])
        g = changes.mean(axis=0)
        rows.append([*theta, theta @ g, (changes**2).sum(axis=1).mean()])
        theta = theta - 1.0 / np.sqrt(t) * g
        theta /= max(1, np.linalg.norm(theta))
    fit, rows = ov.fit(cases, method=method), np.array(rows)
    history = fit.history
    assert np.c_[history.theta, history.suboptimality, history.prediction] == pytest.approx(rows)
    assert history.regret == pytest.approx(rows[:, 3].cumsum())
    assert history.solves.tolist() == [5, 10, 15, 20]
    assert (fit.verdict, fit.stopped_by) == ("stopped", "iteration_limit")
    assert rows[:, 3].argmin() != 3
    kept = rows[rows[:, 3].argmin() if iterate == "best" else 3]
    assert fit.theta == pytest.approx(
        kept[:3] * np.linalg.norm(fit.theta) / np.hypot.reduce(kept[:3])
    )
    found = losses(cases, dict(zip(fit.feature_names, kept[:3], strict=True)))
    assert [found.suboptimality, found.prediction] == pytest.approx(kept[3:])


def test_a_lucky_tie_is_not_exact():
    cases = choices([[1, 0], [0, 1]], 0)
    assert ov.fit(cases, method="psgd", max_iterations=1).verdict == "stopped"
    fit = ov.fit(cases, method="psgd")
    assert fit.verdict == "exact" and fit.history.prediction.tolist() == [2, 0]


def test_ties_and_contradictions():
    assert ov.fit(choices([[1, 3], [3, 1], [0, 0]], 0, 1), method="psgd").verdict != "exact"
    beaten = choices([[1, 1], [2, 2]], 0)
    assert ov.fit(beaten, allowed="nonnegative", method="psgd").verdict == "inconsistent"


def test_an_iterate_of_zero_is_passed_over():
    cases = choices([[0], [1]], 0)
    fit = ov.fit(cases, method=Psgd(beta=1))
    assert fit.history.theta[1] == 0 and (fit.verdict, fit.theta) == ("exact", [-1])
    assert ov.fit(cases, method=Psgd(beta=1, max_iterations=2, iterate="last")).theta == [1]


def test_an_unbounded_iterate_has_infinite_loss_which_is_saved(tmp_path):
    cases = [ov.Observation(ov.Milp(A=[[1, 2]], row_lower=2), [0, 1])]
    fit = ov.fit(cases, method=Psgd(start=[-0.5, 0.5]))
    assert fit.verdict == "exact" and 0 < fit.theta[1] < 2 * fit.theta[0]
    assert fit.history.suboptimality[0] == np.inf == losses(cases, [-1, 1]).prediction
    fit.save(tmp_path / "fit.json")
    loaded = ov.load(tmp_path / "fit.json").history
    for field, values in vars(fit.history).items():
        assert np.array_equal(getattr(loaded, field), values)
    document = json.loads((tmp_path / "fit.json").read_text())
    document["history"]["theta"][0].pop()
    (tmp_path / "fit.json").write_text(json.dumps(document))
    with pytest.raises(ov.InputError, match="`history` differ"):
        ov.load(tmp_path / "fit.json")


def test_a_projection_of_ones_own():
    cases, sets = knapsacks()
    fit = ov.fit(cases, method=Psgd(project=lambda x: x.clip([5, 0, 0], [6, 9, 9])))
    assert fit.verdict == "exact" and least_lead(fit, cases, sets) > 0
    assert fit.history.theta[:, 0].min() >= 5


def test_a_rule_of_ones_own():
    class Perceptron(Rule):
        theta = np.ones(3)

        def update(self, subgradient):
            self.theta = self.theta - subgradient
            return self.theta

    class Mine(Method):
        def begin(self, domain, seed):
            return Perceptron()

    cases, sets = knapsacks()
    assert least_lead(ov.fit(cases, method=Mine()), cases, sets) > 0


def test_an_interrupt_keeps_the_best_iterate():
    def interrupt(progress):
        if progress.solves > 16:
            raise KeyboardInterrupt

    cases, _ = knapsacks("oracle")
    method = Psgd("srss", 1.0, start=[-0.6, 0.7, 0.11])
    fit = ov.fit(cases, method=method, progress=interrupt)
    assert (fit.stopped_by, len(fit.history)) == ("interrupted", 3)
    assert fit.theta == pytest.approx(ov.fit(cases, method=method, max_iterations=3).theta)
    assert len(ov.fit(cases, method=method, time_limit=0).history) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda: {"method": "mwu"}, "only on the simplex"),
        (lambda: {"method": "upa"}, "only on the simplex"),
        (lambda: {"method": "centroid", "allowed": "nonnegative"}, "any sign"),
        (lambda: {"method": "ellipsoid", "allowed": "nonnegative"}, "any sign"),
        (lambda: {"method": "psgd", "fixed": {"f0": 1}}, "cannot fix"),
        (lambda: {"method": Psgd}, "an object such as"),
        (lambda: {"max_iterations": 5}, "no limit on iterations"),
        (lambda: {"method": "ons", "max_iterations": 0}, "max_iterations must"),
        (lambda: {"method": Psgd(step="fast")}, "not 'fast'"),
        (lambda: {"method": Psgd(beta=-1)}, "above 0"),
        (lambda: {"method": Psgd(step="nss")}, "function of t"),
        (lambda: {"method": Psgd("nsl", lambda t: 0)}, r"beta\(1\)"),
        (lambda: {"method": Psgd(iterate="mean")}, "'best' or 'last'"),
        (lambda: {"method": Psgd(start=[1, 2])}, "start must be 3"),
        (lambda: {"method": Psgd(start=0)}, "all 0"),
        (lambda: {"method": Psgd(project=lambda x: x[:2])}, "return 3 numbers"),
        (lambda: {"method": Psgd(project=lambda x: -x), "allowed": "nonnegative"}, "nonnegative"),
        (lambda: {"method": Mwu(eta=2)}, "at most 0.5"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ov.InputError, match=message):
        ov.fit(knapsacks()[0], **options())


def test_the_command():
    study = str(Path(__file__).parents[2] / "data/studies/scip")
    options = ["fit", study, "--method", "psgd", "--max-iterations", "2"]
    printed = json.loads(CliRunner().invoke(main, [*options, "--json"]).stdout)
    assert (printed["method"], printed["iterations"]) == ("psgd", 2)
    assert "2 iterations of psgd" in CliRunner().invoke(main, options).stdout
