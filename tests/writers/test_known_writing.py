import json
import re
from itertools import pairwise
from unicodedata import normalize

import numpy as np
import pytest
from scipy.special import logit

import diarize
from crossdoc import Attribution, InputError, Verification, attribute, verify
from diarize.datasets.corpus import by_author, read_corpus
from diarize.datasets.loading import data_folder
from diarize.features.habits import Habits
from diarize.report.wording import verification_headline
from diarize.writers.copies import find_copies
from diarize.writers.delta import delta_distances
from diarize.writers.evidence import shared_habits
from diarize.writers.known import UNFAMILIAR, Lineup
from diarize.writers.model import FILES, load_model
from diarize.writers.normalisation import Comparisons, Sides
from diarize.writers.profiles import profile
from diarize.writers.scores import KINSHIP, SCORES, TEXT, WRITER, score_against
from tests.support.crossdoc_samples import BEES, CONTRACTIONS, DUTCH, ESSAYS, FORMAL, shuffled_words

OWN, OTHER = ESSAYS["allotments"], ESSAYS["markets"]
KNOWN = {"Plain": [BEES], "Formal": [ESSAYS["libraries"], ESSAYS["railways"]]}


def test_an_authors_own_text_is_the_same_and_anothers_is_different():
    own, other = (verify(text, [BEES], false_alarm_rate=0.15) for text in (OWN, FORMAL))
    assert (own.verdict, other.verdict) == ("same", "different")
    assert other.probability < 0.25 < 0.8 < own.probability
    assert other.p_value <= 0.15 < own.p_value
    assert other.evidence
    assert (
        Verification.from_dict(json.loads(json.dumps(other.to_dict()))).evidence == other.evidence
    )


def test_the_prior_moves_the_odds_by_its_own_and_not_the_p_value():
    even, trusting = verify(FORMAL, [BEES]), verify(FORMAL, [BEES], prior=0.9)
    assert logit(trusting.probability) - logit(even.probability) == pytest.approx(np.log(9))
    assert trusting.p_value == even.p_value


@pytest.mark.parametrize(("text", "prior"), [(FORMAL, 0.9999), (OWN, 0.0001)], ids=range(2))
def test_a_prior_against_the_style_gives_no_verdict(text, prior):
    result = verify(text, [BEES], prior=prior, false_alarm_rate=0.15)
    assert result.verdict == "inconclusive"
    assert verification_headline(result).startswith("Inconclusive")
    assert "does not outweigh the prior" in " ".join(result.notes)


def chapter(name, start=100_000):
    return diarize.read(next(data_folder().glob(f"novels/{name}*")))[start : start + 20_000]


def sides(count):
    return Sides(np.full(count, 500.0), np.zeros(count, bool))


def compared(novelty, kinship, others=8):
    """Two real pairs, the likelier last, with this novelty, among texts of this kinship."""
    model = load_model()
    texts = [ESSAYS["libraries"], ESSAYS["cycling"], OTHER, OWN]
    scorer = model.scorer(
        profile([[" ".join(t.split())] for t in texts], "en", model.network), "en"
    )
    scores = score_against(scorer, np.arange(1), np.arange(1, 4))[0]
    against = np.tile(scores[2], (2, others, 1))
    scores[:, SCORES.index("novelty")], against[..., KINSHIP] = novelty, kinship
    return Comparisons(scores[:2], (sides(2),) * 2, (against, against), np.ones((2, others), bool))


def test_the_likeness_of_an_unknown_kind_ranks_and_counts_only_among_texts_of_that_kind():
    far, near, heads = compared(0.4, 0.8), compared(0.4, 1.1), load_model().heads
    assert (far.are_unfamiliar.all(), near.are_unfamiliar.any()) == (True, False)
    weaker, stronger = far.log_ratios(heads)
    assert weaker < stronger < near.log_ratios(heads)[1]
    assert stronger < compared(0, 0, others=0).log_ratios(heads)[1] - 3


