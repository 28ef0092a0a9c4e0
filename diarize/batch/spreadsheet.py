"""CSV in which a spreadsheet reads text as text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from diarize.evaluation.tables import csv_cell
from diarize.files import PathLike, write_whole


def write_csv(path: PathLike, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write all rows or none. A missing value or None is an empty cell; numbers stay numbers."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(csv_cell, columns))
    writer.writerows([csv_cell(row.get(column)) for column in columns] for row in rows)
    # Excel takes a file for UTF-8 only by this mark.
    write_whole(path, "\ufeff" + table.getvalue())
