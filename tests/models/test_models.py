import zipfile

import numpy as np
import pytest

import diarize
from diarize.features.table import Table
from diarize.models import archive
from diarize.models.archive import SHIPPED
from diarize.models.presets import load_model
from diarize.models.scorer import Scorer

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
