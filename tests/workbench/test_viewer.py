import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import sprue
from sprue.core.settings import Settings
from sprue.scene import capture
from sprue.workbench.view_state import ViewState
from tests.support import CORPUS, needs_shared, write_tree
from tests.workbench.client import Client, points_of, replaced

WALKING = "model=hero.fo3d&layer.2=2&layer.3=1&anim=Unarmed:Walk&time=0.25"
CUBE = "o Cube\n" + "".join(f"v {x} {y} {z}\n" for x in (-1, 1) for y in (0, 0.5) for z in (0, 2))
CUBE += "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\n"


def walking(root, seconds=0.25):
    hero = sprue.open(root).instance("hero.fo3d", {2: 2, 3: 1})
    hero.play("Unarmed", "Walk", fade=0)
    hero.update(seconds)
    return hero


def outlines(client, overlay):
    found = (outline for outline in client.last["frame"]["outlines"] if outline["overlay"] == overlay)
    return [outline["paths"].reshape(-1, 3) for outline in found]


@given(
    st.builds(
        ViewState,
        kind=st.sampled_from(["model", "type", "object"]),
        name=st.text(),
        layers=st.dictionaries(st.integers(0, 30), st.integers(-9, 9)),
        morphs=st.dictionaries(st.text(), st.floats(-2, 2)),
        clip=st.none() | st.text(),
        time=st.none() | st.floats(0, 100),
        seed=st.integers(0, 2**53),
        values=st.dictionaries(st.text(), st.text()),
        overlays=st.sampled_from([(), ("cuts",), ("names", "bounds")]),
    )
)
def test_a_view_state_comes_back_from_its_address(state):
    assert ViewState.from_query(state.query, Settings()) == state


def test_what_is_sent_is_what_the_runtime_gives_a_game(client, kit):
    np.testing.assert_allclose(client.go(WALKING).points, points_of(walking(kit)), atol=1e-5)
    client.do("view.speed", speed=2)
    client.do("view.pause", paused=False)
    client.do("view.tick", seconds=0.1)
    np.testing.assert_allclose(client.points, points_of(walking(kit, 0.45)), atol=1e-5)


def test_only_what_the_page_lacks_is_sent(client):
    client.go(WALKING)
    message = client.do("view.seek", seconds=0.3)
    assert "scene" not in message and list(message["panels"]) == ["view"]
    assert len(client.do("view.wear", layers={5: 1})["scene"]["textures"]) == 1
    client.do("view.wear", layers={5: 0})
    assert client.do("view.wear", layers={5: 1})["scene"]["textures"] == []


def test_stepping_back_from_the_start_comes_round_to_the_end(client):
    client.go(WALKING).do("view.seek", seconds=-0.1)
    clock = client.last["frame"]["clock"]
    assert clock["time"] == pytest.approx(clock["duration"] - 0.1)


@pytest.mark.parametrize("query", ["model=hero.fo3d&time=soon", "colour=red", "speed=-1", "morph.Smile=nan"])
def test_a_wrong_address_is_told_and_something_still_opens(client, query):
    assert "address" in client.refused("view.restore", query=query)
    assert client["view"]["is_shown"]


def test_only_actions_can_be_called_and_only_with_sound_values(client):
    client.go(WALKING)
    for action in ("view.reload", "view.__init__", "edits.apply", "nothing"):
        assert "no action" in client.refused(action)
    assert "not usable" in client.refused("view.speed", speed="fast")
    assert "not usable" in client.refused("view.speed")
    assert "out of range" in client.refused("view.wear", layers={99: 1})
    assert client["view"]["query"] == WALKING


def test_nothing_outside_the_root_opens(client, kit):
    write_tree(kit.parent, {"secret.obj": CUBE})
    (kit / "door.obj").symlink_to(kit.parent / "secret.obj")
    for name in ("../secret.obj", "door.obj", str(kit.parent / "secret.obj")):
        client.do("view.open", kind="model", name=name)
        assert not client["view"]["is_shown"] and client["problems"]["errors"] == 1


