"""The problem of one route through a network."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from obverse.core.arrays import Matrix, Vector, as_indices, share_apart
from obverse.core.budget import Budget
from obverse.core.challenge import Challenger, broken_limit
from obverse.core.errors import InputError
from obverse.core.plan import Plan, Response, sign_of
from obverse.core.problem import Problem
from obverse.core.tolerances import ROUNDOFF, denoised
from obverse.problems.network.links import Links
from obverse.problems.stack import starts_of


class _RoutePlan(Plan):
    """Adds up its features only if they are asked for, which a fit never does."""

    __slots__ = ("_network",)

    def __init__(self, links: list[int], network: Links) -> None:
        self.decision, self._network = links, network

    def __getattr__(self, name: str) -> Vector:
        if name != "features":
            raise AttributeError(name)
        return self._network._features_of(self.decision)


class Route(Problem):
    """The cheapest way between two nodes. A decision is its link numbers, in order."""

    def __init__(self, network: Links, origin: int, destination: int) -> None:
        self.network, self._origin, self._destination = network, origin, destination
        self.feature_names, self.sense = network.feature_names, network.sense

    def admit(self, decision: Any) -> Plan:
        network = self.network
        tails, onward, node = network._tails, network._onward, self._origin
        try:
            links = decision.tolist() if isinstance(decision, np.ndarray) else list(decision)
            if isinstance(decision, dict) or (links and isinstance(links[0], bool)):
                raise InputError("A route must be a list of link numbers, in order.")
            for link in links:
                if link < 0 or tails[link] != node:
                    network._refuse(links, self)
                node = onward[link]
        except TypeError, IndexError:
            return self.admit(as_indices(decision, len(tails), "The route's links"))
        if (network._heads[links[-1]] if links else node) != self._destination or (
            network._banned and not network._banned.isdisjoint(pairwise(links))
        ):
            network._refuse(links, self)
        return _RoutePlan(links, network)

    def solve(self, theta: Vector, budget: Budget) -> Response:
        from obverse.solvers.special.paths import tree

        arcs, cost = self.network._arcs, sign_of(self.sense) * theta
        if (broken := broken_limit(arcs.features, cost)) is not None:
            link = arcs.link[(arcs.features == broken).all(axis=1).argmax()]
            return Response("outside", ray=broken, cause=f"link {link}")
        state = self._destination + arcs.arrival
        last, links = tree(arcs.graph, np.maximum(arcs.features @ cost, 0), self._origin, state), []
        while state != self._origin:
            if (arc := last[state]) < 0:
                return Response("infeasible")
            state = arcs.graph.tail[arc]
            links.append(int(arcs.link[arc]))
        taken = [link for link in reversed(links) if link >= 0]
        return Response("optimal", _RoutePlan(taken, self.network), 0.0)

    def difference(self, plan: Plan, observed: Plan) -> tuple[Vector, Vector]:
        rows = self.network.features[plan.decision + observed.decision]
        size = np.abs(rows).sum(axis=0) + np.abs(plan.features) + np.abs(observed.features)
        return denoised(plan.features - observed.features, ROUNDOFF * size)

    def limits(self) -> Matrix:
        return self.network._arcs.features

    def named(self, decision: Any) -> dict[str, float]:
        return {f"link{link}": float(count) for link, count in Counter(decision).items()}

    def share_changed(self, decision: Any, other: Any) -> float:
        size = len(self.network.features)
        uses = (np.bincount(np.array(links, int), minlength=size) for links in (decision, other))
        return share_apart(*(counts.astype(float) for counts in uses))

    def fingerprint(self) -> bytes:
        return self.network._digest + self.labels() + b"%d %d" % (self._origin, self._destination)

    @classmethod
    def challenger(cls, problems: Sequence[Any], observed: Sequence[Plan]) -> Challenger:
        from obverse.problems.network.arcs import trace_routes
        from obverse.problems.network.challenger import RouteChallenger

        numbers: dict[Links, int] = {}
        which = np.array([numbers.setdefault(route.network, len(numbers)) for route in problems])
        origins = np.array([route._origin for route in problems])
        ends = np.array([route._destination for route in problems])
        routes = [plan.decision for plan in observed]
        starts = starts_of(np.fromiter(map(len, routes), np.intp, len(routes)))
        links = np.fromiter(chain.from_iterable(routes), np.intp, starts[-1])
        parts = [network._arcs for network in numbers]
        return RouteChallenger(
            problems, *trace_routes(parts, which, origins, ends, starts, links)[:2]
        )

    def __repr__(self) -> str:
        nodes = self.network.nodes
        return f"Route({nodes[self._origin]!r} to {nodes[self._destination]!r})"
