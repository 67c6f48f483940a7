"""The ways to fit, by name."""

from dataclasses import fields, replace
from typing import Any

from obverse import methods
from obverse.core.errors import InputError, did_you_mean
from obverse.methods.fitter import Fitter

# Each is imported only if it is asked for.
_CLASSES = {
    "auto": "CuttingPlanes",
    "centre": "CuttingPlanes",
    "logit": "Logit",
    "suboptimality": "Suboptimality",
    "max-margin": "MaxMargin",
    **{
        name.lower(): name
        for name in ("Psgd", "Upa", "Rpa", "Mwu", "Ons", "MetaGrad", "Ellipsoid", "Centroid")
    },
}
_REFUSALS = {
    "max_iterations": "takes no limit on iterations. Give it a time limit",
    "nearest": "cannot seek the nearest weights. Use the default",
    "within": "cannot keep the decisions within a share of optimal. Use the default",
}


def configured(method: str | Fitter, **shorthand: Any) -> Fitter:
    """Check the `method=` of a fit, and set those of its fields that were given as keywords."""
    if isinstance(method, str):
        if method not in _CLASSES:
            known, hint = ", ".join(_CLASSES), did_you_mean(method, _CLASSES)
            raise InputError(f"The method must be one of {known}, not {method!r}.{hint}")
        method = getattr(methods, _CLASSES[method])()
    if not isinstance(method, Fitter):
        raise InputError(f"The method must be a name or an object such as Psgd(), not {method!r}.")
    given = {key: value for key, value in shorthand.items() if value is not None}
    for key in sorted(given.keys() - {field.name for field in fields(method)}):
        raise InputError(f"The method '{method.name}' {_REFUSALS[key]}.")
    return replace(method, **given) if given else method
