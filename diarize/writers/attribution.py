"""Which of some people wrote a text, if any of them did."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit, softmax

from diarize.errors import InputError
from diarize.features.habits import Habits
from diarize.files import PathLike
from diarize.models.calibration import conformal_p_value
from diarize.results import Evidence
from diarize.text.document import Document, Quotations, prepare
from diarize.writers.delta import N_WORDS, check_n_words, delta_distances, prepare_with_verse
from diarize.writers.evidence import differing_habits, shared_habits, side_by_side, with_spans
from diarize.writers.known import (
    MAX_KNOWN,
    MIN_WORDS,
    UNFAMILIAR,
    KnownWriting,
    UsableWriting,
    checked_known,
    default_prior,
    people_with_enough_words,
    reason_not_to_judge,
    usable_writing,
)
from diarize.writers.model import LinkingModel, load_any_model
from diarize.writers.normalisation import Comparisons
from diarize.writers.preparing import checked_share, listed_texts, text_names
from diarize.writers.profiles import Indices, Prose, word_count
from diarize.writers.results import NAMING_THRESHOLD, Attribution

ATTRIBUTION_METHODS = ("default", "delta")
# A tenth of a standard deviation in Delta then counts for a factor of e in its scores.
_DELTA_SCALE = 10
# A habit is evidence for a person only if it is nearer theirs than that of so many runners-up.
_RUNNERS_UP = 4
# The largest share of outsiders' texts that is given a name.
_OUTSIDERS_NAMED = 0.05
_DELTA_NOTE = (
    "Burrows's Delta always names the nearest person, even if someone else wrote the text. Its "
    "scores only rank: they are uncalibrated."
)


def person_probabilities(odds: NDArray) -> NDArray[np.float64]:
    """Texts by people, from their log odds against someone else, who gets what is left of 1."""
    return softmax(np.pad(odds, [(0, 0), (0, 1)]), axis=1)[:, :-1]


def _ranked(names: Iterable[str], probabilities: NDArray) -> dict[str, float]:
    return dict(sorted(zip(names, probabilities.tolist(), strict=True), key=lambda item: -item[1]))


def _by_delta(
    result: Attribution, text: Prose, writing: Mapping[str, list[Prose]], n_words: int
) -> Attribution:
    if len(writing) < 2:
        raise InputError("the method delta needs usable writing by two people or more")
    scores = softmax(-_DELTA_SCALE * delta_distances(text, list(writing.values()), n_words))
    ranked = _ranked(writing, scores)
    notes = (_DELTA_NOTE, *result.notes)
    return replace(result, author=next(iter(ranked)), probabilities=ranked, notes=notes)


def log_odds(ratios: NDArray, prior: float) -> NDArray[np.float64]:
    """From texts by people's log likelihood ratios, their log odds against someone else."""
    return ratios + logit(prior) - np.log(ratios.shape[1])


def can_be_named(known: KnownWriting, pairs: Comparisons) -> NDArray[np.bool_]:
    """Texts by people: whether few outsiders' texts are as like anybody in such a lineup."""
    ratios = known.log_ratios(pairs)
    allowed = np.zeros(ratios.shape, bool)
    for pair in np.flatnonzero(ratios.ravel() > 0).tolist():
        outsiders = known.trials("strangers", pairs, pair)
        allowed.flat[pair] = conformal_p_value(ratios.flat[pair], outsiders) <= _OUTSIDERS_NAMED
    return allowed


def _evidence(
    text: Habits, known: Habits, owners: Indices, probabilities: NDArray, names: list[str]
) -> list[Evidence]:
    """Habits that the text shares with the likeliest person, or else those in which it differs."""

    def habits(is_wanted: NDArray[np.bool_]) -> Habits:
        return known.merged(1.0 * is_wanted[None])

    best, *runners_up = np.argsort(-probabilities, kind="stable")[: 1 + _RUNNERS_UP]
    pair, there = side_by_side(text, habits(owners == best)), f"in the writing of {names[best]}"
    if probabilities[best] <= 0.5:
        return differing_habits(pair, there)
    if not owners.any():
        return []
    usual = habits(owners != best).rates()[0]
    rivals = [habits(owners == person).rates()[0] for person in runners_up]
    return shared_habits(pair, usual, ("here", there), "in the other people's texts", rivals)


def with_probabilities(
    result: Attribution,
    names: list[str],
    odds: NDArray,
    habits: tuple[Habits, Habits, Indices],
    is_unfamiliar: bool,
) -> Attribution:
    """Fill in `result` from each person's log odds against someone else.

    `habits` are those of the text and of the known texts, and the writer of each known text.
    """
    probabilities = person_probabilities(odds[None])[0]
    best, notes = int(probabilities.argmax()), [UNFAMILIAR] if is_unfamiliar else []
    if len(names) == 1:
        notes.append(f"Only {names[0]} could be compared with. For one person, verify says more.")
    return replace(
        result,
        author=names[best] if probabilities[best] >= NAMING_THRESHOLD else None,
        probabilities=_ranked(names, probabilities),
        evidence=tuple(_evidence(*habits, probabilities, names)),
        notes=(*notes, *result.notes),
    )


