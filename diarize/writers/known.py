"""People's known writing: what of it is usable, and how other texts compare with it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.errors import InputError
from diarize.languages import language_name
from diarize.text.document import Document
from diarize.writers.copies import find_copies, part_of, without_shared_sentences
from diarize.writers.model import LinkingModel
from diarize.writers.normalisation import (
    MAX_TEXTS_COUNTED,
    Comparisons,
    Sides,
    background_sample,
    background_shares,
)
from diarize.writers.preparing import listed_texts, prepared
from diarize.writers.profiles import Indices, Profiles, Prose, profile, word_count
from diarize.writers.scores import score_against

MIN_WORDS, MAX_KNOWN, MAX_NAMES = 100, 500, 200
# Known texts are joined until they have so many words, and so many of the longest are compared.
_MIN_PIECE_WORDS, _MAX_PIECES = 200, 12
# Before reading, the probability that a text is by someone of a lineup.
_CANDIDATE_PRIOR = 0.75
# The trials are too few to support a likelihood ratio above 400.
MAX_LOG_RATIO = 6
UNFAMILIAR = (
    "The texts are unlike those that the model knows, so what they have in common may be their "
    "genre or period, and proves little. To judge it takes other people's texts, closer to them "
    "in kind than any that were given."
)


class UsableWriting(NamedTuple):
    """The prose of a text, of each person's known texts and of the background.

    `anchors` has, for each sentence of the document, the person whose known text holds it, or -1.
    Such sentences are not in `text`.
    """

    text: Prose
    people: list[list[Prose]]
    background: list[Prose]
    notes: list[str]
    anchors: Indices


def checked_known(known: object) -> dict[str, list[str]]:
    """The caller's mapping from names to texts, validated and sorted by name."""
    if not isinstance(known, Mapping) or not all(isinstance(n, str) and n.strip() for n in known):
        raise InputError('known must map names to lists of texts, as in {"Ann": [essay, letter]}')
    if len(known) > MAX_NAMES:
        raise InputError(f"known has {len(known):,} names; the limit is {MAX_NAMES}")
    return {
        name: listed_texts(known[name], f"known[{name!r}]", MAX_KNOWN) for name in sorted(known)
    }


def usable_writing(
    document: Document,
    people: Sequence[Iterable[tuple[str, str]]],
    background: Iterable[tuple[str, str]] = (),
    **options: Any,
) -> UsableWriting:
    """Prepare the known texts, and leave out copies, shared sentences and other languages.

    A known text that is a part of the document stays known writing, and the rest is questioned.

    Args:
        document: The questioned text.
        people: For each person, pairs of a text's name in notes and the text.
        background: The same pairs, for texts by other people.
        **options: Those of `prepare`.
    """
    notes, found = [], []
    for owner, texts in enumerate([*people, background]):
        for name, text in texts:
            other = prepared(text, **options)
            notes += [f"{name}: {note}" for note in other.reading_notes] if other else []
            if other is None or not other.prose:
                notes.append(f"Left out, as it has no words of its own: {name}.")
            elif other.language != document.language:
                notes.append(f"Left out, as it is in another language: {name}.")
            else:
                found.append((other.prose, owner, name))
    found.sort(key=lambda own: (own[1] == len(people), -word_count(own[0]), own[0]))
    parts = part_of(document.prose, [own[0] for own in found if own[1] < len(people)])
    held = {index: part for index, part in enumerate(parts, 1) if part is not None}
    is_known = np.any([np.zeros(len(document.prose), bool), *held.values()], axis=0)
    rest = tuple(compress(document.prose, ~is_known))
    prose, owners, names = zip((rest, -1, "the text itself"), *found, strict=True)
    left_out = set()
    for copy in find_copies(prose):
        # A text that two people hold cannot be credited to either.
        is_disputed = copy.first and owners[copy.first] != owners[copy.second] != len(people)
        left_out |= {copy.second, copy.first} if is_disputed else {copy.second}
        notes.append(
            f"{'Both left out as copies' if is_disputed else 'Left out as a copy'}: "
            f"{names[copy.second]} and {names[copy.first]} share {copy.overlap:.0%} of the shorter "
            "one's wording."
        )
    distinct = [index for index in range(len(prose)) if index not in left_out]
    own, *kept = without_shared_sentences([prose[index] for index in distinct])
    anchors = np.full(len(document.prose), -1)
    for index in sorted(held.keys() - left_out):
        anchors[held[index]] = owners[index]
        notes.append(f"{names[index]} is a part of the text, which is taken as that writer's.")
    for first, second in combinations(held, 2):
        anchors[held[first] & held[second] & (owners[first] != owners[second])] = -1
    if len(own) < len(rest):
        notes.append("Sentences that the known writing has word for word were left out.")
    writing: list[list[Prose]] = [[] for _ in range(len(people) + 1)]
    for index, sentences in zip(distinct[1:], kept, strict=True):
        writing[owners[index]] += [sentences] if sentences else []
    return UsableWriting(own, writing[:-1], writing[-1], notes, anchors)


def people_with_enough_words(
    names: Iterable[str], people: Sequence[list[Prose]]
) -> tuple[dict[str, list[Prose]], list[str]]:
    """The people who can be compared with, and a note on each of the others."""
    writing = dict(zip(names, people, strict=True))
    enough = {n: own for n, own in writing.items() if sum(map(word_count, own)) >= MIN_WORDS}
    return enough, [
        f"{name} cannot be named: that needs {MIN_WORDS} usable words of known writing."
        for name in writing
        if name not in enough
    ]


