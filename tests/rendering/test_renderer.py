from dataclasses import replace

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Material
from sprue.assets.transforms import rotation, scaling
from sprue.rendering.camera import Camera, Shadow
from sprue.rendering.cpu.mipmaps import mipmaps_of
from sprue.rendering.cpu.renderer import draw, ground_shadows, paint
from sprue.rendering.cpu.shadow_map import sunlit
from sprue.rendering.lights import DARKNESS
from tests.rendering.scenes import card, extent, quad, render
from tests.runtime import kit

CAMERA = Camera(40, 40, (20, 20), 10)
ABOVE = replace(CAMERA, view=rotation(0, 90), pitch=90)
RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)
ORIGIN = np.zeros(3)


def hue(pixel):
    return tuple(int(channel > 0) for channel in pixel[:3])


def test_a_card_covers_its_pixels_on_a_clear_background():
    pixels = draw([card(-1, 0, 0.5, 1.2)], CAMERA).pixels
    assert extent(pixels[..., 3]) == (10, 8, 25, 20)
    assert (pixels[8:20, 10:25, 3] == 255).all() and not pixels[:8].any()


def test_an_edge_is_partly_clear_and_keeps_its_colour():
    pixels = draw([card(-1, -1, 0.025, 1, colour=RED)], CAMERA, samples=4).pixels
    assert pixels[20, 20, 3] == 64 and (pixels[20, 20, :3] == pixels[20, 19, :3]).all()


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_card_wins_in_either_order(order):
    cards = [card(-1, -1, 1, 1, 0.5, colour=RED), card(0, -1, 2, 1, -0.25, colour=BLUE)][::order]
    pixels, depth = draw(cards, CAMERA, depth=True)
    assert hue(pixels[20, 25]) == (1, 0, 0) and hue(pixels[20, 35]) == (0, 0, 1)
    assert depth[20, [25, 35, 2]].tolist() == [-0.5, 0.25, np.inf]


def test_what_is_twice_as_near_is_twice_as_large():
    pixels, depth = draw([card(-0.5, -0.5, 0.5, 0.5, 2)], replace(CAMERA, distance=4), depth=True)
    assert extent(pixels[..., 3]) == (10, 10, 30, 30) and depth[20, 20] == pytest.approx(-2)


@pytest.mark.parametrize("cull", [True, False])
def test_backs_show_only_without_culling(cull):
    assert draw([card(1, -1, -1, 1, cull=cull)], CAMERA).pixels.any() != cull


def test_a_texture_is_upright():
    image = np.uint8(255 * np.array([[RED, GREEN], [BLUE, (1, 1, 1, 1)]])).repeat(8, 0).repeat(8, 1)
    pixels = draw([card(-2, -2, 2, 2, texture=mipmaps_of(image))], CAMERA).pixels
    corners = [hue(pixels[row, column]) for row in (10, 30) for column in (10, 30)]
    assert corners == [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)]


def test_a_fine_pattern_far_away_becomes_its_mean():
    image = np.full((256, 256, 4), 255, np.uint8)
    image[::2, :, :3] = 0
    striped = draw([card(-1, -1, 1, 1, texture=mipmaps_of(image))], CAMERA).pixels
    grey = draw([card(-1, -1, 1, 1, colour=(0.5, 0.5, 0.5, 1))], CAMERA).pixels
    np.testing.assert_allclose(striped, grey, atol=1.5)


@pytest.mark.parametrize("order", [1, -1])
def test_translucent_cards_are_laid_from_the_back(order):
    glass = {"cutoff": 255, "blend": True}
    cards = [
        card(-1, -1, 1, 1, z, colour=colour, **glass)
        for z, colour in enumerate([(0, 0, 1, 0.5), (1, 0, 0, 0.5)])
    ]
    white = draw([card(-1, -1, 1, 1)], CAMERA).pixels[20, 20]
    pixel = draw(cards[::order], CAMERA).pixels[20, 20]
    np.testing.assert_allclose(pixel, white * np.array([2 / 3, 0, 1 / 3, 3 / 4]), atol=2)


@pytest.mark.parametrize(("alpha", "expected"), [("opaque", 255), ("mask", 0), ("blend", 102)])
def test_a_material_says_what_alpha_means(alpha, expected):
    prop = kit.prop(materials=(Material(color=(1, 1, 1, 0.4), alpha=alpha),))
    instance = kit.Kit({"prop.glb": prop}).instance(path="prop.glb")
    assert render([instance], CAMERA).pixels[18, 21, 3] == pytest.approx(expected, abs=1)


def test_a_mirrored_instance_does_not_turn_inside_out():
    instance = kit.Kit({"prop.glb": kit.prop()}).instance(path="prop.glb")
    plain = render([instance], CAMERA).pixels
    instance.placement = scaling(-1, 1, 1)
    assert render([instance], CAMERA).pixels[18, 18].tolist() == plain[18, 21].tolist() != [0] * 4


def roof(height, **options):
    """A unit square that faces up, with x from -1 to 0 and z from 0 to 1."""
    return quad((-1, height, 1), (1, 0, 0), (0, 0, -1), **options)


@pytest.mark.parametrize(("reach", "alpha"), [(np.inf, 102), (8, 76)])
def test_a_shadow_falls_away_from_the_light_and_fades_with_height(reach, alpha):
    camera = replace(ABOVE, shadows=(Shadow(right=0.5, away=0.25, opacity=0.4, reach=reach),))
    pixels = paint([], camera, DARKNESS, 2).pixels(ground_shadows([roof(2, origin=ORIGIN)], camera, 2))
    assert extent(pixels[..., 3]) == (20, 15, 30, 25)
    np.testing.assert_allclose(pixels[20, 25], (0, 0, 0, alpha), atol=1)


def test_an_instance_can_go_without_its_shadow():
    instance = kit.Kit({"prop.glb": kit.prop()}).instance(path="prop.glb")
    camera = replace(ABOVE, shadows=(Shadow(0, 1, 0.5),))
    assert render([instance], camera).pixels.any()
    instance.shadow = False
    assert not render([instance], camera).pixels.any()


def test_a_roof_shades_the_floor_only_where_the_key_light_is_blocked():
    grey = 0.6, 0.6, 0.6, 1
    meshes = [quad((-2, 0, 2), (4, 0, 0), (0, 0, -4), colour=grey), roof(1.44, colour=grey)]
    plain, shaded = draw(meshes, ABOVE).pixels, sunlit(meshes, ABOVE, 2)
    # Light that comes from (-0.55, 0.72, 0.62) moves a point 1.44 high by 1.1 right and 1.24 away.
    np.testing.assert_allclose(extent(shaded[..., 0] < 0.85 * plain[..., 0]), (21, 7.6, 31, 17.6), atol=1)
    assert (shaded[20:] == plain[20:]).all() and (shaded[..., 3] == plain[..., 3]).all()


@pytest.mark.parametrize("distance", [np.inf, 6])
def test_a_flat_face_does_not_shade_itself(distance):
    camera = Camera(200, 200, (100, 100), 50, distance=distance)
    meshes = [card(-1, -1, 1, 1)]
    np.testing.assert_allclose(sunlit(meshes, camera, 2), draw(meshes, camera).pixels, atol=1)


@pytest.mark.parametrize(("side", "samples"), [(0, 2), (5000, 2), (10, 0), (10, 17), (4096, 4)])
def test_impossible_canvases_are_refused(side, samples):
    with pytest.raises(SprueError):
        draw([], Camera(side, side, (0, 0), 1), samples=samples)
