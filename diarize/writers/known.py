"""People's known writing, made ready for comparing texts with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from diarize.errors import InputError
from diarize.features.habits import Habits
from diarize.text.document import Document
from diarize.writers.collection import sample_of
from diarize.writers.copies import find_copies, without_shared_sentences
from diarize.writers.inputs import listed_texts, prepared
from diarize.writers.measures import measure_against
from diarize.writers.model import LinkingModel
from diarize.writers.people import INSIDERS, Lineup, attribution_terms
from diarize.writers.profiles import Profiles, Prose, profile, word_count

MIN_WORDS, MAX_KNOWN, MAX_NAMES = 100, 500, 200
# Known texts are joined until they have so many words, and so many of the longest are compared.
_LEAST_PIECE, _MOST_PIECES = 200, 12
# The trials are too few to bear out longer odds than 400 to 1.
_MAX_LOG_RATIO = 6
UNFAMILIAR = (
    "The texts are unlike those that the model knows, so what they have in common may be their "
    "genre or period, and was not counted. Give other people's texts of the same kind."
)


class Usable(NamedTuple):
    """The prose of a text, of each person's known texts and of the background."""

    text: Prose
    people: list[list[Prose]]
    background: list[Prose]
    notes: list[str]


def checked_known(known: object) -> dict[str, list[str]]:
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
) -> Usable:
    """Less copies and shared sentences. Each text comes after the name that notes call it by."""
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
    prose, owners, names = zip((document.prose, -1, "the text itself"), *found, strict=True)
    left_out = set()
    for copy in find_copies(prose):
        # Of a text that two people hold, nobody can say whose it is.
        is_disputed = copy.first and owners[copy.first] != owners[copy.second] != len(people)
        left_out |= {copy.second, copy.first} if is_disputed else {copy.second}
        notes.append(
            f"{'Both left out as copies' if is_disputed else 'Left out as a copy'}: "
            f"{names[copy.second]} and {names[copy.first]} share {copy.overlap:.0%} of the shorter "
            "one's wording."
        )
    distinct = [index for index in range(len(prose)) if index not in left_out]
    own, *kept = without_shared_sentences([prose[index] for index in distinct])
    if len(own) < len(document.prose):
        notes.append("Sentences that the known writing has word for word were left out.")
    writing: list[list[Prose]] = [[] for _ in range(len(people) + 1)]
    for index, sentences in zip(distinct[1:], kept, strict=True):
        writing[owners[index]] += [sentences] if sentences else []
    return Usable(own, writing[:-1], writing[-1], notes)


def with_enough(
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


def obstacle(words: int, language: str, model: LinkingModel) -> str | None:
    """Why a text cannot be compared with any known writing."""
    if words < MIN_WORDS:
        return f"The text has {words} words to judge, and {MIN_WORDS} are needed."
    if language not in model.comparison.backgrounds:
        known = ", ".join(model.comparison.backgrounds)
        return f"The model knows the languages {known}, and the text is in {language}."
    return None


def default_prior(people: int) -> float:
    """That one of them wrote a text. Nobody starts out likelier than someone else does."""
    return min(people / (people + 1), INSIDERS)


def _pieces(texts: Sequence[Prose]) -> list[Prose]:
    pieces: list[Prose] = []
    for prose in texts:
        if pieces and word_count(pieces[-1]) < _LEAST_PIECE:
            pieces[-1] = (*pieces[-1], *prose)
        else:
            pieces.append(prose)
    if len(pieces) > 1 and word_count(pieces[-1]) < _LEAST_PIECE:
        pieces[-2:] = [(*pieces[-2], *pieces[-1])]
    return pieces[:_MOST_PIECES]


@dataclass(frozen=True, eq=False)
class KnownWriting:
    """`owners` numbers the `people` first, and then each text of the background."""

    model: LinkingModel
    language: str
    profiles: Profiles
    owners: NDArray[np.int64]
    people: int

    @classmethod
    def of(
        cls,
        people: Sequence[Sequence[Prose]],
        background: Sequence[Prose],
        language: str,
        model: LinkingModel,
    ) -> "KnownWriting":
        """Everyone has some writing, the longest text first."""
        others = [[background[index]] for index in sample_of(len(background))]
        groups = [*map(_pieces, people), *others]
        profiles = profile([text for own in groups for text in own], language, model.comparison)
        owners = np.repeat(np.arange(len(groups)), [len(own) for own in groups])
        return cls(model, language, profiles, owners, len(people))

    @cached_property
    def lineup(self) -> Lineup:
        texts, sample = np.arange(len(self.owners)), sample_of(len(self.owners))
        against = sample if self.owners.any() else sample[:0]
        comparer = self.model.for_language(self.language)
        among = measure_against(self.profiles, texts, against, *comparer)
        return Lineup(self.owners, self.profiles.words, self.people, sample, among)

    def profile(self, texts: Sequence[Prose]) -> Profiles:
        return profile(texts, self.language, self.model.comparison)

    def habits(self, is_wanted: NDArray[np.bool_]) -> Habits:
        """Of some of the known texts, as one."""
        return self.profiles.habits.merged(is_wanted[None].astype(np.float64))

    def are_unfamiliar(self, texts: Profiles) -> NDArray[np.bool_]:
        """For each text, whether nothing shows how alike strangers' texts of its kind are."""
        if self.lineup.has_others:
            return np.zeros(len(texts), bool)
        return self.model.are_unfamiliar(texts, self.profiles, self.language)

    def log_ratios(self, texts: Profiles) -> NDArray[np.float64]:
        """Texts by people: how much likelier the text is from the person than from a stranger."""
        both, size = Profiles.stacked([self.profiles, texts]), len(self.owners)
        rows, columns = np.arange(size, len(both)), np.arange(size)
        measures = measure_against(both, rows, columns, *self.model.for_language(self.language))
        network = self.model.among if self.lineup.has_others else self.model.alone
        ratios = network.log_odds(self.lineup.table(measures, texts.words))
        most = np.where(self.are_unfamiliar(texts), 0, _MAX_LOG_RATIO)[:, None]
        return ratios.reshape(len(texts), -1).clip(-_MAX_LOG_RATIO, most)

    def log_odds(self, texts: Profiles, prior: float) -> NDArray[np.float64]:
        """Texts by people: the log odds of that person against someone who is none of them."""
        ratios = self.log_ratios(texts)
        if self.people > 1:
            ratios = attribution_terms(ratios) @ self.model.attribution
        return ratios + logit(prior) - np.log(self.people)
