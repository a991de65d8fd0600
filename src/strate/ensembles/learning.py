"""From a table in memory to its ensemble."""

from collections.abc import Mapping

import numpy as np

from strate.arrays import Array
from strate.data.scaling import Standardisation
from strate.data.tables.schema import Schema, Selection
from strate.data.tables.table import Table
from strate.ensembles.ensemble import Ensemble, floor_for
from strate.ensembles.findings import find
from strate.ensembles.fitting import TableFitting, origin_of
from strate.ensembles.orders import Orders
from strate.ensembles.recipe import styles_for
from strate.ensembles.rows import TrainingRows, distinct_rows, take
from strate.errors import DataError


def fit_table(
    table: Table,
    y: Array,
    classes: Array | None,
    orders: Orders,
    selections: Mapping[str, Selection],
    weights: Array | None = None,
) -> tuple[Ensemble, bool]:
    """The ensemble, and whether Ctrl-C cut it short. With `classes`, y holds places among them."""
    if weights is None:
        weights = np.ones(len(y))
    elif len(counted := np.flatnonzero(weights)) < len(y):
        table, y, weights = table.take(counted), y[counted], weights[counted]
    if len(y) < 2:
        raise DataError("There is 1 sample to learn from, and it takes two rows or more.")
    schema = Schema.learn(table, **selections)
    columns = schema.read(table)
    kept, weights = distinct_rows(columns, y, weights / 2.0 ** np.frexp(weights.max())[1])
    y, scaling, floor = y[kept], None, -np.inf
    if classes is None:
        scaling, floor = Standardisation.fit(y[:, None], keep_zeros=False), floor_for(y.min())
        y, n_outputs = scaling.apply(y[:, None], np.float32), 1
    else:
        y, n_outputs = y.astype(np.int32), len(classes)
    n_levels = [len(levels) for levels in schema.levels]
    rows = TrainingRows(take(columns, kept), n_levels, y, weights / weights.mean(), n_outputs)
    styles = styles_for(len(y), orders.overrides)
    fitting = TableFitting(rows, orders.claim("a table's ensemble", lambda: origin_of(rows)))
    teams = fitting.run(styles)
    findings = find(fitting, list(orders.overrides))
    return Ensemble(schema, teams, findings, classes, scaling, floor), fitting.interrupted
