"""CSV in which a spreadsheet reads text as text."""

import codecs
import csv
from collections.abc import Iterable, Mapping, Sequence

from diarize.evaluation.tables import csv_cell
from diarize.files import PathLike, replacing


def write_csv(path: PathLike, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write all rows or none. A missing value or None is an empty cell; numbers stay numbers."""
    with replacing(path) as file:
        # Excel takes a file for UTF-8 only by its byte order mark.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
        writer.writerow(map(csv_cell, columns))
        writer.writerows([csv_cell(row.get(column)) for column in columns] for row in rows)
