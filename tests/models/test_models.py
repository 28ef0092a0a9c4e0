import subprocess
import sys
import zipfile

import lightgbm
import numpy as np
import pytest
from scipy.special import softmax

import diarize
from diarize.features.table import Table
from diarize.models import archive
from diarize.models.archive import SHIPPED
from diarize.models.presets import load_model
from diarize.models.scorer import Scorer
from diarize.models.trees import Trees

PROSE = SHIPPED / "prose.model"


def rewritten(path, change):
    with zipfile.ZipFile(PROSE) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))


def test_the_shipped_models_leave_room_in_a_wheel_of_60_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 58e6


@pytest.mark.parametrize("preset", ["prose", "patchwork"])
def test_a_preset_that_gains_nothing_by_an_encoder_refuses_it(one_voice, preset):
    with pytest.raises(diarize.InputError, match="leave the encoder out"):
        diarize.segment(one_voice, preset=preset, encoder="neural")


@pytest.mark.parametrize("preset", ["prose", "patchwork"])
def test_a_saved_model_answers_as_before(two_voices, tmp_path, preset):
    load_model(preset).save(tmp_path / "copy.model")
    copied = diarize.segment(two_voices, preset=tmp_path / "copy.model")
    assert copied == diarize.segment(two_voices, preset=preset)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(PROSE.read_bytes()[:100_000]), "damaged"),
        (lambda path: path.write_bytes(PROSE.read_bytes().replace(b"\n", b"\r\n")), "damaged"),
        (lambda path: path.write_text("not a model"), "another kind of file"),
        (lambda path: rewritten(path, lambda n, d: d[:900] if "gaps.txt" in n else d), "checksum"),
        (
            lambda path: rewritten(path, lambda n, d: d.replace(b'version": 1', b'version": 2')),
            "upgrade",
        ),
        (lambda path: archive.write_archive(path, "model", {}), "incomplete"),
        (lambda path: archive.write_archive(path, "linker", {}), "it is a linker"),
    ],
)
def test_a_damaged_model_is_an_input_error(one_voice, tmp_path, damage, cause):
    damage(tmp_path / "bad.model")
    with pytest.raises(diarize.InputError, match=cause):
        diarize.segment(one_voice, preset=tmp_path / "bad.model")


@pytest.mark.parametrize("least_rows", [5, 1000], ids=["trees", "a single leaf"])
def test_trees_score_to_the_last_bit_as_lightgbm_does(least_rows):
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 4)).round(1)
    values[:, :2][random.random((1500, 2)) < 0.2] = np.nan
    targets = (np.nansum(values, axis=1) > 0) ^ np.isnan(values[:, 0])
    table = Table(tuple("abcd"), values.astype(np.float32))
    text = Scorer.fit(
        table, targets, rounds=30, feature_fraction=1, min_data_in_leaf=least_rows
    ).trees
    trees = Trees.parse(text)
    # NaN where training had none, infinities, and values right on a threshold.
    odd = [np.nan, np.inf, -np.inf, 0, *trees.thresholds[np.abs(trees.thresholds) > 1e-9]]
    values[700:] = random.choice(odd, (800, 4), p=softmax(-np.arange(len(odd)).clip(max=4)))
    expected = lightgbm.Booster(model_str=text).predict(values, raw_score=True, num_threads=1)
    assert trees.scores(values).tolist() == expected.tolist()


def test_trees_that_cannot_be_read_exactly_are_refused():
    values = np.random.default_rng(0).integers(3, size=(200, 1)).astype(np.float32)
    scorer = Scorer.fit(Table(("a",), values), values[:, 0] == 0, rounds=2, zero_as_missing=True)
    with pytest.raises(ValueError, match="numerical splits"):
        Trees.parse(scorer.trees)


def test_a_check_of_an_english_essay_loads_no_slow_library(one_voice):
    code = f"import sys, diarize; diarize.find_intrusions({one_voice!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    slow = {"lightgbm", "hmmlearn", "sklearn", "py3langid", "scipy.optimize"}
    assert "diarize.pipeline.intrusions" in loaded
    assert not slow.intersection(loaded)


def test_a_scorer_cannot_learn_from_rounding_noise():
    targets = np.arange(200) % 2
    noise = np.column_stack([1e-9 * targets, -1 - 2e-7 * targets]).astype(np.float32)
    table = Table(("near zero", "near minus one"), noise)
    scorer = Scorer.fit(table, targets, feature_fraction=1)
    assert np.ptp(scorer.probabilities(table)) == 0


def test_a_scorer_averages_its_log_odds_with_a_pretrained_one():
    values = np.random.default_rng(0).normal(size=(200, 2)).astype(np.float32)
    table = Table(("a", "b"), values)
    own = Scorer.fit(table, values[:, 0] > 0, rounds=5, feature_fraction=1)
    other = Scorer.fit(Table(("b",), values[:, 1:]), values[:, 1] > 0, rounds=5)
    both = Scorer.from_parts(Scorer(own.features, own.trees, other, 0.25).to_parts("s"), "s")
    odds = both.log_odds(table)
    assert odds == pytest.approx(0.75 * own.log_odds(table) + 0.25 * other.log_odds(table))
    assert np.ptp(odds - both.contributions(table).values.sum(axis=1)) < 1e-5
