"""Models and studies from files."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from obverse.core.arrays import Vector
from obverse.core.batch import collector_paused
from obverse.core.errors import InputError, warn
from obverse.core.observation import Observation
from obverse.core.plan import as_sense, sign_of
from obverse.core.problem import as_noise
from obverse.engine.study import MAX_FEATURES
from obverse.formats.features.matrix import Features, own_features
from obverse.formats.features.rulebook import Rulebook
from obverse.formats.features.rules import FeatureRule, read_rules
from obverse.formats.files import FilePath
from obverse.formats.models.model_file import ModelFile
from obverse.formats.models.names import in_model_names
from obverse.formats.models.reader import read_model
from obverse.formats.solutions.solution import Unknowns
from obverse.problems import milp
from obverse.studies import doubts
from obverse.studies.folder import StudyFiles, find_study
from obverse.studies.options import keeping_options
from obverse.studies.recorded import RecordedCase, doubtful_zeros, observe_all
from obverse.studies.records import Record, read_records

FeatureSource = FilePath | Sequence[FeatureRule] | None


class Milp(milp.BaseMilp):
    """A mixed-integer linear problem, built from arrays or read from a file with `Milp.read`.

    `path` is the file it was read from and `rules` are the feature rules it was read with. Each
    is None where there was none.
    """

    rules: tuple[FeatureRule, ...] | None = None
    _file: ModelFile | None = None

    @classmethod
    def read(cls, path: FilePath, features: FeatureSource = None, sense: str | None = None) -> Self:
        """Read an LP or MPS file, gzipped or not.

        Parameters
        ----------
        path
            The model. Its stem is its case, for rules that name one.
        features
            The path of a `features.csv`, or its rules. By default the features are the model's
            named objectives if it has several, and otherwise its variables.
        sense
            "min" or "max", in place of the file's own.
        """
        return cls._alone(read_model(path), _rulebook(features), sense)

    def with_rules(self, rules: Sequence[FeatureRule]) -> Self:
        """Return this model with the features that `rules` give it. The file is not read again."""
        if self._file is None:
            raise InputError("Feature rules apply only to a model that was read from a file.")
        return self._alone(self._file, Rulebook(rules), self.sense)

    def _in_own_names(self, values: Mapping[Any, Any]) -> Mapping[Any, Any]:
        return values if self._file is None else in_model_names(self._file, values)

    def own_objective(self) -> Vector | None:
        if self._file is None or len(self._file.objectives) != 1:
            return None
        [objective] = self._file.objectives.values()
        return objective

    def _own_costs(self) -> Vector:
        if (objective := self.own_objective()) is None:
            return super()._own_costs()
        return sign_of(self.sense) * objective

    @classmethod
    def _alone(cls, model: ModelFile, book: Rulebook | None, sense: str | None) -> Self:
        if book is None:
            [features] = own_features([model])
        else:
            features = book.apply(model)
            book.check_any_used(model)
        return cls._of(model, features, _positions([features.names]), book, sense)

    @classmethod
    def _of(
        cls,
        model: ModelFile,
        features: Features,
        positions: Mapping[str, int],
        book: Rulebook | None,
        sense: str | None,
    ) -> Self:
        chosen_sense = model.sense if sense is None else as_sense(sense)
        try:
            problem = cls(
                A=model.A,
                row_lower=model.row_lower,
                row_upper=model.row_upper,
                lower=model.lower,
                upper=model.upper,
                integer=model.integer,
                features=features.matrix(positions, len(model.variable_names)),
                feature_names=tuple(positions),
                sense=chosen_sense,
                variable_names=model.variable_names,
                row_names=model.row_names,
            )
        except InputError as error:
            raise InputError(f"{model.path}: {error}") from None
        problem.path, problem._file = model.path, model
        problem.rules = None if book is None else book.rules
        return problem


@keeping_options("folder")
@collector_paused()
def read_study(
    folder: FilePath,
    sense: str | None = None,
    features: FeatureSource = None,
    *,
    partial: bool = False,
    unknown: str | Iterable[str] = (),
    ignore_proposals: bool = False,
    noise: float = 0.0,
    skip_broken: bool = False,
    widen: bool = False,
    notify: Callable[[str], None] | None = None,
) -> list[Observation]:
    """Read a folder of cases, each a model `NAME.lp` or `NAME.mps` beside its `NAME.sol`.

    The cases come in natural order, and all have the same list of features.

    Parameters
    ----------
    folder
        The study.
    sense
        "min" or "max", in place of the models' own.
    features
        The path of a `features.csv`, or its rules, in place of the folder's own.
    partial
        Whether a family of variables that a decision leaves out is unknown, and not 0.
    unknown
        Patterns, such as "over_*", for the variables that are unknown where they are left out.
    ignore_proposals
        Take each decision as optimal, and not just as better than its `NAME.proposed.sol`.
    noise
        The share, such as 0.02, within which continuous values were measured.
    skip_broken, widen
        Leave out a case that breaks its constraints, or widen just those. With both, a case is
        left out only if widening cannot admit it.
    notify
        Is told what was skipped, widened or assumed. By default, that is a warning.
    """
    unknowns = as_unknowns(partial, unknown)
    noise, study = as_noise(noise), find_study(folder)
    models = _Models.read(study, sense, features)
    if len(models.positions) > MAX_FEATURES:
        raise InputError(
            f"{folder}: the study has {len(models.positions):,} features, and the limit is "
            f"{MAX_FEATURES:,}. Group the variables into named features: `obverse init` writes a "
            "first features.csv."
        )
    tell = notify or warn
    # These come first, since they may be why a decision is refused.
    rules = models.book.rules if models.book else None
    for note in doubts.assumptions(models.files) + doubts.positional_names(models.files, rules):
        tell(note)
    cases = models.cases(unknowns, ignore_proposals, noise)
    observations, notes = observe_all(cases, skip_broken, widen)
    if not unknowns:
        notes += doubtful_zeros(cases)
    if sense is None and cases[0].problem.sense == "min":
        by_name = {case.name: model for case, model in zip(cases, models.files, strict=True)}
        notes += doubts.lost_sense([(by_name[str(case.name)], case) for case in observations])
    for note in notes:
        tell(note)
    return observations


def as_unknowns(partial: bool, unknown: str | Iterable[str]) -> Unknowns:
    patterns = (unknown,) if isinstance(unknown, str) or not np.iterable(unknown) else (*unknown,)
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise InputError(f"unknown must be patterns of names, such as 'over_*', not {unknown!r}.")
    return Unknowns(bool(partial), patterns)


def read_cases(
    folder: FilePath,
    sense: str | None,
    features: FeatureSource,
    unknowns: Unknowns,
    ignore_proposals: bool,
    noise: float,
) -> list[RecordedCase]:
    """Read a study's files, without yet checking the decisions against the constraints."""
    noise, study = as_noise(noise), find_study(folder)
    return _Models.read(study, sense, features).cases(unknowns, ignore_proposals, noise)


