import json
import random
import re
import runpy
import sys
from importlib.util import find_spec
from unicodedata import normalize

import numpy as np
import pytest
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_info, threadpool_limits

import crossdoc
from crossdoc.methods import METHODS
from diarize.datasets.corpus import by_author, read_corpus
from diarize.datasets.loading import data_folder
from diarize.writers import grouping
from diarize.writers import links as scoring
from diarize.writers.clustering import in_significant_group
from diarize.writers.graph import LinkGraph
from diarize.writers.model import load_model
from diarize.writers.profiles import profile
from tests.support.crossdoc_samples import (
    CONTRACTIONS,
    DUTCH,
    ESSAYS,
    EXAMPLES,
    GROUPS,
    NAMES,
    STRANGERS,
    TEXTS,
    groups_of,
    shuffled_words,
)

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="the extra 'neural' is absent")
# The network takes seconds to train, so it has tests of its own.
EVERY_METHOD = ["default", *(name for name in METHODS if name != "bagnall")]


@pytest.fixture(scope="module")
def result():
    return crossdoc.cluster(TEXTS)


def test_voices_are_grouped_and_numbered_by_first_appearance(result):
    assert groups_of(result) == GROUPS
    assert result.labels == (0, 1, 2, 3, 3, 4, 3, 4)
    assert result.n_authors == 5


def test_strangers_stay_apart():
    assert crossdoc.cluster(STRANGERS).labels == (0, 1, 2, 3, 4)


@pytest.mark.skipif(not (data_folder() / "authors").is_dir(), reason="the corpora are not unpacked")
def test_short_answers_on_one_subject_seldom_form_a_group():
    writings = read_corpus([data_folder() / "authors" / "students-en.jsonl"])
    texts = [own[0].text for own in by_author(writings).values()]
    vectors = TfidfVectorizer(sublinear_tf=True, max_df=0.5).fit_transform(texts)
    classes = np.argsort(-(vectors[:8] @ vectors.T).toarray())[:, :20]
    answers = ([" ".join(texts[i].split()[:60]) for i in members] for members in classes)
    assert sum(bool(crossdoc.cluster(own).groups) for own in answers) <= 2


def test_strangers_who_answer_several_questions_form_no_group():
    path = data_folder() / "students" / "school-en.jsonl"
    if not path.exists():
        pytest.skip("needs the corpora")
    essays = random.Random(0).sample([own[0] for own in by_author(read_corpus(path)).values()], 200)
    assert len({essay.topic for essay in essays}) > 5
    assert crossdoc.cluster([essay.text for essay in essays]).groups == ()


def test_a_rate_too_strict_to_meet_groups_nobody_and_says_so(result):
    strict = crossdoc.cluster(TEXTS, false_alarm_rate=1e-4)
    assert (strict.groups, strict.links) == ((), result.links)
    assert "No group can be shown" in " ".join(strict.notes)
    assert (result.false_alarm_rate, crossdoc.cluster(TEXTS, 2).false_alarm_rate) == (0.05, None)


def context_of(size, ratios):
    first, second = np.triu_indices(size, 1)
    found = np.array([ratios.get(pair, -4.0) for pair in zip(first, second, strict=True)])
    return LinkGraph(np.full(size, 800.0), 3.0, first, second, found, np.zeros(len(found)))


def test_the_prior_is_the_share_of_pairs_that_are_linked():
    many = context_of(100, {(n, n + 1): 15.0 for n in range(0, 100, 2)})
    assert expit(many.prior) == pytest.approx(50 / 4950, rel=0.05)
    assert context_of(100, {}).prior < many.prior - 4


