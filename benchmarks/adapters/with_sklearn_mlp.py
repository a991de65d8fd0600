"""scikit-learn's estimator with its default penalty."""

from sklearn.neural_network import MLPClassifier

from benchmarks.adapters import Fit
from benchmarks.adapters.with_sklearn import fitting
from benchmarks.workloads import Data, Workload


def prepare(workload: Workload, data: Data, cores: int) -> Fit | None:
    return fitting(MLPClassifier, workload, data)
