"""Citations by a number in round brackets, told from a writer's own "(1) first, (2) second"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from diarize.languages import all_entries, in_any_language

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
_ENOUGH_TO_BE_A_STYLE = 2


def _is_name(text: str, word: re.Match[str]) -> bool:
    in_sentence = text[max(word.start() - 2, 0) : word.start()][:1].isalpha()
    return word[1].istitle() and not word[2] and in_sentence


def _items(text: str, brackets: list[re.Match[str]]) -> set[int]:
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


def find_numbered_citations(text: str) -> Iterator[re.Match[str]]:
    """The brackets such as "(3)" and "(1, 4-6)" that are citations."""
    brackets = list(_NUMBERS.finditer(text))
    items = _items(text, brackets)
    verdicts = [
        _is_certain_citation(text, bracket, bracket.start() in items) for bracket in brackets
    ]
    is_style = verdicts.count(True) >= _ENOUGH_TO_BE_A_STYLE
    labels = {
        bracket[1] for bracket, verdict in zip(brackets, verdicts, strict=True) if verdict is None
    }
    for bracket, verdict in zip(brackets, verdicts, strict=True):
        if verdict or (is_style and bracket[1] not in labels):
            yield bracket
