"""Whole essays, whose files mark what should be set aside, in the forms that people save."""

import re
import textwrap
import unicodedata

import pytest

from diarize.spans import SetAside
from diarize.text.document import prepare
from tests.support.paths import TESTS

MARK = re.compile(r"⟦([a-z ]+)\|([^⟧]*)⟧")


@pytest.fixture(params=["apa", "mla", "footnotes"])
def marked(request):
    return (TESTS / "essays" / f"{request.param}.txt").read_text("utf-8")


@pytest.fixture
def essay(marked):
    return MARK.sub(r"\2", marked)


def wrapped(text, width):
    def fill(line):
        margin = re.match("[ >]*", line)[0]
        return textwrap.fill(line, width, subsequent_indent=margin)

    return "\n".join(map(fill, text.split("\n")))


def curly(text):
    text = re.sub(r"(?<![^\s(])'", "‘", re.sub(r'(?<![^\s(])"', "“", text))
    return text.replace('"', "”").replace("'", "’")


def first_line_indents(text):
    return "\n".join(
        wrapped(line if line.startswith((" ", ">")) else f"~~~~{line}", 72).replace("~", " ")
        if len(line) > 200 or line.endswith(":")
        else line
        for line in text.split("\n")
        if line
    )


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "one newline": lambda text: text.replace("\n\n", "\n"),
    "three newlines": lambda text: text.replace("\n\n", "\n \n\n"),
    "curly": curly,
    "nfkc": lambda text: unicodedata.normalize("NFKC", text),
    "ligatures": lambda text: text.replace("fi", "ﬁ"),
    "invisible marks": lambda text: text.replace("tion", "\xadtion").replace(" the", " \u200bthe"),
    "two spaces": lambda text: text.replace(". ", ".  "),
    "tabs": lambda text: text.replace("\n    ", "\n\t"),
    "indented": lambda text: textwrap.indent(text, "      "),
    "wrapped 40": lambda text: wrapped(text, 40),
    "wrapped 72": lambda text: wrapped(text, 72),
    "wrapped 100": lambda text: wrapped(text, 100),
    "wrapped and indented": lambda text: textwrap.indent(wrapped(text, 72), "\t"),
    "first-line indents": first_line_indents,
}


def test_exactly_the_marked_spans_are_set_aside(marked, essay):
    expected = []
    for mark in MARK.finditer(marked):
        start = len(MARK.sub(r"\2", marked[: mark.start()]))
        expected.append(SetAside(start, start + len(mark[2]), mark[1]))
    assert list(prepare(essay).set_aside) == expected


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_file_changes_nothing(essay, form):
    def letters(text, spans):
        covered = (unicodedata.normalize("NFKC", text[span.start : span.end]) for span in spans)
        return [re.sub(r"\W", "", piece) for piece in covered]

    text = FORMS[form](essay)
    clean, saved = prepare(essay), prepare(text)
    assert saved.prose == clean.prose
    assert saved.opens_paragraph == clean.opens_paragraph
    assert [span.kind for span in saved.set_aside] == [span.kind for span in clean.set_aside]
    assert letters(text, saved.set_aside) == letters(essay, clean.set_aside)
    assert letters(text, [saved.sentences[index] for index in saved.judged]) == letters(
        essay, [clean.sentences[index] for index in clean.judged]
    )


def test_prose_shows_no_gap(essay):
    for sentence in prepare(essay).prose:
        assert re.fullmatch(r"[A-Z].*\w[.?:]", sentence)
        assert not re.search(r"  | [.,;]|[,.]\.|\"|\d", sentence)


def test_ignoring_a_sentence_is_deleting_it(essay):
    whole = prepare(essay)
    for index in whole.judged[1::3]:
        start, end = whole.sentences[index]
        if essay[end - 1] == ":":
            continue
        ignored, deleted = (
            prepare(essay, ignore=[(start, end)]),
            prepare(essay[:start] + essay[end:]),
        )
        assert len(ignored.prose) == len(whole.prose) - 1
        assert ignored.prose == deleted.prose
        assert ignored.opens_paragraph == deleted.opens_paragraph


@pytest.mark.parametrize("head", ["{}", "- {} -", "Page {} of 9", "Surname {}", "SHORT TITLE\n{}"])
def test_page_headers_change_nothing(essay, head):
    lines = wrapped(essay, 72).split("\n")
    breaks = [n for n in range(20, len(lines) - 25, 17) if lines[n][:1].islower()]
    for page, line in enumerate(breaks, 2):
        lines[line] = f"\n\f{head.format(page)}\n\n{lines[line]}"
    text = "\n".join(lines)
    document = prepare(text)
    assert len(breaks) >= 2
    assert document.prose == prepare(essay).prose
    assert [text[a:b] for a, b, kind in document.set_aside if kind == "page header"] == [
        head.format(page + 2) for page in range(len(breaks))
    ]
