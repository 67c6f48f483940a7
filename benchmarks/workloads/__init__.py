"""Big models with known weights, and planners that are good but not optimal.

Each generated workload has `FEATURES`, `TRUE`, `PLANNERS` and `case(seed, **size)`. A case has a
`problem` to minimise, and `plan(weights, planner, seed)` returns a decision for it. The planner
"best" judges weights by the true cost of its plans. Whatever the weights' signs, helper variables
are tight, so that a penalty counts what its name says. None of this uses Obverse's own search.
"""
