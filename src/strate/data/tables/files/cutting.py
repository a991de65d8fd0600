"""Cutting text into runs of whole rows. A line break within quotes ends no row."""

import re
from collections.abc import Iterable, Iterator

from strate.data.tables.limits import MAX_ROW_BYTES


def whole_rows(blocks: Iterable[str], separator: str, size: int) -> Iterator[tuple[str, bool]]:
    """Runs of about `size` characters, and whether each is the last, which is no shorter."""
    rows, text = _pattern(separator), ""
    for block in blocks:
        text, start = text + block, 0
        while len(text) - start >= 2 * size:
            end = _end_of_rows(rows, text, start, size)
            if end == start and len(text) - start > 2 * MAX_ROW_BYTES:
                end = start + 2 * MAX_ROW_BYTES  # the row is too long, and will be refused
            if not start < end <= len(text) - size:
                break
            yield text[start:end], False
            start = end
        text = text[start:]
    yield text, True


def _end_of_rows(rows: re.Pattern[str], text: str, start: int, size: int) -> int:
    """The end of the rows within `size` characters, or of a few more if the first is longer."""
    while True:
        if text.find('"', start, start + size) < 0:
            end = max(start, text.rfind("\n", start, start + size) + 1)
        else:
            end = match.end() if (match := rows.match(text, start, start + size)) else start
        if end > start or size > min(MAX_ROW_BYTES, len(text) - start):
            return end
        size *= 2


def _pattern(separator: str) -> re.Pattern[str]:
    # As for DuckDB, a quote opens at the start of a cell or after one space. Elsewhere it is text.
    within = f"[^\n{re.escape(separator)}]"
    opening = rf"(?:(?<!{within})|(?<= )(?<!{within} ))"
    return re.compile(rf'(?:(?:[^"\n]++|{opening}(?:"[^"]*+")++|(?!{opening})")*+\n)*+')
