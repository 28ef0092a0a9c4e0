"""A method made of a labeller, which gives each sentence a label and no probability."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diarize.errors import InputError
from diarize.methods.base import Labeller, LabellingInput, Labels
from diarize.methods.catalogue import HitRates, by_name, tuned_for
from diarize.models.calibration import Calibration
from diarize.pipeline.method import (
    AuthorsAnswer,
    BreachesAnswer,
    Change,
    FlaggedRun,
    IntrusionsAnswer,
    Request,
)
from diarize.pipeline.offsets import by_first_appearance, passage_spans, run_edges, true_runs
from diarize.pipeline.verdict import Judgement
from diarize.spans import Span
from diarize.text.annotation import resolve_annotator
from diarize.text.document import Document

_MEASURED = (
    "This method's probabilities are not calibrated and say nothing about this text: each is how "
    "often the method was right on {} of which all or most have several authors."
)
_TUNING_DATA = {"prose": "spliced English essays", "patchwork": "PAN documents"}
# Of the two, only this one has terms that allow commercial use.
_COMMERCIAL_CORPUS = "patchwork"
_UNMEASURED = "This method's probabilities are not calibrated or measured: 0.5 stands for unknown."
_NO_VERDICT = "Inconclusive: only the default method has a calibrated false-alarm rate."


def flagged_spans(document: Document, flags: Labels) -> list[Span]:
    return [span for run in true_runs(flags) for span in passage_spans(document, *run)]


@dataclass(frozen=True)
class LabellerMethod:
    """Answers the public calls with a `Labeller`, or with a named one and its shipped tuning."""

    labeller: object

    def _refuse_non_commercial(self, model: str) -> None:
        labeller = self.labeller if isinstance(self.labeller, Labeller) else by_name(self.labeller)
        if used := labeller.preset_used():
            raise InputError(
                f"this method's signal comes from the model {used}, which is for non-commercial "
                f"use, so it does not go with {model}: choose another signal, such as relational"
            )

    def _run(self, request: Request, *task: Any) -> tuple[Labels, HitRates, str, tuple[str, ...]]:
        """The labels, how far to trust them, the method's description, and its notes."""
        document, corpus = request.document, request.model.settings.tuning_corpus
        if request.model.terms.allows_commercial_use:
            self._refuse_non_commercial(request.model.settings.name)
            corpus = _COMMERCIAL_CORPUS
        annotator = resolve_annotator(request.annotator, document.language)
        inputs = replace(LabellingInput(document, *task), annotator=annotator)
        if isinstance(self.labeller, Labeller):
            ready, rates, caution = self.labeller, HitRates(0.5, 0.5), _UNMEASURED
        else:
            ready, rates = tuned_for(by_name(self.labeller), corpus, inputs)
            caution = _MEASURED.format(_TUNING_DATA[corpus])
        return ready.labels(inputs), rates, ready.describe(), (caution, *ready.notes(annotator))

    def authors(self, request: Request, fewest: int, most: int) -> AuthorsAnswer:
        most = max(fewest, min(most, len(request.document.judged)))
        labels, rates, description, notes = self._run(request, "diarization", fewest, most)
        labels = by_first_appearance(labels)
        k = int(labels.max()) + 1
        if not fewest <= k <= most:
            asked = fewest if fewest == most else f"{fewest} to {most}"
            notes += (f"The number of authors is {k}, not the {asked} asked for.",)
        others = [count for count in range(fewest, most + 1) if count != k] if fewest < most else []
        counts = {count: (1 - rates.other) / len(others) for count in others}
        counts[k] = rates.other if others else 1.0
        # Kept above an even share, so that the likeliest author is the one that the method named.
        own = max(rates.found, 1 / k + 0.01) if k > 1 else 1.0
        return AuthorsAnswer(
            labels=labels,
            confidences=np.full(len(labels), 1.0 if most == 1 else rates.found),
            posteriors=np.where(np.eye(k, dtype=bool), own, (1 - own) / max(k - 1, 1))[labels],
            count_probabilities=dict(sorted(counts.items())),
            model=description,
            notes=notes,
        )

    def intrusions(
        self, request: Request, false_alarm_rate: float, calibration: Calibration | None
    ) -> IntrusionsAnswer:
        flags, rates, description, notes = self._run(request, "intrusions")
        return IntrusionsAnswer(
            scores=np.where(flags, rates.found, rates.other),
            candidates=[FlaggedRun(first, last, rates.found) for first, last in true_runs(flags)],
            judgement=Judgement(),
            model=description,
            notes=(_NO_VERDICT, *notes),
        )

    def breaches(self, request: Request) -> BreachesAnswer:
        labels, rates, description, notes = self._run(request, "breaches")
        changes = [Change(edge, rates.found) for edge in run_edges(labels)[1:-1].tolist()]
        return BreachesAnswer(changes=changes, model=description, notes=notes)
