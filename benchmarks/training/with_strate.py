"""The whole public call is timed: building the network, checking the data, planning."""

import strate
from benchmarks.training.adapter import Fit, Predict
from benchmarks.training.workloads import Data, Workload


def prepare(workload: Workload, data: Data, cores: int) -> Fit:
    sizes = data.sizes(workload)

    def fit() -> Predict:
        network = strate.Network(
            sizes, activation=workload.activation, init="xavier_uniform", dtype=workload.dtype
        )
        strate.train(
            network,
            data.X,
            data.y,
            optimizer=workload.optimizer,
            learning_rate=workload.learning_rate,
            batch_size=workload.batch_size,
            epochs=workload.epochs,
            dropout=workload.dropout,
            precision=workload.precision,
        )
        return network.predict

    return fit
