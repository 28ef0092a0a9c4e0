"""Filling the HTML templates."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from diarize.files import PathLike
from diarize.printable import printable
from diarize.report import wording

_SIGNATURE = b'<meta name="generator" content="author-diarize">'
_HEAD_BYTES = 300


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("diarize.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=wording.percent, counted=wording.count)
    environment.globals["wording"] = wording
    return environment


def render(template: str, /, *, package: str = "diarize.report", **values: Any) -> str:
    """A self-contained page, from a template in `package`'s `templates` folder.

    Templates extend "base.html", which needs `title` and has the blocks `kind`, `content`,
    `footer` and `style`. Every value is escaped. The filters `percent` and `counted` are there.
    """
    return printable(_environment(package).get_template(template).render(values))


def is_report(path: PathLike) -> bool:
    """Whether the file is a page that `render` made."""
    try:
        with open(path, "rb") as file:
            return _SIGNATURE in file.read(_HEAD_BYTES)
    except OSError:
        return False