def test_likeness_that_an_unknown_kind_may_account_for_proves_little():
    heads, far, near = load_model().heads, compared(0.4, 0.8), compared(0.4, 1.1)
    for pairs in (far, near):
        pairs.scores[:, WRITER] = 4
    assert 0 < far.log_ratios(heads)[1] < 1 < near.log_ratios(heads)[1]


@pytest.mark.parametrize(("novelty", "kinship"), [(0, 0.6), (0.4, 0.8)])
def test_a_background_of_another_kind_changes_no_ratio(novelty, kinship):
    heads = load_model().heads
    without = compared(novelty, kinship, others=0).log_ratios(heads)
    assert compared(novelty, kinship).log_ratios(heads) == pytest.approx(without)
    assert compared(novelty, 1.1).log_ratios(heads) != pytest.approx(without)


@pytest.mark.skipif(not (data_folder() / "novels").is_dir(), reason="the corpora are not unpacked")
def test_essays_are_no_background_for_novels():
    text, known = chapter("Gaskell_Ruth"), [chapter("Cbronte_Jane")]
    alone, among = verify(text, known), verify(text, known, background=ESSAYS.values())
    assert (among.verdict, among.stranger_p_value) == ("inconclusive", None)
    assert among.probability == pytest.approx(alone.probability, abs=1e-4)


def test_likeness_that_is_mostly_of_subject_counts_for_less():
    heads, plain, near = load_model().heads, compared(0, 0, others=0), compared(0, 0, others=0)
    plain.scores[:, TEXT] = plain.scores[:, WRITER] - 6
    near.scores[:, TEXT] = near.scores[:, WRITER] + 2
    assert near.log_ratios(heads)[1] < plain.log_ratios(heads)[1] - 0.5


def test_evidence_counts_and_locates_the_occurrences_in_the_questioned_text():
    text = ESSAYS["park"]
    for result in (
        verify(text, [FORMAL]),
        attribute(text, KNOWN | {"Lively": [ESSAYS["skating"]]}),
    ):
        counts = {piece.feature: piece.count for piece in result.evidence}
        assert counts["contractions"] == len(re.findall(CONTRACTIONS, text, re.I))
        assert counts.get("word length") is None
        assert all(len(piece.spans) == (piece.count or 0) for piece in result.evidence)
        spans = next(piece.spans for piece in result.evidence if piece.feature == "contractions")
        assert [text[start:end] for start, end in spans] == re.findall(CONTRACTIONS, text, re.I)


@pytest.mark.skipif(not (data_folder() / "novels").is_dir(), reason="the corpora are not unpacked")
def test_novelists_are_the_same_only_against_other_novelists():
    text, known = chapter("Haggard_She_"), [chapter("Haggard_Sheallan"), chapter("Haggard_Mines")]
    for asked in (text, chapter("Stevenson_Treasure")):
        alone = verify(asked, known)
        assert (alone.verdict, alone.stranger_p_value) == ("inconclusive", None)
        assert UNFAMILIAR in alone.notes
    names = "Burnett_Garden", "Cbronte_Jane", "Gaskell_Ruth", "Stevenson_Catriona"
    others = [chapter(name, start) for name in names for start in (100_000, 200_000)]
    among = verify(text, known, background=[*others, text])
    assert (among.verdict, among.background_texts) == ("same", 8)
    assert "Left out as a copy: background[8]" in " ".join(among.notes)


@pytest.mark.skipif(not (data_folder() / "authors").is_dir(), reason="the corpora are not unpacked")
def test_greek_strangers_who_leave_out_accents_are_not_the_same():
    writers = by_author(read_corpus(data_folder() / "authors" / "reviews-el.jsonl")).values()
    texts = [re.sub("[\u0300-\u036f]", "", normalize("NFD", own[0].text)) for own in writers]
    for text, known in pairwise(texts[:5]):
        result = verify(text, [known])
        assert result.verdict != "same"
        assert "without accents" in " ".join(result.notes)


