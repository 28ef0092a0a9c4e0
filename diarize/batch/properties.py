"""What a file says of its own author, dates and editing time, and of who revised it."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from diarize.report.wording import listed
from diarize.text.formats.common.package import local_name, parse_xml
from diarize.text.formats.signatures import true_suffix

_AUTHOR, _SAVED_BY, _CREATED, _SAVED = "Author", "Last saved by", "Created", "Last saved"
_EDITING, _REVISIONS, _PROGRAM = "Editing time", "Times saved", "Program"
_ORDER = (_AUTHOR, _SAVED_BY, _CREATED, _SAVED, _EDITING, _REVISIONS, _PROGRAM)
# For each format, its XML parts and the names of their elements.
_PARTS = {
    ".docx": {
        "docProps/core.xml": {
            "creator": _AUTHOR,
            "lastModifiedBy": _SAVED_BY,
            "created": _CREATED,
            "modified": _SAVED,
            "revision": _REVISIONS,
        },
        "docProps/app.xml": {"TotalTime": _EDITING, "Application": _PROGRAM},
    },
    ".odt": {
        "meta.xml": {
            "initial-creator": _AUTHOR,
            "creator": _SAVED_BY,
            "creation-date": _CREATED,
            "date": _SAVED,
            "editing-duration": _EDITING,
            "editing-cycles": _REVISIONS,
            "generator": _PROGRAM,
        }
    },
}
_PDF_KEYS = {"Author": _AUTHOR, "CreationDate": _CREATED, "ModDate": _SAVED, "Creator": _PROGRAM}
_DATE = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)T?(\d\d):?(\d\d)[\d:.]*(Z|[+-]\d\d[':]\d\d)?")
_DURATION = re.compile(r"P(?:(\d{1,6})D)?T?(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:[\d.]+S)?")
_MAX_PART_BYTES, _MAX_CHARACTERS, _MAX_NAMES = 1_000_000, 200, 10
_CHANGES, _COMMENTS = "Tracked changes by", "Comments by"
# Word names the maker in an attribute, and OpenDocument in a child. The last ones change a format.
_REVISIONS_BY_ELEMENT = {
    **dict.fromkeys(("comment", "annotation"), _COMMENTS),
    **dict.fromkeys(("change-info", "ins", "del", "moveFrom", "moveTo"), _CHANGES),
    **dict.fromkeys(("rPrChange", "pPrChange", "sectPrChange", "tblPrChange"), _CHANGES),
}
_TEXT_PART = re.compile(r"word/[^/]+\.xml|content\.xml")


def _in_package(data: bytes, parts: dict[str, dict[str, str]]) -> Iterator[tuple[str, str]]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        for part in parts.keys() & package.namelist():
            with package.open(part) as file:
                root = parse_xml(file.read(_MAX_PART_BYTES))
            for element in root.iter():
                if label := parts[part].get(local_name(element)):
                    yield label, element.text or ""


def _revisers(data: bytes) -> dict[str, str]:
    """Who made a package's tracked changes and its comments, each with how many."""
    found: dict[str, Counter[str]] = {_CHANGES: Counter(), _COMMENTS: Counter()}
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        for part in filter(_TEXT_PART.fullmatch, package.namelist()):
            root = parse_xml(package.read(part))
            for element in root.iter(*(f"{{*}}{name}" for name in _REVISIONS_BY_ELEMENT)):
                authors = (own for key, own in element.items() if str(key).endswith("}author"))
                name = str(next(authors, None) or element.findtext("{*}creator") or "").strip()
                label = _REVISIONS_BY_ELEMENT[local_name(element)]
                found[label][name[:_MAX_CHARACTERS] or "someone unnamed"] += 1
    return {
        label: listed([f"{name} ({size:,})" for name, size in names.most_common()], _MAX_NAMES)
        for label, names in found.items()
        if names
    }


def _in_pdf(data: bytes) -> Iterator[tuple[str, str]]:
    # Slow to load, and most classes have no PDF.
    from pdfminer.pdfdocument import PDFDocument
    from pdfminer.pdftypes import resolve1
    from pdfminer.utils import decode_text

    from diarize.text.formats.pdf.limits import BoundedParser

    # The latest revision comes first.
    for info in PDFDocument(BoundedParser(io.BytesIO(data))).info[:1]:
        for key, label in _PDF_KEYS.items():
            if isinstance(value := resolve1(info.get(key)), bytes):
                yield label, decode_text(value)


def _in_words(label: str, value: str) -> str:
    if label in (_CREATED, _SAVED) and (date := _DATE.match(value)):
        zone = f" UTC{date[6].strip('Z')}".replace("'", ":") if date[6] else ""
        return "{}-{}-{} {}:{}".format(*date.groups()) + zone
    if label == _EDITING and (duration := _DURATION.fullmatch(value)):
        days, hours, minutes = map(int, duration.groups("0"))
        value = str((days * 24 + hours) * 60 + minutes)
    return f"{value} min" if label == _EDITING and value.isdecimal() else value


def read_properties(data: bytes) -> dict[str, str]:
    """The properties of a readable Word, OpenDocument or PDF file, by label."""
    found: dict[str, str] = {}
    # Damaged properties must not cost a readable essay its check, whatever the libraries raise.
    with suppress(Exception):
        if (suffix := true_suffix(data)) == ".pdf":
            found.update(_in_pdf(data))
        elif suffix in _PARTS:
            found.update(_in_package(data, _PARTS[suffix]))
    values = {label: found.get(label, "").strip()[:_MAX_CHARACTERS] for label in _ORDER}
    found = {label: _in_words(label, value) for label, value in values.items() if value}
    with suppress(Exception):
        found |= _revisers(data) if true_suffix(data) in _PARTS else {}
    return found
