"""The links of a collection, by a linking model of release 0.2.0."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from diarize.features.table import Table
from diarize.legacy.linking_0_2.measures import measure_against, measure_pairs
from diarize.legacy.linking_0_2.networks import LinkingNetworks
from diarize.legacy.linking_0_2.normalisation import Collection, plain_table, size_columns
from diarize.options import Progress
from diarize.writers.graph import MAX_TRAINED_SIZE, LinkGraph
from diarize.writers.known import UNFAMILIAR
from diarize.writers.links import (
    MAX_EXACT,
    MIN_TEXTS,
    UNCALIBRATED,
    ScoredLinks,
    link_graph,
    pair_batches,
    sketch,
)
from diarize.writers.normalisation import background_sample
from diarize.writers.profiles import Indices, Profiles
from diarize.writers.scores import text_batches

# Strangers who all leave out accents look like one writer to these models.
_UNTESTABLE = (
    "In this language (el) strangers can look like one writer, so the links are uncalibrated, and "
    "groups are formed only for a given number of authors."
)


def _trials_name(language: str) -> str:
    if language == "en":
        return "strangers' collections, English"
    if language in ("es", "de", "fr", "pt"):
        return "strangers' collections"
    return "strangers' collections, Dutch and Greek"


def _link_table(graph: LinkGraph, pairs: Indices) -> Table:
    (sides, through), everyone, size = graph.context(pairs), graph.partners[0], len(graph.words)
    ratios = graph.ratios[pairs]
    scores = ratios + graph.prior
    columns = {
        "link: score": scores,
        "link: ratio": ratios,
        "link: paths": np.sqrt(through),
        "link: share of paths": through / ((sides["ties"] ** 2).sum(axis=0) + 0.5),
        "collection: size": np.log(min(size, MAX_TRAINED_SIZE)),
        "collection: partners": np.log(max(expit(graph.prior) * size, 1 / MAX_TRAINED_SIZE)),
        "collection: shared subject": graph.shared_subject,
        "collection: mean best link": np.sqrt(expit(everyone[:, 0]).mean()),
        "collection: mean third link": np.sqrt(expit(everyone[:, 2]).mean()),
        "collection: share with a strong link": np.sqrt(expit(2 * everyone[:, 0] - 2).mean()),
    }
    for name, values in sides.items():
        columns[f"link: lower {name}"], columns[f"link: higher {name}"] = np.sort(values, 0)
    return Table.of(columns, len(scores))


class _TestedByBestLink(ScoredLinks):
    """The trials of these models hold the log odds of each collection's best link."""

    def statistic(self, graph: LinkGraph, is_inside: NDArray[np.bool_], margin: float = 0) -> float:
        if len(graph.words) < MIN_TEXTS:
            return graph.ratios[is_inside].max() + graph.prior + margin
        return self.calibration(graph, np.flatnonzero(is_inside)).max() + margin


def _few(profiles: Profiles, language: str, model: LinkingNetworks) -> tuple[LinkGraph, list[str]]:
    """With too few texts for a background, each pair is judged as `verify` would."""
    (first, second), words = np.triu_indices(len(profiles), 1), profiles.words
    measures = measure_pairs(profiles, first, second, *model.for_language(language))
    sizes = size_columns(words[first], words[second], 1)
    ratios, notes = model.alone.log_odds(plain_table(measures, sizes)), []
    for pair, (a, b) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        if model.are_unfamiliar(profiles.rows([a]), profiles.rows([b]), language)[0]:
            ratios[pair], notes = min(ratios[pair], 0), [UNFAMILIAR]
    return link_graph(words, 0, first, second, ratios), [*notes, UNCALIBRATED]


def _many(
    profiles: Profiles, language: str, model: LinkingNetworks, progress: Progress
) -> LinkGraph:
    size, (cohort, scorer) = len(profiles), model.for_language(language)

    def against_background() -> Iterator[tuple[Indices, NDArray]]:
        for texts in text_batches(size):
            yield texts, measure_against(profiles, texts, background_sample(size), cohort, scorer)
            progress("Weighing", int(texts[-1]) + 1, size)

    def sketches(texts: Indices) -> NDArray[np.float32]:
        return sketch(profiles.rows(texts).counts(), cohort.background)

    collection, parts = Collection.of(profiles.words, against_background()), []
    for rows, columns in pair_batches(size, sketches if size > MAX_EXACT else None, progress):
        measures = measure_pairs(profiles, rows, columns, cohort, scorer)
        table = collection.table(rows, columns, measures)
        parts.append((rows, columns, model.likeness.log_odds(table)))
    first, second, ratios = map(np.concatenate, zip(*parts, strict=True))
    return link_graph(profiles.words, collection.shared_subject, first, second, ratios)


def score_pairs(
    profiles: Profiles, language: str, model: LinkingNetworks, progress: Progress
) -> ScoredLinks:
    """Score two texts or more."""

    def calibration(graph: LinkGraph, pairs: Indices) -> NDArray[np.float64]:
        return model.links.log_odds(_link_table(graph, pairs))

    if len(profiles) < MIN_TEXTS:
        graph, notes = _few(profiles, language, model)
    else:
        graph, notes = _many(profiles, language, model, progress), []
    if language == "el":
        return _TestedByBestLink(graph, calibration, None, [*notes, _UNTESTABLE])
    return _TestedByBestLink(graph, calibration, model.trials[_trials_name(language)], notes)
