"""A linking model of release 0.1.0: its file, and its answers to the calls that it served."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from diarize.errors import InputError
from diarize.features.table import Table
from diarize.legacy.linking_0_1.collection import LARGEST_LEARNED, Collection
from diarize.legacy.linking_0_1.links import MAX_EXACT, score_pairs
from diarize.legacy.linking_0_1.profiles import HabitSpace, Norms, Profiles, profile
from diarize.legacy.spaces import StyleSpace
from diarize.models.archive import array_from, fingerprint
from diarize.models.calibration import conformal_p_value
from diarize.models.perceptron import Perceptron
from diarize.options import Progress
from diarize.results import Evidence, Reference
from diarize.writers.evidence import differing_habits, side_by_side
from diarize.writers.grouping import Pairs, group
from diarize.writers.known import lacking_known_words, reason_not_to_judge
from diarize.writers.preparing import PreparedCollection
from diarize.writers.profiles import Indices, Prose
from diarize.writers.results import Attribution, Verification

# The verifier has seen few longer texts, and must not grow surer without end.
_LONGEST = 5_000
_COMPARABLE_TRIALS = 250
# The trials are too few to bear out longer odds than 400 to 1.
_MAX_LOG_RATIO = 6
_SAME_IS_UNTESTED = (
    'The linking model is of release 0.1.0, which has no test for "same". Here that verdict means '
    'only that the text is not "different".'
)
_FEW_GENRES = (
    "In this language the model knows only newspaper columns and reviews. In other kinds of "
    "writing, the probability of one writer runs far too high."
)


def _against_known(texts: Profiles, known: Profiles, norms: Norms) -> Table:
    """A row for each of `texts`.

    Subject and genre are left out. In the corpora no student writes twice on one subject, and a
    verifier that saw it would hold that against one who does.
    """
    pooled = known.pooled()
    placed, each = norms.place(texts), norms.place(known)
    weights = np.sqrt(known.words) / np.sqrt(known.words).sum()
    columns = {}
    for name, values in norms.similarities(placed, norms.place(pooled)).items():
        columns[f"pooled: {name}"] = values[:, 0]
    for name, values in norms.similarities(placed, each).items():
        columns[f"mean: {name}"] = values @ weights
    # An author whose own texts differ may well write another that differs.
    pairs = np.outer(weights, weights) * ~np.eye(len(known), dtype=bool)
    among = norms.similarities(each, each)
    for name in ("style beyond strangers", "habits"):
        columns[f"among known: {name}"] = (among[name] * pairs).sum()
    columns["known: spread over texts"] = pairs.sum()
    del columns["pooled: genre"], columns["mean: genre"]
    columns["length: text"] = np.log(np.minimum(texts.words, _LONGEST))
    columns["length: known"] = np.log(min(pooled.words[0], 2 * _LONGEST))
    return Table.of(columns, len(texts))


def _p_value(score: float, words: int, known_words: int, trials: NDArray) -> tuple[float, int]:
    """Among trials of like lengths. The corpus in which the score is least odd decides."""
    found = []
    for corpus in np.unique(trials["corpus"]):
        own = trials[trials["corpus"] == corpus]
        gaps = np.hypot(np.log(own["words"] / words), np.log(own["known_words"] / known_words) / 2)
        scores = own["score"][np.argsort(gaps, kind="stable")[:_COMPARABLE_TRIALS]]
        found.append((conformal_p_value(-score, -scores.astype(np.float64)), len(scores)))
    return max(found)


def _with_verdict(
    result: Verification,
    prose: Prose,
    known_prose: Sequence[Prose],
    norms: Norms,
    verifier: Perceptron,
    trials: NDArray,
) -> Verification:
    """Fill in an inconclusive `result`. `norms` and `trials` are those of its language."""
    text, known = profile([prose], result.language), profile(known_prose, result.language)
    odds = verifier.log_odds(_against_known(text, known, norms))
    score = float(odds.clip(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)[0])
    probability = float(expit(score + logit(result.prior)))
    p_value, count = _p_value(score, result.words, result.known_words, trials)
    differs = p_value <= result.false_alarm_rate and probability < 0.5
    notes = [] if differs else [_SAME_IS_UNTESTED]
    if result.false_alarm_rate < 1 / (count + 1):
        notes.append(f'No text can be called "different" at a rate below {1 / (count + 1):.2g}.')
    if result.language != "en":
        notes.append(_FEW_GENRES)
    pair = side_by_side(text.habits, known.pooled().habits)
    return replace(
        result,
        verdict="different" if differs else "same",
        probability=probability,
        p_value=p_value,
        reference=Reference(count, "texts of like length, each against its author's other writing"),
        evidence=tuple(
            differing_habits(pair, "in the known writing") if score < 0 or differs else ()
        ),
        notes=(*notes, *result.notes),
    )


# Nobody is grouped unless one link is this sure, or a text expects so many partners. Without
# this, the likeliest of a class's many unlikely links would too often make a false group.
_SURE_LINK, _MANY_PARTNERS = 0.75, 2
_GROUPS_ARE_UNTESTED = (
    "The linking model is of release 0.1.0, so groups are not tested at a false-alarm rate, and "
    "links have no evidence. Leave the preset out for both."
)


def _norms(parts: Mapping[str, bytes], language: str) -> Norms:
    def arrays(folder: str) -> dict:
        start = f"{language}/{folder}/"
        return {Path(k).stem: array_from(v) for k, v in parts.items() if k.startswith(start)}

    style, habits, cohort = arrays("style"), arrays("habits"), arrays("cohort")
    style["nuisance"] = style["nuisance"].astype(np.float32)
    habits["names"] = tuple(habits["names"].tolist())
    return Norms(StyleSpace(**style), HabitSpace(**habits), cohort["counts"], cohort["words"])


@dataclass(frozen=True, eq=False)
class LegacyLinks:
    """What `CollectionLinks` is to a later model. Texts are numbered as in the collection."""

    model: "LegacyLinkingModel"
    size: int
    pairs: Pairs
    notes: list[str]
    # The model has no trials of strangers' collections, so no rate holds.
    lowest_rate: None = None

    def evidence(self, first: int, second: int) -> tuple[Evidence, ...]:
        return ()

    def labels(self, false_alarm_rate: float | None) -> Indices:
        scores, size = self.pairs.scores, self.size
        is_linked = scores.max(initial=0) >= _SURE_LINK or 2 * scores.sum() >= _MANY_PARTNERS * size
        return group(size, self.pairs, 1 if is_linked else size, size)


@dataclass(frozen=True, eq=False)
class LegacyLinkingModel:
    """The `EarlierLinkingModel` that a file of release 0.1.0 holds.

    Attributes:
        name: What results call the model.
        norms: What is usual in each language.
        trials: For each language, the scores of texts against their own author's other writing.
        likeness: Scores a pair of a collection.
        links: Makes that score a probability, in view of the other pairs.
        verifier: The log likelihood ratio of one writer, for a text and known writing.
        classic: A plain classifier of pairs, for the published method that needs one.
    """

    name: str
    norms: Mapping[str, Norms]
    trials: Mapping[str, NDArray[np.void]]
    likeness: Perceptron
    links: Perceptron
    verifier: Perceptron
    classic: Perceptron

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "LegacyLinkingModel":
        languages = json.loads(parts["languages.json"])
        return cls(
            f"linking-{fingerprint(parts)}",
            {language: _norms(parts, language) for language in languages},
            {language: array_from(parts[f"{language}/trials.npy"]) for language in languages},
            *(
                Perceptron.from_parts(parts, n)
                for n in ("likeness", "links", "verifier", "classic")
            ),
        )

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.norms)

    def attribute(self, result: Attribution, *_: object, **__: object) -> Attribution:
        raise InputError(
            "a linking model of release 0.1.0 only verifies, clusters and ranks links: leave the "
            "preset out"
        )

    def verify(
        self, result: Verification, text: Prose, known: Sequence[Prose], background: Sequence[Prose]
    ) -> Verification:
        if background:
            raise InputError(
                "a linking model of release 0.1.0 takes no background: leave one of the two out"
            )
        language = result.language
        reason = reason_not_to_judge(result.words, language, self.norms)
        if reason := reason or lacking_known_words(result.known_words):
            return replace(result, notes=(reason, *result.notes))
        norms, trials = self.norms[language], self.trials[language]
        return _with_verdict(result, text, known, norms, self.verifier, trials)

    def _limit_notes(self, language: str, size: int) -> Iterator[str]:
        if language not in self.norms:
            yield f"The model does not know {language}, so its probabilities are uncalibrated."
        if size > LARGEST_LEARNED:
            yield f"Past {LARGEST_LEARNED} texts, the probabilities are uncalibrated."
        if size > MAX_EXACT:
            yield f"Past {MAX_EXACT:,} texts, each is compared with its nearest neighbours only."

    def link(self, texts: PreparedCollection, progress: Progress) -> LegacyLinks:
        parts, notes = [Pairs.empty()], [_GROUPS_ARE_UNTESTED]
        for language in sorted(set(texts.languages)):
            members = np.flatnonzero([own == language for own in texts.languages])
            if len(members) > 1:
                profiles = profile([texts.prose[index] for index in members], language)
                norms = self.norms.get(language)
                found = score_pairs(profiles, norms, self.likeness, self.links, progress)
                parts.append(Pairs(members[found.first], members[found.second], found.scores))
                notes += self._limit_notes(language, len(members))
        pairs = Pairs(*map(np.concatenate, zip(*parts, strict=True)))
        return LegacyLinks(self, len(texts.prose), pairs.ranked(), notes)

    def baseline_links(self, texts: Sequence[Prose], language: str) -> Pairs:
        first, second = np.triu_indices(len(texts), 1)
        table = Collection(profile(texts, language), None).table(first, second)
        return Pairs(first, second, expit(self.classic.log_odds(table)))
