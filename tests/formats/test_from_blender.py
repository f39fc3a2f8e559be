"""What Blender exports as FBX and OBJ, against its own scene and its own GLB."""

import numpy as np
import pytest

from sprue import read_asset
from sprue.assets.color import to_linear
from tests.cards import image
from tests.formats.reading import close, map_keys, notes
from tests.peers import in_blender

MAPS = {
    "base_color": "color.png",
    "emissive": "glow.png",
    "metallic": "metal.png",
    "normal": "dents.png",
    "opacity": "mask.png",
    "roughness": "rough.png",
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The folder of `blender_surfaces.py`'s files, and its ball at some times."""
    folder = tmp_path_factory.mktemp("blender")
    for shade, name in enumerate(MAPS.values()):
        (folder / name).write_bytes(image((shade, shade, shade, 255)))
    return folder, in_blender("blender_surfaces.py", {"folder": str(folder)})


def cards(path):
    asset = read_asset(path)
    assert "mesh-content-dropped" not in notes(asset)
    return asset, {card.materials[0].name: card for card in asset.drawables}


@pytest.mark.parametrize("file", ["cards.fbx", "embedded.fbx", "cards.obj", "legacy.obj", "pbr.obj"])
def test_the_principled_bsdf_comes_back(exported, file):
    asset, found = cards(exported[0] / file)
    gold, lamp, mapped = (found[name].materials[0] for name in ("Gold", "Lamp", "Mapped"))
    close(
        [*to_linear(np.array(gold.color)), gold.metallic, gold.roughness], [0.2, 0.05, 0.01, 0.6, 0.75, 0.3]
    )
    close([*lamp.emissive, lamp.emissive_strength, lamp.metallic, lamp.roughness], [1, 0.5, 0.25, 4, 0, 0.5])
    assert {name: key.rpartition("/")[2] for name, key in map_keys(mapped).items()} == MAPS
    close([*mapped.color, *mapped.emissive, mapped.metallic, mapped.roughness], [1] * 9)
    assert mapped.normal_scale == 0.5
    assert set(asset.images) == (set(mapped.texture_keys()) if file == "embedded.fbx" else set())


@pytest.mark.parametrize(
    ("file", "name"), [("cards.fbx", "emissive"), ("cards.fbx", "normal"), ("legacy.obj", "emissive")]
)
def test_a_mapping_node_places_a_map_as_in_the_glb(exported, file, name):
    ours, theirs = (cards(exported[0] / each)[1]["Mapped"].materials[0] for each in (file, "cards.glb"))
    assert ours.placement(name).is_transformed
    close(ours.placement(name).matrix, theirs.placement(name).matrix)


def test_the_wrap_and_the_tangents_sign_are_the_glbs(exported):
    ours, theirs = (cards(exported[0] / each)[1]["Mapped"] for each in ("cards.fbx", "cards.glb"))
    for name in ("emissive", "normal"):
        assert ours.materials[0].map(name).sampler[:2] == theirs.materials[0].map(name).sampler[:2]
    close(ours.vertices.values("tangents"), theirs.vertices.values("tangents"))


def test_shape_keys_move_and_shade_as_in_blender(exported):
    asset = read_asset(exported[0] / "ball.fbx")
    (ball,), (clip,) = asset.drawables, asset.clips.values()
    assert [(target.name, target.weight) for target in ball.morphs] == [("Sphere.nose", 0), ("Flat", 0.5)]
    assert len(ball.morphs[0].rows) < len(ball.positions) / 2
    for wanted in exported[1]:
        weights = {"Flat": 0.5} | clip.morph_weights(ball.joint, wanted["seconds"])
        gaps = np.linalg.norm(ball.vertices.morphed(weights)[:, None] - wanted["positions"], axis=2)
        assert gaps.min(1).max() < 1e-5
        normals = ball.normals + sum(weights[t.name] * t.dense("normals", len(gaps)) for t in ball.morphs)
        cosines = (normals * np.array(wanted["normals"])[gaps.argmin(1)]).sum(1) / np.linalg.norm(
            normals, axis=1
        )
        assert np.degrees(np.arccos(cosines.clip(-1, 1))).mean() < 5
