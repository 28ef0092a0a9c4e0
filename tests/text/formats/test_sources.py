"""Rich text and LaTeX."""

import pytest

from diarize.errors import InputError
from diarize.text.reading import read_bytes
from tests.support.office_files import marks

SENTENCE = "The river rose in the night and nobody left."


@pytest.mark.parametrize(
    ("source", "text", "marked"),
    [
        (r"\ansicpg1253 \'d4\'ef \u957?\'e5\uc0\u961 \u972 ", "Το νερό", []),
        (r"{\fonttbl{\f1\fcharset161 Arial;}{\f2 Symbol;}}\f1\'e1 {\f2 b}", "α β", []),
        (r"It\rquote s \{so\} \u-10179?\u-8694?", "It’s {so} 😊", []),
        ("One\\\nTwo\\line lines", "One\n\nTwo\nlines", []),
        (r"{\header Top}{\info{\title T}}{\*\new x}{\pict\bin2 }}}A {\deleted b }c", "A c", []),
        (r"{\stylesheet{\s1 heading 1;}}\s1 Top\par\pard A", "Top\n\nA", [("heading", "Top")]),
        (r"A{\super\chftn}{\footnote\chftn Note.} b", "A b\n\nNote.", [("footnote", "Note.")]),
        (r"\trowd\intbl A\cell B\cell\row\pard C", "A\n\nB\n\nC", [("table", "A\n\nB")]),
        (r"{\listtext 1.\tab}A", "A", []),
        (r'{\field{\*\fldinst HYPERLINK "http://a"}{\fldrslt A}}', "A", []),
    ],
)
def test_rich_text(source, text, marked):
    read = read_bytes(f"{{\\rtf1 {source}}}".encode(), "a.rtf")
    assert (read, marks(read)) == (text, marked)


@pytest.mark.parametrize(
    ("body", "text", "marked"),
    [
        ("A \\emph{b}% c\n  d~e\nf\n\nG 5\\%", "A bd e f\n\nG 5%", []),
        ("A % c\nb\n% d\n\nE", "A b\n\nE", []),
        (r"``Caf\'e'' na\"{\i}ve --- \c{c}a\ldots", "“Café” naïve — ça…", []),
        (r"\section*{Top}\label{a} A \vspace{1cm}b", "Top\n\nA b", [("heading", "Top")]),
        (r"\hypertarget{top}{\section{Top}} A b", "Top\n\nA b", [("heading", "Top")]),
        (r"A \parencite[4]{vos} b", "A [vos] b", [("citation", "[vos]")]),
        (r"\citet{vos} at \url{a.nl/~b%20c}", "vos at a.nl/~b%20c", [("citation", "vos")]),
        ("A $5\n\nB $6", "A 5\n\nB 6", []),
        (r"A\footnote{Note.} b", "A b\n\nNote.", [("footnote", "Note.")]),
        (r"A \begin{quote}B\end{quote} C", "A\n\nB\n\nC", [("quotation", "B")]),
        (r"\begin{abstract}A\end{abstract}", "A", []),
        (r"A $x^2$ b", "A x^2 b", [("formula", "x^2")]),
        (r"\begin{itemize}\item A \item[x] B\end{itemize}", "A\n\nB", []),
        (r"\begin{tabular}{ll}A & B\\\hline\end{tabular}", "A\n\nB", [("table", "A\n\nB")]),
        (
            r"\begin{figure}[h]\includegraphics[width=2cm]{a.png}\caption{A}\end{figure}",
            "A",
            [("caption", "A")],
        ),
        ("\\begin{lstlisting}\nx = a % b\n\\end{lstlisting}", "x = a % b", [("code", "x = a % b")]),
        (r"\river{} rose\aside{Mend this.} \twice{high}", "Rhine rose high high", []),
        (r"A \iffalse b \fi c\begin{comment}d\end{comment}", "A c", []),
        (r"\href{http://a/b%20c}{A} \unknown[c=d]{b}", "A b", [("code", "b")]),
        (rf"\answer{{{SENTENCE}}}", SENTENCE, []),
        (r"\noindent{A} \hl{b} \small{c}\ldots{} \lettrine{D}{e}", "A b c… De", []),
        (r"A \autocites(see)()[1]{a} [2]{b}.", "A [a,b].", [("citation", "[a,b]")]),
        (r"A \Footcitetext[1]{a}.", "A [a].", [("citation", "[a]")]),
        (r"A \foreigntextcquote{dutch}[3]{vos}{b}", "A “b”", []),
        (r"A \hyphenblockquote{dutch}[Vos]{B}", "A\n\nB", [("quotation", "B")]),
        (r"\begin{displaycquote}[3]{vos}B\end{displaycquote}", "B", [("quotation", "B")]),
        (r"\epigraph{B}{Vos} A", "B\n\nVos\n\nA", [("quotation", "B\n\nVos")]),
        (r"\begin{tcolorbox}[colback=red, title={B}]A\end{tcolorbox}", "A", []),
        (r"\parindent=0pt \vskip 1.5cm \tcbset{a=b}\lstdefinestyle{a}{b=c}A", "A", []),
        (r"\def\by#1#2{#2 #1}\by{a}{B} \renewcommand{\river}{Po\xspace}\river c", "B a Po c", []),
        (r"\NewDocumentCommand{\w}{O{a} m}{#1 #2}\w{b} \w[c]{d}", "a b c d", []),
        (r"\newcommand{\too}{\twice}\too{a} \let\it\emph\let\e\emph\e{b}", "a a b", []),
        (r"\let\old\emph\renewcommand{\emph}[1]{\old{#1}}\emph{A}", "A", []),
        (r"\newcommand{\todo}[1]{#1}\todo{A}", "A", []),
        (r"\def\bq{\begin{quote}}\def\eq{\end{quote}}\bq B\eq A", "B\n\nA", [("quotation", "B")]),
        (
            r"\newenvironment{said}[1]{\quotation#1: }{\endquotation}\begin{said}{B}c\end{said} A",
            "B: c\n\nA",
            [("quotation", "B: c")],
        ),
        (
            r"\lstnewenvironment{py}{}{}\begin{py}\river % b\end{py} A",
            "\\river % b\n\nA",
            [("code", "\\river % b")],
        ),
        ("% \\def\\river{Po}\n\\river{} \\verb|\\river|", "Rhine \\river", [("code", "\\river")]),
        (r"\begin{description}\item[A] b\end{description}", "A\n\nb", [("heading", "A")]),
        ("A\n\\aside{b}\n\\def\\c{d}\n\\twice{\ne\n}\nf", "A e e f", []),
        (r"\def\each#1{\ifx#1.\else\each\fi}A \each{b}", "A b", [("code", "b")]),
        (r"\begin{dedication}A\end{dedication}", "Dedication\n\nA", [("heading", "Dedication")]),
    ],
)
def test_latex(body, text, marked):
    preamble = r"\def\river{Rhine}\newcommand{\aside}[1]{}\newcommand\twice[1]{#1 #1}"
    source = (
        f"% Notes.\n\\documentclass{{article}}{preamble}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\nScraps."
    )
    for name in ("a.tex", "a.txt"):
        read = read_bytes(source.encode(), name)
        assert (read, marks(read)) == (text, marked)


