"""One HTML file that needs no other: no script, no font and no picture to fetch."""

import base64
import io
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from strate.atomic import PathLike, replacing
from strate.display import Table, printable
from strate.reports.style import COLOURS

Tone = Literal["good", "warning", "bad"]


class Page:
    """Blocks, in the order in which they are added. All text is escaped."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def text(self, text: str) -> None:
        """Prose. An empty line starts a new paragraph."""
        for paragraph in text.strip().split("\n\n"):
            self._add("paragraph", text=paragraph)

    def code(self, source: str) -> None:
        self._add("code", text=source.strip("\n"))

    def link(self, title: str, address: str, text: str = "") -> None:
        """A line that leads to another file; `address` is its path from this one."""
        self._add("link", title=title, address=printable(address), text=text)

    def notice(self, title: str, *paragraphs: str, tone: Tone = "good") -> None:
        """A box that stands out, such as a verdict."""
        self._add("notice", title=title, paragraphs=paragraphs, tone=tone)

    def facts(self, facts: Mapping[str, str]) -> None:
        self._add("facts", facts=facts)

    def table(self, table: Table) -> None:
        self._add("table", table=table)

    def plot(self, caption: str, *, wide: bool = False) -> Axes:
        """Axes to draw on until the page is saved. Plots stand two abreast, unless `wide`."""
        figure = Figure((9.6 if wide else 4.8, 3.6), layout="constrained")
        if not self._blocks or self._blocks[-1]["kind"] != "plots":
            self._add("plots", plots=[])
        self._blocks[-1]["plots"].append({"figure": figure, "caption": caption, "wide": wide})
        ax = figure.add_subplot()
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
        return ax

    def html(self) -> str:
        templates = Environment(
            loader=PackageLoader("strate.reports"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
        )
        templates.filters["address"] = _address
        template = templates.get_template("page.html")
        return printable(
            template.render(title=self.title, subtitle=self.subtitle, blocks=self._blocks)
        )

    def save(self, path: PathLike) -> None:
        """If this fails, an earlier file at `path` is left whole."""
        content = self.html().encode()
        with replacing(path) as file:
            file.write(content)

    def _add(self, kind: str, **content: Any) -> None:
        self._blocks.append({"kind": kind, **content})


def _address(figure: Figure) -> str:
    """The figure as an address that holds it. The browser draws the text, in any script."""
    file = io.BytesIO()
    same_every_time = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "strate"})
    with same_every_time, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(file, format="svg", dpi=200, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"