def test_with_no_address_the_first_model_opens_dressed(client):
    assert client.go("")["view"]["layers"] == {"1": 1, "2": 1, "3": 1, "4": 1}  # the cub has no fur layer
    assert client.go("model=cub.fo3d")["view"]["layers"] == {}


def test_the_browser_keeps_a_folders_files_together(tmp_path):
    files = dict.fromkeys(["a.obj", "art/b.obj", "art/deep/c.obj", "art/e.obj", "z.obj"], CUBE)
    browser = Client(write_tree(tmp_path, files)).go("")["browser"]
    assert [row["label"] for row in browser["meshes"]] == ["a.obj", "z.obj", "b.obj", "e.obj", "c.obj"]


def test_an_empty_tree_fills_as_files_are_saved(tmp_path):
    client = Client(tmp_path).go("")
    assert not client["view"]["is_shown"]
    client.save_file("cube.obj", CUBE)
    assert client["view"]["name"] == "cube.obj" and client["parts"]["triangles"] == 8


def test_the_browser_has_models_by_parent_and_objects_by_fork(tmp_path):
    lua = 'Model "b" { parent = "c" } Model "c" {} Model "a" { parent = "b" }\n'
    lua += 'Object "x" { forked_from = "y" } Object "y" { forked_from = "x" }\n'
    lua += 'Object "z" { forked_from = "gone" }'
    browser = Client(write_tree(tmp_path, {"all.lua": lua})).go("")["browser"]
    assert [(row["name"], row["depth"]) for row in browser["models"]] == [("c", 0), ("b", 1), ("a", 2)]
    assert [(row["name"], row["depth"]) for row in browser["objects"]] == [("z", 0), ("x", 0), ("y", 1)]


def test_layers_are_named_by_the_settings_or_else_by_their_files(client, kit):
    def hats():
        [layer] = [layer for layer in client["layers"] if layer["index"] == 2]
        return layer["name"], [option["label"] for option in layer["options"][:3]]

    client.go(WALKING)
    assert hats() == ("hat", ["none", "cap", "helmet"])
    client.save_file("sprue.toml", (kit / "sprue.toml").read_text().partition("[layers]")[0])
    assert hats() == ("2 · hat", ["none", "1 · cap", "2 · helmet"])


def test_a_hidden_part_is_explained_with_its_line(client, kit):
    client.save_file("hero.fo3d", (kit / "hero.fo3d").read_text() + "Layer 6 Value 1 Root DisableLayer 2\n")
    client.go(WALKING).do("view.wear", layers={6: 1})
    [row] = [row for row in client["parts"]["rows"] if row["kind"] == "layer" and row["state"] == "hidden"]
    assert (row["excerpt"]["before"], row["excerpt"]["marked"]) == ("Layer 6 Value 1 Root DisableLayer ", "2")
    assert "turned off at hero.fo3d" in client["worn"]["2"]["note"]


def test_directions_turn_the_model_as_the_engine_would(client, kit):
    client.save_file("hero.fo3d", (kit / "hero.fo3d").read_text() + "RotationBone Spine\n")
    client.go(WALKING).do("view.move_to", degrees=90)
    ahead = walking(kit)
    ahead.facing = 90  # the engine's angle is 180 less the direction
    np.testing.assert_allclose(client.points, points_of(ahead), atol=1e-5)
    client.do("view.look_to", degrees=130)
    twisted = walking(kit)
    twisted.move(90, smooth=False)
    twisted.look(130)
    assert not np.allclose(points_of(twisted), points_of(ahead), atol=0.01)
    for shown in (client, Client(kit).go(client["view"]["query"])):
        np.testing.assert_allclose(shown.points, points_of(twisted), atol=1e-5)
    client.do("view.face_front")
    np.testing.assert_allclose(client.points, points_of(walking(kit)), atol=1e-5)


