"""Walking the nodes that pylatexenc parses from LaTeX source."""

import logging
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.latexwalker import LatexNode, LatexWalker
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec, ParsedMacroArgs

from diarize.text.aside.prose import prose_words
from diarize.text.formats import plain
from diarize.text.formats.common.builder import Appearance, TextBuilder
from diarize.text.formats.common.styles import points
from diarize.text.formats.common.visibility import WHITE, Colour, hex_colour, why_invisible
from diarize.text.formats.latex import commands
from diarize.text.formats.latex.macros import expand_macros
from diarize.text.formats.limits import check_latex
from diarize.text.places import listed
from diarize.text.source import SourceText

# Without a handler, Python would print pylatexenc's warnings on stderr.
logging.getLogger("pylatexenc").addHandler(logging.NullHandler())

_LINE_END = re.compile(r"\r\n?")
_BLANK_LINE = re.compile(r"\n[ \t]*\n\s*")
_BEGIN = re.compile(r"^[^%\n]*?(\\begin\s*\{document\})", re.MULTILINE)
_END = re.compile(r"^(?:[^%\n\\]|\\.)*?\\end\{document\}", re.MULTILINE)
_SPACE = re.compile(r"[ \t]*\n?[ \t]*")
_OPENS_ARGUMENT = re.compile(r"\{|\[(?=(?:[^\]\n]|\n(?!\n)){0,2000}\])")
# The notes that stand before the first of several citations.
_COMMON_NOTES = re.compile(r"(?<=cites)(?:\([^()]{0,200}\)){1,2}")
_MARKUP = re.compile(r"\$[^$]*\$|\\[a-zA-Z]+|\\.|[{}`]")
_LEAST_PROSE = 8  # words
_CUT_OFF = (
    "The file stops before \\end{document}, so it may be cut off. Only the text that is there was "
    "read; ask for a new copy."
)


class _LatexFormat(NamedTuple):
    kind: str | None = None
    cited: bool = False
    raised: bool = False
    hidden: bool = False
    size: float | None = None
    colour: Colour | None = None
    background: Colour | None = WHITE
    in_list: bool = False
    has_terms: bool = False

    @property
    def appearance(self) -> Appearance:
        invisible = why_invisible(self.hidden, self.size, self.colour, self.background)
        return Appearance(self.kind, self.raised, self.cited, invisible)

    def within(self, kind: str | None) -> "_LatexFormat":
        return self._replace(kind=self.kind or kind)


def _arguments(node: LatexNode) -> list[LatexNode | None]:
    return list(node.nodeargd.argnlist) if node.nodeargd else []


def _source(argument: LatexNode | None) -> str:
    """An argument as typed, without its braces or brackets."""
    text = "" if argument is None else argument.latex_verbatim()
    return text[1:-1] if isinstance(argument, latexwalker.LatexGroupNode) else text


def _is_optional(argument: LatexNode | None) -> bool:
    return getattr(argument, "delimiters", "{")[0] == "["


class _AdjoiningArguments:
    """Takes the groups that directly follow an unknown command for its arguments."""

    def parse_args(
        self, w: LatexWalker, pos: int, parsing_state: Any = None
    ) -> tuple[ParsedMacroArgs, int, int]:
        groups: list[LatexNode] = []
        end = pos
        if (w.s[pos - 1].isalpha() or w.s[pos - 1] == "}") and not parsing_state.in_math_mode:
            notes = _COMMON_NOTES.match(w.s, pos)
            start = notes.end() if notes else pos + w.s.startswith("*", pos)
            while _OPENS_ARGUMENT.match(w.s, start):
                group, _, length = w.get_latex_braced_group(start, w.s[start], parsing_state)
                groups.append(group)
                end = start + length
                space = _SPACE.match(w.s, end)
                start = space.end() if space else end
        return ParsedMacroArgs(groups, "{" * len(groups)), pos, end - pos


_UNKNOWN_COMMAND = MacroSpec("", _AdjoiningArguments())
_UNKNOWN_ENVIRONMENT = EnvironmentSpec("", _AdjoiningArguments())


