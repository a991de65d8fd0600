"""The networks of an ensemble, and how their outputs are joined."""

from dataclasses import dataclass
from threading import Event

import numpy as np

from strate.arrays import Array
from strate.data.tables.schema import Columns
from strate.engine.threads import at_most, share_out
from strate.ensembles.encoding import Encoding
from strate.ensembles.rows import take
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
    # Threads take whole blocks, so that they share the making of inputs too.
    each = threads if len(blocks) == 1 else 1

    def add(block: slice, _: Event) -> None:
        for team in teams:
            inputs = team.encoding.inputs(take(columns, block))
            for network, share in zip(team.networks, team.shares, strict=True):
                total[block] += share * network.outputs(inputs, threads=each)

    with at_most(threads):
        share_out(add, blocks, len(blocks) - 1)
    return total
