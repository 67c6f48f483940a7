"""Decisions as solution files, whichever solver wrote them."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from obverse.core.errors import InputError, did_you_mean
from obverse.core.plan import Sense
from obverse.formats.families import family_of
from obverse.formats.files import FilePath, LineError, as_path, quoted, read_text, write_atomically
from obverse.formats.models.model_file import ModelFile
from obverse.formats.models.names import in_model_names
from obverse.formats.patterns import NameIndex
from obverse.formats.solutions import documents as solution_documents
from obverse.formats.solutions import lines as solution_lines
from obverse.formats.solutions.placeholders import check_placeholders, named_by_position

# Six digits spell every whole number below this.
_SIX_DIGITS = 1e6


@dataclass(frozen=True)
class Unknowns:
    """Which of the variables that a file leaves out are unknown, and not 0.

    They are those that match the `patterns` and, if `partial`, those of which the file gives no
    sign that it lists just the nonzeros of their family.
    """

    partial: bool = False
    patterns: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.partial or bool(self.patterns)

    def check(self, models: Sequence[ModelFile]) -> None:
        """Refuse a pattern that matches nothing, since it is surely misspelt."""
        for pattern in self.patterns:
            if not any(NameIndex(model.variable_names).find(pattern) for model in models):
                hint = did_you_mean(pattern, set(map(family_of, models[0].variable_names)))
                raise InputError(f"No variable matches the unknown {quoted(pattern)}.{hint}")


_NONE_UNKNOWN = Unknowns()


@dataclass(frozen=True)
class Solution:
    """Values by variable name, and the line of each variable whose cell in a table is blank.

    With `omits_zeros`, a variable that is not listed is 0. Otherwise the file's format lists
    every variable. A file that is `by_hand` may leave out anything. `numbered_by` is a solver that
    may have put positions in place of the names, as `x0`, `x1`, ..., and `sense` the one that a
    solver says it used.
    """

    path: Path
    values: dict[str, float]
    omits_zeros: bool
    by_hand: bool = False
    blanks: dict[str, int] = field(default_factory=dict)
    omits_continuous: bool = False
    has_six_digits: bool = False
    numbered_by: str | None = None
    sense: Sense | None = None

    def values_for(
        self, model: ModelFile, unknowns: Unknowns = _NONE_UNKNOWN
    ) -> Mapping[str, float | None]:
        """Return the values under the model's names. If any is unknown, as None, all are listed."""
        if self.blanks and not unknowns:
            name, line = next(iter(self.blanks.items()))
            cause = (
                f"the value of {quoted(name)} is blank. Write 0 or, if it is not known, "
                "give --partial (partial=True)."
            )
            raise LineError(self.path, line, cause)
        try:
            values = self._in_names_of(model)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None
        missing = [name for name in model.variable_names if name not in values]
        unknown = self._unknown(values, missing, unknowns)
        if self.omits_continuous:
            unknown |= self._unwritten(model, values, unknown, unknowns.partial)
        zeros = [name for name in missing if name not in unknown]
        # Where a name is wrong too, the check of the decision has more to say.
        all_known = len(values) + len(missing) == len(model.variable_names)
        if zeros and all_known and not self.omits_zeros:
            raise InputError(
                f"{self.path}: has no value for {quoted(zeros[0])}, and lists only {len(values)} "
                f"of the {len(model.variable_names)} variables of {model.path.name}, though its "
                "format lists even zeros. It is cut short, or belongs to another model. "
                "If the others were not recorded, give --partial (partial=True)."
            )
        if not unknown and not self.blanks:
            return values
        return {**values, **dict.fromkeys(zeros, 0.0), **dict.fromkeys(unknown)}

    def _in_names_of(self, model: ModelFile) -> Mapping[str, float | None]:
        given = named_by_position(model, self.values, self.numbered_by)
        values = in_model_names(model, given | dict.fromkeys(self.blanks))
        check_placeholders(model, values)
        if self.has_six_digits:
            for name in compress(model.variable_names, model.integer):
                if abs(values.get(name) or 0) >= _SIX_DIGITS:
                    raise InputError(
                        f"has only six digits of the integer {quoted(name)}. Write the values in "
                        "full, with `glpsol -w` or as lines of a name and a value."
                    )
        return values

    def _unwritten(
        self, model: ModelFile, values: Container[str], unknown: set[str], partial: bool
    ) -> set[str]:
        """Return the continuous variables that are left out, if they may be unknown."""
        names = [n for n in compress(model.variable_names, ~model.integer) if n not in values]
        if not partial and (lacking := [name for name in names if name not in unknown]):
            raise InputError(
                f"{self.path}: has no value for {quoted(lacking[0])}, since its write level leaves "
                "out continuous variables. Write it at level 1, or give --partial (partial=True), "
                "and a solve fills them in."
            )
        return set(names)

    def _unknown(
        self,
        values: Mapping[str, float | None],
        missing: list[str],
        unknowns: Unknowns,
    ) -> set[str]:
        unknown = set()
        if unknowns.patterns:
            index = NameIndex(tuple(missing))
            unknown = {missing[j] for pattern in unknowns.patterns for j in index.find(pattern)}
        if unknowns.partial:
            sparse = {family_of(name) for name, value in values.items() if value}
            sparse -= {family_of(name) for name, value in values.items() if value == 0}
            unknown |= {
                name for name in missing if not self.omits_zeros or family_of(name) not in sparse
            }
        return unknown


def read_solution(path: FilePath) -> Solution:
    """Read any solver's file. How it starts tells whose it is."""
    path = as_path(path)
    try:
        text = read_text(path)
    except LineError as error:
        hint = "In place of Xpress's binary file, write NAME.slx with writeSlxSol."
        raise LineError(path, error.line, f"{error.cause} {hint}") from None
    reader = solution_documents if text.lstrip().startswith(("<", "{")) else solution_lines
    return Solution(path, **vars(reader.parse(path, text)))


def write_solution(path: FilePath, values: Mapping[str, float], objective: float) -> None:
    """Write every value at full precision, in Gurobi's format."""
    lines = [f"# Objective value = {_shortest(objective)}"]
    for name, value in values.items():
        if name.splitlines() != [name.strip()] or (name[0] == "#" and name.split()[0] != name):
            raise InputError(f"{path}: a solution file cannot hold the name {quoted(name)}.")
        lines.append(f"{name} {_shortest(value)}")
    write_atomically(path, "\n".join(lines) + "\n")


def _shortest(value: float) -> str:
    # Adding zero turns -0.0 into 0.0.
    return repr(float(value) + 0.0).removesuffix(".0")
