"""Encoded text, and the inputs of the network's seam head and pair head."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from diarize.features.background import STATISTICS, Background
from diarize.features.comparison import ODDS, Counts, Parts, WholeTexts
from diarize.features.masking import HASH_BITS, ITEM_VIEWS, view_slices
from diarize.features.relational import relational_percentiles
from diarize.features.table import Table
from diarize.network.layers import sentence_links, style_embeddings

if TYPE_CHECKING:
    from diarize.network.model import Network

EMBEDDINGS = ("text", "writer")
_RELATIONAL_VIEWS = ("content words", "word pairs", "masked pairs", "punctuation and capitals")
# In sentences: the windows compared across a gap, and how far apart an item's uses may lie.
_WINDOWS, _REACHES = (1, 3, 8), (2, 8, 40)
_FAR_WORDS = 600


@dataclass(frozen=True, eq=False)
class Encoded:
    """Parts of text: sentences, blocks or whole texts. Any two sets of them can be compared.

    Attributes:
        counts: The items and habits of each part.
        vectors: Parts by SENTENCE_WIDTH, the sums of their sentences' vectors.
        tokens: The number of tokens in each part.
        background: The background of their language.
        network: The network that encoded them, and that scores their measures.
    """

    counts: Counts
    vectors: NDArray[np.float32]
    tokens: NDArray[np.float32]
    background: Background
    network: "Network"

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def words(self) -> NDArray[np.float64]:
        """The number of words in each part."""
        return self.counts.words

    def merged(self, members: sparse.csr_array) -> "Encoded":
        """Sum the parts into larger ones. `members` is new parts by present ones, 0 or 1."""
        sums = {"vectors": members @ self.vectors, "tokens": members @ self.tokens}
        return replace(self, counts=self.counts.merged(members), **sums)

    def _embedded(self, sums: NDArray, tokens: NDArray) -> NDArray[np.float32]:
        return style_embeddings(np, self.network.weights, sums, np.maximum(tokens, 1)[:, None])

    def styles(self, sets: NDArray | None = None) -> NDArray[np.float32]:
        """The style embeddings of each part, or of each of `sets`: rows by EMBEDDINGS by axes."""
        if sets is None:
            return self._embedded(self.vectors, self.tokens)
        sets = sets.astype(np.float32)
        return self._embedded(sets @ self.vectors, sets @ self.tokens)

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self.counts, self.background)

    def pair_measures(self, sets: NDArray, first: NDArray, second: NDArray) -> Table:
        """The comparison's inputs for pairs of `sets`, given as in `Parts.compare`."""
        words = sets @ self.words
        learned = style_measures(self.styles(sets), words, first, second)
        return Table.side_by_side([self._parts.compare(sets, first, second), learned])

    @cached_property
    def _known_odds(self) -> dict[tuple[bytes, bytes], list[float]]:
        return {}

    def pair_odds(self, sets: NDArray[np.bool_], first: NDArray, second: NDArray) -> NDArray:
        """Pairs by `ODDS`, for pairs as in `pair_measures`. No pair is measured twice."""
        keys, known = [row.tobytes() for row in np.packbits(sets, axis=1)], self._known_odds
        pairs = [(keys[a], keys[b]) for a, b in zip(first.tolist(), second.tolist(), strict=True)]
        new = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        if new:
            used = {key: place for place, key in enumerate(dict.fromkeys(chain(*new)))}
            places = np.array([used[key] for key in chain(*new)]).reshape(-1, 2).T
            rows = dict(zip(keys, range(len(keys)), strict=True))
            measures = self.pair_measures(sets[[rows[key] for key in used]], *places)
            for (a, b), odds in zip(new, self.network.log_odds(measures).tolist(), strict=True):
                known[a, b] = known[b, a] = odds
        return np.array([known[pair] for pair in pairs]).reshape(-1, len(ODDS))

    def text_measures(self, first: NDArray, second: NDArray) -> Table:
        """`pair_measures` for pairs of single parts. It scales to hundreds of whole texts."""
        counted = WholeTexts(self.counts, self.background).compare_texts(first, second)
        learned = style_measures(self.styles(), self.words, first, second)
        return Table.side_by_side([counted, learned])

    @cached_property
    def relational(self) -> Table:
        """The relational percentiles of each part."""
        columns = view_slices(self.counts.keys)
        views = {view: self.counts.items[:, columns[view]] for view in _RELATIONAL_VIEWS}
        return Table.of(relational_percentiles(views), len(self))

    def _recurrence(self) -> dict[str, NDArray]:
        """For each gap and view, the weight of the items that recur across it and beside it."""
        uses, keys, size = self.counts.items.tocsc(), self.counts.keys, len(self)
        items = np.repeat(np.arange(len(keys)), np.diff(uses.indptr))
        ratios = self.background.look_up(keys)[0][STATISTICS.index("same text")]
        weights, rows = np.maximum(ratios, 0.05)[items], (keys >> HASH_BITS)[items] * size
        cells, shape = rows + uses.indices, (len(ITEM_VIEWS), size)
        totals = np.bincount(cells, weights, np.prod(shape)).reshape(shape) + 1
        links = np.flatnonzero(items[1:] == items[:-1])
        distances, columns = cells[links + 1] - cells[links], {}
        for reach in _REACHES:
            near = links[distances <= reach]
            on, back = (
                np.bincount(cells[ends], weights[near], np.prod(shape)).reshape(shape)
                for ends in (near, near + 1)
            )
            crossing = np.cumsum(on - back, axis=1)[:, :-1]
            measures = {
                "crossing": (crossing + 1) / (crossing.mean(axis=1, keepdims=True) + 1),
                "tied back": (back / totals)[:, 1:],
                "tied forward": (on / totals)[:, :-1],
            }
            for name, values in measures.items():
                for view, own in zip(ITEM_VIEWS, values, strict=True):
                    columns[f"recurrence: {view}, {name} within {reach}"] = own
        return columns

    def _style_changes(self) -> dict[str, NDArray]:
        """The cosine between the embeddings of the windows on either side of each gap."""
        size, columns = len(self), {}
        # A row of zeros stands for each sentence that a window lacks at an end of the text.
        reach = max(_WINDOWS) - 1
        rows = np.zeros((size + 2 * reach, self.vectors.shape[1] + 1), np.float32)
        rows[reach:-reach, :-1], rows[reach:-reach, -1] = self.vectors, self.tokens
        for window in _WINDOWS:
            starts = range(reach + 1 - window, reach + 1)
            sums: Any = sum(rows[start : start + size + window - 1] for start in starts)
            styles = _unit(self._embedded(sums[:, :-1], sums[:, -1]))
            cosines = np.vecdot(styles[: size - 1], styles[window:])
            for name, own in zip(EMBEDDINGS, cosines.T, strict=True):
                columns[f"embedding: {name}, {window} each side"] = own
        return columns

    def gap_measures(self, opens_paragraph: NDArray[np.bool_]) -> Table:
        """The seam head's inputs, for each gap between two or more consecutive sentences."""
        follows, leads, layout = sentence_links(np, self.network.weights, self.vectors)
        before = self.words.cumsum()[:-1]
        usual = leads[:-1] @ follows.mean(axis=0) + follows[1:] @ leads.mean(axis=0)
        varying = self._recurrence() | self._style_changes()
        varying |= {
            "link: next sentence": (leads[:-1] * follows[1:]).sum(axis=1),
            "link: any sentence": usual,
            "link: opens a paragraph": layout[1:, 0],
            "link: closes a paragraph": layout[:-1, 1],
            "size: sentence before, log": np.log(self.words[:-1]),
            "size: sentence after, log": np.log(self.words[1:]),
            "layout: paragraph break": opens_paragraph[1:],
        }
        varying |= {f"{name}, after": own[1:] for name, own in self.relational.columns().items()}
        table = Table.of(varying, len(before))
        # A measure's level depends on the writer and the genre, so each is also given centred.
        centred = Table(
            tuple(f"{name}, less the mean" for name in table.names),
            table.values - table.values.mean(axis=0),
        )
        places = {
            "position: words before, log": np.log(np.minimum(before, _FAR_WORDS)),
            "position: words after, log": np.log(np.minimum(self.words.sum() - before, _FAR_WORDS)),
            "size: sentences, log": np.log(min(len(self), 300)),
        }
        return Table.side_by_side([table, centred, Table.of(places, len(before))])


def _unit(styles: NDArray[np.float32]) -> NDArray[np.float32]:
    return styles / np.linalg.norm(styles, axis=-1, keepdims=True)


def style_measures(styles: NDArray, words: NDArray, first: NDArray, second: NDArray) -> Table:
    """Compare pairs of rows of `styles`, the embeddings of spans. `words` has their lengths."""
    swap = words[first] > words[second]
    small, large = np.where(swap, second, first), np.where(swap, first, second)
    norms, dots = np.sqrt(np.vecdot(styles, styles)), np.vecdot(styles[small], styles[large])
    a, b = norms[small], norms[large]
    measures = {
        "cosine": dots / (a * b),
        "distance, log": np.log(abs(a**2 + b**2 - 2 * dots) + 1e-3) / 2,
        "length of the smaller, log": np.log(a),
        "length of the larger, log": np.log(b),
    }
    columns = {
        f"embedding: {embedding}, {name}": values[:, index]
        for index, embedding in enumerate(EMBEDDINGS)
        for name, values in measures.items()
    }
    return Table.of(columns, len(first))
