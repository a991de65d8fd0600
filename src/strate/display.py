"""Tables of text, for a terminal, a notebook or a page."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple


class Table(NamedTuple):
    """Cells are text, and stay text in HTML. Columns of numbers are aligned to the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    #: The index of a row to show in bold.
    stressed: int | None = None

    def as_text(self) -> str:
        rows = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.rjust if numeric else str.ljust for numeric in self._numeric()]
        lines = [
            "  ".join(pad(cell, width) for cell, pad, width in zip(row, pads, widths, strict=True))
            for row in rows
        ]
        return "\n".join([self.caption] * bool(self.caption) + [f"  {x}".rstrip() for x in lines])

    def as_html(self) -> str:
        sides = ["right" if numeric else "left" for numeric in self._numeric()]

        def line(tag: str, row: Sequence[str], bold: bool) -> str:
            cells = (
                f'<{tag} style="text-align:{side}">{escape(printable(cell))}</{tag}>'
                for cell, side in zip(row, sides, strict=True)
            )
            return ('<tr style="font-weight:bold">' if bold else "<tr>") + "".join(cells) + "</tr>"

        caption = f'<caption style="caption-side:top;text-align:left">{escape(self.caption)}'
        body = "".join(line("td", row, at == self.stressed) for at, row in enumerate(self.rows))
        return (
            f"<table>{f'{caption}</caption>' * bool(self.caption)}"
            f"<thead>{line('th', self.header, False)}</thead><tbody>{body}</tbody></table>"
        )

    def _numeric(self) -> list[bool]:
        columns = [[row[at] for row in self.rows] for at in range(len(self.header))]
        return [any(map(_is_number, column)) for column in columns]


def shown(value: Any) -> str:
    """A value as people read it: four digits of a float, and the name of a function."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    return str(getattr(value, "__name__", value))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    # Labels and file names come from outside, and must not steer a terminal or break a picture.
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "").replace("−", "-").removesuffix("%"))
    except ValueError:
        return False
    return True
