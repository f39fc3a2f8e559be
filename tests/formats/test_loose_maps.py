"""Packing separate opacity, metal and roughness maps into glTF's."""

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Material, TextureRef
from sprue.assets.material import Placement, Sampler
from sprue.formats.images import decode_image
from sprue.formats.loose_maps import MapPacker
from tests.cards import image

FILES = {
    "color.png": image((10, 20, 30, 128)),
    "clear.png": image((10, 20, 30, 0)),
    "grey.png": image((51, 51, 51, 255), size=(8, 2)),
    "light.png": image((204, 204, 204, 255)),
    "cutout.png": image((255, 255, 255, 102)),
    "halves.png": image(np.array([[[0, 0, 0, 255]], [[255] * 4]], np.uint8)),
    "broken.png": b"\x89PNG" + bytes(300),
}


def material_with(**keys):
    return Material(maps=tuple(sorted((name, TextureRef(key)) for name, key in keys.items())))


def packed_pixels(name, **keys):
    packer = MapPacker(FILES.__getitem__)
    ((own, ref),) = packer.packed(material_with(**keys)).maps
    assert own == name
    return decode_image(packer.image(ref.key), ref.key)


@pytest.mark.parametrize(
    ("name", "keys", "pixel"),
    [
        ("base_color", {"opacity": "grey.png"}, (255, 255, 255, 51)),
        ("base_color", {"opacity": "cutout.png"}, (255, 255, 255, 102)),
        ("base_color", {"base_color": "color.png", "opacity": "grey.png"}, (10, 20, 30, 26)),
        ("base_color", {"base_color": "clear.png", "opacity": "grey.png"}, (10, 20, 30, 0)),
        ("metallic_roughness", {"roughness": "grey.png"}, (255, 51, 255, 255)),
        ("metallic_roughness", {"metallic": "grey.png"}, (255, 255, 51, 255)),
        ("metallic_roughness", {"roughness": "grey.png", "metallic": "light.png"}, (255, 51, 204, 255)),
    ],
)
def test_each_loose_map_multiplies_its_channel(name, keys, pixel):
    assert (packed_pixels(name, **keys) == pixel).all()


def test_images_of_different_sizes_meet_at_the_greatest_and_keep_their_way_up():
    assert packed_pixels("base_color", base_color="color.png", opacity="grey.png").shape == (4, 8, 4)
    alphas = packed_pixels("base_color", base_color="light.png", opacity="halves.png")[..., 3]
    assert (alphas[0] == 0).all() and (alphas[-1] == 255).all()


def test_a_material_without_loose_maps_is_unchanged_and_reads_no_file():
    material = material_with(base_color="absent.png", normal="absent.png")
    assert MapPacker(FILES.__getitem__).packed(material) == material


def test_a_packed_map_lies_where_its_first_source_does():
    color = TextureRef("color.png", Placement(1, scale=(2, 2)), Sampler("clamp"))
    material = material_with(opacity="grey.png").with_map("base_color", color)
    packed = MapPacker(FILES.__getitem__).packed(material).map("base_color")
    assert (packed.placement, packed.sampler) == (color.placement, color.sampler)


def test_each_combination_is_made_once_and_has_a_key_of_its_own():
    asked = []
    packer = MapPacker(lambda key: asked.append(key) or FILES[key])
    keys = [
        packer.packed(material_with(base_color="color.png", opacity=opacity)).texture
        for opacity in ("grey.png", "light.png", "grey.png")
    ]
    assert keys[0] == keys[2] != keys[1] and len(asked) == 4
    assert packer.image("grey.png") == FILES["grey.png"]


def test_an_image_that_cannot_be_read_is_named():
    with pytest.raises(SprueError, match=r"broken\.png"):
        packed_pixels("base_color", base_color="color.png", opacity="broken.png")
