"""A language model as one of the authors. All texts here are model-written, in two manners."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

import diarize
from diarize.features.generated import SentenceOdds
from diarize.models.generated import GeneratedTextModel
from diarize.models.model import Model
from diarize.models.presets import PROSE_OF_0_2
from diarize.network.model import tokenised
from diarize.pipeline.generated import GeneratedText
from diarize.text.document import prepare
from tests.support.paths import TESTS

IN_A_CHAT_MANNER = [
    "Beekeeping plays a crucial role in fostering biodiversity and promoting sustainable "
    "ecosystems. By nurturing these remarkable pollinators, individuals not only contribute to "
    "environmental resilience but also gain invaluable insights into the intricate dynamics of "
    "nature. Furthermore, the practice cultivates patience, mindfulness, and a profound sense of "
    "responsibility. Addressing challenges such as habitat loss and disease requires a "
    "comprehensive approach that prioritizes collaboration and education. Ultimately, embracing "
    "this rewarding endeavor empowers communities to safeguard the delicate balance of our "
    "environment for future generations.",
    "Moreover, the economic significance of beekeeping extends far beyond honey production. "
    "Pollination services enhance agricultural productivity, ensuring food security and "
    "supporting rural livelihoods. Innovative technologies offer promising opportunities for "
    "monitoring colony health, enabling keepers to make informed decisions. Additionally, local "
    "initiatives foster a deeper appreciation for the interconnectedness of ecosystems. These "
    "efforts underscore the importance of adopting sustainable practices in an increasingly "
    "complex world.",
    "In conclusion, beekeeping serves as a powerful testament to the enduring relationship "
    "between humans and nature. It highlights the transformative potential of small actions, "
    "inspiring individuals to navigate environmental challenges with renewed purpose. By fostering "
    "awareness and encouraging responsible stewardship, societies can pave the way for a more "
    "resilient future. This multifaceted pursuit offers valuable lessons that resonate across "
    "diverse cultures, shaping our understanding of the natural world.",
]
PASTED = IN_A_CHAT_MANNER[0]


@pytest.fixture(scope="module")
def paragraphs(one_voice):
    return one_voice.strip().split("\n\n")


@pytest.fixture(scope="module")
def mixed(paragraphs):
    return "\n\n".join([*paragraphs[:4], PASTED, *paragraphs[4:]])


@pytest.fixture(scope="module")
def check(mixed):
    return diarize.find_intrusions(mixed, 0.01)


def shown(check):
    return [(check.text[p.start : p.end], p.author_kind) for p in check.passages]


def test_a_pasted_passage_is_found_and_named(check):
    assert shown(check) == [(PASTED, "language model")]
    first, second = check.passages[0].evidence[:2]
    assert first.kind == second.kind == "language model"
    assert "5 of 5 here" in first.description
    assert "'profound'" in second.description


def test_its_sentences_score_highest(check):
    passage = check.passages[0]
    inside = np.array([passage.start <= start < passage.end for start, _ in check.sentences])
    assert check.model_scores[inside].min() > 0.5 > check.model_scores[~inside].max()


@pytest.mark.parametrize("n_authors", [None, 2])
def test_segment_gives_each_author_a_kind(two_voices, n_authors):
    own = two_voices.split("\n\n")
    result = diarize.segment("\n\n".join([*own[:6], PASTED, *own[8:]]), n_authors)
    assert result.author_kinds == ("person", "language model")
    assert result.texts[1].strip() == PASTED


def test_it_is_found_inside_a_paragraph(paragraphs):
    text = " ".join([*paragraphs[1:4], PASTED, *paragraphs[4:]])
    assert shown(diarize.find_intrusions(text)) == [(PASTED, "language model")]


def test_the_persons_one_paragraph_is_not_the_suspect(paragraphs):
    own, (first, *others) = paragraphs[2], IN_A_CHAT_MANNER
    check = diarize.find_intrusions("\n\n".join([first, own, *others]))
    assert shown(check) == [(first, "language model"), ("\n\n".join(others), "language model")]
    is_own = [check.text[start:end] in own for start, end in check.sentences]
    assert check.sentence_scores[is_own].max() < 0.1


def test_without_a_contrast_no_kind_is_named(one_voice):
    whole = "\n\n".join(IN_A_CHAT_MANNER)
    check = diarize.find_intrusions(whole)
    assert check.model_scores.mean() > 0.5
    assert {passage.author_kind for passage in check.candidates} == {"unknown"}
    assert set(diarize.segment(whole).author_kinds) == {"unknown"}
    assert diarize.segment(one_voice).author_kinds == ("unknown",)


def test_typography_and_markdown_change_no_score(mixed, check):
    marked = mixed.replace("a crucial role", "a **crucial** role").replace("'", "’")
    found = diarize.find_intrusions(marked)
    assert found.model_scores == pytest.approx(check.model_scores)


@pytest.mark.parametrize("text", [PASTED, PASTED.split(". ")[0]])
def test_a_text_too_short_for_a_verdict_still_has_scores(text):
    check = diarize.find_intrusions(text)
    assert check.verdict == "inconclusive"
    assert check.model_scores.min() > 0.3


def test_a_text_that_is_all_set_aside_scores_nothing():
    check = diarize.find_intrusions(PASTED, ignore=[(0, len(PASTED))], language="en")
    assert not check.model_scores.any()


def test_another_language_gets_no_scores_and_a_note():
    check = diarize.find_intrusions(diarize.read(TESTS / "stored" / "spanish.txt"))
    assert np.isnan(check.model_scores).all()
    assert {passage.author_kind for passage in check.candidates} == {"unknown"}
    assert any("English only" in note for note in check.notes)
    stored = json.dumps(check.to_dict(), allow_nan=False)
    assert np.isnan(diarize.IntrusionCheck.from_dict(json.loads(stored)).model_scores).all()


def test_results_of_0_1_0_load_with_unknown_kinds():
    def loaded(kind, name):
        path = TESTS / "stored" / "0.1.0" / f"{name}.json"
        return kind.from_dict(json.loads(path.read_text("utf-8")))

    result = loaded(diarize.Segmentation, "segmentation")
    check = loaded(diarize.IntrusionCheck, "intrusion_check")
    assert result.author_kinds == ("unknown",) * result.n_authors
    assert {passage.author_kind for passage in check.candidates} == {"unknown"}
    assert np.isnan(check.model_scores).sum() == len(check.sentences)


def test_viterbi_finds_the_best_of_all_labellings():
    rng = np.random.default_rng(0)
    for _ in range(30):
        values, costs = rng.normal(0, 3, 7), rng.uniform(0, 4, 6)
        odds = SentenceOdds(values, rng.integers(5, 60, 7), np.zeros(7, dtype=bool))
        labellings = np.array(list(itertools.product([False, True], repeat=7)))
        gains = labellings @ (odds.weights * (odds.clipped - 0.5)) - np.diff(labellings) @ costs
        assert odds.above(0.5, costs).tolist() == labellings[gains.argmax()].tolist()


@pytest.fixture(scope="module")
def released_scorer():
    return Model.load(PROSE_OF_0_2).generated


@pytest.fixture(scope="module")
def strict_scorer(released_scorer):
    thresholds = replace(released_scorer.thresholds, least_level=1.0, run_odds=-1.0)
    return replace(released_scorer, thresholds=thresholds)


def located_paragraphs(scorer, means):
    """The paragraphs taken for a model's, where each has five sentences of the given log odds."""
    chat = np.repeat(np.array(means, dtype=float), 5)
    opens = np.arange(len(chat)) % 5 == 0
    text = GeneratedText(scorer, SentenceOdds(chat, np.full(len(chat), 25.0), opens))
    return np.flatnonzero(text.located(np.where(opens[1:], 0.3, 0.01))[opens]).tolist()


