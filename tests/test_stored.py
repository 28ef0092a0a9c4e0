"""What a release wrote must go on loading. Mend the code, never these samples."""

import json
from pathlib import Path

import pytest

import crossdoc
import diarize

STORED = Path(__file__).with_name("stored")
KINDS = {
    "segmentation": diarize.Segmentation,
    "intrusion_check": diarize.IntrusionCheck,
    "breaches": diarize.Breaches,
    "clustering": crossdoc.Clustering,
    "ranking": crossdoc.Ranking,
    "verification": crossdoc.Verification,
}
each_release = pytest.mark.parametrize("release", sorted(p.name for p in STORED.glob("[0-9]*")))


def sample(release, name):
    return json.loads((STORED / release / f"{name}.json").read_bytes())


def holds(now, then):
    """Whether `now` has all of `then`. Fields may have been added since."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_this_release_has_its_samples():
    assert (STORED / diarize.__version__).is_dir(), "run tests/stored/write.py"


@each_release
@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_result_loads_whole_and_is_drawn(release, kind):
    stored = sample(release, kind)
    result = KINDS[kind].from_dict(stored)
    assert holds(result.to_dict(), stored)
    assert "An old result" in result.to_html("An old result")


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
