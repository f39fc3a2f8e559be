"""`Library.pack_textures`: the atlas on instances and crowds."""

import logging

import numpy as np
import pytest

import sprue
from sprue.core.errors import SprueError, UsageError
from sprue.formats.gltf_writer import write_glb
from sprue.outfit import packing
from tests.atlasing.cards import box, cards, paint, waves
from tests.cards import card, image
from tests.support import write_tree

DRESSED = {1: 1, 2: 1}
_HERO = """Model body.glb
Layer 1 Value 1 Attach coat.obj Link Cards MoveY 1.1 Tint 1 0.9 0.8
Layer 2 Value 1 Attach hat.obj Link Cards MoveY 2.2
Layer 2 Value 2 Attach tiles.glb Link Cards MoveY 2.2
Layer 2 Value 3 Attach hat.obj Link Cards MoveY 2.2 Texture 1 coat.png
"""


@pytest.fixture
def root(tmp_path):
    body = cards(paint(base_color="skin.png"), paint(color=(1, 0, 0, 1)), images={"skin.png": waves(64)})
    tiles = cards((paint("tiles", base_color="a.png"), box(0, 0, 40, 40)), images={"a.png": waves(16)})
    files = {"hero.fo3d": _HERO, "body.glb": write_glb(body), "tiles.glb": write_glb(tiles)}
    files |= {"coat.png": image(waves(32, 1)), "hat.png": image(waves(48, 2))}
    return write_tree(tmp_path / "kit", files | card("coat.png", "coat") | card("hat.png", "hat"))


def picture(subject):
    return sprue.render(subject, size=128, shadow=False).pixels.astype(int)


def packed(root, size=256):
    library = sprue.open(root)
    library.pack_textures(size)
    return library


def test_an_instance_becomes_one_batch_that_looks_the_same_and_none_undoes_that(root):
    library = sprue.open(root)
    hero = library.instance("hero.fo3d", DRESSED)
    before, textures = picture(hero), [batch.textures for batch in hero.batches]
    library.pack_textures(256)
    assert len(textures) == 3 and len(hero.batches) == 1 and np.abs(picture(hero) - before).max() <= 2
    assert len(hero.lod(0.5)) == 1
    library.pack_textures(None)
    assert [batch.textures for batch in hero.batches] == textures


def test_the_uvs_of_a_batch_point_into_the_page_that_the_library_gives(root):
    library = packed(root)
    (batch,) = library.instance("hero.fo3d", DRESSED).batches
    page, red = library.texture(batch.textures[0]), batch.ranges[1].vertices
    x, y = (batch.uvs[red] * page.shape[1::-1]).astype(int).T
    assert (page[y, x] == (255, 0, 0, 255)).all() and (batch.colors == 1).all() and not page.flags.writeable


def test_each_group_of_a_crowd_is_one_batch_and_its_frame_keeps_the_textures(root):
    library = sprue.open(root)
    crowd = library.crowd("hero.fo3d", 2, DRESSED)
    crowd.add(1, layers={1: 1})
    before, textures = picture(crowd), [draw.textures for draw in crowd.frame().draws]
    library.pack_textures(256)
    assert [len(group.batches) for group in crowd.groups] == [1, 1] and np.abs(
        picture(crowd) - before
    ).max() <= 2
    assert [draw.textures for draw in crowd.frame().draws] == textures


def test_exports_and_sprites_are_as_they_were(root, tmp_path):
    results = []
    for number, library in enumerate((sprue.open(root), packed(root))):
        hero, out = library.instance("hero.fo3d", DRESSED), tmp_path / f"out{number}"
        sprue.sprites(hero, out, directions=1, workers=1)
        results.append(
            (sprue.export(hero, out / "hero.glb").data, [p.read_bytes() for p in out.glob("*.png")])
        )
    assert results[0] == results[1] and results[0][1]


def test_what_stays_out_keeps_its_texture_and_is_logged_once(root, caplog):
    library = packed(root)
    with caplog.at_level(logging.WARNING, "sprue"):
        counts = [len(library.instance("hero.fo3d", layers).batches) for layers in ({2: 2}, {1: 1, 2: 2})]
    (record,) = caplog.records
    assert counts == [2, 2] and "repeat too often: tiles" in record.getMessage()
    assert library.instance("hero.fo3d", {2: 3}).batches[1].textures[:2] == ("hat.png", "coat.png")


def test_a_texture_in_the_hosts_own_atlas_stays_there(root):
    library = packed(root)
    library.set_atlas({"hat.png": ("mine", (0.5, 0.5, 0.5, 0.5))})
    _, hat = library.instance("hero.fo3d", DRESSED).batches
    assert hat.textures[0] == "mine" and hat.uvs.min() == 0.5


def test_an_atlas_is_cached_by_content(root, monkeypatch):
    def page():
        library = packed(root)
        return library.texture(library.instance("hero.fo3d", DRESSED).batches[0].textures[0])

    first = page()
    with monkeypatch.context() as patch:
        patch.setattr(packing, "pack_meshes", None)
        assert np.array_equal(page(), first)
    (root / "hat.png").write_bytes(image((1, 2, 3, 255)))
    assert (page() == (1, 2, 3, 255)).all(2).any()


def test_a_baked_tree_packs_the_same_pages(root, tmp_path):
    sprue.bake(root, tmp_path / "baked", workers=1)
    source, baked = (packed(folder).instance("hero.fo3d", DRESSED) for folder in (root, tmp_path / "baked"))
    assert len(baked.batches) == 1 and np.array_equal(picture(source), picture(baked))


def test_a_picture_is_still_not_saved_over_a_texture(root):
    with pytest.raises(SprueError, match="texture"):
        sprue.render(packed(root).instance("hero.fo3d", DRESSED), size=16).save(root / "hat.png")


def test_a_size_that_is_too_small_is_refused(root):
    with pytest.raises(UsageError, match="`size` must be at least 32"):
        packed(root, 8)
    with pytest.raises(UsageError, match="make it 64 or more"):
        len(packed(root, 32).instance("hero.fo3d", DRESSED).batches)
