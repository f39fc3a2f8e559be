"""Tints, morph targets and maps, none of which the engine has."""

import numpy as np
import pytest

import sprue
from sprue.assets.material import BASE_COLOR, NORMAL
from sprue.formats.gltf_writer import write_glb
from tests.cards import card, image
from tests.migrate.kit import Migration
from tests.runtime.faces import Y, Z, garment, head, target
from tests.runtime.kit import close
from tests.workbench.squares import glb, material, square

HEAD_ON = {"size": 48, "facing": 0, "pitch": 0, "shadow": False}
SKIN = {"skin.png": image((200, 120, 40, 255))}
FACE = {
    "head.glb": write_glb(head()),
    "mask.glb": write_glb(garment(target("Smile", 0, 2 * Z, 0.5), target("Flap", 2, Y))),
}


def migrated(folder, files):
    return Migration(folder, files, stock={}, dialect="standard", alike=[])


def assert_looks_the_same(migration, layers=None):
    """A colour goes into a texture in linear light, and plain shading multiplies sRGB, so darks differ."""
    old, new = (
        sprue.render(library.instance("a.fo3d", layers), **HEAD_ON).pixels.astype(int)
        for library in (migration.old, migration.new)
    )
    assert old[..., 3].any() and np.abs(old - new).max() <= 8


def corners(library, layers=None):
    batches = library.instance("a.fo3d", layers).batches
    return np.unique(np.concatenate([batch.positions for batch in batches]).round(4), axis=0)


@pytest.mark.parametrize("maps", [{}, {BASE_COLOR: "skin.png"}], ids=["bare", "textured"])
@pytest.mark.parametrize("layers", [{}, {1: 1}, {1: 2}, {2: 1}], ids=str)
def test_a_tint_becomes_a_texture(tmp_path, maps, layers):
    text = """Model body.glb Tint 1 0.5 1
        Layer 1 Value 1 Root Tint 0.5 1 1
                Value 2 Root Texture 0 blue.png
        Layer 2 Value 1 Attach body.glb Link Body MoveX 1 Tint 0 1 0.5"""
    body = glb(square(material(maps=maps, color=(1.0, 1.0, 0.8, 1.0))), images=SKIN if maps else {})
    migration = migrated(tmp_path, {"a.fo3d": text, "body.glb": body, "blue.png": image((40, 200, 250, 255))})
    assert_looks_the_same(migration, layers)
    assert not migration.said("loss")


def test_two_tints_that_could_both_be_active_are_a_loss(tmp_path):
    text = "Model body.glb\nLayer 1 Value 1 Root Tint 0.5 1 1\nLayer 2 Value 1 Root Tint 1 0.5 1"
    migration = migrated(tmp_path, {"a.fo3d": text, "body.glb": glb(square(material()))})
    assert "a.fo3d:2: 'Body' loses this while the link at a.fo3d:3" in migration.said("loss")


def test_an_opacity_map_becomes_the_alpha_of_the_colour_map(tmp_path):
    halves = np.full((8, 8, 4), 255, np.uint8)
    halves[:, 4:, :3] = 0
    files = card("skin.png\nmap_d mask.png", "leaf") | SKIN | {"mask.png": image(halves)}
    migration = migrated(tmp_path, files | {"a.fo3d": "Model leaf.obj"})
    assert_looks_the_same(migration)
    assert "the opacity map is now the alpha of the colour map" in migration.said("change")


def test_other_maps_are_a_loss(tmp_path):
    look = material(maps={BASE_COLOR: "skin.png", NORMAL: "bumps.png"})
    body = glb(square(look), images=SKIN | {"bumps.png": image((128, 128, 255, 255))})
    migration = migrated(tmp_path, {"a.fo3d": "Model body.glb", "body.glb": body})
    assert "the engine draws only colour maps, and not these: normal" in migration.said("loss")
    assert migration.files("*.png") == ["body_glb_skin.png"]


@pytest.mark.parametrize("layers", [{}, {1: 1}, {1: 2}, {1: 3}], ids=str)
def test_morph_weights_are_worked_into_the_vertices(tmp_path, layers):
    text = """Model head.glb Morph Smile 0.25
        Layer 1 Value 1 Attach mask.glb
                Value 2 Attach mask.glb Morph Flap 2
                Value 3 Attach mask.fo3d Morph Smile 1"""
    migration = migrated(tmp_path, FACE | {"a.fo3d": text, "mask.fo3d": "Model mask.glb Morph Flap -3"})
    close(corners(migration.new, layers), corners(migration.old, layers))
    assert not migration.new.instance("a.fo3d", layers).morph_names
    assert "can no longer change" in migration.said("loss") and "Grin" in migration.said("loss")


def test_a_morph_on_a_root_link_is_reported(tmp_path):
    migration = migrated(tmp_path, FACE | {"a.fo3d": "Model head.glb\nLayer 1 Value 1 Root Morph Smile 1"})
    assert "the engine cannot change 'Smile' of a model that is there already" in migration.report
