"""Ways to damage a file: by byte, by token, by line and, for JSON, by structure."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from random import Random
from typing import Any

_TOKEN = re.compile(rb"\s+|[\w.]+|.", re.DOTALL)
_NUMBER = re.compile(rb"(?<![\w.])-?\d[\d.]*(?:e[-+]?\d+)?")
_NUMBERS = [
    *("0", "-0", "1", "-1", "2", "0.5", ".5", "5.", "1e", "1e-9", "1e-320", "9e19", "-9e19"),
    *("1e20", "1e30", "-1e30", "1e154", "1e308", "-1e308", "1e999", "inf", "-inf", "+infinity"),
    *("nan", "NaN", "1_0", "0x10", "1,5", "2147483648", "9223372036854775808"),
    *("9" * 400, "9" * 5000, "\N{ARABIC-INDIC DIGIT THREE}", "\N{SUPERSCRIPT TWO}"),
]
_WORDS = [
    *"\0\t\n\r\f\x1c\x85\xa0\u2028\ufeff :;,.<>=+-*/^#$&\\'\"[](){}é时",
    *("<=", ">=", "=>", "->", "::", "**", "free", "Minimize", "Maximize", "st", "Bounds"),
    *("Binaries", "Generals", "SOS", "End", "NAME", "OBJSENSE", "OBJNAME", "MAX", "ROWS"),
    *("COLUMNS", "RHS", "RANGES", "BOUNDS", "ENDATA", "QUADOBJ", "N", "L", "G", "E", "UP", "LO"),
    *("FX", "FR", "MI", "PL", "BV", "LI", "UI", "SC", "'MARKER'", "'INTORG'", "'INTEND'"),
    *("Constant", "Rg", "__dummy", "Columns", "Rows", "Feasible", "infeasible", "=obj=", "(obj:"),
    *("null", "true", "&#0;", "&amp;", "\\ud800", "\\u0000"),
    *("", " $ ", "Subject To", "Model status", "# Columns 0", "x" * 3000, "[" * 3000),
]
_VALUES = [
    *(None, True, False, "", "x", "\0", "a >= b", [], {}, [[]], [None], [0], [""], {"0": 0}),
    *(0, 1, -1, 2, 3, 10, 999, 2**31 - 1, 2**31, 2**62 - 1, 2**63, -(2**63), 10**30, 10**400),
    *(0.0, -0.0, 0.5, -0.5, 1e-9, 5e-324, 1e-200, 1e-60, 1e60, 1e200, 1.7e308, -1.7e308),
    *("min", "max", "exact", "tied", "stopped", "edited", "beaten", "nonnegative"),
    *("float64", "int64", "bool", "auto", "centre", "logit", "psgd", "ons", "upa", "centroid"),
]


def mutated(data: bytes, rng: Random) -> bytes:
    """Make a few edits, and mostly just one, so that the parser gets far."""
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 6])):
        if data.startswith(b"{") and rng.random() < 0.75:
            data = _in_structure(data, rng)
        else:
            data = rng.choice([_in_bytes, _in_tokens, _in_number, _in_lines])(data, rng)
    return data


def _in_bytes(data: bytes, rng: Random) -> bytes:
    start = rng.randint(0, len(data))
    end = start + rng.choice([0, 1, 1, 1, 2, 20, len(data)])
    new = rng.choice([b"", rng.randbytes(1), bytes([rng.randrange(128)]), data[start:end] * 2])
    return data[:start] + new + data[end:]


def _in_tokens(data: bytes, rng: Random) -> bytes:
    tokens = _TOKEN.findall(data)
    return b"".join(_edited(tokens, rng.choice(_WORDS + _NUMBERS).encode(), rng))


def _in_number(data: bytes, rng: Random) -> bytes:
    if not (numbers := list(_NUMBER.finditer(data))):
        return data
    start, end = rng.choice(numbers).span()
    return data[:start] + rng.choice(_NUMBERS).encode() + data[end:]


def _in_lines(data: bytes, rng: Random) -> bytes:
    line = " ".join(rng.choices(_WORDS, k=rng.choice([1, 1, 2, 4])))
    return b"\n".join(_edited(data.split(b"\n"), line.encode(), rng))


def _edited(items: list[Any], new: Any, rng: Random) -> list[Any]:
    """Drop, replace, insert or swap items, in place."""
    if not items:
        items.append(new)
        return items
    here, there = rng.randrange(len(items)), rng.randrange(len(items))
    new = rng.choice([new, deepcopy(items[there])])
    match rng.randrange(5):
        case 0:
            del items[here : here + rng.choice([1, 1, 2, 8])]
        case 1:
            items.insert(here, new)
        case 2:
            items[here], items[there] = items[there], items[here]
        case _:
            items[here] = new
    return items


def _in_structure(data: bytes, rng: Random) -> bytes:
    try:
        document = json.loads(data)
    except ValueError, RecursionError:
        return data
    # Each field is as likely as any other, however long its lists are.
    fields: dict[str, list[tuple[Any, Any]]] = {}
    for field, parent, key in _places(document, ""):
        fields.setdefault(field, []).append((parent, key))
    if not fields:
        return data
    (parent, key), (source, other) = (rng.choice(fields[f]) for f in rng.choices([*fields], k=2))
    old, new = parent[key], deepcopy(rng.choice(_VALUES))
    match rng.randrange(8), old:
        case 0, _:
            del parent[key]
        case 1, _:
            parent[key] = deepcopy(source[other])
        case 2, _ if isinstance(parent, dict):
            parent[rng.choice(["x", "", "0", "99", str(other)])] = parent.pop(key)
        case 3 | 4 | 5, list():
            _edited(old, new, rng)
        case 6, list():
            parent[key] = [new] * len(old)
        case 3 | 4, float():
            parent[key] = old * rng.choice([-1, 0, 2, 1 + 1e-15, 1e-170, 1e170])
        case 3 | 4, int():
            parent[key] = not old if isinstance(old, bool) else old + rng.choice([-1, 1])
        case _:
            parent[key] = new
    return json.dumps(document, indent=rng.choice([None, 0])).encode()


def _places(node: Any, field: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            inner = f"{field}.{key if isinstance(node, dict) else ''}"
            yield inner, node, key
            yield from _places(node[key], inner)
