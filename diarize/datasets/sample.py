"""The sample set: problems of every task, spliced from the model-written texts in sample.toml."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from diarize.datasets.pan_clustering import ClusteringProblem
from diarize.datasets.problem import Problem, Task, join_same_author
from diarize.spans import Turn

SAMPLE_CORPUS = "model-written sample"
SAMPLE_NOTE = "The sample is model-written and for trying things out: report no figure from it."
SAMPLE_NAMES: dict[str, Task] = {
    "sample": "breaches",
    "sample-a": "intrusions",
    "sample-b": "diarization",
    "sample-c": "diarization",
    "sample-changes": "changes",
    "sample-any-change": "any-change",
}
# The author of each paragraph of a document, where 0 is its host. The layouts are used in turn.
_INTRUDED = ("0010000", "00001100", "0100000", "00020010", "0000020", "00220000", "0000001")
_MIXED = (
    *("00011100", "0000111", "001112220", "000000", "00222211"),
    *("00000220", "00110022", "0022222", "000111222", "0001000", "00000"),
)
_ONE_OR_SEVERAL = ("000000", "0001110", "00000", "002211", "0000", "00001", "0022000")
_LAYOUTS = {"intrusions": _INTRUDED, "any-change": _ONE_OR_SEVERAL}
_DOCUMENTS_FOR_A_HOST = 2
# How many texts of two paragraphs each author has in a clustering problem.
_CLUSTER_SIZES = ((3, 2, 1), (1, 3, 3), (2, 2, 2), (3, 1, 2), (3, 3, 2))


def _subjects() -> dict[str, dict[str, list[str]]]:
    """For each subject, the paragraphs of each of its three authors."""
    return tomllib.loads(Path(__file__).with_name("sample.toml").read_text(encoding="utf-8"))


def _spliced(layout: str, authors: list[list[str]], separator: str) -> tuple[str, tuple[Turn, ...]]:
    text, turns, unused = "", [], [iter(paragraphs) for paragraphs in authors]
    for author in map(int, layout):
        start, text = len(text), text + next(unused[author]) + separator
        turns.append(Turn(start, len(text), author))
    return text, join_same_author(turns)


def _problems(task: Task) -> Iterator[Problem]:
    layouts, number = _LAYOUTS.get(task, _MIXED), 0
    for subject, paragraphs in _subjects().items():
        names = list(paragraphs)
        for first in list(range(len(names))) * _DOCUMENTS_FOR_A_HOST:
            authors = [paragraphs[name] for name in names[first:] + names[:first]]
            separator = "\n" if task == "changes" else "\n\n"
            text, truth = _spliced(layouts[number % len(layouts)], authors, separator)
            number += 1
            problem = Problem(f"problem-{number}", text, task, truth, "en", group=subject)
            yield replace(problem, corpus=SAMPLE_CORPUS, host=names[first])


def sample_problems(name: str, task: Task | None = None) -> list[Problem]:
    """The set `name`. Plain "sample" gives that of `task`, if one is asked for."""
    problems = list(_problems(task if task and name == "sample" else SAMPLE_NAMES[name]))
    if name != "sample-b":
        return problems
    counted = [replace(p, n_authors=len({t.author for t in p.truth or ()})) for p in problems]
    return [problem for problem in counted if problem.n_authors != 1]


def sample_collections() -> list[ClusteringProblem]:
    """For each subject, short texts to group by author."""
    problems = []
    for (subject, paragraphs), sizes in zip(_subjects().items(), _CLUSTER_SIZES, strict=True):
        authors = list(paragraphs.values())
        chosen = sorted((part, author) for author, size in enumerate(sizes) for part in range(size))
        texts = tuple("\n\n".join(authors[a][2 * part : 2 * part + 2]) for part, a in chosen)
        names = tuple(f"document{number}.txt" for number in range(1, len(texts) + 1))
        truth = tuple(author for _, author in chosen)
        problems.append(
            ClusteringProblem(subject, names, texts, truth, "en", SAMPLE_CORPUS, subject)
        )
    return problems
