"""Optional libraries, imported when they are first used."""

from importlib import import_module
from typing import Any

from obverse.core.errors import InputError


def require(module: str, extra: str) -> Any:
    """Import a module, or say which of Obverse's extras brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module.partition(".")[0]:
            raise
        raise InputError(f"This needs {error.name}: pip install 'obverse[{extra}]'") from None
