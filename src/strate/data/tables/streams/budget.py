"""The budget for data, and how it is shared out. Nothing here looks at the machine."""

import re
from typing import NamedTuple, Self

from strate.data.tables.limits import PIECE_BYTES
from strate.errors import SettingError

DEFAULT_BYTES = 2_000_000_000
_SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]+)?) *([kmgt])(i?)b?")
_LEAST_PIECE_BYTES = 16_000


class Budget(NamedTuple):
    n_bytes: int = DEFAULT_BYTES

    @classmethod
    def parse(cls, text: str | None) -> Self:
        if text is None:
            return cls()
        if not (size := _SIZE.fullmatch(text.strip().lower())) or not float(size[1]):
            raise SettingError(f"max_memory must be a size such as 500MB or 8GB; got {text!r}.")
        unit = (1024 if size[3] else 1000) ** ("kmgt".index(size[2]) + 1)
        return cls(round(float(size[1]) * unit))

    def __str__(self) -> str:
        power = min(4, max(1, (len(str(self.n_bytes)) - 1) // 3))
        return f"{self.n_bytes / 1000**power:.3g} {'kMGT'[power - 1]}B"

    @property
    def table(self) -> int:
        """The cells of a table that is held whole. Splitting and parsing it make copies."""
        return self.n_bytes // 3

    @property
    def piece(self) -> int:
        """The rows that are read, or shuffled, together."""
        return min(PIECE_BYTES, max(_LEAST_PIECE_BYTES, self.n_bytes // 16))

    @property
    def scratch(self) -> int:
        """A copy of the rows, before it moves to the disk."""
        return self.n_bytes // 4
