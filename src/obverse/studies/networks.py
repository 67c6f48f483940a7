"""Networks from files."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Self

import numpy as np

from obverse.core.errors import InputError
from obverse.formats.tables.links import read_links
from obverse.formats.tables.table import TableSource
from obverse.problems.network import network


class Network(network.BaseNetwork):
    """Directed links, built from arrays or read from a file with `Network.read`."""

    # The links' own ids, where they were read from a table that has some.
    link_names: list[str] | None = None

    @classmethod
    def read(
        cls,
        path: TableSource,
        features: Sequence[str] | None = None,
        sense: str = "min",
        *,
        turns: Mapping[tuple[int, int], Any] | None = None,
        ends: Sequence[str] | None = None,
    ) -> Self:
        """Read a TNTP file, or a table with the columns `from` and `to`. Links count from 0.

        `features` names the columns to use. By default they are a TNTP file's length, free-flow
        time and toll, or all the other columns of numbers in a table. `ends` names the two
        columns of nodes, if they are not among the usual ones.
        """
        links = read_links(path, features, ends)
        names, columns = zip(*links.features, strict=True)
        rows = np.column_stack(columns)
        try:
            roads = cls(links.tail, links.head, rows, names, sense, turns=turns, zones=links.zones)
        except InputError as error:
            place = f"{path}: " if isinstance(path, str | PathLike) else ""
            raise InputError(f"{place}{error}") from None
        roads.link_names = links.names
        return roads
