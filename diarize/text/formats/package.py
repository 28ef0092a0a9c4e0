"""The zip of XML parts that Word and OpenDocument files both are."""

import io
import zipfile

from lxml import etree

from diarize.text.formats import limits

_CHUNK = 1 << 20


def check_package(data: bytes) -> None:
    """Refuse a package that is over a limit, before a library unpacks it into memory."""
    size = markup = 0
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        limits.check_unpacked(sum(member.file_size for member in package.infolist()))
        for member in package.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("no word processor compresses in this way")
            # The stated size may be false, and zipfile would stop counting there.
            member.file_size = limits.MAX_UNPACKED_BYTES + _CHUNK
            with package.open(member) as part:
                is_xml = b"<" in part.peek(4)[:4] and not member.filename.endswith(".svg")
                while chunk := part.read(_CHUNK):
                    size += len(chunk)
                    markup += limits.count_markup(chunk) if is_xml else 0
                    limits.check_unpacked(size)
    limits.check_markup(markup)


def parse_xml(data: bytes) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(data, parser)


def local_name(element: etree._Element) -> str:
    """The tag without its namespace; empty for an entity that was left unresolved."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
