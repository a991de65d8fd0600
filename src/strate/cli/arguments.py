"""Arguments that several subcommands take."""

from itertools import combinations
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from strate.errors import SettingError

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A table (CSV, Parquet, Excel), an .npz, a folder of IDX files, "
        "or digits, xor, mnist, fashion-mnist.",
    ),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A saved model.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Write a page with findings and plots here.")
]
Threads = Annotated[int | None, Option(min=1, help="Cores to use. By default, all.")]
PartName = Annotated[
    str | None,
    Option("--part", help="train or test. By default test, if DATA has that part."),
]


def check_outputs(
    out: Path | None,
    report: Path | None,
    *inputs: str | Path | None,
    checkpoint: Path | None = None,
) -> None:
    outputs = {"--out": out, "--report": report, "--checkpoint": checkpoint}
    given = {flag: path for flag, path in outputs.items() if path}
    for flag, path in given.items():
        check_out(path, *inputs, flag=flag)
    for (flag, path), (other_flag, other) in combinations(given.items(), 2):
        if path.resolve() == other.resolve():
            raise SettingError(f"{flag} and {other_flag} are both {path}. Give each its own name.")


def check_out(out: Path | None, *inputs: str | Path | None, flag: str = "--out") -> None:
    """Refuse an output file that cannot be written, or that would replace an input."""
    from strate.atomic import check_writable
    from strate.data.idx import find_files

    if out is None:
        return
    check_writable(out)
    for path in (Path(each).expanduser() for each in inputs if each):
        files = find_files(path).values() if path.is_dir() else [path]
        if out.exists() and any(file.exists() and out.samefile(file) for file in files):
            raise SettingError(f"{flag} {out} would overwrite an input. Choose another name.")
