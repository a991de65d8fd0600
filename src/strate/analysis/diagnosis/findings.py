"""What a diagnosis returns."""

from dataclasses import dataclass

from strate.display import Table


@dataclass(frozen=True)
class Finding:
    #: The kind of fault, such as "dead_units".
    code: str
    #: The evidence. Layers and epochs are counted from 1.
    message: str
    #: What to try. Its first sentence is the likeliest cure.
    advice: str

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.advice}"

    def _repr_html_(self) -> str:
        return Findings([self])._repr_html_()


class Findings(list[Finding]):
    """A plain list, which prints well."""

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "No findings."

    def _repr_html_(self) -> str:
        rows = [(each.code, each.message, each.advice) for each in self]
        return Table(("finding", "evidence", "advice"), rows).as_html() if rows else str(self)
