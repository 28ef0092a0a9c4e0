"""Fit a model that uses a transformer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from diarize.datasets.folds import grouped_folds
from diarize.datasets.problem import Problem
from diarize.datasets.threads import Thread
from diarize.errors import InputError
from diarize.models.blend import blend_terms
from diarize.models.encoders import ANY, CHANGES, NEURAL, Encoders
from diarize.models.model import Model
from diarize.models.presets import load_model, shipped_encoders
from diarize.models.seen import training_digests
from diarize.neural.transformer import Transformer
from diarize.training.adapters import fit_change_adapter, fit_style_adapter
from diarize.training.examples import folds_of
from diarize.training.fitting import fit_model
from diarize.training.forum_model import fit_forum_model, threads_of
from diarize.training.frozen import fit_frozen_adapter
from diarize.training.progress import ProgressBar, no_progress_bar
from diarize.training.samples import problem_samples

# The middle layers tell authors apart about as well as the last, in half the time.
LAYERS = 6
# Of a user's threads, one part in this many sets the weights of the blend.
_BLEND_PARTS = 8


def fit_blend(
    model: Model, encoders: Encoders, unseen: Sequence[Thread], name: str, progress: ProgressBar
) -> Model:
    """Add a transformer to a forum model, by fitting the weights that blend their log odds.

    Args:
        model: A model with a change scorer.
        encoders: Adapters with one for changes.
        unseen: Labelled threads that neither was trained on.
        name: What results call the new model.
        progress: Wraps the loop over the threads.

    Raises:
        InputError: The threads have no changes, or nothing else.
    """
    scorer, terms, changes = model.scorer_without_encoder, [], []
    assert scorer is not None
    for thread in progress(unseen, "Weighing the two scorers"):
        gaps, own = blend_terms(thread.lines, scorer, encoders)
        terms.append(own)
        changes += [thread.changes[gap] for gap in gaps]
    if len(set(changes)) < 2:
        raise InputError("training needs gaps with a change of author, and gaps without")
    fit = LogisticRegression().fit(np.concatenate(terms), changes)
    weights = tuple(np.append(fit.coef_, fit.intercept_).round(4).tolist())
    settings = replace(model.settings, name=name)
    model = replace(model, settings=settings, encoders=encoders, blend=weights)
    return model.with_own_calibration()


def _fit_like_forum(
    problems: Sequence[Problem],
    encoder: str,
    steps: int,
    name: str,
    seed: int,
    progress: ProgressBar,
) -> Model:
    if encoder != NEURAL and not steps:
        raise InputError("a model like forum fine-tunes its encoder: give --steps, such as 1000")
    threads = threads_of(problems)
    groups = [thread.group for thread in threads]
    is_unseen = grouped_folds(groups, min(_BLEND_PARTS, len(set(groups))), seed=seed) == 0
    seen = list(compress(threads, ~is_unseen))
    if encoder == NEURAL:
        encoders = load_model("forum", NEURAL).encoders
    else:
        transformer, texts = Transformer(encoder, LAYERS), [(t.lines, t.changes) for t in seen]
        adapter = fit_change_adapter(transformer, texts, steps=steps, seed=seed, progress=progress)
        encoders = Encoders({CHANGES: adapter})
    assert encoders is not None
    model = fit_forum_model(seen, name=name, seed=seed, progress=progress)
    return fit_blend(model, encoders, list(compress(threads, is_unseen)), name, progress)


def fit_with_encoder(
    problems: Sequence[Problem],
    encoder: str,
    *,
    like: str,
    name: str,
    annotator: Any = None,
    steps: int = 0,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
) -> Model:
    """Train a model that uses a transformer.

    A new adapter is trained on one fold of the problems, and the scorers on the others.

    Args:
        problems: Labelled documents, as for `fit_model`.
        encoder: "neural" for the shipped adapters, or a transformer's folder or name on the hub.
        like: The preset whose settings and scorers to follow.
        name: What results call the model.
        annotator: "stanza" or a folder of its models, for features of syntax.
        steps: The number of fine-tuning steps. With 0, only a head is fitted.
        seed: Seeds the folds and the training.
        progress: Wraps each long loop.

    Raises:
        InputError: The options do not go together, the transformer cannot be loaded, or there
            are too few documents.
    """
    encoder = (
        str(Path(encoder).absolute()) if encoder != NEURAL and Path(encoder).is_dir() else encoder
    )
    if encoder == NEURAL and steps:
        raise InputError("the shipped adapters are used as they are: leave --steps out")
    if encoder == NEURAL and like == "open":
        raise InputError(
            "the shipped adapters are for non-commercial use, so a model like open cannot hold "
            "them: name a transformer as the encoder"
        )
    digests = training_digests((p.text, p.group or p.name) for p in problems)
    if like == "forum":
        if annotator is not None:
            raise InputError("a model like forum takes no annotator")
        model = _fit_like_forum(problems, encoder, steps, name, seed, progress)
        return replace(model, training_digests=digests)
    if encoder == NEURAL:
        encoders = shipped_encoders()
    else:
        transformer, folds = Transformer(encoder, LAYERS), np.array(folds_of(problems, seed))
        if folds.max() < 2:
            raise InputError(
                "a new encoder needs three groups that share no author, as `splice --folds 3` makes"
            )
        samples = [
            sample
            for problem in compress(problems, folds == 0)
            for sample in problem_samples(problem)
        ]
        problems = list(compress(problems, folds > 0))
        if steps:
            adapter = fit_style_adapter(
                transformer, samples, steps=steps, seed=seed, progress=progress
            )
        else:
            adapter = fit_frozen_adapter(transformer, samples, progress)
        encoders = Encoders({ANY: adapter})
    model = fit_model(
        problems,
        like=like,
        name=name,
        annotator=annotator,
        encoders=encoders,
        seed=seed,
        progress=progress,
    )
    return replace(model, training_digests=digests)
