"""Room for rows that do not fit in memory."""

import os
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO

#: /tmp is often kept in memory, and this is the usual place for large files.
_ON_DISK = "/var/tmp"


class Scratch:
    """Bytes that move from memory to a file once there are more than `most_in_memory`.

    The file has no name, so the system removes it however the process ends.
    """

    def __init__(self, most_in_memory: int) -> None:
        on_disk = not os.environ.get("TMPDIR") and os.access(_ON_DISK, os.W_OK)
        self._folder = _ON_DISK if on_disk else tempfile.gettempdir()
        self._file = tempfile.SpooledTemporaryFile(max(1, most_in_memory), dir=self._folder)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, _close, self._file)

    def append(self, content: bytes | memoryview) -> int:
        """Returns where it starts."""
        try:
            with self._lock:
                start = self._file.seek(0, os.SEEK_END)
                self._file.write(content)
                self._file.flush()
        except OSError as error:
            raise scratch_error(error, self._folder) from error
        return start

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


def scratch_error(error: OSError, folder: str | Path) -> OSError:
    return OSError(
        error.errno,
        f"Cannot write a scratch copy of the rows in {folder}: {error.strerror}. "
        "Make room there, or set TMPDIR to a folder on a larger disk.",
    )


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, it fails again to write what is no longer needed
        file.close()
