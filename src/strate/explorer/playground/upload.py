"""A user's CSV file, and the columns chosen from it."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from strate.data.tables.files import read_table
from strate.data.tables.kinds import is_numeric
from strate.data.tables.parsing import parse_numbers
from strate.data.tables.table import Table
from strate.data.tables.target import learn_target
from strate.explorer import limits
from strate.explorer.limits import Refusal
from strate.explorer.playground.samples import Sample
from strate.explorer.wire import Reply


def read_upload(content: bytes) -> Table:
    """The file's name never reaches the server, so it cannot choose a path or a reader."""
    if len(content) > limits.MAX_UPLOAD_BYTES:
        raise Refusal("bytes", most=limits.MAX_UPLOAD_BYTES)
    with tempfile.TemporaryDirectory(prefix="strate-") as folder:
        (path := Path(folder, "upload.csv")).write_bytes(content)
        table = read_table(path)
    rows, columns = table.shape
    if rows > limits.MAX_ROWS or columns > limits.MAX_COLUMNS:
        most = {"most_rows": limits.MAX_ROWS, "most_columns": limits.MAX_COLUMNS}
        raise Refusal("table", rows=rows, columns=columns, **most)
    return table


def describe(table: Table) -> Reply:
    """The columns, with a first choice: predict the last from two that hold numbers."""
    numeric = [is_numeric(parse_numbers(cells, table.notation)) for cells in table.columns]
    if not any(numeric) or len(numeric) < 2:
        raise Refusal("no_numbers")
    target = len(numeric) - 1 if any(numeric[:-1]) else 0
    inputs = [place for place in np.flatnonzero(numeric) if place != target][:2]
    return {"names": list(table.names), "numeric": numeric, "inputs": inputs, "target": target}


def from_table(table: Table, *, columns: Sequence[int], target: int) -> Sample:
    """Columns count from 0. Rows with a gap in any of those chosen are left out."""
    if not 1 <= len(columns) <= limits.MAX_INPUT_COLUMNS:
        raise Refusal("columns", most=limits.MAX_INPUT_COLUMNS)
    if max(*columns, target) >= len(table.names) or len({*columns, target}) <= len(columns):
        raise Refusal("other_columns")
    values = []
    for place in columns:
        if not is_numeric(parsed := parse_numbers(table.columns[place], table.notation)):
            raise Refusal("text_column", column=table.names[place])
        values.append(parsed.settled(table.names[place]).values)
    goal = learn_target(table, target)
    if goal.classes is not None and len(goal.classes) > limits.MAX_CLASSES:
        goal_name, count = table.names[target], len(goal.classes)
        if goal.classes.dtype.kind not in "iu":
            raise Refusal("classes", column=goal_name, count=count, most=limits.MAX_CLASSES)
        goal = learn_target(table, target, "regression")
    rows, y = goal.read(table)
    points = np.column_stack(values)[rows]
    whole = np.isfinite(points).all(axis=1)
    if (kept := int(whole.sum())) < limits.MIN_ROWS:
        raise Refusal("few_rows", count=kept, least=limits.MIN_ROWS)
    names = [table.names[place] for place in columns]
    classes = None if goal.classes is None else goal.classes.tolist()
    return Sample(
        points[whole], y[whole], names, table.names[target], classes, True, len(table) - kept
    )
