"""Eager PyTorch with fused optimisers, indexing tensors directly: a DataLoader is far slower."""

from itertools import pairwise

import torch
from torch import nn

from benchmarks.adapters import Fit, Predict
from benchmarks.workloads import Data, Workload

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "silu": nn.SiLU}
OPTIMIZERS = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}


def prepare(workload: Workload, data: Data, cores: int) -> Fit:
    torch.set_num_threads(cores)
    torch.set_flush_denormal(True)
    X, y, sizes = torch.from_numpy(data.X), torch.from_numpy(data.y).long(), data.sizes(workload)

    def fit() -> Predict:
        torch.manual_seed(0)
        modules = []
        for n_in, n_out in pairwise(sizes):
            linear = nn.Linear(n_in, n_out, dtype=X.dtype)
            nn.init.xavier_uniform_(linear.weight)
            modules += [linear, ACTIVATIONS[workload.activation]()]
        model = nn.Sequential(*modules[:-1])
        optimizer = OPTIMIZERS[workload.optimizer](
            model.parameters(), workload.learning_rate, fused=True
        )
        for _ in range(workload.epochs):
            for rows in torch.randperm(len(X)).split(workload.batch_size):
                optimizer.zero_grad()
                logits = model(X.index_select(0, rows))
                nn.functional.cross_entropy(logits, y.index_select(0, rows)).backward()
                optimizer.step()
        return lambda inputs: model(torch.from_numpy(inputs)).argmax(1).numpy()

    return fit
