"""Stored models answer as the release that made the samples did. Mend the code, never these."""

import subprocess
import sys
from dataclasses import replace

import pytest

import diarize
from diarize.models import presets
from diarize.models.archive import SHIPPED
from diarize.models.model import Model
from diarize.models.settings import Settings
from tests.models.test_stored import NEAR
from tests.stored.answers import linking_answers, long_answers, model_answers
from tests.support.stored_samples import STORED, sample

ROOT = STORED.parents[1]
# The samples of 0.2.0 also hold the answers of the models of 0.1.0.
RELEASES = sorted(path.parent.name for path in STORED.glob("*/model_answers.json"))
ANSWERS, LONG_ANSWERS = (
    {path: own for release in RELEASES for path, own in sample(release, name).items()}
    for name in ("model_answers", "long_answers")
)


@pytest.fixture(autouse=True)
def _without_presets(monkeypatch):
    """A stored model must not borrow from whatever a preset stands for today."""
    for preset in presets.PRESETS:
        monkeypatch.setitem(presets._FILES, preset, "absent.model")


def approximately(value, tolerance=0.005):
    """Rounding on another processor may tip a value over a tree's threshold."""
    if isinstance(value, dict):
        return {key: approximately(item, tolerance) for key, item in value.items()}
    if isinstance(value, list):
        return [approximately(item, tolerance) for item in value]
    return pytest.approx(value, abs=tolerance) if isinstance(value, float) else value


def without_reasons(answers):
    """Reasons are counted in the text by today's code, whichever model found the passage."""
    checks = [
        check | {"candidates": [own[:-1] for own in check["candidates"]]}
        for check in answers.get("checks", ())
    ]
    return answers | {"checks": checks, "breaches": [own[:-1] for own in answers["breaches"]]}


@pytest.mark.parametrize("path", ANSWERS)
def test_a_model_gives_the_same_statistics_and_findings(path):
    then = without_reasons(ANSWERS[path])
    assert without_reasons(model_answers(ROOT / path)) == approximately(then)


@pytest.mark.parametrize("path", LONG_ANSWERS)
def test_a_model_divides_a_long_text_as_it_did(path):
    then = without_reasons(LONG_ANSWERS[path])
    assert without_reasons(long_answers(ROOT / path)) == approximately(then)


@pytest.mark.parametrize(
    ("release", "tolerance"), [("0.1.0", NEAR), *((r, 0.005) for r in RELEASES)]
)
def test_a_linking_model_answers_as_it_did(release, tolerance):
    """The patterns of some habits were mended after 0.1.0."""
    then = sample(release, "linking_answers")
    assert linking_answers(STORED / release / "linking.model") == approximately(then, tolerance)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", ["tiny-patchwork", "tiny-forum"])
def test_a_calibration_for_a_trained_model_gives_a_verdict(release, name, two_voices):
    folder = STORED / release
    calibration = diarize.Calibration.load(folder / f"{name}.calibration.json")
    check = diarize.find_intrusions(
        two_voices, 0.25, preset=folder / f"{name}.model", calibration=calibration
    )
    assert (check.model, check.reference.documents) == (calibration.model, 3)


@pytest.mark.parametrize("path", [presets.PROSE_OF_0_2, STORED / "0.1.0" / "tiny.model"])
def test_a_model_that_is_saved_again_keeps_its_identity(path):
    assert Model.from_parts(Model.load(path).to_parts()).identity == Model.load(path).identity


@pytest.mark.parametrize("is_new", [False, True])
def test_the_constants_of_a_verdict_are_saved_and_digested(is_new):
    model = Model.load(presets.PROSE_OF_0_2)
    if is_new:
        settings = Settings(
            name="new",
            languages=("en",),
            prose_only=True,
            tuning_corpus="prose",
            statistic_scale=4,
            section_words=10_000,
        )
        model = replace(Model.load(SHIPPED / "prose-3.model"), settings=settings)
    thresholds = replace(model.generated.thresholds, slope=6.0)
    for changed in (
        replace(model, settings=replace(model.settings, statistic_scale=8)),
        replace(model, generated=replace(model.generated, thresholds=thresholds)),
    ):
        loaded = Model.from_parts(changed.to_parts())
        assert type(loaded) is type(model)
        assert loaded.identity == changed.identity != model.identity


def test_a_preset_that_moves_on_leaves_its_calibrations_their_model(monkeypatch, two_voices):
    monkeypatch.setitem(
        presets.SUPERSEDED, Model.load(presets.PROSE_OF_0_2).identity, "prose-2.model"
    )
    path = STORED / "0.2.0" / "shipped" / "prose-2.calibration.json"
    check = diarize.find_intrusions(two_voices, 0.25, calibration=path)
    assert check.p_value == sample("0.2.0", "shipped/prose-2.check")["p_value"]
    assert "better model has shipped" in str(check.notes)
    assert presets.preset_of(Model.load(presets.PROSE_OF_0_2)) == "prose"


def test_legacy_is_imported_only_when_an_earlier_file_is_opened():
    code = f"""
import sys, diarize.api, diarize.writers.naming
from diarize.models.presets import load_model
diarize.writers.load_model()
print("diarize.legacy" in sys.modules)
load_model({str(SHIPPED / "patchwork.model")!r})
print("diarize.legacy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"True"]
