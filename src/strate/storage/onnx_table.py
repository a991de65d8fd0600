"""A table estimator as nodes of an ONNX graph: dates, encodings, networks and their blend."""

import json
from collections.abc import Callable
from functools import partial

import numpy as np

from strate.data.tables.dates import DAY
from strate.data.tables.schema import Schema
from strate.ensembles.encoding import Curves, Encoding, Levels
from strate.ensembles.ensemble import Ensemble
from strate.ensembles.teams import Team
from strate.storage.onnx_graph import Graph

#: The days to 1970 from 1 January of the year 1, and from 1 March of the year 0.
_FROM_JANUARY, _FROM_MARCH = 719_162, 719_468


def add_table(graph: Graph, model: Ensemble) -> dict[str, str]:
    """Returns the metadata."""
    blend, metadata = _blend(graph, model.schema, model.teams), _describe_inputs(model.schema)
    if model.classes is None:
        assert model.target_scaling is not None
        value = graph.destandardise(blend, model.target_scaling)
        floored = graph.apply("Max", value, model.floor) if np.isfinite(model.floor) else value
        graph.output("prediction", floored, graph.dtype, 1)
        return {"task": "regression", **metadata}
    graph.output("probabilities", blend, graph.dtype, len(model.classes))
    graph.output("class_index", graph.apply("ArgMax", blend, axis=1, keepdims=0), np.int64)
    classes = json.dumps(model.classes.tolist(), default=str)
    return {"task": "classification", "classes": classes, **metadata}


def _blend(graph: Graph, schema: Schema, teams: list[Team]) -> str:
    """Declare the inputs, and give the weighted mean of the networks' outputs."""
    numbers, codes, parts = _numbers(graph, schema), _codes(graph, schema), []
    for team in teams:
        inputs = _encoded(graph, team.encoding, numbers, codes)
        for network, share in zip(team.networks, team.shares, strict=True):
            outputs = graph.function(graph.last_sums(inputs, network), network.output)
            parts.append(graph.apply("Mul", outputs, share))
    return graph.apply("Sum", *parts)


def _describe_inputs(schema: Schema) -> dict[str, str]:
    return {
        "numbers": json.dumps([column.name for column in schema.columns if column.number_names]),
        "categories": json.dumps(schema.category_names),
        "levels": json.dumps(schema.levels),
    }


def _numbers(graph: Graph, schema: Schema) -> list[str]:
    columns = [column for column in schema.columns if column.number_names]
    if not columns:
        return []
    table, numbers = graph.input("numbers", len(columns), graph.dtype), []
    for place, column in enumerate(columns):
        value = graph.apply("Gather", table, graph.constant([place], np.int64), axis=1)
        # Dates need no clipping here: the curves are flat beyond the training range.
        numbers += [_DATE_FEATURES[name](graph, value) for name in column.ranges] or [value]
    return numbers


def _codes(graph: Graph, schema: Schema) -> list[str]:
    if not schema.levels:
        return []
    table = graph.text_input("categories", len(schema.levels))
    return [
        graph.place_among(
            graph.apply("Gather", table, graph.constant(place, np.int64), axis=1),
            [level or "" for level in levels],
        )
        for place, levels in enumerate(schema.levels)
    ]


def _encoded(graph: Graph, encoding: Encoding, numbers: list[str], codes: list[str]) -> str:
    categories = list(zip(encoding.categories, codes, strict=True))
    return graph.apply(
        "Concat",
        *map(partial(_curves, graph), encoding.numbers, numbers),
        *(graph.apply("Gather", each.means, code) for each, code in categories if each.means.size),
        *(_one_hot(graph, each, code) for each, code in categories if each.n_slots),
        axis=1,
    )


def _curves(graph: Graph, curves: Curves, number: str) -> str:
    heights = curves.heights.astype(float)
    inputs = graph.constant(heights[0])
    if len(curves.knots) > 1:
        past = graph.apply(
            "Div", graph.apply("Sub", number, curves.knots[:-1]), np.diff(curves.knots)
        )
        climbed = graph.apply("Clip", past, 0, 1)
        inputs = graph.apply("Gemm", climbed, np.diff(heights, axis=0), inputs)
    return graph.apply("Where", graph.apply("IsNaN", number), curves.at_gap, inputs)


def _one_hot(graph: Graph, levels: Levels, code: str) -> str:
    slot = graph.apply("Gather", graph.constant(levels.slots[:, None], np.int64), code)
    matches = graph.apply("Equal", slot, graph.constant(np.arange(levels.n_slots), np.int64))
    return graph.cast(matches, graph.dtype)


def _quotient(graph: Graph, value: str, divisor: float) -> str:
    return graph.apply("Floor", graph.apply("Div", value, divisor))


def _remainder(graph: Graph, value: str, divisor: float, most: int | None = None) -> str:
    """What is left after taking whole divisors, but no more than `most` of them."""
    count = _quotient(graph, value, divisor)
    if most is not None:
        count = graph.apply("Clip", count, 0, most)
    return graph.apply("Sub", value, graph.apply("Mul", count, divisor))


def _days(graph: Graph, seconds: str, offset: int) -> str:
    return graph.apply("Add", _quotient(graph, seconds, DAY), offset)


def _days_into_year(graph: Graph, seconds: str, origin: int) -> str:
    """Takes off cycles of 400, 100, 4 and 1 years. A leap day lengthens the last of each."""
    days = _days(graph, seconds, origin)
    for length, most in ((146_097, None), (36_524, 3), (1_461, None), (365, 3)):
        days = _remainder(graph, days, length, most)
    return days


def _day_of_month(graph: Graph, seconds: str) -> str:
    # From March on, every five months take 153 days.
    fifths = graph.apply("Mul", _days_into_year(graph, seconds, _FROM_MARCH), 5)
    within = _remainder(graph, graph.apply("Add", fifths, 2), 153)
    return graph.apply("Add", _quotient(graph, within, 5), 1)


_DATE_FEATURES: dict[str, Callable[[Graph, str], str]] = {
    "time": lambda graph, seconds: graph.apply("Div", seconds, DAY),
    "day of year": lambda graph, seconds: graph.apply(
        "Add", _days_into_year(graph, seconds, _FROM_JANUARY), 1
    ),
    "day of month": _day_of_month,
    "weekday": lambda graph, seconds: _remainder(graph, _days(graph, seconds, 3), 7),
    "hour": lambda graph, seconds: graph.apply("Div", _remainder(graph, seconds, DAY), 3600),
}
