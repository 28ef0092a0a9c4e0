"""Block quotations: indented, marked with ">", or between a colon and a source.

Layout alone is seldom enough. The cues are a lead-in before the block, quotation marks around it,
and a source after it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from diarize.languages import all_entries, in_any_language
from diarize.spans import SetAside
from diarize.text.aside.citations import find_citations
from diarize.text.aside.headings import LIST_MARK, is_label
from diarize.text.aside.prose import prose_words
from diarize.text.aside.verse import find_poems, quoted_lines
from diarize.text.paragraphs import Line, is_title_case

_REPORTING = in_any_language(lambda one: one.layout.reporting)
_ANNOUNCING = in_any_language(lambda one: one.layout.announcing)
_CUE = re.compile(rf"\b{_ANNOUNCING}\b|\b{_REPORTING}(?: \w+){{0,2}}\W*$", re.IGNORECASE)
_COMPLEMENTISERS = all_entries(lambda one: one.layout.complementisers)
_OPEN_ENDS = (",", "-", "–", "—", *(f" {word}" for word in _COMPLEMENTISERS))
_SENTENCE_START = re.compile(r"(?:(?<=[^\W\d_]{3}[.?!])|(?<=\)\.)) (?=[^\W\d_])")
_CLOSED = re.compile(r"[.?!;…。][\"'”’»)\]]*\d*$")
_LAST_BRACKET = re.compile(r"(\([^()]{1,150}\))\.?$")
_NUMBERED_SOURCE = re.compile(r"\[\d[^\[\]]{0,30}\]\.?$")
_VERSES = in_any_language(lambda one: one.layout.verses)
# A place in a work that the introduction has named: (lines 1-8), (642), (3.1.56-60).
_PLACE = regex.compile(
    rf"\((?:(?:\p{{L}}[\w'-]*,? ){{0,3}}{_VERSES}\.? ?)?\d{{1,3}}(?:[-–.:,] ?\d{{1,4}})*\)",
    regex.IGNORECASE,
)
_AFTER_STOP = re.compile(r"[.?!…][\"'”’»]? ?(?:\([^()]{1,150}\)|\[[^\[\]]{1,50}\]|\d{1,3})\.?$")
# As in "(250 words)" or "(See below.)".
_REMARK = regex.compile(r"\b\p{Ll}\w{4}|\.\)")
_SIGNED = regex.compile(r"(?:^|\n|[.?!][\"'”’»]? )[-–—―]{1,2} ?\p{Lu}[^\n]{1,100}$")
_IN_MARKS = re.compile(r"[\"'“‘„«].*[\"'”’“»][.,]?", re.DOTALL)
# In characters.
_TAIL = 300
_LONGEST_SOURCE = 160
# A shorter line without a stop is a heading, not a sentence that the quotation completes.
_OPEN_WORDS = 13


def leads_in(text: str) -> bool:
    """Whether a paragraph ends by announcing someone's words."""
    last = _SENTENCE_START.split(text[-_TAIL:])[-1]
    if text.endswith(":"):
        return not is_label(text[-_TAIL:]) or bool(_CUE.search(last))
    if not _CLOSED.search(last):
        is_open = last.endswith(_OPEN_ENDS)
        is_open = is_open or prose_words(text[-_TAIL:] + ".") > _OPEN_WORDS
        return not is_title_case(last) and (is_open or (" " in last and bool(_CUE.search(last))))
    # A citation at the very end belongs to what precedes it, and announces nothing.
    return bool(_CUE.search(last)) or any(len(last) - c.end > 3 for c in find_citations(last))


def source_start(text: str) -> int | None:
    """Where the citation starts that ends a paragraph."""
    bracket = _LAST_BRACKET.search(text, max(len(text) - _LONGEST_SOURCE, 0))
    if bracket and (_PLACE.fullmatch(bracket[1]) or any(find_citations(bracket[1]))):
        return bracket.start()
    return None


def ends_cited(text: str) -> bool:
    """Whether a paragraph ends in a citation."""
    return source_start(text) is not None or bool(_NUMBERED_SOURCE.search(text[-40:]))


def has_source_after_stop(text: str) -> bool:
    """Whether a source follows the last stop, as it does after a block quotation only."""
    tail = text[-_LONGEST_SOURCE:]
    after_stop = _AFTER_STOP.search(tail)
    if not after_stop:
        return bool(_SIGNED.search(tail))
    if after_stop[0].rstrip(".")[-1].isdigit():
        # A footnote's mark, unless the stop is a decimal point.
        return not tail[after_stop.start() - 1].isdigit()
    return ends_cited(tail) or not _REMARK.search(after_stop[0])


def is_source(text: str) -> bool:
    """Whether a paragraph does nothing but name a source."""
    return len(text) < _LONGEST_SOURCE and (source_start(text) == 0 or bool(_SIGNED.match(text)))


def is_in_quotation_marks(text: str) -> bool:
    return bool(_IN_MARKS.fullmatch(text))


_CITED = re.compile(r"[.?!\"] ?(?:\([^()]*\d[a-z]?\)|\[\d+\])\.?$")
_LEAST_INDENT = 2
_PAGE = re.compile(r"\b\d{1,3}\)")
_LONGEST_VERSE, _MOST_VERSES = 100, 60


