"""The tables, in groups, and their splits."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split

from benchmarks.tables import generated

#: The recipe was chosen on splits 0 and 1 of the "shared" and "tuning" tables, and on no others.
GROUPS = ("shared", "tuning", "unseen")
UNSEEN_SPLITS = (2, 3)


class Problem(NamedTuple):
    name: str
    classifies: bool
    load: Callable

    def split(self, seed):
        """X_train, X_test, y_train, y_test, with a quarter of the rows held out."""
        X, y = self.load()
        strata = y if self.classifies else None
        return train_test_split(X, y, test_size=0.25, random_state=seed, stratify=strata)


def bundled(name):
    return partial(getattr(datasets, f"load_{name}"), return_X_y=True, as_frame=True)


def problems(data, group):
    def table(name, target, rows=None, drop=()):
        return partial(_read, data / f"{name}.csv", target, rows, drop)

    index = json.loads((data / "tables" / "index.json").read_text())
    groups = {
        "shared": [
            (name, about["task"] == "classification", table(f"tables/{name}", about["target"]))
            for name, about in index.items()
        ],
        "tuning": [
            ("breast_cancer", True, bundled("breast_cancer")),
            ("diabetes", False, bundled("diabetes")),
            ("diamond_cut", True, table("tables/diamonds", "cut", 6000)),
            ("rules", True, generated.rules),
            ("shops", False, generated.shops),
            ("survey", True, generated.survey),
        ],
        "unseen": [
            ("digits", True, bundled("digits")),
            ("wine", True, bundled("wine")),
            ("penguin_mass", False, table("penguins", "body_mass_g")),
            ("credit_income", False, table("tables/credit_data", "Income")),
            ("hpc_protocol", True, table("tables/hpc_data", "protocol", 2000, ["day", "class"])),
            ("hotel_lead", False, table("tables/hotel_rates", "lead_time", 4000)),
            ("claims", False, generated.claims),
            ("tariffs", True, generated.tariffs),
            ("friedman", False, generated.friedman),
            ("clusters", True, generated.clusters),
        ],
    }
    return [Problem(*each) for each in groups[group]]


def _read(path, target, rows, drop):
    frame = pd.read_csv(path).dropna(subset=target).drop(columns=list(drop))
    if rows:
        frame = frame.sample(rows, random_state=0)
    return frame.drop(columns=target), frame[target]
