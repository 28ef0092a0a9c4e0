"""From labelled problems to a model, with its reference of one-author documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from diarize.decoding.verdict import too_short
from diarize.errors import InputError
from diarize.evaluation.problem import Problem
from diarize.languages import LANGUAGES
from diarize.scoring.calibration import Calibration, Known
from diarize.scoring.encoders import Encoders
from diarize.scoring.model import PRESETS, Model, Settings, load_model
from diarize.text.annotation import resolve_annotator
from diarize.training.examples import Example
from diarize.training.forum_model import fit_forum_model, threads_of
from diarize.training.stages import Progress, Spaces, fit_scorers, make_examples, quietly
from diarize.training.variations import with_variations


def _known(examples: Sequence[Example]) -> tuple[Known, ...]:
    """The one-author documents. Of honest ones that share a sentence, only the first counts."""
    known, seen = [], set[str]()
    for number, example in enumerate(examples):
        document, problem = example.document, example.problem
        kind = problem.kind or "honest"
        if len(problem.truth or ()) > 1 or too_short(document) or document.language == "und":
            continue
        if kind == "honest":
            sentences = {sentence for sentence in document.prose if len(sentence) > 80}
            if not seen.isdisjoint(sentences):
                continue
            seen |= sentences
        score = round(example.analysis.oddness, 5)
        known.append(Known(score, document.words, document.language, kind, problem.corpus, number))
    return tuple(known)


def fit_model(
    problems: Sequence[Problem],
    *,
    like: str = "prose",
    name: str = "custom",
    annotator: Any = None,
    encoders: Encoders | None = None,
    seed: int = 0,
    progress: Progress = quietly,
    spaces: Mapping[str | None, Spaces] | None = None,
    description: str = "one-author documents of the model's training set",
) -> Model:
    """Train on labelled problems. `like` names the preset whose handling of text is followed.

    `spaces` holds style spaces fitted without each group, and under None those to be kept.
    By default, those of the `prose` model serve throughout.
    """
    if like == "forum":
        if annotator is not None or encoders is not None:
            raise InputError("a model like forum takes no annotator or style encoder")
        return fit_forum_model(threads_of(problems), name=name, seed=seed, progress=progress)
    if like not in PRESETS:
        raise InputError(f"like must be {' or '.join(PRESETS)}, not {like!r}")
    problems = with_variations(problems, seed) if like == "patchwork" else problems
    if not any(problem.task == "diarization" or problem.kind for problem in problems):
        # For want of better: each stretch between breaches is an author, and all intruders one.
        problems = [replace(problem, task="diarization") for problem in problems]
    given = spaces or {None: load_model("prose").spaces}
    examples = make_examples(
        problems,
        lambda problem: given.get(problem.group, given[None]),
        like=like,
        annotator=annotator,
        encoders=encoders,
        seed=seed,
        progress=progress,
    )
    if not examples:
        raise InputError("no training document has two sentences or more")
    scorers = fit_scorers(examples, seed=seed, progress=progress)
    languages = tuple(sorted({example.document.language for example in examples} - {"und"}))
    tagger = resolve_annotator(annotator, languages[0])
    model = Model(
        Settings(name, like, languages, tagger.name if tagger else None, LANGUAGES),
        scorers,
        {language: space for language, space in given[None].items() if language in languages},
        # A patchwork model hears topic more than authors, so it gives no verdicts of its own.
        Calibration("", description, _known(examples) if like == "prose" else ()),
        encoders=encoders,
    )
    return model.with_own_calibration()
