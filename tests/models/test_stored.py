"""What a release wrote must go on loading. Mend the code, never these samples."""

import hashlib
import json
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

import crossdoc
import diarize
from diarize.models import presets
from diarize.models.archive import SHIPPED
from diarize.models.model import Model
from diarize.models.presets import SUPERSEDED
from tests.support.stored_samples import KINDS, STORED, sample

# Mean differences of scores: what rounding may cause, and what a mended pattern may.
EXACT, NEAR = 0.0005, 0.02
each_release = pytest.mark.parametrize("release", sorted(p.name for p in STORED.glob("[0-9]*")))
each_shipped_model = pytest.mark.parametrize(
    ("release", "name"),
    [
        (path.parents[1].name, name)
        for path in sorted(STORED.glob("*/shipped/digests.json"))
        for name in json.loads(path.read_bytes())
    ],
)


def holds(now, then):
    """Whether `now` has all of `then`. Fields may have been added since."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def skip_without_transformer(name):
    if not (find_spec("torch") and find_spec("transformers")):
        pytest.skip("needs the extra neural")
    from huggingface_hub import hf_hub_download

    for adapter in Model.load(SHIPPED / f"{name}.model").encoders.adapters.values():
        try:
            hf_hub_download(adapter.base, "config.json")
        except OSError as error:
            pytest.skip(f"needs the model hub: {error}")


def test_this_release_has_its_samples():
    assert (STORED / diarize.__version__).is_dir(), "run tests/stored/write.py"


@each_release
@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_result_loads_whole_and_is_drawn(release, kind):
    stored = sample(release, kind)
    result = KINDS[kind].from_dict(stored)
    assert holds(result.to_dict(), stored)
    assert "An old result" in result.to_html("An old result")


@pytest.mark.parametrize(
    ("name", "kind"), [("attribution", crossdoc.Attribution), ("class_report", diarize.ClassReport)]
)
def test_a_result_of_a_kind_that_0_2_added_loads_whole(name, kind):
    stored = sample("0.2.0", name)
    assert holds(kind.from_dict(stored).to_dict(), stored)


@each_release
def test_a_stored_model_and_its_calibration_answer_as_they_did(release, two_voices):
    then = diarize.IntrusionCheck.from_dict(sample(release, "tiny_check"))
    now = diarize.find_intrusions(
        two_voices,
        then.false_alarm_rate,
        preset=STORED / release / "tiny.model",
        calibration=STORED / release / "calibration.json",
    )
    assert (now.model, now.verdict, now.p_value) == (then.model, then.verdict, then.p_value)
    assert now.sentences == then.sentences
    # Rounding may tip a value over a tree's threshold; a feature with a new meaning does more.
    assert now.sentence_scores == pytest.approx(then.sentence_scores, abs=0.05)


@each_release
@pytest.mark.parametrize("model", ["tiny", "prose"])
@pytest.mark.parametrize("language", ["english", "spanish"])
def test_a_stored_model_scores_as_it_did_where_no_rule_was_mended(release, model, language):
    """Spanish gained its word lists after 0.1.0, whose models must not see them."""
    text, then = diarize.read(STORED / f"{language}.txt"), sample(release, f"{language}_answers")
    check = diarize.IntrusionCheck.from_dict(then[model]["check"])
    names = {own["identity"]: name for name, own in sample(release, "shipped/digests").items()}
    tiny = STORED / release / "tiny.model"
    path = tiny if model == "tiny" else SHIPPED / f"{names[check.model]}.model"
    now = diarize.find_intrusions(text, preset=path)
    assert (now.model, now.sentences) == (check.model, check.sentences)
    assert np.abs(now.sentence_scores - check.sentence_scores).mean() < EXACT
    breaches = diarize.Breaches.from_dict(then[model]["breaches"]).breaches
    found = diarize.find_breaches(text, preset=path).breaches
    assert {one.offset: one.probability for one in found} == pytest.approx(
        {one.offset: one.probability for one in breaches}, abs=10 * EXACT
    )


@each_shipped_model
def test_a_model_file_that_a_calibration_can_name_stays_as_it_is(release, name):
    path, then = SHIPPED / f"{name}.model", sample(release, "shipped/digests")[name]
    assert hashlib.sha256(path.read_bytes()).hexdigest() == then["sha256"]
    assert Model.load(path).identity == then["identity"]


@each_shipped_model
def test_a_calibration_for_a_shipped_model_opens_whole(release, name):
    calibration = diarize.Calibration.load(STORED / release / f"shipped/{name}.calibration.json")
    assert holds(json.loads(calibration.to_bytes()), sample(release, f"shipped/{name}.calibration"))
    assert calibration.model == sample(release, "shipped/digests")[name]["identity"]


@each_shipped_model
def test_a_calibration_for_a_shipped_model_answers_as_it_did(release, name, two_voices):
    preset, encoder = name.partition("-")[0], "neural" * ("-neural" in name)
    options = {} if preset == "prose" else {"preset": preset}
    if encoder:
        skip_without_transformer(name)
        options["encoder"] = encoder
    then = diarize.IntrusionCheck.from_dict(sample(release, f"shipped/{name}.check"))
    path = STORED / release / f"shipped/{name}.calibration.json"
    now = diarize.find_intrusions(two_voices, then.false_alarm_rate, calibration=path, **options)
    assert (now.model, now.verdict, now.p_value) == (then.model, then.verdict, then.p_value)
    assert now.sentences == then.sentences
    assert np.abs(now.sentence_scores - then.sentence_scores).mean() < NEAR
    assert ("better model has shipped" in str(now.notes)) == (now.model in SUPERSEDED)


@each_release
def test_a_stored_model_divides_a_text(release, two_voices):
    result = diarize.segment(two_voices, 2, preset=STORED / release / "tiny.model")
    assert {segment.author for segment in result.segments} == {0, 1}


def test_a_field_that_was_added_or_has_a_default_does_not_stop_loading():
    stored = sample("0.1.0", "segmentation")
    changed = {key: value for key, value in stored.items() if key != "author_names"} | {"new": 1}
    assert diarize.Segmentation.from_dict(changed) == diarize.Segmentation.from_dict(stored)


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        ("intrusion_check", {"verdict": "guilty"}, "verdict: expected suspicious or"),
        ("intrusion_check", {"p_value": "0.01"}, "p_value: expected a number"),
        ("intrusion_check", {"sentence_scores": [0.5]}, "contradict"),
        ("segmentation", {"notes": "One note."}, "notes: expected a list"),
        ("clustering", {"names": ["one"]}, "contradict"),
    ],
)
def test_a_damaged_result_is_refused_with_its_cause(kind, changes, cause):
    with pytest.raises(diarize.InputError, match=cause):
        KINDS[kind].from_dict(sample("0.1.0", kind) | changes)


def test_a_model_counts_with_the_word_lists_that_its_settings_name(tmp_path):
    old, text = Model.load(STORED / "0.1.0" / "tiny.model"), diarize.read(STORED / "spanish.txt")
    assert old.settings.word_lists == ("en", "nl", "el")
    replace(old, settings=replace(old.settings, word_lists=("es",))).save(tmp_path / "new.model")
    without = diarize.find_intrusions(text, preset=old).sentence_scores
    with_lists = diarize.find_intrusions(text, preset=tmp_path / "new.model").sentence_scores
    assert np.abs(with_lists - without).mean() > EXACT


@each_shipped_model
def test_every_released_model_is_known_by_its_identity(release, name):
    identity = sample(release, "shipped/digests")[name]["identity"]
    assert presets._RELEASED[identity] == f"{name}.model"
