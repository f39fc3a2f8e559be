"""What an export holds, on a small kit that uses every kind of link."""

import numpy as np
import pytest

import sprue
from sprue.api.export import encode
from sprue.assets.transforms import axis_angle
from tests.exporting.reading import assert_plays_alike, gltf_json, read_back
from tests.peers import validate_gltf
from tests.support import write_tree
from tests.x_files import STOCK, bones, clip, frame, mesh, x_file

HERO = """
Model body.x
Scale 2 RotY 30 MoveX 1 Speed 2
Anim 1 3 ModelFile Walk
Anim 1 15 ModelFile ~Walk
AnimSpeed 1 15 0.25
Anim 1 5 moves.x Dash
ActionAnimEqual 4 3
Layer 1
  Value 1 Attach hat.x Link Arm RotX 20 MoveY 0.1 Attach hat.x Link Hip
  Value 2 Attach coat.x Texture 0 Parent_Skin_2
  Value 3 Attach fan.fo3d Link Arm
  Value 4 Attach hat.x Link Arm ScaleX -1
  Value 5 Root ScaleY 3 Attach fan.fo3d Link Arm RotZ 40 ScaleX 2
  Value 6 Root DisableMesh Skin-Skin_3
  Value 7 Root Cut ball.x 0 Ball - - -
  Value 8 Root Effect glow.fofx Texture 1 red.tga AttachParticles smoke.spk Link Arm
  Value 9 Attach stiff.fo3d Link Hip
  Value 10 Attach copy.x Link Hip
  Value 11 Root DisableMesh All
"""
FILES = {
    "hero.fo3d": HERO,
    "moves.x": x_file(bones(frame("Tail")), clip("Dash", "Hip", "Tail")),
    "coat.x": x_file(
        bones(frame("Flap", at=(0.3, 0, 0))), frame("Coat", mesh("red.tga", bones=("Arm", "Flap")))
    ),
    "fan.x": x_file(frame("Hub", frame("Blade", mesh("green.tga"))), clip("Spin", "Blade", ticks=(0, 1, 3))),
    "fan.fo3d": "Model fan.x\nAnim 1 3 ModelFile Spin\nAnim 1 15 ModelFile ~Spin\nAnimSpeed 1 15 0.5",
    "stiff.fo3d": "Model fan.x\nAnim 1 3 ModelFile Spin\nDisableAnimationInterpolation",
    "copy.x": x_file(frame("Copy", mesh("copy.tga"))),
    "copy.tga": STOCK["red.tga"],
    "ball.x": x_file(frame("Ball", mesh(), at=(0, 0.4, 0))),
    "glow.fofx": "glow",
    "smoke.spk": "smoke",
}
VALUES = range(11)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return sprue.open(write_tree(tmp_path_factory.mktemp("kit"), STOCK | FILES), "legacy")


@pytest.fixture(scope="module")
def exports(library):
    return [encode(library.instance("hero.fo3d", {1: value})) for value in VALUES]


@pytest.mark.parametrize("value", VALUES)
def test_read_back_it_poses_as_the_instance_did(library, exports, value):
    assert_plays_alike(lambda: library.instance("hero.fo3d", {1: value}), read_back(exports[value].data))


def test_so_does_fbx(library):
    def make():
        return library.instance("hero.fo3d", {1: 5})

    assert_plays_alike(make, read_back(encode(make(), ".fbx").data, ".fbx"))


def test_the_validator_has_no_complaint(exports, tmp_path):
    write_tree(tmp_path, {f"{value}.glb": exports[value].data for value in VALUES})
    assert validate_gltf(*tmp_path.iterdir(), severity=1) == []


def test_clips_are_named_by_their_pairs_and_last_as_long_as_they_play(exports):
    durations = {name: found.duration for name, found in read_back(exports[3].data).clips.items()}
    assert durations == pytest.approx({"Unarmed:Walk": 0.5, "Unarmed:WalkBack": 2, "Unarmed:Run": 0.5})


@pytest.mark.parametrize(("value", "primitives"), [(0, 3), (1, 3), (2, 3), (6, 1), (10, 3)])
def test_one_skin_and_one_primitive_for_each_material_with_its_texture_inside(exports, value, primitives):
    document = gltf_json(exports[value].data)
    assert len(document["skins"]) == len(document["meshes"]) == 1
    assert len(document["meshes"][0]["primitives"]) == len(document["images"]) == primitives
    assert all("uri" not in item for item in (*document["images"], *document["buffers"]))


def test_a_rigid_attachment_rides_on_its_wearers_bone_and_a_garment_adds_only_its_own(exports):
    def joints(value):
        return {name for name in read_back(exports[value].data).skeleton.names if name}

    assert joints(1) == joints(0) and len(joints(2) - joints(0)) == 1


def test_what_cannot_be_carried_is_said(exports):
    said = {diagnostic.code: diagnostic.message.rpartition(": ")[2] for diagnostic in exports[8].diagnostics}
    assert said == {
        "export-particles": "smoke.spk",
        "export-effects": "glow.fofx",
        "export-texture-slots": "red.tga",
        "export-aliases": "Unarmed:Limp",
        "export-clips-left-out": "Run",
    }
    assert "fan in Unarmed:Walk" in next(
        d.message for d in exports[3].diagnostics if d.code == "export-loop-cut"
    )


def test_a_clip_that_mirrors_a_joint_is_said(tmp_path):
    flip = "AnimationSet Flip { Animation { { Hat } AnimationKey { 1; 2; 0;3;1,1,1;;, 10;3;-1,1,1;;; } } }"
    library = sprue.open(write_tree(tmp_path, {"a.x": x_file(frame("Hat", mesh()), flip)}))
    (loss,) = encode(library.instance("a.x")).diagnostics
    assert loss.message.endswith("mirrors their joint: Hat in Flip")


def test_one_animation_may_be_an_alias_or_a_clip(library):
    for only, name in (({"anim": (1, 4)}, "Unarmed:Limp"), ({"clip": "run"}, "Run")):
        asset = read_back(encode(library.instance("hero.fo3d"), **only).data)
        assert list(asset.clips) == [name]
        assert_plays_alike(lambda: library.instance("hero.fo3d"), asset)


def test_placement_turned_joints_and_the_present_pose_are_kept(library):
    def make():
        hero = library.instance("hero.fo3d", {1: 2})
        hero.position, hero.facing = (1, 2, 3), 70
        hero.turn_joint("Arm", axis_angle((0, 0, 1), 50))
        hero.attach(library.instance("fan.x"), "Arm")
        hero.play(1, 5, phase=0.3, freeze=True)
        return hero

    hero = make()
    before = hero.matrices
    asset = read_back(encode(hero).data)
    assert "Spin" in asset.clips
    assert_plays_alike(make, asset)
    assert np.array_equal(hero.matrices, before)


def test_the_same_outfit_gives_the_same_bytes(library, exports):
    assert encode(sprue.open(library.root, "legacy").instance("hero.fo3d", {1: 5})).data == exports[5].data


def test_an_outfit_that_shows_nothing_is_refused(library):
    with pytest.raises(sprue.SprueError, match="shows nothing"):
        encode(library.instance("hero.fo3d", {1: 11}))
