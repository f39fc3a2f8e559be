"""How a picture is framed, and when its frames are taken."""

import numpy as np
import pytest

from sprue import SprueError
from sprue.api.render import render
from sprue.assets import Material
from tests.rendering.scenes import decoded, extent
from tests.runtime import kit

FLAT = {"size": 100, "facing": 0, "pitch": 0, "shadow": False}


def slider(*keys, speed=1.0, **play):
    """A red triangle that stands still, and a green one that slides: by default 3 to the right in 2 s."""
    rig = kit.skeleton(Post=("", (0, 0, 0)), Cart=("", (0, 2, 0)))
    post, cart = (
        kit.drawable(rig, name, materials=(Material(color=colour),))
        for name, colour in (("Post", (1, 0, 0, 1)), ("Cart", (0, 1, 0, 1)))
    )
    slide = kit.slide(rig, "Cart", *(keys or [(0, (0, 2, 0)), (2, (3, 2, 0))]))
    instance = kit.Kit({"a.glb": kit.asset(rig, post, cart, Slide=[slide])}).instance(path="a.glb")
    instance.play_clip("Slide", **{"fade": 0, **play})
    instance.speed = speed
    return instance


def frames_of(instance, suffix, **options):
    return decoded(render(instance, animated=suffix != ".png", **FLAT | options).encode(suffix))


def left_edge(frame, channel):
    return extent(frame[..., channel] > 0)[0]


def test_the_camera_holds_still_and_fits_the_whole_clip():
    frames, durations = frames_of(slider(once=True), ".webp", fps=2)
    assert durations == [500] * 4
    assert all((frame[..., 0] == frames[0][..., 0]).all() for frame in frames)
    # Four units fill 92 of the 100 pixels, and a clip that plays once keeps its last pose.
    assert [left_edge(frame, 1) for frame in frames] == pytest.approx([4, 27, 50, 73], abs=1)


def test_a_loop_does_not_repeat_its_first_frame():
    frames, _ = frames_of(slider(), ".webp", fps=2)
    # The cart is 0, 0.75, 1.5 and 2.25 along, and the camera fits 3 × 22 / 23 + 1 units into 92 pixels.
    steps = np.diff([left_edge(frame, 1) for frame in frames])
    assert steps.tolist() == pytest.approx([0.75 * 92 / (3 * 22 / 23 + 1)] * 3, abs=1)


def test_speed_shortens_a_loop_and_time_shifts_it():
    loop = render(slider(speed=4), animated=True, fps=4, time=3.125, **FLAT)
    stills = [render(slider(), time=time, **FLAT).pixels for time in (0.5, 1.5)]
    assert loop.seconds == 0.5 and np.array_equal(loop.frames, stills)


def test_a_still_is_the_loop_s_frame_of_that_moment():
    frames, _ = frames_of(slider(), ".webp", fps=2)
    (still,), _ = frames_of(slider(), ".png", time=1.5)
    assert (still == frames[3] * (frames[3][..., 3:] > 0)).all()


def test_a_brief_leap_is_not_cut_off():
    leap = slider((0, (0, 2, 0)), (0.999, (0, 2, 0)), (1, (0, 9, 0)), (1.001, (0, 2, 0)), (2, (0, 2, 0)))
    (still,), _ = frames_of(leap, ".png", time=1)
    assert extent(still[..., 1])[1] == pytest.approx(4, abs=1)


def test_a_turn_to_the_right_brings_the_front_to_the_right():
    nose = slider((0, (0, 0, 5)), (1, (0, 0, 5)))
    (still,), _ = frames_of(nose, ".png", facing=60)
    assert left_edge(still, 1) > left_edge(still, 0) + 50


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_units_do_not_matter(scale):
    options = {"facing": 30, "pitch": 20, "shadow": True}
    scaled = slider()
    scaled.scale = scale
    (usual,), (other,) = (frames_of(instance, ".png", **options)[0] for instance in (slider(), scaled))
    assert np.abs(usual[..., 3].astype(int) - other[..., 3]).mean() < 0.1


def test_an_empty_picture_is_pointed_out(caplog):
    frames_of(slider(), ".png")
    assert "no face shows" not in caplog.text
    frames_of(slider(), ".png", facing=180, pitch=20, shadow=True)
    assert "no face shows" in caplog.text


def test_too_many_pixels_are_refused_before_any_is_drawn():
    with pytest.raises(SprueError, match=r"50 frames.*lower `size`"):
        frames_of(slider(), ".gif", size=4096)
