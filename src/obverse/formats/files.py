"""Reading and writing text files, and errors that say where in one something is wrong."""

import codecs
import gzip
import os
import secrets
import unicodedata
import zlib
from contextlib import suppress
from pathlib import Path

from obverse.core.errors import InputError

FilePath = str | os.PathLike[str]

# Counted after decompression. An MPS file of this size has over ten million coefficients.
MAX_BYTES = 512 * 2**20
_CHUNK_BYTES = 2**20
_QUOTED_CHARACTERS = 60
# Tried in turn where there is no byte-order mark. The last takes any bytes, so none is guessed.
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]


class LineError(InputError):
    """A fault on one line of a file, counted from 1."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")
        self.path, self.line, self.cause = path, line, cause

    def __reduce__(self) -> tuple[type, tuple[Path, int, str]]:
        return type(self), (self.path, self.line, self.cause)


def quoted(text: str) -> str:
    """Return a piece of a user's file in quotes, on one short and printable line."""
    short = " ".join(text.strip()[: _QUOTED_CHARACTERS + 1].split())
    return repr(short if len(short) <= _QUOTED_CHARACTERS else short[:-4] + "...")


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file or folder, not {type(path).__name__}.")
    return Path(path)


def split_name(path: Path) -> tuple[str, str]:
    """Return the stem and the lower-case extension, looking through a final `.gz`."""
    plain = Path(path.stem) if _is_gzipped(path) else path
    return composed(plain.stem), plain.suffix.lower()


def composed(text: str) -> str:
    """Return the one Unicode form in which names are held: an accent is part of its letter."""
    return unicodedata.normalize("NFC", text)


def read_text(path: Path) -> str:
    """Return the text of a user's file, in which a name has one form however it was typed."""
    return composed(read_verbatim(path))


def read_verbatim(path: Path) -> str:
    """Return the text of a file, gzipped if so named, with every line end as a newline."""
    from bs4.dammit import UnicodeDammit

    try:
        data = bytes(_read_bytes(path)).removeprefix(codecs.BOM_UTF8)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip data is damaged or cut short ({error}).") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup if data else ""
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LineError(
            path, line, "there is a zero byte, so this is not plain text. Save the file as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: FilePath, text: str) -> None:
    """Write a UTF-8 file so that a reader sees the old contents or the new, never a part."""
    target = Path(os.path.realpath(as_path(path)))
    draft = target.parent / f".obverse-{secrets.token_hex(8)}.tmp"
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or device must be written to, not replaced.
            Path(path).write_text(text, encoding="utf-8")
            return
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _read_bytes(path: Path) -> bytearray:
    data = bytearray()
    too_large = path.stat().st_size > MAX_BYTES
    with gzip.open(path) if _is_gzipped(path) else path.open("rb") as file:
        while not too_large and (chunk := file.read(_CHUNK_BYTES)):
            data += chunk
            too_large = len(data) > MAX_BYTES
    if too_large:
        raise InputError(f"{path}: holds more than {MAX_BYTES // 2**20} MB, which is the limit.")
    return data
