import io
import zipfile
from datetime import datetime

import docx

from diarize.batch.properties import read_properties
from tests.support.office_files import odt, paragraph, run, word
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


def test_who_made_the_tracked_changes_and_comments_in_word():
    changes = "".join(
        f'<w:{tag} w:author="{name}">{run("word")}</w:{tag}>'
        for tag, name in (("ins", "Bo"), ("ins", "Cy"), ("del", "Cy"))
    )
    assert read_properties(word(paragraph(changes)))["Tracked changes by"] == "Cy (2), Bo (1)"
    document, buffer = docx.Document(), io.BytesIO()
    document.add_comment(document.add_paragraph().add_run("A word."), "Why?", author="Dr Vos")
    document.save(buffer)
    found = read_properties(buffer.getvalue())
    assert (found["Comments by"], found.get("Tracked changes by")) == ("Dr Vos (1)", None)


def test_who_made_the_tracked_changes_and_comments_in_opendocument():
    creator = '<dc:creator xmlns:dc="http://purl.org/dc/elements/1.1/">{}</dc:creator>'.format
    body = (
        "<text:tracked-changes><text:changed-region><text:insertion>"
        f"<office:change-info>{creator('Bo')}</office:change-info>"
        "</text:insertion></text:changed-region></text:tracked-changes>"
        f"<text:p>A word.<office:annotation>{creator('')}</office:annotation></text:p>"
    )
    expected = {"Tracked changes by": "Bo (1)", "Comments by": "someone unnamed (1)"}
    assert read_properties(odt(body)) == expected
