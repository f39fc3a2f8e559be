"""Which materials are lit in which way, their tints, and the maps that a picture leaves out."""

import numpy as np
import pytest

import sprue
from sprue.api.check import check
from sprue.api.export import encode
from sprue.assets import Placement, Sampler, TextureRef
from sprue.assets.material import BASE_COLOR, EMISSIVE, METALLIC_ROUGHNESS, NORMAL, OCCLUSION
from sprue.scene import capture
from tests.cards import image
from tests.exporting.reading import read_back
from tests.sprites.sheets import Sheet
from tests.support import write_tree
from tests.workbench.squares import UVS, glb, linking, material, square

HEAD_ON = {"size": 32, "facing": 0, "pitch": 0, "shadow": False}
IMAGES = {"skin.png": image((200, 120, 40, 255)), "flat.png": image((128, 128, 255, 255))}
SKIN = {BASE_COLOR: "skin.png"}
SECONDARY = NORMAL, OCCLUSION, METALLIC_ROUGHNESS, EMISSIVE


def opened(folder, *looks):
    squares = (square(look, (n, 0, 0)) for n, look in enumerate(looks))
    return sprue.open(write_tree(folder, {"a.glb": glb(*squares, images=IMAGES)})).instance("a.glb")


def middle(subject):
    return sprue.render(subject, **HEAD_ON).pixels[16, 16, :3].astype(int)


def linear(levels):
    values = np.divide(levels, 255)
    return np.where(values > 0.04045, ((values + 0.055) / 1.055) ** 2.4, values / 12.92)


@pytest.mark.parametrize(
    ("look", "shading"),
    [
        (material(maps=SKIN), "plain"),
        (material(maps=SKIN, metallic=1.0), "plain"),  # glTF's defaults
        (material(maps=SKIN, roughness=0.1), "plain"),
        (material(roughness=0.5), "plain"),
        (material(roughness=0.2), "pbr"),
        (material(metallic=1.0, roughness=0.6), "pbr"),
        (material(emissive=(0.0, 0.1, 0.0)), "pbr"),
        *((material(maps={name: "flat.png"}), "pbr") for name in (NORMAL, OCCLUSION, METALLIC_ROUGHNESS)),
        (material(unlit=True, roughness=0.1), "unlit"),
    ],
)
def test_only_a_material_that_is_more_than_colour_is_lit_in_linear_light(tmp_path, look, shading):
    (item,) = capture(opened(tmp_path, look)).items
    assert [each.shading for each in item.materials] == [shading]


def test_one_file_is_lit_in_one_way(tmp_path):
    scene = capture(opened(tmp_path, material(maps=SKIN), material(metallic=0.5)))
    assert [each.shading for item in scene.items for each in item.materials] == ["pbr", "pbr"]


def test_a_plain_colour_map_is_multiplied_by_the_light_as_it_is_stored(tmp_path):
    light = middle(opened(tmp_path / "grey", material(color=(0.5, 0.5, 0.5, 1.0)))) / 127.5
    assert middle(opened(tmp_path, material(maps=SKIN))) == pytest.approx(light * (200, 120, 40), abs=2)


def test_an_unlit_colour_shows_as_it_is(tmp_path):
    assert middle(opened(tmp_path, material(maps=SKIN, unlit=True))).tolist() == [200, 120, 40]


def test_emission_adds_in_linear_light(tmp_path):
    dark = material(color=(0.3, 0.3, 0.3, 1.0), maps={NORMAL: "flat.png"})
    glowing = material(color=dark.color, maps=dark.maps, emissive=(0.1, 0.0, 0.05), emissive_strength=4.0)
    gained = linear(middle(opened(tmp_path, glowing))) - linear(middle(opened(tmp_path / "dark", dark)))
    assert gained == pytest.approx([0.4, 0, 0.2], abs=0.01)


@pytest.mark.parametrize("factors", [{}, {"unlit": True}, {"metallic": 0.6, "roughness": 0.4}])
def test_a_tint_looks_as_that_colour_in_the_file_does(tmp_path, factors):
    hero = opened(tmp_path, material(maps=SKIN, color=(1.0, 0.8, 1.0, 1.0), **factors))
    before = middle(hero)
    hero.set_tint((0.5, 0.5, 1))
    dyed = opened(tmp_path / "dyed", material(maps=SKIN, color=(0.5, 0.4, 1.0, 1.0), **factors))
    assert middle(hero) == pytest.approx(middle(dyed), abs=1) and before[0] - middle(hero)[0] > 40


