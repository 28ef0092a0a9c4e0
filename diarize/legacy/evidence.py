"""The evidence for a finding, from what each feature added in a scorer of the stack."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.comparison import ODDS, Parts
from diarize.features.table import Table
from diarize.legacy.analysis import Analysis
from diarize.legacy.sentences import SentenceFeatures
from diarize.legacy.tables.outliers import HABIT_SUFFIX
from diarize.pipeline.evidence import Explainer
from diarize.pipeline.occurrences import Occurrences
from diarize.results import Evidence
from diarize.text.document import Document


def _behind_comparison(features: SentenceFeatures, sides: NDArray[np.bool_]) -> Table | None:
    """What each measure added to the learned comparison's odds, a row for each of the two."""
    counts, comparer = features.counts, features.comparer
    if counts is None or comparer is None or not sides.any(axis=1).all():
        return None
    parts = Parts(counts.merged(sparse.csr_array(sides, dtype="f4")), comparer.background)
    measures = parts.compare(np.eye(2), np.array([0]), np.array([1]))
    return Table.stacked([comparer.scorer.contributions(measures, n) for n in range(len(ODDS))])


class StackExplainer:
    """Explains the findings of one analysis. All masks pick sentences."""

    def __init__(self, document: Document, analysis: Analysis) -> None:
        self._analysis = analysis
        self._explainer = Explainer(Occurrences(document), analysis.features.content_words)

    def explain(
        self,
        contributions: Table,
        here: NDArray[np.bool_],
        there: NDArray[np.bool_],
        there_is: str = "elsewhere",
    ) -> tuple[Evidence, ...]:
        """`contributions` are log odds of another author."""
        names = tuple(name.removesuffix(HABIT_SUFFIX) for name in contributions.names)
        credit = np.maximum(contributions.values.mean(axis=0), 0)
        behind = _behind_comparison(self._analysis.features, np.stack([here, there]))
        if behind is not None:
            # What the comparison's odds added is shared out among the measures behind them.
            shares = np.maximum(behind.values.mean(axis=0), 0)
            total = credit[[name.startswith("comparison: ") for name in names]].sum()
            names += behind.names
            credit = np.append(credit, total * shares / (shares.sum() or 1))
        return self._explainer.explain(Table(names, credit[None]), here, there, there_is)

    def explain_change(
        self, pair: Table, after: NDArray[np.bool_], before: NDArray[np.bool_]
    ) -> tuple[Evidence, ...]:
        """`pair` is the pair scorer's row for the two blocks."""
        together = self._analysis.scorers["pairs"].contributions(pair)
        return self.explain(Table(together.names, -together.values), after, before, "before")
