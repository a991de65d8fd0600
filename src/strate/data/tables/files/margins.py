"""Removing what stands round the data of a sheet: empty rows, totals, footnotes, spare columns."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from strate.arrays import Array
from strate.data.tables.names import quoted
from strate.data.tables.table import Table

_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)
_MOST_FOOTERS = 10


def trim(table: Table) -> Table:
    """The data alone, with a different name for every column."""
    filled = [cells.filled() for cells in table.columns]
    widths = np.array(filled).sum(axis=0)
    kept, notes = widths > 0, list(table.notes)
    if (repeats := _repeated_headers(table)).any():
        kept &= ~repeats
        notes.append(f"Left out {repeats.sum():,} rows that repeat the column names.")
    for row in np.flatnonzero(kept)[: -_MOST_FOOTERS - 1 : -1].tolist():
        if not (label := _footer_label(table, row, widths)):
            break
        kept[row] = False
        notes.append(f"Left out the row {quoted(label)} below the data.")
    table = replace(table if kept.all() else table.take(np.flatnonzero(kept)), notes=notes)
    wanted = [p for p, name in enumerate(table.names) if name or filled[p][kept].any()]
    return replace(table, names=_distinct(list(table.names))).select(wanted)


def _repeated_headers(table: Table) -> Array:
    """Rows left by joining files end to end."""
    repeats = np.full(len(table), len(table.names) > 1 and any(table.names))
    for name, cells in zip(table.names, table.columns, strict=True):
        if name and repeats.any():
            same = np.array([text.strip() == name for text in cells.texts], bool)
            repeats &= cells.spread(same, np.zeros(len(table), bool))
    return repeats


def _footer_label(table: Table, row: int, widths: Array) -> str:
    """The text that marks a row as a total or a footnote, if there is one."""
    place, cells = next((p, c) for p, c in enumerate(table.columns) if c.filled()[row])
    if cells.codes is None or (code := cells.codes[row]) < 0 or (cells.codes == code).sum() > 1:
        return ""
    label = cells.texts[int(code)].strip()
    alone = widths[row] == 1 and place == 0 and np.median(widths) >= 3
    footnote = alone and (" " in label or not any(map(str.isdigit, label)))
    return label if footnote or _TOTAL.fullmatch(label) else ""


def _distinct(names: list[str]) -> list[str]:
    # An unnamed first column beside named ones is where pandas and R write row labels.
    if any(names) and not names[0] and "row" not in names:
        names[0] = "row"
    names = [name or f"column {place}" for place, name in enumerate(names, 1)]
    taken, seen = set(names), Counter[str]()
    for place, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while (other := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            names[place] = other
    return names
