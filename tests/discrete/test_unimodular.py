"""Total unimodularity against determinants taken one at a time, and against planted trees."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.linalg import block_diag, circulant

from obverse.discrete import graver_norm_bound, is_totally_unimodular

seeds = st.integers(0, 2**32)
# Totally unimodular, but neither a network matrix nor the transpose of one.
R10 = circulant([1, -1, 0, 0, -1])


def largest_subdeterminant(A):
    return max(
        abs(np.linalg.det([A[np.ix_(r, c)] for c in combinations(range(A.shape[1]), k)])).max()
        for k in range(1, min(A.shape) + 1)
        for r in combinations(range(len(A)), k)
    ).round()


def network(rng, edges, arcs, reach):
    """Each column is a path in a random tree, whose vertices hang from one of the last `reach`."""
    to_root = np.zeros((edges + 1, edges), dtype=int)
    for vertex in range(1, edges + 1):
        to_root[vertex] = to_root[rng.integers(max(0, vertex - reach), vertex)]
        to_root[vertex, vertex - 1] = 1
    tails, heads = rng.integers(0, edges + 1, (2, arcs))
    return (to_root[tails] - to_root[heads]).T


def disguise(rng, A):
    """Add repeated and unit lines, negate some lines, and shuffle them."""
    for _ in range(2):
        A = np.vstack([A, A[:2], np.eye(2, A.shape[1], dtype=int)])
        A = rng.permutation(A * rng.choice([-1, 1], (len(A), 1))).T
    return A


def check_witness(A, answer):
    assert answer.holds is False
    witness = answer.witness
    determinant = np.linalg.det(A[np.ix_(witness.rows, witness.columns)])
    assert determinant == pytest.approx(witness.determinant)
    assert witness.determinant not in (-1, 0, 1)


@settings(max_examples=150)
@given(seeds)
def test_small_matrices_are_decided_rightly(seed):
    rng = np.random.default_rng(seed)
    A = network(rng, 5, 6, 3)
    for _ in range(rng.integers(4)):
        A[rng.integers(5), rng.integers(6)] = rng.integers(-1, 2)
    answer = is_totally_unimodular(A)
    assert answer.holds == (largest_subdeterminant(A) <= 1)
    if not answer:
        check_witness(A, answer)


@settings(max_examples=40)
@given(seeds)
def test_the_bound_uses_the_largest_subdeterminant(seed):
    rng = np.random.default_rng(seed)
    A = rng.integers(-4, 5, rng.integers(1, 6, 2))
    A *= rng.random(A.shape) < 0.6
    largest = largest_subdeterminant(A)
    assert graver_norm_bound(A) == (A.shape[1] * largest if largest > 1 else 1)


@settings(max_examples=50)
@given(seeds, st.integers(20, 80), st.integers(20, 150), st.sampled_from([1, 2, 5, 100]))
def test_network_matrices_are_recognised_in_disguise(seed, edges, arcs, reach):
    rng = np.random.default_rng(seed)
    A = disguise(rng, network(rng, edges, arcs, reach))
    assert is_totally_unimodular(A).kind in ("network", "incidence")
    assert is_totally_unimodular(sparse.coo_array(A.T)).holds is True


@settings(max_examples=60)
@given(seeds)
def test_one_wrong_sign_in_a_large_network_matrix_is_found(seed):
    rng = np.random.default_rng(seed)
    A = network(rng, 40, 120, 4)
    column = abs(A).sum(axis=0).argmax()
    wrong = A[:, column].copy()
    wrong[rng.choice(np.flatnonzero(wrong))] *= -1
    A = disguise(rng, np.column_stack([A, wrong]))
    check_witness(A, is_totally_unimodular(A))


@pytest.mark.parametrize("length", [3, 4, 301, 302])
def test_a_cycle_is_unimodular_only_if_even(length):
    A = np.random.default_rng(0).permutation(circulant([1, 1] + [0] * (length - 2)))
    answer = is_totally_unimodular(A)
    if length % 2:
        check_witness(A, answer)
    else:
        assert answer.kind == "incidence"


def test_kinds():
    rng = np.random.default_rng(1)
    A = network(rng, 30, 200, 3)
    assert is_totally_unimodular(A.T).kind == "transposed network"
    assert is_totally_unimodular(np.tri(300) - np.tri(300, k=-9)).kind == "interval"
    assert is_totally_unimodular(R10).kind == "subdeterminants"
    assert is_totally_unimodular(block_diag(A, A.T, R10)).kind == "blocks"
    assert is_totally_unimodular(np.zeros((0, 3))).holds is True


def test_a_large_sparse_assignment_matrix():
    ones, identity = np.ones((1, 150)), sparse.eye_array(150)
    A = sparse.vstack([sparse.kron(identity, ones), sparse.kron(ones, identity)])
    assert is_totally_unimodular(A).kind == "incidence"


def test_unknown_is_not_a_guess():
    # A 2-sum of totally unimodular matrices is one too.
    A = network(np.random.default_rng(1), 30, 200, 3)
    joined = np.block([[R10, np.outer(R10[:, 0], A[0])], [np.zeros((30, 5)), A]])
    answer = is_totally_unimodular(joined)
    assert (answer.holds, answer.kind, bool(answer)) == (None, None, False)


@pytest.mark.parametrize(
    "A",
    [
        np.array([[1, 0.5]]),
        np.array([[0], [-2]]),
        np.random.default_rng(0).integers(0, 2, (60, 90)),
    ],
)
def test_plain_violations_have_witnesses(A):
    check_witness(A, is_totally_unimodular(A))
