"""Thinning drops the keys that interpolation gives anyway, and no others."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue.assets import Interpolation
from sprue.clipops.thin import thinned
from tests.runtime.kit import X, Y, skeleton, slide, turn

RIG = skeleton(Hip=("", Y))


def times_left(channel, tolerance=1e-6):
    return thinned([channel], [tolerance])[0].times.tolist()


def test_a_line_keeps_its_ends_and_its_corners():
    keys = [(time, X * min(time, 3) + Y * max(time - 7, 0)) for time in range(11)]
    assert times_left(slide(RIG, "Hip", *keys)) == [0, 3, 7, 10]


@pytest.mark.parametrize(("tolerance", "times"), [(0.11, [0, 2]), (0.09, [0, 1, 2])])
def test_a_bump_goes_only_within_the_tolerance(tolerance, times):
    assert times_left(slide(RIG, "Hip", (0, 0 * X), (1, X + Y / 10), (2, 2 * X)), tolerance) == times


def test_a_steady_turn_keeps_enough_keys_for_a_player_that_lerps():
    """Over an arc of a radians, lerp strays from slerp by about 0.004 a³."""
    steady = turn(RIG, "Hip", Y, *((time, time) for time in range(91)))
    assert times_left(steady, 0.02) == [0, 90]
    assert np.radians(np.diff(times_left(steady, 0.001))).max() ** 3 * 0.004 < 0.0011


def test_a_jump_between_two_keys_of_one_time_stays():
    keys = (0, 0 * X), (1, 0 * X), (2, 0 * X), (2, X), (3, X), (4, X)
    assert times_left(slide(RIG, "Hip", *keys)) == [0, 2, 2, 4]


def test_a_stepped_channel_keeps_each_change_and_its_end():
    keys = enumerate(np.outer([0, 0, 1, 1, 2, 2, 2], X))
    assert times_left(slide(RIG, "Hip", *keys, interpolation=Interpolation.STEP), 5) == [0, 2, 4, 6]


@given(st.integers(0, 999), st.sampled_from([1e-3, 0.05, 1]))
def test_no_channel_strays_past_its_tolerance_at_any_time(seed, tolerance):
    rng = np.random.default_rng(seed)
    walks = [rng.normal(0, 0.02, (count, 3)).cumsum(0).cumsum(0) for count in rng.integers(1, 300, 4)]
    channels, tolerances = (
        [slide(RIG, "Hip", *enumerate(walk)) for walk in walks],
        tolerance * np.arange(1, 5),
    )
    times = np.arange(0, 300, 0.25)
    for old, new, most in zip(channels, thinned(channels, tolerances), tolerances, strict=True):
        assert np.linalg.norm(old.sample(times) - new.sample(times), axis=1).max() <= most + 1e-4
