import itertools

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from diarize.evaluation.metrics import bcubed
from diarize.legacy.hmm import fit_hmm
from diarize.pipeline.offsets import by_first_appearance, passage_spans, tile
from diarize.pipeline.partitions import agglomerate, embed, expected_bcubed
from diarize.spans import Turn
from diarize.text.document import prepare

AUTHORS = np.array([0, 0, 1, 1, 2, 0, 0, 2])
SHARES = np.arange(1, 9) / 36
SURE = (AUTHORS[:, None] == AUTHORS) * 1.0
LIKELY = np.clip(SURE, 0.1, 0.9) + 0.1 * np.eye(8)


def test_labels_are_numbered_by_first_appearance():
    assert by_first_appearance(np.array([7, 7, 2, 9, 2])).tolist() == [0, 0, 1, 2, 1]


def test_expected_bcubed_of_sure_pairs_is_bcubed():
    edges, guess = np.append(0, np.arange(1, 9).cumsum()), np.array([0, 0, 0, 1, 1, 1, 0, 0])

    def turns(labels):
        return [Turn(*s, label) for s, label in zip(itertools.pairwise(edges), labels, strict=True)]

    assert expected_bcubed(SURE, SHARES, guess) == pytest.approx(
        bcubed(turns(AUTHORS), turns(guess)).f
    )


def test_agglomeration_gives_every_k_and_finds_the_authors():
    partitions = agglomerate(LIKELY, SHARES)
    assert [len(set(labels)) for labels in partitions.values()] == list(range(1, 9))
    assert partitions[3].tolist() == AUTHORS.tolist()


def test_the_embedding_keeps_the_pair_probabilities():
    points = embed(LIKELY, SHARES)
    assert points @ points.T == pytest.approx(LIKELY)


def test_the_hmm_mends_a_wrong_start():
    start = np.array([0, 1, 1, 1, 2, 0, 0, 2])
    fit = fit_hmm(embed(LIKELY, SHARES), SHARES, start)
    assert fit.labels.tolist() == fit.posteriors.argmax(axis=1).tolist() == AUTHORS.tolist()


@pytest.mark.parametrize("blocks", [2, 9, 120])
def test_the_hmm_has_finite_posteriors_for_every_k(blocks):
    rng = np.random.default_rng(blocks)
    same = squareform(rng.integers(0, 2, blocks * (blocks - 1) // 2)) + np.eye(blocks)
    shares = rng.dirichlet(np.full(blocks, 0.5)) * 0.99 + 0.01 / blocks
    for k, start in agglomerate(same, shares).items():
        fit = fit_hmm(embed(same, shares), shares, start)
        assert np.isfinite(fit.log_likelihood)
        assert fit.posteriors.shape == (blocks, k)
        assert fit.posteriors.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("k", [1, 2, 8])
def test_the_hmm_keeps_k_authors_among_identical_blocks_and_logs_nothing(k, caplog):
    same = np.ones((8, 8))
    fit = fit_hmm(embed(same, SHARES), SHARES, agglomerate(same, SHARES)[k])
    assert len(set(fit.labels)) == k
    assert fit.posteriors.sum(axis=1) == pytest.approx(1)
    assert not caplog.records


def test_a_heading_goes_with_the_author_after_it():
    first, second = "The river rose in the night and took the bridge.", "Nobody came to mend it."
    text = f"{first} {first}\n\nThe Aftermath\n\n{second} {second}"
    segments = tile(prepare(text), [0, 0, 1, 1], [1.0] * 4)
    assert [text[s.start : s.end].split()[1] for s in segments] == ["river", "Aftermath"]


def test_a_passage_is_cut_around_a_long_quotation_but_not_a_citation():
    quoted = '"the water came over the wall and into every one of the lower streets"'
    text = f"The flood was sudden (Smith, 2001) that year. A witness wrote that {quoted} by dawn."
    document = prepare(text)
    pieces = [text[start:end] for start, end in passage_spans(document, 0, len(document.prose))]
    assert pieces == [
        "The flood was sudden (Smith, 2001) that year. A witness wrote that",
        "by dawn.",
    ]


def test_evidence_among_the_emissions_moves_a_block_that_the_style_leaves_open():
    points, start = (
        np.array([[1.0, 0], [1, 0], [0.5, 0.5], [0, 1], [0, 1]]),
        np.array([0, 0, 0, 1, 1]),
    )
    evidence = np.zeros((5, 2))
    evidence[2, 1] = 12
    labels = [fit_hmm(points, np.full(5, 0.2), start, own).labels[2] for own in (0.0, evidence)]
    assert labels == [0, 1]
