"""The one implementation of each shared idea, against libraries and cases worked on paper."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy import stats
from sklearn.metrics import roc_auc_score

from crashflow.cohorts.same_crash import crash_numbers, first_of_each_crash
from crashflow.geo.earth import earth_centred_m, metres_per_degree
from crashflow.stats.bootstrap import percentile_interval, resampled_sums
from crashflow.stats.ranking import roc_auc
from crashflow.stats.significance import binomial_at_least, poisson_at_least


@given(st.integers(0, 10**6))
def test_auc_equals_scikit_learns_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    scores, hits = rng.integers(0, 6, 40).astype(float), rng.permutation(40) < 15
    weights = rng.integers(1, 4, (40, 2))
    assert roc_auc(scores, hits) == pytest.approx(roc_auc_score(hits, scores))
    assert list(roc_auc(scores, hits, weights)) == pytest.approx(
        [roc_auc_score(hits, scores, sample_weight=column) for column in weights.T]
    )


@pytest.mark.parametrize("rows", [400, 40_000])
def test_the_bootstrap_of_a_sum_has_the_textbook_width(rows):
    values = np.random.default_rng(1).normal(size=(rows, 1))
    low, high = percentile_interval(resampled_sums(values, seed=1))
    assert low < values.sum() < high
    assert high - low == pytest.approx(2 * 1.96 * values.std() * rows**0.5, rel=0.1)


@given(st.floats(-180, 180), st.floats(-80, 80), st.floats(0, 360))
def test_a_kilometre_is_that_of_proj(longitude, latitude, bearing):
    east, north, _ = Geod(ellps="WGS84").fwd(longitude, latitude, bearing, 1000)
    start, end = earth_centred_m(np.array([longitude, east]), np.array([latitude, north]))
    assert np.linalg.norm(end - start) == pytest.approx(1000, abs=0.001)
    degrees = np.array([(east - longitude + 180) % 360 - 180, north - latitude])
    scale = metres_per_degree(np.array([(latitude + north) / 2]))[0]
    assert np.linalg.norm(degrees * scale) == pytest.approx(1000, abs=0.01)


def test_a_case_number_used_again_in_another_year_is_another_crash():
    rows = pd.DataFrame(
        {"crsh_id": ["7", "7", "7", None, None], "year": [2019, 2019, 2020, 2020, 2020]}
    )
    assert list(crash_numbers(rows)) == [0, 0, 1, 2, 3]
    assert list(first_of_each_crash(crash_numbers(rows))) == [True, False, True, True, True]
    assert list(crash_numbers(rows.drop(columns="crsh_id"))) == [0, 1, 2, 3, 4]


@given(st.integers(0, 60), st.integers(0, 60), st.floats(0, 1))
def test_the_tails_of_counts_equal_scipys(hits, misses, chance):
    expected = stats.binom.sf(hits - 1, hits + misses, chance)
    assert binomial_at_least(hits, hits + misses, chance) == pytest.approx(expected, rel=1e-9)
    expected = stats.poisson.sf(hits - 1, 50 * chance)
    assert poisson_at_least(hits, 50 * chance) == pytest.approx(expected, rel=1e-9)
