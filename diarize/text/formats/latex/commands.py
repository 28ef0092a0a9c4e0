"""What the commands and environments of LaTeX and its common packages mean for the text.

Arguments are in pylatexenc's notation: `*` for a star, `[` for an optional one, `{` for another.
"""


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


DEFINING = ("newcommand", "renewcommand", "providecommand")
CITATIONS = _each(
    "cite citet citep citealt citealp citeauthor citeyear citeyearpar citenum Cite Citet Citep "
    "Citeauthor parencite Parencite textcite Textcite autocite Autocite footcite supercite "
    "smartcite fullcite footfullcite citetitle citeA citeNP shortcite",
    "*[[{",
)
# These print a name that is part of the sentence.
NAMING = ("citet", "textcite", "citeauthor", "citea")
REFERENCES = _each("ref pageref eqref autoref cref Cref vref nameref", "*{")
NOTES = _each("footnote footnotetext endnote thanks marginpar sidenote", "[{")
QUOTING = _each("enquote say textquote", "*[[{")
ACCENTS = frozenset("'`\"^~=.cHkbdruv")
BREAKS = {"par", "item", "bibitem", "\\", "newline", "newpage", "clearpage"}
LISTS = {"itemize", "enumerate", "description"}
SIGNS = {"LaTeX": "LaTeX", "TeX": "TeX", "xspace": " ", "today": " ", "maketitle": " "}
BLOCK_KINDS = {
    **_each("part chapter section subsection subsubsection paragraph subparagraph", "heading"),
    **_each("title subtitle author date affiliation institute address email", "title page"),
    **_each("keywords", "title page"),
    **_each("caption subcaption captionof", "caption"),
    **_each("blockquote blockcquote epigraph", "quotation"),
}
INLINE_KINDS = _each("texttt lstinline", "code")
UNREAD = {
    **_each("label index nocite bibliography bibliographystyle pagestyle thispagestyle", "{"),
    **_each("pagenumbering hyphenation setstretch linespread cline graphicspath geometry", "{"),
    **_each("newgeometry hypersetup lstset tikzset urlstyle stepcounter markright", "{"),
    **_each("documentclass usepackage addbibresource selectlanguage captionsetup todo", "[{"),
    **_each("includepdf lstinputlisting pagecolor rowcolor cellcolor cmidrule", "[{"),
    **_each("lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot fancyhf", "[{"),
    **_each("setlength addtolength setcounter addtocounter markboth numberwithin", "{{"),
    **_each("printbibliography footnotemark pagebreak linebreak", "["),
    **_each("hspace vspace enlargethispage", "*{"),
    **dict.fromkeys(DEFINING, "*{[[{"),
    **_each("newenvironment renewenvironment", "*{[[{{"),
    "includegraphics": "*[{",
    "addcontentsline": "{{{",
    "definecolor": "[{{{",
    "rule": "[{{",
}
ARGUMENTS = {
    **dict.fromkeys(BLOCK_KINDS, "*[{"),
    **CITATIONS,
    **REFERENCES,
    **NOTES,
    **QUOTING,
    **UNREAD,
    **_each("phantom textsuperscript subfile", "{"),
    **_each("href hypertarget hyperlink fontsize foreignlanguage", "{{"),
    **_each("multicolumn multirow resizebox", "{{{"),
    **_each("parbox raisebox scalebox rotatebox captionof", "[{{"),
    **_each("bibitem hyperref lstinline", "[{"),
    "blockquote": "[[{",
    "blockcquote": "[[{[{",
    "epigraph": "{",
}
ENVIRONMENT_KINDS = {
    **_each("quote quotation verse displayquote displaycquote quoting", "quotation"),
    **_each("table tabular tabularx longtable tabulary sidewaystable", "table"),
    **_each("figure wrapfigure subfigure sidewaysfigure", "caption"),
    **_each("equation align alignat flalign gather multline eqnarray displaymath math", "formula"),
    **_each("algorithm algorithmic alltt", "code"),
    "thebibliography": "references",
    "titlepage": "title page",
}
UNREAD_ENVIRONMENTS = {"comment", "tikzpicture", "picture", "filecontents"}
ENVIRONMENT_ARGUMENTS = {
    **_each("thebibliography multicols spacing otherlanguage", "{"),
    **_each("minipage subfigure longtable", "[{"),
    **_each("wrapfigure", "[{{"),
    **_each("adjustwidth tabulary", "{{"),
    **_each("displayquote quoting algorithm algorithmic", "["),
    "tabular": "[{",
}
