"""What the commands and environments of LaTeX and its common packages mean for the text.

Arguments are in pylatexenc's notation: `*` for a star, `[` for an optional one, `{` for another.
"""


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


DEFINERS = {
    **_each("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd", "command"),
    **_each("NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand", "command"),
    **_each("DeclareDocumentCommand def gdef edef xdef", "command"),
    **_each("newenvironment renewenvironment NewEnviron RenewEnviron", "environment"),
    **_each("NewDocumentEnvironment RenewDocumentEnvironment", "environment"),
    **_each("lstnewenvironment DefineVerbatimEnvironment newminted newtcblisting", "verbatim"),
    "let": "alias",
}
# Any other command with "cite" in its name is a citation too.
CITATIONS = _each(
    "cite citet citep citealt citealp citeauthor citeyear citeyearpar citenum Cite Citet Citep "
    "Citeauthor parencite Parencite textcite Textcite autocite Autocite footcite supercite "
    "smartcite fullcite footfullcite citetitle citeA citeNP shortcite",
    "*[[{",
)
# These print a name that is part of the sentence.
NAMING = ("citet", "textcite", "textcites", "citeauthor", "citea")
REFERENCES = _each("ref pageref eqref autoref cref Cref vref nameref", "*{")
NOTES = _each("footnote footnotetext endnote thanks marginpar sidenote", "[{")
QUOTING = {
    **_each("enquote say textquote", "*[[{"),
    **_each("foreignquote hyphenquote foreigntextquote hyphentextquote", "*{[[{"),
    **_each("foreigntextcquote hyphentextcquote", "*{[[{[{"),
    "textcquote": "*[[{[{",
}
BLOCK_QUOTING = {
    **_each("foreignblockquote hyphenblockquote hybridblockquote", "*{[[{"),
    **_each("foreignblockcquote hyphenblockcquote hybridblockcquote", "*{[[{[{"),
    "blockquote": "*[[{",
    "blockcquote": "*[[{[{",
    "epigraph": "{{",
}
# The last argument of these names a file. In `\import`, the first names its folder.
INPUTS = {
    **_each("input include subfile subfileinclude includepdf includestandalone", "[{"),
    **_each("import subimport inputfrom subinputfrom includefrom subincludefrom", "*{{"),
}
# These show their last argument as text of the sentence.
STYLING = _each(
    "textsc textsf textrm textsl textup textmd textnormal textsubscript textgreek textlatin "
    "textenglish textgerman textfrench textspanish textdutch textportuguese uline uuline uwave ul "
    "hl so caps fbox shadowbox centerline leftline rightline hbox newthought added textins "
    "MakeUppercase MakeLowercase uppercase lowercase alert",
    "[{",
)
# These take no argument, so a group after one is text.
SWITCHES = _each(
    "noindent indent centering raggedright raggedleft justifying par newline newpage clearpage "
    "bf it em sc sl sf rm tt bfseries itshape scshape slshape upshape mdseries rmfamily sffamily "
    "ttfamily normalfont selectfont tiny scriptsize footnotesize small normalsize large Large "
    "LARGE huge Huge smallskip medskip bigskip hfill vfill quad qquad relax protect maketitle "
    "tableofcontents hline toprule midrule bottomrule doublespacing onehalfspacing singlespacing "
    "iffalse else fi",
    "",
)
ACCENTS = frozenset("'`\"^~=.cHkbdruv")
BREAKS = {"par", "item", "bibitem", "\\", "newline", "newpage", "clearpage"}
LISTS = {"itemize", "enumerate", "description"}
SIGNS = {"LaTeX": "LaTeX", "TeX": "TeX", "xspace": " ", "today": " ", "maketitle": " "}
BLOCK_KINDS = {
    **_each("part chapter section subsection subsubsection paragraph subparagraph", "heading"),
    **_each("title subtitle author date affiliation institute address email", "title page"),
    **_each("keywords", "title page"),
    **_each("caption subcaption captionof", "caption"),
    **_each("addchap addsec", "heading"),
    **dict.fromkeys(BLOCK_QUOTING, "quotation"),
}
INLINE_KINDS = _each("texttt lstinline", "code")
UNREAD = {
    **_each("label index nocite bibliography bibliographystyle pagestyle thispagestyle", "{"),
    **_each("pagenumbering hyphenation setstretch linespread cline graphicspath geometry", "{"),
    **_each("newgeometry hypersetup lstset tikzset urlstyle stepcounter markright", "{"),
    **_each("documentclass usepackage addbibresource selectlanguage captionsetup todo", "[{"),
    **_each("lstinputlisting pagecolor rowcolor cellcolor cmidrule", "[{"),
    **_each("lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot fancyhf", "[{"),
    **_each("setlength addtolength setcounter addtocounter markboth numberwithin", "{{"),
    **_each("printbibliography footnotemark pagebreak linebreak", "["),
    **_each("hspace vspace enlargethispage", "*{"),
    **_each("lstdefinestyle newglossaryentry inputminted nomenclature", "[{{"),
    **_each("tcbset setminted sisetup pgfplotsset setlist verbatiminput deleted", "[{"),
    "newacronym": "[{{{",
    "list": "{{",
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
    **BLOCK_QUOTING,
    **INPUTS,
    **STYLING,
    **SWITCHES,
    **UNREAD,
    **_each("phantom textsuperscript", "{"),
    **_each("makebox framebox", "[[{"),
    **_each("href hypertarget hyperlink fontsize foreignlanguage", "{{"),
    **_each("multicolumn multirow resizebox", "{{{"),
    **_each("parbox raisebox scalebox rotatebox captionof lettrine", "[{{"),
    **_each("bibitem hyperref lstinline", "[{"),
}
ENVIRONMENT_KINDS = {
    **_each("quote quotation verse", "quotation"),
    **_each("table tabular tabularx longtable tabulary sidewaystable", "table"),
    **_each("figure wrapfigure subfigure sidewaysfigure", "caption"),
    **_each("equation align alignat flalign gather multline eqnarray displaymath math", "formula"),
    **_each("algorithm algorithmic alltt", "code"),
    "thebibliography": "references",
    "titlepage": "title page",
}
VERBATIM = ("verbatim", "verbatim*", "Verbatim", "BVerbatim", "lstlisting", "minted", "tcblisting")
# A document class prints the name of these as their heading.
TITLED = (
    *("acknowledgements", "acknowledgments", "acknowledgement", "acknowledgment", "dedication"),
    *("declaration", "abbreviations", "nomenclature"),
)
UNREAD_ENVIRONMENTS = {"comment", "tikzpicture", "picture", "filecontents"}
ENVIRONMENT_ARGUMENTS = {
    **_each("thebibliography multicols spacing otherlanguage", "{"),
    **_each("minipage subfigure longtable", "[{"),
    **_each("wrapfigure", "[{{"),
    **_each("adjustwidth tabulary", "{{"),
    **_each("quoting algorithm algorithmic description", "["),
    **_each("document abstract center flushleft flushright quote quotation verse titlepage", ""),
    **_each("foreigndisplayquote hyphendisplayquote", "{[["),
    **_each("foreigndisplaycquote hyphendisplaycquote", "{[[{["),
    "displayquote": "[[",
    "displaycquote": "[[{[",
    "tabular": "[{",
}
KNOWN_ENVIRONMENTS = {*ENVIRONMENT_KINDS, *UNREAD_ENVIRONMENTS, *LISTS, "document", "abstract"}


def kind_of_environment(name: str) -> str | None:
    """Packages and writers give their own kinds of quotation such names as "longquote"."""
    return ENVIRONMENT_KINDS.get(name) or ("quotation" if "quot" in name.lower() else None)
