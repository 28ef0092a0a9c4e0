"""Models made by the shipped recipes without the held-out writers, and kept in the data folder."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from diarize.datasets.loading import data_folder
from diarize.models.model import Model
from diarize.training.stages import N_FOLDS
from diarize.writers.model import LinkingModel, load_model
from recipes.generated.corpus import LabelledText, read_generated
from recipes.generated.folds import split_like, with_prompts
from recipes.linking.fitting import fit_linking, pan_problems
from recipes.presets import TINY_SIZE, add_generated, fit_prose_style
from recipes.prose_corpora import held_out_quarters, held_out_split, prose_writings
from recipes.sliver import sized


def work_folder() -> Path:
    """Where held-out models and their answers are kept between runs."""
    folder = data_folder() / "folds"
    folder.mkdir(exist_ok=True)
    return folder


def _kept(name: str, fit: Callable[[], Model]) -> Model:
    path = work_folder() / f"{name}.model"
    if not path.exists():
        fit().save(path)
    return Model.load(path)


@cache
def generated_split() -> tuple[list[LabelledText], list[LabelledText]]:
    """The texts of the `generated` corpora to train on, and those to measure on."""
    texts = with_prompts(list(read_generated()), prose_writings())
    unseen, *others = split_like(texts, held_out_quarters())
    return [text for fold in others for text in fold], unseen


def style_model() -> Model:
    """The held-out model before it gets the scorer of text by language models."""
    size = sized(1, TINY_SIZE)
    return _kept("prose-style", lambda: fit_prose_style(held_out_split()[0], size=size))


def _may_train(text: LabelledText, maker: str) -> bool:
    """HART does not name its makers. CoAuthor's texts have no part in a verdict or a kind."""
    return text.source == "coauthor" or (text.maker != maker and not text.source.startswith("hart"))


def held_out_model(maker: str = "Google") -> Model:
    """The recipe of `prose`, without the writers it is measured on and one maker's models."""

    def fit() -> Model:
        texts = [text for text in generated_split()[0] if _may_train(text, maker)]
        return add_generated(style_model(), held_out_split()[0], texts, size=sized(1, TINY_SIZE))

    return _kept(f"prose-without-{maker}", fit)


def held_out_linking(pan_fold: int | None = None) -> LinkingModel:
    """The recipe of the shipped model, beside a comparison that lacks the held-out writers.

    With `pan_fold`, its networks have not seen that fold of PAN's problems either.
    """
    path = work_folder() / "linking.model"
    without = [path.with_stem(f"linking-without-pan-{fold}") for fold in range(N_FOLDS)]
    if not all(own.exists() for own in (path, *without)):
        fitted = fit_linking(held_out_split()[0], pan_problems())
        fitted.model.save(path)
        for model, own in zip(fitted.without_pan_fold, without, strict=True):
            model.save(own)
    return load_model(path if pan_fold is None else without[pan_fold])
