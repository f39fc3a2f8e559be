"""Correcting a bone map writes `[retarget]`, and moves the result at once."""

import shutil

import numpy as np
import pytest

from tests.workbench.client import checked
from tests.workbench.motions import DANCE, direction, draft, joints, odd_dance


@pytest.fixture
def dancer(client):
    return client.go(f"model=hero.fo3d&clip=Dance&source={DANCE}&time=0.4")


def added(client):
    """What the unsaved edits have put at the end of sprue.toml."""
    on_disk, text = (client.root / "sprue.toml").read_text(), draft(client, "sprue.toml")
    assert text.startswith(on_disk)
    return text.removeprefix(on_disk).strip().splitlines()


def row(client, name):
    [found] = [r for r in client["bonemap"]["rows"] if name == (r["bone"] or [*r["model"], *r["source"]][0])]
    return found["model"], found["source"], found["status"], found["is_given"]


def test_what_is_unmapped_comes_first(dancer):
    assert [r["status"] for r in dancer["bonemap"]["rows"][:8]] == ["idle"] * 7 + [
        "paired"
    ]  # ears, eyes, tail
    assert row(dancer, "left_lower_arm") == (["L_Forearm"], ["LeftForeArm"], "paired", False)
    assert row(dancer, "left_thumb") == ([], [], "absent", False)


def test_a_bone_follows_the_joint_that_it_is_given(dancer, kit):
    guessed = joints(dancer)
    dancer.do("bonemap.assign", bone="left_lower_arm", side="source", joint="LeftHand")
    dancer.do("bonemap.leave_out", name="left_hand")
    assert added(dancer) == ['[retarget."art/Dance.bvh"]', 'left_lower_arm = "LeftHand"', 'left_hand = ""']
    assert row(dancer, "left_lower_arm") == (["L_Forearm"], ["LeftHand"], "paired", True)
    assert row(dancer, "left_hand") == (["L_Hand"], [], "left_out", True)
    ours, theirs = joints(dancer), joints(dancer, of_source=True)
    assert direction(ours, "L_Arm", "L_Forearm") @ direction(theirs, "LeftArm", "LeftHand") > 0.9999
    assert dancer["view"]["time"] == 0.4 and not np.allclose(
        ours["L_Forearm"], guessed["L_Forearm"], atol=1e-3
    )

    dancer.do("bonemap.guess", name="left_hand")
    assert added(dancer) == ['[retarget."art/Dance.bvh"]', 'left_lower_arm = "LeftHand"']
    dancer.do("bonemap.guess")
    assert not dancer["edits"]["unsaved"]
    np.testing.assert_allclose(joints(dancer)["L_Forearm"], guessed["L_Forearm"], atol=1e-6)
    dancer.do("edits.undo")
    dancer.do("edits.save")
    checked(kit)


def test_the_models_own_bones_go_into_the_table_of_its_mesh(dancer):
    dancer.do("bonemap.assign", bone="left_palm", side="model", joint="L_Grip")
    assert added(dancer) == ['[retarget."art/fox.glb"]', 'left_palm = "L_Grip"']
    assert row(dancer, "left_palm") == (["L_Grip"], [], "idle", True)
    dancer.do("bonemap.guess", name="left_palm")
    assert not dancer["edits"]["unsaved"]


@pytest.fixture
def plumed(dancer, kit):
    """The source has a plume on its head, which nothing in the fox is named after."""
    head, motion = (kit / DANCE).read_text().split("MOTION")
    plume = "JOINT Plume { OFFSET 0 0 -9 CHANNELS 1 Xrotation End Site { OFFSET 0 0 -9 } }\n}\n"
    _, count, time, *frames = motion.splitlines()
    frames = [f"{frame} {2 * number}" for number, frame in enumerate(frames)]
    dancer.save_file(
        DANCE, head.rstrip().removesuffix("}") + plume + "\n".join(["MOTION", count, time, *frames])
    )
    return dancer


