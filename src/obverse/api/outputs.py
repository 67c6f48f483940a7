"""A check on the files that a function writes beside its main work."""

import os
from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.files import split_name
from obverse.formats.saved.fit_file import FORMAT

_INPUTS = {".lp", ".mps", ".sol", ".slx", ".csv", ".tsv", ".xlsx", ".ods", ".parquet", ".tntp"}


def refuse_input(path: Path, what: str, *, keeps_fits: bool) -> None:
    """Refuse to replace a model, a decision or a table, or a saved fit if it `keeps_fits`."""
    target = Path(os.path.realpath(path))
    kind = split_name(target)[1]
    if kind not in {*_INPUTS, ".json"} or not target.is_file() or not os.access(target, os.R_OK):
        return
    with target.open("rb") as file:
        head = file.read(200)
    if head and (keeps_fits or FORMAT.encode() not in head):
        raise InputError(f"{path}: the {what} would overwrite an input. Choose another name.")
