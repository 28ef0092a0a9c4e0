"""Whether a text reads like an author's known writing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from diarize.errors import InputError
from diarize.files import PathLike
from diarize.linking.blend import revised
from diarize.linking.copies import find_copies, without_shared_sentences
from diarize.linking.evidence import differing_habits, shared_habits
from diarize.linking.inputs import checked_share, listed_texts, prepared, titles
from diarize.linking.known import against_known
from diarize.linking.model import LinkingModel, load_model
from diarize.linking.profiles import Profiles, Prose, profile, word_count
from diarize.linking.results import Verification
from diarize.results import Reference
from diarize.scoring.encoders import EncoderChoice
from diarize.text.document import Document, Quotations, prepare

MIN_WORDS = 100
MAX_KNOWN = 500
_SHORT = 300
_COMPARABLE_TRIALS = 250
# The trials are too few to bear out longer odds than 400 to 1.
_MAX_LOG_RATIO = 6
FEW_GENRES = (
    "In this language the model knows only newspaper columns and reviews. In other kinds of "
    "writing, the probability of one writer runs far too high."
)


def usable_known(
    document: Document, known: Sequence[str], names: Sequence[str], **options: Any
) -> tuple[Prose, list[Prose], list[str]]:
    """The document's prose and the known texts', less what they share, and notes on the rest."""
    notes, others = [], []
    for name, text in zip(names, known, strict=True):
        other = prepared(text, **options)
        notes += [f"{name}: {note}" for note in other.reading_notes] if other else []
        if other is None or not other.prose:
            notes.append(f"Left out, as it has no words of its own: {name}.")
        elif other.language != document.language:
            notes.append(f"Left out, as it is in another language: {name}.")
        else:
            others.append((other.prose, name))
    others.sort(key=lambda other: (-word_count(other[0]), other[0]))
    copies = {
        copy.second - 1: copy for copy in find_copies([document.prose, *(p for p, _ in others)])
    }
    for index, copy in copies.items():
        source = others[copy.first - 1][1] if copy.first else "the text itself"
        notes.append(
            f"Left out as a copy: {others[index][1]} and {source} share {copy.overlap:.0%} of "
            "the shorter one's wording."
        )
    distinct = [prose for index, (prose, _) in enumerate(others) if index not in copies]
    own, *kept = without_shared_sentences([document.prose, *distinct])
    if len(own) < len(document.prose):
        notes.append("Sentences that the known writing has word for word were left out.")
    return own, [prose for prose in kept if prose], notes


def log_ratios(texts: Profiles, known: Profiles, model: LinkingModel, language: str) -> NDArray:
    """For each text, how much likelier it is from the known author than from another."""
    table = against_known(texts, known, model.norms[language])
    scores = revised(model.blend_for(language), "verifier", model.verifier.log_odds(table), table)
    return scores.clip(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)


def _p_value(score: float, words: int, known_words: int, trials: NDArray) -> tuple[float, int]:
    """Among trials of like lengths. The corpus in which the score is least odd decides."""
    found = []
    for corpus in np.unique(trials["corpus"]):
        own = trials[trials["corpus"] == corpus]
        gaps = np.hypot(np.log(own["words"] / words), np.log(own["known_words"] / known_words) / 2)
        scores = own["score"][np.argsort(gaps, kind="stable")[:_COMPARABLE_TRIALS]]
        found.append((float((1 + (scores <= score).sum()) / (1 + len(scores))), len(scores)))
    return max(found)


def _obstacle(result: Verification, model: LinkingModel) -> str | None:
    if result.words < MIN_WORDS:
        return f"The text has {result.words} words to judge, and {MIN_WORDS} are needed."
    if result.language not in model.norms:
        known = ", ".join(model.norms)
        return f"The model knows the languages {known}, and the text is in {result.language}."
    if result.known_words < MIN_WORDS:
        return (
            f"The known writing has {result.known_words} usable words, and {MIN_WORDS} are needed."
        )
    return None


def _judged(
    result: Verification, own: Prose, known: list[Prose], model: LinkingModel
) -> Verification:
    language, notes = result.language, list(result.notes)
    text, others = profile([own], language), profile(known, language)
    least_p = 0.0
    if (listener := model.listener) and (base := model.base):
        # The neural stage accuses too often alone, so the counted features must agree with it.
        counted = float(log_ratios(text, others, base, language)[0])
        least_p, _ = _p_value(counted, result.words, result.known_words, base.trials[language])
        text, others = (
            listener.heard(text, [own], language),
            listener.heard(others, known, language),
        )
    score = float(log_ratios(text, others, model, language)[0])
    probability = float(expit(score + logit(result.prior)))
    p_value, trials = _p_value(score, result.words, result.known_words, model.trials[language])
    p_value = max(p_value, least_p)
    differs = p_value <= result.false_alarm_rate and probability < 0.5
    if not differs and score < 0 and p_value <= result.false_alarm_rate:
        notes.append(
            f"The style is {np.exp(-score):.3g} times as likely from another writer. With an even "
            'prior the verdict would be "different", so "same" rests on the prior alone.'
        )
    elif not differs and score < 0 and probability < 0.5:
        notes.append(
            "Another writer is the likelier reading, but an author's own texts differ this much "
            'too often to call it "different". Here "same" means only that.'
        )
    if result.false_alarm_rate < 1 / (trials + 1):
        notes.append(f'No text can be called "different" at a rate below {1 / (trials + 1):.2g}.')
    if min(result.words, result.known_words) < _SHORT:
        notes.append(f"With under {_SHORT} words on one side, another writer often goes unnoticed.")
    if language != "en":
        notes.append(FEW_GENRES)
    pair, space = Profiles.stacked([text, others.pooled()]), model.norms[language].habits
    if score < 0 or differs:
        evidence = differing_habits(pair, space, "in the known writing")
    else:
        evidence = shared_habits(pair, [0, 1], space, ("here", "in the known writing"), "")
    return replace(
        result,
        verdict="different" if differs else "same",
        probability=probability,
        p_value=p_value,
        reference=Reference(
            trials, "texts of like length, each against its author's other writing"
        ),
        evidence=tuple(evidence),
        notes=tuple(notes),
    )


def verify(
    text: str,
    known_texts: Iterable[str],
    prior: float = 0.5,
    *,
    false_alarm_rate: float = 0.05,
    language: str | None = None,
    preset: PathLike = "prose",
    encoder: EncoderChoice = None,
    ignore: Iterable[tuple[int, int]] = (),
    quotations: Quotations = "aside",
    template: str | None = None,
    names: Iterable[str] | None = None,
) -> Verification:
    """Tell whether `text` reads like `known_texts`, which are all by one author.

    `prior` is the probability of that before reading. Of an author's own texts, at most the
    share `false_alarm_rate` is called "different". `names` are the known texts', for the notes.
    """
    prior, rate = checked_share(prior, "prior"), checked_share(false_alarm_rate, "false_alarm_rate")
    if not (listed := listed_texts(known_texts, "known_texts", MAX_KNOWN)):
        raise InputError("known_texts is empty: give at least one text by the author")
    model = load_model(preset, encoder)
    options: dict[str, Any] = {"language": language, "quotations": quotations, "template": template}
    document = prepare(text, ignore=ignore, **options)
    own, known, notes = usable_known(
        document, listed, titles(names, "known_texts", listed), **options
    )
    result = Verification(
        verdict="inconclusive",
        prior=prior,
        false_alarm_rate=rate,
        words=word_count(own),
        known_words=sum(map(word_count, known)),
        known_texts=len(known),
        model=model.name,
        language=document.language,
        notes=(*document.notes, *notes),
        set_aside=document.set_aside,
    )
    if obstacle := _obstacle(result, model):
        return replace(result, notes=(obstacle, *result.notes))
    return _judged(result, own, known, model)
