"""Whole texts as a transformer hears them: one vector each, and how alike those are."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from diarize.features.style import unit_length
from diarize.linking.profiles import Profiles, Prose, thinned
from diarize.scoring.encoders import Encoders

# The transformer is slow, so a longer text is sampled.
MAX_HEARD_WORDS = 3_000
_SAMPLE = 200
_LEAST_TO_STANDARDISE = 5


@dataclass(frozen=True, eq=False)
class Listener:
    """`centres` holds the mean vector of each language that the model knows."""

    encoders: Encoders
    centres: Mapping[str, NDArray[np.float32]]

    def voice(self, prose: Prose, language: str) -> NDArray[np.float32]:
        sentences = thinned(prose, MAX_HEARD_WORDS)
        words = [max(len(sentence.split()), 1) for sentence in sentences]
        return np.average(self.encoders.styles(sentences, language), axis=0, weights=words)

    def heard(
        self,
        profiles: Profiles,
        texts: Sequence[Prose],
        language: str,
        progress: Callable[[str, int, int], object] = lambda *_: None,
    ) -> Profiles:
        """The profiles of `texts`, with their voices."""
        found = []
        for prose in texts:
            found.append(self.voice(prose, language))
            progress("Encoding", len(found), len(texts))
        voices = np.array(found, dtype=np.float32)
        return replace(profiles, voices=voices - self.centres.get(language, voices.mean(axis=0)))


class Chorus:
    """The voices of one collection, each measured against the others."""

    def __init__(self, voices: NDArray[np.float32]) -> None:
        size = len(voices)
        self._plain = unit_length(voices)
        # What all the texts have in common is their genre or their subject.
        self._own = unit_length(voices - voices.mean(axis=0) * size / (size + 3))
        sample = np.linspace(0, size - 1, min(size, _SAMPLE)).round().astype(np.int64)
        cosines = self._own @ self._own[sample].T
        cosines[sample, np.arange(len(sample))] = np.nan
        self._usual = np.nanmean(cosines, axis=1)
        spreads = np.nanvar(cosines, axis=1)
        self._spreads = np.sqrt((spreads + np.median(spreads)) / 2) + 1e-6

    def columns(self, first: NDArray, second: NDArray) -> dict[str, NDArray]:
        plain, own = (np.einsum("ij,ij->i", v[first], v[second]) for v in (self._plain, self._own))
        excess = own - (self._usual[first] + self._usual[second]) / 2
        excess *= len(self._own) >= _LEAST_TO_STANDARDISE
        return {
            "voice: cosine": plain,
            "voice: excess": excess,
            "voice: standardised": excess / np.sqrt(self._spreads[first] * self._spreads[second]),
        }


def known_columns(voices: NDArray, known: NDArray, words: NDArray) -> dict[str, NDArray]:
    """Each of `voices` against the `known` ones as one, which have so many `words`."""
    pooled = np.average(known, axis=0, weights=np.sqrt(words))[None]
    return {"voice: cosine": unit_length(voices) @ unit_length(pooled)[0]}