def reason_not_to_judge(words: int, language: str, languages: Collection[str]) -> str | None:
    """Why a text cannot be compared with any known writing, by a model that knows `languages`."""
    if words < MIN_WORDS:
        return f"The text has {words} words to judge, and {MIN_WORDS} are needed."
    if language not in languages:
        known = ", ".join(map(language_name, languages))
        return f"The model knows {known}, and the text is in {language_name(language)}."
    return None


def lacking_known_words(words: int) -> str | None:
    """Why so many words of known writing are too few, if they are."""
    if words < MIN_WORDS:
        return f"The known writing has {words} usable words, and {MIN_WORDS} are needed."
    return None


def default_prior(people: int) -> float:
    """The prior that one of the people wrote a text. Each gets no more than "someone else"."""
    return min(people / (people + 1), _CANDIDATE_PRIOR)


def known_pieces(texts: Sequence[Prose]) -> list[Prose]:
    """One person's texts, given the longest first, as they are compared: short ones are joined."""
    pieces: list[Prose] = []
    for prose in texts:
        if pieces and word_count(pieces[-1]) < _MIN_PIECE_WORDS:
            pieces[-1] = (*pieces[-1], *prose)
        else:
            pieces.append(prose)
    if len(pieces) > 1 and word_count(pieces[-1]) < _MIN_PIECE_WORDS:
        pieces[-2:] = [(*pieces[-2], *pieces[-1])]
    return pieces[:_MAX_PIECES]


def lined_up(
    people: Sequence[Sequence[Prose]], background: Sequence[Prose]
) -> tuple[list[Prose], Indices]:
    """The texts that are compared, the people's first, and a number for the writer of each."""
    others = [[background[index]] for index in background_sample(len(background))]
    groups = [*map(known_pieces, people), *others]
    owners = np.repeat(np.arange(len(groups)), [len(own) for own in groups])
    return [text for own in groups for text in own], owners


@dataclass(frozen=True, eq=False)
class Lineup:
    """The known texts of some candidates, followed by any background.

    Attributes:
        owners: The writer of each text, numbered from 0.
        sides: A row for each text.
        people: The number of candidates. They are the first owners.
        sample: The texts against which scores are normalised.
        among: The candidates' texts by `sample` by SCORES. Those within one owner are not read.
    """

    owners: Indices
    sides: Sides
    people: int
    sample: Indices
    among: NDArray[np.float32]

    def sizes(self, words: float, background_share: float) -> tuple[float, ...]:
        """What makes trials comparable with a text of so many `words`."""
        own = self.sides.words[self.owners < self.people]
        texts = min(len(own) / self.people, MAX_TEXTS_COUNTED)
        return words, own.mean(), texts, np.exp(background_share), self.people

    def comparisons(self, scores: NDArray, texts: Sides) -> Comparisons:
        """From questioned texts by known texts by SCORES: a pair for each text and person.

        A person's scores are means over their texts, so more writing brings no higher score.
        """
        is_own = np.arange(self.people)[:, None] == self.owners
        weights = is_own * np.sqrt(self.sides.words)
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        text, person = np.divmod(np.arange(len(scores) * self.people), self.people)
        people = Sides(np.exp(weights @ np.log(self.sides.words)), is_own @ self.sides.unaccented)
        theirs = np.tensordot(weights[:, : len(self.among)], self.among, 1)
        return Comparisons(
            (weights @ scores).reshape(len(text), -1),
            (texts.rows(text), people.rows(person)),
            (scores[:, self.sample][text], theirs[person]),
            ~is_own[:, self.sample][person],
            is_own.sum(axis=1)[person],
        )


@dataclass(frozen=True, eq=False)
class KnownWriting:
    """Known texts and any background, encoded and scored against each other.

    Attributes:
        model: The linking model.
        language: The language of all the texts.
        profiles: A row for each text, in the order of the lineup's `owners`.
        lineup: Who wrote each text, and the scores among them.
    """

    model: LinkingModel
    language: str
    profiles: Profiles
    lineup: Lineup

    @classmethod
    def of(
        cls,
        people: Sequence[Sequence[Prose]],
        background: Sequence[Prose],
        language: str,
        model: LinkingModel,
    ) -> "KnownWriting":
        """Each of the `people` has one text or more, the longest first."""
        texts, owners = lined_up(people, background)
        profiles, sample = profile(texts, language, model.network), background_sample(len(texts))
        sample = sample if owners.any() else sample[:0]
        scorer = model.scorer(profiles, language)
        among = score_against(scorer, np.flatnonzero(owners < len(people)), sample)
        lineup = Lineup(owners, Sides.of(profiles), len(people), sample, among)
        return cls(model, language, profiles, lineup)

    def profile(self, texts: Sequence[Prose]) -> Profiles:
        """Encode other texts in the same language."""
        return profile(texts, self.language, self.model.network)

    def compare(self, texts: Profiles) -> Comparisons:
        """A pair for each text and person."""
        both, size = Profiles.stacked([self.profiles, texts]), len(self.profiles)
        scorer = self.model.scorer(both, self.language)
        scores = score_against(scorer, np.arange(size, len(both)), np.arange(size))
        return self.lineup.comparisons(scores, Sides.of(texts))

    def log_ratios(self, pairs: Comparisons) -> NDArray[np.float64]:
        """Texts by people: the log likelihood ratio of that person against a stranger."""
        ratios = pairs.log_ratios(self.model.heads).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)
        return ratios.reshape(-1, self.lineup.people)

    def trials(self, kind: str, pairs: Comparisons, pair: int = 0) -> NDArray[np.float32]:
        """The best log ratios of "own" or of "strangers'" texts, in lineups like this `pair`'s."""
        words, share = pairs.sides[0].words[pair], background_shares(pairs.table)[pair]
        return self.model.trials[kind].comparable(*self.lineup.sizes(words, share))
