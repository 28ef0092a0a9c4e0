"""The zip of XML parts in which Word and OpenDocument files are stored."""

import io
import zipfile
from dataclasses import dataclass

from lxml import etree

from diarize.errors import InputError
from diarize.text.formats import limits

_CHUNK = 1 << 20


@dataclass
class Budget:
    """The bytes and the tags that a document and its embedded documents have unpacked to."""

    size: int = 0
    markup: int = 0

    def spend(self, data: bytes, is_markup: bool) -> None:
        self.size += len(data)
        self.markup += limits.count_markup(data) if is_markup else 0
        limits.check_unpacked(self.size)
        limits.check_markup(self.markup)


def check_package(data: bytes, budget: Budget) -> None:
    """Refuse a package that is over a limit, before it is unpacked into memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        limits.check_unpacked(sum(member.file_size for member in package.infolist()))
        for member in package.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("no word processor compresses in this way")
            # The stated size may be false, and zipfile would stop counting there.
            member.file_size = limits.MAX_UNPACKED_BYTES + _CHUNK
            with package.open(member) as part:
                chunk = part.read(_CHUNK)
                is_xml = b"<" in chunk[:4] and not member.filename.endswith(".svg")
                while chunk:
                    budget.spend(chunk, is_xml)
                    chunk = part.read(_CHUNK)


def parse_xml(data: bytes) -> etree._Element:
    """Parse XML without resolving entities or using the network."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "text node" in error.msg.lower():
            raise InputError("a paragraph is over the limit of 10 MB; split it") from error
        if "excessive depth" in error.msg.lower():
            raise InputError(limits.TOO_DEEP) from error
        raise


def local_name(element: etree._Element) -> str:
    """The tag without its namespace; empty for an entity that was left unresolved."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
