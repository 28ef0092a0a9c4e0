"""CSV in which a spreadsheet reads text as text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from diarize.files import PathLike, write_whole
from diarize.printable import one_line

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])')


def _cell(value: object) -> object:
    return _FORMULA.sub("'", one_line(value)) if isinstance(value, str) else value


def write_csv(path: PathLike, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write all rows or none. A missing value or None is an empty cell; numbers stay numbers."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    # Excel takes a file for UTF-8 only by this mark.
    write_whole(path, "\ufeff" + table.getvalue())
