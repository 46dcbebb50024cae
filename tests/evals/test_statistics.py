import random

import numpy as np
import pytest
from scipy import optimize, special, stats

from kemrp.evals.reports.statistics import holm, mcnemar, paired_interval, wilson

rng = random.Random(0)
TABLES = [(0, 0, 1), (0, 0, 50), (1, 0, 1), (0, 7, 7), (4, 4, 8), (0, 6, 40), (9000, 9400, 100_000)] + [
    (rng.randint(0, total // 2), rng.randint(0, total // 2), total) for total in rng.sample(range(2, 400), 30)
]


def test_wilson_equals_scipy():
    for hits, _, total in TABLES:
        assert wilson(hits, total) == pytest.approx(tuple(stats.binomtest(hits, total).proportion_ci(method="wilson")))


def test_mcnemar_equals_scipy():
    for gained, lost, _ in TABLES:
        expected = stats.binomtest(gained, gained + lost).pvalue if gained + lost else 1
        assert mcnemar(gained, lost) == pytest.approx(expected, rel=1e-8, abs=0)


def score(gained, lost, total, difference):
    """The score statistic, with the likelihood maximised by search and not by formula."""

    def surprise(loss):
        return -special.xlogy(
            [gained, lost, total - gained - lost], [loss + difference, loss, 1 - 2 * loss - difference]
        ).sum()

    bounds = max(0, -difference), (1 - difference) / 2
    loss = optimize.minimize_scalar(surprise, bounds=bounds, method="bounded", options={"xatol": 1e-12}).x
    return (gained - lost - total * difference) / np.sqrt(total * (2 * loss + difference * (1 - difference)))


def test_the_paired_interval_ends_where_the_score_test_rejects():
    for gained, lost, total in TABLES:
        low, high = paired_interval(gained, lost, total)
        assert low == -1 if lost == total else score(gained, lost, total, low) == pytest.approx(1.959964, abs=1e-4)
        assert high == 1 if gained == total else score(gained, lost, total, high) == pytest.approx(-1.959964, abs=1e-4)


@pytest.mark.parametrize(("gain", "loss"), [(0.1, 0.1), (0.2, 0.05), (0.02, 0.3)])
def test_the_paired_interval_covers_the_truth_about_95_times_in_100(gain, loss):
    total = 40
    tables = [
        (gained, lost, total - gained - lost) for gained in range(total + 1) for lost in range(total + 1 - gained)
    ]
    intervals = [paired_interval(gained, lost, total) for gained, lost, _ in tables]
    chances = stats.multinomial.pmf(tables, total, [gain, loss, 1 - gain - loss])
    assert 0.94 < chances[[low <= gain - loss <= high for low, high in intervals]].sum() < 0.97


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.7]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])
    assert holm([]) == []