def test_a_known_part_of_the_text_is_compared_with_the_rest():
    sample = ESSAYS["libraries"]
    for rest in (OTHER, OWN):
        result = verify(f"{sample}\n{rest}", [sample])
        assert result.probability == pytest.approx(verify(rest, [sample]).probability)
        assert "known_texts[0] is a part of the text" in " ".join(result.notes)


def test_a_rate_too_strict_to_meet_gives_a_probability_and_no_verdict():
    for text in (FORMAL, OWN):
        result = verify(text, [BEES], false_alarm_rate=1e-6)
        assert result.verdict == "inconclusive"
        assert result.probability == verify(text, [BEES]).probability
        assert 'No text can be called "same" or "different"' in result.to_html().replace(
            "&#34;", '"'
        )


@pytest.mark.parametrize(
    ("text", "known", "options", "note"),
    [
        (OWN[:200], [BEES], {}, "100 are needed"),
        (OWN, [BEES[:200]], {}, "The known writing has"),
        (OWN, [""], {}, r"no words of its own: known_texts[0]"),
        (OWN, [DUTCH], {}, "another language"),
        (OWN, [OWN.replace("allotment", "garden")], {}, "Left out as a copy"),
        (OWN, [BEES], {"language": "it"}, "the text is in Italian"),
        (OWN, [BEES], {"template": OWN}, "0 words to judge"),
    ],
    ids=range(7),
)
def test_inconclusive_has_a_reason_and_no_figures(text, known, options, note):
    result = verify(text, known, **options)
    assert (result.verdict, result.probability, result.p_value) == ("inconclusive", None, None)
    assert note in " ".join(result.notes)


def test_the_order_of_known_texts_and_repeats_among_them_do_not_count():
    known = KNOWN["Formal"]
    assert verify(OTHER, [*known[::-1], known[0]]).probability == verify(OTHER, known).probability


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((OWN, BEES), "list of strings"),
        ((OWN, []), "known_texts is empty"),
        ((OWN, [3]), r"known_texts\[0\]"),
        (("", [BEES]), "empty"),
        ((OWN, [BEES], 1), "prior must"),
        ((OWN, [BEES], float("nan")), "prior must"),
    ],
    ids=range(6),
)
def test_bad_input_to_verify(arguments, message):
    with pytest.raises(InputError, match=message):
        verify(*arguments)


PEOPLE = KNOWN | {"<b>Lively": [ESSAYS["park"]]}


def test_a_text_is_attributed_with_evidence_and_survives_json():
    result = attribute(OTHER, PEOPLE)
    assert result.author == next(iter(result.probabilities)) == "Formal"
    assert sum(result.probabilities.values()) + result.someone_else == pytest.approx(1)
    assert "in the writing of Formal" in result.evidence[0].description
    assert Attribution.from_dict(json.loads(json.dumps(result.to_dict()))) == result
    assert "&lt;b&gt;Lively" in result.to_html()
    assert attribute(OTHER, dict(reversed(PEOPLE.items()))) == result


def test_a_habit_that_is_nearer_a_rivals_is_no_evidence():
    counts = np.array([[30.0, 30.0], [60.0, 31.0]])
    pair = Habits(("commas", "semicolons"), counts, np.full((2, 2), 1000.0))
    usual, rival = np.array([0.005, 0.005]), np.array([0.029, 0.005])

    def shown(rivals):
        return {e.feature for e in shared_habits(pair, usual, ("here", "there"), "", rivals)}

    assert (shown([]), shown([rival])) == ({"commas", "semicolons"}, {"semicolons"})


def test_an_outsiders_text_gets_no_name():
    result = attribute(ESSAYS["flooding"], PEOPLE)
    assert result.author is None
    assert attribute(ESSAYS["flooding"], PEOPLE, prior=0.1).someone_else > result.someone_else


def test_more_known_texts_do_not_raise_a_persons_scores():
    owners, rng = np.array([0, 0, 0, 1]), np.random.default_rng(0)
    lineup = Lineup(owners, sides(4), 2, np.arange(4), rng.random((4, 4, len(SCORES))))
    pairs = lineup.comparisons(np.full((1, 4, len(SCORES)), 2.0), sides(1))
    assert pairs.scores[:, WRITER] == pytest.approx([2, 2])


