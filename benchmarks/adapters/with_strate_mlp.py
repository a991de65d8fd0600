"""The same call as scikit-learn's, with the import changed."""

from benchmarks.adapters import Fit
from benchmarks.adapters.with_sklearn import fitting
from benchmarks.workloads import Data, Workload
from strate import MLPClassifier


def prepare(workload: Workload, data: Data, cores: int) -> Fit | None:
    return fitting(MLPClassifier, workload, data)
