"""Why a passage is taken for a language model's, in terms that a reader can count."""

import numpy as np
from numpy.typing import NDArray

from diarize.pipeline.differences import LEAST_OCCURRENCES, least_score, z_scores
from diarize.pipeline.evidence import PASSAGE_INFLATION
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.occurrences import Occurrences
from diarize.results import Evidence
from diarize.text.document import Document

_MOST_EXAMPLES, _SHORTEST_WORD = 4, 5


def _sentence_evidence(
    text: Occurrences, generated: GeneratedText, sides: NDArray[np.bool_]
) -> Evidence:
    model_like, sizes = sides @ (1 * (generated.odds.chat > 0)), sides.sum(axis=1)
    here, elsewhere = (100 * model_like / sizes).tolist()
    description = (
        f"sentences worded like a language model's: {model_like[0]} of {sizes[0]} here, "
        f"{model_like[1]} of {sizes[1]} elsewhere"
    )
    spans = tuple(
        text.sentences[row] for row in np.flatnonzero(sides[0] & (generated.odds.chat > 0))
    )
    values = here, elsewhere, description, len(spans), spans
    return Evidence("language model", "model-like sentences", *values)


def _word_evidence(
    text: Occurrences, generated: GeneratedText, sides: NDArray[np.bool_]
) -> list[Evidence]:
    words = [[word for word in own if word.isalpha()] for own in text.sentence_words]
    vocabulary = sorted({word for own in words for word in own if len(word) >= _SHORTEST_WORD})
    weights = dict(zip(vocabulary, generated.model.ngrams.word_weights(vocabulary), strict=True))
    least = generated.model.thresholds.favoured_weight
    favoured = [[word for word in own if weights.get(word, 0) >= least] for own in words]
    counts = [np.array([[len(favoured[row])] for row in np.flatnonzero(side)]) for side in sides]
    bases = [np.maximum(text.words[side], 1)[:, None] for side in sides]
    uses, totals = ([int(side.sum()) for side in own] for own in (counts, bases))
    if uses[0] < LEAST_OCCURRENCES or z_scores(counts, bases)[0] < least_score(
        1, PASSAGE_INFLATION
    ):
        return []
    here, elsewhere = (1000 * use / total for use, total in zip(uses, totals, strict=True))
    used = sorted({word for index in np.flatnonzero(sides[0]) for word in favoured[index]})
    # A word that the rest of the text has too is likelier its subject than a manner.
    in_rest = {word for index in np.flatnonzero(sides[1]) for word in favoured[index]}
    examples = sorted(used, key=lambda word: (word in in_rest, -weights[word]))[:_MOST_EXAMPLES]
    description = (
        f"words that language models favour, such as {', '.join(map(repr, examples))}: "
        f"{uses[0]:,} in {totals[0]:,} words here ({here:.0f} per 1,000), "
        f"{uses[1]:,} in {totals[1]:,} words elsewhere ({elsewhere:.0f} per 1,000)"
    )
    spans = text.word_spans(set(used), sides[0])
    values = here, elsewhere, description, len(spans), spans
    return [Evidence("language model", "favoured words", *values)]


def generated_evidence(
    document: Document, generated: GeneratedText, here: NDArray[np.bool_], rest: NDArray[np.bool_]
) -> tuple[Evidence, ...]:
    """`here` and `rest` pick sentences, and neither is empty."""
    sides, text = np.stack([here, rest]), Occurrences(document)
    return (_sentence_evidence(text, generated, sides), *_word_evidence(text, generated, sides))
