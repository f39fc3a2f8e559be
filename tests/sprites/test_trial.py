"""A sheet that cannot be drawn is refused before the work, and one that can is never refused."""

import pytest

from sprue.core import limits
from sprue.core.errors import LimitError
from tests.sprites.sheets import Sheet, draw, measure


def test_the_limit_on_pixels_lies_near_those_of_the_real_sheet(demo_root, tmp_path, monkeypatch):
    request = {"anims": ["Unarmed:Walk"], "fps": 6}
    sheet = Sheet(draw(demo_root / "hero.fo3d", tmp_path / "free", **request).sheets[0])
    pixels = sum(frame["frame"]["w"] * frame["frame"]["h"] for frame in sheet.frames)
    for most, job in ((pixels, None), (pixels - 1, draw), (pixels * 3 // 4, measure)):
        monkeypatch.setattr(limits, "SHEET_PIXELS", limits.Limit("pixels", most))
        if job is None:
            assert draw(demo_root / "hero.fo3d", tmp_path / "at the limit", **request).drawn == 1
            continue
        with pytest.raises(LimitError, match=r"do not fit in memory.*lower `fps`"):
            job(demo_root / "hero.fo3d", *[tmp_path / "past it"] * (job is draw), **request)


def test_frames_that_differ_only_in_their_place_fit_in_the_room_of_one(cube, tmp_path):
    """The cube of 40 pixels slides by 10 from frame to frame."""
    job = draw(cube, tmp_path / "out", directions=1, camera_angle=0, fps=4, max_size=40)
    sheet = Sheet(job.sheets[0])
    assert sheet.color.shape == (40, 40, 4) and "pages" not in sheet.about


@pytest.mark.parametrize(
    ("split", "sheet"), [(False, "cube.5-1.Unarmed_Walk"), (True, "cube.5-1.cube.Unarmed_Walk")]
)
def test_nothing_is_drawn_if_a_frame_of_a_later_sheet_does_not_fit(cube, tmp_path, split, sheet):
    cube.write_text(f"{cube.read_text()}Layer 5 Value 1 Attach cube.glb Link Cube Scale 9\n")
    with pytest.raises(LimitError, match=f"the frames of {sheet} do not fit.*raise `max_size`"):
        draw(cube, tmp_path / "out", directions=3, fps=3, max_size=200, layers={5: [0, 1]}, split=split)
    assert not (tmp_path / "out").exists()
