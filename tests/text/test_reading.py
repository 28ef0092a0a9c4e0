"""Plain text, and what holds for files of every format."""

import pickle
import random
import subprocess
import sys

import pytest

from diarize.errors import InputError
from diarize.text.reading import MAX_BYTES, SUFFIXES, read, read_bytes

DUTCH = "De financiële crisis trof óók de cafés in België.\r\nEén op de drie ‘sloot’.\r\n" * 3
GREEK = "Στα μικρά νησιά το νερό ήταν πάντοτε λιγοστό.\nΆλλοτε το μετρούσαν με προσοχή.\n" * 3
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((DUTCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *((GREEK, name) for name in ("utf-8", "utf-32", "cp1253", "iso-8859-7")),
        ("Plain words. " * 30_000 + "Café.", "utf-8"),
    ],
    ids=lambda value: value[:10],
)
def test_plain_text_keeps_its_line_ends_and_loses_its_byte_order_mark(tmp_path, text, encoding):
    path = tmp_path / "ESSAY.TXT"
    path.write_bytes(text.encode(encoding))
    assert read(path) == read(str(path)) == text


def test_a_name_without_a_suffix_is_plain_text():
    assert read_bytes(b"# Not *markup*", "drafts.d/essay") == "# Not *markup*"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \r\n", "holds no text"),
        ("a.md", b"<!-- later -->", "holds no text"),
        ("a.txt", random.Random(0).randbytes(3000), "not a text file"),
        ("a.html", bytes(3000), "not a text file"),
        ("a.doc", OLE, r"\.doc are not supported.*\.docx"),
        ("a.docx", OLE, r"\.doc are not supported"),
        ("a.docx", OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted.*password"),
        ("a.wpd", b"Words", r"\.wpd files are not supported"),
        ("a.txt", GREEK.encode() + b"\x92 ", "encoding is unclear"),
        ("a.txt", DUTCH.encode() + b"\x92 ", "encoding is unclear"),
        ("a.md", "It isn’t “far”. ".encode("utf-8-sig") + b"Caf\xe9 ", "encoding is unclear"),
        ("a.md", b"Words.\n\n" * 500_001, "1,000,000 lines"),
        ("a.md", b"- Words\n" * 600_000, "1,000,000 lines"),
        ("a.md", b"Start\n\n" + b"> " * 5000 + b"Words", "nested too deeply"),
        ("a.md", b"Start\n\n" + b"- " * 5000 + b"Words", "nested too deeply"),
        ("a.pdf", b"\x89PNG\r\n", "image.*OCR"),
        ("a.pdf", b"Words", r"no \.pdf file"),
        ("~$a.docx", b"\x05Owner", "lock file"),
        ("a.txt", b"word " * 2_000_000 + b"s", "10,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(name, data, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_bytes(data, name)
    assert str(caught.value).startswith(f"{name}: ")


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    path = tmp_path / "a.pdf"
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="100 MB"):
        read(path)


def test_paths_that_lead_to_no_file(tmp_path):
    for path in (tmp_path / "missing.txt", tmp_path, "a\0b", "An essay. " * 999, None, 0):
        with pytest.raises(InputError, match=r"cannot be read|not a file name|must be a string"):
            read(path)


def test_marks_and_notes_survive_the_trip_to_a_worker_process():
    text = pickle.loads(pickle.dumps(read_bytes(b"# Title\n\nWords.<b hidden>x</b>", "a.md")))
    assert text.marked == ((0, 5, "heading"),)
    assert "hidden text" in text.notes[0]


def test_format_libraries_load_only_when_needed():
    assert {".txt", ".md", ".docx", ".odt", ".pdf", ".html"} <= set(SUFFIXES)
    script = (
        "import sys; from diarize.text.reading import read_bytes; read_bytes(b'Words', 'a.txt');"
        "print({'pylatexenc', 'pdfminer', 'lxml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
