"""Reading a file of any supported format."""

import os
from importlib import import_module
from pathlib import PurePath

from diarize.errors import InputError
from diarize.text.formats.limits import MAX_BYTES, TOO_DEEP, check_size
from diarize.text.formats.signatures import SAVE_AS, has_latex_commands, true_suffix
from diarize.text.source import SourceText

__all__ = ["MAX_BYTES", "SUFFIXES", "load_bytes", "read", "read_bytes"]

# Modules of `formats`, imported on first use because their libraries are slow to load.
_FORMATS = {
    ".txt": "plain",
    ".md": "markdown",
    ".markdown": "markdown",
    ".docx": "word",
    ".odt": "opendocument",
    ".pdf": "pdf.reader",
    ".html": "html",
    ".htm": "html",
    ".rtf": "rtf",
    ".tex": "latex.reader",
}
SUFFIXES = tuple(_FORMATS)
_IF_PLAIN = "or make it end in .txt if it is plain text"
_DAMAGED = "the file is damaged or incomplete; open it and save it again, or ask for a new copy"


def read(path: str | os.PathLike[str]) -> SourceText:
    """Read the text of a .txt, .md, .docx, .odt, .rtf, .pdf, .html or .tex file.

    The format is recognised from the content where possible, and otherwise from the suffix. A
    name without a suffix is plain text. Text that a reader cannot see is left out, with a note.

    Args:
        path: The file, of at most 100 MB and 10,000,000 characters.

    Returns:
        A `str` that also has the attributes `marked`, `page_starts` and `notes`. Pass it
        unchanged to `segment` and the other calls, which then skip its headings, tables and notes.

    Raises:
        InputError: The file is missing, empty, scanned, encrypted, damaged, of another format or
            over a limit. The message names the file and the cause.

    Examples:
        >>> text = diarize.read("tests/ordinary_files/control_honest.pdf")
        >>> isinstance(text, str), text.page_starts[0], text.notes
        (True, 0, ())
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"the path must be a string or a Path, not {type(path).__name__}")
    name = os.fsdecode(path)
    return read_bytes(load_bytes(name), name)


def load_bytes(name: str) -> bytes:
    """A file's content, or just enough of it to show that it is over the limit."""
    try:
        with open(name, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name[:300]}: cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{name[:300]!r} is not a file name") from error


def read_bytes(data: bytes, name: str) -> SourceText:
    """Like `read`, for the content `data` of a file called `name`."""
    try:
        return _parse(data, PurePath(name))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__
    except ImportError:
        raise
    except RecursionError as error:
        raise InputError(f"{name}: {TOO_DEEP}") from error
    except MemoryError as error:
        raise InputError(f"{name}: too little memory to read it; split it into parts") from error
    except Exception as error:
        # The format libraries raise many kinds of exception on a damaged file.
        raise InputError(f"{name}: {_DAMAGED}") from error


def _parse(data: bytes, name: PurePath) -> SourceText:
    check_size(len(data))
    if not data:
        raise InputError("the file is empty; ask for a new copy")
    actual = true_suffix(data)
    suffix = actual or name.suffix.lower() or ".txt"
    if suffix == ".txt" and has_latex_commands(data):
        suffix = ".tex"
    if suffix not in _FORMATS:
        raise InputError(f"{suffix} files are not supported; {SAVE_AS}, {_IF_PLAIN}")
    if not actual and name.name.startswith("~$"):
        raise InputError("this is the lock file of a document that is open in Word; leave it out")
    # A PDF may have some other bytes before its signature.
    if not actual and suffix in (".docx", ".odt", ".rtf", ".pdf") and b"%PDF-" not in data[:1024]:
        raise InputError(
            f"this is no {suffix} file, or a damaged one; ask for a new copy, {_IF_PLAIN}"
        )
    text: SourceText = import_module(f"diarize.text.formats.{_FORMATS[suffix]}").parse(data)
    if not text and text.notes:
        raise InputError(f"the file holds no text to judge. {' '.join(text.notes)}")
    if not text or text.isspace():
        raise InputError("the file holds no text; if it shows pictures of text, run OCR on it")
    return text
