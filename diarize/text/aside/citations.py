"""Citations in running text: author and year, author and page, numbers, footnote marks."""

import re
from collections.abc import Iterator

from diarize.spans import SetAside

_BRACKETED = re.compile(r"\([^()\n]{1,300}\)|\[[^\[\]\n]{1,100}\]")
_NUMERIC = re.compile(r"\[(?:\^\w{1,20}|\d{1,3}(?: ?[,;-] ?\d{1,3})*(?:, pp?\. ?[\d-]+)?)\]")
# A superscript that lost its height: "as was shown.12 The next".
_FOOTNOTE_MARK = re.compile(
    r"[.,;?!\"](?:(?<=[^\W\d_]{3}.)|(?<=[.,?!)]\")|(?<=[)\"][.,])|(?<= \d{4}\.))"
    r"(\d{1,3})(?= (\w)|\n|$| \")"
)
_TITLE = re.compile(r'"[^"]*"')
_CITED_TITLE = re.compile(r'[^ (]",? [\dn]')
_WORD = re.compile(r"[^\W\d_][\w'-]*")
_YEAR = re.compile(r"(?<![\d-])(?:1[5-9]|20)\d\d[a-z]?(?![\d-])|\b[nz]\. ?[dj]\.|χ\.χ\.")
_PAGES = re.compile(r"(?:[(\[:]|[^\W\d_][.,\"]* )\d{1,4}(?:[-.:,] ?\d{1,4})*(?: ?ff?\.?)?[)\]]$")
_LOCATOR = re.compile(r"\b(?:pp?|paras?|blz|σελ|σσ?)\.? ?\d|\b(?i:ibid|op\. ?cit|ό\.π|a\.w\.)")
_LINKING = re.compile(
    "a|also|al|and|as|b|c|cf|ch|chap|cit|cited|d|da|de|del|den|der|di|du|e|eds?|emphasis|added"
    "|et|ff?|for|g|i|ibid|idem|in|la|le|lines?|n|of|op|original|pp?|paras?|qtd|see|the|von"
    "|van|blz|bijv|en|geciteerd|j|o|ook|ten|ter|vgl|w|z|zie"
    "|ά|α|βλ|επίσης|κ|και|ό|π|σσ?|σελ|στο|συν|χ"
)
_NO_SOURCE = re.compile(
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|fig(?:ure|uur)?|table|tabel|appendix|chapter"
    r"|section|πίνακας|σχήμα|usd|eur|gmt|euro|ευρώ|in(?= \d))\b|[%$€£=]|^\(\d\d? \w",
    re.IGNORECASE,
)


def _is_citation(bracket: str, before: str) -> bool:
    if _NUMERIC.fullmatch(bracket):
        return True
    words = _WORD.findall(_TITLE.sub("", bracket))
    if any(word.islower() and not _LINKING.fullmatch(word) for word in words):
        return False
    if _LOCATOR.search(bracket):
        return True
    named = any(word[0].isupper() for word in words) or bool(_CITED_TITLE.search(bracket))
    after_quotation = before.rstrip().endswith(('"', "'")) and bracket[0] == "("
    if _NO_SOURCE.search(bracket) and not after_quotation:
        return False
    if named:
        is_name = after_quotation and not bracket.isupper() and len(words) <= 3
        return is_name or bool(_YEAR.search(bracket) or _PAGES.search(bracket))
    if after_quotation:
        return bool(_PAGES.search(bracket))
    last_word = "".join(before.split()[-1:])
    return bool(_YEAR.match(bracket, 1)) and (last_word[:1].isupper() or last_word == "al.")


def find_footnote_marks(text: str) -> list[re.Match[str]]:
    """A number after a comma is more often a missing space, unless the text has surer marks."""
    marks = [
        mark
        for mark in _FOOTNOTE_MARK.finditer(text)
        if not (mark[0][0] == "." and mark[2] and not mark[2].isupper())
    ]
    return marks if any(mark[0][0] not in ",;" for mark in marks) else []


def find_citations(text: str) -> Iterator[SetAside]:
    for match in _BRACKETED.finditer(text):
        if _is_citation(match[0], text[max(match.start() - 30, 0) : match.start()]):
            yield SetAside(*match.span(), "citation")
    yield from (SetAside(*mark.span(1), "citation") for mark in find_footnote_marks(text))
