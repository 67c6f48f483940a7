"""Applying feature rules to models."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real

import numpy as np

from obverse.core.arrays import Indices, Vector
from obverse.core.errors import InputError, did_you_mean
from obverse.formats.features.matrix import Features
from obverse.formats.features.rules import FeatureRule
from obverse.formats.models.model_file import ModelFile
from obverse.formats.models.reader import case_of
from obverse.formats.patterns import NameIndex

REST = "rest"


class Rulebook:
    """Rules, indexed so that a model costs time only for those that apply to it.

    The book remembers which rules have matched a variable in any model it was applied to.
    """

    def __init__(self, rules: Iterable[FeatureRule]) -> None:
        self.rules = _checked(rules)
        self.feature_names = list(dict.fromkeys(rule.feature for rule in self.rules))
        positions = {name: index for index, name in enumerate(self.feature_names)}
        self._features = np.array([positions[rule.feature] for rule in self.rules])
        # NaN stands for "the model's own".
        self._coefficients = np.array([rule.coefficient for rule in self.rules], dtype=float)
        self._by_case: dict[str | None, list[int]] = {}
        for index, rule in enumerate(self.rules):
            self._by_case.setdefault(rule.case, []).append(index)
        self._shared_features = self._features[self._by_case.get(None, [])]
        self._used = np.zeros(len(self.rules), dtype=bool)
        self._index = NameIndex(())
        self._shared_matches = self._matches(None)

    def apply(self, model: ModelFile) -> Features:
        """Return the features of the rules that apply to a model, and then its `rest`."""
        case = case_of(model.path)
        if None not in self._by_case and case not in self._by_case:
            raise InputError(
                f"{model.path}: every feature rule names a case, and none names '{case}'."
            )
        if model.variable_names != self._index.names:
            # Successive cases mostly have the same variables, and so the same matches.
            self._index = NameIndex(model.variable_names)
            self._shared_matches = self._matches(None)
        rules, columns = np.concatenate([self._shared_matches, self._matches(case)], axis=1)
        self._used[rules] = True
        values = self._values(model, rules, columns)
        once = self._distinct(model, rules, columns, values)
        present = np.union1d(self._shared_features, self._features[self._by_case.get(case, [])])
        rows = np.searchsorted(present, self._features[rules[once]])
        names = [self.feature_names[index] for index in present]
        return Features(names, rows, columns[once], values[once]) + self._rest(model, columns)

    def check_any_used(self, model: ModelFile) -> None:
        if not self._used.any():
            raise InputError(
                f"{model.path}: no feature rule matches any of its variables, "
                f"which have names such as '{model.variable_names[0]}'."
            )

    def check_all_used(self, models: Sequence[ModelFile]) -> None:
        """Refuse a rule that has matched nothing in any of the models of a study."""
        if self._used.all():
            return
        rule = self.rules[self._used.argmin()]
        cases = {case_of(model.path): model for model in models}
        if rule.case is not None and rule.case not in cases:
            hint = did_you_mean(rule.case, cases)
            raise InputError(f"{_origin(rule)}: the study has no case '{rule.case}'.{hint}")
        where = "any case" if rule.case is None else f"case '{rule.case}'"
        example = models[0] if rule.case is None else cases[rule.case]
        hint = did_you_mean(rule.variable, example.variable_names[:10_000])
        raise InputError(
            f"{_origin(rule)}: '{rule.variable}' matches no variable in {where}.{hint}"
        )

    def _matches(self, case: str | None) -> Indices:
        """Return two rows: each match's rule, and its variable."""
        rules: list[int] = []
        columns: list[int] = []
        for rule in self._by_case.get(case, []):
            found = self._index.find(self.rules[rule].variable)
            rules += [rule] * len(found)
            columns += found
        return np.array([rules, columns], dtype=np.intp)

    def _values(self, model: ModelFile, rules: Indices, columns: Indices) -> Vector:
        values = self._coefficients[rules]
        own = np.isnan(values)
        features = self._features[rules]
        for feature in np.unique(features[own]):
            chosen = own & (features == feature)
            rule = self.rules[rules[chosen.argmax()]]
            values[chosen] = _own_coefficients(model, rule, columns[chosen])
        return values

    def _distinct(
        self, model: ModelFile, rules: Indices, columns: Indices, values: Vector
    ) -> Indices:
        """Pick one match for each feature and variable, refusing matches that disagree."""
        cells = self._features[rules] * len(model.variable_names) + columns
        _, first, group = np.unique(cells, return_index=True, return_inverse=True)
        differs = values != values[first[group]]
        if differs.any():
            later = differs.argmax()
            earlier = first[group[later]]
            rule = self.rules[rules[later]]
            raise InputError(
                f"{_origin(rule)}: gives '{model.variable_names[columns[later]]}' the coefficient "
                f"{values[later]:.15g} in feature '{rule.feature}' of {model.path.name}, but "
                f"{_origin(self.rules[rules[earlier]])} gives it {values[earlier]:.15g}."
            )
        return first[values[first] != 0]

    def _rest(self, model: ModelFile, matched: Indices) -> Features:
        """Gather the objective's terms that no rule matches. Objectives are never added up."""
        rests = {}
        for objective, costs in model.objectives.items():
            name = REST if len(model.objectives) == 1 else f"{REST}:{objective}"
            left = costs.copy()
            left[matched] = 0
            if not left.any():
                continue
            if name in self.feature_names:
                raise InputError(
                    f"{model.path}: objective terms that no rule matches, such as that of "
                    f"'{model.variable_names[left.nonzero()[0][0]]}', form the feature '{name}', "
                    "but a rule uses that name too. Rename the rule's feature."
                )
            rests[name] = left
        return Features.of_vectors(rests)


def _own_coefficients(model: ModelFile, rule: FeatureRule, columns: Indices) -> Vector:
    """Read from the objective named as the feature, or else from the only one with these terms."""
    if rule.feature in model.objectives:
        return model.objectives[rule.feature][columns]
    sources = [name for name, costs in model.objectives.items() if costs[columns].any()]
    if len(sources) > 1:
        raise InputError(
            f"{_origin(rule)}: the model's own coefficients for '{rule.feature}' could be those "
            f"of '{sources[0]}' or '{sources[1]}' in {model.path.name}. "
            "Name the feature after one objective, or give numbers."
        )
    return model.objectives[sources[0]][columns] if sources else np.zeros(len(columns))


def _origin(rule: FeatureRule) -> str:
    return rule.origin or f"The rule for '{rule.variable}' in '{rule.feature}'"


def _checked(rules: Iterable[FeatureRule]) -> tuple[FeatureRule, ...]:
    listed = tuple(rules) if isinstance(rules, Iterable) else ()
    if not listed or not all(isinstance(rule, FeatureRule) for rule in listed):
        raise InputError("features must be the path of a features.csv, or one or more rules.")
    for rule in listed:
        if not isinstance(rule.feature, str) or not isinstance(rule.variable, str):
            raise InputError(f"{_origin(rule)}: the feature and the variable must be text.")
        value = rule.coefficient
        if value is not None and not (isinstance(value, float | Real) and math.isfinite(value)):
            raise InputError(f"{_origin(rule)}: the coefficient {value!r} is not a finite number.")
    return listed
