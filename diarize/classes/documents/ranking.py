"""A batch's rows in order, kept on disk so that memory does not grow with them."""

import os
import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator

from diarize.classes.documents.rows import DocumentRow, Tally
from diarize.errors import InputError

_VARIABLE = "TMP" if os.name == "nt" else "TMPDIR"


class RankedRows:
    """Rows by `DocumentRow.rank`, and then by the position that comes with each."""

    def __init__(self, rows: Iterable[tuple[int, DocumentRow]]) -> None:
        self.tally: Tally = Counter()
        # A database without a name is a private temporary file.
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE rows (place, p_value, position, row);"
            "CREATE INDEX ranks ON rows (place, p_value, position);"
        )
        for position, row in rows:
            self.tally[row.verdicts] += 1
            values = *row.rank, position, pickle.dumps(row)
            try:
                self._database.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", values)
            except sqlite3.OperationalError as error:
                raise InputError(
                    f"cannot write a temporary file: {error}; set {_VARIABLE} to a folder with room"
                ) from error

    def __len__(self) -> int:
        return self.tally.total()

    def __iter__(self) -> Iterator[DocumentRow]:
        found = self._database.execute("SELECT row FROM rows ORDER BY place, p_value, position")
        return (pickle.loads(row) for (row,) in found)

    def close(self) -> None:
        self._database.close()
