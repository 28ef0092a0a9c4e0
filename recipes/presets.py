"""The recipes of the presets `prose`, `patchwork` and `forum`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from diarize.cli import terminal
from diarize.datasets.corpus import Writing
from diarize.datasets.loading import NAMES, data_folder, load
from diarize.datasets.plans import NEW_LAYOUT_SHARE, Plan, with_new_layout
from diarize.datasets.problem import Problem
from diarize.datasets.splicing import splice_folds, untouched
from diarize.datasets.threads import forum_parts
from diarize.models.archive import fingerprint, json_bytes, read_archive, write_archive
from diarize.models.comparison import ComparisonModel
from diarize.models.model import Model
from diarize.models.presets import Preset
from diarize.training.fitting import fit_model
from diarize.training.forum_model import fit_forum_model
from diarize.training.progress import ProgressBar, no_progress_bar
from diarize.training.stages import N_FOLDS, Comparisons
from recipes.catalogue import latest
from recipes.comparison import fit_comparisons
from recipes.generated.attaching import attach
from recipes.generated.corpus import LabelledText, read_generated
from recipes.generated.fitting import fit_generated
from recipes.generated.folds import labelled_folds, with_prompts
from recipes.prose_corpora import SHARES, prose_writings, split_writings
from recipes.sliver import sized

_DRAWS = 24_000
_SPLICES = {"intruded": 6500, "patched": 3500, "mixed": 4500, "shifted": 2200}
# A corpus gives up to its share of so many untouched texts.
_UNTOUCHED = 11_000
_UNTOUCHED_NAME = "untouched"
_MAX_WORDS = 10_000
# What scales the numbers above on a sliver of the corpora.
TINY_SIZE = 0.004


def comparison_path(
    folds: Sequence[Sequence[Writing]], size: float, seed: int, group: str | None
) -> Path:
    texts = [[(w.corpus, w.author, len(w.text)) for w in fold] for fold in folds]
    digest = fingerprint({"recipe": json_bytes([texts, float(size), seed])})
    return data_folder() / "comparisons" / f"{digest}-{group or 'all'}.model"


def prose_comparisons(
    folds: Sequence[Sequence[Writing]],
    size: float = 1,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> Comparisons:
    """Fit a comparison without each fold, keyed "fold-N", and one on all folds, keyed None.

    They are cached in the data folder, so that a stopped run goes on and other recipes share them.
    """
    groups: dict[int | None, str | None] = {n: f"fold-{n}" for n in range(len(folds))}
    groups[None], size = None, sized(size, TINY_SIZE)
    paths = {group: comparison_path(folds, size, seed, group) for group in groups.values()}
    if not all(path.exists() for path in paths.values()):
        paths[None].parent.mkdir(exist_ok=True)
        draws = round(size * _DRAWS)
        fitted = fit_comparisons(folds, SHARES, draws, seed=seed, progress=progress)
        for number, group in groups.items():
            write_archive(paths[group], "comparison", fitted[number].to_parts())
    loaded = {
        g: ComparisonModel.from_parts(read_archive(p, "comparison")) for g, p in paths.items()
    }
    return {group: comparison for group, comparison in loaded.items() if comparison}


def _untouched(folds: Sequence[Sequence[Writing]], size: float, seed: int) -> list[Problem]:
    entries = [(number, writing) for number, fold in enumerate(folds) for writing in fold]
    room = {corpus: size * _UNTOUCHED * share for corpus, share in SHARES.items()}
    problems = []
    for index in np.random.default_rng(seed).permutation(len(entries)):
        number, writing = entries[index]
        if room[writing.corpus] > 0 and writing.text.count(" ") < _MAX_WORDS:
            room[writing.corpus] -= 1
            problems.append(untouched(writing, _UNTOUCHED_NAME, f"fold-{number}"))
    return problems


def prose_problems(folds: Sequence[Sequence[Writing]], size: float, seed: int) -> list[Problem]:
    """Untouched texts, and splices within folds. `size` scales their numbers."""
    problems = _untouched(folds, size, seed)
    # Honest texts are laid out anew as often as the spliced, or the layout would tell them apart.
    problems += splice_folds(
        folds,
        round(len(problems) * NEW_LAYOUT_SHARE / (1 - NEW_LAYOUT_SHARE)),
        seed=seed,
        planner=lambda host, rng: with_new_layout(
            Plan(paragraphs="own", at_paragraphs=False), host, rng
        ),
        kinds={"honest": 1},
        shares=SHARES,
    )
    count = round(size * sum(_SPLICES.values()))
    return problems + splice_folds(folds, count, seed=seed, kinds=_SPLICES, shares=SHARES)


def is_reference(problem: Problem) -> bool:
    """Whether a text belongs to the reference. Old novels are too unlike students' essays."""
    return problem.name == _UNTOUCHED_NAME and not problem.corpus.startswith("fiction")


def fit_prose_style(
    writings: Sequence[Writing],
    *,
    size: float = 1,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> Model:
    """All of `prose` but the scorer of generated text. `size` scales the numbers of examples."""
    folds = split_writings(writings, N_FOLDS, seed)
    comparisons = prose_comparisons(folds, size, seed, progress)
    return fit_model(
        prose_problems(folds, size, seed),
        name="prose",
        seed=seed,
        progress=progress,
        comparisons=comparisons,
        is_reference=is_reference,
        description="one-author texts (mostly students' essays)",
    )


def add_generated(
    model: Model,
    writings: Sequence[Writing],
    texts: Sequence[LabelledText],
    *,
    size: float = 1,
    seed: int = 0,
) -> Model:
    """`model` is what `fit_prose_style` made of these `writings`, with this `size` and `seed`."""
    folds = split_writings(writings, N_FOLDS, seed)
    scorers = fit_generated(labelled_folds(texts, folds), size, seed)
    return attach(model, filter(is_reference, _untouched(folds, size, seed)), scorers)


def fit_prose(*, size: float = 1, seed: int = 0, progress: ProgressBar = no_progress_bar) -> Model:
    writings = prose_writings()
    model = fit_prose_style(writings, size=size, seed=seed, progress=progress)
    texts = with_prompts(list(read_generated()), writings)
    return add_generated(model, writings, texts, size=size, seed=seed)


def patchwork_problems() -> list[Problem]:
    return [problem for name in NAMES for problem in load(name)]


def fit_patchwork(
    problems: Sequence[Problem] | None = None,
    *,
    prose: Preset = "prose",
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> Model:
    return fit_model(
        problems or patchwork_problems(),
        like="patchwork",
        name="patchwork",
        prose=prose,
        seed=seed,
        progress=progress,
    )


def build_prose(path: Path) -> None:
    fit_prose(size=sized(1, TINY_SIZE), progress=terminal.progress).save(path)


def build_patchwork(path: Path) -> None:
    fit_patchwork(prose=latest("prose", path.parent), progress=terminal.progress).save(path)


def build_forum(path: Path) -> None:
    threads = forum_parts(data_folder() / "forum")["train"]
    fit_forum_model(threads, name="forum", progress=terminal.progress).save(path)
