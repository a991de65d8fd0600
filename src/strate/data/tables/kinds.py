"""Deciding what a column is."""

import re
from dataclasses import replace

import numpy as np

from strate.arrays import Array
from strate.data.tables.cells import EXACT, Cells, moment_text
from strate.data.tables.column import Column
from strate.data.tables.dates import COUNTS, DAY, FEATURES, counted_moments, parse_moment
from strate.data.tables.gaps import may_be_gap
from strate.data.tables.levels import learn_levels
from strate.data.tables.names import listed, words
from strate.data.tables.notation import Notation
from strate.data.tables.numerals import parse_numeral, truth
from strate.data.tables.parsing import Parsed, parse_moments, parse_numbers, parse_truths
from strate.display import counted, shown
from strate.errors import DataError

_ID_WORDS = {"id", "uid", "uuid", "guid", "key", "index", "idx", "rowid", "rownames", "#"}
_ID_NAMES = {"row", "no", "nr", "rownumber", "rowno", "rownum", "serial", "serialno", "unnamed0"}
#: An order number is an identifier, and a Reynolds number is not.
_NUMBERED = {
    *("account", "case", "client", "code", "customer", "employee", "id", "invoice", "order"),
    *("patient", "phone", "policy", "record", "reference", "sample", "serial", "ticket"),
}
_DATE_WORDS = {"date", "datetime", "timestamp", "dob"}
_TIME_WORDS = _DATE_WORDS | {"time", "ts", "unix", "epoch", "at", "created", "updated", "when"}
#: Quantities that are often measured at even steps.
_STEP_WORDS = {
    *("year", "month", "week", "day", "hour", "minute", "second", "ms", "time", "age", "t", "x"),
    *("altitude", "angle", "depth", "distance", "dose", "frequency", "height", "length", "load"),
    *("pressure", "price", "speed", "temperature", "voltage", "wavelength", "weight"),
}
_LONG_WHOLE = re.compile(r"\s*[-+]?[0-9]{16,80}\s*")
#: With fewer rows, values can all differ by chance.
_ROWS_TO_JUDGE = 20
#: An experiment seldom tries more settings of one quantity.
_MANY_STEPS = 100
#: More different values than a short list of choices has.
_MANY_VALUES = 10
_REMEMBERED = 20
_SAMPLED = 50


def understand(name: str, cells: Cells, notation: Notation, *, guess_role: bool = True) -> Column:
    """Without `guess_role`, numbers are never taken for identifiers or times, nor left out."""
    if cells.dated or mostly_dates(cells):
        moments = parse_moments(cells, notation)
        if is_numeric(moments):
            return _as_date(name, moments.settled(name))
    if any(truth(text) >= 0 for text in cells.texts[:_SAMPLED]):
        truths = parse_truths(cells)
        if not truths.strays and np.isin(_present(truths), (0, 1)).all():
            return _as_boolean(name, truths)
    parsed = parse_numbers(cells, notation)
    values = _present(parsed)
    if len(values) == 0 and len(parsed.unread) <= 1 and not parsed.strays:
        return Column(name, "left out", "it has no values", len(parsed.values))
    if not is_numeric(parsed):
        return _as_text(name, cells, len(values))
    parsed = parsed.settled(name)
    whole = (values == np.floor(values)).all()
    if cells.coded and whole and not parsed.unit:
        return _as_text(name, cells, 0)
    if are_long_codes(cells, parsed) and not _TIME_WORDS.intersection(words(name)):
        warning = "its numbers are too long to be exact, so they are codes; see --numeric"
        return replace(_as_text(name, cells, 0), warning=warning)
    if guess_role:
        if len(values) == len(parsed.values) and values.min() == values.max():
            return Column(name, "left out", "it is the same in every row")
        if _counts_time(name, values):
            return _as_date(name, parsed._replace(values=counted_moments(parsed.values)))
        if whole and (reason := _why_identifier(name, values)):
            return Column(name, "identifier", reason)
        if whole and (step := _counting_step(name, values)):
            warning = "it is left out as an identifier; if it is a quantity, --numeric keeps it"
            return Column(name, "identifier", f"it counts in steps of {step:,}", warning=warning)
    column = as_number(name, parsed)
    if guess_role and whole and not column.warning:
        return replace(column, warning=_identifier_warning(name, values))
    return column


