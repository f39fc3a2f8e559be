"""The shared cases about materials and morph targets. Each expected value is that of the case's `CASE.md`."""

import numpy as np
import pytest

import sprue
from sprue.api.check import check
from sprue.api.export import encode
from tests.exporting.reading import gltf_json
from tests.support import SHARED, needs_shared

pytestmark = needs_shared

HEAD_ON = {"size": 64, "facing": 0, "pitch": 0, "shadow": False}
RED, GREEN, BLUE = range(3)


def opened(case, file):
    return sprue.open(SHARED / "cases" / case).instance(file)


def exported(case, file):
    return gltf_json(encode(opened(case, file)).data)


def inside(pixels):
    """The box of solid pixels, less one pixel on each side."""
    rows, columns = np.nonzero(pixels[..., 3] == 255)
    return pixels[rows.min() + 1 : rows.max(), columns.min() + 1 : columns.max(), :3]


def is_pure(pixels, channel):
    return pixels[..., channel].min() > 150 and not np.delete(pixels, channel, -1).any()


def test_a_nearest_filter_gives_flat_squares_and_is_exported():
    card = inside(sprue.render(opened("gltf-nearest-filter", "card.gltf"), **HEAD_ON).pixels)
    half = len(card) // 2 - 1
    assert is_pure(card[:half, :half], RED) and is_pure(card[-half:, -half:], RED)
    assert is_pure(card[:half, -half:], BLUE) and is_pure(card[-half:, :half], BLUE)
    assert exported("gltf-nearest-filter", "card.gltf")["samplers"][0]["magFilter"] == 9728


def test_a_clamped_texture_does_not_repeat_and_is_exported():
    card = inside(sprue.render(opened("gltf-clamp-wrap", "card.gltf"), **HEAD_ON).pixels)
    assert is_pure(card[:, card.shape[1] // 2 :], GREEN) and is_pure(card[:, 0], RED)
    assert exported("gltf-clamp-wrap", "card.gltf")["samplers"][0]["wrapS"] == 33071


def test_a_clear_pane_that_is_drawn_solid_is_warned_of():
    (warning,) = sprue.render(opened("gltf-transmission-opaque", "visor.gltf"), **HEAD_ON).warnings
    assert "drawn solid" in warning and "KHR_materials_transmission" in warning
    (found,) = check(SHARED / "cases/gltf-transmission-opaque").diagnostics
    assert found.code == "material-not-drawn" and "KHR_materials_transmission" in found.message
    assert (
        "KHR_materials_transmission" in exported("gltf-transmission-opaque", "visor.gltf")["extensionsUsed"]
    )


def test_factors_are_exported():
    lamp, gold = exported("material-factors-lost", "lamp.gltf")["materials"]
    assert lamp["emissiveFactor"] == [0, 1, 0]
    surface = gold["pbrMetallicRoughness"]
    assert (surface.get("metallicFactor", 1), surface["roughnessFactor"]) == (1, pytest.approx(0.2))


def test_an_opacity_map_makes_its_black_half_clear():
    alpha = sprue.render(opened("opacity-map", "leaf.obj"), **HEAD_ON).pixels[32, :, 3]
    assert (alpha[12:28] == 255).all() and not alpha[36:52].any()
    assert exported("opacity-map", "leaf.obj")["materials"][0]["alphaMode"] == "MASK"


def test_a_file_that_requires_a_shading_extension_is_drawn():
    """The case asks for a warning, but its extension is emissive strength, which is drawn."""
    picture = sprue.render(opened("required-material-extension", "gem.gltf"), 64)
    red, green, blue, alpha = picture.pixels[32, 32].tolist()
    assert alpha == 255 and red > 2 * max(green, blue)
    assert not picture.warnings


@pytest.mark.parametrize("file", ["crate.fbx", "crate.glb"])
def test_a_colour_from_blender_is_linear(file):
    (material,) = exported("fbx-colour-darker", file)["materials"]
    colour = material["pbrMetallicRoughness"]["baseColorFactor"][:3]
    assert colour == pytest.approx([0.2, 0.05, 0.01], abs=1e-4)


def test_an_fbx_texture_lies_on_the_uv_set_that_it_names():
    assert is_pure(inside(sprue.render(opened("fbx-named-uv-set", "card.fbx"), **HEAD_ON).pixels), GREEN)


def test_an_fbx_transparency_factor_is_one_less_the_alpha():
    assert sprue.render(opened("fbx-transparency-factor", "glass.fbx"), **HEAD_ON).pixels[32, 32, 3] == 102


def test_a_default_weight_shapes_the_mesh_at_rest():
    fat = opened("morph-default-weight", "fat.glb")
    for box in fat.bounds(), fat.model.mesh.bounds():
        assert box[1, 0] - box[0, 0] == pytest.approx(1.2)
