"""The ways to fit, by name."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from obverse import methods
from obverse.core.errors import InputError, did_you_mean
from obverse.core.observation import Observation
from obverse.core.record import FitRecord
from obverse.core.settings import Settings
from obverse.methods.cutting_planes import fit_centre
from obverse.methods.paper.method import Method

Fitter = Callable[[Iterable[Observation], Settings], FitRecord]


def _fit_loss(name: str, observations: Iterable[Observation], settings: Settings) -> FitRecord:
    from obverse.methods.named_losses import fit_loss

    return fit_loss(observations, settings, name)


_DIRECT: dict[str, Fitter] = {
    "auto": fit_centre,
    "centre": fit_centre,
    **{name: partial(_fit_loss, name) for name in ("logit", "suboptimality", "max-margin")},
}
# Each is imported only if it is asked for.
_ITERATIVE = {
    name.lower(): name
    for name in ("Psgd", "Upa", "Rpa", "Mwu", "Ons", "MetaGrad", "Ellipsoid", "Centroid")
}


def fitter(method: str | Method, max_iterations: int | None) -> Fitter:
    """Check the `method=` and `max_iterations=` arguments of a fit."""
    if isinstance(method, str) and method in _DIRECT:
        if max_iterations is not None:
            raise InputError(
                f"The method '{method}' takes no limit on iterations. Give it a time limit."
            )
        return _DIRECT[method]
    from obverse.methods.paper.algorithm import fit_iteratively

    chosen = paper_method(method)
    if max_iterations is not None:
        chosen = replace(chosen, max_iterations=max_iterations)
    return partial(fit_iteratively, method=chosen)


def paper_method(name: str | Method) -> Method:
    if isinstance(name, Method):
        return name
    if not isinstance(name, str):
        raise InputError(f"The method must be a name or an object such as Psgd(), not {name!r}.")
    if name not in _ITERATIVE:
        known = [*_DIRECT, *_ITERATIVE]
        hint = did_you_mean(name, known)
        raise InputError(f"The method must be one of {', '.join(known)}, not {name!r}.{hint}")
    return getattr(methods, _ITERATIVE[name])()
