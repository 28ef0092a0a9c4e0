"""Give a prose model the scorer of text by language models, and a reference for both together."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from scipy.special import logit

from diarize.datasets.problem import Problem
from diarize.models.generated import GeneratedTextModel
from diarize.models.model import Model
from diarize.pipeline.generated import GeneratedText, joint_statistic
from diarize.text.document import prepare

# Mended text rules may change a few documents' words.
_LEAST_MATCHING = 0.95


def attach(
    model: Model, reference: Iterable[Problem], scorers: Mapping[int | None, GeneratedTextModel]
) -> Model:
    """`reference` are the problems that `model` drew its reference from, in the same order.

    Each is scored by the n-grams that have not seen its fold.
    """
    prepared = (
        (problem, prepare(problem.text, language=problem.language)) for problem in reference
    )
    numbered = [(problem, document) for problem, document in prepared if len(document.prose) > 1]
    known, matches, scale = [], [], model.settings.statistic_scale
    for one in model.calibration.known:
        problem, document = numbered[one.document]
        generated = GeneratedText.of(document, scorers[int(problem.group.removeprefix("fold-"))])
        score = joint_statistic(scale * logit(one.score), generated, scale)
        known.append(one._replace(score=round(score, 6)))
        matches.append(document.words == one.words)
    if np.mean(matches) < _LEAST_MATCHING:
        raise ValueError("these are not the problems of the model's reference")
    calibration = replace(model.calibration, known=tuple(known))
    return replace(model, generated=scorers[None], calibration=calibration).with_own_calibration()
