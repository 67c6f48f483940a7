"""Every number that decides a verdict, with its reason.

Numbers that only tune speed stand beside the code that they tune.

A point is *feasible* if its integers are whole, it is within its bounds, and no row is out by more
than `row_tolerance`. It is *marginal* if some row is out by more than `row_rounding` all the same:
solvers differ on such points, so no verdict may turn on one. A decision is *better* than another
if it is cheaper by more than the error of the difference, which `standing` decides.
"""

import numpy as np

from obverse.core.arrays import Matrix, Vector

# Arithmetic

# The relative error of a short sum of floats, with room to spare.
ROUNDOFF = 1e-14
# Floats hold every whole number up to this, so their sums are exact.
LARGEST_WHOLE = 2.0**53
# The relative error of a continuous variable at a vertex that was solved for.
VERTEX_ERROR = 1e-10
# Files hold a model to about 12 digits, which can leave a balanced one a hair short of feasible.
MODEL_ROUNDING = 1e-11

# Feasible

# By default, HiGHS, SCIP and Gurobi all let a row be out by this much.
FEASIBILITY = 1e-6
# A row is kept if it is out by no more than this. It is a little more, since numbers with six
# decimals often miss by just that much.
ROW_TOLERANCE = 1.01e-6
# Where all of a row's coefficients are below this, its tolerance shrinks with them.
SMALL_ROW = 0.01
# The least that solvers can all be asked for instead.
STRICT_FEASIBILITY = 1e-9
# Solvers search rows that are widened by this many tolerances, so that they miss no feasible point.
SEARCHED_TOLERANCES = 1.02
# A row whose numbers are multiples of this share of its scale is either kept or clearly broken.
COARSE_GRID = 1e-4
# A number that is off that grid, and has at most this many digits, may be a rounded fraction.
ROUNDED_DIGITS = 11
# An observed integer may be this far from whole, as Gurobi and CPLEX allow by default.
INTEGRALITY = 1e-5
# Solvers write at least this many digits, and single precision is good to the share after it.
FEWEST_DIGITS, SINGLE_PRECISION = 6, 1e-7
# A plan that is all multiples of this is in round numbers, and is meant just as it stands.
ROUND_STEP = 0.25
# Rounding to more decimals than this is within a solver's own tolerance.
MOST_DECIMALS = 5
# A row is broken if mending it takes more than this share of the worst rounding of all its values.
WITHIN_ROUNDING = 0.98
# A value touches a constraint at this share of the distance that rounding could account for.
TOUCHING = 1e-6
# A `Knapsack` may be overfilled by this share, so that sizes of 0.1 and 0.2 fit a capacity of 0.3.
OVERFILL = 1e-13
# A link's or a job's cost may be below 0 by this share of its terms, which is their rounding.
NEGATIVE_COST = 1e-11

# What solvers can take

# They read a limit of this size as none at all, and refuse a coefficient of the next.
INFINITE, LARGEST_COEFFICIENT = 1e20, 1e15
# HiGHS and SCIP drop coefficients of 1e-9 or less, so rows are scaled to keep theirs above this.
LEAST_COEFFICIENT = 1e-8
# A coefficient this far below the largest of its row is the rounding of a 0.
ROUNDED_ZERO = 1e-15
# Past this, the simplex method cannot meet its own absolute tolerances.
LARGEST_COST = 1e9

# Better

# A solver takes a point to be no better than its incumbent if it gains less than this.
OBJECTIVE_TOLERANCE = 1e-6
# Nor can it see a gain below this share of the objective's terms. A solver whose bounds allow for
# their own rounding can look for the second.
LEAST_GAIN, SAFE_GAIN = 1e-12, 1e-13
# A feature's part in the objective is mere rounding below this share of the largest part.
ROUNDED_WEIGHT = 10 * ROUNDOFF
# The simplex method takes a variable's cost for 0 below this.
DUAL_TOLERANCE = 1e-7
# A reduced cost is good to this share of the largest cost.
DUAL_ROUNDING = 20 * ROUNDOFF
# Gurobi's bound on a MIP is good to this share of the objective.
GUROBI_BOUND = 1e-10
# Objectives are scaled so that a solver sees this share of a typical change: usually, and at best.
USUAL_PRECISION, FINEST_PRECISION = 1e-9, 1e-11
# A solve that cannot see this share of a typical change proves nothing.
COARSEST_PRECISION = 1e-5
# A proof must see changes this much smaller than the weights' random jitter. A rival then hides
# within the solver's tolerance with at most this probability.
HIDDEN_RIVAL = 1e-3
# Within a proof's precision, features that differ by less than this share of their least typical
# change are the same: 3 times 0.3333333333 is 1.
SAME_FEATURES = 1e-5
# Two coefficients of a feature are meant to differ if they do by this share, or by enough for a
# solver to see. The precision is then measured against that difference, where it is far the least.
MEANT_DIFFERENCE = 1e-9
# By default, two values of an `Oracle`'s feature are the same if they differ by this share.
ORACLE_FEATURES = 1e-11

# Ties between cuts

# No cut is known better than this share of its length.
LEAST_NOISE = 5e-14
# Weights satisfy a cut only if they clear its noise by this factor.
CLEAR_OF_NOISE = 8.0
# Weights found in rationals must win by this share of each term, to survive being made floats.
RATIONAL_MARGIN = 2.0**-50


def row_scale(sizes: Vector) -> Vector:
    """Return 1, as solvers do, or less for a row whose largest coefficient is small."""
    return np.minimum(sizes / SMALL_ROW, 1)


def row_tolerance(sizes: Vector, terms: Vector) -> Vector:
    """Return how far out each row may be, given its largest coefficient and its sum of |terms|."""
    return ROW_TOLERANCE * row_scale(sizes) + ROUNDOFF * terms


def row_rounding(sizes: Vector, terms: Vector, continuous: Vector) -> Vector:
    """Return how far out rounding alone can put each row. `continuous` are those of its `terms`."""
    written = 2 * MODEL_ROUNDING * terms
    whole = np.minimum(written, row_tolerance(sizes, terms))
    return np.where(continuous > 0, written + VERTEX_ERROR * continuous, whole)


def standing(excess: Vector, doubt: Vector) -> Vector:
    """Return -1 where a decision that costs `excess` more is better, 0 for a tie, and else 1."""
    return np.sign(excess) * (np.abs(excess) > doubt)


def denoised(change: Matrix, error: Matrix) -> tuple[Matrix, Matrix]:
    """Set to zero each change that is within its error, and that error with it."""
    real = np.abs(change) > error
    return change * real, error * real
