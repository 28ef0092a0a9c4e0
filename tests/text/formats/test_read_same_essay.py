"""One model-written essay, saved by pandoc and LibreOffice, must read alike in every form."""

import shutil
import subprocess
from string import digits

import pytest

from diarize.errors import InputError
from diarize.text.document import prepare
from diarize.text.places import place
from diarize.text.reading import read
from tests.support.saved_essays import ESSAYS, FOLDER, FORMS, ROUNDS, SOURCE, paragraphs_of


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("language", ESSAYS)
def test_every_form_gives_the_same_prose_and_marks(language, form):
    essay = ESSAYS[language]
    plain = prepare("\n\n".join(paragraphs_of(essay)).replace("[^]", ""), language=language)
    text = read(FOLDER / form.format(language))
    document = prepare(text, language=language)
    assert document.prose == plain.prose
    assert document.opens_paragraph == plain.opens_paragraph

    def words(kind):
        return " ".join(text[start:end] for start, end, own in text.marked if own == kind).split()

    assert words("quotation") == (essay["quotation"] + SOURCE).split()
    assert words("heading") == [*essay["heading"].split(), essay["cells"][1]]
    assert words("table") == essay["cells"]
    assert words("footnote") == essay["note"].split() * 2 * ROUNDS
    assert "Short title" not in text


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext as a second reader")
def test_pages_start_where_another_reader_sees_them():
    path = FOLDER / "en.double-spaced.pdf"
    pages = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True).split("\f")[:-1]
    text = read(path)
    assert len(text.page_starts) == len(pages) > 2
    for number, (start, page) in enumerate(zip(text.page_starts, pages, strict=True), 1):
        assert page.split()[:3] == ["Short", "title", str(number)]
        assert text[start:].split()[:3] == [word.rstrip(digits) for word in page.split()[3:6]]
        assert place(text, start) == f"page {number}"
    assert any(text[start - 1] == " " for start in text.page_starts[1:])


def test_a_pdf_with_a_password_is_refused_and_one_that_only_bars_copying_is_read():
    with pytest.raises(InputError, match=r"encrypted.*password"):
        read(FOLDER / "locked" / "en.pdf")
    barred = FOLDER / "barred" / "en.pdf"
    assert b"/Encrypt" in barred.read_bytes()
    assert read(barred) == read(FOLDER / "en.pdf")
