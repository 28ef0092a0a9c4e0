"""How the shipped models are made from the corpora."""

from collections.abc import Callable, Sequence
from functools import cache

from diarize.evaluation.datasets import NAMES, data_folder, load
from diarize.evaluation.problem import Problem
from diarize.evaluation.threads import forum_parts
from diarize.scoring.encoders import Encoders
from diarize.scoring.model import Model
from diarize.training.corpus import Writing, by_author, read_corpus, split_by_author
from diarize.training.fitting import fit_model
from diarize.training.forum import read_forum
from diarize.training.forum_model import fit_forum_model
from diarize.training.pieces import heard_authors
from diarize.training.splicing import KINDS, splice_folds, untouched
from diarize.training.stages import N_FOLDS, Progress, Spaces, quietly
from diarize.training.style_space import Sample, fit_style_space

SPLICES = 6000
# The adapters take some of the authors.
_NEURAL_SPLICES = 4500
# Newswire would otherwise be two thirds of all documents.
_MAX_DOCUMENTS_BY_AUTHOR = 16
_HOST_SHARES = {
    "essays-en": 0.3,
    "students-en": 0.24,
    "newswire-en": 0.08,
    "opinion-en": 0.06,
    "reviews-en": 0.08,
    "opinion-nl": 0.11,
    "opinion-el": 0.09,
    "reviews-el": 0.04,
}
_SPACE_SHARES = _HOST_SHARES | {"essays-en": 0.08, "students-en": 0.32, "newswire-en": 0.05}
_FORUM_SHARE = 0.1

_sample = cache(Sample.of)


@cache
def prose_writings() -> list[Writing]:
    authors = by_author(read_corpus([data_folder() / "authors"])).values()
    return [writing for own in authors for writing in own[:_MAX_DOCUMENTS_BY_AUTHOR]]


@cache
def _forum() -> list[Writing]:
    return list(read_forum(data_folder() / "forum"))


def fit_spaces(writings: Sequence[Writing], seed: int = 0) -> Spaces:
    samples = [_sample(writing) for writing in [*writings, *_forum()]]
    shares = {writing.corpus: _FORUM_SHARE for writing in _forum()} | _SPACE_SHARES
    return {
        language: fit_style_space(
            [s for s in samples if s.writing.language == language], shares, seed
        )
        for language in sorted({writing.language for writing in writings})
    }


def prose_material(
    writings: Sequence[Writing],
    count: int,
    seed: int,
    progress: Progress = quietly,
    spared: Sequence[Writing] = (),
) -> tuple[list[Problem], dict[str | None, Spaces]]:
    """Splices within folds of authors, and for each fold style spaces that never saw it."""
    folds = split_by_author(writings, N_FOLDS, seed)
    problems = [
        untouched(writing, f"untouched-{number}-{index}", f"fold-{number}")
        for number, fold in enumerate(folds)
        for index, writing in enumerate(fold)
    ]
    kinds = KINDS | {"honest": 0.05}
    problems += splice_folds(folds, count, seed=seed, kinds=kinds, shares=_HOST_SHARES)
    spaces: dict[str | None, Spaces] = {}
    for held_out in progress([*range(N_FOLDS), None], "Fitting style spaces"):
        seen = [writing for n, fold in enumerate(folds) if n != held_out for writing in fold]
        spaces[None if held_out is None else f"fold-{held_out}"] = fit_spaces(
            [*seen, *spared], seed
        )
    return problems, spaces


def fit_prose(
    writings: Sequence[Writing] | None = None,
    *,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: Progress = quietly,
) -> Model:
    """Authors whom the shipped `encoders` have heard serve the style spaces only."""
    writings = writings or prose_writings()
    count = _NEURAL_SPLICES if encoders else SPLICES
    heard = heard_authors(prose_writings()) if encoders else set()
    spared = [w for w in writings if (w.corpus, w.author) in heard]
    unheard = [w for w in writings if (w.corpus, w.author) not in heard]
    problems, spaces = prose_material(unheard, count, seed, progress, spared)
    return fit_model(
        problems,
        name="prose-neural" if encoders else "prose",
        encoders=encoders,
        seed=seed,
        progress=progress,
        spaces=spaces,
        description="one-author texts (essays, columns, reviews or news)",
    )


def patchwork_problems() -> list[Problem]:
    return [problem for name in NAMES for problem in load(name)]


def fit_patchwork(
    problems: Sequence[Problem] | None = None,
    *,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: Progress = quietly,
) -> Model:
    return fit_model(
        problems or patchwork_problems(),
        like="patchwork",
        name="patchwork-neural" if encoders else "patchwork",
        encoders=encoders,
        seed=seed,
        progress=progress,
    )


def fit_forum(*, seed: int = 0, progress: Progress = quietly) -> Model:
    threads = forum_parts(data_folder() / "forum")["train"]
    return fit_forum_model(threads, name="forum", seed=seed, progress=progress)


RECIPES: dict[str, Callable[..., Model]] = {
    "prose": fit_prose,
    "patchwork": fit_patchwork,
    "forum": fit_forum,
}
