"""What HTML and Markdown declare."""

import pytest

from diarize.errors import InputError
from diarize.text.reading import read_bytes


def read(source, suffix, encoding="utf-8"):
    text = read_bytes(source.encode(encoding), "a" + suffix)
    return str(text), [(kind, text[start:end]) for start, end, kind in text.marked]


@pytest.mark.parametrize(
    ("source", "text", "marks"),
    [
        ("<p>One\n  <b>wo</b>rd <p>Two &amp;lt;", "One word\n\nTwo &lt;", []),
        ("<title>T</title><script>x</script><!-- c -->A<style>p{}</style> b", "A b", []),
        (
            "A<span hidden>x</span><i style='display: none'>y</i> <del>c</del><ins>b</ins>",
            "A b",
            [],
        ),
        ("<ul><li>One<li>Two<br>lines</ul>", "One\n\nTwo\nlines", []),
        ("<p>Rivers<sup><a href='#n'>[2]</a></sup> rise", "Rivers rise", []),
        (
            "A<blockquote><p>B<p><code>C</code></blockquote>",
            "A\n\nB\n\nC",
            [("quotation", "B\n\nC")],
        ),
        ("<pre>if a:\n  b</pre>", "if a:\n  b", [("code", "if a:\n  b")]),
        ("<p class=MsoQuote>Q<div class=contents>A</div>", "Q\n\nA", [("quotation", "Q")]),
        ("<table><tr><td><p>An essay.</table>", "An essay.", []),
        ("So <math><mi>x</mi><annotation>tex</annotation></math>", "So x", [("formula", "x")]),
        ("<font>" * 1500 + "Deep", "Deep", []),
        ("<style>font b {color: red}</style>" + "<font>" * 1500 + "<b>Deep", "Deep", []),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_html(source, text, marks):
    assert read(source, ".html") == (text, marks)


def test_html_in_a_declared_encoding():
    source = '<meta charset="windows-1253"><p>Το νερό</p>'
    assert read(source, ".htm", "cp1253") == ("Το νερό", [])


@pytest.mark.parametrize("label", ["iso-8859-1", "latin1", "us-ascii"])
def test_html_labels_mean_what_they_mean_to_a_browser(label):
    assert read(f"<meta charset={label}>“It isn’t”", ".html", "cp1252") == ("“It isn’t”", [])


def test_a_stray_byte_in_html_that_declares_utf8_harms_nothing_else():
    data = "<meta charset=utf-8>Το νερό ".encode() + b"\x92"
    assert read_bytes(data, "a.html") == "Το νερό \ufffd"


def test_html_that_cannot_be_read_whole_is_refused():
    with pytest.raises(InputError, match="nested too deeply"):
        read("<p>Start</p>" + "<div>" * 5000 + "End", ".html")


@pytest.mark.parametrize(
    ("source", "text", "marks"),
    [
        ("A *b*\r\n[c](x.html)\r\n\r\nD ![alt](x.png)", "A b c\n\nD", []),
        ("#\xa0Title", "Title", [("heading", "Title")]),
        ("---\ntitle: T\n---\nA", "title: T\n\nA", [("title page", "title: T")]),
        ("---\n\nAn essay.\n\n---\n\nMore.", "An essay.\n\nMore.", []),
        ("A\n\n```\nx = 1\n```", "A\n\nx = 1", [("code", "x = 1")]),
        ("A\n\n    x = f(1)", "A\n\nx = f(1)", [("code", "x = f(1)")]),
        ("\tA b c d e f g h\ni.", "A b c d e f g h i.", []),
        ("From $5 to $10, so $x^2$", "From $5 to $10, so x^2", [("formula", "x^2")]),
        ("A[^n] b.\n\n[^n]: Note.\n\nC", "A b.\n\nC\n\nNote.", [("footnote", "Note.")]),
    ],
)
def test_markdown(source, text, marks):
    assert read(source, ".md") == (text, marks)
