"""Reading a file or a folder piece by piece, so that it need not fit in memory."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from strate.data.tables.cells import Cells, with_texts
from strate.data.tables.files.database import database
from strate.data.tables.files.dialect import Dialect
from strate.data.tables.files.excel import read_excel
from strate.data.tables.files.finding import kind_of, partition_of, table_files
from strate.data.tables.files.parquet import read_parquet
from strate.data.tables.files.piece import Piece
from strate.data.tables.files.text import read_text
from strate.data.tables.joining import bulk, join_columns, length
from strate.data.tables.limits import PIECE_BYTES
from strate.data.tables.names import Names, listed
from strate.data.tables.table import Table
from strate.engine.threads import thread_count
from strate.errors import DataError


class Reader:
    """A piece is a list of columns, of about `size` bytes. Its ends depend on the data alone."""

    #: The first piece read. The others are made to have its columns.
    first: Piece

    def __init__(
        self, path: Path, dialect: Dialect, verbatim: Collection[str] = (), size: int = PIECE_BYTES
    ) -> None:
        self.path, self.files = path, table_files(path)
        self.kind, self.size = kind_of(self.files[0]), size
        self._dialect, self._verbatim, self._threads = dialect, verbatim, thread_count(None)
        self.notes: list[str] = []

    def pieces(self) -> Iterator[list[Cells]]:
        """Small files are joined into one piece. After the last, `notes` are those of all."""
        waiting: list[list[Cells]] = []
        n_bytes, n_rows, notes, counts = 0, 0, dict[str, None](), Counter[str]()
        for piece in self._aligned_pieces():
            notes |= dict.fromkeys(piece.notes)
            counts.update(piece.counts)
            self.notes = [*notes, *(note.format(n) for note, n in counts.items() if n)]
            if count := length(piece.columns):
                waiting.append(list(piece.columns))
                n_bytes, n_rows = n_bytes + bulk(piece.columns), n_rows + count
            if 2 * n_bytes >= self.size:
                yield join_columns(self.first.names, waiting)
                waiting, n_bytes = [], 0
        if not n_rows:
            raise DataError(f"{self.path.name} has column names, but no rows.")
        if waiting:
            yield join_columns(self.first.names, waiting)

    def joined(self, pieces: list[list[Cells]]) -> Table:
        """The table of all the pieces, which are emptied."""
        return self.table(join_columns(self.first.names, pieces))

    def table(self, columns: Sequence[Cells]) -> Table:
        """The table of columns that speak for the whole file."""
        names, unnamed, notes = self.first.names, self.first.unnamed, self.notes
        if len(self.files) > 1:
            shown = listed(str(file.relative_to(self.path)) for file in self.files[:3])
            more = ", ..." * (len(self.files) > 3)
            notes = [f"Read {len(self.files):,} files as one table: {shown}{more}.", *notes]
        wanted = [p for p, name in enumerate(names) if name not in unnamed or _in_use(columns[p])]
        return Table(names, columns, self.first.notation(columns), notes=notes).select(wanted)

    def _aligned_pieces(self) -> Iterator[Piece]:
        with self._opened() as read:
            for file in self.files:
                for piece in read(file):
                    piece = _with_partition(piece, partition_of(file, self.path))
                    if not hasattr(self, "first"):
                        self.first = piece._replace(columns=[])
                    yield piece._replace(columns=self._aligned(piece, file))

    @contextmanager
    def _opened(self) -> Iterator[Callable[[Path], Iterable[Piece]]]:
        """What reads one file of this kind."""
        dialect, size = self._dialect, self.size
        if self.kind == "Excel":
            yield lambda file: [read_excel(file, dialect)]
            return
        with database(self._threads) as opened:
            if self.kind == "text":
                yield lambda file: read_text(file, dialect, self._verbatim, size, opened)
            else:
                yield lambda file: read_parquet(file, dialect, size, opened)

    def _aligned(self, piece: Piece, file: Path) -> Sequence[Cells]:
        names = self.first.names
        if piece.names == names:
            return piece.columns
        places = list(map(Names(piece.names).find, names))
        lacking = [x for x, place in zip(names, places, strict=True) if place is None]
        lacking = [name for name in lacking if name not in self.first.unnamed]
        spare = sorted(set(range(len(piece.names))).difference(places))
        spare = [
            p for p in spare if piece.names[p] not in piece.unnamed or _in_use(piece.columns[p])
        ]
        if lacking or spare:
            how = (
                f"lacks {listed(lacking)}"
                if lacking
                else f"adds {listed(piece.names[p] for p in spare)}"
            )
            raise DataError(
                f"The files of {self.path} must have the same columns, but beside "
                f"{self.files[0].name}, {file.relative_to(self.path)} {how}."
            )
        empty = Cells(np.full(length(piece.columns), np.nan))
        return [empty if place is None else piece.columns[place] for place in places]


def _in_use(cells: Cells) -> bool:
    return bool(cells.filled().any())


def _with_partition(piece: Piece, partition: dict[str, str]) -> Piece:
    added = {name: text for name, text in partition.items() if name not in piece.names}
    count = length(piece.columns)
    columns = (
        with_texts(np.full(count, np.nan), np.zeros(count, np.int32), [x]) for x in added.values()
    )
    return piece._replace(names=[*piece.names, *added], columns=[*piece.columns, *columns])
