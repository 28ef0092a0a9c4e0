"""Classes drawn from the corpora, and essays with an outsider's passage in them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from diarize.datasets.corpus import Writing, by_author
from diarize.datasets.loading import data_folder
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import Plan, has_paragraphs, splice_folds
from recipes.generated.corpus import predates_chat
from recipes.sliver import sized

SIZE = 30
# How many students choose each question, in a class that has a choice.
_CHOICES = (7, 5, 4, 3, 3, 2)
_MOST_EARLIER, _MOST_OUTSIDERS = 2, 30
ESSAY_WORDS = range(150, 4_000)
# A passage is from one of this many outsiders whose answers are nearest in subject.
_NEAREST = 5


class Kind(NamedTuple):
    """A kind of class.

    Attributes:
        corpus: The corpus of its texts.
        question: What the students who answer one question share: the corpus's "prompt", or
            "subject" where they are the writers whose texts are nearest to one text.
        has_choice: Whether the class answers several questions.
        genre: If given, only texts that the corpus files under this genre are used.
    """

    corpus: str
    question: Literal["prompt", "subject"]
    has_choice: bool = False
    genre: str = ""


@dataclass(frozen=True)
class DrawnClass:
    """A class. Each list has an entry for each student.

    Attributes:
        kind: How it was drawn.
        writings: The student's own answer.
        texts: What the student hands in.
        earlier: The student's earlier texts.
        outsiders: Answers to the student's question, by writers who are not in the class.
    """

    kind: Kind
    writings: list[Writing]
    texts: list[str]
    earlier: list[list[str]]
    outsiders: list[list[Writing]]

    @property
    def language(self) -> str:
        return self.writings[0].language

    @property
    def authors(self) -> list[str]:
        return [writing.author for writing in self.writings]

    def part(self, students: Iterable[int]) -> "DrawnClass":
        """A class of only these students."""
        kept, lists = list(students), (self.writings, self.texts, self.earlier, self.outsiders)
        writings, texts, earlier, outsiders = ([own[n] for n in kept] for own in lists)
        return DrawnClass(self.kind, writings, texts, earlier, outsiders)  # type: ignore[arg-type]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:400]))[:100]


def _of_genre(writings: Sequence[Writing], kind: Kind) -> list[Writing]:
    lines = (data_folder() / "students" / f"{kind.corpus}.jsonl").read_bytes().splitlines()
    records = (record for record in map(json.loads, lines) if record.get("genre") == kind.genre)
    openings = {_letters("\n\n".join(record["paragraphs"])) for record in records}
    return [writing for writing in writings if _letters(writing.text) in openings]


def _answers(
    writings: Sequence[Writing], kind: Kind, least: int, rng: np.random.Generator
) -> Iterator[list[Writing]]:
    """For one question after another, without end: its answers, the most typical first."""
    if kind.question == "prompt":
        prompts = defaultdict(list)
        for writing in writings:
            prompts[writing.topic].append(writing)
        large = [own for own in prompts.values() if len({w.author for w in own}) >= least]
        while large:
            for own in (large[n] for n in rng.permutation(len(large))):
                yield [own[n] for n in rng.permutation(len(own))]
        return
    vectorizer = TfidfVectorizer(sublinear_tf=True, max_df=sized(0.3, 1.0))
    vectors = vectorizer.fit_transform(writing.text for writing in writings)
    while True:
        likeness = (vectors @ vectors[rng.integers(len(writings))].T).toarray().ravel()
        yield [writings[n] for n in np.argsort(-likeness, kind="stable")]


def _by_other_authors(answers: Iterable[Writing], taken: Iterable[Writing]) -> Iterator[Writing]:
    """The first answer of each author who has none among those `taken`."""
    authors = {writing.author for writing in taken}
    for writing in answers:
        if writing.author not in authors:
            authors.add(writing.author)
            yield writing


def draw_classes(
    writings: Iterable[Writing], kind: Kind, count: int, seed: int, size: int = SIZE
) -> list[DrawnClass]:
    """Up to `count` honest classes of up to `size` students, from the writings of one corpus."""
    rng = np.random.default_rng(seed)
    usable = [w for w in writings if len(w.text.split()) in ESSAY_WORDS and predates_chat(w)]
    authors, classes = by_author(usable), []
    sizes = [max(n * size // SIZE, 1) for n in _CHOICES] if kind.has_choice else [size]
    if not (answering := _of_genre(usable, kind) if kind.genre else usable):
        return []
    questions = _answers(answering, kind, max(sizes), rng)
    for _ in range(count):
        members, asked = list[Writing](), list[list[Writing]]()
        for students, answers in zip(sizes, questions, strict=False):
            members += list(islice(_by_other_authors(answers, members), students))
            asked += [answers] * (len(members) - len(asked))
        earlier = []
        for member in members:
            others = [w.text for w in authors[member.corpus, member.author] if w is not member]
            chosen = rng.permutation(len(others))[: rng.integers(1, _MOST_EARLIER + 1)]
            earlier.append([others[n] for n in chosen])
        most = sizes[0] if kind.has_choice else _MOST_OUTSIDERS
        outsiders = [list(islice(_by_other_authors(own, members), most)) for own in asked]
        if members:
            classes.append(DrawnClass(kind, members, [w.text for w in members], earlier, outsiders))
    return classes


def _replacing(host: Writing, rng: np.random.Generator) -> Plan:
    share = rng.uniform(0.08, 0.35)
    return Plan(
        replaced_share=share, at_paragraphs=has_paragraphs(host), paragraphs="own", nearest=_NEAREST
    )


def intruded(drawn: DrawnClass, student: int, rng: np.random.Generator) -> Problem | None:
    """The student's essay, with 8 to 35% of it replaced by the same part of an outsider's."""
    host, outsiders = drawn.writings[student], drawn.outsiders[student]
    if not outsiders:
        return None
    made = splice_folds(
        [[host, *(replace(own, corpus="outsiders") for own in outsiders)]],
        1,
        seed=int(rng.integers(2**31)),
        planner=_replacing,
        kinds={"intruded": 1},
        shares={host.corpus: 1, "outsiders": 0},
    )
    return made[0] if made else None
