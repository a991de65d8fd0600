"""A file's text, a block at a time."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import charset_normalizer

from strate.data.tables.limits import MAX_ROW_BYTES
from strate.errors import DataError, SettingError

_BLOCK_BYTES = 4 * MAX_ROW_BYTES
_LIKELY = ["utf_8", "utf_16", "cp1252"]


def decoded(path: Path, encoding: str | None) -> Iterator[str]:
    """With no byte-order mark and no NUL, and one kind of line end."""
    lines = io.IncrementalNewlineDecoder(None, translate=True)
    for place, text in enumerate(_texts(path, encoding)):
        yield lines.decode((text if place else text.removeprefix("\ufeff")).replace("\0", ""))
    yield lines.decode("", final=True)


def _texts(path: Path, given: str | None) -> Iterator[str]:
    blocks, encoding = _blocks(path), given
    if encoding is None:
        for block in blocks:  # plain ASCII leaves the question open
            if not block.isascii() or b"\0" in block:
                blocks, encoding = chain([block], blocks), _likeliest(block, path)
                break
            yield block.decode("ascii")
        else:
            return
    try:
        "".encode(encoding)
        yield from codecs.iterdecode(blocks, encoding)
    except LookupError as error:
        raise SettingError(f"encoding must name a text encoding; got {encoding!r}.") from error
    except UnicodeError as error:
        if given:
            raise DataError(f"{path.name} is not in {encoding}: {error}.") from error
        raise DataError(
            f"{path.name} begins as {encoding}, but does not go on so. If it is all in one "
            "encoding, name that with --encoding."
        ) from error


def _likeliest(block: bytes, path: Path) -> str:
    if (match := charset_normalizer.from_bytes(block, cp_isolation=_LIKELY).best()) is None:
        raise DataError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. "
            "If it is text, name its encoding with --encoding."
        )
    return match.encoding


def _blocks(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                # The end of a line is the end of a character, except in UTF-16.
                yield block if b"\0" in block else block + file.readline(MAX_ROW_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path.name} cannot be unzipped: {error}.") from error
