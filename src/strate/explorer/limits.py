"""How much the explorer takes on, and how it says no."""

from strate.errors import StrateError

MAX_TABS = 8
MAX_UPLOAD_BYTES = 2_000_000
#: An upload travels in base 64, which is a third longer.
MAX_MESSAGE_BYTES = 2 * MAX_UPLOAD_BYTES
MAX_ROWS, MAX_COLUMNS = 5_000, 100
MIN_ROWS = 10
MAX_INPUT_COLUMNS = 6
MAX_CLASSES = 8
MAX_LAYERS, MAX_UNITS = 6, 12
MAX_EPOCHS = 100_000
MAX_EDITS, MAX_WEIGHT = 1_000, 1_000
MAX_POINTS, MAX_CORRECTIONS = 40, 1_000


class Refusal(StrateError):
    """The page words it in the reader's language, from the message `refusal.<key>`."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(f"{key}: {values}")
        self.key, self.values = key, values
