"""One document on its way through the scorers. Each step runs when it is first needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform
from scipy.special import expit, logsumexp

from diarize.features.table import Table
from diarize.languages import lists_for
from diarize.legacy.blocks import MIN_BLOCKS, Blocks, cut_into_blocks
from diarize.legacy.model import LegacyModel, LegacySettings
from diarize.legacy.sentences import SentenceFeatures, sentence_features
from diarize.legacy.tables.candidates import (
    Candidates,
    block_summary,
    find_candidates,
    foreign_blocks,
    summary_table,
)
from diarize.legacy.tables.document import document_table
from diarize.legacy.tables.gaps import gap_table
from diarize.legacy.tables.outliers import group_columns, outlier_table
from diarize.legacy.tables.pairs import pair_table
from diarize.models.blend import LineScorer
from diarize.models.scorer import Scorer
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.partitions import agglomerate, embed, expected_bcubed
from diarize.pipeline.posts import INSIDE_A_LINE, as_typed
from diarize.results import AuthorKind
from diarize.text.annotation import Annotator
from diarize.text.document import Document

if TYPE_CHECKING:
    from diarize.legacy.hmm import HmmFit

# Seams are hard to see in a short text, so its candidates need more places to start and end.
_SHORT_TEXT, _BLOCKS_OF_A_SHORT_TEXT = 700, 12
_CANDIDATE_SCORE = 0.45
_CANDIDATE_SHARE_OF_BEST = 0.55
_BESIDE_A_MODEL = 0.8


@dataclass(eq=False)
class Analysis:
    """The cached scores of a document of two sentences or more.

    All steps before `p_several` suppose several authors.
    """

    features: SentenceFeatures
    scorers: Mapping[str, Scorer]
    min_blocks: int = MIN_BLOCKS
    given_seams: NDArray[np.float64] | None = None
    generated: GeneratedText | None = None
    # The gaps at which the author may change. None allows all.
    allowed_gaps: NDArray[np.bool_] | None = None
    statistic_scale: float = LegacySettings.statistic_scale
    _fits: dict[int, "HmmFit"] = field(default_factory=dict, init=False)

    @cached_property
    def gap_table(self) -> Table:
        return gap_table(self.features)

    @cached_property
    def _scored_seams(self) -> NDArray[np.float64]:
        if self.given_seams is not None:
            return self.given_seams
        return self.scorers["gaps"].probabilities(self.gap_table)

    @cached_property
    def is_generated(self) -> NDArray[np.bool_]:
        """The sentences that are taken for a language model's. In most texts there are none."""
        if self.generated and (self.generated.is_found or self.generated.may_be_most):
            return self.generated.located(self._scored_seams)
        return np.zeros(len(self.features), dtype=bool)

    @property
    def p_generated(self) -> float:
        """The probability that a language model wrote `is_generated`, and a person the rest."""
        return self.generated.probability if self.generated and self.is_generated.any() else 0.0

    @cached_property
    def seams(self) -> NDArray[np.float64]:
        """For each gap, the probability that the text after it comes from elsewhere."""
        return np.maximum(
            self._scored_seams, np.diff(self.is_generated) * max(self.p_generated, 0.5)
        )

    @cached_property
    def blocks(self) -> Blocks:
        is_short = self.has_candidates and self.features.words.sum() < _SHORT_TEXT
        fewest = max(self.min_blocks, _BLOCKS_OF_A_SHORT_TEXT if is_short else 0)
        return cut_into_blocks(self.features, self.seams, fewest, self.allowed_gaps)

    @cached_property
    def pair_table(self) -> Table:
        return pair_table(self.blocks)

    @cached_property
    def same_author(self) -> NDArray[np.float64]:
        """Blocks by blocks: the probability of one author."""
        pairs = self.scorers["pairs"].probabilities(self.pair_table)
        same = squareform(pairs) + np.eye(len(self.blocks))
        if not self.p_generated:
            return same
        is_model, p = self.blocks.mean(self.is_generated) > 0.5, self.p_generated
        same = np.where(is_model[:, None] != is_model, (1 - p) * same, same)
        return np.where(is_model[:, None] & is_model, p + (1 - p) * same, same)

    @cached_property
    def partitions(self) -> dict[int, NDArray[np.int64]]:
        return agglomerate(self.same_author, self.blocks.shares)

    @cached_property
    def expected_bcubed(self) -> dict[int, float]:
        """The BCubed F to be expected of each partition."""
        shares = self.blocks.shares
        return {k: expected_bcubed(self.same_author, shares, p) for k, p in self.partitions.items()}

    @cached_property
    def best_partition(self) -> NDArray[np.int64]:
        """The best partition into two or more."""
        return self.partitions[
            max(list(self.expected_bcubed)[1:], key=self.expected_bcubed.__getitem__)
        ]

    @property
    def has_candidates(self) -> bool:
        """Models with the learned comparison score candidates, and the later steps rest on them."""
        return self.features.comparer is not None

    @cached_property
    def candidates(self) -> Candidates:
        return find_candidates(self.blocks, self.same_author, self.partitions)

    @cached_property
    def candidate_odds(self) -> NDArray[np.float64]:
        """For each candidate, the log odds that it is a foreign passage."""
        return self.scorers["candidates"].log_odds(self.candidates.table)

    @cached_property
    def outlier_table(self) -> Table:
        if self.has_candidates:
            against_rest = block_summary(self.candidates, self.candidate_odds)
        else:
            against_rest = group_columns(self.blocks, self.same_author, self.best_partition)
        return outlier_table(self.blocks, self.same_author, against_rest)

    @cached_property
    def outlier_scores(self) -> NDArray[np.float64]:
        """For each sentence, the probability that it is not the main author's.

        Beside a language model, the main author is the person, however little they wrote.
        """
        scores = self.scorers["outliers"].probabilities(self.outlier_table)
        if not self.p_generated:
            return scores
        if self._is_mostly_model:
            return np.where(self.is_generated, max(self.p_generated, 0.5), 0.0)
        return np.where(
            self.is_generated, self.p_generated + (1 - self.p_generated) * scores, scores
        )

    @property
    def _is_mostly_model(self) -> bool:
        return float(np.average(self.is_generated, weights=self.features.words)) > 0.5

    @cached_property
    def block_outlier_scores(self) -> NDArray[np.float64]:
        """For each block, the probability that it is not the main author's."""
        if self.has_candidates:
            return foreign_blocks(self.candidates, self.candidate_odds)
        return self.blocks.mean(self.outlier_scores)

    @cached_property
    def flagged(self) -> NDArray[np.bool_]:
        """The blocks likeliest to intrude: one or more. A person's are under half the text."""
        scores, is_model = (self.blocks.mean(v) for v in (self.outlier_scores, self.is_generated))
        if (is_model > 0.5).any():
            return (is_model > 0.5) | (scores >= _BESIDE_A_MODEL)
        order = np.argsort(-scores, kind="stable")
        wanted = scores[order] >= min(_CANDIDATE_SCORE, _CANDIDATE_SHARE_OF_BEST * scores.max())
        wanted[1:] &= self.blocks.shares[order].cumsum()[1:] < 0.5
        return wanted[order.argsort()]

    @cached_property
    def document_table(self) -> Table:
        if self.has_candidates:
            return summary_table(
                self.blocks, self.same_author, self.candidates, self.candidate_odds
            )
        scores, halves = self.block_outlier_scores, self.partitions[2]
        return document_table(
            self.blocks, self.same_author, halves, self.best_partition, scores, self.flagged
        )

    @cached_property
    def p_several(self) -> float:
        """The probability of more than one author."""
        by_style = float(self.scorers["document"].probabilities(self.document_table)[0])
        return by_style + (1 - by_style) * self.p_generated

    @cached_property
    def statistic(self) -> float:
        """The verdict's test statistic, from 0 to 1. A calibration turns it into a p-value."""
        if "verdict" not in self.scorers:
            style_odds = float(logsumexp(self.candidate_odds))
            odds = self.generated.odds_beside_style if self.generated else -np.inf
            return float(expit(np.logaddexp(style_odds, odds) / self.statistic_scale))
        return float(self.scorers["verdict"].probabilities(self.document_table)[0])

    def kind_of(self, sentences: NDArray[np.bool_]) -> AuthorKind:
        return self.generated.kind_of(sentences, self.is_generated) if self.generated else "unknown"

    @cached_property
    def _points(self) -> NDArray[np.float64]:
        return embed(self.same_author, self.blocks.shares)

    def fit(self, k: int) -> "HmmFit":
        # hmmlearn is slow to load, and a check has no need of it.
        from diarize.legacy.hmm import fit_hmm

        if k not in self._fits:
            self._fits[k] = fit_hmm(self._points, self.blocks.shares, self.partitions[k])
        return self._fits[k]

    def labels(self, k: int) -> NDArray[np.int64]:
        return self.fit(k).labels

    @property
    def block_of_sentence(self) -> NDArray[np.int64]:
        return self.blocks.of_sentence

    @property
    def block_shares(self) -> NDArray[np.float64]:
        return self.blocks.shares

    def guide(self, start: NDArray[np.int64], evidence: NDArray[np.float64]) -> None:
        """Set the fit for as many authors as `start` has, with `evidence` as in `fit_hmm`."""
        from diarize.legacy.hmm import fit_hmm

        self._fits[evidence.shape[1]] = fit_hmm(self._points, self.blocks.shares, start, evidence)


