"""Fitting an `Attach` that has no `Link`, a Model's mounts and an Object's parts."""

import numpy as np
import pytest

import sprue
from sprue.assets.transforms import rotation, scaling, translation
from sprue.workbench.panels.bones import bone_options
from tests.support import write_tree
from tests.workbench.client import Client, checked, points_of
from tests.workbench.test_fit import HEAD, SWORD, fitting


def frame(name, x=0, y=0, z=0, inside="", *, has_mesh=False):
    """A node of an .x file, with a triangle of its own if it `has_mesh`."""
    mesh = f"Mesh {name} {{ 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; }}" * has_mesh
    matrix = f"FrameTransformMatrix {{ 1,0,0,0, 0,1,0,0, 0,0,1,0, {x},{y},{z},1;; }}"
    return f"Frame {name} {{ {matrix} {mesh} {inside} }}"


def x_file(*frames):
    return "xof 0303txt 0032\n" + "\n".join(frames)


BODY = x_file(
    frame("Skin", has_mesh=True),
    frame("Hips", y=1, inside=frame("Spine", y=1, inside=frame("Head", y=1)) + frame("Tail", x=-1)),
)


def described(tmp_path, part, line=""):
    """A client that has chosen a part which is attached to `BODY` without a `Link`."""
    files = {
        "body.x": BODY,
        "part.x": part,
        "own.fo3d": f"Model body.x\nLayer 1 Value 1 Attach part.x{line}\n",
    }
    client = Client(write_tree(tmp_path, files)).go("model=own.fo3d&layer.1=1")
    client.do("fit.choose_attached", layer=1, value=1)
    return client


def saved(client, path):
    client.do("edits.save")
    return (client.root / path).read_text()


def values(client):
    return {
        name: value for name, value in client["fit"]["chosen"]["values"].items() if value != ("Scale" in name)
    }


def test_bones_are_listed_under_their_parents_and_mesh_nodes_apart(tmp_path):
    model = sprue.open(write_tree(tmp_path, {"body.x": BODY})).resources.model("body.x")
    listed = [(each["group"], each["label"].replace("\u00a0\u00a0", ">")) for each in bone_options(model)]
    bones = [("Bones", label) for label in ("Hips", ">Spine", ">>Head", ">Tail")]
    assert listed == [*bones, ("Mesh nodes", "Skin")]
    assert [each["value"] for each in bone_options(model, without=["Spine"])] == ["Hips", "Tail", "Skin"]


@pytest.mark.parametrize(
    ("bone", "words"), [("Head", ""), ("Hips", " MoveY 2"), ("Tail", " MoveX 1 MoveY 2")]
)
def test_a_part_that_follows_a_joint_stays_in_place_when_it_gets_a_bone(tmp_path, bone, words):
    client = described(tmp_path, x_file(frame("Head", has_mesh=True)))
    before = client.points
    assert client["fit"]["chosen"]["likely_bone"] == "Head" and client.last["frame"]["gizmo"] is None
    assert "give it a bone" in client.refused("fit.set", field="MoveX", value=1)
    client.do("fit.link", bone=bone)
    assert saved(client, "own.fo3d").endswith(f"Attach part.x Link {bone}{words}\n")
    np.testing.assert_allclose(client.points, before, atol=1e-5)
    assert client.last["frame"]["gizmo"]
    client.do("fit.link", bone=None)
    assert saved(client, "own.fo3d").endswith(f"Attach part.x{words}\n")


def test_faces_on_no_shared_joint_can_be_moved_without_a_bone(tmp_path):
    client = described(tmp_path, x_file(frame("Head"), frame("Base", has_mesh=True)), " RotZ 90")
    before = client.points
    client.do("fit.drag", tool="move", axis=0, amount=2)
    seen = client.points
    client.do("fit.drop", keep=True)
    for points in (seen, client.points):
        np.testing.assert_allclose(points - before, [(0, 0, 0)] * 3 + [(2, 0, 0)] * 3, atol=1e-5)
    client.do("fit.link", bone="Head")
    assert values(client) == {"MoveX": 2, "MoveY": -3, "RotZ": 90}
    np.testing.assert_allclose(client.points, seen, atol=1e-5)


def test_a_garment_stays_in_place_on_a_bone_under_its_own_transform(kit):
    coat = "Model art/outfit_jerkin.glb MoveX 0.3 RotY 40 RotZ 10 Scale 2"
    fitting(kit, f"{HEAD}Attach coat.fo3d\n", coat=coat)
    client = Client(kit).go("model=own.fo3d&layer.1=1")
    client.do("fit.choose", part=1)
    assert client["fit"]["chosen"]["likely_bone"] == ""
    before = points_of(sprue.open(kit).instance("own.fo3d", {1: 1}))
    client.do("fit.link", bone="L_Forearm")
    client.do("edits.save")
    np.testing.assert_allclose(points_of(checked(kit).instance("own.fo3d", {1: 1})), before, atol=1e-3)


