"""Markdown, by way of HTML."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, code
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from diarize.text.formats import plain, webpage
from diarize.text.source import SourceText

# Without a key on its first line, this would be prose between two rules.
_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_LINE_END = re.compile(r"\r\n?")
_PROSE_OPENING = re.compile(r"(?:[^\s=_{}<>#$\\|/]+ +){7}")


def _code_unless_prose(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """People indent the first line of a paragraph, which Markdown takes for code."""
    start = state.bMarks[first] + state.tShift[first]
    if _PROSE_OPENING.match(state.src, start, state.eMarks[first]):
        return False
    return code(state, first, last, silent)


def parse(data: bytes) -> SourceText:
    source = _LINE_END.sub("\n", plain.parse(data))
    # Typed by accident after "#" or ">", a no-break space would undo the markup.
    source = source.replace("\xa0", " ")
    title = ""
    if front_matter := _FRONT_MATTER.match(source):
        lines = html.escape(front_matter[1]).splitlines()
        title = "<header><p>" + "</p><p>".join(lines) + "</p></header>"
        source = source[front_matter.end() :]
    renderer = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    renderer.use(footnote_plugin).use(dollarmath_plugin, allow_space=False, allow_digits=False)
    renderer.block.ruler.at("code", _code_unless_prose)
    return webpage.parse_markup(title + renderer.render(source))
