"""Filling the HTML templates, and recognising the pages that come of it."""

import os
import re
from enum import Enum
from functools import cache
from html import escape, unescape
from typing import TYPE_CHECKING, Any, NamedTuple

from diarize.files import PathLike
from diarize.printable import printable

if TYPE_CHECKING:
    from jinja2 import Environment

INDEX_TITLE, INDEX_PAGE = "All documents", "index.html"
# The files that lie beside the index page of a class.
CLASS_CSV, CLASS_JSON, CLASS_XLSX = "class.csv", "class.json", "class.xlsx"

_SIGNATURE = '<meta name="generator" content="author-diarize">'
_SIGNED = re.compile(_SIGNATURE + r'(?:\n<meta name="source" content="(\w+) (\w+)">)?')
_TITLE = re.compile(r"<title>(?P<title>[^<]*) · (?P<kind>[^<]*)</title>")
_SIGNATURE_BYTES, _HEAD_BYTES = 300, 70_000


class PageKind(Enum):
    """The templates' blocks `kind`. Pages on users' disks are recognised by these words."""

    CHECK = "Style check"
    SEGMENTATION = "Who wrote which part"
    BREACHES = "Where the style changes"
    VERIFICATION = "Comparison with known writing"
    ATTRIBUTION = "Which of these people wrote it"
    ROLLING = "Who each stretch is most like"
    COLLECTION = "Shared writers"
    CLASS = "Class report"
    STUDENT = "Student in a class report"
    CASE_FILE = "Case file"
    # Its page says "Style check", under `INDEX_TITLE`.
    INDEX = "index"


class Source(NamedTuple):
    """Digests of the path and of the bytes of the file that a page was made from."""

    place: str
    content: str


class Head(NamedTuple):
    title: str
    kind: PageKind
    source: Source | None


@cache
def _environment(package: str) -> "Environment":
    # Slow to load, and a command that writes no page needs this module only to recognise pages.
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    from diarize.languages import language_name
    from diarize.report import marking, wording
    from diarize.report.common_words import common_words

    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("diarize.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=wording.percent,
        counted=wording.count,
        in_series=wording.in_series,
        language=language_name,
    )
    environment.globals.update(wording=wording, marking=marking, common_words=common_words)
    return environment


def render(template: str, /, *, package: str = "diarize.report", **values: Any) -> str:
    """A self-contained page, from a template in `package`'s `templates` folder.

    Templates extend "base.html", which needs `title` and has the blocks `kind`, `content`,
    `footer`, `style` and `script_policy`. Every value is escaped. There are the filters `percent`,
    `counted`, `in_series` and `language`.
    """
    return printable(_environment(package).get_template(template).render(values))


def notebook_frame(html: str) -> str:
    """A page for a notebook's cell, where its styles and anchors must not meet the notebook's."""
    # Without a base of its own, a link to "#passage-1" would load the notebook in the frame.
    inner = html.replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width:100%;height:36rem;border:1px solid #d5dae1;resize:vertical"
    return f'<iframe title="diarize" sandbox style="{style}" srcdoc="{escape(inner)}"></iframe>'


def with_source(page: str, source: Source | None) -> str:
    """The page with this record of its source, or with none."""
    record = f'\n<meta name="source" content="{" ".join(source)}">' if source else ""
    return _SIGNED.sub(_SIGNATURE + record, page, count=1)


def read_head(path: PathLike) -> Head | None:
    """What a page that `render` made says of itself. None for any other file."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            start = file.read(_SIGNATURE_BYTES)
            if _SIGNATURE.encode() not in start:
                return None
            head = (start + file.read(_HEAD_BYTES)).decode(errors="replace")
        named, signed = _TITLE.search(head), _SIGNED.search(head)
        if not named or not signed:
            return None
        title, kind = unescape(named["title"]), PageKind(named["kind"])
    except (OSError, ValueError):
        return None
    source = Source(*signed.groups()) if signed[1] else None
    is_index = kind is PageKind.CHECK and title == INDEX_TITLE and not source
    return Head(title, PageKind.INDEX if is_index else kind, source)


def is_report_file(path: str) -> bool:
    """Whether the file is one of our pages, or a table beside the index page of a class."""
    folder, name = os.path.split(path)
    if name not in (CLASS_CSV, CLASS_JSON, CLASS_XLSX):
        return read_head(path) is not None
    head = read_head(os.path.join(folder, INDEX_PAGE))
    return head is not None and head.kind is PageKind.CLASS
