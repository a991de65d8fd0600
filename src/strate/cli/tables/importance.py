"""Permutation importance: how much worse a model does when one column is shuffled."""

from dataclasses import replace

import numpy as np

from strate.cli.tables.labelled import Labelled
from strate.cli.tables.model import TableModel
from strate.cli.tables.scoring import error_of

#: Each column costs a prediction on all of them.
MOST_COLUMNS = 300
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 2_000, 500, 50_000
_MOST_SHUFFLES = 20


def importances(model: TableModel, rows: Labelled) -> dict[str, float]:
    """The rise in error for each column in use, largest first. Empty for a very wide table."""
    used = model.schema.match(rows.table)
    if len(used) > MOST_COLUMNS:
        return {}
    rng = np.random.default_rng(0)
    count = min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // len(used)))
    some = rng.permutation(len(rows.y))[:count]
    # Few rows are stacked several times, so that each meets several partners.
    shuffles = min(_MOST_SHUFFLES, count // len(some))
    partners = np.concatenate([rng.permutation(some) for _ in range(shuffles)])
    stacked = rows.take(np.tile(some, shuffles))
    intact, rises = error_of(model, stacked), {}
    for column, cells in used:
        pairs = zip(rows.table.columns, stacked.table.columns, strict=True)
        columns = [cells.take(partners) if source is cells else kept for source, kept in pairs]
        shuffled = stacked._replace(table=replace(stacked.table, columns=columns))
        rises[column.name] = error_of(model, shuffled) - intact
    return dict(sorted(rises.items(), key=lambda item: -item[1]))