def test_delta_is_the_mean_difference_of_standard_scores():
    # The rates of both words are 0.75 and 0.25, which deviate by 0.25.
    distances = delta_distances(["a a a a"], [[["a a a b"]], [["a b b b"]]])
    assert distances == pytest.approx([1, 3])
    result = attribute(OTHER, PEOPLE, method="delta")
    assert (result.author, result.model) == ("Formal", "delta")
    assert "uncalibrated" in result.notes[0]


@pytest.mark.parametrize(
    ("known", "compared", "note"),
    [
        ({"Plain": [BEES]}, {"Plain"}, "Only Plain could be compared"),
        (KNOWN | {"Absent": []}, set(KNOWN), "Absent cannot be named"),
        (KNOWN | {"Itself": [OWN]}, set(KNOWN), "known['Itself'][0] and the text itself"),
        (KNOWN | {"Twin": [BEES]}, {"Formal"}, "Both left out as copies"),
        ({"Dutch": [DUTCH]}, set(), "Nobody could be compared"),
    ],
    ids=range(5),
)
def test_odd_people_get_a_note(known, compared, note):
    result = attribute(OWN, known)
    assert set(result.probabilities) == compared
    assert result.author in (None, "Plain")
    assert note in " ".join(result.notes)
    assert "<h1>" in result.to_html()


@pytest.mark.parametrize(
    ("known", "options", "message"),
    [
        ({}, {}, "known is empty"),
        ([BEES], {}, "must map names"),
        ({"Plain": BEES}, {}, r"known\['Plain'\] must be a list"),
        (KNOWN, {"method": "best"}, "unknown method"),
        (KNOWN, {"prior": 1}, "prior must"),
        (KNOWN, {"background": BEES}, "background must be a list"),
        ({"Plain": [BEES]}, {"method": "delta"}, "two people or more"),
    ],
    ids=range(7),
)
def test_bad_input_to_attribute(known, options, message):
    with pytest.raises(InputError, match=message):
        attribute(OWN, known, **options)


