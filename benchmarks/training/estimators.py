"""`MLPClassifier.fit`: the same call for both libraries, with the import changed."""

from importlib import import_module

from benchmarks.contest import Job, Task
from benchmarks.training.adapter import scored
from benchmarks.training.with_sklearn import fitting
from benchmarks.training.workloads import ESTIMATORS, load

HOMES = {"Strate": "strate", "scikit-learn": "sklearn.neural_network"}
JOBS = {name: Job(tuple(HOMES)) for name in ESTIMATORS}


def prepare(name: str, library: str, cores: int) -> Task | None:
    workload, classifier = ESTIMATORS[name], import_module(HOMES[library]).MLPClassifier
    data = load(workload)
    return scored(fitting(classifier, workload, data), data)
