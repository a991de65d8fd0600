"""The networks of an ensemble, and how their outputs are joined."""

from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from weakref import WeakKeyDictionary

import numpy as np

from strate.arrays import Array, blocks, round_up
from strate.data.tables.schema import Columns
from strate.engine.prediction import Predictor
from strate.engine.threads import at_most, share_out, thread_count
from strate.ensembles.encoding import Encoding
from strate.ensembles.rows import take
from strate.network import Network
from strate.parameters import Parameters

#: Folding has a cost of its own, so it needs this many rows, and this many inputs to each term.
_ROWS_TO_FOLD, _INPUTS_PER_TERM = 4096, 3
_BLOCK_TERMS = 1 << 18


@dataclass(frozen=True, eq=False)
class Team:
    """The networks of one style, and the inputs that they have in common."""

    style: str
    encoding: Encoding
    networks: list[Network]
    #: Each network's part in the ensemble's output.
    shares: Array

    @property
    def rows_at_once(self) -> int:
        return self.encoding.rows_at_once

    def outputs(self, columns: Columns, threads: int | None) -> Iterator[Array]:
        inputs = self.encoding.inputs(columns)
        return (network.outputs(inputs, threads=threads) for network in self.networks)

    def folded(self) -> "Team | FoldedTeam":
        """The quickest way to the same outputs for many rows."""
        if _INPUTS_PER_TERM * self.encoding.n_terms > self.encoding.width:
            return self
        if (twin := _FOLDED.get(self)) is None or not twin.is_like(self):
            twin = _FOLDED[self] = FoldedTeam(self)
        return twin


class FoldedTeam:
    """A team whose first layers have taken in the numbers' curves."""

    def __init__(self, team: Team) -> None:
        self.encoding, self.shares = team.encoding, team.shares
        widest = max(team.encoding.n_terms, team.networks[0].sizes[-1])
        self.rows_at_once = max(256, _BLOCK_TERMS // widest)
        self._originals = [network.store.values.copy() for network in team.networks]
        self._predictors = [self._fold(network) for network in team.networks]

    def is_like(self, team: Team) -> bool:
        """False once a network has been edited."""
        now = [network.store.values for network in team.networks]
        return len(now) == len(self._originals) and all(map(np.array_equal, now, self._originals))

    def outputs(self, columns: Columns, threads: int | None) -> Iterator[Array]:
        terms = self.encoding.terms(columns)
        return (predictor.outputs(terms, threads) for predictor in self._predictors)

    def _fold(self, network: Network) -> Predictor:
        first, *others = network.store.arrays()
        first = self.encoding.fold(first)
        sizes = (first.shape[1], *network.sizes[1:])
        store = Parameters(network.architecture._replace(sizes=sizes, dtype=np.dtype(np.float32)))
        for array, values in zip(store.arrays(), [first, *others], strict=True):
            array[...] = values
        return Predictor(store)


_FOLDED: WeakKeyDictionary[Team, FoldedTeam] = WeakKeyDictionary()


def blended_outputs(teams: list[Team], columns: Columns, threads: int | None) -> Array:
    """The weighted mean of the networks' outputs, with a column for each output unit."""
    total = np.zeros((len(columns.codes), teams[0].networks[0].sizes[-1]))
    runners = [team.folded() if len(total) >= _ROWS_TO_FOLD else team for team in teams]
    n_blocks = -(-len(total) // min(runner.rows_at_once for runner in runners))
    # Threads take whole blocks, so that they share the making of inputs too.
    each = threads if n_blocks <= 1 else 1

    def add(block: slice, _: Event) -> None:
        for team in runners:
            pairs = zip(team.shares.tolist(), team.outputs(take(columns, block), each), strict=True)
            total[block] += sum(share * outputs for share, outputs in pairs)

    with at_most(threads):
        if n_blocks > 1:  # so that no thread is left with the last one alone
            n_blocks = round_up(n_blocks, min(n_blocks, thread_count(None)))
        share_out(add, blocks(len(total), -(-len(total) // max(1, n_blocks))), n_blocks - 1)
    return total
