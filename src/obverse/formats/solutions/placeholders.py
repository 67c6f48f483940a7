"""Names that a program gave out by position, in a solution or in its model."""

import re
from collections.abc import Collection

from obverse.core.errors import InputError, did_you_mean
from obverse.formats.files import quoted, split_name
from obverse.formats.models.model_file import ModelFile

_BY_GUROBI = re.compile(r"[BCI]\d+\(\w+\)")
_BY_POSITION = re.compile(r"x\d+")
_WRITERS_OF_FIXED_MPS = ("GLPK", "lp_solve")
# If one name in an LP file is like this, CBC replaces them all.
_REJECTED_BY_CBC = re.compile(
    r"""^\d|[^a-z0-9"!#$%&(),.;?@_'`{}~]|^.{101}"""
    r"|^(?:(?:bound|integer|general|semi)s?|binary|binaries|sos|end|free|inf)$",
    re.IGNORECASE,
)


def named_by_position(
    model: ModelFile, values: dict[str, float], solver: str | None
) -> dict[str, float]:
    """Put the model's names in place of `x0`, `x1`, ..., if the `solver` numbered them so."""
    if solver is None:
        return values
    names, is_lp = model.names_in_file_order(), split_name(model.path)[1] == ".lp"
    if solver == "CBC" and not (is_lp and any(map(_REJECTED_BY_CBC.search, names))):
        return values
    # These write both files from a model in memory, whose order an LP file does not keep.
    if solver == "GLPK" and is_lp and model.writer.name in ("GLPK", "HiGHS"):
        raise InputError(
            f"has positions and no names, and {model.path.name} may list the variables in another "
            "order. Write the model as MPS, or the solution with `glpsol -o`."
        )
    count = max((int(name[1:]) + 1 for name in values), default=0)
    if count > len(names) or (solver == "GLPK" and count < len(names)):
        raise InputError(
            f"numbers {count:,} variables, and {model.path.name} has {len(names):,}. "
            "It belongs to another model."
        )
    return {names[int(name[1:])]: value for name, value in values.items()}


def check_placeholders(model: ModelFile, names: Collection[str]) -> None:
    """Say so if names fail to match because a writer replaced those on one side."""
    known = set(model.variable_names)
    strange = next((name for name in names if name not in known), None)
    if strange is None:
        return
    if all(map(_BY_GUROBI.fullmatch, names)):
        raise InputError(
            f"has names such as {quoted(strange)}, which Gurobi makes up when one "
            "has a space or a colon. Rename those variables, or write the solution as .json."
        )
    if _BY_POSITION.fullmatch(strange) and not any(map(_BY_POSITION.fullmatch, known)):
        raise InputError(
            f"sets {quoted(strange)}, and {model.path.name} has no such names. CBC and docplex "
            "make them up for names that do not suit an LP file: let CBC read MPS, and docplex "
            "write JSON."
        )
    writer, pattern = model.writer.name or "Gurobi", model.writer.placeholder or _BY_GUROBI
    unlisted = (name for name in model.variable_names if name not in names)
    made_up = next((name for name in unlisted if re.fullmatch(pattern, name)), None)
    if made_up is not None and not re.fullmatch(pattern, strange):
        other = (
            "free MPS"
            if split_name(model.path)[1] == ".lp" or writer in _WRITERS_OF_FIXED_MPS
            else "LP"
        )
        raise InputError(
            f"sets {quoted(strange)}, but {model.path.name} has names such as {quoted(made_up)}, "
            f"which {writer} makes up when a name does not suit the format. Write the model as "
            f"{other}, or use only letters, digits and _ in names."
        )
    if model.writer.omits_bounded:
        raise InputError(
            f"sets {quoted(strange)}, which is not a known variable of {model.path.name}."
            f"{did_you_mean(strange, model.variable_names[:10_000])} {writer} leaves out "
            "variables that nothing uses. If this is one, take it out of the decision."
        )
