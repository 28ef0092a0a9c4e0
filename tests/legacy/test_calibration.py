"""The references of release 0.1.0."""

import pytest

from diarize.legacy.calibration import LegacyCalibration
from tests.pipeline.test_intrusions import reference


def p_value(known, score):
    return LegacyCalibration("m", "essays", tuple(known)).rank(score, 1000, "en", 1).p_value


def test_a_large_corpus_does_not_drown_a_small_one():
    known = reference([0.1] * 256, corpus="news") + reference([0.9] * 16)
    assert p_value(known, 0.5) > 16 / 272 * 3


def test_changes_of_subject_set_a_floor():
    known = reference([0.1] * 99) + reference([0.8] * 29 + [0.1] * 70, kind="patched")
    assert p_value(known, 0.5) == pytest.approx(0.15)