def test_the_legs_walk_under_a_body_that_does_something_else(kit):
    legs = '[engine]\nleg_bones = ["L_Thigh", "R_Thigh"]\n'
    write_tree(kit, {"sprue.toml": (kit / "sprue.toml").read_text() + legs})
    more = "RotationBone Spine\nAnim 0 CritterActionAnim::Walk ModelFile Walk\n"
    write_tree(kit, {"hero.fo3d": (kit / "hero.fo3d").read_text() + more})
    standing, moving = (Client(kit).go("model=hero.fo3d&anim=Unarmed:Wave") for _ in range(2))
    moving.do("view.gait", gait="walk")
    for shown in (standing, moving):
        shown.do("view.tick", seconds=0.2)
    differs = np.abs(standing.points - moving.points).max(1) > 0.01
    assert differs.any() and standing.points[differs, 1].max() < standing.points[:, 1].max() / 2


def test_overlays_stand_where_the_runtime_has_them(client, kit):
    write_tree(kit, {"cube.obj": CUBE, "spark.spk": ""})
    more = "Layer 6 Value 1 Root Cut cube.obj 0 All - - -\nAttachParticles spark.spk Link Head MoveY 0.5\n"
    client.save_file("hero.fo3d", (kit / "hero.fo3d").read_text() + more)
    client.go(f"{WALKING}&layer.6=1&overlays=bounds,frame,cuts,particles,collision")
    hero = walking(kit)
    hero.set_layers({2: 2, 3: 1, 6: 1})
    [box], [cut], [[anchor]] = (outlines(client, name) for name in ("bounds", "cuts", "particles"))
    np.testing.assert_allclose([box.min(0), box.max(0)], hero.bounds(), atol=1e-5)
    np.testing.assert_allclose([cut.min(0), cut.max(0)], [[-1, 0, 0], [1, 0.5, 2]], atol=1e-5)
    np.testing.assert_allclose(anchor, (hero.joint("Head") @ [0, 0.5, 0, 1])[:3], atol=1e-5)
    tilt = np.radians(25.6589)
    for corners, (left, top, width, height) in zip(
        outlines(client, "frame"), (hero.frame_rectangle(), hero.view_rectangle()), strict=True
    ):
        pixels = 40 * corners @ np.array([[1, 0, 0], [0, -np.cos(tilt), np.sin(tilt)]]).T
        np.testing.assert_allclose(pixels[[0, 2]], [[left, top], [left + width, top + height]], atol=1e-3)
    assert client.last["frame"]["remarks"] == ["There is no collision mesh."]


def test_a_reload_keeps_layers_and_time_even_while_playing(client, kit):
    client.go(WALKING).do("view.pause", paused=False)
    client.do("view.tick", seconds=0.2)
    client.save_file(
        "hero.fo3d", replaced(kit / "hero.fo3d", "Model art/fox.glb", "Model art/fox.glb Scale 2")
    )
    assert client["view"]["is_playing"]
    np.testing.assert_allclose(client.points, points_of(walking(kit, 0.45)), atol=1e-5)


@pytest.mark.parametrize(
    ("path", "damage"),
    [("hero.fo3d", "Modle x"), ("art/fox.glb", "glTF"), ("art/palette.png", "x"), ("sprue.toml", "[layers")],
)
def test_the_last_good_model_stays_while_a_file_is_broken(client, kit, path, damage):
    before, good = client.go(WALKING).points, (kit / path).read_bytes()
    image = client.materials[0]["maps"]["base_color"]["image"]
    client.save_file(path, damage)
    assert path in str(client["problems"]["items"]) and client["problems"]["errors"]
    np.testing.assert_allclose(client.points, before, atol=1e-5)
    assert client.materials[0]["maps"]["base_color"]["image"] == image
    client.do("view.seek", seconds=0.1)
    client.save_file(path, good)
    assert client["problems"]["items"] == [] and not client["view"]["banner"]
    np.testing.assert_allclose(client.points, points_of(walking(kit, 0.1)), atol=1e-5)


