"""The Clips tab: adding and removing libraries, and their sources beside the model."""

import shutil

import numpy as np
import pytest

import sprue
from tests.support import CORPUS, needs_shared, write_tree
from tests.workbench.client import Client, checked, points_of
from tests.workbench.motions import DANCE, assert_same_pose, direction, draft, joints, odd_dance

PLAIN = "Model art/fox.glb\nTexture 0 palette.png  # the coat\n"


@pytest.fixture
def plain(kit):
    """A description without libraries, in a tree with a folder of motion capture."""
    (kit / "plain.fo3d").write_text(PLAIN)
    (kit / "my takes").mkdir()
    for name in ("Jig", "Reel"):
        shutil.copy(kit / DANCE, kit / f"my takes/{name}.bvh")
    return Client(kit).go("model=plain.fo3d")


def clips_of(client):
    files = [file for library in client["clips"]["libraries"] for file in library["files"]]
    return {file["path"]: [clip["name"] for clip in file["clips"]] for file in files}


def test_the_search_offers_files_with_clips_and_their_folders(plain, kit):
    (kit / "broken.glb").write_bytes(b"glTF")
    assert plain["clips"]["offers"] is None
    plain.do("clips.search")
    plain.finish_jobs()
    offers = {offer["path"]: offer["clips"] for offer in plain["clips"]["offers"]}
    assert offers["my takes/*.bvh"] == ["Jig", "Reel"] and offers[DANCE] == ["Dance"]
    assert offers.keys().isdisjoint({"art/fox.glb", "art/hat_cap.glb", "broken.glb"})
    plain.do("clips.add", path="my takes/Jig.bvh")
    assert [offer["path"] for offer in plain["clips"]["offers"] if offer["is_added"]] == ["my takes/Jig.bvh"]


def test_a_library_is_one_line_and_plays_at_once(plain, kit):
    plain.do("clips.add", path="my takes/*.bvh")
    assert clips_of(plain) == {"my takes/Jig.bvh": ["Jig"], "my takes/Reel.bvh": ["Reel"]}
    assert (plain["view"]["clip"], plain["view"]["source"]) == ("Jig", "my takes/Jig.bvh")
    assert (kit / "plain.fo3d").read_text() == PLAIN
    plain.do("view.seek", seconds=0.4)
    plain.do("edits.save")
    assert (kit / "plain.fo3d").read_text() == PLAIN.replace("glb\n", 'glb\nClips "my takes/*.bvh"\n')
    fox = checked(kit).instance("plain.fo3d")
    fox.play_clip("Jig", fade=0)
    fox.seek(0.4)
    assert_same_pose(plain, fox)

    plain.do("clips.remove", number=0)
    assert draft(plain, "plain.fo3d") == PLAIN
    assert (plain["view"]["clip"], plain["view"]["source"], plain["problems"]["warnings"]) == (
        "Idle",
        None,
        0,
    )


def test_a_clip_whose_name_is_taken_is_listed_as_it_plays(client, kit):
    (kit / "more").mkdir()
    client.save_file("more/Walk.bvh", (kit / DANCE).read_text())
    client.go("model=hero.fo3d").do("clips.add", path="more/Walk.bvh")
    assert clips_of(client) == {DANCE: ["Dance"], "more/Walk.bvh": ["more/Walk.bvh:Walk"]}
    assert client.last["frame"]["clock"]["clip"] == "more/Walk.bvh:Walk"


def test_removing_a_library_asks_about_the_lines_that_need_it(client, kit):
    pair = "CritterStateAnim::Unarmed CritterActionAnim::Idle"
    needy = [f"Anim {pair} {DANCE} Base", f"AnimSpeed {pair} 2", "Event Dance clap 0.5"]
    client.save_file("plain.fo3d", "\n".join([f"{PLAIN}Clips {DANCE}", *needy, "Event Walk step 0\n"]))
    asked = client.go("model=plain.fo3d").attempt("clips.remove", number=0)
    assert asked["question"]["items"] == needy and not client["edits"]["unsaved"]
    client.answer(asked, "Remove them too")
    assert draft(client, "plain.fo3d") == f"{PLAIN}Event Walk step 0\n"
    assert (client["problems"]["errors"], client["view"]["clip"]) == (0, "Idle")


def test_only_files_of_the_tree_that_bring_clips_can_be_added(plain, kit):
    shutil.copy(kit / DANCE, kit.parent / "Outside.bvh")
    (kit / ".hidden").mkdir()
    shutil.copy(kit / DANCE, kit / ".hidden/A.bvh")
    (kit / "Link.bvh").symlink_to(kit.parent / "Outside.bvh")
    plain.session.files_changed({".hidden/A.bvh", "Link.bvh"})
    outside = "../Outside.bvh", "../*.bvh", str(kit.parent / "Outside.bvh"), "C:/Outside.bvh", "Link.bvh"
    for path in (*outside, ".hidden/A.bvh", ".hidden/*.bvh", "", "sprue.toml"):
        assert "matches no mesh file" in plain.refused("clips.add", path=path)
        assert "no Clips line" in plain.refused("clips.show", file=path or "x")
    for path in ("art/fox.glb", "art/hat_cap.glb"):
        assert "has no clips that plain.fo3d lacks" in plain.refused("clips.add", path=path)
    assert "that line is gone" in plain.refused("clips.remove", number=-1)
    assert not plain["edits"]["unsaved"]
    assert "description" in plain.go("model=art/fox.glb").refused("clips.add", path=DANCE)


