"""Putting names to the authors of a segmentation, from their known writing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from diarize.decoding.assembly import by_first_appearance
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.linking.dividing import Ratios, authors_of, divided
from diarize.linking.inputs import listed_texts, titles
from diarize.linking.model import load_model
from diarize.linking.profiles import Prose, profile, word_count
from diarize.linking.verification import FEW_GENRES, MAX_KNOWN, MIN_WORDS, log_ratios, usable_known
from diarize.results import Segment, Segmentation
from diarize.text.document import Document, Quotations

MAX_NAMES = 200
# Before reading, the chance that an author is none of the known people.
_STRANGER = 0.3
_TO_NAME, _TO_MERGE = 0.8, 0.9


def checked_known(known: object) -> dict[str, list[str]]:
    if not isinstance(known, Mapping) or not all(isinstance(n, str) and n.strip() for n in known):
        raise InputError('known must map names to lists of texts, as in {"Ann": [essay, letter]}')
    if len(known) > MAX_NAMES:
        raise InputError(f"known has {len(known):,} names; the limit is {MAX_NAMES}")
    return {
        name: listed_texts(known[name], f"known[{name!r}]", MAX_KNOWN) for name in sorted(known)
    }


def _prose_by_author(result: Segmentation, document: Document, usable: set[str]) -> list[Prose]:
    found: list[list[str]] = [[] for _ in range(result.n_authors)]
    for author, sentence in zip(authors_of(result, document), document.prose, strict=True):
        if sentence in usable:
            found[author].append(sentence)
    return [*found]


def _merged(result: Segmentation, names: list[str | None]) -> Segmentation:
    """Authors of one name become one."""
    labels = by_first_appearance(
        np.array([names.index(n) if n else a for a, n in enumerate(names)])
    )
    kept, segments = dict(zip(labels.tolist(), names, strict=True)), []
    for label, run in groupby(result.segments, key=lambda segment: int(labels[segment.author])):
        parts = list(run)
        confidence = np.average(
            [s.confidence for s in parts], weights=[s.end - s.start for s in parts]
        )
        segments.append(Segment(parts[0].start, parts[-1].end, label, min(float(confidence), 1.0)))
    return replace(
        result,
        n_authors=len(kept),
        segments=tuple(segments),
        posteriors=result.posteriors @ np.eye(len(kept))[labels],
        author_names=tuple(kept.values()),
    )


def _recounted(result: Segmentation, before: Segmentation) -> Segmentation:
    """The numbers of authors that known writing has ruled out give way to the one it found."""
    low, high = sorted((before.n_authors, result.n_authors))
    chances: dict[int, float] = defaultdict(float)
    for number, chance in before.n_authors_probabilities.items():
        chances[result.n_authors if low <= number <= high else number] += chance
    authors = "1 author" if before.n_authors == 1 else f"{before.n_authors} authors"
    note = (
        f"The style alone suggests {authors}. Known writing changed who wrote what, so the "
        "probabilities are uncalibrated."
    )
    return replace(result, n_authors_probabilities=dict(chances), notes=(*result.notes, note))


def _names(chances: NDArray, people: list[str], spare: int) -> list[str | None]:
    """The surest first. A name is given again only as often as there are authors to `spare`."""
    names: list[str | None] = [None] * len(chances)
    for author in np.argsort(-chances.max(axis=1), kind="stable"):
        name, chance = people[chances[author].argmax()], chances[author].max()
        if name not in names and chance >= _TO_NAME:
            names[author] = name
        elif spare > 0 and chance >= _TO_MERGE:
            names[author], spare = name, spare - 1
    return names


def _named(
    result: Segmentation, parts: list[Prose], people: list[str], ratios: Ratios, fewest: int
) -> Segmentation:
    chances = np.zeros((len(parts), len(people)))
    if judged := [author for author, prose in enumerate(parts) if word_count(prose) >= MIN_WORDS]:
        # Nobody starts out likelier than a stranger, or weak evidence would name a sole person.
        prior = min(np.log((1 / _STRANGER - 1) / len(people)), 0)
        odds = ratios([parts[author] for author in judged]) + prior
        chances[judged] = softmax(np.pad(odds, [(0, 0), (0, 1)]), axis=1)[:, :-1]
    names = _names(chances, people, len(parts) - fewest)
    given = [name for name in names if name]
    if len(set(given)) < len(given):
        return _merged(result, names)
    return replace(result, author_names=tuple(names))


def name_authors(
    segmentation: Segmentation,
    document: Document,
    known: Mapping[str, Iterable[str]],
    *,
    quotations: Quotations = "aside",
    template: str | None = None,
    min_authors: int | None = None,
    preset: PathLike = "prose",
) -> Segmentation:
    """Fill `author_names`, with None for a stranger and wherever the evidence is weak.

    An author who is surely two people is divided, and authors who are surely one known person
    are merged, down to `min_authors`. Without that number the segments stay as they are.
    """
    model, language, notes = load_model(preset), document.language, []
    options: dict[str, Any] = {"quotations": quotations, "template": template}
    writing, usable = {}, set(document.prose)
    for name, texts in checked_known(known).items():
        own, kept, remarks = usable_known(
            document, texts, titles(None, f"known[{name!r}]", texts), **options
        )
        usable &= set(own)
        notes += [remark for remark in remarks if remark not in notes]
        if sum(map(word_count, kept)) >= MIN_WORDS:
            writing[name] = kept
        else:
            notes.append(f"{name} cannot be named: that needs {MIN_WORDS} words of known writing.")
    result = replace(segmentation, author_names=(None,) * segmentation.n_authors)
    if language not in model.norms:
        notes.append(f"Authors can be named only in the languages {', '.join(model.norms)}.")
    elif writing and usable:
        people = [profile(own, language) for own in writing.values()]

        def ratios(texts: Sequence[Prose]) -> NDArray[np.float64]:
            profiles = profile(texts, language)
            return np.column_stack([log_ratios(profiles, own, model, language) for own in people])

        # The numbers that have a probability are those that the caller allows.
        most = max(segmentation.n_authors_probabilities)
        finer = divided(segmentation, document, usable, ratios) if min_authors else segmentation
        for parts in (finer, segmentation):
            prose = _prose_by_author(parts, document, usable)
            result = _named(parts, prose, list(writing), ratios, min_authors or parts.n_authors)
            if result.n_authors <= most:
                break
        if result.segments != segmentation.segments:
            result = _recounted(result, segmentation)
    if language != "en" and any(result.author_names):
        notes.append(FEW_GENRES)
    if None in result.author_names:
        notes.append("An author without a name is a stranger, or wrote too little to be told.")
    return replace(result, notes=(*result.notes, *notes))
