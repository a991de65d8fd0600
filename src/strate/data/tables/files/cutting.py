"""Cutting text into runs of whole rows. A line break within quotes ends no row."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from strate.data.tables.limits import MAX_COLUMNS, MAX_ROW_BYTES


def whole_rows(blocks: Iterable[str], separator: str, size: int) -> Iterator[tuple[str, bool]]:
    """Runs of about `size` characters, and whether each is the last, which is no shorter."""
    quoted, text = _quoted_cell(separator), ""
    for block in blocks:
        text, start = text + block, 0
        while len(text) - start >= 2 * size:
            end = _end_of_rows(quoted, text, start, size)
            if end == start and len(text) - start > 2 * MAX_ROW_BYTES:
                end = start + 2 * MAX_ROW_BYTES  # the row is too long, and will be refused
            if not start < end <= len(text) - size:
                break
            yield text[start:end], False
            start = end
        text = text[start:]
    yield text, True


def _end_of_rows(quoted: re.Pattern[str], text: str, start: int, size: int) -> int:
    """The end of the rows within `size` characters, or of a few more if the first is longer."""
    while True:
        # The last row has no more quoted cells than these.
        end, cells = (
            start + size,
            deque(quoted.finditer(text, start, start + size), MAX_COLUMNS + 2),
        )
        for cell in reversed(cells):
            if text.find("\n", cell.end(), end) >= 0:
                break
            end = cell.start()
        if (end := text.rfind("\n", start, end) + 1) > start:
            return end
        if size > min(MAX_ROW_BYTES, len(text) - start):
            return start
        size *= 2


def _quoted_cell(separator: str) -> re.Pattern[str]:
    # As for DuckDB, a quote opens at the start of a cell or after one space. Elsewhere it is text.
    within = f"[^\n{re.escape(separator)}]"
    return re.compile(rf'"(?:(?<!{within}")|(?<= ")(?<!{within} "))[^"]*(?:""[^"]*)*"?')
