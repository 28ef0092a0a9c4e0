"""Why a passage is taken for a language model's, in terms that a reader can count."""

import numpy as np
from numpy.typing import NDArray

from diarize.features.items import TOKEN
from diarize.pipeline.generated import GeneratedText
from diarize.results import Evidence
from diarize.text.document import Document

_MOST_EXAMPLES, _SHORTEST_WORD = 4, 5


def _sentence_evidence(generated: GeneratedText, sides: NDArray[np.bool_]) -> Evidence:
    model_like, sizes = sides @ (1 * (generated.odds.chat > 0)), sides.sum(axis=1)
    here, elsewhere = (100 * model_like / sizes).tolist()
    description = (
        f"sentences worded like a language model's: {model_like[0]} of {sizes[0]} here, "
        f"{model_like[1]} of {sizes[1]} elsewhere"
    )
    return Evidence("language model", "model-like sentences", here, elsewhere, description)


def _word_evidence(
    document: Document, generated: GeneratedText, sides: NDArray[np.bool_]
) -> list[Evidence]:
    words = [[w for w in TOKEN.findall(text.lower()) if w.isalpha()] for text in document.prose]
    vocabulary = sorted({word for own in words for word in own if len(word) >= _SHORTEST_WORD})
    weights = dict(zip(vocabulary, generated.model.ngrams.word_weights(vocabulary), strict=True))
    least = generated.model.thresholds.favoured_weight
    favoured = [[word for word in own if weights.get(word, 0) >= least] for own in words]
    uses, totals = (sides @ [len(own) for own in lists] for lists in (favoured, words))
    here, elsewhere = (1000 * uses / np.maximum(totals, 1)).tolist()
    if here <= elsewhere:
        return []
    used = sorted({word for index in np.flatnonzero(sides[0]) for word in favoured[index]})
    # A word that the rest of the text has too is likelier its subject than a manner.
    in_rest = {word for index in np.flatnonzero(sides[1]) for word in favoured[index]}
    examples = sorted(used, key=lambda word: (word in in_rest, -weights[word]))[:_MOST_EXAMPLES]
    description = (
        f"words that language models favour, such as {', '.join(map(repr, examples))}: "
        f"{here:.0f} per 1,000 words here, {elsewhere:.0f} elsewhere"
    )
    return [Evidence("language model", "favoured words", here, elsewhere, description)]


def generated_evidence(
    document: Document, generated: GeneratedText, here: NDArray[np.bool_], rest: NDArray[np.bool_]
) -> tuple[Evidence, ...]:
    """`here` and `rest` pick sentences, and neither is empty."""
    sides = np.stack([here, rest])
    return (_sentence_evidence(generated, sides), *_word_evidence(document, generated, sides))