def _attributed(
    result: Attribution, prose: Prose, names: list[str], known: KnownWriting
) -> Attribution:
    text = known.profile([prose])
    pairs = known.compare(text)
    odds = log_odds(known.log_ratios(pairs), result.prior)[0]
    habits, best = (text.habits, known.profiles.habits, known.lineup.owners), odds.argmax()
    result = with_probabilities(result, names, odds, habits, pairs.are_unfamiliar[best])
    if result.author is None or can_be_named(known, pairs)[0, best]:
        return result
    note = f"{result.author} is not named, since outsiders' texts too often look this alike."
    return replace(result, author=None, notes=(note, *result.notes))


def read_with_people(
    text: str,
    known: object,
    background: Sequence[str],
    method: object,
    n_words: int,
    ignore: Iterable[tuple[int, int]],
    options: dict[str, Any],
) -> tuple[Document, list[str], UsableWriting]:
    """Check the caller's arguments, and give the text, the names and the usable writing."""
    if not (people := checked_known(known)):
        raise InputError('known is empty: give people and their texts, as in {"Ann": [essay]}')
    if not isinstance(method, str) or method not in ATTRIBUTION_METHODS:
        choices = ", ".join(ATTRIBUTION_METHODS)
        raise InputError(f"unknown method {method!r}: choose from {choices}")
    check_n_words(n_words, method)
    if method == "delta":
        document = prepare_with_verse(text, ignore=ignore, **options)
        # Delta takes languages that are not detected reliably, such as older ones.
        options = options | {"language": document.language, "prepare": prepare_with_verse}
    else:
        document = prepare(text, ignore=ignore, **options)
    named = [
        zip(text_names(None, f"known[{person!r}]", own), own, strict=True)
        for person, own in people.items()
    ]
    others = zip(text_names(None, "background", background), background, strict=True)
    return document, list(people), usable_writing(document, named, others, **options)


def attribute(
    text: str,
    known: Mapping[str, Iterable[str]],
    *,
    prior: float | None = None,
    background: Iterable[str] = (),
    method: str = "default",
    n_words: int = N_WORDS,
    language: str | None = None,
    preset: PathLike = "prose",
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
) -> Attribution:
    """Tell which of some people wrote a text, if any of them did.

    Args:
        text: The text in question. It needs 100 words of its own.
        known: Up to 200 names, each with a list of that person's texts. A person with under 100
            usable words is left out, with a note. If one of the texts is a part of `text`, the rest
            of `text` is judged.
        prior: The probability before reading that one of the people wrote the text. By default
            it is 0.75, or 0.5 for one person and 0.67 for two.
        background: Up to 500 texts of the same kind by yet other people.
        method: "default", or "delta" for Burrows's Delta, which always gives a name, and takes
            any language, and verse.
        n_words: For "delta", how many of the known writing's commonest words it compares.
        language: A language code such as "en". It is detected if left out.
        preset: "prose", "open" for commercial use, or the path of a linking model.
        ignore: Spans of `text` to set aside, as (start, end) in characters.
        quotations: "aside" to leave quotations out of all the texts, or "keep".
        template: Wording that the writers were given, which is set aside in all the texts.

    Returns:
        A probability for each person, and a name where one of them is likely enough.

    Raises:
        InputError: If `text` or `known` is empty, or an option is invalid.

    Examples:
        >>> def essay(name):
        ...     return diarize.read(f"examples/crossdoc-class/{name}.txt")
        >>> known = {
        ...     "Student A": [essay("libraries"), essay("railways")],
        ...     "Student B": [essay("park")],
        ...     "Student C": [essay("allotments")],
        ... }
        >>> crossdoc.attribute(essay("markets"), known).author
        'Student A'
    """
    prior = None if prior is None else checked_share(prior, "prior")
    others, model = listed_texts(background, "background", MAX_KNOWN), load_any_model(preset)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    document, people, usable = read_with_people(
        text, known, others, method, n_words, ignore, options
    )
    writing, notes = people_with_enough_words(people, usable.people)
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
        return _by_delta(result, usable.text, writing, n_words)
    if (
        reason := reason_not_to_judge(result.words, result.language, model.languages)
    ) or not writing:
        return replace(result, notes=(reason or "Nobody could be compared with.", *result.notes))
    if not isinstance(model, LinkingModel):
        return model.attribute(result, usable.text, writing, usable.background)
    compared = KnownWriting.of([*writing.values()], usable.background, result.language, model)
    result = _attributed(result, usable.text, list(writing), compared)
    return replace(result, evidence=with_spans(result.evidence, document, usable.text))
