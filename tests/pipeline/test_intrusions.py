import json
import random
from dataclasses import replace

import numpy as np
import pytest

import diarize
from diarize.models.calibration import Calibration, ReferenceDocument
from diarize.models.presets import load_model
from diarize.pipeline.verdict import judge
from tests.support.paths import TESTS


def reference(scores, kind="honest", corpus="essays", words=1000):
    return [
        ReferenceDocument(s, words, "en", kind, corpus, hash((corpus, i)))
        for i, s in enumerate(scores)
    ]


def p_value(known, score, words=1000, sections=1):
    return Calibration("m", "essays", tuple(known)).rank(score, words, "en", sections).p_value


@pytest.fixture(scope="module")
def own_essays(one_voice):
    paragraphs = one_voice.split("\n\n")[1:]
    return ["\n\n".join(random.Random(seed).sample(paragraphs, 5)) for seed in range(24)]


@pytest.fixture(scope="module")
def own_calibration(own_essays):
    return diarize.calibrate([*own_essays, own_essays[0], "Too short."], description="drafts")


def test_an_honest_essay_has_candidates_but_no_passages(one_voice):
    check = diarize.find_intrusions(one_voice)
    assert (check.verdict, check.passages) == ("consistent", ())
    assert check.p_value > 0.05
    assert check.candidates
    assert check.reference.documents >= 100


def test_the_other_voice_is_flagged_with_evidence_that_can_be_counted(two_voices):
    check = diarize.find_intrusions(two_voices)
    other = diarize.segment(two_voices, 2).segments[1]
    assert check.verdict == "suspicious"
    assert two_voices[check.passages[0].start : check.passages[-1].end] == (
        two_voices[other.start : other.end].strip()
    )
    inside = np.array([other.start <= s.start < other.end for s in check.sentences])
    assert check.sentence_scores[inside].min() > check.sentence_scores[~inside].max()
    assert "style" in {evidence.kind for evidence in check.passages[0].evidence}
    for evidence in check.passages[0].evidence:
        for value in (evidence.here, evidence.elsewhere):
            assert f"{value:.0f}" in evidence.description or f"{value:.1f}" in evidence.description


@pytest.mark.parametrize("how", ["ignore", "template", "quotation marks"])
def test_what_is_openly_anothers_is_not_flagged(two_voices, how):
    (start, end, *_), text = vars(diarize.segment(two_voices, 2).segments[1]).values(), two_voices
    options = {"ignore": {"ignore": [(start, end)]}, "template": {"template": text[start:end]}}
    if how == "quotation marks":
        quoted = "".join(f'"{p}"\n\n' for p in text[start:end].strip().split("\n\n"))
        text, end = text[:start] + quoted + text[end:], start + len(quoted)
    check = diarize.find_intrusions(text, **options.get(how, {}))
    assert check.verdict == "consistent"
    assert all(p.end <= start or p.start >= end for p in check.candidates)
    assert not any(check.sentence_scores[[start <= s.start < end for s in check.sentences]])


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (lambda text: text[:900], {}, "too short"),
        (str, {"language": "fr"}, "uncalibrated"),
        (str, {"false_alarm_rate": 1e-5}, "finer than"),
    ],
)
def test_inconclusive_says_why(two_voices, change, options, reason):
    check = diarize.find_intrusions(change(two_voices), **options)
    assert (check.verdict, check.p_value, check.passages) == ("inconclusive", None, ())
    assert reason in check.notes[0]


@pytest.mark.parametrize("rate", [0, 1, -0.1, 5, float("nan"), "0.05", None])
def test_a_rate_that_is_no_probability_is_refused(one_voice, rate):
    with pytest.raises(diarize.InputError, match="between 0 and 1"):
        diarize.find_intrusions(one_voice, rate)


def test_a_long_text_is_judged_in_sections(one_voice, two_voices):
    model = load_model("prose")
    model = replace(model, settings=replace(model.settings, section_words=1000, window_words=None))
    essays = tuple(one for one in model.calibration.known if one.kind == "honest")
    model = replace(model, calibration=replace(model.calibration, known=essays))
    check = diarize.find_intrusions(f"{one_voice}\n\n{two_voices}", preset=model)
    assert "2 sections" in check.notes[0]
    middle = (len(one_voice) + len(two_voices)) / 2
    assert {passage.start < middle for passage in check.candidates} == {True, False}


def test_the_p_value_is_conformal():
    known = reference(np.arange(19) / 20)
    assert [p_value(known, score) for score in (0.99, 0.9, 0)] == [0.05, 0.1, 1]


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_shipped_reference_gives_the_plain_rank_among_honest_texts(language):
    calibration = load_model("prose").calibration
    standing = calibration.rank(0.4, 300, language, 1)
    odder = sum(one.score >= 0.4 for one in standing.honest)
    assert {one.kind for one in standing.honest} == {"honest"}
    assert standing.p_value == pytest.approx((odder + 1) / (len(standing.honest) + 1))


