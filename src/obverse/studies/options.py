"""The options that a study was read with, which a fit keeps so that none need be repeated."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import msgspec

from obverse.core.batch import Batch
from obverse.core.errors import InputError
from obverse.core.observation import Observation
from obverse.formats.saved.reading import Options, StudyKind

# The option of each kind of study that may name another file.
_FILES = {"folder": "features", "trips": "links"}
# A folder's sense and noise are known from its cases, and the other is no part of the study.
_NOT_KEPT = {"folder": ("sense", "noise", "notify")}


def keeping_options[Reader: Callable[..., Any]](kind: StudyKind) -> Callable[[Reader], Reader]:
    """Have a reader, whose first argument is the study, leave its options with the cases."""

    def decorate(reader: Any) -> Any:
        parameters = inspect.signature(reader).parameters
        first = next(iter(parameters))

        @wraps(reader)
        def read(*arguments: Any, **keywords: Any) -> Any:
            arguments = tuple(map(_reusable, arguments))
            keywords = {name: _reusable(value) for name, value in keywords.items()}
            cases = reader(*arguments, **keywords)
            given = dict(zip(parameters, arguments, strict=False)) | keywords
            options = _kept(kind, given.pop(first), given)
            options = replace(options, titles=getattr(cases, "titles", ()))
            for holder in _holders(cases):
                holder.read_with = options
            return cases

        return read

    return decorate


def options_of(cases: Sequence[Observation]) -> Options | None:
    """Return the options with which all these cases were read, if they were read alike."""
    found = (getattr(holder, "read_with", None) for holder in _holders(cases))
    first = next(found)
    return first if first and all(other is first or other == first for other in found) else None


def keywords_for(options: Options, study: Path) -> dict[str, Any]:
    """Return a reader's keywords for a study, with any other file that can still be found.

    It is sought in the same place relative to the study, and then by the path that was given.
    """
    keywords = dict(options.keywords)
    if options.file is not None:
        beside, as_given = options.file
        places = (Path(os.path.normpath(study / beside)), Path(as_given))
        if (found := next(filter(os.path.isfile, places), None)) is not None:
            keywords[_FILES[options.kind]] = found
    return keywords


def _holders(cases: Sequence[Observation]) -> Iterable[Any]:
    return [cases] if isinstance(cases, Batch) else (case.problem for case in cases)


def _kept(kind: StudyKind, study: Any, given: dict[str, Any]) -> Options:
    source = given.pop(_FILES.get(kind, ""), None)
    file = None
    if isinstance(source, str | os.PathLike):
        beside = os.fspath(source)
        with suppress(TypeError, ValueError):  # a data frame has no path, or it is on another drive
            beside = os.path.relpath(source, study)
        file = Path(beside).as_posix(), Path(source).as_posix()
    keywords = {
        name: value
        for name, value in given.items()
        if name not in _NOT_KEPT.get(kind, ()) and value is not None and value is not False
    }
    try:
        plain = msgspec.json.decode(msgspec.json.encode(keywords, enc_hook=_plain))
    except TypeError as error:
        raise InputError(f"An option cannot be saved with a fit: {error}.") from None
    kept = {name: value for name, value in plain.items() if value not in ([], {})}
    return Options(kind, kept, file, has_own_rules=kind == "folder" and source is not None)


def _reusable(value: Any) -> Any:
    return list(value) if isinstance(value, Iterator) else value


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) else str(value)
