"""Recognising a file's format from its content."""

import io
import re
import zipfile

from diarize.errors import InputError

SAVE_AS = "open it and save or export it as .docx or .pdf"
ENCRYPTED = "the file is encrypted; open it with its password and save a copy without one"
_IMAGE = "this is an image, with no text to read; ask for the original file, or run OCR on it"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IMAGE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|\x00...ftyphei")
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])", re.IGNORECASE
)
_RTF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
# Past the comments, a whole document or a chapter of one.
_LATEX_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s++|%[^\r\n]*+)*+\\(?:documentclass|documentstyle|usepackage|title"
    rb"|RequirePackage|PassOptionsToPackage|DocumentMetadata|newcommand|input|chapter"
    rb"|(?:sub)?section|begin(?=\{(?:document|abstract|filecontents))|pdfoutput)\*?\s*[\[{=]"
)
_LATEX_COMMAND = re.compile(
    rb"\\(?:documentclass|usepackage|(?:sub)?section|emph|text(?:bf|it)|footnote|(?:paren|auto)?cite)"
    rb"[pt*]?[\[{]"
)
_FEWEST_COMMANDS = 3
_ODT_TYPE = b"application/vnd.oasis.opendocument.text"
_LONGEST_INDEX = 1 << 20


def true_suffix(data: bytes) -> str | None:
    """The suffix of the content's format, or None if unknown. Refuses unsupported formats."""
    if data.startswith(b"PK\x03\x04"):
        return _package_suffix(data)
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError(ENCRYPTED)
        raise InputError(f"old Office files such as .doc are not supported; {SAVE_AS}")
    if _RTF_START.match(data):
        return ".rtf"
    if _IMAGE_START.match(data):
        raise InputError(_IMAGE)
    if _PDF_START.match(data):
        return ".pdf"
    if _LATEX_START.match(data):
        return ".tex"
    return ".html" if _HTML_START.match(data) else None


def has_latex_commands(data: bytes) -> bool:
    """Whether plain text is LaTeX. Not for other formats, which may quote such commands."""
    return b"\\" in data and len(_LATEX_COMMAND.findall(data)) >= _FEWEST_COMMANDS


def _package_suffix(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        names = set(package.namelist())

        def holds(name: str, part: bytes) -> bool:
            if name not in names or package.getinfo(name).compress_type > zipfile.ZIP_DEFLATED:
                return False
            with package.open(name) as member:
                return part in member.read(_LONGEST_INDEX)

        if any(member.flag_bits & 1 for member in package.infolist()):
            raise InputError(ENCRYPTED)
        if holds("META-INF/manifest.xml", b":encryption-data"):
            raise InputError(ENCRYPTED)
        if holds("mimetype", _ODT_TYPE):
            return ".odt"
        if any(name.startswith("word/") for name in names):
            return ".docx"
    if any(name.endswith((".iwa", "Index.zip")) for name in names):
        raise InputError(f"Apple's Pages files are not supported; {SAVE_AS}")
    if names & {"mimetype", "[Content_Types].xml"}:
        raise InputError(f"spreadsheets, slides and e-books are not supported; {SAVE_AS}")
    raise InputError("this is a zip archive and no document; unpack it first")
