import numpy as np
import pytest
from PIL import Image

from sprue.core.arrays import frozen
from sprue.kernels import raster_cels

INK = (10, 200, 90)
PACKED_INK = int.from_bytes(bytes([*INK, 255]), "little")


def speckles(seed, share=0.3):
    random = np.random.default_rng(seed)
    pixels = random.integers(1, 256, (13, 17, 4), np.uint8)
    return pixels * (random.random((13, 17, 1)) < share)


def words(pixels):
    return pixels.view(np.uint32)[..., 0]


@pytest.mark.parametrize("share", [0, 0.01, 0.03, 1])
def test_trimming_matches_pillow(share):
    pixels = speckles(1, share)
    left, top, right, bottom = Image.fromarray(pixels).getbbox() or (0, 0, 1, 1)
    *corner, cel = raster_cels.trim(words(pixels))
    assert corner == [top, left] and np.array_equal(cel, pixels[top:bottom, left:right])


def test_an_outline_matches_the_twin():
    pixels, numbers = speckles(2), np.arange(13 * 17).reshape(13, 17)
    steps = [(0, 0), *raster_cels.SIDES]
    alphas = np.array([np.pad(pixels[..., 3], 1)[1 + y :, 1 + x :][:13, :17] for y, x in steps], float)
    own, most = alphas[0, ..., None], alphas.max(0)[..., None]
    expected = np.dstack([(pixels[..., :3] * own + INK * (most - own)) / np.maximum(most, 1), most])
    sources = numbers + np.where(alphas[0], 0, (np.array(steps) @ (17, 1))[alphas.argmax(0)])
    normals, nearness = numbers.astype(np.uint32), numbers.astype(np.float32)
    raster_cels.outline(words(pixels), PACKED_INK, normals, nearness)
    np.testing.assert_allclose(pixels, expected, atol=0.51)
    assert (normals == sources).all() and (nearness == sources).all()


def test_an_underlay_matches_pillow():
    pixels, alphas = speckles(3, 0.6), speckles(4, 0.6)[..., 3]
    under = np.dstack([np.full((13, 17, 3), INK, np.uint8), alphas])
    expected = np.asarray(
        Image.alpha_composite(Image.fromarray(under), Image.fromarray(pixels)).convert("RGBa"), int
    )
    raster_cels.underlay(words(pixels), PACKED_INK, frozen(alphas, np.uint8))
    np.testing.assert_allclose(Image.fromarray(pixels).convert("RGBa"), expected, atol=1)


def test_the_swept_extent_matches_the_twin():
    points, centre = np.random.default_rng(0).normal(size=(99, 3)).astype(np.float32), np.float32([1, 2, 3])
    x, y, z = (points - centre).T
    radius, extent = np.hypot(x, z), np.float32([0, -np.inf, -np.inf, 0])
    raster_cels.swept_extent(frozen(points, np.float32), centre, 0.8, -0.6, extent)
    expected = radius, 0.6 * radius + 0.8 * y, 0.6 * radius - 0.8 * y, np.abs(y)
    np.testing.assert_allclose(extent, np.max(expected, 1), rtol=1e-6)
    raster_cels.swept_extent(frozen([[0, np.nan, 0]], np.float32), centre, 0.8, -0.6, extent)
    assert extent[0] == np.inf
