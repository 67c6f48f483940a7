"""Write a year of rosters as a study, and one more month to plan.

    python -m examples.hospital.make_study FOLDER

The planners have the true weights in mind, and stop their search early. Each model's objective has
today's weights.
"""

import sys
from pathlib import Path

import highspy
import numpy as np

from .annealer import anneal
from .model import FEATURES, TODAY, TRUE, Month

REFUSED = FEATURES.index("refused")


def write_model(month: Month, path: Path) -> None:
    problem, solver = month.problem, highspy.Highs()
    solver.silent()
    A, columns = problem.A, np.arange(len(problem.lower))
    solver.addVars(len(columns), problem.lower, problem.upper)
    solver.changeColsIntegrality(len(columns), columns, problem.integer.astype(np.uint8))
    limits = problem.row_lower, problem.row_upper
    solver.addRows(A.shape[0], *limits, A.nnz, A.indptr[:-1], A.indices, A.data)
    # Refusals get a total of their own, so that every feature is a family of variables.
    others = np.where(np.arange(len(FEATURES)) == REFUSED, 0, TODAY)
    solver.changeColsCost(len(columns), columns, others @ problem.features)
    unwanted = month.columns[month.unwanted]
    solver.addRow(0, 0, len(unwanted), unwanted, np.ones(len(unwanted)))
    solver.addCol(TODAY[REFUSED], 0, np.inf, 1, [A.shape[0]], [-1])
    for column, name in enumerate([*problem.variable_names, "refused[all]"]):
        solver.passColName(column, name)
    for row, name in enumerate([*problem.row_names, "count_refused"]):
        solver.passRowName(row, name)
    solver.writeModel(str(path))


def write_roster(month: Month, path: Path) -> None:
    roster = anneal(month, TRUE, steps=20_000, longest_swap=1)[0]
    values = month.problem.named(month.decision(roster))
    values["refused[all]"] = (roster & month.unwanted).sum()
    path.write_text("".join(f"{name} {value:g}\n" for name, value in values.items() if value))


def write_study(folder: Path) -> None:
    history = folder / "history"
    history.mkdir(parents=True, exist_ok=True)
    for number in range(1, 13):
        write_model(month := Month(number), history / f"month-{number:02}.mps")
        write_roster(month, history / f"month-{number:02}.sol")
    rules = "".join(f"{name},{name}[*],1\n" for name in FEATURES)
    (history / "features.csv").write_text(f"feature,variable,coefficient\n{rules}")
    write_model(Month(13), folder / "month-13.mps")


if __name__ == "__main__":
    write_study(Path(sys.argv[1]))