def test_a_prop_that_is_left_out_is_listed_and_shows_once_it_has_a_bone(kit):
    client = fitting(kit, f"{HEAD}Attach art/gear_sword.glb # mine\n")
    [row] = client["fit"]["attachments"]
    assert (row["name"], row["place"], row["part"]) == ("gear_sword.glb", "needs a bone", None)
    client.do("fit.select", key=row["key"])
    assert client["fit"]["chosen"]["likely_bone"] == "R_Grip"
    assert "did you mean 'R_Grip'" in client.refused("fit.link", bone="R_Girp")
    client.do("fit.link", bone="R_Grip")
    assert saved(client, "own.fo3d") == f"{HEAD}{SWORD} # mine\n"
    assert client["fit"]["chosen"]["part"] == 1 and client.last["frame"]["gizmo"]
    assert "needs a bone" in client.refused("fit.link", bone=None)


def test_a_prop_that_shares_only_a_node_above_the_skeleton_goes_to_its_bone(tmp_path):
    client = described(tmp_path, x_file(frame("Armature", inside=frame("Club", has_mesh=True))))
    client.save_file("body.x", x_file(frame("Armature", inside=BODY.removeprefix(x_file()))))
    client.do("fit.link", bone="Head")
    assert saved(client, "own.fo3d").endswith("Attach part.x Link Head\n")


def test_a_prop_gets_its_size_back_on_a_bone_with_a_scale(tmp_path):
    client = described(tmp_path, x_file(frame("Blade", has_mesh=True)))
    client.save_file(
        "body.x", BODY.replace("1,0,0,0, 0,1,0,0, 0,0,1,0, -1", "100,0,0,0, 0,100,0,0, 0,0,100,0, -1")
    )
    client.do("fit.link", bone="Tail")
    assert saved(client, "own.fo3d").endswith("Link Tail Scale 0.01\n")


@pytest.mark.parametrize("subject", ["model=hero.fo3d&layer.3=1", "type=turret", "object=freighter"])
def test_a_number_out_of_all_proportion_is_refused_with_the_reason(client, subject):
    client.go(subject).do("fit.select", key=client["fit"]["attachments"][0]["key"])
    for field, value, reason in [
        ("MoveX", 1e30, "MoveX 1e+30 would put it over 100 times the model's size away"),
        ("MoveZ", -5000, "size away"),
        ("ScaleY", 1e6, "over 1,000 times"),
        ("ScaleX", 1e-60, "under 1/100,000"),
        ("ScaleX", 0, "cannot be 0"),
        ("RotY", 1e9, "10 whole turns"),
        ("Speed", 2, "no field 'Speed'"),
    ]:
        assert reason in client.refused("fit.set", field=field, value=value)
    before = client.points
    client.do("fit.drag", tool="move", axis=1, amount=1e6)
    assert "size away" in client.refused("fit.drop", keep=True)
    np.testing.assert_allclose(client.points, before, atol=1e-5)
    assert not client["edits"]["unsaved"]


def test_a_number_that_is_absurd_already_can_be_brought_back(kit):
    client = fitting(kit, f"{HEAD}{SWORD} MoveX 90000\n")
    client.do("fit.set", field="MoveX", value=9000)
    client.do("fit.set", field="MoveY", value=1)
    assert values(client) == {"MoveX": 9000, "MoveY": 1}


TOWERS = """\
local HEIGHT = 0.5
Model "tower" {
  mesh = "body.x",
  mounts = {
    Top = Vector(0, HEIGHT * 8, 0), -- for a flag
  },
}
Model "tall" { parent = "tower" }
Model "flag" { mesh = "flag.x" }
Object "fort" {
  parts = { "tower", { "flag", at = "tower.Top" }, { "flag", name = "low", at = "tower.Tail" } },
}
"""
CAMP = 'Object "camp" { parts = { "tall", { "flag", at = "tall.Top" }, "tower" } }\n'


@pytest.fixture
def towers(tmp_path):
    files = {"body.x": BODY, "flag.x": x_file(frame("Flag", has_mesh=True)), "a.lua": TOWERS, "b.lua": CAMP}
    return Client(write_tree(tmp_path, files))


def placed(client, name, part):
    client.do("edits.save")
    return checked(client.root).spawn(name).parts[part].instance.matrices[0]


