"""Removing what stands round the data of a sheet: empty rows, totals and footnotes."""

import re
from collections import Counter

import numpy as np

from strate.arrays import Array
from strate.data.tables.files.piece import Piece
from strate.data.tables.joining import length
from strate.data.tables.names import quoted

_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)
_MOST_FOOTERS = 10
_REPEATS = "Left out rows that repeat the column names: {:,}."


def trim(piece: Piece, *, last: bool) -> Piece:
    """The data alone, with a different name for every column."""
    widths = np.sum([cells.filled() for cells in piece.columns], axis=0)
    repeats, notes = _repeated_headers(piece), list(piece.notes)
    kept = (widths > 0) & ~repeats
    for row in np.flatnonzero(kept)[: -_MOST_FOOTERS - 1 : -1].tolist() if last else ():
        if not (label := _footer_label(piece, row, widths)):
            break
        kept[row] = False
        notes.append(f"Left out the row {quoted(label)} below the data.")
    rows, names = np.flatnonzero(kept), _distinct(list(piece.names))
    return piece._replace(
        names=names,
        columns=piece.columns if kept.all() else [cells.take(rows) for cells in piece.columns],
        notes=notes,
        counts={**piece.counts, _REPEATS: int(repeats.sum())},
        unnamed={name for name, own in zip(names, piece.names, strict=True) if not own},
    )


def _repeated_headers(piece: Piece) -> Array:
    """Rows left by joining files end to end."""
    repeats = np.full(length(piece.columns), len(piece.names) > 1 and any(piece.names))
    for name, cells in zip(piece.names, piece.columns, strict=True):
        if name and repeats.any():
            same = np.array([text.strip() == name for text in cells.texts], bool)
            repeats &= cells.spread(same, np.zeros(len(repeats), bool))
    return repeats


def _footer_label(piece: Piece, row: int, widths: Array) -> str:
    """The text that marks a row as a total or a footnote, if there is one."""
    place, cells = next((p, c) for p, c in enumerate(piece.columns) if c.filled()[row])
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
