"""How large a table may be, and how much of a file is read at once."""

MAX_COLUMNS = 20_000
MAX_CLASSES = 5_000
#: One row of a text file, and so any cell in it.
MAX_ROW_BYTES = 2_000_000
PIECE_BYTES = 30_000_000
