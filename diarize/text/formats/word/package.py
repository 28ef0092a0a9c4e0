"""The parts of a Word document, and how they refer to each other.

python-docx loads every part that is referred to, and so fails on a missing picture.
"""

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote

from lxml.etree import _Element

from diarize.text.formats.common.package import parse_xml

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
# Strict Open XML has the same elements under other names.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R[1:-1].encode(),
}


class _Link(NamedTuple):
    kind: str
    target: str


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._names = {unquote(name).lower(): name for name in self._zip.namelist()}
        main = next(link for link in self._links("").values() if link.kind == "officeDocument")
        self._related = self._links(main.target)
        self.document = self._xml(main.target)

    def children(self, kind: str) -> list[_Element]:
        """The top elements of the document's part of a kind, such as "styles"."""
        targets = [link.target for link in self._related.values() if link.kind == kind]
        return list(self._xml(targets[0])) if targets else []

    def part(self, identifier: str) -> tuple[str, bytes] | None:
        """The name and content of a part that the document refers to, if it is there."""
        link = self._related.get(identifier)
        return (link.target, self._zip.read(self._names[link.target])) if link else None

    def _xml(self, name: str) -> _Element:
        data = self._zip.read(self._names[name])
        for strict, usual in _STRICT.items():
            data = data.replace(strict, usual)
        return parse_xml(data)

    def _links(self, source: str) -> dict[str, _Link]:
        folder, name = posixpath.split(source)
        index = posixpath.join(folder, "_rels", name + ".rels")
        links = {}
        for item in self._xml(index) if index in self._names else ():
            path = posixpath.join("/", folder, unquote(item.get("Target", "")).replace("\\", "/"))
            target = posixpath.normpath(path).lstrip("/").lower()
            if target in self._names and item.get("TargetMode") != "External":
                links[item.get("Id")] = _Link(item.get("Type", "").rpartition("/")[2], target)
        return links


def value(element: _Element | None, child: str) -> str | None:
    """The `w:val` of a child of `element`, if both exist."""
    found = None if element is None else element.find(W + child)
    return None if found is None else found.get(W + "val")
