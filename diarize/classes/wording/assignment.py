"""Finding wording that students share innocently: a prompt, a cover sheet or a declaration.

Many students may also share an essay. So that a large part of the class has a passage is not
enough: it must also read like a prompt or a cover sheet, or be too short to be anything else.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.languages import LANGUAGES, in_any_language
from diarize.pipeline.offsets import true_runs
from diarize.text.word_runs import Words

LEAST_STUDENTS, LEAST_SHARE = 4, 1 / 3
# What this share of the class has was handed out, if it comes with an instruction.
_NEARLY_ALL = 0.8
# Shorter runs are stock phrases, such as "in this essay I am going to".
_RUN = 8
# A text with less than this of its own is a copy as a whole, and says nothing of the assignment.
_LEAST_OWN_WORDS, _LEAST_OWN_SHARE = 50, 0.1
# What `prepare` sets aside of a template.
_TEMPLATE_RUN = 6
# In words. Common runs with no more between them are one passage, as on a filled-in cover sheet.
_MOST_GAP = 20
# In words: a title or a quoted sentence, a prompt's statement, and the scene that it may set.
_LINE, _STATEMENT, _SCENE = 40, 60, 150
_LONGEST_DECLARATION = 400
# A passage opens a text if no more words than this stand before it.
OPENING_WORDS = 40

_CLOSING = re.compile(r"[.?!:;\"'”’)]*")
_STOP = re.compile(r"[.?!:;\u037e]\S*\s|\n\s*\n")
_QUESTION = re.compile(r"[?\u037e]|(?<=[\u0370-\u03ff]);")
_INSTRUCTION = re.compile(
    rf"(?:\w{{1,2}}[.)] ?)?(?:[^.,]{{1,60}}, )?{in_any_language(lambda one: one.prompts.verbs)}\b",
    re.IGNORECASE,
)
_TERM = re.compile(rf"\b{in_any_language(lambda one: one.prompts.terms)}\b", re.IGNORECASE)

_Runs = NDArray[np.uint64]


class _Sentence(NamedTuple):
    """From word `first` up to `end`. `after` is what stands between it and the next word."""

    first: int
    end: int
    text: str
    after: str

    @property
    def size(self) -> int:
        return self.end - self.first

    @property
    def is_instruction(self) -> bool:
        return bool(_INSTRUCTION.match(self.text) or _TERM.search(self.text))


def _sentences(text: str, words: Words, first: int, end: int) -> list[_Sentence]:
    """A rough split, in any language."""
    found, starts = [], [*words.starts[first + 1 : end + 1].tolist(), len(text)]
    for last, following in zip(range(first, end), starts, strict=False):
        after = text[words.ends[last] : following]
        if last + 1 == end or _STOP.search(after):
            own = " ".join(text[slice(*words.span(first, last + 1))].split())
            found.append(_Sentence(first, last + 1, own, after))
            first = last + 1
    return found


def _prompt_end(sentences: Sequence[_Sentence], most_between: int) -> int:
    """The word after the last instruction or closing question, with its paragraph if short."""
    end = start = sentences[0].first
    for position, sentence in enumerate(sentences):
        ends_paragraph = "\n" in sentence.after or position + 1 == len(sentences)
        is_question = ends_paragraph and _QUESTION.search(sentence.text[-1:] + sentence.after)
        between = sentence.first - end
        if between > most_between:
            break
        if sentence.is_instruction or (is_question and between <= _STATEMENT):
            end = sentence.end
    rest = [sentence for sentence in sentences if sentence.first >= end]
    if end > start and rest and "\n" not in sentences[-len(rest) - 1].after:
        closing = next((one.end for one in rest if "\n" in one.after), rest[-1].end)
        end = closing if closing - end <= most_between else end
    return sentences[-1].end if end > start and sentences[-1].end - end <= _LINE else end


def _has_no_cues(passage: str) -> bool:
    # Slow to load, and few classes get this far.
    from diarize.text.language import detect_language

    return detect_language(passage) not in LANGUAGES


def _assignment_end(text: str, words: Words, first: int, end: int, is_usual: NDArray) -> int:
    """Up to which word a common passage could be the assignment's.

    `is_usual` tells for each word whether nearly all of the class has it.
    """
    opens = first <= OPENING_WORDS
    if end - first <= (_STATEMENT if opens else _LINE):
        return end
    sentences = _sentences(text, words, first, end)
    found = _prompt_end(sentences, _SCENE if opens else _STATEMENT)
    usual = [one for one in sentences if is_usual[one.first : one.end].mean() > 0.5]
    # A text to respond to, or a rubric, may be of any length.
    is_short = opens and sum(one.size for one in usual) <= _SCENE
    if usual and (is_short or any(one.is_instruction for one in usual)):
        breaks = (a.end for a, b in pairwise(usual) if b.first - a.end > _STATEMENT)
        found = max(found, next(breaks, usual[-1].end) if usual[0].first <= found + _LINE else 0)
    if (
        found < end <= first + _SCENE
        and opens
        and _has_no_cues(text[slice(*words.span(first, end))])
    ):
        return end
    return found


def _passages(is_common: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """The first word of each stretch of common runs, and the word after it."""
    passage = None
    for first, end in true_runs(is_common):
        if passage and first - passage[1] > _MOST_GAP:
            yield passage
            passage = None
        passage = passage[0] if passage else first, end
    if passage:
        yield passage


def _holders(students: Sequence[Sequence[Words]]) -> tuple[_Runs, NDArray[np.intp]]:
    """Each run, and how many students have it."""
    held = [np.unique(np.concatenate([words.runs(_RUN) for words in own])) for own in students]
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *held]), return_counts=True)


def _has_own_text(own: Sequence[Words], common: _Runs) -> bool:
    is_common = np.concatenate([words.covered(common, _RUN) for words in own])
    return (~is_common).sum() >= min(_LEAST_OWN_WORDS, _LEAST_OWN_SHARE * len(is_common))


def _common_runs(words: Sequence[Words], owners: Sequence[int]) -> tuple[_Runs, _Runs]:
    """The runs that a third of the students have, and four at least, and those of nearly all."""
    by_owner: dict[int, list[Words]] = {}
    for own, owner in zip(words, owners, strict=True):
        by_owner.setdefault(owner, []).append(own)
    students = list(by_owner.values())
    least = max(LEAST_STUDENTS, LEAST_SHARE * len(students) - 1e-9)
    runs, holders = _holders(students)
    if len(common := runs[holders >= least]):
        runs, holders = _holders([own for own in students if _has_own_text(own, common)])
    return runs[holders >= least], runs[holders >= max(least, _NEARLY_ALL * len(students))]


def find_assignment(
    texts: Sequence[str], words: Sequence[Words], owners: Sequence[int]
) -> list[str]:
    """The common passages that could be a prompt or a cover sheet, the longest first.

    `words` are those of `texts`. Texts with the same number in `owners` are one student's.
    """
    common, usual = _common_runs(words, owners)
    candidates: dict[bytes, tuple[str, _Runs]] = {}
    for text, own in zip(texts, words, strict=True) if len(common) else ():
        runs, is_usual = own.runs(_RUN), own.covered(usual, _RUN)
        is_taken = np.zeros(len(runs), bool)
        for first, end in _passages(own.covered(common, _RUN)):
            taken_end = _assignment_end(text, own, first, end, is_usual)
            is_taken[first : max(taken_end - _RUN + 1, first)] = True
        for first, last in true_runs(is_taken & np.isin(runs, common)) if len(runs) else ():
            start, end = own.span(first, last + _RUN - 1)
            closing = _CLOSING.match(text, end)
            passage = text[start : closing.end() if closing else end]
            candidates.setdefault(runs[first:last].tobytes(), (passage, runs[first:last]))
    shown: set[int] = set()
    passages = []
    for passage, runs in sorted(candidates.values(), key=lambda one: (-len(one[1]), one[0])):
        if not shown.issuperset(runs.tolist()):
            shown.update(runs.tolist())
            passages.append(passage)
    return passages


def is_prompt(text: str, words: Words, first: int, end: int) -> bool:
    """Whether these shared words are a question that opens the text, however few have it.

    With a choice of questions, only two or three students may have pasted the same one.
    """
    if first > OPENING_WORDS or end - first > _SCENE:
        return False
    return _prompt_end(_sentences(text, words, first, end), _STATEMENT) == end


def is_declaration(text: str, words: Words, first: int, end: int) -> bool:
    """Whether these shared words are a declaration of authorship that was not set aside.

    That others have it word for word shows a form, so it needs no title and no opening formula.
    """
    if end - first > _LONGEST_DECLARATION:
        return False
    claim, term, speaker = (
        re.compile(rf"\b{cues}", re.IGNORECASE)
        for cues in (
            in_any_language(lambda one: one.front_matter.claims + one.front_matter.declaring),
            in_any_language(lambda one: one.front_matter.declaration_terms),
            in_any_language(lambda one: one.prompts.signatories) + r"\b",
        )
    )
    sentences = _sentences(text, words, first, end)
    # An essay on plagiarism has such words too, but its writer declares nothing.
    if not any(claim.search(one.text) and speaker.search(one.text) for one in sentences):
        return False
    other = sum(
        one.size for one in sentences if not (claim.search(one.text) or term.search(one.text))
    )
    return other <= min(_STATEMENT, (end - first) / 2)


def template_runs(passages: Sequence[str]) -> _Runs:
    return np.unique(Words.of("\n\n".join(passages)).runs(_TEMPLATE_RUN))


def without_template(words: Words, runs: _Runs) -> Words:
    """`runs` are from `template_runs`."""
    return words.where(~words.covered(runs, _TEMPLATE_RUN))
