"""Make labelled documents of five kinds from writings whose authors are known."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from diarize.datasets.corpus import Writing, by_author, split_by_author
from diarize.datasets.excerpts import SourceExcerpt, lay_out
from diarize.datasets.partners import ANY_TOPIC, Partners
from diarize.datasets.problem import Problem
from diarize.errors import InputError

# In a mixed text, authors take turns, or each writes one part, or whole writings are joined.
Mixing = Literal["turns", "parts", "wholes"]
MIXINGS: dict[Mixing, float] = {"turns": 0.25, "parts": 0.4, "wholes": 0.35}


@dataclass(frozen=True)
class Plan:
    """The parameters of one splice. The host is its main writing, and donors give passages to it.

    Attributes:
        passage_words: The least words of an inserted passage.
        turn_words: The least words of a turn, where authors take turns.
        max_passages: The most passages to insert.
        replaced_share: If set, one passage replaces this share of the host, and none is inserted.
        mixing: How the authors of a mixed text share it.
        max_authors: The most authors of a mixed text.
        at_paragraphs: Whether cuts fall only between paragraphs.
        paragraphs: "own" keeps the layout, "made" gives paragraphs to a writing that has none,
            and "none" removes all breaks.
        host_words: If set, the host is cropped to about this many words.
        host_documents: How many of its author's writings make up the host.
        donors: The most writings that give passages.
        nearest: Donors are drawn from this many of the writings nearest in topic.
        other_corpus: Whether strangers come from another corpus.
        uneven: Whether the sizes of passages and turns vary at random.
    """

    passage_words: int = 0
    turn_words: int = 0
    max_passages: int = 3
    replaced_share: float | None = None
    mixing: Mixing = "turns"
    max_authors: int = 4
    at_paragraphs: bool = True
    paragraphs: Literal["own", "made", "none"] = "made"
    host_words: int | None = None
    host_documents: int = 1
    donors: int = 1
    nearest: int = 1
    other_corpus: bool = False
    uneven: bool = False


Planner = Callable[[Writing, np.random.Generator], Plan]
# The share of varied splices whose host is cropped or laid out anew.
NEW_LAYOUT_SHARE = 0.2


def has_paragraphs(writing: Writing) -> bool:
    """Whether `writing` has enough paragraphs for a run of them to be a passage."""
    return len(writing.paragraphs) > 2


def standard_plan(host: Writing, rng: np.random.Generator) -> Plan:
    """The `Planner` of the standard splices: whole paragraphs, in a few fixed sizes."""
    return Plan(int(rng.choice([80, 150, 250])), int(rng.choice([150, 250, 400])))


def with_new_layout(plan: Plan, host: Writing, rng: np.random.Generator) -> Plan:
    """Change `plan` to crop `host`, remove its paragraph breaks, or give it some."""
    if rng.random() < 0.5 and len(host.text) > 4000:
        return replace(plan, host_words=int(rng.integers(220, 1200)))
    if has_paragraphs(host):
        return replace(plan, paragraphs="none", at_paragraphs=False)
    return replace(plan, paragraphs="made", at_paragraphs=rng.random() < 0.8)


def varied_plan(host: Writing, rng: np.random.Generator) -> Plan:
    """The `Planner` that varies every parameter, for training."""
    mixing = list(MIXINGS)[rng.choice(len(MIXINGS), p=list(MIXINGS.values()))]
    usually, at_times = (2, 3) if mixing == "wholes" else (4, 9)
    plan = Plan(
        passage_words=int(rng.choice([45, 80, 80, 150, 150, 250, 250, 450])),
        turn_words=int(rng.choice([100, 150, 150, 250, 250, 400, 400, 700])),
        max_passages=3 if rng.random() < 0.9 else 6,
        replaced_share=rng.uniform(0.08, 0.38) if rng.random() < 0.7 else None,
        mixing=mixing,
        max_authors=usually if rng.random() < 0.9 else at_times,
        at_paragraphs=has_paragraphs(host) and rng.random() < 0.88,
        paragraphs="own",
        host_documents=1 if rng.random() < 0.96 else int(rng.choice([2, 2, 3, 4])),
        donors=1 if rng.random() < 0.8 else 2,
        nearest=int(rng.choice([1, 3, 3, 10, 10, 40, ANY_TOPIC])),
        other_corpus=rng.random() < 0.05,
        uneven=rng.random() < 0.3,
    )
    return with_new_layout(plan, host, rng) if rng.random() < NEW_LAYOUT_SHARE else plan


# The kinds of splice, and the share of each by default. `splice` describes them.
KINDS = {"honest": 0.12, "shifted": 0.14, "patched": 0.2, "intruded": 0.29, "mixed": 0.25}
_MAX_INTRUDING_SHARE = 0.3
_REPLACED_SHARES, _LEAST_REPLACED = (0.08, 0.35), 45
_PART_WORDS = (200, 900)
# Longer texts are read as books.
_MAX_WORDS = 10_000
_ATTEMPTS = 60


class _Splicer:
    """Splices the writings of one fold and language."""

    def __init__(self, writings: Sequence[Writing], rng: np.random.Generator) -> None:
        self.partners, self.rng = Partners(writings), rng
        self._wholes: dict[Writing, SourceExcerpt] = {}

    def _excerpt(self, writing: Writing, plan: Plan) -> SourceExcerpt:
        if writing not in self._wholes:
            self._wholes[writing] = SourceExcerpt.whole(writing)
        whole = self._wholes[writing]
        return (
            whole.paragraphed(self.rng)
            if plan.paragraphs == "made" or plan.at_paragraphs
            else whole
        )

    def _strangers(self, host: Writing, plan: Plan) -> list[Writing]:
        return self.partners.strangers(host, plan.nearest, self.rng, plan.other_corpus)

    def _host(self, writing: Writing, plan: Plan) -> SourceExcerpt:
        whole = self._excerpt(writing, plan)
        drawn = plan.host_words and whole.draw(plan.host_words, plan.at_paragraphs, self.rng)
        return drawn[0] if drawn else whole

    def _take(self, spare: list[SourceExcerpt], words: int, plan: Plan) -> SourceExcerpt | None:
        """Draw an excerpt and remove it from `spare`, so that no sentence is used twice."""
        words = int(words * self.rng.uniform(0.5, 2)) if plan.uneven else words
        for index in self.rng.permutation(len(spare)):
            if drawn := spare[index].draw(words, plan.at_paragraphs, self.rng):
                spare[index : index + 1] = drawn[1]
                return drawn[0]
        return None

    def _insert(
        self, hosts: list[SourceExcerpt], donors: list[Writing], plan: Plan
    ) -> list[SourceExcerpt]:
        spare = [self._excerpt(donor, plan) for donor in donors[: plan.donors]]
        room = sum(host.words for host in hosts) * _MAX_INTRUDING_SHARE / (1 - _MAX_INTRUDING_SHARE)
        passages = []
        for _ in range(self.rng.integers(1, plan.max_passages + 1)):
            passage = self._take(spare, plan.passage_words, plan)
            if passage and passage.words <= room:
                passages.append(passage)
                room -= passage.words
        places = [(i, p) for i, host in enumerate(hosts) for p in host.places(plan.at_paragraphs)]
        chosen = sorted(self.rng.permutation(len(places))[: len(passages)], reverse=True)
        excerpts = [[host] for host in hosts]
        for passage, (index, place) in zip(passages, (places[c] for c in chosen), strict=False):
            head = excerpts[index][0]
            excerpts[index][:1] = [
                head.part(0, place),
                passage,
                head.part(place, len(head.sentences)),
            ]
        return [excerpt for host in excerpts for excerpt in host] if passages else []

    def _replace(self, host: SourceExcerpt, donor: Writing, plan: Plan) -> list[SourceExcerpt]:
        """Replace a run of the host with one from the same relative place in the donor."""
        assert plan.replaced_share is not None
        place, source = self.rng.random(), self._excerpt(donor, plan)
        words = max(plan.replaced_share * host.words, _LEAST_REPLACED)
        start, end = host.run_near(place, words, plan.at_paragraphs)
        before, gone = host.part(0, start), host.part(start, end)
        middle = (before.words + gone.words / 2) / host.words
        passage = source.part(*source.run_near(middle, gone.words, plan.at_paragraphs))
        low, high = _REPLACED_SHARES
        share = passage.words / (host.words - gone.words + passage.words)
        if passage.words < _LEAST_REPLACED or not low <= share <= high:
            return []
        return [before, passage, host.part(end, len(host.sentences))]

    def _writers(self, host: Writing, plan: Plan) -> list[Writing]:
        """The host, and a writing by each of some strangers."""
        wanted = self.rng.integers(2, plan.max_authors + 1)
        firsts = {(host.corpus, host.author): host}
        for writing in self._strangers(host, plan):
            if len(firsts) < wanted:
                firsts.setdefault((writing.corpus, writing.author), writing)
        return list(firsts.values())

    def _parts(self, writings: list[Writing], plan: Plan) -> list[SourceExcerpt]:
        """One part by each writer, of equal or of unequal size. A short writing is taken whole."""
        sizes = self.rng.integers(*_PART_WORDS, len(writings))
        sizes = sizes if self.rng.random() < 0.7 else np.full(len(writings), sizes[0])
        parts: list[SourceExcerpt] = []
        for writing, words in zip(writings, sizes.tolist(), strict=True):
            whole = self._excerpt(writing, plan)
            drawn = whole.draw(
                words // 2 if plan.uneven and not parts else words, plan.at_paragraphs, self.rng
            )
            parts.append(drawn[0] if drawn else whole)
        return [parts[index] for index in self.rng.permutation(len(parts))]

    def _mix(self, host: Writing, plan: Plan) -> list[SourceExcerpt]:
        writings = self._writers(host, plan)
        if len(writings) < 2:
            return []
        if plan.mixing == "wholes":
            return [self._host(writing, plan) for writing in writings]
        if plan.mixing == "parts":
            return self._parts(writings, plan)
        turns = []
        for first in writings:
            n_turns = self.rng.integers(1, 4)
            own = [first, *self.partners.own(first, ANY_TOPIC, self.rng)]
            sources = [[self._excerpt(writing, plan)] for writing in own[:n_turns]]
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

    def excerpts(self, kind: str, host: Writing, plan: Plan) -> list[SourceExcerpt]:
        """The excerpts of one document, in order. Empty if this host cannot make `kind`."""
        if kind == "honest":
            return [self._host(host, plan)]
        if kind == "mixed":
            return self._mix(host, plan)
        own = self.partners.own(host, plan.nearest if kind == "patched" else ANY_TOPIC, self.rng)
        extra = max(plan.host_documents - 1, kind == "shifted")
        hosts = [self._host(writing, plan) for writing in [host, *own[:extra]]]
        if kind == "shifted":
            # Like parts by several writers, so that their sizes do not tell the two apart.
            is_parts = own and plan.mixing == "parts" and self.rng.random() < 0.5
            return self._parts([host, own[0]], plan) if is_parts else hosts if own else []
        donors = own[extra:] if kind == "patched" else self._strangers(host, plan)
        if donors and plan.replaced_share and not extra:
            return self._replace(hosts[0], donors[0], plan)
        return self._insert(hosts, donors, plan)


def untouched(writing: Writing, name: str, group: str) -> Problem:
    """Make an honest problem of a whole `writing`, with the given `name` and `group`."""
    return _problem(name, "honest", writing, group, [SourceExcerpt.whole(writing)], Plan())


def _problem(
    name: str, kind: str, host: Writing, group: str, excerpts: list[SourceExcerpt], plan: Plan
) -> Problem:
    is_joined = kind == "shifted" or (kind == "mixed" and plan.mixing != "turns")
    text, truth, seams = lay_out(
        excerpts,
        paragraphs=plan.paragraphs != "none",
        break_at_seams=plan.at_paragraphs or is_joined,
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
    planner: Planner = varied_plan,
    kinds: Mapping[str, float] = KINDS,
    shares: Mapping[str, float] | None = None,
) -> list[Problem]:
    """Make labelled documents, each from the writings of one fold.

    Args:
        folds: Writings, in folds that share no author.
        count: How many documents to attempt.
        seed: Seeds all draws.
        planner: Draws the plan of each document.
        kinds: The relative frequency of each kind.
        shares: The relative frequency of each corpus. By default, the root of its size.
    """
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
            plan = planner(host, rng)
            excerpts = splicers[number, host.language].excerpts(kind, host, plan)
            if 0 < sum(excerpt.words for excerpt in excerpts) <= _MAX_WORDS:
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
    """Make labelled documents by joining parts of writings whose authors are known.

    There are five kinds. "honest" is one writing. "shifted" joins writings by one author.
    "patched" has passages from the author's own other work, and "intruded" has passages by
    someone else. In "mixed", several authors each write a large part.

    Args:
        writings: Documents by known authors, as `read_corpus` returns them.
        count: How many documents to make.
        seed: The same seed and writings give the same documents.
        varied: Vary the sizes, the layout and the nearness of topics. If false, use whole
            paragraphs, a few fixed sizes and the nearest topic.
        folds: The number of groups of authors. No document mixes two groups.
        kinds: The relative frequency of each kind.

    Returns:
        Problems with their `text`, `truth`, `kind` and `group`. There are fewer than `count`
        if the writings cannot make a kind: "shifted" and "patched" need two by one author.

    Raises:
        InputError: `count` or `folds` is under 1, `seed` is negative, or there are fewer than
            two authors for each fold.

    Examples:
        With one of the sample texts standing in for each author's work:

        >>> from pathlib import Path
        >>> from diarize.datasets.corpus import Writing
        >>> from diarize.training import splice
        >>> writings = [
        ...     Writing("samples", path.stem, "en", tuple(filter(None, lines)))
        ...     for path in sorted(Path("examples/crossdoc-class").glob("*.txt"))
        ...     for lines in [diarize.read(path).splitlines()]
        ... ]
        >>> problems = splice(writings, 3, folds=2, kinds={"mixed": 1})
        >>> [(problem.kind, len(problem.truth) > 1) for problem in problems]
        [('mixed', True), ('mixed', True), ('mixed', True)]
    """
    n_authors = len(by_author(writings))
    if count < 1 or folds < 1 or seed < 0:
        raise InputError("the count and the folds must be 1 or more, and the seed 0 or more")
    if n_authors < 2 * folds:
        raise InputError(
            f"{folds} folds need {2 * folds} authors, not {n_authors}: ask for fewer folds"
        )
    split = split_by_author(writings, folds, seed)
    planner = varied_plan if varied else standard_plan
    return splice_folds(split, count, seed=seed, planner=planner, kinds=kinds)
