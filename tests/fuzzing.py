"""What the tests of bad input share. FUZZ_FACTOR=30 runs thirty times the examples."""

import os
import tracemalloc
from contextlib import contextmanager

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from strate import StrateError

#: The files are a few kilobytes. Readers take theirs in chunks of 1 MB.
MOST_BYTES = 8 << 20


def examples(count):
    return settings(
        max_examples=count * int(os.environ.get("FUZZ_FACTOR", "1")),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@contextmanager
def little_memory():
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES
    finally:
        tracemalloc.stop()


def attempt(function, *arguments):
    """The result, or None for a refusal. Any other exception fails the test."""
    try:
        return function(*arguments)
    except StrateError as error:
        message = str(error)
    assert len(message.split()) > 3
    return None


@st.composite
def damaged(draw, content):
    """Cut short, or with a few runs of bytes overwritten, inserted or removed."""
    if draw(st.integers(0, 5)) == 5:
        return content[: draw(st.integers(0, len(content)))]
    runs = st.sampled_from([b"\xff" * 4, b"\xff\xff\xff\x7f", bytes(4), b"9"])
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.randoms(use_true_random=True)).randrange(len(content) + 1)
        new = draw(runs | st.binary(min_size=1, max_size=4))
        removed = draw(st.sampled_from([len(new)] * 6 + [0, 9]))
        content = content[:start] + new + content[start + removed :]
    return content
