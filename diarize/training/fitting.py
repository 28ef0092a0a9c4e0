"""From labelled problems to a model, with its reference of one-author documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from diarize.datasets.problem import Problem
from diarize.datasets.variations import with_variations
from diarize.errors import InputError
from diarize.languages import LANGUAGES
from diarize.legacy.model import LegacyModel, as_legacy
from diarize.legacy.settings import PRESET_SETTINGS, LegacySettings
from diarize.models.calibration import Calibration, ReferenceDocument
from diarize.models.encoders import Encoders
from diarize.models.generated import GeneratedTextModel
from diarize.models.model import Model
from diarize.models.presets import PRESETS, Preset, load_model
from diarize.models.seen import training_digests
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.partitions import MAX_AUTHORS
from diarize.pipeline.verdict import too_short
from diarize.text.annotation import resolve_annotator
from diarize.training.examples import Example
from diarize.training.forum_model import fit_forum_model, threads_of
from diarize.training.hyperparameters import HYPERPARAMETERS
from diarize.training.progress import ProgressBar, no_progress_bar
from diarize.training.stages import Comparisons, fit_scorers, make_examples

_VERDICT_WORDS = 200
_NEIGHBOURS = 500


def _reference(
    examples: Sequence[Example], generated: GeneratedTextModel | None
) -> tuple[ReferenceDocument, ...]:
    """Score the honest documents. Of those that share a sentence, only the first is kept."""
    documents, seen = [], set[str]()
    for number, example in enumerate(examples):
        document = example.document
        is_honest = example.problem.kind in ("", "honest") and example.n_authors == 1
        if not is_honest or too_short(document, _VERDICT_WORDS) or document.language == "und":
            continue
        sentences = {sentence for sentence in document.prose if len(sentence) > 80}
        if seen.isdisjoint(sentences):
            seen |= sentences
            example.analysis.generated = GeneratedText.of(document, generated)
            score = round(example.analysis.statistic, 6)
            documents.append(
                ReferenceDocument(score, document.words, document.language, "honest", "", number)
            )
    return tuple(documents)


def _count_prior(examples: Sequence[Example]) -> tuple[float, ...]:
    weights = np.bincount([e.n_authors - 1 for e in examples], [e.weight for e in examples])
    return tuple(np.maximum(weights / weights.sum(), 1e-4).round(4).tolist()[:MAX_AUTHORS])


def fit_model(
    problems: Sequence[Problem],
    *,
    like: str = "prose",
    name: str = "custom",
    annotator: Any = None,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
    prose: Preset = "prose",
    comparisons: Comparisons | None = None,
    is_reference: Callable[[Problem], bool] = lambda problem: True,
    description: str = "one-author documents of the model's training set",
) -> Model:
    """Train a model on labelled documents, for use as a `preset`.

    Args:
        problems: Labelled documents, as `splice` makes them or `diarize.evaluation.load` reads
            them, in two or more groups that share no author.
        like: "prose", "patchwork" or "forum": the preset whose settings and scorers to follow.
        name: What results call the model.
        annotator: "stanza" or a folder of its models, for features of syntax.
        encoders: Adapters of a transformer, whose embeddings become features.
        seed: The same seed and problems give the same model.
        progress: Takes the items and the title of each long loop and yields the items, as
            `tqdm.tqdm` does.
        prose: The prose model whose comparison and scorers the new one builds on.
        comparisons: By group, a learned comparison that has not seen it, and under None the one
            that the model keeps. By default, that of `prose` serves throughout.
        is_reference: Whether an honest problem may be in the reference for verdicts.
        description: What a check calls that reference.

    Returns:
        The model. Its `save(path)` writes it to a file. Only a model like "prose" has a
        reference, and so gives verdicts without a calibration.

    Raises:
        InputError: `like` is unknown, a document has no truth, or there are too few documents,
            groups or documents by several authors.

    Examples:
        With one of the sample texts standing in for each author's work:

        >>> from pathlib import Path
        >>> from diarize.datasets.corpus import Writing
        >>> from diarize.training import fit_model, splice
        >>> writings = [
        ...     Writing("samples", path.stem, "en", tuple(filter(None, lines)))
        ...     for path in sorted(Path("examples/crossdoc-class").glob("*.txt"))
        ...     for lines in [diarize.read(path).splitlines()]
        ... ]
        >>> model = fit_model(splice(writings, 20, folds=2), name="tiny")
        >>> diarize.segment(writings[0].text, preset=model).model == model.identity
        True
    """
    digests = training_digests((p.text, p.group or p.name) for p in problems)
    if like == "forum":
        if annotator is not None or encoders is not None:
            raise InputError("a model like forum takes no annotator or style encoder")
        model = fit_forum_model(threads_of(problems), name=name, seed=seed, progress=progress)
        return replace(model, training_digests=digests)
    if like not in PRESETS:
        raise InputError(f"like must be {' or '.join(PRESETS)}, not {like!r}")
    problems = with_variations(problems, seed) if like == "patchwork" else problems
    if not any(problem.task == "diarization" or problem.kind for problem in problems):
        # No truth tells all authors apart. Count each turn as an author, and all intruders as one.
        problems = [replace(problem, task="diarization") for problem in problems]
    generated = None
    if not comparisons:
        shipped = as_legacy(load_model(prose))
        assert shipped.comparison is not None
        comparisons = {None: shipped.comparison}
        generated = shipped.generated if like == "prose" else None
    settings = LegacySettings(
        name=name,
        languages=(),
        **PRESET_SETTINGS[like],
        word_lists=LANGUAGES,
        verdict_words=_VERDICT_WORDS,
        in_digest=True,
    )
    examples = make_examples(
        problems,
        settings=settings,
        comparisons=comparisons,
        annotator=annotator,
        encoders=encoders,
        seed=seed,
        progress=progress,
    )
    if not examples:
        raise InputError("no training document has two sentences or more")
    pretrained = as_legacy(load_model(prose)).scorers if like == "patchwork" else None
    scorers = fit_scorers(
        examples, HYPERPARAMETERS[like], pretrained=pretrained, seed=seed, progress=progress
    )
    languages = tuple(sorted({example.document.language for example in examples} - {"und"}))
    tagger = resolve_annotator(annotator, languages[0])
    # A patchwork model follows topic more than authors, so it gives no verdicts of its own.
    reference = [e for e in examples if like == "prose" and is_reference(e.problem)]
    annotator_name, prior = tagger.name if tagger else None, _count_prior(examples)
    model = LegacyModel(
        settings=replace(
            settings, languages=languages, annotator=annotator_name, count_prior=prior
        ),
        scorers=scorers,
        calibration=Calibration(
            "", description, _reference(reference, generated), neighbours=_NEIGHBOURS
        ),
        encoders=encoders,
        comparison=comparisons[None].only(languages),
        training_digests=digests,
        generated=generated,
    )
    return model.with_own_calibration()
