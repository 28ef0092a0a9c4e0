"""The one pipeline: from sentence vectors to the outlier scorer, the HMM and the loop over k.

Each step runs when it is first needed. A `*_table` holds the inputs of the regression of that name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax

from diarize.features.comparison import ODDS
from diarize.features.items import Units
from diarize.features.matrices import one_hot
from diarize.features.syntax import syntax_rates
from diarize.features.table import Table
from diarize.models.core import Core
from diarize.models.generated import GeneratedTextModel
from diarize.network.encoding import Encoded
from diarize.pipeline import several
from diarize.pipeline.blocks import Blocks, block_edges, either, named_odds, novelty
from diarize.pipeline.generated import GeneratedText
from diarize.pipeline.hmm import HmmFit, fit_hmm
from diarize.pipeline.method import Request
from diarize.pipeline.outliers import candidate_sets, outlier_table
from diarize.pipeline.partitions import agglomerate, embed, expected_bcubed
from diarize.pipeline.posts import Posts
from diarize.results import AuthorKind
from diarize.text.annotation import Annotator
from diarize.text.document import Document

# The loop over k stops at these probabilities: of yet more authors, and of several at all.
_NEGLIGIBLE, _UNLIKELY = 0.02, 0.2
# Beyond the last k that was fitted, each further author is this likely, given the one before.
_UNTRIED = 0.3
# The outlier scorer favours short passages, so its best sets are weighed by the pairs as well.
_STARTS, _WEIGHT_OF_BCUBED = 12, 12
# In a book's linkage, the weight of the sections' affinity beside the blocks' log probabilities.
_WEIGHT_OF_SECTIONS = 10


def log_odds(probabilities: NDArray | float, limit: float = 1e-4) -> NDArray[np.float64]:
    """The logit, kept finite."""
    return logit(np.clip(probabilities, limit, 1 - limit))


@dataclass(eq=False)
class Analysis:
    """Cached scores of one document of two or more sentences.

    Attributes:
        units: The tokens of the sentences.
        sentences: The encoded sentences.
        opens_paragraph: Whether each starts a paragraph.
        core: The model's learned parts.
        added: By family, what an annotator or an encoder adds to each sentence's vector.
        generated: The odds that a language model wrote each sentence, where the model has them.
        posts: What a line scorer finds, in place of the network's seams and the odds of several.
        allowed_gaps: The gaps at which the author may change. None allows all.
        min_blocks: The fewest blocks, where many authors are asked for.
    """

    units: Units
    sentences: Encoded
    opens_paragraph: NDArray[np.bool_]
    core: Core
    added: Mapping[str, Table] = field(default_factory=dict)
    generated: GeneratedText | None = None
    posts: Posts | None = None
    allowed_gaps: NDArray[np.bool_] | None = None
    min_blocks: int = 0
    _fits: dict[int, HmmFit] = field(default_factory=dict, init=False)

    def _values(self, name: str, table: Table) -> NDArray[np.float64]:
        return self.core.regressions[name].values(table)

    def score_generated(self, document: Document, model: GeneratedTextModel | None) -> None:
        """Set `generated`. Its scorer is too sure in a far genre, which a long text can show."""
        search = self.core.search
        is_long = self.sentences.words.sum() > 2 * search.novelty_words
        margin = search.generated_margin * novelty(self.sentences, search) if is_long else 0
        self.generated = GeneratedText.of(document, model, self.units, margin)

    # Seams and blocks

    def seams_table(self) -> Table:
        measures = self.sentences.gap_measures(self.opens_paragraph)
        odds = {"seam: log odds": self.sentences.network.seam_log_odds(measures)}
        return Table.side_by_side([Table.of(odds, len(measures)), measures])

    @cached_property
    def _seams_by_style(self) -> NDArray[np.float64]:
        if self.posts:
            return self.posts.seams
        return expit(self._values("seams", self.seams_table()))

    @cached_property
    def is_generated(self) -> NDArray[np.bool_]:
        """The sentences that are taken for a language model's. In most texts there are none."""
        if self.generated and (self.generated.is_found or self.generated.may_be_most):
            return self.generated.located(self._seams_by_style)
        return np.zeros(len(self.sentences), dtype=bool)

    @property
    def _p_generated(self) -> float:
        return self.generated.probability if self.generated and self.is_generated.any() else 0.0

    @cached_property
    def blocks(self) -> Blocks:
        borders = np.diff(self.is_generated) * max(self._p_generated, 0.5)
        seams, words = np.maximum(self._seams_by_style, borders), self.sentences.words
        allowed = self.allowed_gaps
        # The blocks of a thread are its lines, unless more authors are asked for than it has lines.
        if (
            allowed is None
            and self.posts
            and 2 * (self.posts.between_lines.sum() + 1) >= self.min_blocks
        ):
            allowed = self.posts.between_lines
        edges = block_edges(
            seams, words, self.opens_paragraph, self.core.search, self.min_blocks, allowed
        )
        return Blocks(self.sentences, self.opens_paragraph, edges, seams, self.core.search)

    @cached_property
    def generated_blocks(self) -> NDArray[np.bool_]:
        found = self.blocks.mean(self.is_generated) > 0.5
        return found & ~found.all()

    @cached_property
    def same_author(self) -> NDArray[np.float64]:
        """Blocks by blocks: the probability of one author, if the text has several."""
        same, pairs = np.eye(len(self.blocks)), np.triu_indices(len(self.blocks), 1)
        same[pairs] = same.T[pairs] = expit(self._values("pairs", self.blocks.pair_table()))
        own, p = self.generated_blocks, self._p_generated
        return np.where(own[:, None] | own, p * (own[:, None] & own) + (1 - p) * same, same)

    @cached_property
    def partitions(self) -> dict[int, NDArray[np.int64]]:
        blocks, affinity = self.blocks, np.zeros(1)
        if blocks.book_weight:
            of_block, weight = blocks.sections.of_block, _WEIGHT_OF_SECTIONS * blocks.book_weight
            affinity = weight * blocks.sections.affinity[np.ix_(of_block, of_block)]
        return agglomerate(self.same_author, blocks.shares, affinity)

    # Task A

    @cached_property
    def candidates(self) -> NDArray[np.bool_]:
        """The sets of blocks that may be foreign."""
        return candidate_sets(self.blocks, self.same_author, self.partitions)

    @cached_property
    def outlier_table(self) -> Table:
        return outlier_table(self.blocks, self.candidates, self.added)

    @cached_property
    def candidate_odds(self) -> NDArray[np.float64]:
        """For each candidate, the log odds that it is the foreign part, up to a constant."""
        assert self.core.outliers is not None
        return self.core.outliers.log_odds(self.outlier_table)

    def null_quantile_table(self) -> Table:
        best = self.candidates[self.candidate_odds.argmax()]
        return several.null_quantile_table(self.blocks, best)

    @cached_property
    def excess(self) -> float:
        """The candidates' summed log odds, over a high quantile of those of such honest texts."""
        quantile = self._values("null quantile", self.null_quantile_table())[0]
        return float(np.logaddexp.reduce(self.candidate_odds) - quantile)

    def passage_table(self) -> Table:
        return several.passage_table(self.blocks, self.excess)

    def divided_table(self) -> Table:
        table = several.divided_table(
            self.blocks, self.same_author, self.partitions, self.outlier_table, self.candidate_odds
        )
        halves = several.separation_table(self.blocks, self.partitions[2])
        return Table.side_by_side([table, halves])

    @cached_property
    def divided_odds(self) -> float:
        """The log odds that several authors each wrote a large part, against one author."""
        return float(self._values("divided", self.divided_table())[0])

    @property
    def _generated_odds(self) -> float:
        return self.generated.odds_beside_style if self.generated else -np.inf

    @cached_property
    def verdict_odds(self) -> float:
        """The verdict's statistic, as log odds. A check looks mostly for passages."""
        divided = self.divided_odds - self.core.search.divided_handicap
        return float(np.logaddexp.reduce([self.excess, divided, self._generated_odds]))

    @cached_property
    def p_several(self) -> float:
        """The probability of more than one author, from the same three signs as `verdict_odds`."""
        if self.posts:
            return float(expit(self.posts.several_odds))
        passage = self._values("passage", self.passage_table())[0]
        return float(expit(np.logaddexp.reduce([passage, self.divided_odds, self._generated_odds])))

    def foreign_table(self) -> Table:
        blocks, sets, odds = self.blocks, self.candidates, self.candidate_odds
        shares = softmax(odds) @ sets
        main = (1.001 - shares) * blocks.shares
        others = main * (1 - np.eye(len(blocks)))
        best = np.where(sets, odds[:, None], odds.min() - 1).max(axis=0)
        columns = {
            "outliers: share of the odds": log_odds(shares),
            "outliers: share of the odds, plain": shares,
            "outliers: the best that holds it": best,
            "outliers: all together": np.logaddexp.reduce(odds),
            "pair: with the main author": log_odds(
                (self.same_author * others).sum(axis=1) / others.sum(axis=1)
            ),
        }
        to_main = blocks.mean_odds(np.eye(len(blocks)), 1.001 - shares[None])[:, :, 0]
        return Table.of(columns | dict(zip(ODDS, to_main, strict=True)), len(blocks))

    def _foreign_by_style(self) -> NDArray[np.float64]:
        return expit(self._values("foreign", self.foreign_table()))

    @cached_property
    def foreign(self) -> NDArray[np.float64]:
        """For each block, the probability that it is not the main author's, if there are several.

        Beside a language model, the main author is the person, however little they wrote.
        """
        by_style, own = self._foreign_by_style(), self.generated_blocks
        if own @ self.blocks.shares > 0.5:
            return np.where(own, max(self._p_generated, 0.5), 0.0)
        return by_style + own * self._p_generated * (1 - by_style)

    # Task B

    def start(self, k: int) -> NDArray[np.int64]:
        """A first division among `k`. For two it is among the outlier scorer's best candidates."""
        blocks = self.blocks
        if k > 2 or blocks.book_weight >= 0.5 or self.generated_blocks.any():
            return self.partitions[k]
        best = np.argsort(-self.candidate_odds, kind="stable")[:_STARTS]
        fits = [expected_bcubed(self.same_author, blocks.shares, s) for s in self.candidates[best]]
        merits = self.candidate_odds[best] + _WEIGHT_OF_BCUBED * np.array(fits)
        return self.candidates[best[merits.argmax()]].astype(np.int64)

    def emissions_table(self, labels: NDArray[np.int64]) -> Table:
        """A row for each block and author: the block against that author's other blocks."""
        blocks, authors = self.blocks, one_hot(labels)
        size, alone = len(blocks), np.eye(len(blocks), dtype=bool)
        without = authors[labels] & ~alone
        sets = np.concatenate([alone, without, authors])
        second = (
            np.where(authors.T, np.arange(size)[:, None], size + np.arange(len(authors))) + size
        )
        first, second = np.repeat(np.arange(size), len(authors)), second.ravel()
        is_known = sets[second].any(axis=1)
        odds = blocks.compare(sets, first, second) * is_known[:, None]
        by_blocks = blocks.mean_odds(alone, authors).reshape(len(ODDS), -1)
        columns = named_odds({"whole": odds.T, "blocks": by_blocks})
        columns["comparison: either"] = either(odds.T)
        others = sets[second] * blocks.shares
        same = (self.same_author[first] * others).sum(axis=1) / np.maximum(others.sum(axis=1), 1e-9)
        columns["pair: mean"] = log_odds(same) * is_known
        columns["start: its author"] = authors.T.ravel()
        columns["start: its author, of two"] = authors.T.ravel() * (len(authors) == 2)
        columns["size: the author has no other block"] = ~is_known
        columns["size: the author's other words, log"] = np.log1p(sets[second] @ blocks.words)
        return blocks.by_length(columns, len(first))

    def _fitted(self, start: NDArray[np.int64], added: NDArray | float = 0) -> HmmFit:
        k = int(start.max()) + 1
        evidence = self._values("emissions", self.emissions_table(start)).reshape(-1, k) + added
        if (own := self.generated_blocks).any():
            is_generated = np.bincount(start, self.blocks.shares * (own - 0.5)) > 0
            evidence += (own[:, None] == is_generated) * -np.log(1.001 - self._p_generated)
        points = embed(self.same_author, self.blocks.shares)[:, :k]
        borders = self.posts.borders[self.blocks.edges[1:-1] - 1] if self.posts else None
        return fit_hmm(points, evidence, self.blocks.strengths, start, borders)

    def fit(self, k: int) -> HmmFit:
        """The HMM for `k` authors, from 2 up to the number of blocks."""
        if k not in self._fits:
            self._fits[k] = self._fitted(self.start(k))
        return self._fits[k]

    # Task C

    def next_author_table(self, k: int) -> Table:
        """One row: how well the fit for `k` authors parts them, beside the fit for one fewer."""
        blocks, labels, same = self.blocks, self.fit(k).labels, self.same_author
        authors, (first, second) = one_hot(labels), np.triu_indices(k, 1)
        odds, weights = blocks.compare(authors, first, second), authors * blocks.shares
        links = (weights @ same @ weights.T / np.outer(*[weights.sum(axis=1)] * 2))[first, second]
        fewer = expected_bcubed(same, blocks.shares, self.labels(k - 1))
        borders = log_odds(blocks.strengths[np.diff(labels) != 0])
        columns = dict(zip(ODDS, odds.min(axis=0), strict=True)) | {
            "comparison: both": odds.sum(axis=1).min(),
            "comparison: either": either(odds.T).min(),
            "comparison: the writer's, below the other authors'": odds[:, 1].min()
            - odds[:, 1].mean(),
            "pair: closest two authors": log_odds(links.max()),
            "pair: gain in expected BCubed": expected_bcubed(same, blocks.shares, labels) - fewer,
            "seam: weakest border": borders.min(),
            "seam: expected for an author, log": np.log((blocks.strengths.sum() + 1) / k),
            "size: words of the least author, log": np.log((authors @ blocks.words).min()),
            "size: words, log": np.log(blocks.words.sum()),
            "count: k, log": np.log(k),
        }
        closest = several.separation_table(blocks, labels)
        return Table.side_by_side([blocks.by_length(columns, 1), closest])

    def count_probabilities(self, fewest: int, most: int) -> dict[int, float]:
        """The loop over k. Each step gives the probability of k or more, given k - 1 or more."""
        found, more = dict[int, float](), 1.0
        for k in range(fewest, min(most, len(self.blocks))):
            if k == 1:
                another = self.p_several
            elif more > _NEGLIGIBLE and found.get(1, 0) < 1 - _UNLIKELY:
                another = expit(self._values("next author", self.next_author_table(k + 1))[0])
            else:
                another = _UNTRIED
            found[k], more = float(more * (1 - another)), more * another
        return found | {fewest + len(found): float(more)}

    # What the posterior is worth

    def confidence_table(self, k: int, probabilities: Mapping[int, float]) -> Table:
        """A row for each block, under the fit for `k` authors, whose `probabilities` are given."""
        fit, blocks = self.fit(k), self.blocks
        own, together = (np.arange(len(blocks)), fit.labels), fit.labels[:, None] == fit.labels
        with_author = (self.same_author * together) @ blocks.shares
        columns = {
            "hmm: posterior": log_odds(fit.posteriors[own]),
            "hmm: posterior, plain": fit.posteriors[own],
            "pair: with its author": log_odds(with_author / (together @ blocks.shares)),
            "pair: share that its author holds": log_odds(
                with_author / (self.same_author @ blocks.shares)
            ),
            "size: its author's share, log": np.log(together @ blocks.shares),
            "count: probability of fewer": sum(p for n, p in probabilities.items() if n < k),
            "count: probability of more": sum(p for n, p in probabilities.items() if n > k),
            "count: k, log": np.log(k),
            "outliers: several authors": self.p_several,
        }
        return blocks.by_length(columns, len(blocks))

    def breaches_table(self, k: int, probabilities: Mapping[int, float]) -> Table:
        """A row for each border of the fit for `k` authors, whose `probabilities` are given."""
        edges = np.flatnonzero(np.diff(self.labels(k)))
        columns = {
            "hmm: posterior": log_odds(self.fit(k).changes[edges]),
            "seam: at this very gap": log_odds(self.blocks.seams[self.blocks.edges[edges + 1] - 1]),
            "count: probability of fewer": sum(p for n, p in probabilities.items() if n < k),
        }
        return Table.of(columns, len(edges))

    def kind_of(self, sentences: NDArray[np.bool_]) -> AuthorKind:
        """Whether a person or a language model wrote `sentences`."""
        return self.generated.kind_of(sentences, self.is_generated) if self.generated else "unknown"

    def contributions(self, here: NDArray[np.bool_], there: NDArray[np.bool_]) -> Table:
        """What each measure adds to the odds that two sets of blocks are by strangers."""
        pair = self.blocks.measures(np.stack([here, there]), np.array([0]), np.array([1]))
        return self.sentences.network.contributions(pair)

    # The protocol `Divisions`, by which known writing revises the fits

    @property
    def block_of_sentence(self) -> NDArray[np.int64]:
        return self.blocks.of_sentence

    @property
    def block_shares(self) -> NDArray[np.float64]:
        return self.blocks.shares

    def guide(self, start: NDArray[np.int64], evidence: NDArray[np.float64]) -> None:
        if start.any():
            self._fits[evidence.shape[1]] = self._fitted(start, evidence)

    def labels(self, k: int) -> NDArray[np.int64]:
        return self.fit(k).labels if k > 1 else np.zeros(len(self.blocks), np.int64)