def test_a_weak_group_does_not_stand_on_the_evidence_of_strong_ones():
    strong = {(n, n + 1): 12.0 for n in range(0, 20, 2)}
    graph, model = context_of(30, strong | {(20, 21): 5.0}), load_model()
    scored = scoring.ScoredLinks.of(graph, model.heads, model.trials["collections"])
    labels = np.append(np.arange(22) // 2, np.arange(11, 19))
    assert scored.pairs.matrix(30)[20, 21] > 0.5
    assert in_significant_group(scored, labels, 0.05).tolist() == [True] * 20 + [False] * 10


@pytest.mark.parametrize("method", EVERY_METHOD)
def test_the_order_of_the_texts_changes_nothing(method):
    names = random.Random(1).sample(NAMES, len(NAMES))
    one = crossdoc.cluster(TEXTS, method=method)
    other = crossdoc.cluster([ESSAYS[name] for name in names], method=method)
    assert groups_of(one) == groups_of(other, names)
    assert [link.probability for link in one.links] == [link.probability for link in other.links]


def test_every_pair_is_ranked_once_and_the_true_links_lead():
    links = crossdoc.rank_links(TEXTS).links
    assert sorted((x.first, x.second) for x in links) == list(
        zip(*np.triu_indices(8, 1), strict=True)
    )
    assert [x.probability for x in links] == sorted((x.probability for x in links), reverse=True)
    assert {(x.first, x.second) for x in links[:4]} == {(3, 4), (3, 6), (4, 6), (5, 7)}
    assert crossdoc.rank_links(TEXTS, top=3).links == links[:3]


def test_evidence_gives_numbers_that_a_reader_can_count(result):
    link = next(link for link in result.links if (link.first, link.second) == (5, 7))
    piece = next(piece for piece in link.evidence if piece.feature == "contractions")
    texts = ESSAYS["park"], ESSAYS["skating"]
    own = [1000 * len(re.findall(CONTRACTIONS, text, re.I)) / len(text.split()) for text in texts]
    assert piece.here == pytest.approx(np.mean(own), rel=0.05)
    assert piece.elsewhere == 0
    assert piece.count == len(re.findall(CONTRACTIONS, " ".join(texts), re.I))
    *shown, usual = map(int, re.findall(r"\d+", piece.description.replace("1,000", "")))
    assert (sorted(shown), usual) == (pytest.approx(sorted(own), rel=0.05), 0)


@pytest.mark.parametrize("method", EVERY_METHOD)
@pytest.mark.parametrize("count", [1, 3, 8])
def test_a_given_number_of_authors_is_kept(method, count):
    assert len(set(crossdoc.cluster(TEXTS, count, method=method).labels)) == count


@needs_torch
def test_bagnall_ranks_true_links_high_in_any_order_and_leaves_torch_as_it_was():
    import torch

    state = torch.get_rng_state()
    one, other = (crossdoc.cluster(texts, 6, method="bagnall") for texts in (TEXTS, TEXTS[::-1]))
    assert {(x.first, x.second) for x in one.links[:8]} > {(3, 4), (3, 6), (4, 6), (5, 7)}
    assert [link.probability for link in one.links] == [link.probability for link in other.links]
    assert one.n_authors == 6
    assert "reconstructed" in " ".join(one.notes)
    assert torch.equal(state, torch.get_rng_state())


@needs_torch
def test_bagnall_groups_nothing_on_next_to_nothing():
    assert crossdoc.cluster(["a b c", "d e f g"], method="bagnall").labels == (0, 1)


def test_bagnall_without_torch_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(crossdoc.InputError, match=r"author-diarize\[neural\]"):
        crossdoc.cluster(TEXTS, method="bagnall")


def test_bounds_on_the_authors_are_kept():
    assert crossdoc.cluster(TEXTS, min_authors=7).n_authors == 7
    assert crossdoc.cluster(TEXTS, max_authors=3).n_authors == 3


def reworded(text):
    return " ".join("thing" if n % 12 == 0 else word for n, word in enumerate(text.split()))


@pytest.mark.parametrize("change", [str, str.upper, reworded, lambda text: text[:700]])
def test_a_copy_is_a_copy_and_no_shared_author(change):
    found = crossdoc.cluster([*STRANGERS, change(STRANGERS[1])])
    assert [(copy.first, copy.second) for copy in found.copies] == [(1, 5)]
    assert found.n_authors == 6
    assert not any((link.first, link.second) == (1, 5) for link in found.links)


def test_a_passage_from_a_left_out_copy_does_not_link_the_text_that_took_it():
    taker = f"{ESSAYS['cycling']}\n{ESSAYS['markets']}"
    others = [ESSAYS[name] for name in ("libraries", "railways", "flooding", "park", "allotments")]
    found = crossdoc.rank_links([taker, *others, ESSAYS["markets"]])
    assert found.unjudged == (6,)
    assert found.links == crossdoc.rank_links([ESSAYS["cycling"], *others]).links


def test_a_copy_does_not_use_up_a_given_author():
    found = crossdoc.cluster([*TEXTS, TEXTS[0]], n_authors=5)
    assert found.labels == (0, 1, 2, 3, 3, 4, 3, 4, 0)


PROMPT = "Describe one thing that the town should keep or change, and give your reasons for it."
QUOTE = '\n\n"A town is not its buildings; it is, rather, the habits which they shelter."'


def test_a_template_a_quotation_and_a_pasted_question_move_no_link():
    plain = crossdoc.rank_links(STRANGERS).links
    asked = [f"{PROMPT}\n\n{text}" for text in STRANGERS]
    assert crossdoc.rank_links(asked).links == plain
    assert crossdoc.rank_links([asked[0], *STRANGERS[1:]], template=PROMPT).links == plain
    spans = [[(0, len(PROMPT))], [], [], [], []]
    assert crossdoc.rank_links([asked[0], *STRANGERS[1:]], ignore=spans).links == plain
    quoting = [STRANGERS[0] + QUOTE, *STRANGERS[1:]]
    assert crossdoc.rank_links(quoting).links == plain
    assert crossdoc.rank_links(quoting, quotations="keep").links != plain


def test_odd_texts_among_many_get_notes_and_stand_alone():
    found = crossdoc.cluster([*TEXTS, "", "12 34", DUTCH, "I do not know what to write."])
    assert groups_of(found) == GROUPS
    assert found.unjudged == (8, 9)
    notes = " ".join(found.notes)
    assert "texts[8], texts[9]" in notes
    assert "Texts are compared only within a language. Most are in en, and 1 text in nl" in notes
    assert "1 text in nl: texts[10]" in notes
    assert "texts[11]" in notes


@pytest.mark.parametrize("method", EVERY_METHOD)
@pytest.mark.parametrize("texts", [TEXTS[:1], ["", " "], ["a b c", "d e f g"], [TEXTS[0]] * 3])
def test_next_to_nothing_gives_a_result_with_a_note(texts, method):
    found = crossdoc.cluster(texts, method=method)
    assert len(found.labels) == len(texts)
    assert found.notes
    assert "<h1>" in found.to_html()


def test_an_unknown_language_is_compared_and_called_uncalibrated():
    found = crossdoc.rank_links(TEXTS, language="it")
    assert {NAMES[found.links[0].first], NAMES[found.links[0].second]} <= set().union(*GROUPS)
    assert "uncalibrated" in found.notes[-1]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "texts is empty"),
        ("one text", {}, "list of strings"),
        (ESSAYS, {}, "not dict"),
        ([TEXTS[0], None], {}, r"texts\[1\] must be a string"),
        (TEXTS, {"n_authors": 9}, "only 8"),
        (TEXTS, {"n_authors": 0}, "n_authors must be"),
        (TEXTS, {"n_authors": 2.0}, "n_authors must be"),
        (TEXTS, {"min_authors": 4, "max_authors": 2}, "cannot all hold"),
        (TEXTS, {"false_alarm_rate": 1}, "false_alarm_rate must"),
        (TEXTS, {"encoder": "neural"}, "leave the encoder out"),
        (TEXTS, {"method": "best"}, "unknown method"),
        (TEXTS, {"preset": "nowhere"}, "preset must be"),
        (TEXTS, {"preset": __file__}, "cannot be loaded"),
        (TEXTS, {"language": "?"}, "^language must be"),
        (TEXTS, {"names": ["a"]}, "names must be"),
        (TEXTS[:2], {"ignore": [[], [(0, 10**6)]]}, r"texts\[1\]: ignore"),
        (iter(str, None), {}, "limit of 100,000"),
        (["a"] * 1001, {"method": "sari"}, "at most 1,000"),
        (["a"] * 201, {"method": "bagnall"}, "at most 200"),
    ],
)
def test_bad_input_is_named(texts, options, message):
    with pytest.raises(crossdoc.InputError, match=message):
        crossdoc.cluster(texts, **options)


