"""The Mix tab gives the poses that the runtime gives a game, and keeps them in the address."""

import numpy as np
import pytest

import sprue
from tests.workbench.client import Client, replaced
from tests.workbench.motions import assert_same_pose, direction, joints

GAITS = "blend.Idle=0&blend.Walk=0.7&blend.Run=2"
MIXES = [
    f"{GAITS}&at=1.2",
    "blend.Idle=0,0&blend.Walk=0,1&blend.Run=1,0&at=0.2,0.3",
    "anim=Unarmed:Walk&track=Attack&mask.Spine=1&weight=0.8",
    "clip=Run&track=Wave&mask.Spine=1&mask.Head=0.25&additive=true",
    f"{GAITS}&at=2&track=Attack&mask.Spine=1&once=true",
    "clip=Walk&look=120&move=120&aim.Head=1,1,1,0.7&reach.L_Foot=0.1,0.2,0.1,1&pole.L_Foot=1,0.3,1",
]


def game(client, name="hero.fo3d"):
    """An instance on which the Python of the Mix tab has been run."""
    hero = sprue.open(client.root).instance(name)
    exec(client.last["frame"]["mix"]["python"], {"hero": hero})
    hero.seek(0)
    return hero


@pytest.mark.parametrize("name", ["hero.fo3d", "cub.fo3d"])
@pytest.mark.parametrize("mix", MIXES)
def test_playing_pausing_and_the_address_all_give_the_pose_of_the_python(client, mix, name):
    hero = game(client.go(f"model={name}&{mix}"), name)
    for _ in range(3):
        client.do("view.tick", seconds=0.17)
        hero.update(0.17)
        assert_same_pose(client, hero)
    client.do("view.pause", paused=True)
    assert_same_pose(client, hero)
    client.save_file("hero.fo3d", (client.root / "hero.fo3d").read_text() + "\n")
    assert_same_pose(client, hero)
    assert_same_pose(client.go(client["view"]["query"]), hero)
    assert client["problems"]["warnings"] == 0


def test_a_blend_is_built_clip_by_clip(client):
    client.go("model=hero.fo3d&anim=Unarmed:Wave&time=0.2")
    for clip in ("Idle", "Walk", "Run"):
        client.do("mix.add_clip", clip=clip)
    client.do("mix.place_clip", clip="Run", point=[5])
    client.do("mix.move", at=[2])
    assert client.last["frame"]["mix"] == {
        "shares": {"Walk": pytest.approx(0.75), "Run": pytest.approx(0.25)},
        "python": 'hero.blend({"Idle": 0, "Walk": 1, "Run": 5}, at=2, fade=0)',
    }
    hero = game(client)
    hero.seek(client["view"]["time"])
    assert_same_pose(client, hero)

    client.do("mix.dimensions", count=2)
    client.do("mix.add_clip", clip="Attack")
    assert client["view"]["mix"]["blend"] == {"Idle": [0, 0], "Walk": [1, 0], "Run": [5, 0], "Attack": [0, 1]}
    client.do("mix.dimensions", count=1)
    assert client["view"]["mix"]["blend"]["Attack"] == [6]
    for clip in ("Idle", "Walk", "Run", "Attack"):
        client.do("mix.remove_clip", clip=clip)
    assert client.last["frame"]["clock"]["clip"] == "Wave" and client.last["frame"]["mix"] is None


def test_choosing_an_animation_ends_the_blend_and_keeps_the_rest(client):
    client.go(f"model=hero.fo3d&{GAITS}&at=1&track=Wave").do("view.play", anim=None, clip="Run", part=None)
    assert client["view"]["query"] == "model=hero.fo3d&clip=Run&track=Wave"
    assert_same_pose(client, game(client))


def test_a_mask_leaves_the_other_joints_to_the_clip_below(client):
    walking = joints(client.go("model=hero.fo3d&clip=Walk&time=0.3"))
    client.do("mix.track", clip="Attack")
    client.do("mix.mask", joint="R_Arm", weight=1)
    moved = {name for name, place in joints(client).items() if np.linalg.norm(place - walking[name]) > 1e-5}
    assert moved == {"R_Forearm", "R_Hand", "R_Grip"}
    client.do("mix.weigh", weight=0)
    np.testing.assert_allclose(joints(client)["R_Hand"], walking["R_Hand"], atol=1e-5)
    client.do("mix.track", clip=None)
    assert client["view"]["query"] == "model=hero.fo3d&clip=Walk&time=0.3"


def test_the_timeline_spans_a_longer_track_and_a_clip_played_once_comes_again(client, kit):
    lengths = {clip.name: clip.duration for clip in sprue.open(kit).instance("hero.fo3d").model.clips}
    cycles = np.ceil(lengths["Wave"] / lengths["Run"])
    client.go("model=hero.fo3d&clip=Run&track=Wave")
    assert cycles > 1 and client.last["frame"]["clock"]["duration"] == pytest.approx(cycles * lengths["Run"])
    client.do("mix.switch", option="once", on=True)
    late, span = 1.5 * lengths["Run"], client.last["frame"]["clock"]["duration"]
    hero = game(client)
    hero.update(late)
    client.do("view.seek", seconds=late)
    assert_same_pose(client, hero)
    client.do("view.pause", paused=False)
    client.do("view.tick", seconds=span)
    assert_same_pose(client, hero)
    assert client.last["frame"]["clock"]["time"] == pytest.approx(late)


