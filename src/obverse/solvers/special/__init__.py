"""Compiled exact solvers for problems that need no MILP solver.

The modules for elementwise problems have two kernels. Case k has elements `starts[k]` to
`starts[k + 1]` of `costs`, `layout` and `usage`, and one of the `extents`. `solve` overwrites
`usage` with the cheapest decisions, and returns False if that is too much work. Once another thread
sets `stop[0]` it soon ends, with decisions that are only feasible. `improve` makes the best small
change to each decision in `usage`, if one lowers the cost.
"""
