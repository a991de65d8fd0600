"""Keeping one training in a checkpoint, and going on from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from strate.display import counted
from strate.training import origins
from strate.training.checkpoint import Checkpoint
from strate.training.settings import Settings

if TYPE_CHECKING:
    from strate.training.loop import Run


@contextmanager
def keeping(run: "Run", checkpoint: Checkpoint | None) -> Iterator[Callable[[bool], None]]:
    """Resume the run. Call the result after each whole epoch, saying whether it is the last.

    Part of an epoch is never kept: it is done again, and so comes out the same.
    """
    if checkpoint is None:
        yield lambda last: None
        return
    _resume(run, checkpoint)

    def keep(last: bool) -> None:
        if last or checkpoint.due:
            checkpoint.state["run"] = run.state()
            if not last:
                checkpoint.save()

    try:
        yield keep
    finally:
        # The network as it is left may come back to finish, though these are not its first weights.
        known = checkpoint.state["networks"]
        if (left := origins.digest(run.network.parameters)) not in known:
            known.append(left)
        checkpoint.save()


def _resume(run: "Run", checkpoint: Checkpoint) -> None:
    settings, weights = run.settings, origins.digest(run.network.parameters)
    origin = origins.of_settings(settings) | origins.of_network(run.network) | run.data_origin()
    # Without a schedule, no epoch depends on how many are to follow.
    free = {"epochs": "open"} if settings.schedule is None else {}
    checkpoint.claim("one training", origin | free, origins.of_settings(Settings()))
    state = checkpoint.state
    if not state:
        state.update(networks=[weights], run=run.state())
        checkpoint.save()
        return
    with checkpoint.reading():
        state["networks"] = [str(each) for each in state["networks"]]
        done = len(state["run"]["history"]["loss"])
    if weights not in state["networks"]:
        raise checkpoint.refusal("the network had other starting weights, as from another seed")
    if done > settings.epochs:
        raise checkpoint.refusal(
            f"it has done {counted(done, 'epoch')}, and epochs is now {settings.epochs}"
        )
    with checkpoint.reading():
        run.restore(state["run"])
