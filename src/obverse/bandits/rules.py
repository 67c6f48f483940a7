"""How each policy chooses and learns, compiled once for both live use and simulation.

A policy is a rule, two tuning numbers and a tally, which has a column for each arm. The loop over
rounds is here too, since Numba's cache does not notice a change to a kernel in another file.
"""

import math

import numpy as np
from numpy.random import Generator

from obverse.core.arrays import Indices, Matrix, Vector
from obverse.runtime.compiled import kernel

ETC, UCB, OPTIMAL_UCB, MOSS, THOMPSON, BERNOULLI_THOMPSON, EXP3 = range(7)
GAUSSIAN, BERNOULLI, TABLE = range(3)
# `pending` counts choices not yet answered. `chance` is an arm's probability when last chosen.
TALLY_ROWS = ("count", "total", "pending", "committed", "loss", "chance")
COUNT, TOTAL, PENDING, COMMITTED, LOSS, CHANCE = range(len(TALLY_ROWS))

Tuning = tuple[float, float]


@kernel
def exponential_weights(rate: float, tally: Matrix, weights: Vector) -> float:
    """Fill `weights` in proportion to Exp3's probabilities, and return their sum."""
    least, total = math.inf, 0.0
    for arm in range(len(weights)):
        least = min(least, tally[LOSS, arm])
    for arm in range(len(weights)):
        weights[arm] = math.exp(-rate * (tally[LOSS, arm] - least))
        total += weights[arm]
    return total


@kernel
def _draw_arm(rate: float, tally: Matrix, weights: Vector, uniform: float) -> int:
    total = exponential_weights(rate, tally, weights)
    left, drawn = uniform * total, 0
    for arm in range(len(weights)):
        if weights[arm] > 0:  # Rounding must not land on an arm that has no chance.
            drawn = arm
            left -= weights[arm]
            if left < 0:
                break
    tally[CHANCE, drawn] = weights[drawn] / total
    return drawn


@kernel
def _unexplored(tally: Matrix, needed: float) -> int:
    """Return an arm with too few rewards, or -1. Such arms take turns while rewards are late."""
    found, fewest = -1, math.inf
    for arm in range(tally.shape[1]):
        plays = tally[COUNT, arm] + tally[PENDING, arm]
        if tally[COUNT, arm] < needed and plays < fewest:
            found, fewest = arm, plays
    return found


@kernel
def _largest_index(rule: int, tuning: Tuning, tally: Matrix, rng: Generator) -> int:
    level, noise = tuning
    if rule == OPTIMAL_UCB:
        now = 1.0
        for arm in range(tally.shape[1]):
            now += tally[COUNT, arm]
        level = 2 * math.log(1 + now * math.log(now) * math.log(now))
    best, largest = 0, -math.inf
    for arm in range(tally.shape[1]):
        count, total = tally[COUNT, arm], tally[TOTAL, arm]
        if rule == ETC:
            if tally[COMMITTED, arm] > 0:
                return arm
            index = total / count
        elif rule == BERNOULLI_THOMPSON:
            index = rng.beta(tuning[0] + total, tuning[1] + (count - total))
        elif rule == THOMPSON:
            index = total / count + noise * rng.standard_normal() / math.sqrt(count)
        elif rule == MOSS:
            index = total / count + noise * math.sqrt(4 * math.log(max(1.0, level / count)) / count)
        else:
            index = total / count + noise * math.sqrt(level / count)
        if index > largest:
            best, largest = arm, index
    if rule == ETC:
        tally[COMMITTED, best] = 1.0
    return best


@kernel
def choose(rule: int, tuning: Tuning, tally: Matrix, scratch: Vector, rng: Generator) -> int:
    arm = -1
    if rule == EXP3:
        arm = _draw_arm(tuning[0], tally, scratch, rng.random())
    elif rule != BERNOULLI_THOMPSON:
        arm = _unexplored(tally, tuning[0] if rule == ETC else 1.0)
    if arm < 0:
        arm = _largest_index(rule, tuning, tally, rng)
    tally[PENDING, arm] += 1
    return arm


@kernel
def learn(rule: int, tuning: Tuning, tally: Matrix, arm: int, reward: float, chance: float) -> None:
    """`chance` is the probability with which the arm was played, or NaN if that was not given."""
    if rule == EXP3:
        if math.isnan(chance):
            chance = tally[CHANCE, arm] if tally[PENDING, arm] > 0 else 1.0
        tally[LOSS, arm] += (1 - reward) / (chance + tuning[1])
    tally[COUNT, arm] += 1
    tally[TOTAL, arm] += reward
    tally[PENDING, arm] = max(0.0, tally[PENDING, arm] - 1)


@kernel
def pay(kind: int, mean: float, world: Generator) -> float:
    if kind == GAUSSIAN:
        return mean + world.standard_normal()
    if kind == BERNOULLI:
        return 1.0 if world.random() < mean else 0.0
    return mean


@kernel
def play(
    policy: tuple[int, Tuning, Vector, Generator],
    arms: tuple[int, Matrix, Matrix, Generator],
    rounds: Indices,
    tallies: Matrix,
    costs: Matrix,
) -> None:
    """Play a run on each of `tallies`, noting in `costs` the gaps paid by each of `rounds`."""
    rule, tuning, scratch, rng = policy
    kind, means, gaps, world = arms
    for run in range(len(tallies)):
        tally, cost, point = tallies[run], 0.0, 0
        for now in range(rounds[-1]):
            row = now if kind == TABLE else 0
            arm = choose(rule, tuning, tally, scratch, rng)
            learn(rule, tuning, tally, arm, pay(kind, means[row, arm], world), np.nan)
            cost += gaps[row, arm]
            if now + 1 == rounds[point]:
                costs[run, point] = cost
                point += 1
