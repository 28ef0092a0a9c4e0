"""The notes that say what was set aside."""

from collections import Counter
from collections.abc import Iterable, Iterator

from diarize.spans import SetAside

_NAMES = {
    "quotation": "quotations",
    "citation": "citations",
    "footnote": "footnotes",
    "references": "references",
    "heading": "headings",
    "title page": "the title page",
    "table": "tables and lists",
    "formula": "formulas",
    "page header": "page headers and numbers",
    "line number": "line numbers",
    "caption": "captions",
    "contents": "the table of contents",
    "declaration": "the declaration of authorship",
    "glossary": "glossaries and lists of abbreviations",
    "template": "the assignment's text",
    "ignored": "passages ignored on request",
}
# These do not count towards the warning, since readers do not expect them to be judged.
_NOT_RUNNING_TEXT = (
    "references",
    "title page",
    "heading",
    "page header",
    "line number",
    "contents",
    "declaration",
)
_LARGE_SHARE = 0.3


def _count_non_blank(text: str) -> int:
    return len("".join(text.split()))


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"


def describe_set_aside(text: str, set_aside: Iterable[SetAside]) -> Iterator[str]:
    """Give each kind's share of the non-blank characters, and warn if the total is large."""
    sizes: Counter[str] = Counter()
    for start, end, kind in set_aside:
        sizes[kind] += _count_non_blank(text[start:end])
    if not sizes:
        return
    total = _count_non_blank(text)
    share = sizes.total() / total
    parts = (f"{_NAMES.get(kind, kind)} ({_percent(n / total)})" for kind, n in sizes.most_common())
    amount = _percent(share).capitalize()
    yield f"{amount} of the text was set aside and not judged: {', '.join(parts)}."
    not_running = sum(sizes[kind] for kind in _NOT_RUNNING_TEXT)
    unjudged = sizes.total() - not_running
    if unjudged > _LARGE_SHARE * (total - not_running):
        yield "That is a large share of the running text. The result applies to the rest only."
        if sizes["quotation"] > unjudged / 2:
            yield "Check that each passage set aside as a quotation has a source."
            yield (
                "If the quotations are the author's own words, as dialogue in fiction is, "
                'have them judged with quotations="keep" (--quotations keep).'
            )