def test_results_survive_json(result):
    for own in (result, crossdoc.rank_links([*TEXTS, TEXTS[0]], top=4)):
        stored = json.loads(json.dumps(own.to_dict()))
        loaded = type(own).from_dict(stored)
        assert stored["format_version"] == 1
        assert stored["model"].startswith("linking-")
        assert (loaded.links, loaded.copies) == (own.links, own.copies)
        assert loaded.to_html() == own.to_html()


def best_links(profiles, **options):
    pairs = scoring.score_pairs(profiles, "en", load_model(), lambda *_: None, **options).reported
    best = pairs.where(np.argsort(-pairs.scores)[:20])
    return len(pairs.scores), dict(
        zip(map(frozenset, zip(*best[:2], strict=True)), best.scores, strict=True)
    )


def test_shortcuts_for_large_collections_keep_the_best_links():
    texts = [[" ".join(text.split())] for text in (*shuffled_words(230), *TEXTS)]
    profiles = profile(texts, "en", load_model().network)
    scored, exact = best_links(profiles)
    found, near = best_links(profiles, max_exact=100)
    assert scored == 238 * 237 // 2
    assert found < scored / 3
    assert len(exact.keys() & near.keys()) >= 12


def test_a_component_too_large_for_a_matrix_is_parted_at_its_weak_links(monkeypatch):
    monkeypatch.setattr(grouping, "_MAX_COMPONENT", 3)
    chain = grouping.Pairs(np.arange(5), np.arange(1, 6), np.array([0.9, 0.1, 0.9, 0.1, 0.9]))
    assert grouping.group(6, chain, 1, 6).tolist() == [0, 0, 1, 1, 2, 2]
    assert grouping.group(6, chain, 1, 1).tolist() == [0] * 6