@dataclass(frozen=True)
class _Models:
    """A study's models with their features, which are not yet laid out in one list for each."""

    study: StudyFiles
    files: list[ModelFile]
    derived: list[Features]
    positions: dict[str, int]
    book: Rulebook | None
    sense: str | None

    @classmethod
    def read(cls, study: StudyFiles, sense: str | None, features: FeatureSource) -> Self:
        book = _rulebook(study.features if features is None else features)
        files = [read_model(case.model) for case in study.cases]
        if sense is None:
            _check_senses(files)
        if book is None:
            derived = own_features(files)
        else:
            derived = [book.apply(model) for model in files]
            book.check_all_used(files)
        names = [book.feature_names if book else [], *(own.names for own in derived)]
        return cls(study, files, derived, _positions(names), book, sense)

    def cases(self, unknowns: Unknowns, ignore_proposals: bool, noise: float) -> list[RecordedCase]:
        unknowns.check(self.files)
        records = read_records(self.study, ignore_proposals)
        sense = self._solved_sense(records) if self.sense is None else self.sense
        # A study past the limit can still be checked, and for that its cases need share no list.
        is_shared = len(self.positions) <= MAX_FEATURES
        cases = []
        for record, model, own in zip(records, self.files, self.derived, strict=True):
            positions = self.positions if is_shared else _positions([own.names])
            problem = Milp._of(model, own, positions, self.book, sense)
            cases.append(RecordedCase.of(record, model, problem, unknowns, noise))
        return cases

    def _solved_sense(self, records: Sequence[Record]) -> str | None:
        """GLPK writes the sense in its solutions, and not in its MPS files."""
        is_unstated = not any(model.states_sense for model in self.files)
        return "max" if is_unstated and {r.decision.sense for r in records} == {"max"} else None


def _rulebook(features: FeatureSource) -> Rulebook | None:
    if features is None:
        return None
    return Rulebook(read_rules(features) if isinstance(features, str | os.PathLike) else features)


def _positions(lists: Iterable[Sequence[str]]) -> dict[str, int]:
    """Number names in the order of their first appearance."""
    distinct = dict.fromkeys(name for names in lists for name in names)
    return {name: index for index, name in enumerate(distinct)}


def _check_senses(models: Sequence[ModelFile]) -> None:
    first = models[0]
    for model in models:
        if model.sense != first.sense:
            raise InputError(
                f"{model.path}: its sense is {model.sense}, but that of {first.path.name} is "
                f"{first.sense}. Make them agree, or give one sense for the whole study."
            )