def names_at(result, text, parts):
    middles = [text.index(part) + len(part) // 2 for part in parts]
    authors = [next(s.author for s in result.segments if s.start <= at < s.end) for at in middles]
    return [result.author_names[author] for author in authors]


def test_known_authors_are_named_and_a_stranger_is_not():
    parts = [OTHER, OWN, ESSAYS["flooding"]]
    text = "\n".join(parts)
    result = diarize.segment(text, 3, known=KNOWN)
    assert names_at(result, text, parts) == ["Formal", "Plain", None]
    assert "Formal" in result.to_html()


def test_known_writing_makes_two_known_writers_likelier():
    text = "\n".join([OTHER, OWN])
    alone, result = diarize.segment(text), diarize.segment(text, known=KNOWN)
    assert result.author_names == ("Formal", "Plain")
    assert [s.start for s in result.segments] == pytest.approx([0, len(OTHER)], abs=60)
    assert result.n_authors_probabilities[1] < alone.n_authors_probabilities[1]
    assert sum(result.n_authors_probabilities.values()) == pytest.approx(1)
    np.testing.assert_allclose(result.posteriors.sum(axis=1), 1)
    assert diarize.segment(text, 1, known=KNOWN).n_authors == 1


@pytest.mark.parametrize("n_authors", [None, 2])
def test_a_part_of_the_text_as_known_writing_anchors_it_and_names_her_other_parts(n_authors):
    parts = [ESSAYS["libraries"], OWN, OTHER]
    text = "\n".join(parts)
    result = diarize.segment(text, n_authors, known={"Ann": [parts[0]]})
    assert names_at(result, text, parts) == ["Ann", None, "Ann"]
    assert "copy" not in " ".join(result.notes)


def test_parts_that_two_people_wrote_stay_apart_however_alike_they_are():
    parts = [ESSAYS["libraries"], OTHER]
    text = "\n".join(parts)
    result = diarize.segment(text, known={"Bo": [parts[0]], "Ann": [parts[1]]})
    assert result.author_names == ("Bo", "Ann")
    assert [s.start for s in result.segments] == pytest.approx([0, len(parts[0])], abs=2)
    as_one = diarize.segment(text, 1, known={"Bo": [parts[0]], "Ann": [parts[1]]})
    assert (as_one.n_authors, as_one.author_names) == (1, (None,))
    assert "known parts of several people" in " ".join(as_one.notes)


def test_a_stranger_does_not_get_the_name_of_a_short_known_part():
    path = data_folder() / "students" / "university-uk-en.jsonl"
    if not path.exists():
        pytest.skip("needs the corpora")
    papers = {own[0].author: own for own in by_author(read_corpus(path)).values()}
    parts = [w.text for n in (4, 9, 10) for w in papers[f"bawe-{n:04}"][:4]]
    text = "\n\n".join(parts)
    result = diarize.segment(text, known={"Ann": [parts[0]], "Bo": [parts[2]]})
    names = names_at(result, text, parts)
    assert (names[0], names[2], set(names[4:])) == ("Ann", "Bo", {None})


def test_an_anchored_part_is_named_in_a_language_whose_style_is_not_compared():
    result = diarize.segment("\n".join([OTHER, OWN]), known={"Ann": [OTHER]}, language="sv")
    assert result.author_names[0] == "Ann"
    assert "Nobody can be named by their style." in " ".join(result.notes)


def test_a_part_that_two_people_hold_is_neithers():
    text = "\n".join([OTHER, OWN])
    assert set(diarize.segment(text, known={"Ann": [OWN], "Bo": [OWN]}).author_names) == {None}


def test_one_person_is_not_two_authors():
    result = diarize.segment(
        "\n".join([OTHER, ESSAYS["railways"]]), 2, known=KNOWN | {"Formal": [ESSAYS["libraries"]]}
    )
    assert result.n_authors == 2
    assert result.author_names.count("Formal") == 1


@pytest.mark.parametrize("name", ["allotments", "markets", "cycling", "flooding"])
def test_known_writing_does_not_divide_one_writer(name):
    assert diarize.segment(ESSAYS[name], known=KNOWN).n_authors == 1


def test_known_writing_beside_a_text_with_nothing_to_judge():
    assert diarize.segment(OWN, known=KNOWN, template=OWN).author_names == (None,)
    assert diarize.segment("One short line is here.", known=KNOWN).author_names == (None,)


def test_nobody_is_named_on_too_little():
    result = diarize.segment(OWN, known={"Plain": [BEES[:200]], "Absent": []})
    assert set(result.author_names) == {None}
    assert "Plain cannot be named" in " ".join(result.notes)


@pytest.mark.parametrize("known", [[BEES], {"Plain": BEES}, {1: [BEES]}], ids=range(3))
def test_bad_known_writing(known):
    with pytest.raises(InputError, match="known"):
        diarize.segment(OWN, known=known)


def test_a_stock_phrase_makes_no_copy_and_many_copies_are_each_named_once():
    phrase = "On the other hand it must be said that"
    assert find_copies([[f"{phrase} cats sleep all day."], [f"{phrase} taxes are too high."]]) == []
    assert [(c.first, c.second) for c in find_copies([[OWN]] * 4)] == [(0, 1), (0, 2), (0, 3)]


def test_many_whole_texts_are_measured_as_parts_are():
    network, pairs = load_model().network, np.triu_indices(50, 1)
    texts = profile([[text] for text in shuffled_words(50)], "en", network).encoded(network, "en")
    slow, fast = texts.pair_measures(np.eye(50), *pairs), texts.text_measures(*pairs)
    np.testing.assert_allclose(fast.values, slow.values, atol=1e-3)


def test_a_saved_model_is_whole_and_the_same_model(tmp_path):
    load_model().save(tmp_path / "again.model")
    assert load_model(tmp_path / "again.model").name == load_model().name
    assert FILES["prose"].stat().st_size < 1_000_000