def test_progress_reaches_the_total_of_every_step():
    last = {}
    crossdoc.cluster(TEXTS, progress=lambda step, *counts: last.update({step: counts}))
    assert last == {
        "Reading": (8, 8),
        "Counting": (8, 8),
        "Weighing": (8, 8),
        "Comparing": (28, 28),
    }


def test_the_answer_does_not_depend_on_the_threads_and_leaves_their_limit_as_it_was():
    texts, answers = shuffled_words(60), []
    for limit in (1, 2):
        with threadpool_limits(limit, "blas"):
            before = threadpool_info()
            answers.append(crossdoc.rank_links(texts, language="en").links)
            assert threadpool_info()[0]["num_threads"] == before[0]["num_threads"]
    assert answers[0] == answers[1]


def test_the_example(capsys):
    runpy.run_path(str(EXAMPLES / "crossdoc_class.py"))
    output = capsys.readouterr().out
    assert "libraries.txt, markets.txt, railways.txt" in output
    assert "allotments.txt against one-voice.txt: same, 0.9" in output


def test_greek_strangers_who_leave_out_accents_form_no_group():
    path = data_folder() / "authors" / "reviews-el.jsonl"
    if not path.exists():
        pytest.skip("needs the corpora")
    texts = [own[0].text for own in by_author(read_corpus(path)).values()]
    texts[::4] = [re.sub("[\u0300-\u036f]", "", normalize("NFD", text)) for text in texts[::4]]
    result = crossdoc.cluster(texts, language="el")
    assert (result.groups, result.false_alarm_rate) == ((), 0.05)


def test_a_greek_writers_texts_form_a_group():
    path = data_folder() / "authors" / "reviews-el.jsonl"
    if not path.exists():
        pytest.skip("needs the corpora")
    writings = read_corpus(path)
    groups = crossdoc.cluster([writing.text for writing in writings], language="el").groups
    assert len({writings[text].author for text in groups[0].texts}) == 1


def test_without_a_rate_the_groups_are_the_best_guess():
    texts = [" ".join(text.split()[:50]) for text in TEXTS]
    tested, guessed = (crossdoc.cluster(texts, false_alarm_rate=rate) for rate in (1e-4, None))
    assert (tested.groups, guessed.false_alarm_rate) == ((), None)
    assert guessed.groups
    assert guessed.links == tested.links
