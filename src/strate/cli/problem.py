"""From a data set to rows for training, for choosing an epoch, and for the final figures."""

from typing import Any, NamedTuple

import numpy as np

from strate import options
from strate.arrays import Array
from strate.data.dataset import Dataset, Part
from strate.data.scaling import Pixels, Standardisation
from strate.data.splits import set_aside
from strate.data.targets import TASKS, as_columns, as_labels, class_indices, infer_task
from strate.errors import DataError
from strate.model import Model, Provenance
from strate.network import Network

TEST_SHARE = 0.2
VALIDATION_SHARE = 0.1
MOST_ROWS_ASIDE = 20_000
FEWEST_ROWS_TO_SPLIT = 10
#: On fewer, a classifier gains more from the rows and a whole schedule than from a chosen epoch.
FEWEST_ROWS_TO_VALIDATE_CLASSES = 5_000
MOST_CLASSES = 10_000
_OUTPUTS = {"classification": "softmax", "multilabel": "sigmoid", "regression": "identity"}


class Problem(NamedTuple):
    task: str
    classes: Array | None
    training: Part
    validation: Part | None
    #: The data set's test part, or else all the rows given; `provenance` tells which were held out.
    test: Part
    provenance: Provenance

    @property
    def n_outputs(self) -> int:
        if self.classes is not None:
            return len(self.classes)
        return int(as_columns(self.training.targets, self.task).shape[1])

    def new_model(self, hidden: list[int], **network_options: Any) -> Model:
        """An untrained network, with scalings learnt from the training rows alone."""
        X, y = self.training.X, self.training.targets
        sizes = [X.shape[1], *hidden, self.n_outputs]
        target_scaling = None
        if self.task == "regression":
            target_scaling = Standardisation.fit(as_columns(y, self.task), keep_zeros=False)
        return Model(
            Network(sizes, output=_OUTPUTS[self.task], **network_options),
            scaling=Pixels() if self.training.pixels else Standardisation.fit(X),
            classes=self.classes,
            target_scaling=target_scaling,
            provenance=self.provenance,
        )


def pose(
    data: Dataset, test_data: Dataset | None, task: str | None, seed: int, *, validate: bool | None
) -> Problem:
    """Split the rows. With `validate` None, validation rows are taken only where they help."""
    given = data.read("train")
    task = options.choice("--task", task, TASKS) if task else infer_task(given.targets)
    classes = _classes(given) if task == "classification" else None
    rng = np.random.default_rng(seed)

    def split(part: Part, share: float) -> tuple[Part, Array]:
        strata = np.zeros(len(part.X), bool) if classes is None else as_labels(part.targets)
        kept, aside = split_rows(strata, share, rng)
        return part.take(kept), aside

    if test_data or data.has("test"):
        test, training, held_out = (test_data or data).read(), given, np.zeros(0, np.int64)
    else:
        test, (training, held_out) = given, split(given, TEST_SHARE)
    if validate is None:
        small = classes is not None and len(training.X) < FEWEST_ROWS_TO_VALIDATE_CLASSES
        validate = data.has("validation") or not small
    validation = None
    if validate and data.has("validation"):
        validation = data.read("validation")
    elif validate:
        rest, aside = split(training, VALIDATION_SHARE)
        training, validation = rest, training.take(aside) if len(aside) else None
    provenance = Provenance(given.fingerprint(), held_out, {})
    return Problem(task, classes, training, validation, test, provenance)


def split_rows(strata: Array, share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows that stay, and those set aside."""
    count = min(round(share * len(strata)), MOST_ROWS_ASIDE)
    return set_aside(strata, count if len(strata) >= FEWEST_ROWS_TO_SPLIT else 0, rng)


def examples(model: Model, part: Part) -> tuple[Array, Array]:
    """Inputs and targets in the network's own terms."""
    if model.classes is not None:
        y = class_indices(as_labels(part.targets), model.classes)
        if (y < 0).any():
            raise DataError(f"There are labels in {part.name} that no training row has.")
    else:
        y = as_columns(part.targets, model.task)
        if model.target_scaling:
            y = model.target_scaling.apply(y, model.network.dtype)
    return model.transform(part.X), y


def _classes(part: Part) -> Array:
    one_hot = part.targets.ndim == 2
    found = np.unique(as_labels(part.targets))
    if len(found) < 2:
        raise DataError(
            f"Every row of {part.name} has the label {found[0]}: nothing to tell apart."
        )
    if len(found) > MOST_CLASSES:
        raise DataError(
            f"There are {len(found):,} different labels in {part.name}; the limit is "
            f"{MOST_CLASSES:,}. For quantities, use --task regression."
        )
    return np.arange(part.targets.shape[1]) if one_hot else found
