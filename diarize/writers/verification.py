"""Whether a text reads like an author's known writing."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from numpy.typing import NDArray
from scipy.special import expit, logit

from diarize.errors import InputError
from diarize.features.habits import Habits
from diarize.files import PathLike
from diarize.models.calibration import conformal_p_value
from diarize.results import Evidence, Reference
from diarize.text.document import Quotations, prepare
from diarize.writers.evidence import differing_habits, shared_habits, side_by_side, with_spans
from diarize.writers.known import (
    MAX_KNOWN,
    UNFAMILIAR,
    KnownWriting,
    lacking_known_words,
    reason_not_to_judge,
    usable_writing,
)
from diarize.writers.model import LinkingModel, load_any_model
from diarize.writers.preparing import checked_share, listed_texts, text_names
from diarize.writers.profiles import Indices, Prose, word_count
from diarize.writers.results import Verification

_SHORT_WORDS = 300
_UNACCENTED = "Both sides are typed without accents, which makes any two texts look alike."
_OTHER_LANGUAGE = (
    "The error rates were set on texts that are mostly English, and may not hold here."
)


def verification_evidence(
    text: Habits, known: Habits, owners: Indices, at_large: NDArray | None, is_alike: bool
) -> tuple[Evidence, ...]:
    """`known` has a row for each of `owners`: 0 for the author, and more for the background."""
    own, others = (known.merged(1.0 * which[None]) for which in (owners == 0, owners > 0))
    pair, places = side_by_side(text, own), ("here", "in the known writing")
    if not is_alike:
        return tuple(differing_habits(pair, places[1]))
    if owners.any():
        return tuple(shared_habits(pair, others.rates()[0], places, "in the other people's texts"))
    assert at_large is not None
    return tuple(shared_habits(pair, at_large, places, "in writing at large"))


def with_verdict(
    result: Verification, score: float, own: NDArray, strangers: NDArray | None
) -> Verification:
    """Fill in an inconclusive `result` from its log likelihood ratio, but for the evidence.

    `own` and `strangers` are the ratios of trials. Texts of an unfamiliar kind have no `strangers`.
    """
    rate, probability = result.false_alarm_rate, float(expit(score + logit(result.prior)))
    p_value = conformal_p_value(-score, -own)
    stranger_p_value = None if strangers is None else conformal_p_value(score, strangers)
    verdict: Literal["same", "different", "inconclusive"] = "inconclusive"
    notes = [UNFAMILIAR] if strangers is None else []
    is_unlike = p_value <= rate
    is_alike = stranger_p_value is not None and stranger_p_value <= rate and score > 0
    if is_unlike and probability < 0.5:
        verdict = "different"
    elif is_alike and probability > 0.5:
        verdict = "same"
    elif is_alike or (is_unlike and score < 0):
        notes.append(
            f'With an even prior the verdict would be "{"same" if is_alike else "different"}". '
            "The style does not outweigh the prior that was given."
        )
    if rate < (least := 1 / (len(own) + 1)):
        notes.append(f'No text can be called "same" or "different" at a rate below {least:.2g}.')
    if min(result.words, result.known_words) < _SHORT_WORDS:
        notes.append(
            f"With under {_SHORT_WORDS} words on one side, another writer often goes unnoticed."
        )
    if result.language != "en":
        notes.append(_OTHER_LANGUAGE)
    return replace(
        result,
        verdict=verdict,
        probability=probability,
        p_value=p_value,
        stranger_p_value=stranger_p_value,
        reference=Reference(
            len(own), "texts of like length, each against its author's other writing"
        ),
        notes=(*notes, *result.notes),
    )


def _verified(result: Verification, prose: Prose, known: KnownWriting) -> Verification:
    """Fill in an inconclusive `result`, from the comparison of one text with the known writing."""
    text = known.profile([prose])
    pair = known.compare(text)
    score = float(known.log_ratios(pair)[0, 0])
    strangers = None if pair.are_unfamiliar[0] else known.trials("strangers", pair)
    if pair.are_unaccented[0]:
        result = replace(result, notes=(_UNACCENTED, *result.notes))
    result = with_verdict(result, score, known.trials("own", pair), strangers)
    habits = text.habits, known.profiles.habits, known.lineup.owners
    is_alike = score > 0 and result.verdict != "different"
    evidence = verification_evidence(*habits, known.model.habit_rates(known.language), is_alike)
    return replace(result, evidence=evidence)


def verify(
    text: str,
    known_texts: Iterable[str],
    prior: float = 0.5,
    *,
    background: Iterable[str] = (),
    false_alarm_rate: float = 0.05,
    language: str | None = None,
    preset: PathLike = "prose",
    encoder: object = None,
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    names: Iterable[str] | None = None,
    background_names: Iterable[str] | None = None,
) -> Verification:
    """Tell whether a text is by the author of some known writing.

    Args:
        text: The text in question. It needs 100 words of its own.
        known_texts: Up to 500 texts by one author, with 100 usable words in all. One that is a
            part of `text` is compared with the rest of it.
        prior: The probability of one author before reading, between 0 and 1.
        background: Up to 500 texts by other people, against which likeness is judged in so far as
            they are of the same kind. Without such texts, a kind that the model does not know is
            never "same".
        false_alarm_rate: The largest share of an author's own texts that is called "different",
            and of strangers' texts that is called "same".
        language: A language code such as "en". It is detected if left out.
        preset: "prose", "open" for commercial use, or the path of a linking model.
        encoder: Must be None: whole texts are compared without an encoder.
        ignore: Spans of `text` to set aside, as (start, end) in characters.
        quotations: "aside" to leave quotations out of all the texts, or "keep".
        template: Wording that the writers were given, which is set aside in all the texts.
        names: What the notes call each of `known_texts`.
        background_names: What the notes call each text of `background`.

    Returns:
        The verdict "same", "different" or "inconclusive", with its probability and evidence.

    Raises:
        InputError: If `text` or `known_texts` is empty, or an option is invalid.

    Examples:
        >>> text = diarize.read("examples/crossdoc-class/allotments.txt")
        >>> known = diarize.read("examples/essays/one-voice.txt")
        >>> result = crossdoc.verify(text, [known])
        >>> result.verdict, result.probability > 0.9
        ('same', True)
    """
    prior, rate = checked_share(prior, "prior"), checked_share(false_alarm_rate, "false_alarm_rate")
    if not (listed := listed_texts(known_texts, "known_texts", MAX_KNOWN)):
        raise InputError("known_texts is empty: give at least one text by the author")
    others = listed_texts(background, "background", MAX_KNOWN)
    model = load_any_model(preset, encoder)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    document = prepare(text, ignore=ignore, **options)
    usable = usable_writing(
        document,
        [zip(text_names(names, "known_texts", listed), listed, strict=True)],
        zip(text_names(background_names, "background", others), others, strict=True),
        **options,
    )
    result = Verification(
        verdict="inconclusive",
        prior=prior,
        false_alarm_rate=rate,
        words=word_count(usable.text),
        known_words=sum(map(word_count, usable.people[0])),
        known_texts=len(usable.people[0]),
        background_texts=len(usable.background),
        model=model.name,
        language=document.language,
        notes=(*document.notes, *usable.notes),
        set_aside=document.set_aside,
    )
    if not isinstance(model, LinkingModel):
        return model.verify(result, usable.text, usable.people[0], usable.background)
    reason = reason_not_to_judge(result.words, result.language, model.languages)
    if reason := reason or lacking_known_words(result.known_words):
        return replace(result, notes=(reason, *result.notes))
    known = KnownWriting.of(usable.people, usable.background, result.language, model)
    result = _verified(result, usable.text, known)
    result = replace(result, evidence=with_spans(result.evidence, document, usable.text))
    if result.verdict == "different" and (reason := model.reason_not_to_reject):
        return replace(result, verdict="inconclusive", notes=(reason, *result.notes))
    return result
