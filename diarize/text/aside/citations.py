"""Citations in running text: author and year, author and page, numbers, footnote marks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from diarize.languages import all_entries, in_any_language
from diarize.spans import SetAside

# A citation by number in round brackets must be told from a writer's "(1) first, (2) second".
_NUMBERS = re.compile(r"\(([1-9]\d{0,2}(?: ?[,;-] ?[1-9]\d{0,2}){0,20})\)")
_THOUSANDS = re.compile(r"\d{1,3},\d{3}")
_WORD_BEFORE = re.compile(r"(?<![\w'])([^\W\d_][\w']*|\d{4}|\d+%)([\"')]*[.,;:]?[\"']?)( ?)$")
_ENDS_CLAUSE = re.compile(r" ?(?:[.,;:?!](?!\d)|\n|$)")
_NUMBERED = re.compile(in_any_language(lambda one: one.citations.numbered), re.IGNORECASE)
_PARTS = re.compile(in_any_language(lambda one: one.citations.parts) + "s?", re.IGNORECASE)
_NUMERALS = frozenset(all_entries(lambda one: one.citations.numerals))
_LINKING_CLASSES = ("articles", "prepositions", "coordinators", "subordinators")
# After these the bracket is part of the sentence: "as in (2)", "and (3) the rest".
_LINKING_WORDS = frozenset(
    all_entries(lambda one: sum((one.word_classes[name] for name in _LINKING_CLASSES), ()))
)
_LOOK_BACK = 40
# A wider range is more often one of ages or scores.
_WIDEST_RANGE = 5
# A larger number after a name is an age: "Boulez (76)".
_LEAST_AGE = 16
# In a text with this many certain citations, the doubtful ones are citations too.
_FEWEST_CERTAIN_CITATIONS = 2


def _is_name(text: str, word: re.Match[str]) -> bool:
    in_sentence = text[max(word.start() - 2, 0) : word.start()][:1].isalpha()
    return word[1].istitle() and not word[2] and in_sentence


def _enumeration_starts(text: str, brackets: list[re.Match[str]]) -> set[int]:
    """The starts of the brackets that count 1, 2 and so on, each before the words of an item."""
    found: set[int] = set()
    run: list[int] = []
    for bracket in brackets:
        if not bracket[1].isdigit() or _ENDS_CLAUSE.match(text, bracket.end()):
            continue
        if bracket[1] == "1":
            run = [bracket.start()]
        elif int(bracket[1]) == len(run) + 1:
            run.append(bracket.start())
            found.update(run if len(run) == 2 else run[-1:])
    return found


def _is_certain_citation(text: str, bracket: re.Match[str], is_item: bool) -> bool | None:
    """True for a citation, False for a doubtful case, and None for what is not one."""
    numbers = [int(number) for number in re.findall(r"\d+", bracket[1])]
    word = _WORD_BEFORE.search(text, max(bracket.start() - _LOOK_BACK, 0), bracket.start())
    if not word or _THOUSANDS.fullmatch(bracket[1]) or numbers != sorted(set(numbers)):
        return None
    name, marks, space = word.groups()
    if _NUMBERED.fullmatch(name) or _PARTS.fullmatch(name) or not (marks or space):
        return None
    if not marks and (name.lower() in _NUMERALS or name.lower() in _LINKING_WORDS):
        return None
    ends_clause = bool(_ENDS_CLAUSE.match(text, bracket.end()))
    if name == "al" or (marks in (".", ",") and not space and not name.isdigit()):
        return True
    if is_item or (marks[-1:] in (".", ",", ";", ":") and not ends_clause and len(numbers) == 1):
        return None
    if "-" in bracket[1] and not all(0 < b - a <= _WIDEST_RANGE for a, b in pairwise(numbers)):
        return False
    if _is_name(text, word) and len(numbers) == 1:
        return numbers[0] < _LEAST_AGE
    # A number that ends a line without a stop may be a formula's.
    has_stop = marks or text[bracket.end() : bracket.end() + 1] not in ("", "\n")
    return bool(ends_clause and has_stop) or len(numbers) > 1


def _find_numbered_citations(text: str) -> Iterator[re.Match[str]]:
    """The brackets such as "(3)" and "(1, 4-6)" that are citations."""
    brackets = list(_NUMBERS.finditer(text))
    items = _enumeration_starts(text, brackets)
    verdicts = [
        _is_certain_citation(text, bracket, bracket.start() in items) for bracket in brackets
    ]
    is_style = verdicts.count(True) >= _FEWEST_CERTAIN_CITATIONS
    labels = {
        bracket[1] for bracket, verdict in zip(brackets, verdicts, strict=True) if verdict is None
    }
    for bracket, verdict in zip(brackets, verdicts, strict=True):
        if verdict or (is_style and bracket[1] not in labels):
            yield bracket


_MONTH = in_any_language(lambda one: one.citations.months)
_PART = in_any_language(lambda one: one.citations.parts)
_UNIT = in_any_language(lambda one: one.citations.units)
_DATE = r"(?<![\d-])(?:1[5-9]|20)\d\d[a-z]?(?![\d-])"
_NO_DATE = rf"\b(?i:{in_any_language(lambda one: one.citations.undated)})"

_BRACKETED = re.compile(r"\([^()\n]{1,300}\)|\[[^\[\]\n]{1,100}\]")
_NUMERIC = re.compile(r"\[(?:\^\w{1,20}|\d{1,3}(?: ?[,;-] ?\d{1,3})*(?:, pp?\. ?[\d-]+)?)\]")
# A superscript saved as an ordinary number: "as was shown.12 The next".
_FOOTNOTE_MARK = re.compile(
    r"[.,;?!\"](?:(?<=[^\W\d_]{3}.)|(?<=[.,?!)]\")|(?<=[)\"][.,])|(?<= \d{4}\.))"
    r"(\d{1,3})(?= (\w)|\n|$| \")"
)
_TITLE = re.compile(r'"[^"]*"')
_CITED_TITLE = re.compile(r'[^ (]",? [\dn]')
_WORD = re.compile(r"[^\W\d_][\w'-]*")
_UNDATED = re.compile(_NO_DATE)
_YEAR = re.compile(f"{_DATE}|{_NO_DATE}")
# No date is written like these: (2001a), (1965: 210).
_YEAR_OF_A_WORK = re.compile(rf"\({_DATE}(?:(?<=[a-r])|: ?\d{{1,4}}(?:-\d{{1,4}})?)\)")
_PAGES = re.compile(r"(?:[(\[:]|[^\W\d_][.,\"]* )\d{1,4}(?:[-.:,] ?\d{1,4})*(?: ?ff?\.?)?[)\]]$")
_LOCATOR = re.compile(
    rf"\b{in_any_language(lambda one: one.citations.locators)}\.? ?\d"
    rf"|\b(?i:{in_any_language(lambda one: one.citations.back_references)})"
)
_LINKING = re.compile(in_any_language(lambda one: one.citations.linking))
_LEAD_IN = re.compile(in_any_language(lambda one: one.citations.lead_ins))
_CUE = re.compile(rf"\b{in_any_language(lambda one: one.citations.cues)}(?!\w)", re.IGNORECASE)
_NO_NAME = re.compile(f"{_MONTH}|{_PART}s?|{_UNIT}", re.IGNORECASE)
_NO_SOURCE = re.compile(
    rf"\b(?:{_MONTH}|{_PART}|{_UNIT}|in(?= \d))\b|[%$€£=]|^\(\d\d? \w", re.IGNORECASE
)
_WORD_AND_YEAR = re.compile(
    rf"(?<![\w'-])(?P<word>[^\W\d_][\w'-]*)(?P<link>(?: et\.? al)?\.?,?) [(\[]?(?:{_YEAR.pattern})"
    r"(?= ?[,;:.)\]]| pp?\b)"
)
# The most words of the writer's own that a citation may hold, as in "for a recent review".
_LONGEST_REMARK = 4


def _count_remark_words(text: str) -> int:
    """The number of lower-case words that are no part of a citation's usual wording."""
    words = _WORD.findall(_UNDATED.sub("", _CUE.sub("", _TITLE.sub("", text))))
    return sum(w.islower() and not (_LINKING.fullmatch(w) or _LEAD_IN.fullmatch(w)) for w in words)


