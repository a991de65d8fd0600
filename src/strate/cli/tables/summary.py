"""How a table's columns were understood, for the terminal, the report and JSON."""

from typing import Any

from strate.cli.tables.problem import Problem
from strate.data.tables.column import Column
from strate.data.tables.names import listed
from strate.data.tables.schema import Schema
from strate.data.tables.target import Target
from strate.display import Table

_MOST_LISTED = 100


def column_table(schema: Schema) -> Table:
    """Of a very wide table, the ordinary columns after the first hundred are only counted."""
    listing = [c for at, c in enumerate(schema.columns) if at < _MOST_LISTED or not c.used]
    rows = [
        [
            column.name,
            column.kind if column.used else "left out",
            f"{column.gaps:,}" if column.gaps else "",
            _holds(column),
        ]
        for column in listing
    ]
    if more := len(schema.columns) - len(listing):
        rows.append([f"and {more:,} more", "", "", "--json lists them all"])
    return Table(("column", "read as", "gaps", "holds"), rows)


def _holds(column: Column) -> str:
    if column.kind == "identifier":
        return f"an identifier: {column.note}"
    return column.note + (f"; gaps include {listed(column.unread[:3])}" if column.unread else "")


def as_text(target: Target, schema: Schema) -> str:
    return f"Predicting {goal(target)} from:\n{column_table(schema).as_text()}"


def as_json(target: Target, schema: Schema) -> dict[str, Any]:
    keys = ("name", "kind", "used", "gaps", "note", "warning")
    return {
        "task": target.task,
        "target": target.column.name or None,
        "classes": None if target.classes is None else target.classes.tolist(),
        "columns": [{key: getattr(column, key) for key in keys} for column in schema.columns],
    }


def goal(target: Target) -> str:
    name = target.column.name or "its target"
    if target.classes is None:
        return f"{name} (regression{target.column.note and ': '}{target.column.note})"
    labels = listed(map(str, target.classes.tolist()))
    return f"{name} (classification into {len(target.classes):,} classes: {labels})"


def notes(problem: Problem) -> list[str]:
    """What was left out or assumed, and each close call with the flag that reverses it."""
    target, columns = problem.target, problem.schema.columns
    found = problem.notes + [f"Check {c.name!r}: {c.warning}." for c in columns if c.warning]
    found += [
        f"Check {name!r}: it is a copy of the target, so the score means nothing; see --drop."
        for name in problem.copies
    ]
    if target.classes is not None and target.classes.dtype.kind == "i" and len(target.classes) > 2:
        found.append("The target's numbers are taken as classes; see --task regression.")
    return found + target.notes