def is_numeric(parsed: Parsed) -> bool:
    """Whether the texts that did not parse are slips among numbers, and not categories."""
    if len(values := _present(parsed)) == 0:
        return False
    strays = parsed.strays
    n_strays = sum(strays.values())
    if n_strays <= len(values) / 9 or (n_strays == 1 and len(values) >= 3):
        return True
    return len(np.unique(values)) >= max(_MANY_VALUES, 4 * len(strays))


def are_long_codes(cells: Cells, parsed: Parsed) -> bool:
    """Whether whole numbers would lose digits as floats, and also repeat or merge."""
    values = _present(parsed)
    if not cells.texts or np.abs(values).max() < EXACT:
        return False
    long = {int(text) for text in cells.texts if _LONG_WHOLE.fullmatch(text)}
    if all(float(number) == number for number in long):
        return False
    return len(set(map(float, long))) < len(long) or 2 * len(np.unique(values)) <= len(values)


def as_number(name: str, parsed: Parsed) -> Column:
    if len(values := _present(parsed)) == 0:
        raise DataError(f"Column {name!r} holds no numbers.")
    note = f"{shown(values.min())} to {shown(values.max())} {parsed.unit}".strip()
    return _from_parsed(Column(name, "number", note, unit=parsed.unit), parsed)


def as_category(name: str, cells: Cells, warning: str = "") -> Column:
    levels, codes = learn_levels(cells)
    counts = np.bincount(codes, minlength=len(levels))
    commonest = [levels[place] for place in np.argsort(-counts, kind="stable")[:5].tolist()]
    n_values = len(levels) - (levels[-1] is None)
    examples = listed([level for level in commonest if level is not None][:3])
    note = f"{counted(n_values, 'value')}: {examples}{', ...' * (n_values > 3)}"
    gaps = int(counts[-1]) if levels[-1] is None else 0
    return Column(name, "category", note, gaps, warning, levels=levels)


def _as_text(name: str, cells: Cells, n_numbers: int) -> Column:
    warning = ""
    if n_numbers >= len(cells.numbers) / 5:
        warning = f"it mixes {n_numbers:,} numbers with text; --numeric reads the text as gaps"
    elif _in_several_units(cells):
        warning = "it looks like numbers in several units; to use their size, convert them to one"
    column = as_category(name, cells, warning)
    filled, n_values = len(cells.numbers) - column.gaps, len(column.levels) - bool(column.gaps)
    if len(column.levels) == 1:
        return Column(name, "left out", "it is the same in every row")
    if n_values == filled and (filled >= _ROWS_TO_JUDGE or _named_as_identifier(name)):
        return Column(name, "identifier", "no value occurs twice", column.gaps, warning)
    if filled >= _ROWS_TO_JUDGE and n_values > 0.9 * filled:
        return Column(name, "left out", "hardly any value occurs twice", column.gaps, warning)
    return column


def _as_boolean(name: str, truths: Parsed) -> Column:
    if (truths.values == truths.values[0]).all():
        return Column(name, "left out", "it is the same in every row")
    return _from_parsed(Column(name, "boolean", f"{_present(truths).mean():.0%} yes"), truths)


def _as_date(name: str, moments: Parsed) -> Column:
    seconds = _present(moments)
    first, last = float(seconds.min()), float(seconds.max())
    if first == last and len(seconds) == len(moments.values):
        return Column(name, "left out", "it is the same in every row")
    ranges = {}
    for feature, (compute, least_days) in FEATURES.items():
        values = compute(seconds)
        if last - first >= least_days * DAY and (feature == "time" or np.ptp(values) > 0):
            ranges[feature] = [float(values.min()), float(values.max())]
    note = f"{moment_text(first)} to {moment_text(last)}, as {', '.join(ranges)}"
    return _from_parsed(Column(name, "date", note, ranges=ranges), moments)


def recounted(column: Column, cells: Cells, notation: Notation) -> Column:
    """The same column, with an account of the gaps in these cells."""
    if column.kind == "category":
        return replace(column, gaps=as_category(column.name, cells).gaps)
    return _from_parsed(column, column.parse(cells, notation))


def _from_parsed(column: Column, parsed: Parsed) -> Column:
    warning = column.warning
    if strays := parsed.strays:
        count = sum(strays.values())
        warning = (
            f"{counted(count, 'cell')} of text ({listed(list(strays)[:3])}) "
            f"became {'gaps' if count > 1 else 'a gap'}; --categorical keeps every value"
        )
    gaps, unread = int(np.isnan(parsed.values).sum()), list(parsed.unread)[:_REMEMBERED]
    return replace(column, gaps=gaps, warning=warning, habits=parsed.habits, unread=unread)


