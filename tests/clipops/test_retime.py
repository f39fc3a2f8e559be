import numpy as np

from sprue.assets import Channel, ChannelPath, Interpolation
from sprue.clipops.linearize import linearised
from sprue.clipops.retime import Timing, retimed, retimed_visibility
from tests.runtime.kit import close

SLIDE = Channel(1, ChannelPath.TRANSLATION, np.array([0, 2.0]), np.array([(0, 0, 0), (8.0, 0, 0)]))


def test_a_reversed_clip_at_twice_the_speed_loops_until_it_is_cut_off():
    channel = retimed(SLIDE, Timing(2, 2, reversed=True), 2.5)
    close(channel.sample(np.array([0, 0.25, 1.25, 2.5]))[:, 0], [8, 6, 6, 4])
    assert channel.times[-1] == 2.5


def test_visibility_is_reversed_by_its_intervals():
    track = retimed_visibility(np.array([0, 0.5]), np.array([1, 0]), Timing(2, 2, reversed=True), 1.5)
    assert track == ((0, False), (0.75, True), (1, False))


def test_a_cubic_channel_becomes_lines_that_follow_it():
    ease = linearised(SLIDE._replace(interpolation=Interpolation.CUBIC, tangents=np.zeros((2, 2, 3))))
    t = np.linspace(0, 1, 101)
    close(ease.sample(2 * t)[:, 0], 8 * t * t * (3 - 2 * t), 2e-4)
    assert ease.interpolation == Interpolation.LINEAR
