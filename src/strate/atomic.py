"""Writing a file so that a crash or a full disk leaves the earlier one whole."""

import errno
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    with _draft_of(path) as (draft, target):
        with draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
        if os.name == "posix":  # the rename lasts once the folder is on the disk too
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def check_writable(path: PathLike) -> None:
    """Raise now the error that `replacing` would raise later.

    Drafts of `path` that a killed process left behind are removed, so that they do not pile up.
    """
    with _draft_of(path) as (_, target):
        for stale in target.parent.glob(_draft_name(target, "*")):
            with suppress(OSError):  # it may be another user's
                stale.unlink()


def _draft_name(target: Path, mark: str) -> str:
    # The target's own name may be as long as a name can be.
    return f".strate-{zlib.crc32(os.fsencode(target.name)):08x}-{mark}.tmp"


@contextmanager
def _draft_of(path: PathLike) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    draft = target.parent / _draft_name(target, secrets.token_hex(8))
    try:
        if Path(path).exists() and not target.is_file():
            raise OSError(errno.EINVAL, "it is a folder or a device, not a file")
        if not target.parent.is_dir():
            raise OSError(errno.ENOENT, "its folder does not exist")
        draft.touch(exist_ok=False)  # unlike tempfile, this follows the umask
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise OSError(error.errno, f"Cannot write {path}: {error.strerror}.") from error
