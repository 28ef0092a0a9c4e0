"""Documents for the later scorers, spliced from the log odds of sentences in unseen folds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from diarize.features.generated import SentenceOdds
from recipes.generated.corpus import LabelledText

# For each kind of document: how many are drawn, and its share of the texts that people check.
KINDS = {
    "honest": (3000, 0.74),
    "classmate": (900, 0.11),
    "passage": (1900, 0.04),
    "passages": (300, 0.008),
    "passage and classmate": (400, 0.005),
    "mostly model": (400, 0.012),
    "model": (300, 0.02),
    "turn": (900, 0.065),
}
# The share of models' passages that each source gives. "" stands for all the others.
_DONOR_SHARES = {
    "recent/debates": 0.35,
    "recent/essays": 0.2,
    "biscope/essay": 0.2,
    "outfox": 0.12,
    "": 0.13,
}
_LEAST_TOKENS, _LEAST_DONATED = 200, 90
# Writers and models unlike those seen score nearer each other, so some are moved by up to this.
_SHIFTED, _PERSON_UP, _MODEL_DOWN = 0.35, 2.0, 1.5
# A model that goes on from a person's text takes on some of its manner.
_CONTINUATION_DOWN = 4.0


class Scored(NamedTuple):
    odds: SentenceOdds
    is_model: NDArray[np.bool_]

    def part(self, start: int, end: int | None) -> "Scored":
        return Scored(self.odds.rows(slice(start, end)), self.is_model[start:end])

    def shifted(self, by: float) -> "Scored":
        return Scored(replace(self.odds, chat=self.odds.chat + by), self.is_model)


_FIELDS = ("chat", "tokens", "opens_paragraph")


def _joined(*parts: Scored) -> Scored:
    fields = (np.concatenate([getattr(part.odds, name) for part in parts]) for name in _FIELDS)
    return Scored(SentenceOdds(*fields), np.concatenate([part.is_model for part in parts]))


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


def _turning(host: Scored, donor: Scored, rng: np.random.Generator) -> Scored:
    """A person's text that turns into a model's inside a paragraph."""
    first, second = (t.part(*_run(t, rng.uniform(50, 300), False, rng)) for t in (host, donor))
    joined = _joined(first, second.shifted(-rng.random() * _CONTINUATION_DOWN))
    joined.odds.opens_paragraph[len(first.is_model)] = False
    return joined


def draw_documents(
    texts: Sequence[LabelledText], odds: SentenceOdds, size: float, rng: np.random.Generator
) -> Iterator[tuple[str, Scored]]:
    """Each with its kind. `odds` are of all the sentences; `size` scales the numbers in KINDS."""
    people, models, start = defaultdict(list), defaultdict(list), 0
    for text in texts:
        scored = Scored(odds.rows(slice(start, start + len(text.sentences))), text.is_model)
        tokens, start = scored.odds.tokens.sum(), start + len(text.sentences)
        if text.kind == "human" and tokens >= _LEAST_TOKENS:
            people[text.source].append(scored)
        elif text.kind != "human" and tokens >= _LEAST_DONATED:
            models[text.source if text.source in _DONOR_SHARES else ""].append(scored)
    hosts, donors = list(people.values()), list(models.values())
    host_shares = np.array([sum(len(text.is_model) for text in pool) for pool in hosts])
    donor_shares = np.array([_DONOR_SHARES[source] for source in models])

    def one_of(pool: list[Scored], most_shift: float = 0) -> Scored:
        text = pool[rng.integers(len(pool))]
        return text.shifted(rng.random() * most_shift) if rng.random() < _SHIFTED else text

    def by_model() -> Scored:
        pool = donors[rng.choice(len(donors), p=donor_shares / donor_shares.sum())]
        return one_of(pool, -_MODEL_DOWN)

    for kind, (count, _) in KINDS.items():
        drawn = rng.choice(len(hosts), round(size * count), p=host_shares / host_shares.sum())
        for pool in (hosts[number] for number in drawn):
            host = one_of(pool, _PERSON_UP)
            if "classmate" in kind:
                host = _with_passage(host, one_of(pool, _PERSON_UP), rng)
            if "passage" in kind:
                for _ in range(rng.integers(2, 4) if kind == "passages" else 1):
                    host = _with_passage(host, by_model(), rng)
            elif kind == "mostly model":
                host = _with_passage(by_model(), host, rng)
            elif kind == "turn":
                host = _turning(host, by_model(), rng)
            elif kind == "model":
                host = by_model()
            yield kind, host