def _margin(lines: list[Line]) -> int:
    """The smallest indent that at least 15% of the text has, or else the commonest."""
    characters: Counter[int] = Counter()
    for line in lines:
        characters[line.indent] += len(line.text)
    enough = min(0.15 * characters.total(), max(characters.values()))
    return min(indent for indent, count in characters.items() if count >= enough)


def _is_attributed(above: list[Line], run: list[Line], after: Line | None) -> bool:
    """Whether indented lines have a lead-in, a source or quotation marks."""
    lead_in = above[-1].text
    for line, following in reversed(list(pairwise(above))):
        if line.ends_sentence or following.start - following.indent - line.end > 1:
            break
        lead_in = f"{line.text} {lead_in}"
    text = " ".join(line.text for line in run)
    has_source = has_source_after_stop(text) or ends_cited(text) or is_source(run[-1].text)
    has_source = has_source or bool(after and is_source(after.text))
    return leads_in(lead_in) or has_source or is_in_quotation_marks(text)


def _indented_quotation(above: list[Line], run: list[Line], after: Line | None) -> list[Line]:
    """The lines of an indented run that are quoted, and not just the first of a paragraph."""
    before = above[-1]
    adjoins = after and after.start - after.indent - run[-1].end < 2
    if adjoins and not (run[-1].ends_sentence or run[-1].text[-1] in ")]"):
        run = run[:-1]
    if len(run) > 1 and run[0].text.endswith(":") and not before.text.endswith(":"):
        above, before, run = run[:1], run[0], run[1:]
    if not run or LIST_MARK.match(run[0].text):
        return []
    introduced = before.text.endswith(":") and leads_in(before.text)
    if not (introduced or before.ends_sentence or run[0].text[0].isupper()):
        return []
    # Neighbours that are as deep but follow a full stop may be paragraphs with an indent.
    if any(
        line.indent == following.indent and not line.ends_sentence and following.text[0].islower()
        for line, following in pairwise(run)
    ):
        return run if _is_attributed(above, run, after) else []
    cited = [index for index, line in enumerate(run[:4]) if _CITED.search(line.text[-80:])]
    return run[: cited[0] + 1] if cited and (introduced or not cited[0]) else run[: int(introduced)]


def find_block_quotations(lines: list[Line]) -> Iterator[SetAside]:
    """The quotations among a text's own lines: those after ">", and indented ones with a cue."""
    if not lines:
        return
    for line in lines:
        if line.text[0] == ">":
            yield SetAside(line.start, line.end, "quotation")
    least, index = _margin(lines) + _LEAST_INDENT, 0
    for indented, group in groupby(lines, lambda line: line.indent >= least):
        run = list(group)
        first, index = index, index + len(run)
        if indented and first:
            after = lines[index] if index < len(lines) else None
            if quoted := _indented_quotation(lines[max(first - 3, 0) : first], run, after):
                yield SetAside(quoted[0].start, quoted[-1].end, "quotation")


def _is_unmarked_block(text: str, source: int) -> bool:
    """Whether a paragraph whose citation starts at `source` is quoted and not paraphrased.

    A paraphrase has its citation before the stop, and seldom as its only one and with a page.
    """
    words = text[:source].rstrip()
    if not words or words.rstrip(".")[-1:] in "\"'":
        return False
    if words[-1] in ".?!":
        return True
    return bool(_PAGE.search(text, source)) and not any(find_citations(words))


def _introduced_length(following: list[Line]) -> int:
    """How many of the paragraphs after a colon are quoted: one of prose, or several of verse."""
    for index, line in enumerate(following):
        if LIST_MARK.match(line.text) or (not index and line.text[0] in "\"'"):
            break
        source = source_start(line.text)
        if source is not None and not index:
            return int(_is_unmarked_block(line.text, source))
        if source is not None and source <= _LONGEST_VERSE:
            return index + 1
        stands_alone = not index and following[1:] and source_start(following[1].text) == 0
        if len(line.text) > _LONGEST_VERSE and not stands_alone:
            break
    return 0


def find_introduced_quotations(paragraphs: list[Line]) -> Iterator[SetAside]:
    """The quotations between a colon and a source that have no indent, in an unwrapped text."""
    index = 0
    while index < len(paragraphs):
        text = paragraphs[index].text
        index += 1
        if text.endswith(":") and not is_label(text):
            following = paragraphs[index : index + _MOST_VERSES]
            if length := _introduced_length(following):
                yield SetAside(following[0].start, following[length - 1].end, "quotation")
                index += length


def find_quoted_verse(paragraphs: list[Line]) -> Iterator[SetAside]:
    """Verse that a paragraph of prose introduces with a colon, with or without a source."""
    texts = [paragraph.text for paragraph in paragraphs]
    for poem in find_poems(texts) if any(text[-1] == ":" for text in texts) else ():
        lines = quoted_lines(texts, poem)
        if lines and lines[0] and len(lines) <= _MOST_VERSES:
            before = texts[lines[0] - 1]
            if before.endswith(":") and not is_label(before):
                yield SetAside(paragraphs[lines[0]].start, paragraphs[lines[-1]].end, "quotation")
