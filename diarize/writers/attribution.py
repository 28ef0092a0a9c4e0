"""Which of some people wrote a text, if any of them did."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from diarize.errors import InputError
from diarize.files import PathLike
from diarize.text.document import Quotations, prepare
from diarize.writers.delta import delta_distances
from diarize.writers.evidence import differing_habits, shared_habits, side_by_side
from diarize.writers.inputs import checked_share, listed_texts, titles
from diarize.writers.known import (
    MAX_KNOWN,
    MIN_WORDS,
    UNFAMILIAR,
    KnownWriting,
    checked_known,
    default_prior,
    obstacle,
    usable_writing,
    with_enough,
)
from diarize.writers.model import load_model
from diarize.writers.profiles import Prose, word_count
from diarize.writers.results import TO_NAME, Attribution

METHODS = ("default", "delta")
# A tenth of a standard deviation in Delta then counts for a factor of e in its scores.
_DELTA_SCALE = 10
_DELTA = (
    "Burrows's Delta always names the nearest person, even if someone else wrote the text. Its "
    "scores only rank: they are uncalibrated."
)


def chances_from(odds: NDArray) -> NDArray[np.float64]:
    """From texts by people's log odds against someone else, who gets what is left of 1."""
    return softmax(np.pad(odds, [(0, 0), (0, 1)]), axis=1)[:, :-1]


def _ranked(names: Iterable[str], chances: NDArray) -> dict[str, float]:
    return dict(sorted(zip(names, chances.tolist(), strict=True), key=lambda item: -item[1]))


def _by_delta(result: Attribution, text: Prose, writing: Mapping[str, list[Prose]]) -> Attribution:
    if len(writing) < 2:
        raise InputError("the method delta needs usable writing by two people or more")
    scores = softmax(-_DELTA_SCALE * delta_distances(text, list(writing.values())))
    ranked = _ranked(writing, scores)
    notes = (_DELTA, *result.notes)
    return replace(result, author=next(iter(ranked)), probabilities=ranked, notes=notes)


def _judged(
    result: Attribution, prose: Prose, names: list[str], known: KnownWriting
) -> Attribution:
    text = known.profile([prose])
    chances = chances_from(known.log_odds(text, result.prior))[0]
    best, notes = int(chances.argmax()), []
    pair = side_by_side(text.habits, known.habits(known.owners == best))
    there = f"in the writing of {names[best]}"
    if chances[best] > 0.5 and known.lineup.has_others:
        usual = known.habits(known.owners != best).rates()[0]
        evidence = shared_habits(pair, usual, ("here", there), "in the other people's texts")
    else:
        evidence = [] if chances[best] > 0.5 else differing_habits(pair, there)
    if known.are_unfamiliar(text)[0]:
        notes.append(UNFAMILIAR)
    if len(names) == 1:
        notes.append(f"Only {names[0]} could be compared with. For one person, verify says more.")
    return replace(
        result,
        author=names[best] if chances[best] >= TO_NAME else None,
        probabilities=_ranked(names, chances),
        evidence=tuple(evidence),
        notes=(*notes, *result.notes),
    )


def attribute(
    text: str,
    known: Mapping[str, Iterable[str]],
    *,
    prior: float | None = None,
    background: Iterable[str] = (),
    method: str = "default",
    language: str | None = None,
    preset: PathLike = "prose",
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
) -> Attribution:
    """Tell which of the people in `known`, a dict from names to their texts, wrote `text`.

    `prior` is the probability before reading that one of them did: by default 0.75, or less for
    under three people. `background` holds texts of the same kind by yet other people. `method` is
    "default", or "delta" for Burrows's Delta.

    `language` is detected if left out. `preset` is "prose" or the path of a linking model. The
    spans in `ignore` are set aside in `text`; `quotations` and `template` hold for all texts, as
    in `diarize.segment`.
    """
    if not (people := checked_known(known)):
        raise InputError('known is empty: give people and their texts, as in {"Ann": [essay]}')
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
    prior = None if prior is None else checked_share(prior, "prior")
    others, model = listed_texts(background, "background", MAX_KNOWN), load_model(preset)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    document = prepare(text, ignore=ignore, **options)
    named = [
        zip(titles(None, f"known[{person!r}]", own), own, strict=True)
        for person, own in people.items()
    ]
    beside = zip(titles(None, "background", others), others, strict=True)
    usable = usable_writing(document, named, beside, **options)
    writing, notes = with_enough(people, usable.people)
    result = Attribution(
        prior=prior or default_prior(len(writing) or len(people)),
        words=word_count(usable.text),
        known_words={
            person: sum(map(word_count, own))
            for person, own in zip(people, usable.people, strict=True)
        },
        method=method,
        model=model.name if method == "default" else method,
        language=document.language,
        notes=(*notes, *document.notes, *usable.notes),
        set_aside=document.set_aside,
    )
    if method == "delta" and writing and result.words >= MIN_WORDS:
        return _by_delta(result, usable.text, writing)
    if (reason := obstacle(result.words, result.language, model)) or not writing:
        return replace(result, notes=(reason or "Nobody could be compared with.", *result.notes))
    compared = KnownWriting.of([*writing.values()], usable.background, result.language, model)
    return _judged(result, usable.text, list(writing), compared)
