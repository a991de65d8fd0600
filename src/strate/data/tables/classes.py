"""A target's cells as class labels.

They are matched more strictly than a category's values. Merging two of those blurs an input;
merging two classes, or taking one for a gap, changes what the model is asked.
"""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import Cells
from strate.data.tables.gaps import is_gap, may_be_gap
from strate.data.tables.levels import LevelIndex, learn_levels, level_of, tidy
from strate.data.tables.numerals import truth

#: What `match_classes` gives a cell that holds no label.
NO_LABEL = -2

_NUMERAL = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,39})(?:\.[0-9]+(?:[eE][-+]?[0-9]{1,2})?|,00?)?")
_CODE = re.compile(r"[A-Z]{2,5}")
#: Sodium and the like: no program writes a gap so.
_NAMES = {"Na", "Nat", "NAT"}


def label_of(text: str) -> str:
    """1 and 1.0 are one label, which a program wrote two ways. 1.10 and 01 stay as they are."""
    text = tidy(text.replace("\0", ""))  # an array of text cannot end in these
    if _NUMERAL.fullmatch(text) and (value := Decimal(text.replace(",", "."))) == int(value):
        return str(int(value))
    return text


def learn_classes(cells: Cells, *, numeric: bool) -> tuple[list[str], list[str]]:
    """The labels, and the texts that stand for a missing one."""
    written = set(map(label_of, cells.as_texts()[0]))
    gaps = set(filter(may_be_gap if numeric else is_gap, written))
    if not numeric:
        gaps -= _NAMES | ({"NA"} if _are_codes(written - gaps) else set())
    levels, _ = learn_levels(cells, lambda text: None if (x := label_of(text)) in gaps else x)
    return [level for level in levels if level is not None], sorted(gaps)


def match_classes(cells: Cells, labels: Sequence[str]) -> Array:
    """Each cell's place among the labels, -1 for another label, or `NO_LABEL`."""
    texts, codes = cells.as_texts()
    known, found = list(map(label_of, labels)), list(map(label_of, texts))
    exact = {label: place for spelt in (known, labels) for place, label in enumerate(spelt)}
    places, nearest = [], LevelIndex(known, gaps=False).nearest(found)
    for text, label, near in zip(texts, found, nearest, strict=True):
        missing = may_be_gap(label) if near < 0 else is_gap(label) and label not in _NAMES
        places.append(exact.get(text, exact.get(label, NO_LABEL if missing else near)))
    return np.asarray(np.array([*places, NO_LABEL], np.int32)[codes])


def equal_as_numbers(labels: Collection[str]) -> list[str]:
    """Two of these different labels that are the same number, such as 1.1 and 1.10, or none."""
    first: dict[str, str] = {}
    for label in sorted(labels):
        level = level_of(label)
        if level is not None and first.setdefault(level, label) != label:
            return [first[level], label]
    return []


def _are_codes(labels: Collection[str]) -> bool:
    """Beside EU and APAC, NA is a region. Beside words, YES and NO, or M and F, it is R's gap."""
    codes = [label for label in labels if _CODE.fullmatch(label) and np.isnan(truth(label))]
    return 2 * len(codes) > len(labels)