def extract_features(
    document: Document, model: LegacyModel, annotator: Annotator | None
) -> SentenceFeatures:
    """Each sentence's counts and relational percentiles, as `model` was trained to read them."""
    encoders = None if model.changes else model.encoders
    embeddings = encoders.embed(document.prose, document.language) if encoders else None
    counted = replace(document, language=lists_for(document.language, model.settings.word_lists))
    comparer = model.comparison.for_language(counted.language) if model.comparison else None
    return sentence_features(
        counted, model.spaces.get(document.language), annotator, embeddings, comparer
    )


def score(
    document: Document, features: SentenceFeatures, model: LegacyModel, min_authors: int = 1
) -> Analysis:
    """Seams, blocks, the probability that two blocks share an author, and outlier scores."""
    seams = _post_seams(document, model.line_scorer) if model.line_scorer else None
    return Analysis(
        features,
        model.scorers,
        max(MIN_BLOCKS, 2 * min_authors),
        seams,
        GeneratedText.of(document, model.generated),
        np.diff(document.unit_numbers) > 0 if document.units else None,
        model.settings.statistic_scale,
    )


def _post_seams(document: Document, scorer: LineScorer) -> NDArray[np.float64]:
    """For each gap between judged sentences, the probability that another post begins."""
    typed = as_typed(document)
    sentences = [typed[index] for index in document.judged]
    gaps = np.flatnonzero(document.opens_paragraph[1:])
    gaps = gaps if len(gaps) else np.arange(len(sentences) - 1)
    lines = [" ".join(sentences[a:b]) for a, b in pairwise([0, *(gaps + 1), len(sentences)])]
    seams = np.full(len(sentences) - 1, INSIDE_A_LINE)
    seams[gaps] = expit(scorer.log_odds(lines))
    return seams


def analyse(document: Document, model: LegacyModel, annotator: Annotator | None) -> Analysis:
    return score(document, extract_features(document, model, annotator), model)
