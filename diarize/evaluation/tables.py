"""Tables as Markdown, CSV and LaTeX. Whatever a cell holds stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from diarize.printable import one_line

_MARKDOWN = re.compile(r"[\\`*|<>\[\]&~$]|(?<![^\W_])_|_(?![^\W_])")
# A spreadsheet runs such a cell, and where lists take semicolons it starts a cell after one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])')
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
    }
)


class Best(str):
    """A cell to set in bold."""


@dataclass(frozen=True)
class Grid:
    """A header and rows of text. The first column is a label, and the others are figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def to_markdown(self, notes: Sequence[str] = ()) -> str:
        table = [
            [f"**{markdown(cell)}**" if isinstance(cell, Best) else markdown(cell) for cell in row]
            for row in (self.header, *self.rows)
        ]
        first, *widths = (max(3, *map(len, column)) for column in zip(*table, strict=True))
        table.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
        body = "".join(
            f"| {' | '.join([label.ljust(first), *map(str.rjust, figures, widths)])} |\n"
            for label, *figures in table
        )
        listed = "".join(f"- {markdown(note)}\n" for note in notes)
        return f"{body}\n{listed}" if notes else body

    def to_latex(self, notes: Sequence[str] = ()) -> str:
        """A `tabular` that needs the package booktabs, and the notes in small print."""
        header, *rows = (
            " & ".join(rf"\textbf{{{latex(c)}}}" if isinstance(c, Best) else latex(c) for c in row)
            + r" \\"
            for row in (self.header, *self.rows)
        )
        begin = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        lines = [begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        lines += [rf"\par{{\footnotesize\raggedright\noindent {latex(n)}\par}}" for n in notes]
        return "\n".join(lines) + "\n"


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
    return buffer.getvalue()


def csv_cell(value: object) -> object:
    return _FORMULA.sub("'", one_line(value)) if isinstance(value, str) else value
