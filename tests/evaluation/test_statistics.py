import numpy as np
import pytest

from diarize.datasets.folds import grouped_folds
from diarize.errors import InputError
from diarize.evaluation.statistics import interval, paired_test


def test_the_interval_matches_normal_theory():
    values = np.random.default_rng(0).normal(size=300)
    mean, low, high = interval(values, range(300))
    assert mean == pytest.approx(values.mean())
    half = 1.96 * values.std() / np.sqrt(300)
    assert (mean - low, high - mean) == pytest.approx((half, half), rel=0.05)


def test_copies_within_a_group_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=20)
    copied = interval(np.repeat(values, 9), np.repeat(np.arange(20), 9))
    assert copied == pytest.approx(interval(values, range(20)))


def test_the_mean_is_over_documents_and_one_group_has_no_bounds():
    assert interval([0, 0, 0, 1], list("aaab")).mean == 0.25
    assert np.isnan(interval([0, 1], ["a", "a"])[1:]).all()


def test_the_paired_test_counts_groups_not_documents():
    better, worse = np.full(40, 0.7), np.full(40, 0.6)
    assert paired_test(better, worse, range(40)) < 0.001
    # Two of the sixteen ways to swap four groups are as extreme.
    assert paired_test(worse, better, np.arange(40) % 4) == pytest.approx(2 / 16, abs=0.01)
    assert paired_test(better, better, range(40)) == 1


def test_folds_are_balanced_seeded_and_keep_groups_whole():
    groups = [f"g{n}" for n in np.random.default_rng(0).integers(60, size=150)]
    folds = grouped_folds(groups, 5)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.bincount(folds).tolist() == [30] * 5
    assert (folds == grouped_folds(groups, 5)).all()
    assert (folds != grouped_folds(groups, 5, seed=1)).any()


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (interval, ([], []), "no documents"),
        (interval, ([1, np.nan], [0, 1]), "NaN"),
        (paired_test, ([1, 2], [1], [0, 1]), "do not match"),
        (grouped_folds, ([0, 0, 1], 3), "there are 2"),
        (grouped_folds, ([0, 1], 1), "at least 2"),
    ],
)
def test_bad_input_is_refused(function, arguments, cause):
    with pytest.raises(InputError, match=cause):
        function(*arguments)
