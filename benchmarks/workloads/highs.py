"""HiGHS, called directly. Its limits are on work and not on time, so that plans repeat."""

import highspy
import numpy as np

import obverse as ov


def load(
    problem: ov.Milp, weights: np.ndarray, seed: int, *, relaxed: bool = False, **options: object
) -> highspy.Highs:
    lp = highspy.HighsLp()
    lp.num_row_, lp.num_col_ = problem.A.shape
    lp.col_cost_ = problem.features.T @ normalised(weights)
    lp.col_lower_, lp.col_upper_ = problem.lower, problem.upper
    lp.row_lower_, lp.row_upper_ = problem.row_lower, problem.row_upper
    columns, matrix = problem.A.tocsc(), lp.a_matrix_
    matrix.start_, matrix.index_, matrix.value_ = columns.indptr, columns.indices, columns.data
    if not relaxed:
        lp.integrality_ = [highspy.HighsVarType(int(flag)) for flag in problem.integer]
    # Another library may have started HiGHS's threads, and then it refuses to run on one.
    highspy.Highs.resetGlobalScheduler(True)
    highs = highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, "random_seed": seed, **options}.items():
        highs.setOptionValue(name, value)
    highs.passModel(lp)
    return highs


def solution(highs: highspy.Highs) -> np.ndarray:
    highs.run()
    if highs.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
        raise RuntimeError(f"HiGHS found no plan: {highs.getModelStatus().name}.")
    return np.array(highs.getSolution().col_value)


def normalised(weights: np.ndarray) -> np.ndarray:
    """Scale the largest weight to 100, and round, so that a positive factor changes no plan."""
    weights = np.asarray(weights, dtype=float)
    return np.round(100 * weights / (np.abs(weights).max() or 1), 9)