def test_each_member_of_a_crowd_is_drawn_in_its_own_tint(tmp_path):
    opened(tmp_path, material(unlit=True))
    crowd = sprue.open(tmp_path).crowd("a.glb", 3)
    crowd.place([(0, 0, 0), (1, 0, 0), (2, 0, 0)])
    crowd.set_tint(np.eye(3))
    row = sprue.render(crowd, **HEAD_ON).pixels[16, :, :3]
    assert row[[7, 16, 25]].tolist() == (np.eye(3) * 255).tolist()


def test_sprites_are_lit_and_tinted_as_the_same_model_with_that_colour_is(tmp_path):
    def sheet(hero, name):
        (path,) = sprue.sprites(hero, tmp_path / name, directions=1, workers=1).sheets
        return Sheet(path).color.astype(int)

    glow = {"emissive": (0.0, 0.0, 1.0), "double_sided": True}
    hero = opened(tmp_path / "white", material(**glow))
    hero.set_tint((1, 0, 0))
    tinted, red = (
        sheet(hero, "a"),
        sheet(opened(tmp_path / "red", material(color=(1.0, 0, 0, 1), **glow)), "b"),
    )
    solid = tinted[tinted[..., 3] == 255]
    assert (
        np.abs(tinted - red).max() <= 1 and (solid[:, 2] == 255).all() and (solid[:, 0] > solid[:, 1]).all()
    )


@pytest.mark.parametrize("name", SECONDARY)
@pytest.mark.parametrize("file", [None, IMAGES["flat.png"][:40]], ids=["missing", "damaged"])
def test_a_secondary_map_that_cannot_be_read_is_a_warning_and_the_rest_works(tmp_path, caplog, name, file):
    glow = {"emissive": (1.0, 1.0, 1.0)} if name == EMISSIVE else {}
    files = {"a.glb": linking(square(material(maps=SKIN | {name: "gone.png"}, **glow)))}
    files |= {"a.fo3d": "Model a.glb", "skin.png": IMAGES["skin.png"]} | ({"gone.png": file} if file else {})
    report = check(write_tree(tmp_path, files))
    assert not report.errors and ["gone.png" in str(each) for each in report.diagnostics] == [True]

    hero = sprue.open(tmp_path).instance("a.fo3d")
    red, green, blue = middle(hero)
    assert red > green > blue and "gone.png" in caplog.text
    export = encode(hero)
    (kept,) = read_back(export.data).drawables[0].materials
    assert [*dict(kept.maps)] == [BASE_COLOR] and not any(kept.emissive)
    assert ["gone.png" in str(each) for each in export.diagnostics] == [True]


def test_sprites_warn_of_a_damaged_map_and_of_an_extension_that_is_not_drawn(tmp_path):
    look = material(maps={NORMAL: "bad.png"}, extensions=(("KHR_materials_sheen", "{}"),))
    root = write_tree(tmp_path / "kit", {"a.glb": linking(square(look)), "bad.png": IMAGES["flat.png"][:40]})
    report = sprue.sprites(sprue.open(root).instance("a.glb"), tmp_path / "out", directions=2, workers=1)
    assert sum("bad.png" in each for each in report.warnings) == 1
    assert sum("KHR_materials_sheen" in each for each in report.warnings) == 1


def test_a_batch_gives_a_host_each_map_with_its_coordinates(tmp_path):
    ref = TextureRef("flat.png", Placement(1, (0.5, 0.0), 0.0, (2.0, 2.0)), Sampler("clamp", "mirror"))
    mesh = square(material(maps=SKIN | {OCCLUSION: ref}), uvs1=UVS / 4)
    library = sprue.open(write_tree(tmp_path, {"a.glb": glb(mesh, images=IMAGES)}))
    for (batch,) in library.instance("a.glb").batches, library.crowd("a.glb", 2).groups[0].batches:
        occlusion = batch.ranges[0].material.map("occlusion")
        assert library.texture(occlusion.key)[0, 0].tolist() == [128, 128, 255, 255]
        assert occlusion.sampler == ref.sampler
        assert (batch.map_uvs("occlusion") == batch.uvs / 2 + (0.5, 0)).all()
        with pytest.raises(sprue.SprueError, match="'occlusion'"):
            batch.map_uvs("oclusion")
