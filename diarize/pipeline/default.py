"""The default method: a trained model's scorers, and an HMM."""

from dataclasses import replace

from diarize.models.calibration import Calibration
from diarize.pipeline.applicability import annotator_for
from diarize.pipeline.authors import find_authors
from diarize.pipeline.breaches import find_changes
from diarize.pipeline.intrusions import find_passages
from diarize.pipeline.method import AuthorsAnswer, BreachesAnswer, IntrusionsAnswer, Request


def _with_annotator(request: Request) -> Request:
    annotator = annotator_for(request.model, request.annotator, request.document.language)
    return replace(request, annotator=annotator)


class DefaultMethod:
    def authors(self, request: Request, fewest: int, most: int) -> AuthorsAnswer:
        return find_authors(_with_annotator(request), fewest, most)

    def intrusions(
        self, request: Request, false_alarm_rate: float, calibration: Calibration | None
    ) -> IntrusionsAnswer:
        return find_passages(_with_annotator(request), false_alarm_rate, calibration)

    def breaches(self, request: Request) -> BreachesAnswer:
        return find_changes(_with_annotator(request))
