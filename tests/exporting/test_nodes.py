"""Every named node is in an export, with its pivot, and carries the faces that it carries in Sprue."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.api.export import encode
from sprue.assets import Skeleton
from sprue.assets.transforms import ROTATION, SCALE, axis_angle, quaternion_matrix, rotation, transform_points
from sprue.core import limits
from sprue.formats.gltf_writer import write_glb
from tests.exporting.reading import assert_plays_alike, read_back
from tests.likeness import faces_of_asset, faces_of_instance, mismatch
from tests.peers import in_blender, validate_gltf
from tests.runtime.kit import X, Y, asset, close, drawable, prop, skeleton, turn
from tests.support import CORPUS, needs_shared, write_tree

SUFFIXES = ".glb", ".fbx"
NODES = "Base", "Top", "Barrel", "Muzzle", "turret"
QUARTER, AIM = axis_angle(Y, 90), axis_angle((1, 2, 0), 40)
OBJECTS = """
Model "turret" {
  mesh = "turret.glb",
  mounts = { Roof = { bone = "Top", position = Vector(0, 1, 0) } },
}
Object "battery" {
  parts = { { "turret", name = "low" }, { "turret", name = "high", at = "low.Roof" } },
}
"""


def turret():
    """Three rigid meshes, of which a clip moves the last, and two empty nodes. One has the file's name."""
    plain = skeleton(
        Base=("", X), Top=("Base", Y), Barrel=("Top", X + Y), Muzzle=("Barrel", 2 * X), turret=("Base", -X)
    )
    trs = plain.trs.copy()
    trs[1, SCALE], trs[2, ROTATION] = 2, axis_angle(Y, 30)
    rig = Skeleton.from_trs(plain.names, plain.parents, trs)
    meshes = (drawable(rig, name) for name in NODES[:3])
    return asset(rig, *meshes, Raise=[turn(rig, "Barrel", X, (0, 0), (1, 50))])


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    rig = skeleton(Hull=("", (0, 0, 0)), Deck=("Hull", Y))
    cape = skeleton(Hull=("", (0, 0, 0)), Deck=("Hull", Y), Hook=("Deck", X), Cape=("", (0, 0, 0)))
    files = {
        "turret.glb": write_glb(turret()),
        "hull.glb": write_glb(asset(rig, drawable(rig, "Hull"))),
        "dish.glb": write_glb(prop("Dish")),
        "cape.glb": write_glb(asset(cape, drawable(cape, "Cape", skin=[{"Hull": 1}] + [{"Deck": 1}] * 2))),
        "dish.fo3d": "Model dish.glb RotationBone Dish",
        "ship.fo3d": """Model hull.glb Layer 1
            Value 1 Attach turret.glb Link Deck RotY 20
            Value 2 Attach dish.fo3d Link Deck
            Value 3 Attach cape.glb
            Value 4 Attach dish.glb Link Deck""",
        "ships.lua": OBJECTS,
    }
    return sprue.open(write_tree(tmp_path_factory.mktemp("kit"), files))


def with_turn(exported, name, quaternion):
    """An export in which a game has turned a node about its own axes."""
    rig, rest = exported.skeleton, exported.skeleton.rest.copy()
    rest[rig.index[name]] = rest[rig.index[name]] @ quaternion_matrix(quaternion)
    return replace(exported, skeleton=Skeleton.from_matrices(rig.names, rig.parents, rest))


def assert_turns_alike(exported, instance, part, name, exported_name=None):
    """The node has the matrix of a `part`'s joint, and the same faces move when both are turned."""
    node, before = exported_name or name, faces_of_instance(instance)
    close(exported.skeleton.rest_world[exported.skeleton.index[node]], part.joint(name))
    part.turn_joint(name, AIM)
    assert mismatch(faces_of_instance(instance), faces_of_asset(with_turn(exported, node, AIM))) < 1e-3
    moved = mismatch(faces_of_instance(instance), before) > 0.01
    part.turn_joint(name, None)
    return moved


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_node_of_a_model_and_of_its_attachment_can_be_turned(library, suffix):
    alone, ship = library.instance("turret.glb"), library.instance("ship.fo3d", {1: 1})
    for instance, part in ((alone, alone), (ship, ship.children[0])):
        exported = read_back(encode(instance, suffix).data, suffix)
        moved = [assert_turns_alike(exported, instance, part, name) for name in NODES]
        assert moved == [True, True, True, False, False]


