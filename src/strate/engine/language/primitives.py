"""The operations that kernels call, each of which stands for its namesake in `lowering`."""

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

Vector: TypeAlias = Any


class Primitive(NamedTuple):
    name: str
    #: The struct that it is made for, if any.
    layout: Any = None


if TYPE_CHECKING:
    from strate.engine.lowering.bfloat import *  # noqa: F403
    from strate.engine.lowering.bits import *  # noqa: F403
    from strate.engine.lowering.pointers import *  # noqa: F403
    from strate.engine.lowering.processor import *  # noqa: F403
    from strate.engine.lowering.structs import call as call
    from strate.engine.lowering.tiles import *  # noqa: F403
    from strate.engine.lowering.vectors import *  # noqa: F403
else:

    def __getattr__(name: str) -> Primitive:
        if name.startswith("_"):
            raise AttributeError(name)
        return Primitive(name)


def on_stack(layout: Any) -> Any:
    """A primitive that makes an unset struct. It takes the type of real from any other struct."""
    return Primitive("on_stack", layout)


def in_array(layout: Any) -> Any:
    """A primitive that, given any struct, an address and an index, finds one of an array."""
    return Primitive("in_array", layout)
