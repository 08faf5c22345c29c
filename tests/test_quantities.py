import pytest

from crashflow.wording.labels import Labels
from crashflow.wording.phrases import phrase
from crashflow.wording.quantities import percent
from crashflow.wording.years import year_ranges


@pytest.mark.parametrize(
    "share, words",
    [(0, "0%"), (1, "100%"), (0.468, "47%"), (0.1, "10%"), (0.0272, "2.7%"), (0.00047, "0.047%")],
)
def test_a_small_share_keeps_two_digits(share, words):
    assert percent(share) == words


@pytest.mark.parametrize(
    "share, words", [(0.99, "99%"), (0.995, "99.5%"), (0.9989, "99.9%"), (0.99996, "99.996%")]
)
def test_nearly_all_is_not_rounded_to_all(share, words):
    assert percent(share) == words


def test_years_that_are_missing_are_not_spanned():
    assert year_ranges([2020, 2013, 2014, 2015]) == "2013 to 2015 and 2020"


def test_a_crash_type_does_not_read_as_every_crash_with_that_road_user():
    assert phrase("mode=pedestrian", Labels(), "crashes") == "involving a pedestrian"
    assert phrase("crash_type=pedestrian", Labels(), "crashes") == "of the type “pedestrian”"
