"""A network's links, turns and zones, and the checks of them."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from obverse.core.arrays import (
    Vector,
    as_features,
    as_index,
    as_indices,
    as_names,
    as_vector,
    by_name,
)
from obverse.core.errors import InputError
from obverse.core.plan import as_sense
from obverse.problems.nodes import numbered_ends

if TYPE_CHECKING:
    from obverse.problems.network.arcs import Arcs


class Links:
    """Directed links, of which link k runs from node `tail[k]` to node `head[k]`.

    Links may be parallel. A fit keeps the cost of every link, with any turn onto it, at 0 or more.

    Parameters
    ----------
    features
        A row for each link and a column for each feature.
    turns
        For a pair of link numbers, the features that turning from one onto the other adds (all of
        them, or some by name), or None if that turn is banned. Other turns add nothing.
    zones
        Nodes at which a route may start or end, but which it may not pass through.
    """

    def __init__(
        self,
        tail: Any,
        head: Any,
        features: Any,
        feature_names: Iterable[str] | None = None,
        sense: str = "min",
        *,
        turns: Mapping[tuple[int, int], Any] | None = None,
        zones: Iterable[Hashable] = (),
    ) -> None:
        self._numbers, self._tail, self._head = numbered_ends(tail, head)
        self.nodes = list(self._numbers)
        self.features = as_features(features, len(self._tail), "link")
        self.feature_names = as_names(feature_names, self.features.shape[1], "feature_names", "f")
        self.sense = as_sense(sense)
        if not isinstance(zones, Iterable):
            raise InputError(f"zones must be a list of nodes, not {zones!r}.")
        self.zones = tuple(zones)
        self._zones = np.zeros(len(self.nodes), bool)
        self._zones[[self._number(zone) for zone in self.zones]] = True
        if turns is not None and not isinstance(turns, Mapping):
            raise InputError("turns must map pairs of links to features, as {(3, 4): [0, 1]}.")
        self.turns = dict(self._turn(*turn) for turn in (turns or {}).items())
        self._banned = {turn for turn, added in self.turns.items() if added is None}
        # Lists, since they are far quicker than arrays at the check of one short route.
        self._tails, self._heads = self._tail.tolist(), self._head.tolist()
        self._onward = np.where(self._zones[self._head], -1, self._head).tolist()

    @property
    def tail(self) -> list[Hashable]:
        return [self.nodes[node] for node in self._tails]

    @property
    def head(self) -> list[Hashable]:
        return [self.nodes[node] for node in self._heads]

    @cached_property
    def _arcs(self) -> Arcs:
        from obverse.problems.network.arcs import Arcs

        return Arcs.of(self._tail, self._head, self.features, self._zones, self.turns)

    @cached_property
    def _digest(self) -> bytes:
        arcs = self._arcs
        parts = (*arcs.graph, arcs.link, arcs.features)
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).digest()

    def _features_of(self, links: Sequence[int]) -> Vector:
        added = (self.turns.get(turn) for turn in pairwise(links) if self.turns)
        return sum((row for row in added if row is not None), self.features[links].sum(axis=0))

    def _number(self, node: Hashable) -> int:
        if not isinstance(node, Hashable) or node not in self._numbers:
            raise InputError(
                f"The network has no node {node!r}. One of its own is {self.nodes[0]!r}."
            )
        return self._numbers[node]

    def _turn(self, turn: Any, added: Any) -> tuple[tuple[int, int], Vector | None]:
        if not isinstance(turn, tuple) or len(turn) != 2:
            raise InputError(f"A turn is a pair of link numbers, not {turn!r}.")
        old, new = (as_index(link, len(self._tail), "A turn's link") for link in turn)
        if self._head[old] != self._tail[new]:
            raise InputError(f"There is no turn from link {old} onto link {new}: they do not meet.")
        if isinstance(added, Mapping):
            added = by_name(added, self.feature_names, "feature", f"The turn {turn}")
        what = f"The features of the turn {turn}"
        return (old, new), None if added is None else as_vector(added, self.features.shape[1], what)

    def _refuse(self, decision: Any, route: object = None) -> NoReturn:
        """Say what is wrong with a route that failed the quick check."""
        links = as_indices(decision, len(self._tail), "The route's links").tolist()
        if not links:
            raise InputError("The route has no links.")
        for old, new in pairwise(links):
            end, start = self.nodes[self._head[old]], self.nodes[self._tail[new]]
            if end != start:
                raise InputError(
                    f"The route has a gap: link {old} ends at node {end!r}, but the next, "
                    f"link {new}, starts at node {start!r}."
                )
            if self._zones[self._head[old]]:
                raise InputError(f"The route passes through node {end!r}, which is a zone.")
            if (old, new) in self._banned:
                raise InputError(f"The route makes the banned turn from link {old} onto {new}.")
        ends = self.nodes[self._tail[links[0]]], self.nodes[self._head[links[-1]]]
        raise InputError(
            f"The route runs from node {ends[0]!r} to {ends[1]!r}, but this is {route}."
        )

    def __repr__(self) -> str:
        links, features = self.features.shape
        return f"Network({len(self.nodes)} nodes, {links} links, {features} features)"
