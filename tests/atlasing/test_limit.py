"""Textures are shrunk by what their numbers mean."""

import numpy as np
import pytest

from sprue.assets import Sampler
from sprue.atlasing import limit_textures, texture_bytes
from sprue.core.errors import SprueError
from tests.atlasing.cards import cards, decoded, noise, paint, sizes, waves
from tests.cards import image


def checks(one, other):
    return np.where(np.indices((16, 16)).sum(0)[..., None] % 2, one, other).astype("u1")


def halved(material, pixels):
    return decoded(
        limit_textures(cards(material, images={"a.png": pixels}), len(pixels) // 2).images["a.png"]
    )


BLACK_AND_WHITE = checks((0, 0, 0, 255), (255, 255, 255, 255))
RED_AND_CLEAR = checks((255, 0, 0, 255), (0, 255, 0, 0))
SHEEN = "extensions/KHR_materials_sheen/sheen"


@pytest.mark.parametrize(
    ("material", "pixels", "expected"),
    [
        (paint(base_color="a.png"), BLACK_AND_WHITE, (188, 188, 188, 255)),  # half the light, in sRGB
        (paint().with_texture("a.png", "emissive"), BLACK_AND_WHITE, (188, 188, 188, 255)),
        (paint().with_texture("a.png", f"{SHEEN}ColorTexture"), BLACK_AND_WHITE, (188, 188, 188, 255)),
        (paint().with_texture("a.png", f"{SHEEN}RoughnessTexture"), BLACK_AND_WHITE, (128, 128, 128, 255)),
        (paint(occlusion="a.png"), BLACK_AND_WHITE, (128, 128, 128, 255)),
        (paint(base_color="a.png", alpha="blend"), RED_AND_CLEAR, (255, 0, 0, 128)),
        (paint(base_color="a.png"), RED_AND_CLEAR, (188, 188, 0, 128)),
        # (0.6, 0, 0.8) and (0, 0.6, 0.8) have the mean direction (0.331, 0.331, 0.883).
        (paint(normal="a.png"), checks((204, 128, 230, 255), (128, 204, 230, 255)), (170, 170, 240, 255)),
    ],
)
def test_two_texels_mix_as_their_map_asks(material, pixels, expected):
    assert (halved(material, pixels) == expected).all()


def test_an_unfiltered_texture_gets_no_new_colour():
    pixels = noise(16)
    result = halved(paint(base_color="a.png", sampler=Sampler(mag_filter="nearest")), pixels)
    assert {*map(bytes, result.reshape(-1, 4))} <= {*map(bytes, pixels.reshape(-1, 4))}


def test_a_cut_out_keeps_its_coverage():
    pixels = np.where(noise(256)[..., :1] < 64, (0, 255, 0, 255), 0).astype("u1")
    after = limit_textures(cards(paint(base_color="a.png", alpha="mask"), images={"a.png": pixels}), 24)
    assert abs((decoded(after.images["a.png"])[..., 3] >= 128).mean() - 0.25) < 0.03


def test_proportions_and_formats_are_kept_and_small_images_keep_their_bytes():
    images = {
        "wide": noise(200, height=50),
        "photo": image(waves(128), "JPEG"),
        "small": noise(64),
        "line": noise(300, height=1),
    }
    before = cards(*(paint(base_color=key) for key in images), images=images)
    after = limit_textures(before, 64)
    assert sizes(after) == [(64, 16), (64, 64), (64, 64), (64, 1)] and limit_textures(before, 300) is before
    assert after.images["small"] is before.images["small"] and after.images["photo"].startswith(b"\xff\xd8")
    assert np.abs(decoded(after.images["photo"]) - waves(64).astype(int)).mean() < 2


def test_an_image_that_is_both_colour_and_data_is_shrunk_for_each():
    after = limit_textures(
        cards(paint(base_color="a.png", occlusion="a.png"), images={"a.png": BLACK_AND_WHITE}), 8
    )
    shown = {
        name: decoded(after.images[ref.key])[0, 0, 0] for name, ref in after.drawables[0].materials[0].maps
    }
    assert shown == {"base_color": 188, "occlusion": 128}


def test_bad_input_is_named():
    damaged = cards(paint(base_color="a.png"), images={"a.png": image(noise(64))[:-4000]})
    with pytest.raises(SprueError, match=r"a\.png is damaged"):
        limit_textures(damaged, 8)
    with pytest.raises(SprueError, match="a whole number from 1 to 16,384, not 0"):
        limit_textures(damaged, 0)


def test_memory_is_four_bytes_for_each_texel_of_each_mipmap_and_needs_only_headers():
    images = {"a.png": image(noise(64))[:-4000], "b.png": noise(5, height=2)}
    square, oblong = (4**7 - 1) // 3, 5 * 2 + 2 * 1 + 1
    assert texture_bytes(cards(paint(), images=images)) == 4 * (square + oblong)
