"""Checks on `--out`, made before any long work."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import obverse as ov

_MODEL = re.compile(r"(?i)\.(lp|mps)(\.gz)?$")


def check_destination(out: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse a file that cannot be written, or that is one of the command's inputs."""
    if out.exists():
        if out.is_dir():
            raise ov.InputError(f"{out}: --out needs the name of a file, and this is a folder.")
        if any(path is not None and path.exists() and out.samefile(path) for path in inputs):
            raise ov.InputError(f"{out}: --out would overwrite an input. Choose another name.")
        if not os.access(out, os.W_OK):
            raise ov.InputError(f"{out}: --out cannot be written: the file is read-only.")
        if not out.is_file():
            return  # A pipe or a device is written in place, with no draft beside it.
    try:
        tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(out))).close()
    except OSError as error:
        raise ov.InputError(f"{out}: --out cannot be written there ({error.strerror}).") from None


def protect_decision(out: Path, case_names: Sequence[str]) -> None:
    """Refuse to write a prediction over a file of one of the fit's own cases, beside its model."""
    target = Path(os.path.realpath(out))
    case = _stem(target).removesuffix(".proposed")
    if not target.is_file() or not (case in case_names or case.lower() == "decisions"):
        return
    models = {_stem(file) for file in target.parent.iterdir() if _MODEL.search(file.name)}
    if case in models or (case not in case_names and not models.isdisjoint(case_names)):
        what = f"the decision observed in case '{case}'" if case in models else "observed decisions"
        raise ov.InputError(f"{out}: --out would overwrite {what}. Choose another name.")


def _stem(file: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", file.name)).stem


def checkpoint_of(out: Path | None) -> Path | None:
    """Return where a fit is saved as it goes: beside `out`, which a kill leaves as it was."""
    if out is None or (out.exists() and not out.is_file()):
        return None
    return Path(f"{os.path.realpath(out)}.partial")


def fit_to_resume(resume: str | None, out: Path | None) -> Path | None:
    """Return the file that `--resume` means. What a killed run left comes first."""
    if resume is None:
        return None
    if not resume and out is None:
        raise ov.InputError("--resume needs a saved fit: name one, or give --out.")
    saved = Path(resume) if resume else out
    if (draft := checkpoint_of(saved)) is not None and draft.is_file():
        return draft
    return saved if resume or (saved is not None and saved.is_file()) else None
