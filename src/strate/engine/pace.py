"""How much work makes a round, and how many threads share it."""

from itertools import pairwise
from typing import NamedTuple

from strate.arrays import round_up
from strate.engine.intake import Intake
from strate.engine.language.target import lanes_of
from strate.parameters import Architecture

#: A larger batch is taken in chunks, so that working memory does not grow with it.
MAX_CHUNK = 256
#: Multiply-adds in one round, below which another thread costs more than it brings.
WORK_PER_PART = 100_000
#: Multiply-adds between two returns to Python: some tens of milliseconds.
WORK_PER_CALL = 1_000_000_000
#: What loading and updating a weight costs in a round, in rows' worth of multiply-adds.
WEIGHT_OVERHEAD = 8


class Pace(NamedTuple):
    chunk: int
    n_parts: int
    rounds_per_call: int
    #: Whether large products round their operands to bfloat16.
    bfloat16: bool = False

    @classmethod
    def of(
        cls,
        architecture: Architecture,
        intake: Intake,
        batch_size: int,
        threads: int,
        passes: int,
    ) -> "Pace":
        """`passes` is the number of products for each layer: 1 to predict and 3 to train."""
        lanes = lanes_of(architecture.dtype)
        sizes = architecture.sizes

        def work(n_inputs: int) -> int:
            shapes = pairwise((n_inputs, *sizes[1:]))
            return passes * sum((n_in + 32) * round_up(n_out, lanes) for n_in, n_out in shapes)

        per_row = work(intake.row_length or sizes[0])
        # The chunk decides how a batch is summed, so it must not depend on the threads.
        most = max(16, min(MAX_CHUNK, 8 * WORK_PER_CALL // per_row))
        chunk = -(-batch_size // -(-batch_size // most))
        per_round = chunk * per_row + WEIGHT_OVERHEAD * (work(sizes[0]) if passes > 1 else per_row)
        n_parts = max(1, min(threads, per_round // WORK_PER_PART) // 2 * 2)  # work comes in halves
        return cls(chunk, n_parts, max(1, WORK_PER_CALL // per_round))

    def doubled(self) -> "Pace":
        return self._replace(chunk=2 * self.chunk, rounds_per_call=-(-self.rounds_per_call // 2))

    def halved(self) -> "Pace":
        """The pace of one of two teams that each take half of a round."""
        return self._replace(chunk=round_up(self.chunk, 4) // 2, n_parts=max(1, self.n_parts // 2))


def teams(n_parts: int) -> tuple[range, range]:
    """The parts that work on each of two halves."""
    return range(max(1, n_parts // 2)), range(n_parts // 2, n_parts)


def replicates(architecture: Architecture, intake: Intake, batch_size: int) -> bool:
    """Whether each half of a batch should be worked out on its own copy of the network.

    Then only gradients travel between the cores, which pays when activations outweigh them.
    It changes the rounding, so it depends on the shape and never on the threads.
    """
    if (
        intake.form == "csr"
        or batch_size < 32
        or Pace.of(architecture, intake, batch_size, 2, 3).n_parts < 2
    ):
        return False
    shapes = list(pairwise(architecture.sizes))
    activations = [batch_size * (n_in + n_out) for n_in, n_out in shapes]
    if intake.cut:
        activations[0] = batch_size * shapes[0][1]
    return sum(n_in * n_out for n_in, n_out in shapes) < sum(activations)
