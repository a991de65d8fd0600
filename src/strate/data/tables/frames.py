"""The cells of a data frame of any library."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np

from strate.data.tables.cells import Cells, from_array, from_objects
from strate.errors import DataError

#: Reaching for a column costs as much as copying this many numbers; for several, a few times that.
_SHORT, _SEVERAL = 10_000, 4
_FACTORISED = (nw.String, nw.Categorical, nw.Enum, nw.Boolean)


def as_frame(data: Any) -> nw.DataFrame[Any] | None:
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise DataError(f"Two columns have the same name. {error}") from error
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def cells_of(frame: nw.DataFrame[Any]) -> list[Cells]:
    schema = frame.schema
    found = _numbers_together(frame, schema.dtypes()) if len(frame) <= _SHORT else {}
    return [
        found[place] if place in found else _from_series(frame.get_column(name), dtype)
        for place, (name, dtype) in enumerate(schema.items())
    ]


def _numbers_together(frame: nw.DataFrame[Any], dtypes: list[Any]) -> dict[int, Cells]:
    """The columns that can be taken as one array for each type of number, by their place."""
    groups, found = defaultdict[Any, list[int]](list), dict[int, Cells]()
    for place, dtype in enumerate(dtypes):
        if dtype.is_float() or _is_machine_integer(dtype):
            groups[dtype].append(place)
    for dtype, places in groups.items():
        if len(places) >= _SEVERAL:
            block = frame[:, places].to_numpy()
            # One gap turns whole numbers into floats, which may lose digits.
            if block.dtype.kind in ("f" if dtype.is_float() else "iu"):
                found.update(zip(places, map(from_array, block.T), strict=True))
    return found


def _from_series(series: nw.Series[Any], dtype: Any) -> Cells:
    if dtype == nw.Datetime and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype.is_float() or dtype in (nw.Datetime, nw.Duration):
        return from_array(series.to_numpy())
    if _is_machine_integer(dtype):
        if not series.null_count():
            return from_array(series.to_numpy())
        return from_array(
            np.ma.array(series.fill_null(0).to_numpy(), mask=series.is_null().to_numpy())
        )
    coded = dtype in (nw.Categorical, nw.Enum) and not _is_ordered(series)
    native = series.to_native()
    if series.implementation.is_pandas() and dtype in _FACTORISED and native.dtype != object:
        # This spares making an object of each cell, for the types that Arrow can do it for.
        with suppress(NotImplementedError):
            codes, distinct = native.factorize(use_na_sentinel=False)
            return from_objects(distinct.tolist()).take(codes)._replace(coded=coded)
    return from_objects(series.to_list())._replace(coded=coded)


def _is_ordered(series: nw.Series[Any]) -> bool:
    # Narwhals fails on an Arrow dictionary in pandas.
    arrow = getattr(getattr(series.to_native(), "dtype", None), "pyarrow_dtype", None)
    return nw.is_ordered_categorical(series) if arrow is None else bool(arrow.ordered)


def _is_machine_integer(dtype: Any) -> bool:
    return dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)