def test_a_mount_is_written_into_the_lua_and_keeps_its_expressions(towers):
    towers.go("type=tower").do("fit.choose_mount", name="Top")
    assert towers["fit"]["chosen"]["shared"] == "A change here also moves flag of fort, flag of camp."
    towers.do("fit.set", field="MoveZ", value=0.25)
    assert saved(towers, "a.lua") == TOWERS.replace("* 8, 0)", "* 8, 0.25)")
    towers.do("fit.set", field="RotX", value=90)
    towers.do("fit.set", field="ScaleX", value=2)
    towers.do("fit.link", bone="Tail")
    assert "position = Vector(0, HEIGHT * 8, 0.25)" in saved(towers, "a.lua")
    expected = translation(-1, 5, 0.25) @ rotation(0, 90) @ scaling(2, 2, 2)
    np.testing.assert_allclose(placed(towers, "fort", "flag"), expected, atol=1e-5)
    assert values(towers) == {"MoveY": 4, "MoveZ": 0.25, "RotX": 90, "ScaleX": 2, "ScaleY": 2, "ScaleZ": 2}
    assert "Top" not in [bone["value"] for bone in towers["fit"]["chosen"]["bones"]]
    assert "Not applied" in towers.refused("fit.link", bone="Top")
    towers.do("fit.reset")
    np.testing.assert_allclose(placed(towers, "fort", "flag"), translation(-1, 1, 0), atol=1e-5)


def test_an_inherited_mount_is_overridden_in_the_child(towers):
    towers.go("type=tall").do("fit.choose_mount", name="Top")
    towers.do("fit.set", field="MoveX", value=1)
    assert placed(towers, "camp", "flag")[:3, 3].tolist() == [1, 4, 0]
    assert placed(towers, "fort", "flag")[:3, 3].tolist() == [0, 4, 0]


@pytest.mark.parametrize("part", ["flag", "low"])
@pytest.mark.parametrize(
    ("tool", "axis", "amount", "change"),
    [
        ("move", 2, 0.5, translation(0, 0, 0.5)),
        *(("rotate", axis, 70, rotation(axis, 70)) for axis in range(3)),
        ("scale", 1, 3, scaling(3, 3, 3)),
    ],
)
def test_a_part_follows_the_handle_that_is_dragged(towers, part, tool, axis, amount, change):
    towers.go("object=fort").do("fit.choose_part", name=part)
    for field, value in [("RotX", 20), ("RotY", 120), ("MoveX", 1)]:
        towers.do("fit.set", field=field, value=value)
    before = placed(towers, "fort", part)
    handles = towers.last["frame"]["gizmo"][tool]["matrix"].reshape(4, 4).T.astype(float)
    towers.do("fit.drag", tool=tool, axis=axis, amount=amount)
    seen = towers.points
    towers.do("fit.drop", keep=True)
    expected = handles @ change @ np.linalg.inv(handles) @ before
    np.testing.assert_allclose(placed(towers, "fort", part), expected, atol=1e-3)
    np.testing.assert_allclose(towers.points, seen, atol=1e-3)


def test_a_part_on_a_bone_gets_a_mount_which_goes_when_the_part_leaves_it(towers):
    towers.go("object=fort").do("fit.choose_part", name="low")
    towers.do("fit.set", field="MoveY", value=0.5)
    mount = '    fort_low = { bone = "Tail", position = Vector(0.0, 0.5, 0.0) },\n'
    expected = TOWERS.replace("a flag\n", f"a flag\n{mount}").replace("tower.Tail", "tower.fort_low")
    assert saved(towers, "a.lua") == expected
    towers.do("fit.link", bone="flag.Flag")
    assert saved(towers, "a.lua") == TOWERS.replace("tower.Tail", "flag.Flag")
    towers.do("fit.choose_part", name="flag")
    assert all(bone["value"].startswith("tower.") for bone in towers["fit"]["chosen"]["bones"])
    assert "hang from each other" in towers.refused("fit.link", bone="low.Flag")


def test_a_part_can_leave_a_shared_mount_and_one_undo_takes_back_both_files(towers):
    towers.go("object=fort").do("fit.choose_part", name="flag")
    assert towers["fit"]["chosen"]["shared"] == "A change here also moves flag of camp."
    towers.do("fit.separate")
    towers.do("fit.set", field="MoveX", value=3)
    assert placed(towers, "fort", "flag")[:3, 3].tolist() == [3, 4, 0]
    assert placed(towers, "camp", "flag")[:3, 3].tolist() == [0, 4, 0]

    towers.go("object=camp").do("fit.choose_part", name="tower")
    towers.do("fit.set", field="MoveZ", value=2)
    assert towers["edits"]["unsaved"] == ["a.lua", "b.lua"]
    assert (towers.root / "b.lua").read_text() == CAMP
    towers.do("edits.undo")
    assert not towers["edits"]["unsaved"]
    towers.do("edits.redo")
    assert placed(towers, "camp", "tower")[:3, 3].tolist() == [0, 0, 2]


def test_a_mount_that_code_makes_is_left_to_be_edited_by_hand(towers):
    towers.save_file(
        "a.lua", TOWERS.replace("Vector(0, HEIGHT * 8, 0)", "(function() return { scale = 2 } end)()")
    )
    towers.go("type=tower").do("fit.choose_mount", name="Top")
    assert "by hand" in towers.refused("fit.set", field="MoveX", value=1)