def test_a_classmates_passage_beside_a_models_is_not_counted_in(released_scorer, strict_scorer):
    means = [-6, -6, -6, 0.3, 5, -6, -6, -6]
    assert located_paragraphs(strict_scorer, means) == [4]
    assert located_paragraphs(released_scorer, means) == [3, 4]


def test_each_further_run_must_stand_out_on_its_own(strict_scorer):
    odds = np.repeat([-1.5, 6, -1.5, 1.2, -1.5, 6, -1.5], [10, 5, 10, 3, 10, 5, 10])
    sentences = SentenceOdds(odds, np.full(len(odds), 25.0), np.diff(odds, prepend=0) != 0)
    kept = GeneratedText(strict_scorer, sentences)._without_weak_runs(odds > 0)
    assert kept.tolist() == (odds == 6).tolist()


def test_the_networks_tokens_give_the_same_odds(released_scorer, mixed):
    document = prepare(mixed, language="en")
    own = GeneratedText.of(document, released_scorer)
    shared = GeneratedText.of(document, released_scorer, tokenised(document.prose, "en"))
    assert shared.odds.chat.tolist() == own.odds.chat.tolist()


def test_the_thresholds_are_stored_with_the_scorer(strict_scorer):
    loaded = GeneratedTextModel.from_parts(strict_scorer.to_parts())
    assert loaded.thresholds == strict_scorer.thresholds
