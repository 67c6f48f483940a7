"""Reading a model file of either format."""

from pathlib import Path

from obverse.core.errors import InputError
from obverse.formats.files import FilePath, as_path, read_text, split_name
from obverse.formats.models.lp import parse_lp
from obverse.formats.models.model_file import ModelFile
from obverse.formats.models.mps import parse_mps

PARSERS = {".lp": parse_lp, ".mps": parse_mps}


def case_of(path: Path) -> str:
    """Return the case that a file is for. python-mip writes `a.mps` as `a.mps.mps.gz`."""
    return split_name(path)[0].removesuffix(".mps")


def read_model(path: FilePath) -> ModelFile:
    """Read an LP or MPS file, gzipped or not."""
    path = as_path(path)
    _, extension = split_name(path)
    if extension not in PARSERS:
        raise InputError(f"{path}: a model's name must end in .lp, .mps, .lp.gz or .mps.gz.")
    return PARSERS[extension](path, read_text(path))
