"""Live policies: their rules, late and foreign rewards, restarts, and refusals."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import obverse as ov
from obverse import bandits

MAKERS = {
    "etc": lambda seed: bandits.ExploreThenCommit(3, 5),
    "ucb": lambda seed: bandits.Ucb(3, 200, noise=0.5),
    "optimal-ucb": lambda seed: bandits.OptimalUcb(3, noise=0.5),
    "moss": lambda seed: bandits.Moss(3, 200, noise=0.5),
    "thompson": lambda seed: bandits.Thompson(3, noise=0.5, seed=seed),
    "bernoulli-thompson": lambda seed: bandits.BernoulliThompson(3, alpha=2, beta=3, seed=seed),
    "exp3": lambda seed: bandits.Exp3(3, 200, seed=seed),
    "exp3-ix": lambda seed: bandits.Exp3Ix(3, 200, seed=seed),
}
INDICES = {
    "ucb": lambda m, n, t, rng: m + 0.5 * np.sqrt(2 * np.log(200**2) / n),
    "optimal-ucb": lambda m, n, t, rng: m + 0.5 * np.sqrt(2 * np.log(1 + t * np.log(t) ** 2) / n),
    "moss": lambda m, n, t, rng: m + 0.5 * np.sqrt(4 / n * np.log(np.maximum(1, 200 / (3 * n)))),
    "thompson": lambda m, n, t, rng: rng.normal(m, 0.5 / np.sqrt(n)),
    "bernoulli-thompson": lambda m, n, t, rng: rng.beta(2 + m * n, 3 + n - m * n),
}
TABLE = np.random.default_rng(0).random((200, 3)) * [0.7, 1, 0.85]
each_policy = pytest.mark.parametrize("name", MAKERS)


def play(policy, table):
    played = []
    for rewards in table:
        played.append(policy.choose())
        policy.update(played[-1], rewards[played[-1]])
    return played


@pytest.mark.parametrize("name", INDICES)
def test_choices_follow_the_textbook_index(name):
    policy, rng = MAKERS[name](4), np.random.default_rng(4)
    seen = [[reward] for reward in TABLE[0]]
    for arm, reward in enumerate(TABLE[0]):
        policy.update(arm, reward)
    for t, rewards in enumerate(TABLE, start=4):
        means, counts = np.array([(np.mean(one), len(one)) for one in seen]).T
        arm = policy.choose()
        assert arm == INDICES[name](means, counts, t, rng).argmax()
        policy.update(arm, rewards[arm])
        seen[arm].append(rewards[arm])


@each_policy
def test_a_live_policy_plays_the_first_simulated_run(name):
    played = play(MAKERS[name](7), TABLE)
    curves = bandits.regret_curves(MAKERS[name](0), TABLE, 200, 2, seed=7, points=200)
    earned = TABLE[np.arange(200), played].cumsum()
    assert curves.regret[0] == pytest.approx(TABLE.cumsum(axis=0).max(axis=1) - earned)
    assert curves.pulls[0].tolist() == np.bincount(played).tolist()


@pytest.mark.parametrize("rewards", ["gaussian", "bernoulli"])
@pytest.mark.parametrize("name", ["etc", "ucb", "optimal-ucb", "moss"])
def test_live_and_compiled_runs_agree_on_random_rewards(name, rewards):
    live, compiled = (
        bandits.simulate(policy, [0.3, 0.6, 0.5], 200, 3, rewards=rewards)
        for policy in (MAKERS[name], MAKERS[name](0))
    )
    assert live.tolist() == compiled.tolist()


@each_policy
def test_a_restart_continues_identically(name):
    policy = MAKERS[name](1)
    play(policy, TABLE[:50])
    waiting = policy.choose()
    restored = bandits.restore(json.loads(json.dumps(policy.state(), allow_nan=False)))
    for each in (policy, restored):
        each.update(waiting, 0.25)
    assert play(restored, TABLE) == play(policy, TABLE)
    assert restored.state() == policy.state()


@each_policy
def test_a_refused_update_changes_nothing(name):
    policy = MAKERS[name](0)
    play(policy, TABLE[:9])
    before = policy.state()
    bad = [(arm, 0.5) for arm in (-1, 3, 0.5, "0", None, math.nan)]
    bad += [(0, reward) for reward in (math.nan, math.inf, 1e200, 10**400, "1", None, 1j)]
    if "exp3" in name or "bernoulli" in name:
        bad += [(0, -0.01), (0, 1.01)]
    if "exp3" in name:
        bad += [(0, 0.5, probability) for probability in (0, 1.5, math.nan)]
    for update in bad:
        with pytest.raises(ov.InputError):
            policy.update(*update)
    assert policy.state() == before


@pytest.mark.parametrize("name", ["etc", "ucb", "optimal-ucb", "moss", "thompson"])
def test_untried_arms_take_turns_while_rewards_are_late(name):
    policy = MAKERS[name](0)
    assert [policy.choose() for _ in range(7)] == [0, 1, 2, 0, 1, 2, 0]


@each_policy
def test_the_best_arm_is_found_when_rewards_come_in_batches(name):
    policy = MAKERS[name](0)
    for _ in range(40):
        for arm in [policy.choose() for _ in range(10)]:
            policy.update(arm, arm == 2)
    assert policy.counts[2] > 280
    assert policy.means.tolist() == [0, 0, 1]


def test_a_commitment_is_kept():
    policy = bandits.ExploreThenCommit(2, 1)
    assert play(policy, [(0, 1), (0, 1), (0, -9), (0, -9)]) == [0, 1, 1, 1]


@pytest.mark.parametrize(("kind", "gamma"), [(bandits.Exp3, 0), (bandits.Exp3Ix, 0.25)])
def test_exp3_weighs_a_loss_by_the_probability_at_the_time_of_choice(kind, gamma):
    policy, losses = kind(2, 10, rate=0.5), np.zeros(2)
    arm = policy.choose()
    policy.update(1 - arm, 0.2, probability=0.1)
    policy.update(1 - arm, 0.5)
    policy.update(arm, 0.4)
    losses[[arm, 1 - arm]] = 0.6 / (0.5 + gamma), 0.8 / (0.1 + gamma) + 0.5 / (1 + gamma)
    assert policy.probabilities == pytest.approx(np.exp(-losses / 2) / np.exp(-losses / 2).sum())


def test_exp3_survives_huge_losses():
    policy = bandits.Exp3(2, 10)
    policy.update(0, 0, probability=1e-100)
    policy.update(1, 0, probability=1e-150)
    assert policy.probabilities.tolist() == [1, 0]
    assert policy.choose() == 0


JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(max_examples=75, deadline=None, derandomize=True)
@given(st.sampled_from(list(MAKERS)), st.data(), JSON)
def test_a_damaged_state_is_refused_or_still_plays(name, data, damage):
    state = part = MAKERS[name](0).state()
    key = data.draw(st.sampled_from(list(part)))
    if isinstance(part[key], dict) and data.draw(st.booleans()):
        part = part[key]
        key = data.draw(st.sampled_from(list(part)))
    part[key] = damage
    try:
        policy = bandits.restore(state)
    except ov.InputError:
        return
    assert set(play(policy, TABLE[:5])) <= {0, 1, 2}
