"""Independent trainings, of a sweep or an ensemble: kept in a checkpoint as they finish."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any, Generic, NamedTuple, TypeVar

from strate.training.checkpoint import Checkpoint, State
from strate.training.workers import Workers

T = TypeVar("T")


class Member(NamedTuple, Generic[T]):
    #: Its key in the checkpoint.
    name: str
    #: Takes the workers' data. It may run in another process, and more than once.
    train: Callable[[Any], T]
    pack: Callable[[T], State]
    unpack: Callable[[State], T]


def train_members(
    members: Sequence[Member[T]], workers: Workers, checkpoint: Checkpoint | None
) -> Generator[tuple[int, T], None, None]:
    """Each member's place and result: those in the checkpoint, then the others as they finish."""
    kept = checkpoint.state if checkpoint else {}
    left = [place for place, member in enumerate(members) if member.name not in kept]
    if checkpoint:
        with checkpoint.reading():
            found = {at: x.unpack(kept[x.name]) for at, x in enumerate(members) if x.name in kept}
        if not kept:
            checkpoint.save()
        yield from found.items()
    unsaved = False
    try:
        with closing(workers.run([members[place].train for place in left])) as results:
            for index, result in results:
                if checkpoint:
                    member = members[left[index]]
                    kept[member.name], unsaved = member.pack(result), True
                    if checkpoint.due:
                        checkpoint.save()
                        unsaved = False
                yield left[index], result
    finally:
        if checkpoint and unsaved:
            checkpoint.save()