def mostly_dates(cells: Cells) -> bool:
    sample = _sampled(cells)
    dates = sum(not np.isnan(parse_moment(text)).all() for text in sample)
    return dates > 0 and 2 * dates >= len(sample)


def _counts_time(name: str, values: Array) -> bool:
    least, most, named = values.min(), values.max(), set(words(name))
    form = next((f for f, c in COUNTS.items() if c.lowest <= least and most <= c.highest), None)
    if form is None or _named_as_identifier(name):
        return False
    seconds = counted_moments(values)
    if not form.startswith("Unix"):
        return bool(named & _DATE_WORDS) and not np.isnan(seconds).any()
    # Other quantities seldom keep to the narrow band that stands for the years 2001 to 2039.
    recent = len(values) >= _ROWS_TO_JUDGE and seconds.min() >= 1e9 and seconds.max() <= 2.2e9
    return bool(named & _TIME_WORDS or recent)


def _why_identifier(name: str, values: Array) -> str:
    count = len(values)
    # Training sees only some of the rows, so their numbers have holes.
    dense = float(values.max()) - float(values.min()) < 2 * count
    if _named_as_identifier(name):
        if (dense or count >= _ROWS_TO_JUDGE) and len(np.unique(values)) >= 0.98 * count:
            return "it numbers the rows" if dense else "it names each row"
    elif dense and count >= _ROWS_TO_JUDGE and not _named_as_steps(name):
        return "it numbers the rows" if len(np.unique(values)) == count else ""
    return ""


def _counting_step(name: str, values: Array) -> int:
    """The step of whole numbers such as 10, 20, 30 that only count the rows, or 0."""
    count = len(values)
    if count < _ROWS_TO_JUDGE or _named_as_steps(name) or np.abs(values).max() > EXACT:
        return 0
    if not (_rise(values) or count >= _MANY_STEPS or _NUMBERED.intersection(words(name)[-1:])):
        return 0
    rises = np.diff(np.sort(values).astype(np.int64))
    step = int(np.gcd.reduce(rises))
    return step if rises.all() and int(rises.sum()) < 2 * count * step else 0


def _rise(values: Array) -> bool:
    return bool((values[1:] > values[:-1]).all())


def _identifier_warning(name: str, values: Array) -> str:
    """For whole numbers that are kept, but may give away the order of a sorted file."""
    if len(values) < _ROWS_TO_JUDGE:
        return ""
    if _rise(values) and ("x" in words(name) or not _named_as_steps(name)):
        return "it rises with every row; if it only numbers them, --drop leaves it out"
    if _ID_WORDS.intersection(words(name)[-1:]) - {"index"} and _has_many(values):
        return "its name suggests codes, not quantities; see --drop and --categorical"
    return ""


def _has_many(values: Array) -> bool:
    return len(np.unique(values)) >= _MANY_VALUES


def _in_several_units(cells: Cells) -> bool:
    sample = [parse_numeral(text) for text in _sampled(cells)]
    measured = [x for x in sample if x.unit and not np.isnan(x[:2]).all()]
    return len(measured) >= max(_MANY_VALUES, 0.8 * len(sample))


def _sampled(cells: Cells) -> list[str]:
    return [t for t in cells.texts[:: len(cells.texts) // _SAMPLED + 1] if not may_be_gap(t)]


def _named_as_steps(name: str) -> bool:
    singular = {form for word in words(name) for form in (word, word.removesuffix("s"))}
    return bool(_STEP_WORDS & singular) and name != "X"  # R's name for row numbers


def _named_as_identifier(name: str) -> bool:
    parts = words(name)
    if not parts or parts[-1] == "no":  # "order no", but not "no of visits"
        return True
    if parts[-1] in ("nr", "num", "number") and _NUMBERED.intersection(parts):
        return True
    if parts[-1].endswith("id") and parts[-1][:-2] in _NUMBERED | {"item", "product", "user"}:
        return True
    return bool({parts[0], parts[-1]} & _ID_WORDS) or "".join(parts) in _ID_NAMES


def _present(parsed: Parsed) -> Array:
    gaps = np.isnan(parsed.values)
    return np.asarray(parsed.values[~gaps]) if gaps.any() else parsed.values
