"""Markdown, by way of HTML."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, code
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from diarize.errors import InputError
from diarize.text.aside.prose import prose_words
from diarize.text.formats import plain
from diarize.text.formats.html import parse_markup
from diarize.text.formats.limits import TOO_DEEP, check_lines
from diarize.text.source import SourceText

# Without a key on its first line, this would be prose between two rules.
_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_LINE_END = re.compile(r"\r\n?")
_PROSE_OPENING = re.compile(r"(?:[^\s=_{}<>#$\\|/]+ +){7}")
# An indented line after a whole paragraph on one line opens the next paragraph.
_INDENTED_OPENING = re.compile(r"^(.{150,}[.?!][\"'”’)]?) *\n(?=(?:\t| {4})\w)", re.MULTILINE)
# List items, headings and cells, each of which gets a blank line after it.
_TIGHT_BLOCK = re.compile(r"^[ \t>]*+(?:[-*+]|#{1,6}|\d{1,9}[.)])[ \t].*\n(?=.)|\|(?=.)", re.M)
_CODE_INDENT = 4
_DEEPEST = 100


def _code_unless_prose(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Markdown's rule for indented code, except where the indented lines are prose."""
    if not code(state, first, last, silent):
        return False
    end = state.line
    is_first_line = end == first + 1 and end < last and not state.isEmpty(end)
    content = state.tokens[-1].content
    opens_as_prose = _PROSE_OPENING.match(content.lstrip())
    if not opens_as_prose and not prose_words(content):
        return True
    state.tokens.pop()
    if is_first_line:
        state.line = first
        return False
    state.push("indent_open", "div", 1).attrSet("style", "margin-left: 36pt")
    state.blkIndent += _CODE_INDENT
    state.md.block.tokenize(state, first, end)
    state.blkIndent -= _CODE_INDENT
    state.push("indent_close", "div", -1)
    return True


def _refuse_deep(state: StateBlock, *_: object) -> bool:
    """Refuse deep nesting, where markdown-it would silently drop the text."""
    if state.level >= _DEEPEST:
        raise InputError(TOO_DEEP)
    return False


def parse(data: bytes) -> SourceText:
    source = _LINE_END.sub("\n", plain.decode(data))
    # Parsing takes a kilobyte of memory for each line, so the lines are counted first.
    check_lines(source.count("\n"))
    check_lines(source.count("\n") + sum(1 for _ in _TIGHT_BLOCK.finditer(source)))
    # A no-break space after "#" or ">" would keep the markup from being recognised.
    source = _INDENTED_OPENING.sub("\\1\n\n", source.replace("\xa0", " "))
    title = ""
    if front_matter := _FRONT_MATTER.match(source):
        lines = html.escape(front_matter[1]).splitlines()
        title = "<header><p>" + "</p><p>".join(lines) + "</p></header>"
        source = source[front_matter.end() :]
    renderer = MarkdownIt("commonmark", {"maxNesting": _DEEPEST + 10})
    renderer.enable(["table", "strikethrough"])
    renderer.use(footnote_plugin).use(dollarmath_plugin, allow_space=False, allow_digits=False)
    renderer.block.ruler.at("code", _code_unless_prose)
    renderer.block.ruler.before("table", "depth", _refuse_deep)
    return parse_markup(title + renderer.render(source))