def _is_worded_citation(bracket: str) -> bool:
    """Whether it is a source with a few words around it, as "(but see Harlow, 2019)" is."""
    cue = _CUE.search(bracket)
    for source in _WORD_AND_YEAR.finditer(bracket):
        name, link, before = source["word"], source["link"], bracket[: source.start()]
        if not name[0].isupper() or (_NO_NAME.fullmatch(name) and "al" not in link):
            continue
        # Without a cue or a comma, "(after Easter 2019)" would pass.
        is_set_off = cue or link or before[1:2].isupper() or len(before) == 1
        remark = _count_remark_words(bracket[source.end() :])
        return bool(is_set_off) and not _count_remark_words(before) and remark <= _LONGEST_REMARK
    if not cue or _count_remark_words(bracket) or _NO_SOURCE.search(bracket):
        return False
    # "(see Methods)" points into the text itself, so one word of cue needs a year or "et al".
    is_unambiguous = " " in cue[0] or _YEAR.search(bracket) or " et al" in bracket
    return bool(is_unambiguous) and any(
        word[0].isupper() for word in _WORD.findall(bracket, cue.end())
    )


def _is_citation(bracket: str, before: str) -> bool:
    """Whether a bracketed text is a citation, given the characters `before` it."""
    if _NUMERIC.fullmatch(bracket) or _YEAR_OF_A_WORK.fullmatch(bracket):
        return True
    if _is_worded_citation(bracket):
        return True
    words = _WORD.findall(_UNDATED.sub("", _TITLE.sub("", bracket)))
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
    """The numbers that directly follow punctuation, in group 1.

    Those after a comma are more often a missing space, and count only if the text has others.
    """
    marks = [
        mark
        for mark in _FOOTNOTE_MARK.finditer(text)
        if not (mark[0][0] == "." and mark[2] and not mark[2].isupper())
    ]
    return marks if any(mark[0][0] not in ",;" for mark in marks) else []


def find_citations(text: str) -> Iterator[SetAside]:
    """The bracketed citations and the footnote marks in `text`."""
    numbered = {match.start() for match in _find_numbered_citations(text)}
    for match in _BRACKETED.finditer(text):
        before = text[max(match.start() - 30, 0) : match.start()]
        if match.start() in numbered or _is_citation(match[0], before):
            yield SetAside(*match.span(), "citation")
    yield from (SetAside(*mark.span(1), "citation") for mark in find_footnote_marks(text))
