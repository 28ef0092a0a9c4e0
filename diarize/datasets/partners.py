"""Choose the writings that one is spliced or compared with: its author's own, and strangers'."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from diarize.datasets.corpus import Writing, by_author

# This many strangers are ranked by topic: enough for any splice, though some share a writer.
_RANKED = 60
# As `nearest`: any stranger, however far in topic.
ANY_TOPIC = _RANKED + 1
# Of a thousand answers to one prompt, the nearest is more like the host than any classmate is. So
# strangers are ranked among about this many of each topic.
_CLASS_SIZE = 40


class Partners:
    """Ranks `writings`, which are of one fold and language, by TF-IDF similarity of topic."""

    def __init__(self, writings: Sequence[Writing]) -> None:
        self._writings, self._authors = writings, by_author(writings)
        self._index = {writing: index for index, writing in enumerate(writings)}
        self._corpora = np.unique([w.corpus for w in writings], return_inverse=True)[1]
        vectorizer = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+", dtype=np.float32)
        self._topics = vectorizer.fit_transform(writing.text for writing in writings)
        self._postings = self._topics.T.tocsr()
        sizes = Counter((w.corpus, w.topic) for w in writings if w.topic)
        self._keep_probabilities = np.array(
            [_CLASS_SIZE / (sizes[w.corpus, w.topic] or 1) for w in writings]
        )
        self._rankings: dict[Writing, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}

    def _own(self, host: Writing) -> NDArray[np.int64]:
        return np.array([self._index[w] for w in self._authors[host.corpus, host.author]])

    def _strangers(self, host: Writing, other_corpus: bool) -> NDArray[np.int64]:
        is_stranger = np.ones(len(self._writings), bool)
        is_stranger[self._own(host)] = False
        wanted = is_stranger & ((self._corpora != self._corpora[self._index[host]]) == other_corpus)
        return np.flatnonzero(wanted if wanted.any() else is_stranger)

    def _ranking(self, host: Writing) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The writer's other work and the strangers', each with the nearest in topic first."""
        if host not in self._rankings:
            index, own = self._index[host], self._own(host)
            closeness = (self._topics[index] @ self._postings).toarray().ravel()
            strangers = self._strangers(host, False)
            drawn = (
                np.random.default_rng(index).random(len(strangers))
                < self._keep_probabilities[strangers]
            )
            own, strangers = (
                among[np.argsort(-closeness[among], kind="stable")[:_RANKED]]
                for among in (own[own != index], strangers[drawn])
            )
            self._rankings[host] = own, strangers
        return self._rankings[host]

    def _shuffled(self, ranked: NDArray, nearest: int, rng: np.random.Generator) -> list[Writing]:
        order = [*rng.permutation(ranked[:nearest]), *ranked[nearest:]]
        return [self._writings[index] for index in order]

    def own(self, host: Writing, nearest: int, rng: np.random.Generator) -> list[Writing]:
        """The author's other work, nearest in topic first, with the first `nearest` shuffled."""
        return self._shuffled(self._ranking(host)[0], nearest, rng)

    def strangers(
        self, host: Writing, nearest: int, rng: np.random.Generator, other_corpus: bool = False
    ) -> list[Writing]:
        """Other authors' work, ordered as in `own`, from the host's corpus or from the others."""
        if other_corpus or nearest >= ANY_TOPIC:
            ranked = rng.permutation(self._strangers(host, other_corpus))[:_RANKED]
        else:
            ranked = self._ranking(host)[1]
        return self._shuffled(ranked, nearest, rng)
