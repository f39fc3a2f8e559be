import numpy as np
import pytest

from sprue.rendering.encoding import ENCODERS, over
from tests.rendering.scenes import decoded


def moving_square(count):
    frames = np.zeros((count, 16, 16, 4), np.uint8)
    for step, frame in enumerate(frames):
        frame[4:8, step : step + 4] = 250, 120, 30, 255
    return list(frames)


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_a_loop_keeps_its_length_and_leaves_no_trail(suffix):
    frames = moving_square(7)
    shown, durations = decoded(ENCODERS[suffix](frames, 1.0))
    assert sum(durations) == 1000 and max(durations) - min(durations) <= 10
    for frame, expected in zip(shown, frames, strict=True):
        assert (frame * (frame[..., 3:] > 0) == expected).all()


@pytest.mark.parametrize("suffix", [".png", ".webp"])
def test_png_and_webp_lose_nothing(suffix):
    frame = np.random.default_rng(0).integers(1, 256, (9, 13, 4), np.uint8)
    assert (decoded(ENCODERS[suffix]([frame], 0))[0][0] == frame).all()


def test_a_gif_stipples_shadows_and_cuts_edges():
    frame = np.zeros((16, 48, 4), np.uint8)
    frame[:, :16], frame[:, 16:32], frame[:, 32:] = (0, 0, 0, 64), (200, 0, 0, 100), (200, 0, 0, 160)
    solid = decoded(ENCODERS[".gif"]([frame], 0))[0][0][..., 3] == 255
    assert [part.mean() for part in np.hsplit(solid, 3)] == [0.25, 0, 1]


@pytest.mark.parametrize("suffix", ENCODERS)
def test_an_empty_picture_can_be_written(suffix):
    assert not decoded(ENCODERS[suffix]([np.zeros((4, 4, 4), np.uint8)], 0))[0][0][..., 3].any()


def test_a_background_shows_through():
    assert over(np.uint8([[(200, 0, 0, 51)]]), (0, 100, 0)).tolist() == [[[40, 80, 0, 255]]]
