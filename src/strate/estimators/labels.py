"""A classifier's labels, and the output units that stand for them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from strate import options
from strate.arrays import Array
from strate.data.targets import as_columns, class_indices
from strate.errors import DataError, SettingError
from strate.inputs import as_numbers, check_finite


class Labels(NamedTuple):
    #: Sorted. For a multilabel target, the numbers of its columns.
    classes: Array
    #: Each row's place among the classes; or, for a multilabel target, its row of 0s and 1s.
    codes: Array

    @classmethod
    def of(cls, y: Array, name: str = "y") -> Self:
        if y.ndim == 2:
            y = as_numbers(y, name)
            check_finite(y, name, np.dtype(np.float64))
            return cls(np.arange(y.shape[1]), as_columns(y, "multilabel"))
        if y.dtype.kind == "O":
            return cls(*_sort_objects(y, name))
        check_finite(y, name, np.dtype(np.float64))
        classes, codes = np.unique(y, return_inverse=True)
        if y.dtype.kind in "fc" and (fractions := classes[classes != np.round(classes.real)]).size:
            raise DataError(
                f"Unknown label type: continuous. {name} holds values such as {fractions[0]:g}, "
                "which are not classes. To predict a number, use MLPRegressor."
            )
        return cls(classes, codes)

    @property
    def multilabel(self) -> bool:
        return self.codes.ndim == 2

    def among(self, classes: Array, multilabel: bool, name: str = "y") -> "Labels":
        """The same labels, as places among classes that are already fixed."""
        if self.multilabel != multilabel or (multilabel and len(classes) != len(self.classes)):
            wanted = f"{len(classes)} columns of 0 or 1" if multilabel else "one label for each row"
            raise DataError(f"This model takes {wanted}; {name} has shape {self.codes.shape}.")
        if multilabel:
            return Labels(classes, self.codes)
        places = class_indices(self.classes, classes)
        if (places < 0).any():
            raise DataError(
                f"`{name}` has classes not in `self.classes_`: {self.classes[places < 0]}. "
                f"The classes are {classes}."
            )
        return Labels(classes, places[self.codes])

    def weighted(self, class_weight: Any, weights: Array | None) -> Array | None:
        """Each row's weight, times that of its class."""
        if class_weight is None:
            return weights
        if self.multilabel:
            raise SettingError("class_weight needs one class for each row: use sample_weight.")
        if isinstance(class_weight, Mapping):
            factors = self._listed(class_weight)
        elif isinstance(class_weight, str) and class_weight == "balanced":
            totals = np.bincount(self.codes, weights, len(self.classes))
            factors = totals[totals > 0].mean() / np.where(totals > 0, totals, np.inf)
        else:
            raise SettingError(
                f"class_weight must be None, 'balanced' or a dict; got {class_weight!r}."
            )
        weighted = np.asarray(factors[self.codes] * (1 if weights is None else weights))
        if not weighted.any():
            raise DataError("class_weight leaves every row a weight of zero.")
        return weighted

    def _listed(self, class_weight: Mapping[Any, Any]) -> Array:
        labels = self.classes.tolist()
        # A fold of cross-validation may lack a class; but with one unlisted too, it is a slip.
        if (strays := class_weight.keys() - labels) and not class_weight.keys() >= set(labels):
            raise SettingError(
                f"class_weight names {strays.pop()!r}, which is not among the classes {labels}."
            )
        return np.array(
            [options.non_negative("A class_weight", class_weight.get(each, 1)) for each in labels]
        )


def _sort_objects(y: Array, name: str) -> tuple[Array, Array]:
    """As `np.unique`, but sorting only the distinct labels: Python's comparisons are slow."""
    first_rows: dict[Any, int] = {}
    rows = np.array([first_rows.setdefault(label, row) for row, label in enumerate(y.tolist())])
    for label, row in first_rows.items():
        # NaN is not equal to itself, and pandas' NA does not say.
        if label is None or (label == label) not in {True}:
            raise DataError(f"{name} has no label at row {row}: it holds {label!r}.")
    try:
        order = [first_rows[label] for label in sorted(first_rows)]
    except TypeError as error:
        raise DataError(f"{name} mixes labels that cannot be sorted together: {error}.") from error
    places = np.empty(len(y), np.intp)
    places[order] = np.arange(len(order))
    return y[order], places[rows]
