"""Make labelled documents of five kinds from writings whose authors are known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from diarize.errors import InputError
from diarize.evaluation.problem import Problem
from diarize.training.corpus import Writing, by_author, split_by_author
from diarize.training.passages import Excerpt, lay_out

KINDS = {"honest": 0.12, "shifted": 0.14, "patched": 0.2, "intruded": 0.29, "mixed": 0.25}
_MAX_INTRUDING_SHARE = 0.3
_MAX_NEIGHBOURS = 2000
_ATTEMPTS = 60


@dataclass(frozen=True)
class _Plan:
    """How one document is made. The defaults are those of the published figures."""

    passage_words: int
    turn_words: int
    max_passages: int = 3
    max_authors: int = 4
    at_paragraphs: bool = True
    paragraphs: bool = True
    host_words: int | None = None
    host_documents: int = 1
    donors: int = 1
    # Donors come from this many of the writings nearest in topic.
    nearest: int = 1
    other_corpus: bool = False
    uneven: bool = False


def _standard_plan(rng: np.random.Generator) -> _Plan:
    return _Plan(int(rng.choice([80, 150, 250])), int(rng.choice([150, 250, 400])))


def _varied_plan(rng: np.random.Generator, has_paragraphs: bool) -> _Plan:
    paragraphs = rng.random() < (0.88 if has_paragraphs else 0.5)
    return _Plan(
        passage_words=int(rng.choice([45, 80, 80, 150, 150, 250, 250, 450])),
        turn_words=int(rng.choice([100, 150, 150, 250, 250, 400, 400, 700])),
        max_passages=3 if rng.random() < 0.9 else 6,
        max_authors=4 if rng.random() < 0.88 else 9,
        at_paragraphs=paragraphs and rng.random() < 0.85,
        paragraphs=paragraphs,
        host_words=int(rng.integers(250, 1500)) if rng.random() < 0.25 else None,
        host_documents=1 if rng.random() < 0.85 else int(rng.choice([2, 2, 3, 4, 6, 14])),
        donors=1 if rng.random() < 0.85 else 2,
        nearest=int(rng.choice([1, 3, 10, _MAX_NEIGHBOURS])),
        other_corpus=rng.random() < 0.08,
        uneven=rng.random() < 0.3,
    )


class _Splicer:
    """Splices the writings of one fold and language."""

    def __init__(self, writings: Sequence[Writing], rng: np.random.Generator) -> None:
        self.writings, self.rng = writings, rng
        self.index = {writing: index for index, writing in enumerate(writings)}
        self.authors = by_author(writings)
        self._wholes: dict[Writing, Excerpt] = {}

    @cached_property
    def _topics(self) -> sparse.csr_matrix:
        vectorizer = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+")
        return vectorizer.fit_transform(writing.text for writing in self.writings)

    def _excerpt(self, writing: Writing) -> Excerpt:
        if writing not in self._wholes:
            self._wholes[writing] = Excerpt.whole(writing)
        return self._wholes[writing].paragraphed(self.rng)

    def _shuffled(self, writings: Sequence[Writing]) -> list[Writing]:
        return [writings[index] for index in self.rng.permutation(len(writings))]

    def _own(self, host: Writing) -> list[Writing]:
        return self._shuffled([w for w in self.authors[host.corpus, host.author] if w is not host])

    def _others(self, host: Writing, plan: _Plan) -> list[Writing]:
        others = [w for w in self.writings if (w.corpus, w.author) != (host.corpus, host.author)]
        return [w for w in others if (w.corpus != host.corpus) == plan.other_corpus] or others

    def _by_topic(self, host: Writing, writings: list[Writing], plan: _Plan) -> list[Writing]:
        topics = self._topics
        closeness = topics @ topics[self.index[host]].toarray().ravel()
        ranked = sorted(writings, key=lambda writing: -closeness[self.index[writing]])
        return self._shuffled(ranked[: plan.nearest]) + ranked[plan.nearest :]

    def _host(self, writing: Writing, plan: _Plan) -> Excerpt:
        whole = self._excerpt(writing)
        drawn = plan.host_words and whole.draw(plan.host_words, True, self.rng)
        return drawn[0] if drawn else whole

    def _take(self, spare: list[Excerpt], words: int, plan: _Plan) -> Excerpt | None:
        """Removes a stretch from the spare ones, so that no sentence is used twice."""
        words = int(words * self.rng.uniform(0.5, 2)) if plan.uneven else words
        for index in self.rng.permutation(len(spare)):
            if drawn := spare[index].draw(words, plan.at_paragraphs, self.rng):
                spare[index : index + 1] = drawn[1]
                return drawn[0]
        return None

    def _insert(self, hosts: list[Excerpt], donors: list[Writing], plan: _Plan) -> list[Excerpt]:
        spare = [self._excerpt(donor) for donor in donors[: plan.donors]]
        room = sum(host.words for host in hosts) * _MAX_INTRUDING_SHARE / (1 - _MAX_INTRUDING_SHARE)
        passages = []
        for _ in range(self.rng.integers(1, plan.max_passages + 1)):
            passage = self._take(spare, plan.passage_words, plan)
            if passage and passage.words <= room:
                passages.append(passage)
                room -= passage.words
        places = [(i, p) for i, host in enumerate(hosts) for p in host.places(plan.at_paragraphs)]
        chosen = sorted(self.rng.permutation(len(places))[: len(passages)], reverse=True)
        pieces = [[host] for host in hosts]
        for passage, (index, place) in zip(passages, (places[c] for c in chosen), strict=False):
            head = pieces[index][0]
            pieces[index][:1] = [
                head.part(0, place),
                passage,
                head.part(place, len(head.sentences)),
            ]
        return [piece for host in pieces for piece in host] if passages else []

    def _mix(self, host: Writing, plan: _Plan) -> list[Excerpt]:
        wanted = self.rng.integers(2, plan.max_authors + 1)
        firsts = {(host.corpus, host.author): host}
        for writing in self._by_topic(host, self._others(host, plan), plan):
            if len(firsts) < wanted:
                firsts.setdefault((writing.corpus, writing.author), writing)
        turns = []
        for first in firsts.values():
            n_turns = self.rng.integers(1, 4)
            sources = [[self._excerpt(w)] for w in [first, *self._own(first)][:n_turns]]
            if plan.uneven and self.rng.random() < 0.5:
                sources = sources[:1] * n_turns
            turns += [t for spare in sources if (t := self._take(spare, plan.turn_words, plan))]
        for _ in range(_ATTEMPTS):
            turns = [turns[index] for index in self.rng.permutation(len(turns))]
            if len(turns) > 1 and all(
                a.source.author != b.source.author for a, b in pairwise(turns)
            ):
                return turns
        return []

    def excerpts(self, kind: str, host: Writing, plan: _Plan) -> list[Excerpt]:
        """Empty where this host cannot make that kind."""
        if kind == "honest":
            return [self._host(host, plan)]
        if kind == "mixed":
            return self._mix(host, plan)
        own = self._own(host)
        extra = max(plan.host_documents - 1, kind == "shifted")
        hosts = [self._host(writing, plan) for writing in [host, *own[:extra]]]
        if kind == "shifted":
            return hosts if own else []
        donors = own[extra:] if kind == "patched" else self._others(host, plan)
        return self._insert(hosts, self._by_topic(host, donors, plan), plan)


def untouched(writing: Writing, name: str, group: str) -> Problem:
    return _problem(name, "honest", writing, group, [Excerpt.whole(writing)], _Plan(0, 0))


def _problem(
    name: str, kind: str, host: Writing, group: str, excerpts: list[Excerpt], plan: _Plan
) -> Problem:
    text, truth, seams = lay_out(
        excerpts, paragraphs=plan.paragraphs, break_at_seams=plan.at_paragraphs or kind == "shifted"
    )
    return Problem(
        name=name,
        text=text,
        task="intrusions" if kind == "intruded" else "diarization",
        truth=truth,
        language=host.language,
        group=group,
        kind=kind,
        corpus=host.corpus,
        host=host.author,
        seams=seams,
    )


def splice_folds(
    folds: Sequence[Sequence[Writing]],
    count: int,
    *,
    seed: int = 0,
    varied: bool = True,
    kinds: Mapping[str, float] = KINDS,
    shares: Mapping[str, float] | None = None,
) -> list[Problem]:
    """No document draws on two folds. `shares` weights the corpora; by default, a root of size."""
    rng = np.random.default_rng(seed)
    hosts = [(number, writing) for number, fold in enumerate(folds) for writing in fold]
    sizes = Counter(writing.corpus for _, writing in hosts)
    shares = shares or {corpus: size**0.5 for corpus, size in sizes.items()}
    odds = np.cumsum([shares[writing.corpus] / sizes[writing.corpus] for _, writing in hosts])
    splicers = {
        (number, language): _Splicer([w for w in folds[number] if w.language == language], rng)
        for number, language in dict.fromkeys((n, writing.language) for n, writing in hosts)
    }
    problems: list[Problem] = []
    for kind in rng.choice(
        list(kinds), count, p=np.divide(list(kinds.values()), sum(kinds.values()))
    ):
        for _ in range(_ATTEMPTS):
            number, host = hosts[odds.searchsorted(rng.random() * odds[-1])]
            plan = _varied_plan(rng, len(host.paragraphs) > 1) if varied else _standard_plan(rng)
            if excerpts := splicers[number, host.language].excerpts(kind, host, plan):
                name = f"problem-{len(problems) + 1}"
                problems.append(_problem(name, str(kind), host, f"fold-{number}", excerpts, plan))
                break
    return problems


def splice(
    writings: Sequence[Writing],
    count: int,
    *,
    seed: int = 0,
    varied: bool = True,
    folds: int = 3,
    kinds: Mapping[str, float] = KINDS,
) -> list[Problem]:
    """Up to `count` documents: a kind that the corpus cannot make is left out."""
    n_authors = len(by_author(writings))
    if count < 1 or folds < 1 or seed < 0:
        raise InputError("the count and the folds must be 1 or more, and the seed 0 or more")
    if n_authors < 2 * folds:
        raise InputError(
            f"{folds} folds need {2 * folds} authors, not {n_authors}: ask for fewer folds"
        )
    split = split_by_author(writings, folds, seed)
    return splice_folds(split, count, seed=seed, varied=varied, kinds=kinds)
