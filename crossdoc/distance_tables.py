"""The distances between the texts of a collection, for other tools."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from crossdoc.api import Spans, analyse_texts
from diarize.errors import InputError
from diarize.files import PathLike
from diarize.options import Progress
from diarize.text.document import Quotations
from diarize.writers import PreparedCollection, listed_texts

# Past this, not every pair is scored.
_MAX_TEXTS = 2_000


def _check_comparable(texts: PreparedCollection) -> None:
    """An array has no notes, and no number would be true of these texts."""
    if empty := sorted(set(texts.unjudged) - {copy.second for copy in texts.copies}):
        raise InputError(f"{texts.names[empty[0]]} has too few words of its own to be compared")
    for index, language in zip(texts.indices, texts.languages, strict=True):
        if language != texts.language:
            raise InputError(
                f"{texts.names[index]} is in {language}, and most texts are in {texts.language}: "
                "compare one language at a time, or pass language= if they share one"
            )


def distances(
    texts: Iterable[str],
    *,
    language: str | None = None,
    preset: PathLike = "prose",
    ignore: Iterable[Spans] | None = None,
    quotations: Quotations = "aside",
    template: str | None = None,
    progress: Progress | None = None,
) -> NDArray[np.float64]:
    """Give each pair of texts a distance: 1 less the probability that they share an author.

    A copy is not judged. It takes the probabilities of its original, times the share of wording
    that the two have in common, so an exact copy is at distance 0.

    Args:
        texts: Up to 2,000 texts in one language, each by one author.
        language: A language code such as "en". It is detected for each text if left out.
        preset: "prose", or the path of a linking model.
        ignore: For each text, a list of spans to set aside, as (start, end) in characters.
        quotations: "aside" to leave quotations out, or "keep".
        template: Wording that the writers were given, which is set aside in all the texts.
        progress: Called with the name of a step, how much of it is done, and its total.

    Returns:
        The condensed vector, in the order of `scipy.spatial.distance.pdist`.

    Raises:
        InputError: If a text is nearly empty or in another language, or an option is invalid.

    Examples:
        >>> names = ["libraries", "allotments", "markets", "cycling"]
        >>> texts = [diarize.read(f"examples/crossdoc-class/{name}.txt") for name in names]
        >>> found = crossdoc.distances(texts)
        >>> found.shape, int(found.argmin())
        ((6,), 1)
    """
    if not (listed := listed_texts(texts, "texts", _MAX_TEXTS)):
        raise InputError("texts is empty: give a list of strings, one for each text")
    found = analyse_texts(
        listed,
        (1, len(listed)),
        preset=preset,
        ignore=ignore,
        progress=progress,
        language=language,
        quotations=quotations,
        template=template,
    )
    _check_comparable(found.texts)
    same, (first, second) = np.eye(len(listed)), np.take(found.texts.indices, found.pairs[:2])
    same[first, second] = same[second, first] = found.pairs.scores
    for copy in found.texts.copies:
        same[copy.second] = same[:, copy.second] = copy.overlap * same[copy.first]
        same[copy.second, copy.second] = 1
    return squareform(1 - same, checks=False)