class _LatexReader:
    def __init__(self) -> None:
        self.text = TextBuilder()
        self.notes: list[LatexNode] = []
        self.inputs: list[str] = []
        self._context = latexwalker.get_default_latex_context_db()
        self._context.add_context_category(
            "essays",
            [MacroSpec(*item) for item in commands.ARGUMENTS.items()],
            [EnvironmentSpec(*item) for item in commands.ENVIRONMENT_ARGUMENTS.items()],
            prepend=True,
        )
        self._context.set_unknown_macro_spec(_UNKNOWN_COMMAND)
        self._context.set_unknown_environment_spec(_UNKNOWN_ENVIRONMENT)
        self._signs = LatexNodes2Text()
        self._colours: dict[str, Colour | None] = {"white": WHITE, "black": (0, 0, 0)}
        self._in_iffalse = False
        self.page: Colour | None = WHITE

    def is_known(self, name: str) -> bool:
        return self._context.get_macro_spec(name) is not _UNKNOWN_COMMAND

    def parse(self, source: str) -> list[LatexNode]:
        return list(LatexWalker(source, self._context).get_latex_nodes()[0])

    def declare(self, nodes: Iterable[LatexNode]) -> None:
        """Take the colours that `nodes` define."""
        for node in nodes:
            name = getattr(node, "macroname", "")
            if name == "definecolor" and (arguments := list(map(_source, _arguments(node)))):
                self._colours[arguments[1]] = self._colour(*arguments[2:])
            elif name == "pagecolor" and _arguments(node):
                self.page = self._colour(*map(_source, _arguments(node)))

    def _colour(self, model: str, value: str) -> Colour | None:
        if not model:
            return self._colours.get(value.strip().lower()) or self._colours.get(value.strip())
        numbers = [points(n, bare=1 / 255 if model == "RGB" else 1) for n in value.split(",")]
        match model.lower(), numbers:
            case "rgb", [red, green, blue]:
                return red, green, blue
            case "gray", [level]:
                return level, level, level
        return hex_colour(value) if model == "HTML" else None

    def nodes(self, nodes: Iterable[LatexNode | None], own: _LatexFormat) -> None:
        for node in nodes:
            name = getattr(node, "macroname", None)
            if self._in_iffalse or name == "iffalse":
                self._in_iffalse = name not in ("fi", "else")
            elif isinstance(node, latexwalker.LatexCharsNode):
                self._characters(node.chars, own)
            elif isinstance(node, latexwalker.LatexGroupNode):
                self.nodes(node.nodelist, own)
            elif isinstance(node, latexwalker.LatexMacroNode):
                own = self._command(node, own)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                self._environment(node, own)
            elif isinstance(node, latexwalker.LatexMathNode):
                self._formula(node.nodelist, own)
            elif getattr(node, "specials_chars", None) == "&" and own.kind == "table":
                self.text.end_cell()
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                self._characters(self._signs.node_to_text(node).replace("\xa0", " "), own)

    def _characters(self, characters: str, own: _LatexFormat) -> None:
        for index, piece in enumerate(_BLANK_LINE.split(characters)):
            if index:
                self.end_paragraph(own)
            self.text.write_collapsed(piece.replace("`", "‘"), own.appearance)

    def end_paragraph(self, own: _LatexFormat) -> None:
        self.text.end_paragraph(is_item=own.in_list)

    def _formula(self, nodes: list[LatexNode], own: _LatexFormat) -> None:
        source = "".join(node.latex_verbatim() for node in nodes if node)
        # No formula holds a blank line, so its "$" was a typing error.
        if _BLANK_LINE.search(source.strip()):
            self.nodes(nodes, own)
        else:
            self.text.write_collapsed(source.strip(), own.within("formula").appearance)

    def _block(
        self, nodes: Iterable[LatexNode | None], own: _LatexFormat, outer: _LatexFormat
    ) -> None:
        self.end_paragraph(outer)
        self.nodes(nodes, own)
        self.end_paragraph(own)

    def _environment(self, node: LatexNode, outer: _LatexFormat) -> None:
        name = node.environmentname.rstrip("*")
        kind = commands.kind_of_environment(name)
        if name == "verbatim":
            self.end_paragraph(outer)
            for piece in _BLANK_LINE.split(getattr(node.nodeargd, "verbatim_text", "")):
                self.text.write(piece.strip("\n"), outer.within("code").appearance)
                self.end_paragraph(outer)
        elif kind == "formula":
            self.text.write_collapsed(" ")
            source = "".join(part.latex_verbatim() for part in node.nodelist if part)
            self.text.write_collapsed(source.strip(), outer.within(kind).appearance)
        elif name not in commands.UNREAD_ENVIRONMENTS:
            own = outer.within(kind)._replace(in_list=name in commands.LISTS)
            # A table's row colours are not followed, so that no white heading is lost.
            own = own._replace(background=None) if kind == "table" else own
            if name in commands.TITLED:
                self._heading(name.capitalize(), outer)
            if self._context.get_environment_spec(node.environmentname) is _UNKNOWN_ENVIRONMENT:
                self.end_paragraph(outer)
                self._unknown_arguments(node, own)
            self._block(node.nodelist, own._replace(has_terms=name == "description"), outer)

    def _heading(self, text: str, outer: _LatexFormat) -> None:
        self.end_paragraph(outer)
        self._characters(text, outer.within("heading"))
        self.end_paragraph(outer)

    def _command(self, node: LatexNode, own: _LatexFormat) -> _LatexFormat:
        """Write a command's text, and return the format for what follows it."""
        name, arguments = node.macroname, _arguments(node)
        last, sources = arguments[-1:], list(map(_source, arguments))
        if not self.is_known(name):
            self._unknown_command(node, own)
        elif name in ("\\", "newline") and own.kind in (None, "quotation"):
            self.text.write("\n", own.appearance)
        elif name in ("\\", "tabularnewline") and own.kind == "table":
            self.text.end_cell()
        elif name in commands.BREAKS:
            self.end_paragraph(own)
            if name == "item" and own.has_terms:
                self._block(last, own.within("heading"), own)
        elif not arguments:
            self._characters(commands.SIGNS.get(name) or self._signs.node_to_text(node), own)
        elif name in commands.BLOCK_KINDS:
            for shown in arguments if name == "epigraph" else last:
                self._block([shown], own._replace(kind=commands.BLOCK_KINDS[name]), own)
        elif name in commands.CITATIONS:
            self._citation(name, sources[-1], own)
        elif name == "url":
            self.text.write_collapsed(sources[-1].replace("\\", ""), own.appearance)
        elif name in commands.NOTES:
            self.notes += filter(None, last)
            self.text.mark_note()
        elif name in commands.REFERENCES:
            self.text.write("1", own.appearance)
        elif name in commands.INPUTS:
            self.inputs.append("".join(sources[1:])[-60:])
        elif name == "lettrine":
            self.nodes(arguments[1:], own)
        elif name == "definecolor":
            self.declare([node])
        elif name == "verb":
            self.text.write(node.nodeargd.verbatim_text, own.within("code").appearance)
        elif name == "ensuremath":
            self._formula(getattr(last[0], "nodelist", last), own)
        elif name == "color":
            return own._replace(colour=self._colour(*sources))
        elif name == "fontsize":
            return own._replace(size=points(sources[0], bare=1) or None)
        elif name not in commands.UNREAD:
            self._inline(node, own)
        return own

    def _citation(self, name: str, keys: str, own: _LatexFormat) -> None:
        shown = keys if name.lower() in commands.NAMING else f"[{keys}]"
        self.text.write_collapsed(shown, own._replace(cited=True).appearance)

    def _unknown_command(self, node: LatexNode, own: _LatexFormat) -> None:
        name, arguments = node.macroname, _arguments(node)
        if "cite" in name.lower() and arguments:
            keys = (_source(argument) for argument in arguments if not _is_optional(argument))
            self._citation(name, ",".join(keys), own)
            return
        bare = latexwalker.LatexMacroNode(macroname=name, nodeargd=ParsedMacroArgs())
        if sign := commands.SIGNS.get(name) or self._signs.node_to_text(bare):
            # A sign such as \ldots takes no arguments, so the groups are text.
            self._characters(sign, own)
            self.nodes(arguments, own)
        else:
            self._unknown_arguments(node, own)

    def _unknown_arguments(self, node: LatexNode, own: _LatexFormat) -> None:
        """Write sentences as prose, other arguments as code, and no options."""
        for argument in _arguments(node):
            if prose_words(_MARKUP.sub("", _source(argument)).replace("~", " ")) >= _LEAST_PROSE:
                self.nodes([argument], own)
                self._characters(" " * (argument is not _arguments(node)[-1]), own)
            elif not _is_optional(argument):
                self.nodes([argument], own.within("code"))

    def _inline(self, node: LatexNode, own: _LatexFormat) -> None:
        name, arguments = node.macroname, _arguments(node)
        if name in commands.ACCENTS:
            self._characters(self._signs.node_to_text(node), own)
            return
        if name in ("textcolor", "colorbox"):
            colour = self._colour(*map(_source, arguments[:2]))
            is_box = name == "colorbox"
            own = own._replace(background=colour) if is_box else own._replace(colour=colour)
        own = own.within(commands.INLINE_KINDS.get(name))
        own = own._replace(raised=name == "textsuperscript", hidden=own.hidden or "phantom" in name)
        self.text.write("“" * (name in commands.QUOTING), own.appearance)
        self.nodes(arguments[-1:], own)
        self.text.write("”" * (name in commands.QUOTING), own.appearance)


def parse(data: bytes) -> SourceText:
    source = _LINE_END.sub("\n", plain.decode(data))
    check_latex(len(source))
    reader = _LatexReader()
    source = expand_macros(source, reader.is_known, has_preamble=bool(_BEGIN.search(source)))
    start = begin.start(1) if (begin := _BEGIN.search(source)) else 0
    reader.declare(reader.parse(source[:start]))
    body = reader.parse(source[start:])
    # TeX stops at the end of the document.
    reader.nodes(body[:1] if begin else body, _LatexFormat(background=reader.page))
    reader.text.end_paragraph()
    for note in reader.notes:
        reader.nodes([note], _LatexFormat("footnote", background=reader.page))
        reader.text.end_paragraph()
    if reader.inputs:
        reader.text.notes.append(f"Text in other files was not read: {listed(reader.inputs)}.")
    if begin and not _END.search(source):
        reader.text.notes.append(_CUT_OFF)
    return reader.text.finish()
