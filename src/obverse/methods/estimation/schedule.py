"""How many solves an estimate spends on finding rivals, by what the kind of problem can afford."""

from dataclasses import dataclass

from obverse.engine.study import Study


@dataclass(frozen=True)
class SolveSchedule:
    """Each of `rounds` lists how far from the estimate its passes are, as shares of its length.

    Solves at the estimate find the rivals that win, and those around it the runners-up. `screens`
    are the same, for rivals that cost no solve. If few plans prove to be optimal, the rounds give
    way to `noisy_rounds` of `pairs` of passes, under opposite noises.

    A pass deals the cases into `blocks`, each solved in its own direction from the estimate. With
    one direction, all their rivals would lie to one side, and push the estimate to the other.
    """

    rounds: tuple[tuple[float, ...], ...]
    noisy_rounds: int
    pairs: int = 1
    screens: tuple[float, ...] = ()
    blocks: int = 64

    @staticmethod
    def of(study: Study) -> SolveSchedule:
        return _QUICK if study.batched.all() else _COSTLY if study.efforts > 1 else _BLACK_BOX


_QUICK = SolveSchedule(
    ((0, 1), (0, 0.5, 0.5), (0, 0.3, 0.5), *[(0, 0.1, 0.2, 0.3, 0.45, 0.6)] * 5), 6, 2, blocks=8
)
_BLACK_BOX = SolveSchedule(
    ((0,), (0, 0.6), (0, 0.6), (0, 0.4, 0.6), (0.2, 0.4, 0.6), (0, 0.3, 0.5)), 5
)
_COSTLY = SolveSchedule(((0,), (0,), (0.3,), (0.2,)), 2, screens=(0.0, 0.2, 0.4, 0.4, 0.8, 0.8))
