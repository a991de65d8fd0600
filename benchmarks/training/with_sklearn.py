import warnings
from collections.abc import Callable

from sklearn.neural_network import MLPClassifier

from benchmarks.training.adapter import Fit, Predict
from benchmarks.training.workloads import Data, Workload

ACTIVATIONS = {"relu": "relu", "tanh": "tanh", "sigmoid": "logistic"}


def prepare(workload: Workload, data: Data, cores: int) -> Fit | None:
    # No penalty, as in the other libraries' runs.
    return fitting(MLPClassifier, workload, data, alpha=0)


def fitting(estimator: Callable, workload: Workload, data: Data, **options: float) -> Fit | None:
    if workload.activation not in ACTIVATIONS or workload.dropout:
        return None
    warnings.simplefilter("ignore")

    def fit() -> Predict:
        model = estimator(
            workload.hidden,
            ACTIVATIONS[workload.activation],
            solver=workload.optimizer,
            learning_rate_init=workload.learning_rate,
            batch_size=min(workload.batch_size, len(data.y)),
            max_iter=workload.epochs,
            momentum=0,
            nesterovs_momentum=False,
            random_state=0,
            **options,
        )
        return model.fit(data.X, data.y).predict

    return fit
