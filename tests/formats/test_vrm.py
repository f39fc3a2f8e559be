"""The avatars are written here from the schemas of VRM 0.0 and 1.0."""

import numpy as np
import pytest

import sprue
from sprue.migrate.migration import migrate
from tests.formats.compressed_files import assert_same_faces, faces, sail
from tests.formats.reading import close, read, refusal
from tests.support import run_sprue, write_tree

OLD = {
    "VRM": {
        "meta": {"author": "Ann", "texture": -1},
        "humanoid": {"humanBones": [{"bone": "hips", "node": 1}]},
        "firstPerson": {"firstPersonBone": -1},
        "blendShapeMaster": {
            "blendShapeGroups": [
                {"name": "Joy", "presetName": "joy", "binds": [{"mesh": 0, "index": 0, "weight": 100}]},
                {"name": "Unused", "binds": []},
            ]
        },
        "secondaryAnimation": {"boneGroups": [{"bones": [2]}]},
        "materialProperties": [{"name": "Cloth", "shader": "VRM/MToon"}],
    }
}
NEW = {
    "VRMC_vrm": {
        "specVersion": "1.0",
        "meta": {"authors": ["Ann"]},
        "humanoid": {"humanBones": {"hips": {"node": 1}}},
        "lookAt": {"type": "bone"},
        "expressions": {
            "preset": {"Unused": {}},
            "custom": {"Joy": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}]}},
        },
    },
    "VRMC_springBone": {"springs": [{"joints": [{"node": 2}]}]},
}
MTOON = {"VRMC_materials_mtoon": {"specVersion": "1.0", "shadeColorFactor": [0.5, 0.25, 1]}}
both_versions = pytest.mark.parametrize("extensions", [OLD, NEW], ids=["0.x", "1.0"])


def avatar(extensions):
    glb, toon = sail(), MTOON if extensions is NEW else {}
    glb.json |= {"extensions": extensions, "materials": [{"name": "Cloth", "extensions": toon}]}
    glb.primitive["material"] = 0
    for name in (*extensions, *toon):
        glb.declare(name, required=False)
    return glb


def from_the_front(extensions):
    """The sail's (T, 3, 3) corners at the end of its clip, with the avatar's front turned to +Z."""
    corners = faces(read("a.glb", bytes(sail())), "Sway", 1)["positions"]
    return {"positions": corners * (-1, 1, -1) if extensions is OLD else corners}


@pytest.mark.parametrize(("extensions", "front"), [(OLD, "-Z"), (NEW, "+Z")])
def test_a_file_is_read_in_its_own_axes_and_says_which_way_it_faces(extensions, front):
    asset = read("a.VRM", bytes(avatar(extensions)))
    assert_same_faces(faces(asset, "Sway", 1), faces(read("a.glb", bytes(sail())), "Sway", 1), 0)
    assert asset.axes[1:] == ("+Y", front)


@both_versions
def test_check_and_export_name_all_that_is_lost(tmp_path, extensions):
    root = write_tree(tmp_path / "art", {"a.vrm": bytes(avatar(extensions))})
    for report in (sprue.check(root), sprue.export(sprue.open(root).instance("a.vrm"), tmp_path / "a.glb")):
        said = " ".join(each.message for each in report.diagnostics if each.severity == "warning")
        for words in ("humanoid", "expressions are not read: 'Joy'", "spring", "look-at", "licence", "MToon"):
            assert words in said
        assert "Unused" not in said and "constraint" not in said
    assert (b"shadeColorFactor" in (tmp_path / "a.glb").read_bytes()) == (extensions is NEW)


def test_a_required_vrm_extension_does_not_stop_the_file():
    glb = avatar({})
    glb.declare("VRMC_node_constraint", required=True)
    assert "node constraints" in read("a.vrm", bytes(glb)).notes[0].message


@both_versions
@pytest.mark.parametrize("model", ["a.vrm", "a.fo3d"])
def test_a_baked_and_exported_model_faces_forwards(tmp_path, extensions, model):
    root = write_tree(tmp_path / "art", {"a.vrm": bytes(avatar(extensions)), "a.fo3d": "Model a.vrm"})
    sprue.bake(root, tmp_path / "baked")
    sprue.export(sprue.open(tmp_path / "baked").instance(model), tmp_path / "a.glb", clip="Sway")
    found = faces(sprue.read_asset(tmp_path / "a.glb"), "Sway", 1)["positions"]
    assert_same_faces({"positions": found}, from_the_front(extensions), 1e-4)


def test_an_old_avatar_is_drawn_as_a_new_one_is_from_behind(tmp_path):
    files = {"old.vrm": avatar(OLD), "new.vrm": avatar(NEW)}
    for glb in files.values():
        glb.json["materials"][0]["doubleSided"] = True
    library = sprue.open(write_tree(tmp_path, {name: bytes(glb) for name, glb in files.items()}))
    old, new = (
        sprue.render(library.instance(name), size=64, facing=facing, shadow=False).pixels[..., 3] > 127
        for name, facing in (("old.vrm", 30), ("new.vrm", 210))
    )
    assert old.sum() > 300 and (old != new).sum() < 8


@both_versions
def test_migration_writes_it_facing_forwards(tmp_path, extensions):
    files = {"a.vrm": bytes(avatar(extensions)), "a.fo3d": "Model a.vrm\nAnim 1 1 ModelFile Sway"}
    migrate(write_tree(tmp_path / "old", files), tmp_path / "new", "standard")
    corners = from_the_front(extensions)["positions"]
    box = sprue.read_asset(tmp_path / "new" / "a.fbx").bounds("Sway", 1)
    np.testing.assert_allclose(box, [corners.min((0, 1)), corners.max((0, 1))], atol=1e-3)


def test_inspect_shows_the_axes_and_the_losses(tmp_path):
    shown = run_sprue("inspect", write_tree(tmp_path, {"a.vrm": bytes(avatar(OLD))}) / "a.vrm").stdout
    assert "front -Z" in shown and "humanoid" in shown


def test_the_habits_of_early_exporters():
    glb = avatar(OLD)
    del glb.json["meshes"][0]["extras"]
    glb.primitive["targets"][0] |= {"TANGENT": -1, "extra": {"name": "Smile"}}
    glb.primitive["attributes"]["TEXCOORD_2"] = -1
    glb.json["nodes"][1] |= {"mesh": -1, "skin": -1, "camera": -1, "translation": [0, -1, 0]}
    glb.json["materials"][0]["normalTexture"] = {"index": -1}
    asset = read("a.vrm", bytes(glb))
    assert [target.name for target in asset.drawables[0].morphs] == ["Smile"]
    close(asset.bounds()[0, 1], -1)


@pytest.mark.parametrize(
    "content", [None, 7, {"blendShapeMaster": {"blendShapeGroups": [3]}, "expressions": []}]
)
@pytest.mark.parametrize("name", ["VRM", "VRMC_vrm"])
def test_settings_of_another_shape_do_not_stop_the_file(name, content):
    assert read("a.vrm", bytes(avatar({name: content}))).triangle_count == 128


def test_a_misnamed_file_is_refused():
    assert "is really a .zip file" in refusal("a.vrm", b"PK\x03\x04")
