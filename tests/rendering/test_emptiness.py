"""The warning of an empty picture names its cause."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.assets import Material
from sprue.formats.gltf_writer import write_glb
from tests.cards import card, image
from tests.support import write_tree

CLEAR = image((0, 255, 0, 0))
PAINTED = Material("paint").with_texture("a.png")


@pytest.fixture
def card_with(tmp_path):
    """Makes the instance of a GLB card, with a material, a texture and vertex attributes."""

    def make(material, texture=None, **attributes):
        asset = sprue.read_asset(write_tree(tmp_path, card("a.png", "card")) / "card.obj")
        (drawable,) = asset.drawables
        arrays = {name: np.tile(np.float32(value), (4, 1)) for name, value in attributes.items()}
        vertices = drawable.vertices.replace(**arrays)
        drawables = (replace(drawable, materials=(material,), vertices=vertices),)
        data = write_glb(replace(asset, drawables=drawables, images={"a.png": texture or image()}))
        return sprue.open(write_tree(tmp_path, {"card.glb": data})).instance("card.glb")

    return make


def said(instance, **options):
    return " ".join(sprue.render(instance, 16, **options).warnings)


@pytest.mark.parametrize("facing", [0, 90, 180])
@pytest.mark.parametrize(
    ("material", "options", "cause"),
    [
        (Material("glass", (1, 1, 1, 0)), {}, "the material 'glass' has an opacity of 0"),
        (Material("leaf", (1, 1, 1, 0.25), "mask"), {}, "opacity of 0.25, under the cutoff of 0.5"),
        (PAINTED, {"colors": (1, 1, 1, 0)}, "the vertex colours"),
        (PAINTED, {"texture": CLEAR}, "the alpha of the texture 'card.glb#a.png'"),
        (PAINTED, {"positions": (0, 0, 0)}, "no face is large enough"),
    ],
)
def test_no_other_side_is_advised_where_none_would_help(card_with, material, options, cause, facing):
    warning = said(card_with(material, **options), facing=facing)
    assert cause in warning and "facing" not in warning


def test_a_texture_need_be_clear_only_where_it_is_mapped(card_with):
    pixels = np.full((8, 8, 4), 255, np.uint8)
    pixels[:4, :4] = 0
    assert "the alpha of the texture" in said(card_with(PAINTED, image(pixels), uvs=(0.25, 0.25)))


@pytest.mark.parametrize(("facing", "pitch"), [(180, 16), (90, 0), (0, 90)])
def test_another_side_is_advised_from_behind_and_edge_on(card_with, facing, pitch):
    assert "try another `facing` or `pitch`" in said(card_with(PAINTED), facing=facing, pitch=pitch)


def test_black_glass_is_not_nothing(card_with):
    assert not said(card_with(Material(color=(0, 0, 0, 0.5))))


def test_hidden_meshes_are_named_as_the_cause(tmp_path):
    asset = sprue.read_asset(write_tree(tmp_path, card("a.png", "card")) / "card.obj")
    hidden = replace(asset, visible={asset.drawables[0].joint: False}, images={"a.png": image()})
    library = sprue.open(write_tree(tmp_path, {"card.glb": write_glb(hidden)}))
    assert "everything is hidden" in said(library.instance("card.glb"))
