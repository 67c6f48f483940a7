"""Mixed-integer linear programs."""

from obverse.problems.milp.problem import BaseMilp

__all__ = ["BaseMilp"]
