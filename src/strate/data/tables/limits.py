"""How large a table may be. Rows are limited by memory alone."""

MAX_COLUMNS = 20_000
MAX_CLASSES = 5_000
#: One row of a text file, and so any cell in it.
MAX_ROW_BYTES = 2_000_000
