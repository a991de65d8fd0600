"""The values of a category, matched however a later file spells them."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells, number_text
from strate.data.tables.gaps import is_gap, may_be_gap
from strate.data.tables.numerals import truth

#: None stands for a gap.
Level = str | None
#: What different spellings of a level have in common.
Key = Callable[[Level], Level]

_NUMBER = re.compile(r"[-+]?\d{1,15}(?:\.\d+)?")


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def level_of(text: str) -> Level:
    text = tidy(text)
    if _NUMBER.fullmatch(text):  # 7, 7.0 and 007 are one value that passed through three programs
        return number_text(float(text))
    return None if is_gap(text) else text


def learn_levels(
    cells: Cells, read: Callable[[str], Level] = level_of
) -> tuple[list[Level], Array]:
    """The levels in order, a gap last, and each cell's place among them."""
    texts, codes = cells.as_texts()
    found = [*map(read, texts), None]
    found = _respelt(found, np.bincount(codes % len(found), minlength=len(found)).tolist())
    present = set(found if (codes < 0).any() else found[:-1])
    levels = sorted(present, key=lambda level: (level is None, level))
    places = {level: place for place, level in enumerate(levels)}
    return levels, np.array([places.get(level, -1) for level in found], np.int32)[codes]


class LevelIndex:
    """Finds levels by their spelling. With `gaps`, one word for a gap can stand for another."""

    def __init__(self, levels: Sequence[Level], *, gaps: bool = True) -> None:
        self._exact, self._gaps = {level: place for place, level in enumerate(levels)}, gaps
        self._keyed: dict[Key, dict[Level, int]] = {}

    def match(self, cells: Cells) -> Array:
        """Each cell's place among the levels, or -1."""
        texts, codes = cells.as_texts()
        found = [*map(level_of, texts), *[None] * bool((codes < 0).any())]
        return np.asarray(np.array(self.nearest(found), np.int32)[codes])

    def nearest(self, found: Sequence[Level]) -> list[int]:
        """The place of the level that is spelt most like each one found, or -1."""
        places = [self._exact.get(level, -1) for level in found]
        for key in (_as_word, _loosely):
            if -1 in places:
                keyed, pairs = self._by(key), zip(found, places, strict=True)
                places = [keyed.get(key(level), -1) if at < 0 else at for level, at in pairs]
        return places

    def _by(self, key: Key) -> dict[Level, int]:
        if key not in self._keyed:
            keyed = {key(level): place for level, place in self._exact.items()}
            if not self._gaps:
                keyed.pop(None, None)
            self._keyed[key] = keyed
        return self._keyed[key]


def _respelt(found: list[Level], counts: list[int]) -> list[Level]:
    """Male, male and MALE become the commonest of them. Short codes such as Aa and AA do not."""
    keys = list(map(_as_word, found))
    if len(set(keys)) == len(set(found)):
        return found
    ranked = sorted(zip(counts, found, keys, strict=True), key=lambda x: (x[0], x[1] or ""))
    spellings = {key: level for _, level, key in ranked}
    return [spellings[key] for key in keys]


def _as_word(level: Level) -> Level:
    return _folded(level) if level and _is_word(level) else level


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