def test_an_animation_that_has_gone_is_a_warning(client):
    client.go("model=hero.fo3d&clip=Tango")
    assert client["view"]["is_shown"] and "Tango" in client["problems"]["items"][0]["message"]
    client.do("view.play", anim="Unarmed:Wave", clip=None, part=None)
    assert client["problems"]["items"] == []


def test_checking_the_whole_tree_finds_what_is_not_open(client):
    client.go(WALKING).save_file("cub.fo3d", "Model nothing.glb")
    assert client["problems"]["errors"] == 0
    client.do("jobs.check")
    client.finish_jobs()
    assert client["problems"]["items"][0]["excerpt"]["marked"] == "nothing.glb"


@pytest.mark.parametrize("query", [WALKING, "object=shuttle&set.alert=1", "type=beacon&set.alert=1"])
def test_exports_hold_what_is_shown_and_leave_the_root_alone(client, kit, tmp_path, query):
    files = sorted(kit.rglob("*"))
    shown = client.go(query)["parts"]["triangles"]
    asset = sprue.read_asset(write_tree(tmp_path, {"out.glb": client.exported("glb")}) / "out.glb")
    assert shown <= asset.triangle_count < 1.2 * shown  # what a visibility track hides now is there too
    archive = zipfile.ZipFile(io.BytesIO(client.exported("sprites")))
    sheets = [json.loads(archive.read(name)) for name in archive.namelist() if name.endswith(".json")]
    assert sheets and all(len(sheet["frames"]) >= 8 for sheet in sheets)
    assert Image.open(archive.open(sheets[0]["meta"]["image"])).getbbox()
    assert sorted(kit.rglob("*")) == files and not client["edits"]["unsaved"]


@needs_shared
def test_the_tla_human_can_wear_something_on_every_layer():
    client = Client(CORPUS / "tla", "legacy", CORPUS / "tla-enums.json").go(
        "model=art/critters/VbMaleWiry.fo3d"
    )
    bare = client["parts"]["triangles"]
    client.do(
        "view.wear", layers={layer["index"]: layer["options"][1]["value"] for layer in client["layers"]}
    )
    assert len(client["layers"]) > 12 and client["parts"]["triangles"] > 1.5 * bare
    assert client["problems"]["errors"] == 0 < client["problems"]["warnings"]


def test_each_range_has_the_alpha_and_culling_that_the_scene_resolved(tmp_path):
    """One batch holds both materials, and only the glass lets anything show through."""
    faces = "mtllib two.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wall\nf 1 2 3\nusemtl glass\nf 3 2 1\n"
    write_tree(tmp_path, {"two.obj": faces, "two.mtl": "newmtl wall\nd 1\nnewmtl glass\nd 0.5\n"})
    sent = [(each["alpha"], each["cull"]) for each in Client(tmp_path).go("model=two.obj").materials]
    [item] = capture(sprue.open(tmp_path).instance("two.obj")).items
    assert sent == [("opaque", item.materials[0].cull), ("blend", item.materials[1].cull)]


def test_joints_are_named_once_and_say_which_part_of_an_entity_has_them(client, kit):
    names = [joint["name"] for joint in client.go("model=hero.fo3d&layer.1=1").last["scene"]["joints"]]
    assert len(names) > len(sprue.open(kit).instance("hero.fo3d").joint_names) and names.count("Spine") == 1
    joints = client.go("object=freighter").last["scene"]["joints"]
    parts = sprue.open(kit).spawn("freighter").parts.values()
    expected = {(part.name, name) for part in parts for name in part.instance.joint_names}
    assert {(joint["part"], joint["name"]) for joint in joints} == expected


def test_a_model_opens_with_its_first_anim_and_a_bare_mesh_with_its_idle(client):
    lines = "Model art/fox.glb\nAnim 1 CritterActionAnim::Walk ModelFile Walk\nAnim 1 1 ModelFile Idle\n"
    client.go("").save_file("walker.fo3d", lines)
    assert client.go("model=walker.fo3d")["view"]["anim"] == "Unarmed:Walk"
    assert client.go("model=art/fox.glb")["view"]["clip"] == "Idle"