@pytest.mark.parametrize(("value", "name"), [(2, "Dish"), (3, "Hook")])
def test_a_rotation_bone_and_a_garments_own_leaf_are_kept(library, value, name):
    ship = library.instance("ship.fo3d", {1: value})
    assert_turns_alike(read_back(encode(ship).data), ship, ship.children[0], name)


def test_an_attachment_of_one_piece_has_a_node_only_while_it_is_turned(library):
    ship = library.instance("ship.fo3d", {1: 4})
    assert "Dish" not in read_back(encode(ship).data).skeleton.names
    ship.children[0].turn_joint("Dish", AIM)
    assert "Dish" in read_back(encode(ship).data).skeleton.names


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_parts_of_an_object_keep_their_nodes_and_mounts(library, suffix):
    battery = library.spawn("battery")
    exported = read_back(encode(battery, suffix).data, suffix)
    for part, ending in (("low", ""), ("high", "_2")):
        for name in ("Top", "Roof"):
            assert_turns_alike(exported, battery.instance, battery.parts[part].instance, name, name + ending)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_node_that_is_turned_already_has_that_turn_in_every_clip(library, suffix):
    def aimed():
        instance = library.instance("turret.glb")
        instance.turn_joint("Top", QUARTER)
        instance.turn_joint("Barrel", AIM)
        return instance

    exported = read_back(encode(aimed(), suffix).data, suffix)
    assert_plays_alike(aimed, exported)
    for name in NODES:
        close(exported.skeleton.rest_world[exported.skeleton.index[name]], aimed().joint(name))


def test_past_the_limit_on_nodes_those_of_meshes_go_and_that_is_said(library, monkeypatch):
    monkeypatch.setattr(limits, "NODES", limits.NODES._replace(most=2))
    crowd = library.crowd("dish.glb", 3)
    crowd.turn_joint("Dish", AIM, which=[0])
    report = encode(crowd)
    assert [loss.code for loss in report.diagnostics] == ["export-nodes-folded"]
    assert report.bones == 4  # each member's root, and the dish that is turned


def assert_blender_turns(instance, name, folder):
    """A quarter turn of the bone about the vertical moves, in Blender, the vertices below the joint."""
    rig, drawables = instance.model.rig, instance.model.mesh.drawables
    below, pivot = rig.subtree(rig.index[name]), instance.joint(name)[:3, 3]
    points = [(below[each.joint], each.posed(instance.matrices)) for each in drawables]
    after = [transform_points(rotation(1, 90), p - pivot) + pivot if moves else p for moves, p in points]
    expected = np.hstack([np.concatenate([p for _, p in points]), np.concatenate(after)])
    paths = [folder / f"out{suffix}" for suffix in SUFFIXES]
    for path in paths:
        sprue.export(instance, path)
    assert validate_gltf(paths[0], severity=1) == []
    results = in_blender("turn_in_blender.py", [(str(path), name) for path in paths])
    assert len(results) == len(paths)
    for found in results:
        for joint in rig.names[1:]:
            close(found["pivots"][joint], instance.joint(joint)[:3, 3])
        moves = np.hstack([found["before"], found["after"]])
        apart = np.linalg.norm(moves[:, None] - np.unique(expected, axis=0), axis=-1)
        assert max(apart.min(0).max(), apart.min(1).max()) < 1e-3


@pytest.mark.parametrize("aim", [None, AIM], ids=["at rest", "aimed"])
def test_blender_turns_the_same_faces(library, tmp_path, aim):
    instance = library.instance("turret.glb")
    instance.turn_joint("Top", aim)
    assert_blender_turns(instance, "Top", tmp_path)


@needs_shared
def test_blender_aims_a_real_turret(tmp_path):
    instance = sprue.open(CORPUS / "rigs").instance("Turret_GunDouble.glb")
    assert_blender_turns(instance, "Turret_GunDouble_Top", tmp_path)