def test_a_foot_stays_on_its_handle_and_the_knee_points_to_the_pole(client):
    client.go("model=hero.fo3d&clip=Walk")
    foot = joints(client)["L_Foot"]
    client.do("mix.add_goal", kind="reach", joint="L_Foot")
    assert client["view"]["mix"]["reach"]["L_Foot"] == pytest.approx([*foot, 1], abs=1e-4)
    handle, pole = np.array([0.12, 0.2, 0.08]), np.array([2, 0.3, 0])
    client.do("mix.drag", kind="reach", joint="L_Foot", point=handle.tolist())
    client.do("mix.pole", joint="L_Foot", on=True)
    client.do("mix.drag", kind="pole", joint="L_Foot", point=pole.tolist())
    for _ in range(3):
        client.do("view.tick", seconds=0.2)
        places = joints(client)
        np.testing.assert_allclose(places["L_Foot"], handle, atol=1e-4)
        hip, along = places["L_Thigh"], direction(places, "L_Thigh", "L_Foot")
        knee, wanted = np.cross(along, places["L_Shin"] - hip), np.cross(along, pole - hip)
        assert knee @ wanted == pytest.approx(np.linalg.norm(knee) * np.linalg.norm(wanted), rel=1e-4)

    client.do("view.pause", paused=True)
    client.do("mix.weigh_goal", kind="reach", joint="L_Foot", weight=0.5)
    half = joints(client)["L_Foot"]
    client.do("mix.remove_goal", kind="reach", joint="L_Foot")
    np.testing.assert_allclose(half, (joints(client)["L_Foot"] + handle) / 2, atol=5e-3)
    assert client["view"]["query"] == "model=hero.fo3d&clip=Walk&time=0.6"


def test_a_reach_past_a_wrist_bends_the_arm(client):
    client.go("model=hero.fo3d&time=0").do("mix.add_goal", kind="reach", joint="L_Grip")
    handle = joints(client)["L_Arm"] + (0.1, 0, 0.15)
    client.do("mix.drag", kind="reach", joint="L_Grip", point=handle.tolist())
    np.testing.assert_allclose(joints(client)["L_Grip"], handle, atol=2e-4)
    assert client.last["frame"]["mix"]["python"].endswith('chain=["L_Arm", "L_Forearm"])')


def test_a_head_faces_its_handle(client):
    client.go("model=hero.fo3d&time=0").do("mix.add_goal", kind="aim", joint="Head")
    head = joints(client)["Head"]
    ahead = np.array(client["view"]["mix"]["aim"]["Head"][:3]) - head
    assert ahead[2] > 0.3 and ahead[:2] == pytest.approx([0, 0], abs=1e-4)
    client.do("mix.drag", kind="aim", joint="Head", point=(head + np.array([1, 0, 1])).tolist())
    across = direction(joints(client), "R_Eye", "L_Eye")
    assert across @ (1, 0, 1) == pytest.approx(0, abs=1e-3) and across[0] > 0.6


def test_what_the_model_cannot_do_is_refused_and_changes_nothing(client):
    query = client.go(f"model=hero.fo3d&{GAITS}&time=0")["view"]["query"]
    assert "'Walk'" in client.refused("mix.add_clip", clip="Wolk")
    assert "a point twice" in client.refused("mix.place_clip", clip="Run", point=[0])
    assert "at" in client.refused("mix.move", at=[0, 1])
    assert "no clip" in client.refused("mix.track", clip="Fly")
    assert "no joint" in client.refused("mix.mask", joint="Wing", weight=1)
    assert "too short" in client.refused("mix.add_goal", kind="reach", joint="Hips")
    assert "has no reach" in client.refused("mix.drag", kind="reach", joint="L_Foot", point=[0, 0, 0])
    assert "not usable" in client.refused("mix.weigh", weight=2)
    assert client["view"]["query"] == query and not client["edits"]["unsaved"]
    for wrong in ("aim.Head=1,2", "at=x", "weight=7", "blend.Idle=nan", "mix=1"):
        assert "address cannot be read" in client.refused("view.restore", query=f"model=hero.fo3d&{wrong}")


def test_a_part_of_a_mix_that_is_gone_is_a_warning_until_it_is_back_or_taken_out(client, kit):
    client.go("model=hero.fo3d&time=0.3&track=Dance&reach.L_Foot=0.1,0.2,0.1,1&aim.Beak=0,0,1,1")
    dancing, template = joints(client), (kit / "TEMPLATE_fox.fo3d").read_text()
    client.do("mix.remove_goal", kind="aim", joint="Beak")
    assert client["problems"]["warnings"] == 0
    client.save_file("TEMPLATE_fox.fo3d", replaced(kit / "TEMPLATE_fox.fo3d", "Clips art/Dance.bvh", ""))
    assert "no clip 'Dance'" in str(client["problems"])
    np.testing.assert_allclose(joints(client)["L_Foot"], (0.1, 0.2, 0.1), atol=1e-4)
    client.save_file("TEMPLATE_fox.fo3d", template)
    np.testing.assert_allclose(joints(client)["L_Hand"], dancing["L_Hand"], atol=1e-5)


def test_a_mesh_is_exported_without_the_mix(client, kit):
    client.go(f"model=hero.fo3d&{MIXES[-1]}&{GAITS}&track=Wave")
    assert client.exported("glb") == Client(kit).go("model=hero.fo3d&clip=Walk").exported("glb")


def test_an_animated_picture_plays_the_mix(client):
    client.go(f"model=hero.fo3d&{GAITS}&at=1.2&aim.Head=1,1,1,1&time=0.2")
    client.do("export.preview", options={"kind": "loop", "size": 48, "fps": 4})
    client.finish_jobs()
    client.do("export.download")
    hero = sprue.open(client.root).instance("hero.fo3d")
    hero.blend({"Idle": 0, "Walk": 0.7, "Run": 2}, at=1.2, fade=0)
    hero.aim("Head", (1, 1, 1))
    expected = sprue.render(hero, size=48, fps=4, animated=True).encode(".gif")
    assert client.last["download"]["data"].tobytes() == expected
