"""Putting names to the authors of a segmentation, from their known writing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from diarize.decoding.assembly import by_first_appearance
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.linking.inputs import listed_texts, titles
from diarize.linking.model import load_model
from diarize.linking.profiles import Prose, profile, word_count
from diarize.linking.verification import MAX_KNOWN, MIN_WORDS, log_ratios, usable_known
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


def _prose_by_author(result: Segmentation, document: Document, usable: Prose) -> list[Prose]:
    starts, kept = [segment.start for segment in result.segments], set(usable)
    places = np.searchsorted(
        starts, [document.sentences[i].start for i in document.judged], "right"
    )
    found: list[list[str]] = [[] for _ in range(result.n_authors)]
    for place, sentence in zip(places, document.prose, strict=True):
        if sentence in kept:
            found[result.segments[place - 1].author].append(sentence)
    return [*found]


def _merged(result: Segmentation, names: list[str | None]) -> Segmentation:
    """Authors of one name become one."""
    labels = by_first_appearance(
        np.array([names.index(n) if n else a for a, n in enumerate(names)])
    )
    count, segments = int(labels.max()) + 1, []
    for label, run in groupby(result.segments, key=lambda segment: int(labels[segment.author])):
        parts = list(run)
        confidence = np.average(
            [s.confidence for s in parts], weights=[s.end - s.start for s in parts]
        )
        segments.append(Segment(parts[0].start, parts[-1].end, label, min(float(confidence), 1.0)))
    chances: dict[int, float] = defaultdict(float)
    for number, chance in result.n_authors_probabilities.items():
        chances[count if count < number <= result.n_authors else number] += chance
    note = f"The style alone suggests {result.n_authors} authors; known writing made that {count}."
    return replace(
        result,
        n_authors=count,
        n_authors_probabilities=dict(chances),
        segments=tuple(segments),
        posteriors=result.posteriors @ np.eye(count)[labels],
        author_names=tuple(names[list(labels).index(label)] for label in range(count)),
        notes=(*result.notes, note),
    )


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

    Authors who are surely one known person are merged, down to `min_authors`. Without that
    number nobody is merged, as when the caller fixed the number of authors.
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
    parts = _prose_by_author(segmentation, document, tuple(usable))
    judged = [author for author, prose in enumerate(parts) if word_count(prose) >= MIN_WORDS]
    names: list[str | None] = [None] * segmentation.n_authors
    if language not in model.norms:
        notes.append(f"Authors can be named only in the languages {', '.join(model.norms)}.")
    elif writing and judged:
        profiles = profile([parts[author] for author in judged], language)
        ratios = [
            log_ratios(profiles, profile(w, language), model, language) for w in writing.values()
        ]
        # Nobody starts out likelier than a stranger, or weak evidence would name a sole person.
        odds = np.column_stack(ratios) + min(np.log((1 / _STRANGER - 1) / len(writing)), 0)
        chances = np.zeros((len(names), len(writing)))
        chances[judged] = softmax(np.pad(odds, [(0, 0), (0, 1)]), axis=1)[:, :-1]
        names = _names(chances, list(writing), len(names) - (min_authors or len(names)))
    if None in names:
        notes.append("An author without a name is a stranger, or wrote too little to be told.")
    named = replace(segmentation, author_names=tuple(names), notes=(*segmentation.notes, *notes))
    given = [name for name in names if name]
    return _merged(named, names) if len(set(given)) < len(given) else named
