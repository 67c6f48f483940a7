"""The `Network` that users build, and the problem of one route through it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from obverse.core.arrays import as_names
from obverse.core.batch import Batch, Lazy
from obverse.core.errors import InputError
from obverse.problems.network.links import Links
from obverse.problems.network.route import Route
from obverse.problems.stack import starts_of


class BaseNetwork(Links):
    """Links, and the problems of finding routes through them."""

    def route(self, origin: Hashable, destination: Hashable) -> Route:
        """Return the problem of getting from one node to another."""
        try:
            return Route(self, self._numbers[origin], self._numbers[destination])
        except KeyError, TypeError:
            return Route(self, self._number(origin), self._number(destination))

    def observe_many(
        self, routes: Iterable[Any], names: Iterable[str] | None = None, weights: Any = 1.0
    ) -> Batch:
        """Return an observation for each list of link numbers, far faster than one by one."""
        from obverse.problems.network.arcs import trace_routes
        from obverse.problems.network.challenger import RouteChallenger

        try:
            routes = list(routes)
            starts = starts_of(np.fromiter(map(len, routes), np.intp, len(routes)))
            links = _joined(routes, starts[-1])
        except TypeError, ValueError:
            raise InputError("Each route must be a list of link numbers.") from None
        faulty = np.diff(starts) == 0
        strange = (links < 0) | (links >= len(self._tail))
        strange |= links != np.rint(links) if links.dtype.kind == "f" else False
        faulty[np.searchsorted(starts, np.flatnonzero(strange), "right") - 1] = True
        names = None if names is None else as_names(names, len(routes), "names", "")
        if not faulty.any():
            links = links.astype(np.intp, copy=False)
            origins, ends = self._tail[links[starts[:-1]]], self._head[links[starts[1:] - 1]]
            which = np.zeros(len(routes), np.intp)
            arcs, paths, fault = trace_routes([self._arcs], which, origins, ends, starts, links)
            faulty[fault : fault + 1] = fault >= 0
        for case in np.flatnonzero(faulty):
            try:
                self._refuse(routes[case])
            except InputError as error:
                name = f"Case '{names[case]}'" if names else f"Case {case + 1}"
                raise InputError(f"{name}: {error}") from None
        problems = Lazy(len(routes), lambda k: Route(self, int(origins[k]), int(ends[k])))
        return Batch(
            len(routes),
            lambda case: (problems[case], links[starts[case] : starts[case + 1]]),
            lambda: RouteChallenger(problems, arcs, paths),
            names,
            weights,
        )


def _joined(routes: Sequence[Any], total: int) -> np.ndarray:
    if any(issubclass(kind, str | Mapping) for kind in set(map(type, routes))):
        raise TypeError  # "12" would be read as links 1 and 2
    if routes and isinstance(routes[0], np.ndarray):
        links = np.concatenate(routes)
        if links.ndim == 1 and links.dtype.kind in "iuf":
            return links
    return np.fromiter(chain.from_iterable(routes), float, total)
