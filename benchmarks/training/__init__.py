"""`strate.train` beside JAX, PyTorch and scikit-learn."""

from functools import partial
from importlib import import_module
from itertools import pairwise

from benchmarks.contest import Job, Task
from benchmarks.training import workloads
from benchmarks.training.adapter import scored
from benchmarks.training.workloads import WORKLOADS, load

ADAPTERS = {"Strate": "strate", "JAX": "jax", "PyTorch": "torch", "scikit-learn": "sklearn"}


def prepare(name: str, library: str, cores: int) -> Task | None:
    adapter = import_module(f"benchmarks.training.with_{ADAPTERS[library]}")
    data = load(WORKLOADS[name])
    return scored(adapter.prepare(WORKLOADS[name], data, cores), data)


def flops(name: str) -> tuple[float, str]:
    """Three products for each layer, but two for the first, where CSR counts its non-zeros."""
    workload = WORKLOADS[name]
    data = load(workload)
    first, *others = [n_in * n_out for n_in, n_out in pairwise(data.sizes(workload))]
    if workload.csr:
        first = data.X.nnz / len(data.y) * workload.hidden[0]
    return (4 * first + 6 * sum(others)) * len(data.y) * workload.epochs, workload.dtype


def _can_run(name: str) -> bool:
    if WORKLOADS[name].precision is None:
        return True
    from strate.engine.trainer import has_bfloat16

    return has_bfloat16()


HEADLINE, SHAPES = (
    {name: Job(tuple(ADAPTERS), flops=partial(flops, name)) for name in names if _can_run(name)}
    for names in (workloads.HEADLINE, workloads.SHAPES)
)
