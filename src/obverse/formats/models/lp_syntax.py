"""The words of the LP format. Every repeat is possessive, to keep matching linear in time."""

import re
from dataclasses import dataclass
from functools import cache

_NUMBER = r"(?:\d++\.?+\d*+|\.\d++)(?:[eE][+-]?+\d++)?+"
_LIMIT = rf"[+-]?+\s*+(?:{_NUMBER}|(?i:inf(?:inity)?+|nan)(?![^\s<>=]))"
_RELATION = r"(?:<=?+|>=?+|=[<>=]?+)"
# Within brackets a name may hold anything, as in x[a-b,10:30].
_INDEX = r"\[(?:[^\s\[\]]++|\[[^\s\[\]]*+\])*+\]|\((?:[^\s()]++|\([^\s()]*+\))*+\)"
_LABEL = rf"(?:[^\s:\[(]++|{_INDEX}|[\[(])++"
_NAME = rf"(?![\d.,;\[\])/])(?:[^\s+\-*^<>=:\[(]++|{_INDEX}|[\[(])++"
# Where a writer sets every word apart, its names may hold operators and start with a digit.
_SPACED_NAME = rf"(?![+\-*^<>=:\[\]])(?!{_NUMBER}(?!\S))\S++"

SECTIONS = {
    "constraints": r"subject[ \t]+to:?|such[ \t]+that|s\.t\.?|st\.?|user[ \t]+cuts"
    r"|model[ \t]+cuts|delayed[ \t]+rows|lazy[ \t]+constraints(?:[ \t]+-?\d(?=[ \t]*$))?",
    "general_constraints": r"general[ \t]+constr(?:aint)?s?|gen(?:eral)?[ \t]*cons|g\.c\.",
    "bounds": r"bounds?",
    "binary": r"binary|binaries|bins?",
    "general": r"generals?|gens?",
    "integer": r"integers?",
    "int": r"ints?",
    "semi": r"semi[- ]continuous|semi[- ]integers?|semis?|s\.[ci]\.",
    "partial": r"partial[- ]integers?|p\.i\.",
    "sos": r"sos[12]?",
    "piecewise": r"pwl(?:obj)?",
    "scenario": r"scenario",
    "end": r"end",
}
# A word that an operator follows is a name, whatever it spells.
_HEADING = (
    # Most words fail this first test, which is quicker than trying every heading.
    r"(?=[a-z][a-z.])(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in SECTIONS.items())
    + r")(?!\S)(?![ \t]*+(?:[:<>=+\-]|free\b))"
)
HEADING = re.compile(rf"^[ \t]*+{_HEADING}", re.IGNORECASE | re.MULTILINE)
HEADING_ANYWHERE = re.compile(rf"(?<!\S){_HEADING}", re.IGNORECASE)
SENSE = re.compile(
    r"\s*+((min|max)(?:imi[sz]e|imum)?+)(?!\S)(?:[ \t]++multi-objectives?+)?+", re.IGNORECASE
)
COMMENT = re.compile(r"\\.*+")
# Solvers write this for a quadratic part whose terms all cancel.
EMPTY_QUADRATIC = re.compile(r"\+?+ ?+(?<![^\s+])\[ *+\] *+/ *+2")
LABEL = re.compile(rf"\s*+(?:({_LABEL})[ \t]*+:)?+\s*+")
OBJECTIVE = re.compile(
    rf"^[ \t]*+({_LABEL})[ \t]*+:(?:\s*+(?i:priority|weight|abstol|reltol)[ \t]*+=[ \t]*+\S++)*+",
    re.MULTILINE,
)
LEFT_SIDE = re.compile(rf"({_LIMIT})\s*+({_RELATION})")
# A constraint ends with its line or before a label, so `x >= 2 y` is never taken for `x >= 2`.
RIGHT_SIDE = re.compile(
    rf"(?=[<>=])({_RELATION})\s*+({_LIMIT})(?=[ \t]*+(?:\n|\Z)|[ \t]++{_LABEL}[ \t]*+:)"
)


@dataclass(frozen=True)
class Dialect:
    """The patterns that depend on what a name may contain."""

    name: re.Pattern[str]
    term: re.Pattern[str]
    bound: re.Pattern[str]


@cache
def dialect(spaced: bool) -> Dialect:
    name, number = (_SPACED_NAME, rf"{_NUMBER}(?!\S)") if spaced else (_NAME, _NUMBER)
    return Dialect(
        name=re.compile(name),
        term=re.compile(rf"\s*+(?=\S)([+\-\s]*+)({number})?+\s*+({name})?+"),
        bound=re.compile(
            rf"(?:({_LIMIT})\s*+({_RELATION})\s*+)?+({name})"
            rf"(?:\s*+({_RELATION})\s*+({_LIMIT})(?!\S)"
            r"|\s++((?i:free))(?!\S)(?![ \t]*+[<>=]))?+\s*+"
        ),
    )
