"""CSV in which a spreadsheet reads text as text."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext

from diarize.batch.staging import Staging
from diarize.evaluation.tables import csv_cell
from diarize.files import PathLike

_QUOTED = re.compile(r'"[^"]*"')


def write_csv(
    path: PathLike,
    columns: Sequence[str],
    rows: Iterable[Mapping[str, object]],
    staging: Staging | None = None,
) -> None:
    """Write all rows or none. A missing value or None is an empty cell; numbers stay numbers.

    With a `staging`, the table takes its place only with the other outputs in that.
    """
    own = staging or Staging(path)
    with nullcontext() if staging else own.committing(), own.open(path, is_table=True) as file:
        # Excel takes a file for UTF-8 only by its byte order mark.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
        writer.writerow(map(csv_cell, columns))
        writer.writerows([csv_cell(row.get(column)) for column in columns] for row in rows)


def is_table(path: PathLike, headers: Iterable[Sequence[str]]) -> bool:
    """Whether `write_csv` wrote the file with one of these headers, and no column was added."""
    first_lines = {"\ufeff" + ",".join(header) + "\r\n": len(header) for header in headers}
    with open(path, encoding="utf-8", newline="") as file:
        width = first_lines.get(file.readline(max(map(len, first_lines))))
        # The csv module refuses long cells, and ours hold no line breaks.
        return bool(width) and all(_QUOTED.sub("", line).count(",") + 1 == width for line in file)
