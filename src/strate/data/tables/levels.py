"""The values of a category, matched however a later file spells them."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells, number_text
from strate.data.tables.gaps import is_gap, may_be_gap
from strate.data.tables.numerals import truth

#: None stands for a gap.
Level = str | None

_NUMBER = re.compile(r"[-+]?\d{1,15}(?:\.\d+)?")


def level_of(text: str) -> Level:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if _NUMBER.fullmatch(text):  # 7, 7.0 and 007 are one value that passed through three programs
        return number_text(float(text))
    return None if is_gap(text) else text


def learn_levels(cells: Cells) -> tuple[list[Level], Array]:
    """The levels in order, a gap last, and each cell's place among them."""
    texts, codes = cells.as_texts()
    found = [*map(level_of, texts), None]
    found = _respelt(found, np.bincount(codes % len(found), minlength=len(found)).tolist())
    present = set(found if (codes < 0).any() else found[:-1])
    levels = sorted(present, key=lambda level: (level is None, level))
    places = {level: place for place, level in enumerate(levels)}
    return levels, np.array([places.get(level, -1) for level in found], np.int32)[codes]


def match_levels(cells: Cells, levels: Sequence[Level]) -> Array:
    """Each cell's place among the levels, or -1."""
    texts, codes = cells.as_texts()
    found = [*map(level_of, texts), None]
    exact = {level: place for place, level in enumerate(levels)}
    places = [exact.get(level, -1) for level in found]
    if -1 in (places if (codes < 0).any() else places[:-1]):
        loose = {_loosely(level): place for level, place in exact.items()}
        places = [exact[f] if f in exact else loose.get(_loosely(f), -1) for f in found]
    return np.asarray(np.array(places, np.int32)[codes])


def _respelt(found: list[Level], counts: list[int]) -> list[Level]:
    """Male, male and MALE become the commonest of them. Short codes such as Aa and AA do not."""
    keys = [_folded(level) if level and _is_word(level) else level for level in found]
    if len(set(keys)) == len(set(found)):
        return found
    ranked = sorted(zip(counts, found, keys, strict=True), key=lambda x: (x[0], x[1] or ""))
    spellings = {key: level for _, level, key in ranked}
    return [spellings[key] for key in keys]


def _folded(level: str) -> str:
    return unicodedata.normalize("NFKC", level).casefold()


def _is_word(level: str) -> bool:
    cased = level.istitle() or level in (level.lower(), level.upper(), level.capitalize())
    return cased and (len(level) > 2 or level.casefold() == "no")


def _loosely(level: Level) -> Level:
    if level is None or may_be_gap(level):
        return None
    if not math.isnan(value := truth(level)):
        return number_text(value)
    return level_of(_folded(level).rstrip(".").replace(",", "."))
