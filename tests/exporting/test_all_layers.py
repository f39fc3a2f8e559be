"""A file of all layers shows, by its rules, what Sprue composes of the same layer values."""

import numpy as np
import pytest

import sprue
from benchmarks.rigs import tla
from sprue import SprueError
from sprue.api.export import encode
from sprue.exporting.layers.covers import MOST_REGIONS
from tests.exporting.reading import assert_plays_alike, gltf_json, read_back
from tests.exporting.wardrobes import PROJECTS, dressed, outfits, top_extras
from tests.likeness import faces_of_asset, faces_of_instance, mismatch
from tests.outfit import test_covers
from tests.outfit.tubes import glb, tube
from tests.peers import blender_import, validate_gltf
from tests.support import needs_shared, write_tree


@pytest.fixture(scope="module", params=PROJECTS)
def project(request, tmp_path_factory):
    library = sprue.open(write_tree(tmp_path_factory.mktemp("kit"), PROJECTS[request.param]))
    return library, encode(library.instance("x.fo3d", {1: 1}), all_layers=True)


def test_every_outfit_stands_and_plays_as_it_is_composed(project):
    library, report = project
    clips = [name for name in report.clips if name != "Unarmed:WalkBack"]
    for values in outfits(top_extras(report.data)["layerRules"]):
        assert_plays_alike(
            lambda v=values: library.instance("x.fo3d", v), dressed(report.data, values), clips, [0.4]
        )


def test_without_its_rules_the_file_shows_the_outfit_that_was_exported(project):
    library, report = project
    assert_plays_alike(lambda: library.instance("x.fo3d", {1: 1}), read_back(report.data), [])
    assert [layer["default"] for layer in top_extras(report.data)["layerRules"]["layers"]][:2] == [1, 0]


def test_it_has_one_skin_and_passes_the_validator(project, tmp_path):
    _, report = project
    assert len(gltf_json(report.data)["skins"]) == 1
    assert validate_gltf(write_tree(tmp_path, {"x.glb": report.data}) / "x.glb", severity=1) == []


@needs_shared
def test_random_outfits_of_a_real_game_stand_as_they_are_composed():
    library, rng = tla(), np.random.default_rng(0)
    data = encode(library.instance("VbMaleStrong.fo3d"), all_layers=True).data
    choices = {
        layer["layer"]: [value["value"] for value in layer["values"]]
        for layer in top_extras(data)["layerRules"]["layers"]
    }
    for _ in range(6):
        values = {layer: int(rng.choice(own)) for layer, own in choices.items() if rng.random() < 0.6}
        expected = faces_of_instance(library.instance("VbMaleStrong.fo3d", values))
        assert mismatch(expected, faces_of_asset(dressed(data, values))) < 1e-3, values


def test_a_clip_carries_the_layer_values_that_it_sets(tmp_path):
    library = sprue.open(write_tree(tmp_path, PROJECTS["links"]))
    report = encode(library.instance("x.fo3d"), all_layers=True)
    extras = {clip["name"]: clip["extras"].get("layers") for clip in gltf_json(report.data)["animations"]}
    assert extras == {"Unarmed:Walk": None, "Unarmed:WalkBack": [[1, 2]]}
    assert "export-outfit-changes" not in [found.code for found in report.diagnostics]
    hero, asset = library.instance("x.fo3d", {1: 1}), dressed(report.data, {1: 2})
    hero.play("Unarmed", "WalkBack", fade=0)
    assert mismatch(faces_of_instance(hero), faces_of_asset(asset, "Unarmed:WalkBack")) < 1e-3


def test_layers_and_values_have_the_names_of_the_project(demo_root):
    report = encode(sprue.open(demo_root).instance("hero.fo3d", {"hat": "helmet"}), all_layers=True)
    names = ["cap", "helmet", "pointed", "tricorne"]
    values = [{"value": number, "name": name} for number, name in enumerate(names, 1)]
    hat = {"layer": 2, "name": "hat", "values": values, "default": 2}
    assert top_extras(report.data)["layerRules"]["layers"][1] == hat


def test_blender_takes_it_as_one_armature(demo_root, tmp_path):
    report = sprue.export(
        sprue.open(demo_root).instance("hero.fo3d"), tmp_path / "x.glb", 512, all_layers=True
    )
    (found,) = blender_import(report.path)
    assert len(found["armatures"]) == 1 and found["faces"] == report.triangles


def test_many_garments_make_few_regions_and_never_a_hole(tmp_path):
    """Eight bands that overlap, each an arc of its own, split the skin into far more kinds of faces."""
    bands = {
        f"band{n}.glb": glb(tube(0.21, 0.12 + 0.1 * n, 1.08 + 0.1 * n, (45 * n, 45 * n + 180)))
        for n in range(8)
    }
    root = test_covers.project(tmp_path, *(f"Attach {name} Cover 0" for name in bands), **bands)
    data = encode(test_covers.wearing(root), all_layers=True).data
    assert len(gltf_json(data)["meshes"]) == MOST_REGIONS + len(bands)

    def skin(faces):
        """The middle of each face of the skin, as UVs."""
        return {
            tuple(uv)
            for uv in faces[np.hypot(faces[:, 0, 0], faces[:, 0, 2]) < 0.205, :, 10:12]
            .mean(1)
            .round(3)
            .tolist()
        }

    bare = len(skin(faces_of_instance(test_covers.wearing(root))))
    for layers in [1], [3, 4], [2, 5, 8], range(1, 9):
        needed = skin(faces_of_instance(test_covers.wearing(root, *layers)))
        shown = skin(faces_of_asset(dressed(data, dict.fromkeys(layers, 1))))
        assert needed <= shown and len(shown) < (bare + len(needed)) / 2


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("Root Speed 2", "export-layer-rule", "`Speed`"),
        ("Root ScaleX -1", "export-layer-rule", "mirrors"),
        ("Attach copy.x", "export-part-left-out", "no joint in common"),
    ],
)
def test_what_the_rules_cannot_say_is_reported(tmp_path, line, code, words):
    files = PROJECTS["links"] | {"x.fo3d": f"Model body.x Anim 1 3 ModelFile Walk Layer 1 Value 1 {line}"}
    report = encode(sprue.open(write_tree(tmp_path, files), "legacy").instance("x.fo3d"), all_layers=True)
    assert words in next(found.message for found in report.diagnostics if found.code == code)


def test_it_takes_one_model_and_a_glb(demo_root, tmp_path):
    library = sprue.open(demo_root)
    with pytest.raises(SprueError, match="needs a GLB"):
        sprue.export(library.instance("hero.fo3d"), tmp_path / "x.fbx", all_layers=True)
    with pytest.raises(SprueError, match="one model, but there are 2"):
        sprue.export(library.crowd("hero.fo3d", 2), tmp_path / "x.glb", all_layers=True)
    assert not any(tmp_path.iterdir())
