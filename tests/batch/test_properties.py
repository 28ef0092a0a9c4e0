import io
import zipfile
from datetime import datetime

import docx

from diarize.batch.properties import read_properties
from tests.support.paths import ORDINARY_FILES


def package(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_word():
    document, buffer = docx.Document(), io.BytesIO()
    core = document.core_properties
    core.author, core.last_modified_by, core.created = "Ann", "Bo", datetime(2026, 2, 9, 10, 7)
    document.save(buffer)
    expected = {"Author": "Ann", "Last saved by": "Bo", "Created": "2026-02-09 10:07 UTC"}
    assert (
        read_properties(buffer.getvalue()).items() >= (expected | {"Editing time": "0 min"}).items()
    )


def test_opendocument():
    duration = "<editing-duration>P1DT2H3M4S</editing-duration>"
    meta = f"<meta><initial-creator>Ann</initial-creator>{duration}</meta>"
    data = package({"mimetype": "application/vnd.oasis.opendocument.text", "meta.xml": meta})
    assert read_properties(data) == {"Author": "Ann", "Editing time": "1563 min"}


def test_pdf():
    found = read_properties((ORDINARY_FILES / "control_honest_lo.pdf").read_bytes())
    assert found["Program"] == "Writer"
    assert datetime.strptime(found["Created"][:16], "%Y-%m-%d %H:%M").year > 2000


def test_damaged_properties_and_plain_text_give_none():
    assert read_properties(package({"word/document.xml": "", "docProps/core.xml": "<a"})) == {}
    assert read_properties(b"Some words.") == {}
