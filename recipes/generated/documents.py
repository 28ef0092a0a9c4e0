"""Documents for the later scorers, spliced from the log odds of sentences in unseen folds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.scorer_tables.generated import SentenceOdds
from diarize.models.generated import NgramModel
from recipes.generated.corpus import LabelledText

HOST_SHARES = {
    "university-uk-en": 0.3,
    "university-us-en": 0.12,
    "school-en": 0.22,
    "learners-en": 0.12,
    "students-en": 0.08,
    "proposals-en": 0.04,
    "essays-en": 0.03,
    "opinion-en": 0.03,
    "reviews-en": 0.03,
    "biscope/creative": 0.03,
}
# For each kind of document: how many are drawn, and its share of the texts that people check.
KINDS = {
    "honest": (5000, 0.715),
    "classmate": (2500, 0.11),
    "passage": (2500, 0.035),
    "passages": (700, 0.008),
    "mostly model": (900, 0.012),
    "model": (600, 0.02),
    "hybrid": (1500, 0.1),
}
_ESSAYS = ("biscope/essay", "outfox", "hart/essay")
_LEAST_TOKENS, _LEAST_DONATED = 200, 90
# Writers and models unlike those seen score nearer each other, so some are moved by up to this.
_SHIFTED, _PERSON_UP, _MODEL_DOWN = 0.35, 2.5, 1.5
_TEXTS_AT_ONCE = 300


class Scored(NamedTuple):
    odds: SentenceOdds
    is_model: NDArray[np.bool_]

    def part(self, start: int, end: int | None) -> "Scored":
        fields = (getattr(self.odds, name)[start:end] for name in _FIELDS)
        return Scored(SentenceOdds(*fields), self.is_model[start:end])

    def shifted(self, by: float) -> "Scored":
        return Scored(replace(self.odds, chat=self.odds.chat + by), self.is_model)


_FIELDS = ("chat", "continuation", "tokens", "opens_paragraph")


def _joined(*parts: Scored) -> Scored:
    fields = (np.concatenate([getattr(part.odds, name) for part in parts]) for name in _FIELDS)
    return Scored(SentenceOdds(*fields), np.concatenate([part.is_model for part in parts]))


def score_texts(texts: Sequence[LabelledText], ngrams: NgramModel) -> Iterator[Scored]:
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = texts[start : start + _TEXTS_AT_ONCE]
        opens = np.concatenate([text.opens_paragraph for text in batch]).tolist()
        sentences = [sentence for text in batch for sentence in text.sentences]
        odds = ngrams.odds(sentences, opens, [len(text.sentences) for text in batch])
        whole, first = Scored(odds, np.concatenate([text.is_model for text in batch])), 0
        for text in batch:
            yield whole.part(first, first + len(text.sentences))
            first += len(text.sentences)


def _run(text: Scored, tokens: float, at_breaks: bool, rng: np.random.Generator) -> tuple[int, int]:
    """A run of sentences of about so many tokens, from break to break if there are such."""
    opens, before = text.odds.opens_paragraph, np.append(0, text.odds.tokens.cumsum())
    edges = np.flatnonzero(np.append(opens | (not at_breaks or opens.sum() < 3), True))
    fitting = edges[before[edges] <= before[-1] - 0.8 * tokens]
    start = int(rng.choice(fitting)) if len(fitting) else 0
    later = edges[edges > start]
    return start, int(later[np.abs(before[later] - before[start] - tokens).argmin()])


def _with_passage(host: Scored, donor: Scored, rng: np.random.Generator) -> Scored:
    tokens = min(np.exp(rng.uniform(np.log(70), np.log(380))), 0.6 * host.odds.tokens.sum())
    at_breaks = rng.random() < 0.8
    start, end = _run(host, tokens, at_breaks, rng)
    passage = donor.part(*_run(donor, tokens, rng.random() < 0.6, rng))
    opens = passage.odds.opens_paragraph & host.odds.opens_paragraph[1:].any()
    opens[0] = host.odds.opens_paragraph[start]
    passage = Scored(replace(passage.odds, opens_paragraph=opens), passage.is_model)
    return _joined(host.part(0, start), passage, host.part(end, None))


def draw_documents(
    texts: Sequence[LabelledText], ngrams: NgramModel, size: float, rng: np.random.Generator
) -> Iterator[tuple[str, Scored]]:
    """Each with its kind. `size` scales the numbers in KINDS."""
    pools = defaultdict(list)
    for text, scored in zip(texts, score_texts(texts, ngrams), strict=True):
        tokens = scored.odds.tokens.sum()
        if text.kind == "hybrid":
            pools["hybrid"].append(scored)
        elif text.kind == "human" and tokens >= _LEAST_TOKENS:
            pools[text.source].append(scored)
        elif text.is_model.all() and text.is_for_training and tokens >= _LEAST_DONATED:
            pools["essays" if text.source in _ESSAYS else "other models"].append(scored)
    sources = [source for source in HOST_SHARES if source in pools]
    shares = np.array([HOST_SHARES[source] for source in sources])

    def one_of(pool: str, most_shift: float = 0) -> Scored:
        text = pools[pool][rng.integers(len(pools[pool]))]
        return text.shifted(rng.random() * most_shift) if rng.random() < _SHIFTED else text

    def by_model() -> Scored:
        is_essay = "essays" in pools and rng.random() < 0.75
        return one_of("essays" if is_essay else "other models", -_MODEL_DOWN)

    for kind, (count, _) in KINDS.items():
        for source in rng.choice(sources, max(round(size * count), 1), p=shares / shares.sum()):
            host = one_of(source, _PERSON_UP)
            if kind == "classmate":
                host = _with_passage(host, one_of(source), rng)
            elif kind in ("passage", "passages"):
                for _ in range(1 if kind == "passage" else rng.integers(2, 4)):
                    host = _with_passage(host, by_model(), rng)
            elif kind == "mostly model":
                host = _with_passage(by_model(), host, rng)
            elif kind != "honest":
                host = one_of("hybrid") if kind == "hybrid" else by_model()
            yield kind, host
