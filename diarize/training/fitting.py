"""From labelled problems to a model, with its reference of one-author documents."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from diarize.datasets.augmentation import with_variations
from diarize.datasets.problem import Problem
from diarize.errors import InputError
from diarize.models.calibration import Calibration, ReferenceDocument
from diarize.models.encoders import Encoders
from diarize.models.model import Model
from diarize.models.presets import PRESETS, Preset, base_preset, load_model
from diarize.models.scorer import load_lightgbm
from diarize.models.seen import training_digests
from diarize.pipeline.interruptions import ANALYSES
from diarize.pipeline.intrusions import statistic
from diarize.pipeline.verdict import too_short
from diarize.text.annotation import resolve_annotator
from diarize.training.examples import Example, make_examples
from diarize.training.forum_model import fit_forum_model, threads_of
from diarize.training.progress import ProgressBar, no_progress_bar
from diarize.training.stages import fit_core, settings_like, starting_core

_NEIGHBOURS = 500


def with_reference(
    model: Model, examples: Iterable[Example], description: str, pooled: tuple[str, ...] = ()
) -> Model:
    """Give `model` the honest `examples` as its reference, which a check calls `description`.

    Of documents that share a sentence, only the first is kept. `pooled` is as in `Calibration`.
    """
    documents, settings = [], model.settings
    seen: dict[str, set[str]] = defaultdict(set)
    for number, example in enumerate(examples):
        document, problem, analysis = example.document, example.problem, example.analysis
        is_honest = problem.kind in ("", "honest") and example.n_authors == 1
        if not is_honest or too_short(document, settings.verdict_words):
            continue
        kind = next(kind for kind, own in ANALYSES.items() if type(analysis) is own)
        if kind == "honest" and document.words > settings.section_words:
            continue
        sentences = {sentence for sentence in document.prose if len(sentence) > 80}
        if seen[kind].isdisjoint(sentences) and document.language != "und":
            seen[kind] |= sentences
            analysis.score_generated(document, model.generated)
            score, words = round(statistic(analysis.verdict_odds, settings), 6), document.words
            example.release()
            documents.append(
                ReferenceDocument(score, words, document.language, kind, problem.corpus, number)
            )
    calibration = Calibration(
        "", description, tuple(documents), neighbours=_NEIGHBOURS, pooled=pooled
    )
    return replace(model, calibration=calibration).with_own_calibration()


def fit_model(
    problems: Sequence[Problem],
    *,
    like: str = "prose",
    name: str = "custom",
    annotator: Any = None,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: ProgressBar = no_progress_bar,
    prose: Preset | None = None,
    description: str = "one-author documents of the model's training set",
) -> Model:
    """Train a model on labelled documents, for use as a `preset`.

    Args:
        problems: Labelled documents, as `splice` makes them or `diarize.evaluation.load` reads
            them, in two or more groups that share no author.
        like: "prose", "open", "patchwork" or "forum": the preset whose settings and scorers to
            follow. A model like "open" holds nothing that is for non-commercial use only.
        name: What results call the model.
        annotator: "stanza" or a folder of its models, for features of syntax.
        encoders: Adapters of a transformer, whose embeddings become features.
        seed: The same seed and problems give the same model.
        progress: Takes the items and the title of each long loop and yields the items, as
            `tqdm.tqdm` does.
        prose: The model whose network the new one keeps, and from whose other parts it starts.
            The new one inherits its `terms`. Left out, it is "open" or else "prose", by `like`.
        description: What a check calls the model's reference.

    Returns:
        The model. Its `save(path)` writes it to a file. Only a model like "prose" or "open" has
        a reference, and so gives verdicts without a calibration.

    Raises:
        InputError: `like` is unknown or contradicts `prose`, a document has no truth, or there are
            too few documents, groups or documents by several authors.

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
    if like not in PRESETS:
        raise InputError(f"like must be {' or '.join(PRESETS)}, not {like!r}")
    # If OpenMP is missing, this says so before the long work and not after it.
    load_lightgbm()
    base = load_model(base_preset(like) if prose is None else prose)
    if like == "open" and not base.terms.allows_commercial_use:
        raise InputError(
            f"a model like open cannot build on {base.identity}, which is for non-commercial use: "
            "leave `prose` out"
        )
    # "open" and "prose" differ only in the corpora that they learned from.
    like = "prose" if like == "open" else like
    digests = training_digests((p.text, p.group or p.name) for p in problems)
    if like == "forum":
        if annotator is not None or encoders is not None:
            raise InputError("a model like forum takes no annotator or style encoder")
        threads = threads_of(problems)
        model = fit_forum_model(threads, name=name, prose=base, seed=seed, progress=progress)
        return replace(model, training_digests=digests, terms=base.terms)
    problems = with_variations(problems, seed) if like == "patchwork" else problems
    if not any(problem.task == "diarization" or problem.kind for problem in problems):
        # No truth tells all authors apart. Count each turn as an author, and all intruders as one.
        problems = [replace(problem, task="diarization") for problem in problems]
    core = starting_core(base)
    examples = make_examples(
        problems,
        core,
        prose_only=like == "prose",
        annotator=annotator,
        encoders=encoders,
        seed=seed,
        progress=progress,
    )
    fit_core(examples, core, seed=seed, progress=progress)
    settings = settings_like(like, name, examples)
    tagger = resolve_annotator(annotator, settings.languages[0])
    model = Model(
        settings=replace(settings, annotator=tagger.name if tagger else None),
        core=replace(core, network=core.network.only(settings.languages)),
        calibration=Calibration("", "", ()),
        encoders=encoders,
        training_digests=digests,
        generated=base.generated if like == "prose" else None,
        terms=base.terms,
    )
    # A patchwork model follows topic more than authors, so it gives no verdicts of its own.
    reference = examples if like == "prose" else []
    return with_reference(model, reference, description)