def test_a_fragment_of_latex_is_known_by_its_commands():
    text = read_bytes(rb"It \emph{rose} \cite{a} and \textbf{fell}.", "a.txt")
    assert (text, marks(text)) == ("It rose [a] and fell.", [("citation", "[a]")])
    plain = r"Half, or 50%, type \emph{so}."
    assert read_bytes(plain.encode(), "a.txt") == plain


@pytest.mark.parametrize(
    "command",
    [r"\input{chapters/two}", r"\input chapters/two ", r"\subimport*{chapters/}{two}"],
)
def test_latex_in_other_files_is_named(command):
    text = read_bytes(rf"\section{{A}} B {command}".encode(), "a.txt")
    assert text == "A\n\nB"
    (note,) = text.notes
    assert "chapters/two" in note
    with pytest.raises(InputError, match="other files"):
        read_bytes(rb"\include{one}", "a.tex")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.rtf", rb"{\rtf1 It rose", "damaged"),
        ("a.rtf", rb"{\rtf1" + b"{" * 5000, "nested too deeply"),
        ("a.tex", b"{" * 5000 + b"A", "nested too deeply"),
        ("a.tex", rb"\def\a#1{#1#1 b}\begin{document}\a\a\end{document}", "nested too deeply"),
        ("a.tex", b"A b. " * 700_000, "3,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_source_names_its_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(data, name)


@pytest.mark.parametrize(
    "definitions",
    [
        r"\newcommand{\own}{\own\own}",
        r"\newcommand{\own}{}\xdef\own{\own,}",
        r"\def\own{\protect\other}\def\other{\IfEq{a}{b}{}{\own}}",
        r"\newenvironment{box}{\begin{box}}{\end{box}}\def\own{\begin{box}\end{box}}",
    ],
)
def test_a_latex_definition_that_uses_itself_costs_no_text(definitions):
    source = definitions + r"\begin{document}It rose \own{} and fell.\end{document}"
    assert read_bytes(source.encode(), "a.tex").split() == ["It", "rose", "and", "fell."]


@pytest.mark.parametrize(
    "end", ["", r" \emph{and", r" \begin{quote}", "\n% \\end{document}", " \\"]
)
def test_latex_that_is_cut_off_gets_a_note(end):
    source = rf"\documentclass{{article}}\begin{{document}}{SENTENCE}"
    text = read_bytes((source + end).encode(), "a.tex")
    assert text.startswith(SENTENCE)
    assert "cut off" in text.notes[0]
    assert read_bytes(rf"{source} 5\% \end{{document}}".encode(), "a.tex").notes == ()


@pytest.mark.parametrize(
    ("charset", "code_page", "codec", "word"),
    [
        (77, 10000, "mac_roman", "rivière"),
        (78, 10001, "shift_jis", "川の水"),
        (79, 10003, "euc_kr", "강물"),
        (80, 10008, "gb2312", "河水"),
        (81, 10002, "big5", "河灣"),
        (83, 10005, "iso8859_8", "נהר"),
        (84, 10004, "mac_arabic", "نهر"),
        (85, 10006, "mac_greek", "ποτάμι"),
        (86, 10081, "mac_turkish", "ırmağı"),
        (87, 10021, "tis_620", "คลอง"),
        (88, 10029, "mac_latin2", "řeka"),
        (89, 10007, "mac_cyrillic", "река"),
    ],
)
def test_rich_text_in_a_mac_character_set(charset, code_page, codec, word):
    escaped = "".join(f"\\'{byte:02x}" for byte in word.encode(codec))
    by_font = rf"\mac{{\fonttbl\f0\fcharset{charset} Geneva;}}\f0"
    for header in (by_font, rf"\mac\ansicpg{code_page}"):
        assert read_bytes(rf"{{\rtf1{header} {escaped}}}".encode(), "a.rtf") == word
