"""The networks of a fitted table estimator, and how their outputs are joined."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from strate.arrays import Array
from strate.data.tables.schema import Columns
from strate.engine.threads import thread_count
from strate.estimators.tables.encoding import Encoding
from strate.estimators.tables.rows import take
from strate.network import Network


@dataclass(frozen=True, eq=False)
class Team:
    """The networks of one style, and the inputs that they have in common."""

    style: str
    encoding: Encoding
    networks: list[Network]
    #: Each network's part in the ensemble's output.
    shares: Array


def blended_outputs(teams: list[Team], columns: Columns, threads: int | None) -> Array:
    """The weighted mean of the networks' outputs, with a column for each output unit."""
    total = np.zeros((len(columns.codes), teams[0].networks[0].sizes[-1]))
    blocks = max((team.encoding for team in teams), key=lambda x: x.width).blocks(len(total))
    # Making the inputs costs as much as the networks do, so threads take whole blocks.
    n_threads = thread_count(threads) if len(blocks) > 1 else 1

    def add(block: slice) -> None:
        for team in teams:
            inputs = team.encoding.inputs(take(columns, block))
            for network, share in zip(team.networks, team.shares, strict=True):
                outputs = network.outputs(inputs, threads=threads if n_threads == 1 else 1)
                total[block] += share * outputs

    with ThreadPoolExecutor(n_threads) as pool:
        list(map(add, blocks) if n_threads == 1 else pool.map(add, blocks))
    return total
