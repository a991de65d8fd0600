"""The data sets: real ones, and two curved problems that no line can solve."""

import csv
import json
from functools import cache
from pathlib import Path

import numpy as np
from sklearn import datasets

TABLES = Path(__file__).parents[3] / "shared" / "data" / "tables"
BUNDLED = ("digits", "breast_cancer", "wine", "iris", "diabetes")
REAL_TABLES = (
    "credit_data",
    "mlc_churn",
    "cells",
    "hpc_data",
    "concrete",
    "diamonds",
    "ames",
    "hotel_rates",
)
MOST_ROWS = 5_000
#: A column of text with more values than this is left out.
MOST_LEVELS = 60


@cache
def load(name):
    """Raw inputs, targets, and whether they are classes."""
    if name in BUNDLED:
        return *getattr(datasets, f"load_{name}")(return_X_y=True), name != "diabetes"
    if name == "circles":
        return *datasets.make_circles(600, noise=0.08, factor=0.5, random_state=0), True
    if name == "quadrants":
        rng = np.random.default_rng(0)
        corners = rng.integers(2, size=(400, 2))
        return corners + rng.normal(0, 0.1, corners.shape), corners.sum(axis=1) % 2, True
    return _table(name)


def _table(name):
    about = json.loads((TABLES / "index.json").read_text())[name]
    with (TABLES / f"{name}.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    rows = np.random.default_rng(0).permutation(np.array(rows))[:MOST_ROWS]
    columns = dict(zip(header, rows.T, strict=True))
    target, classes = columns.pop(about["target"]), about["task"] == "classification"
    y = np.unique(target, return_inverse=True)[1] if classes else target.astype(float)
    return np.column_stack([_numbers(cells) for cells in columns.values()]), y, classes


def _numbers(cells):
    try:
        values = np.where(cells == "", "nan", cells).astype(float)
    except ValueError:
        levels = np.unique(cells)
        return cells[:, None] == levels[: len(levels) * (len(levels) <= MOST_LEVELS)]
    return np.where(np.isnan(values), np.nanmedian(values), values)
