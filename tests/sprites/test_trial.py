"""A sheet that cannot fit is refused before the work, and one that can is never refused."""

import numpy as np
import pytest

from sprue.core.errors import LimitError
from sprue.rendering.sheets.atlas import Cel
from sprue.rendering.sheets.forecast import Forecast
from tests.sprites.sheets import Sheet, draw, measure


def judged(kinds, repeats, most, seed=0):
    """Return whether cels of 10 × 10 are said to fit, and how many of them it took to say so."""
    order = np.random.default_rng(seed).permutation(kinds * repeats) % kinds
    forecast = Forecast(len(order), most)
    for drawn, kind in enumerate(order, 1):
        forecast.add(Cel(0, 0, np.full((10, 10, 1), kind, np.uint32).view(np.uint8)))
        if forecast.overflows() or forecast.fits():
            return not forecast.overflows(), drawn
    raise AssertionError("there is no verdict on the whole sheet")


@pytest.mark.parametrize(("kinds", "repeats"), [(100, 1), (100, 2), (100, 5), (1, 556)])
def test_a_sheet_that_just_fits_is_not_refused(kinds, repeats):
    """Ten cels and nine gaps of 2 make 118 pixels, and 4 × 118² pixels make 556 cels."""
    assert all(judged(kinds, repeats, 118, seed)[0] for seed in range(20))


@pytest.mark.parametrize(("kinds", "repeats"), [(101, 1), (1, 557), (150, 2)])
def test_a_sheet_that_just_overflows_is_refused(kinds, repeats):
    assert not judged(kinds, repeats, 118)[0]


def test_a_clear_case_takes_few_cels():
    """The sheet holds 2,500."""
    (fits, few), (overflowing_fits, more) = judged(1000, 1, 598), judged(10_000, 1, 598)
    assert fits and few < 10 and not overflowing_fits and more < 250


def test_the_limit_lies_at_the_size_of_the_real_sheet(demo_root, tmp_path):
    request = {"anims": ["Unarmed:Walk"], "fps": 6}
    sheet = Sheet(draw(demo_root / "hero.fo3d", tmp_path, **request).sheets[0])
    measure(demo_root / "hero.fo3d", max_size=max(sheet.color.shape), **request)
    pixels = sum(frame["frame"]["w"] * frame["frame"]["h"] for frame in sheet.frames)
    with pytest.raises(LimitError, match="do not fit"):
        measure(demo_root / "hero.fo3d", max_size=int(pixels**0.5), **request)


def test_frames_that_differ_only_in_their_place_fit_in_the_room_of_one(cube, tmp_path):
    """The cube of 40 pixels slides by 10 from frame to frame."""
    job = draw(cube, tmp_path / "out", directions=1, camera_angle=0, fps=4, max_size=40)
    assert Sheet(job.sheets[0]).color.shape == (40, 40, 4)


@pytest.mark.parametrize(
    ("lines", "options", "sheet"),
    [
        ("Anim 1 4 ModelFile Walk AnimSpeed 1 4 0.01", {}, "cube.Unarmed_Limp"),
        (
            "Layer 5 Value 1 Attach cube.glb Link Cube Scale 9",
            {"layers": {5: [0, 1]}},
            "cube.5-1.Unarmed_Walk",
        ),
        (
            "Layer 5 Value 1 Attach cube.glb Link Cube Scale 9",
            {"layers": {5: [0, 1]}, "split": True},
            "cube.5-1.cube.Unarmed_Walk",
        ),
    ],
)
def test_nothing_is_drawn_if_a_later_sheet_does_not_fit(cube, tmp_path, lines, options, sheet):
    cube.write_text(f"{cube.read_text()}{lines}\n")
    with pytest.raises(LimitError, match=f"the frames of {sheet} do not fit"):
        draw(cube, tmp_path / "out", directions=3, fps=3, max_size=200, **options)
    assert not (tmp_path / "out").exists()
