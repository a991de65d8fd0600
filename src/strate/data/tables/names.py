"""Finding a column by a name that someone typed, or that another export spelt differently."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

from strate.errors import DataError

_LISTED = 12


class Names:
    """Column names, matched exactly if possible, or else whatever their case and spacing."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._exact = {name: place for place, name in enumerate(names)}

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self._names):
            places.setdefault(_loosely(name), []).append(place)
        return places

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        places = self._loose.get(_loosely(name), [])
        if len(places) > 1:
            rivals = listed(self._names[place] for place in places)
            raise DataError(f"{name!r} could be any of the columns {rivals}. Spell it exactly.")
        return places[0] if places else None

    def require(self, name: str, purpose: str) -> int:
        if (place := self.find(name)) is not None:
            return place
        near = self.near(name)
        advice = f"Did you mean {' or '.join(map(repr, near))}?"
        if not near:
            advice = f"The columns are {listed(self._names)}."
        raise DataError(f"There is no column {name!r} {purpose}. {advice}")

    def near(self, name: str) -> list[str]:
        keys = get_close_matches(_loosely(name), self._loose, n=3)
        return [self._names[self._loose[key][0]] for key in keys]


def listed(names: Iterable[str]) -> str:
    shown = [quoted(name) for name in names]
    more = f" and {len(shown) - _LISTED:,} more" if len(shown) > _LISTED else ""
    return ", ".join(shown[:_LISTED]) + more


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def words(name: str) -> list[str]:
    """The words of "PassengerId", "passenger_id" and "Passenger ID" alike."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _loosely(name: str) -> str:
    return re.sub(r"[\s_.\-\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold())