def test_a_joint_that_moves_nothing_is_paired_or_left_out(plumed):
    assert plumed["bonemap"]["rows"][0]["source"] == ["Plume"] and plumed["problems"]["warnings"] == 1
    tail = joints(plumed)["Tail3"]
    plumed.do("bonemap.pair", model="Tail1", source="Plume")
    assert added(plumed)[1:] == ['Tail1 = "Plume"'] and plumed["problems"]["warnings"] == 0
    assert row(plumed, "Tail1") == (["Tail1"], ["Plume"], "paired", True)
    assert np.linalg.norm(joints(plumed)["Tail3"] - tail) > 0.02
    plumed.do("bonemap.guess", name="Tail1")
    plumed.do("bonemap.leave_out", name="Plume")
    assert added(plumed)[1:] == ['Plume = ""'] and plumed["problems"]["warnings"] == 0
    assert row(plumed, "Plume") == ([], ["Plume"], "left_out", True)
    plumed.do("edits.undo")
    plumed.do("bonemap.leave_out_unplayed")
    assert added(plumed)[1:] == ['Plume = ""']


def test_a_pair_that_would_stop_another_model_is_asked_about(plumed, kit):
    shutil.copy(kit / DANCE, kit / "Person.bvh")
    plumed.save_file("person.fo3d", f"Model Person.bvh\nClips {DANCE}\n")
    asked = plumed.attempt("bonemap.pair", model="Tail1", source="Plume")
    assert asked["question"]["items"] == ["person.fo3d"] and not plumed["edits"]["unsaved"]
    assert plumed.answer(asked, "Go on")["succeeded"]


def test_an_entry_changes_in_place_under_either_of_its_names(dancer, kit):
    table = '[retarget."art/D*.bvh"]  # mine\nL_Hand   = "LeftForeArm"  # odd\n'
    before = (kit / "sprue.toml").read_text()
    dancer.save_file("sprue.toml", before + table)
    dancer.do("bonemap.assign", bone="left_hand", side="source", joint="LeftHand")
    assert draft(dancer, "sprue.toml") == before + table.replace("LeftForeArm", "LeftHand")


@pytest.mark.parametrize(("is_alike", "table"), [(True, "takes/*.bvh"), (False, "takes/A.bvh")])
def test_a_wildcard_shares_one_table_while_its_files_are_alike(client, kit, is_alike, table):
    (kit / "takes").mkdir()
    shutil.copy(kit / DANCE, kit / "takes/A.bvh")
    (kit / "takes/B.bvh").write_text(
        (kit / DANCE).read_text().replace("JOINT ", "JOINT " + "x_" * (not is_alike))
    )
    client.save_file("plain.fo3d", "Model art/fox.glb\nClips takes/*.bvh\n")
    client.go("model=plain.fo3d&source=takes/A.bvh").do(
        "bonemap.assign", bone="head", side="source", joint="Neck"
    )
    assert added(client) == [f'[retarget."{table}"]', 'head = "Neck"'] and client["problems"]["errors"] == 0


def test_a_tree_without_settings_gets_them_on_saving(client, kit):
    (kit / "sprue.toml").unlink()
    (kit / "Odd.bvh").write_text(odd_dance(kit).replace("Bone6", 'a"b\\'))
    (kit / "plain.fo3d").write_text("Model art/fox.glb\nClips Odd.bvh\n")
    client.session.files_changed({"sprue.toml", "Odd.bvh", "plain.fo3d"})
    client.go("model=plain.fo3d&source=Odd.bvh")
    client.do("bonemap.assign", bone="right_upper_arm", side="source", joint='a"b\\')
    assert row(client, "right_upper_arm")[1] == ['a"b\\'] and not (kit / "sprue.toml").exists()


def test_what_cannot_be_paired_is_refused(dancer):
    assert "left_hand" in dancer.refused("bonemap.assign", bone="left_hnad", side="source", joint="Hips")
    assert "art/fox.glb has no bone" in dancer.refused(
        "bonemap.assign", bone="head", side="model", joint="Neck"
    )
    assert "Spine cannot drive Tail1" in dancer.refused("bonemap.pair", model="Tail1", source="Spine")
    assert "has no bone" in dancer.refused("bonemap.leave_out", name="")
    assert not dancer["edits"]["unsaved"]
    dancer.do("clips.hide")
    assert dancer["bonemap"] is None and "no source" in dancer.refused("bonemap.guess")