def test_spanish_gets_a_verdict():
    check = diarize.find_intrusions(diarize.read(TESTS / "stored" / "spanish.txt"))
    assert check.language == "es"
    assert check.verdict != "inconclusive"


def test_a_small_reference_does_not_accuse_a_text_for_being_short():
    rng = np.random.default_rng(0)

    def honest(words):
        return 1 - 0.08 * np.log(words) + rng.normal(0, 0.02)

    lengths = np.geomspace(400, 4000, 99).astype(int).tolist()
    known = [ReferenceDocument(honest(n), n, "nl", "honest", "", i) for i, n in enumerate(lengths)]
    calibration, short = (
        Calibration("m", "columns", tuple(known)),
        [honest(450) for _ in range(400)],
    )
    plain, adjusted = (
        np.mean([calibration.rank(s, 450, "nl", 1, by_trend).p_value <= 0.05 for s in short])
        for by_trend in (False, True)
    )
    assert 0.01 < adjusted < 0.1 < plain


def test_false_alarms_keep_to_the_rate_however_many_sections():
    rng = np.random.default_rng(0)
    calibration = Calibration("m", "essays", tuple(reference(np.linspace(0, 1, 200))))
    for sections in (1, 4):
        draws = rng.random((600, sections))
        verdicts = [judge(d, [1000] * sections, "en", calibration, 0.1).verdict for d in draws]
        assert 0.05 < verdicts.count("suspicious") / len(verdicts) < 0.125


def test_a_text_is_compared_with_those_of_its_length():
    known = reference([0.1] * 300, words=500) + reference([0.9] * 300, corpus="theses", words=9000)
    assert p_value(known, 0.5, words=600) < 0.01 < 0.99 < p_value(known, 0.5, words=8000)


def test_own_calibration_is_used_and_holds_no_text(own_calibration, two_voices, tmp_path):
    own_calibration.save(tmp_path / "own.json")
    check = diarize.find_intrusions(two_voices, calibration=tmp_path / "own.json")
    assert check.reference.documents == own_calibration.documents == 24
    assert check.p_value == pytest.approx(1 / 25)
    assert "2 of 26 texts were left out" in own_calibration.notes[1]
    assert Calibration.load(tmp_path / "own.json") == own_calibration
    stored = json.loads((tmp_path / "own.json").read_text())["known"]
    assert {v for one in stored for v in one.values() if isinstance(v, str)} == {
        "en",
        "honest",
        "own",
    }


def test_own_calibration_makes_another_language_conclusive(own_essays, two_voices):
    calibration = diarize.calibrate(own_essays, language="fr")
    assert diarize.find_intrusions(two_voices, language="fr", calibration=calibration).p_value


def test_a_calibration_for_another_model_is_refused(own_calibration, one_voice):
    with pytest.raises(diarize.InputError, match="made with the model other"):
        diarize.find_intrusions(one_voice, calibration=replace(own_calibration, model="other"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"type": "calibration", "format_version": 9}', "upgrade"),
    ],
)
def test_a_bad_calibration_file_is_named(tmp_path, content, cause):
    (tmp_path / "own.json").write_text(content)
    with pytest.raises(diarize.InputError, match=rf"own\.json .*{cause}"):
        Calibration.load(tmp_path / "own.json")


@pytest.mark.parametrize("texts", ["one bare string", [], ["Short."], [None], 7])
def test_calibrating_on_nothing_usable_is_refused(texts):
    with pytest.raises(diarize.InputError):
        diarize.calibrate(texts)


def test_a_calibration_made_with_other_quotations_is_refused(own_calibration, one_voice):
    with pytest.raises(diarize.InputError, match="quotations='aside'"):
        diarize.find_intrusions(one_voice, calibration=own_calibration, quotations="keep")


def test_too_few_documents_for_the_default_rate_are_pointed_out(own_essays):
    assert "needs 19" in diarize.calibrate(own_essays[:2]).notes[1]


def test_the_patchwork_preset_gives_no_verdict(two_voices):
    check = diarize.find_intrusions(two_voices, preset="patchwork")
    assert check.verdict == "inconclusive"
    assert "prose preset" in check.notes[0]


def test_a_wrong_language_gets_a_note_and_no_verdict(one_voice):
    check = diarize.find_intrusions(one_voice, language="nl")
    assert (check.verdict, "Check the language" in check.notes[0]) == ("inconclusive", True)
    assert "Check the language" not in str(diarize.find_intrusions(one_voice).notes)


def test_a_path_is_not_taken_for_the_text_of_a_template(one_voice):
    with pytest.raises(diarize.InputError, match="not a path"):
        diarize.find_intrusions(one_voice, template=__file__)
