"""What a user can say about a file that does not speak for itself."""

from collections.abc import Collection
from dataclasses import dataclass

from strate import options
from strate.data.tables.notation import DATE_ORDERS, DECIMALS
from strate.errors import SettingError

_APPLIES_TO = {
    "encoding": {"text"},
    "separator": {"text"},
    "sheet": {"Excel"},
    "header_row": {"text", "Excel"},
}


@dataclass(frozen=True)
class Dialect:
    """Whatever is None is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    #: The row of column names, counted from 1; 0 if there is none.
    header_row: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            options.choice("decimal", self.decimal, DECIMALS)
        if self.date_order is not None:
            options.choice("date_order", self.date_order, DATE_ORDERS)
        if self.header_row is not None:
            options.whole("header_row", self.header_row, least=0)
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise SettingError(f"separator must be one character, or tab; got {self.separator!r}.")

    def check_applies(self, kinds: Collection[str | None]) -> None:
        """Refuse an option that would do nothing to any of the files at hand."""
        for name, suited in _APPLIES_TO.items():
            if getattr(self, name) is not None and suited.isdisjoint(kinds):
                raise SettingError(f"{name} has no effect on {' or '.join(map(str, kinds))} files.")
