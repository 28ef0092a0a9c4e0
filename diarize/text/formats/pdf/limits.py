"""Checking a PDF against the limits before pdfminer, which has none, unpacks or draws it."""

import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pdfminer import pdftypes
from pdfminer.lzw import LZWDecoder
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, dict_value, resolve1, stream_value
from pdfminer.psparser import literal_name

from diarize.text.formats.limits import check_characters, check_unpacked

_CHUNK = 1 << 20
_LITERAL_STRING = re.compile(rb"\(((?:[^()\\]++|\\.)*+)\)", re.DOTALL)
_HEX_STRING = re.compile(rb"<([0-9A-Fa-f\s]*+)>")
_ESCAPE = re.compile(rb"\\(?:[0-7]{1,3}|.)", re.DOTALL)
_FORM_CALL = re.compile(rb"/([^\s/]++)\s++Do\b")
# Starting on a page or a form takes as long as drawing this many bytes.
_OVERHEAD = 200


def _unpacked_sizes(data: bytes, method: object) -> Iterator[int]:
    if method in pdftypes.LITERALS_FLATE_DECODE:
        inflater = zlib.decompressobj()
        for start in range(0, len(data), _CHUNK // 100):
            if not inflater.eof:
                yield len(inflater.decompress(data[start : start + _CHUNK // 100]))
    elif method in pdftypes.LITERALS_LZW_DECODE:
        yield from map(len, LZWDecoder(io.BytesIO(data)).run())
    elif method in pdftypes.LITERALS_RUNLENGTH_DECODE:
        position = 0
        while position < len(data) and (code := data[position]) != 128:
            yield code + 1 if code < 128 else 257 - code
            position += code + 2 if code < 128 else 2
    elif method in pdftypes.LITERALS_CCITTFAX_DECODE:
        raise ValueError("an image where text belongs")


class BoundedParser(PDFParser):
    """A parser whose streams count their unpacked bytes. Pictures are never unpacked."""

    unpacked = 0

    def push(self, *entries: Any) -> None:
        for position, item in entries:
            bounded = _BoundedStream(item, self) if isinstance(item, PDFStream) else item
            super().push((position, bounded))


class _BoundedStream(PDFStream):
    def __init__(self, stream: PDFStream, parser: BoundedParser) -> None:
        super().__init__(stream.attrs, stream.rawdata or b"", stream.decipher)
        self._parser = parser

    def decode(self) -> None:
        data = self.rawdata or b""
        if self.decipher:
            data = self.decipher(self.objid or 0, self.genno or 0, data, self.attrs)
        for method, parameters in self.get_filters():
            for size in _unpacked_sizes(data, method):
                self._parser.unpacked += size
                check_unpacked(self._parser.unpacked)
            data = PDFStream({"Filter": [method], "DecodeParms": [parameters]}, data).get_data()
        self.data, self.rawdata = data, None


class _Cost(NamedTuple):
    size: int = 0
    characters: int = 0

    def plus(self, other: "_Cost", times: int = 1) -> "_Cost":
        total = _Cost(self.size + times * other.size, self.characters + times * other.characters)
        check_unpacked(total.size)
        check_characters(total.characters)
        return total


def _subtype(item: object) -> str:
    attributes = item.attrs if isinstance(item, PDFStream) else dict_value(item)
    return literal_name(resolve1(attributes.get("Subtype", "")))


def _characters(content: bytes, resources: dict[str, Any]) -> int:
    """A low estimate of the characters drawn: a composite font takes two bytes for each."""
    fonts = dict_value(resources.get("Font", {})).values()
    width = 2 if any(_subtype(font) == "Type0" for font in fonts) else 1
    size = 0
    for match in _LITERAL_STRING.finditer(content):
        check_characters((size + len(match[1]) // 4) // width)
        size += len(_ESCAPE.sub(b" ", match[1]))
    for match in _HEX_STRING.finditer(content):
        size += len(match[1]) // 2
        check_characters(size // width)
    return size // width


def _cost(stream: PDFStream, resources: dict[str, Any], known: dict[int | None, _Cost]) -> _Cost:
    if stream.objid not in known:
        known[stream.objid] = _Cost()  # pdfminer does not let a form draw itself
        content = stream.get_data()
        cost = _Cost(len(content) + _OVERHEAD, _characters(content, resources))
        objects = dict_value(resources.get("XObject", {}))
        calls = Counter(match[1].decode("latin-1") for match in _FORM_CALL.finditer(content))
        for name, times in calls.items():
            form = resolve1(objects.get(name))
            if isinstance(form, PDFStream) and _subtype(form) == "Form":
                own_resources = dict_value(form.get("Resources", {})) or resources
                cost = cost.plus(_cost(form, own_resources, known), times)
        known[stream.objid] = cost
    return known[stream.objid]


def check_pages(pages: Iterable[PDFPage]) -> None:
    """Raise `InputError` if the pages are over a limit. A stream counts each time it is drawn."""
    total = _Cost()
    known: dict[int | None, _Cost] = {}
    for page in pages:
        for stream in page.contents:
            total = total.plus(_cost(stream_value(stream), dict_value(page.resources), known))
