"""The colours that a given palette lends to each swatch."""

import numpy as np

from sprue.kernels.raster_ramps import BASE
from sprue.rendering.sheets.oklab import to_oklab
from sprue.rendering.sheets.ramps import choose_inks

PICO_8 = (
    "000000 1d2b53 7e2553 008751 ab5236 5f574f c2c3c7 fff1e8 "
    "ff004d ffa300 ffec27 00e436 29adff 83769c ff77a8 ffccaa"
)
GAME_BOY = "081820 346856 88c070 e0f8d0"


def rgbs(text):
    return [tuple(bytes.fromhex(word)) for word in text.split()]


def ramps(swatches, palette, unlit=False):
    """The ramp of each swatch, from the darkest swatch."""
    return choose_inks(np.array(rgbs(swatches), np.uint8), rgbs(palette), None, unlit=unlit).ramps


def test_dull_green_and_brown_do_not_both_become_grey():
    green, brown = (ramp[BASE] for ramp in ramps("3c5a22 75502f", PICO_8))
    assert green != brown and np.argmax(green) == 1 and np.argmax(brown) == 0


def test_a_palette_of_one_hue_is_matched_by_lightness():
    """Navy, dark red, orange and cream are about as light as the four greens."""
    assert [ramp[BASE] for ramp in ramps("101030 903030 f09040 fff0e0", GAME_BOY)] == rgbs(GAME_BOY)


def test_colours_that_the_palette_has_are_kept_when_unlit():
    kept = ramps(some := "1d2b53 ab5236 008751 29adff ffec27", PICO_8, unlit=True)
    assert {*kept} == {(colour,) * 4 for colour in rgbs(some)}


def test_no_step_is_darker_than_the_one_before():
    swatches = np.random.default_rng(0).bytes(54).hex(" ", 3)
    for palette in (PICO_8, GAME_BOY, "808080"):
        assert (np.diff(to_oklab(ramps(swatches, palette))[..., 0]) >= 0).all()
