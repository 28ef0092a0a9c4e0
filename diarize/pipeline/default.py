"""The default method: the one that the request's model was trained for."""

from dataclasses import replace
from typing import Protocol, runtime_checkable

from diarize.models.calibration import Calibration
from diarize.models.model import Model
from diarize.models.presets import SUPERSEDED
from diarize.network.blas import on_one_thread
from diarize.pipeline.analysis import analyse
from diarize.pipeline.applicability import annotator_for
from diarize.pipeline.authors import find_authors, find_changes
from diarize.pipeline.intrusions import find_passages, statistic
from diarize.pipeline.method import (
    AuthorsAnswer,
    BreachesAnswer,
    IntrusionsAnswer,
    ModelMethod,
    Request,
)

_BETTER_MODEL = (
    "The calibration was made with the earlier model {}, which this check therefore used. A better "
    "model has shipped since: calibrate again to use it."
)


@runtime_checkable
class _HasOwnMethod(Protocol):
    def method(self) -> ModelMethod: ...


class _CoreMethod:
    """The three calls on `Analysis`, which holds the scorer, the HMM and the loop over k."""

    authors = staticmethod(find_authors)
    intrusions = staticmethod(find_passages)
    breaches = staticmethod(find_changes)

    def statistic(self, request: Request) -> float:
        return statistic(analyse(request).verdict_odds, request.model.settings)


def method_of(model: Model) -> ModelMethod:
    """A model of an earlier release brings its own method."""
    return model.method() if isinstance(model, _HasOwnMethod) else _CoreMethod()


def _with_annotator(request: Request) -> Request:
    annotator = annotator_for(request.model, request.annotator, request.document.language)
    return replace(request, annotator=annotator)


class DefaultMethod:
    @on_one_thread
    def authors(self, request: Request, fewest: int, most: int) -> AuthorsAnswer:
        return method_of(request.model).authors(_with_annotator(request), fewest, most)

    @on_one_thread
    def intrusions(
        self, request: Request, false_alarm_rate: float, calibration: Calibration | None
    ) -> IntrusionsAnswer:
        method = method_of(request.model)
        answer = method.intrusions(_with_annotator(request), false_alarm_rate, calibration)
        if calibration and answer.model in SUPERSEDED:
            return replace(answer, notes=(*answer.notes, _BETTER_MODEL.format(answer.model)))
        return answer

    @on_one_thread
    def breaches(self, request: Request) -> BreachesAnswer:
        return method_of(request.model).breaches(_with_annotator(request))

    @on_one_thread
    def statistic(self, request: Request) -> float:
        return method_of(request.model).statistic(_with_annotator(request))
