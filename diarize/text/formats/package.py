"""The zip of XML parts that Word and OpenDocument files both are."""

import io
import zipfile

from lxml import etree

from diarize.errors import InputError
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
                chunk = part.read(_CHUNK)
                is_xml = b"<" in chunk[:4] and not member.filename.endswith(".svg")
                while chunk:
                    size += len(chunk)
                    markup += limits.count_markup(chunk) if is_xml else 0
                    limits.check_unpacked(size)
                    chunk = part.read(_CHUNK)
    limits.check_markup(markup)


def parse_xml(data: bytes) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "text node" in error.msg.lower():
            raise InputError("a paragraph is over the limit of 10 MB; split it") from error
        raise


def local_name(element: etree._Element) -> str:
    """The tag without its namespace; empty for an entity that was left unresolved."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