@pytest.mark.parametrize("query", ["model=hero.fo3d", "model=cub.fo3d", "model=hero.fo3d&look=90&move=90"])
def test_the_source_stands_beside_the_model_and_keeps_in_step(client, query):
    client.go(f"{query}&source={DANCE}&clip=Dance&time=0")
    source, height = np.array([*joints(client, of_source=True).values()]), np.ptp(client.points[:, 1])
    assert np.ptp(source[:, 1]) == pytest.approx(height, rel=0.2)
    assert source[:, 1].min() == pytest.approx(client.points[:, 1].min(), abs=1e-3)
    apart = np.linalg.norm(source.mean(0) - joints(client)["Hips"])
    assert 0.7 * height < apart < 1.5 * height
    client.do("view.pause", paused=False)
    for _ in range(5):  # past the end of the loop
        client.do("view.tick", seconds=0.37)
        ours, theirs = joints(client), joints(client, of_source=True)
        assert direction(ours, "L_Arm", "L_Forearm") @ direction(theirs, "LeftArm", "LeftForeArm") > 0.999


def test_the_source_runs_backwards_with_a_reversed_clip(client, kit):
    anim = f"Anim CritterStateAnim::Unarmed CritterActionAnim::Idle {DANCE} ~Base"
    client.save_file("plain.fo3d", f"{PLAIN}Clips {DANCE}\n{anim}\n")
    client.go(f"model=plain.fo3d&source={DANCE}&time=0.3")
    ours, theirs = joints(client), joints(client, of_source=True)
    assert direction(ours, "L_Arm", "L_Forearm") @ direction(theirs, "LeftArm", "LeftForeArm") > 0.999


def test_a_source_with_a_mesh_is_drawn_but_never_counted_or_exported(plain, kit):
    plain.save_file("art/twin.glb", (kit / "art/fox.glb").read_bytes())
    plain.do("clips.add", path="art/twin.glb")
    triangles = plain["parts"]["triangles"]
    twin = len(points_of(sprue.open(kit).instance("art/twin.glb"))) // 3
    assert len(plain.points) // 3 == triangles + twin
    exported = plain.exported("glb")
    plain.do("clips.hide")
    assert len(plain.points) // 3 == triangles and plain.last["frame"]["clips"] is None
    assert plain.exported("glb") == exported


def test_a_source_needs_no_textures(plain, kit):
    plain.save_file("far.glb", (kit / "art/fox.glb").read_bytes().replace(b"palette.png", b"missing.png"))
    plain.do("clips.add", path="far.glb")
    assert "Head" in joints(plain, of_source=True) and plain["problems"]["errors"] == 0


@pytest.mark.parametrize("is_reopened", [False, True])
def test_a_library_that_cannot_be_mapped_shows_its_bone_map_until_it_can(plain, kit, is_reopened):
    plain.save_file("Odd.bvh", odd_dance(kit))
    plain.do("clips.add", path="Odd.bvh")
    if is_reopened:
        plain.go("model=plain.fo3d")
        assert not plain["view"]["is_shown"] and clips_of(plain) == {"Odd.bvh": []}
        plain.do("clips.show", file="Odd.bvh")
    assert plain["problems"]["errors"] == 1
    assert "Bone6" in joints(plain, of_source=True) and "R_Arm" in joints(plain)
    first = [(row["bone"], row["status"]) for row in plain["bonemap"]["rows"][:2]]
    assert first == [("right_upper_arm", "lacking"), ("right_lower_arm", "lacking")]

    plain.do("bonemap.assign", bone="right_upper_arm", side="source", joint="Bone6")
    plain.do("bonemap.assign", bone="right_lower_arm", side="source", joint="Bone7")
    assert (plain["problems"]["errors"], plain["view"]["banner"], plain["view"]["clip"]) == (0, "", "Odd")
    plain.do("view.seek", seconds=0.5)
    ours, theirs = joints(plain), joints(plain, of_source=True)
    assert direction(ours, "R_Arm", "R_Forearm") @ direction(theirs, "Bone6", "Bone7") > 0.999
    plain.do("edits.save")
    assert "Odd" in checked(kit).instance("plain.fo3d").clip_names


def test_the_clip_of_a_removed_library_gives_way_to_the_default_animation(client):
    client.go(f"model=hero.fo3d&source={DANCE}&clip=Dance").do("clips.remove", number=0)
    view = client["view"]
    assert (view["anim"], view["clip"], view["source"]) == ("Unarmed:Idle", None, None)
    assert not client["problems"]["items"]


@needs_shared
def test_a_source_whose_only_faces_are_boots_is_as_tall_as_the_model(tmp_path):
    critters = CORPUS / "tla/art/critters"
    body, boots = "CR_HumanMaleStrong.x", "ATR_HumFNor_FeeCombatArmor.x"
    files = {name: (critters / name).read_bytes() for name in (boots, body)}
    client = Client(write_tree(tmp_path, files | {"man.fo3d": f"Model {body}\nClips {boots}\n"}), "legacy")
    client.go(f"model=man.fo3d&source={boots}&time=0")
    ours, theirs = (
        np.linalg.norm(places["Head"] - places["L_Foot"])
        for places in (joints(client), joints(client, of_source=True))
    )
    assert theirs == pytest.approx(ours, rel=0.2)
