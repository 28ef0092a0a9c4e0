"""Samples of known authors' sentences, on which adapters are trained."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from diarize.datasets.corpus import Writing
from diarize.datasets.problem import Problem, author_sizes
from diarize.text.document import prepare

# Encoding is slow, and more writings help more than longer ones.
_MOST_SENTENCES = 24


class AuthorSample(NamedTuple):
    """Sentences by one author. Authors who share a `thread` wrote on one topic."""

    corpus: str
    author: str
    thread: str
    sentences: Sequence[str]


def writing_sample(writing: Writing) -> AuthorSample:
    """Take the opening sentences of `writing`."""
    sentences = prepare(writing.text, language=writing.language).prose
    return AuthorSample(writing.corpus, writing.author, writing.author, sentences[:_MOST_SENTENCES])


def problem_samples(problem: Problem) -> Iterator[AuthorSample]:
    """Yield a sample for each author of `problem`. Only a splice's host has a lasting name."""
    sizes = author_sizes(problem.truth or ())
    for author in sizes:
        turns = (turn for turn in problem.truth or () if turn.author == author)
        text = "\n\n".join(problem.text[turn.start : turn.end] for turn in turns)
        if any(map(str.isalpha, text)):
            is_host = problem.host and author == max(sizes, key=sizes.__getitem__)
            name = problem.host if is_host else f"{problem.name}/{author}"
            sentences = prepare(text, language=problem.language, prose_only=False).prose
            yield AuthorSample(
                problem.corpus, name, name if problem.host else problem.name, sentences
            )
