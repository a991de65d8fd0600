import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.adapters import Fit, Predict
from benchmarks.workloads import EPOCHS, Data, Workload

ACTIVATIONS = {"relu": "relu", "tanh": "tanh", "sigmoid": "logistic"}


def prepare(workload: Workload, data: Data, cores: int) -> Fit | None:
    if workload.activation not in ACTIVATIONS:
        return None
    warnings.simplefilter("ignore", ConvergenceWarning)

    def fit() -> Predict:
        model = MLPClassifier(
            workload.hidden,
            ACTIVATIONS[workload.activation],
            solver=workload.optimizer,
            learning_rate_init=workload.learning_rate,
            batch_size=workload.batch_size,
            max_iter=EPOCHS,
            alpha=0,
            momentum=0,
            nesterovs_momentum=False,
            random_state=0,
        )
        return model.fit(data.X, data.y).predict

    return fit