def encoded_analysis(
    document: Document,
    core: Core,
    annotator: Annotator | None,
    embeddings: NDArray | None,
    kind: type[Analysis] = Analysis,
) -> Analysis:
    """Encode `document`. `embeddings` are a transformer's, with a row for each sentence."""
    units = core.network.tokenised(document.prose, document.language)
    added, size = {}, len(units)
    if annotator is not None:
        counts = syntax_rates(annotator.annotate(document.prose))
        added["syntax"] = Table.of({name: own / units.words for name, own in counts.items()}, size)
    if embeddings is not None:
        added["transformer"] = Table(tuple(map(str, range(embeddings.shape[1]))), embeddings)
    return kind(
        units,
        core.network.encode(units, document.language),
        np.array(document.opens_paragraph),
        core,
        added,
        allowed_gaps=np.diff(document.unit_numbers) > 0 if document.units else None,
    )


def analyse(request: Request, kind: type[Analysis] = Analysis) -> Analysis:
    """The analysis of the request's document, with all that its model holds."""
    document, model = request.document, request.model
    assert model.core is not None
    encoders = None if model.changes else model.encoders
    embeddings = encoders.embed(document.prose, document.language) if encoders else None
    analysis = encoded_analysis(document, model.core, request.annotator, embeddings, kind)
    analysis.score_generated(document, model.generated)
    if model.line_scorer:
        analysis.posts = Posts.of(document, model.line_scorer)
    return analysis
