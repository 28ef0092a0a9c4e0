"""What a model learns: the network, the outlier scorer, and the regressions that calibrate them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.background import Background
from diarize.features.table import Table
from diarize.models.archive import array_bytes, array_from, json_bytes
from diarize.models.scorer import Scorer
from diarize.network.model import Network
from diarize.stored import restore

_NETWORK, _OUTLIERS = "network/contents.json", "outliers"
_REGRESSIONS, _SEARCH = "regressions.json", "search.json"


@dataclass(frozen=True)
class Regression:
    """A linear model that takes its features by name. Most are logistic."""

    features: tuple[str, ...]
    coefficients: tuple[float, ...]
    intercept: float

    def values(self, table: Table) -> NDArray[np.float64]:
        """The linear predictor for each row of `table`."""
        return table.select(self.features) @ np.array(self.coefficients) + self.intercept

    def probabilities(self, table: Table) -> NDArray[np.float64]:
        return expit(self.values(table))


@dataclass(frozen=True)
class Search:
    """How much of a text is tried. A model stores these, since they decide its scores.

    Attributes:
        least_seam: A text is cut into blocks wherever a seam has this probability.
        min_blocks: The fewest blocks, where there are sentences enough.
        max_blocks: The most. They are compared pair by pair, so this bounds the quadratic work.
        runs: How many runs of blocks the outlier scorer weighs.
        compared_words: A larger set of blocks is thinned to this before it is compared.
        divided_handicap: In the verdict, the log odds of a divided text are lowered by this.
        familiar_distance: Up to this, a text is of a genre that the network knows. See `novelty`.
        novelty_shifts: What is added to the comparison's two log odds in a book of novelty 1.
        generated_margin: What is taken from the log odds of generated text at novelty 1.
        long_handicaps: In the verdict on a long text, the log odds of generated text and those of
            a divided text are lowered by these, so that honest texts reach the same by each sign.
        book_words: Between these numbers of words, a text goes over from an essay to a book.
        novelty_words: Novelty grows with length, so it is measured on stretches of this many words,
            in a text that has two or more.
        share_of_whole: The share of the false-alarm rate that goes to a long text as a whole. Its
            windows share the rest.
        most_windows: With more, each window has so little of the rate that most passages pass.
    """

    least_seam: float
    min_blocks: int
    max_blocks: int
    runs: int
    compared_words: int
    divided_handicap: float
    familiar_distance: float = 2.1
    novelty_shifts: tuple[float, ...] = (5.5, 3.5)
    generated_margin: float = 3.0
    long_handicaps: tuple[float, ...] = (2.0, 6.5)
    book_words: tuple[int, ...] = (5_000, 15_000)
    novelty_words: int = 1500
    share_of_whole: float = 0.4
    most_windows: int = 16


def network_parts(network: Network) -> dict[str, bytes]:
    """Serialise `network` as files of a model's archive."""
    contents = {
        "weights": list(network.weights),
        "word_lists": network.word_lists,
        "languages": list(network.backgrounds),
        "measures": network.measures,
    }
    arrays: dict[str, NDArray] = {
        f"weights/{name}": values for name, values in network.weights.items()
    }
    # The table is most of the weights, and half precision loses nothing that it learned.
    arrays["weights/embeddings"] = arrays["weights/embeddings"].astype(np.float16)
    arrays["vocabulary"] = network.vocabulary
    for language, background in network.backgrounds.items():
        own = {f"{language}/{f.name}": getattr(background, f.name) for f in fields(background)}
        # Sorted keys are stored as their differences, which compress to half the size.
        arrays |= own | {f"{language}/keys": np.diff(background.keys, prepend=np.uint32(0))}
    parts = {f"network/{name}.npy": array_bytes(values) for name, values in arrays.items()}
    return parts | {_NETWORK: json_bytes(contents)}


def network_from(parts: Mapping[str, bytes]) -> Network:
    """Undo `network_parts`."""

    def array(name: str) -> NDArray:
        return array_from(parts[f"network/{name}.npy"])

    contents, backgrounds = json.loads(parts[_NETWORK]), {}
    for language in contents["languages"]:
        own = {f.name: array(f"{language}/{f.name}") for f in fields(Background)}
        backgrounds[language] = Background(**own | {"keys": own["keys"].cumsum(dtype=np.uint32)})
    return Network(
        {name: array(f"weights/{name}").astype(np.float32) for name in contents["weights"]},
        array("vocabulary"),
        tuple(contents["word_lists"]),
        backgrounds,
        {head: tuple(names) for head, names in contents["measures"].items()},
    )


@dataclass(eq=False)
class Core:
    """The learned parts of the one pipeline. Training fills them in, in the order of their use.

    Attributes:
        network: Encodes sentences, finds seams and compares sets of sentences.
        search: How much of a text is tried.
        regressions: By what they calibrate. `pipeline.analysis` builds the table of each.
        outliers: The outlier scorer. Up to a constant, its raw scores are the log odds of a set of
            blocks being the foreign one, against there being none.
    """

    network: Network
    search: Search
    regressions: dict[str, Regression]
    outliers: Scorer | None = None

    def to_parts(self) -> dict[str, bytes]:
        assert self.outliers is not None
        regressions = {name: asdict(own) for name, own in self.regressions.items()}
        parts = {_REGRESSIONS: json_bytes(regressions), _SEARCH: json_bytes(asdict(self.search))}
        return parts | network_parts(self.network) | self.outliers.to_parts(_OUTLIERS)

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "Core":
        regressions = json.loads(parts[_REGRESSIONS])
        return cls(
            network_from(parts),
            restore(Search, json.loads(parts[_SEARCH])),
            {name: restore(Regression, own) for name, own in regressions.items()},
            Scorer.from_parts(parts, _OUTLIERS),
        )
