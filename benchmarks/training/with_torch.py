"""Eager PyTorch with fused optimisers, indexing tensors directly: a DataLoader is far slower."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn

from benchmarks.training.adapter import Fit, Predict, padded_lists
from benchmarks.training.workloads import Data, Workload

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "sigmoid": nn.Sigmoid, "silu": nn.SiLU}
OPTIMIZERS = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}


class Bag(nn.EmbeddingBag):
    """A first layer for sparse rows, given as columns and values."""

    def __init__(self, n_in: int, n_out: int, dtype: torch.dtype) -> None:
        super().__init__(n_in, n_out, mode="sum", dtype=dtype)
        self.bias = nn.Parameter(torch.zeros(n_out, dtype=dtype))

    def forward(self, rows: list[torch.Tensor]) -> torch.Tensor:
        return super().forward(rows[0], per_sample_weights=rows[1]) + self.bias


def prepare(workload: Workload, data: Data, cores: int) -> Fit:
    torch.set_num_threads(cores)
    torch.set_flush_denormal(True)
    X, y, sizes = _tensors(data.X), torch.from_numpy(data.y).long(), data.sizes(workload)
    dtype = getattr(torch, workload.dtype)

    def fit() -> Predict:
        torch.manual_seed(0)
        modules = []
        for n_in, n_out in pairwise(sizes):
            if modules:
                modules.append(ACTIVATIONS[workload.activation]())
                modules += [nn.Dropout(workload.dropout)] * bool(workload.dropout)
            kind = Bag if workload.csr and not modules else nn.Linear
            modules.append(kind(n_in, n_out, dtype=dtype))
            nn.init.xavier_uniform_(modules[-1].weight)
        model = nn.Sequential(*modules)
        optimizer = OPTIMIZERS[workload.optimizer](
            model.parameters(), workload.learning_rate, fused=True
        )
        for _ in range(workload.epochs):
            for rows in torch.randperm(len(y)).split(workload.batch_size):
                optimizer.zero_grad()
                logits = model(_take(X, rows))
                nn.functional.cross_entropy(logits, y.index_select(0, rows)).backward()
                optimizer.step()
        return lambda inputs: model.eval()(_tensors(inputs)).argmax(1).numpy()

    return fit


def _tensors(X: Any) -> Any:
    if isinstance(X, np.ndarray):
        return torch.from_numpy(X)
    return [torch.from_numpy(array) for array in padded_lists(X)]


def _take(X: Any, rows: torch.Tensor) -> Any:
    return [_take(each, rows) for each in X] if isinstance(X, list) else X.index_select(0, rows)
