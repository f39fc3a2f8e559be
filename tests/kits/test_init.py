"""`sprue init` on made-up kits."""

import shlex
from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.assets import Asset, Material, Skeleton
from sprue.assets.transforms import rotation, scaling, translation
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from sprue.meshops.hierarchy import Leaf, with_leaves
from sprue.meshops.select import select
from tests.formats.written import arm, tetrahedron
from tests.retargeting.people import person, squat, with_clips
from tests.support import name_in_a_code_page, run_sprue, write_tree

TALL, SHORT, ACTOR = person("unreal"), person("unreal", leg=0.6, arm=0.4), person("mixamo")
BODY = {"Hero.glb": write_glb(TALL.asset)}


def garment(wearer, *bones):
    """Return the boxes of the body that are on bones whose names hold one of these words."""
    (mesh,) = wearer.asset.drawables
    joints = [joint for bone, joint in wearer.joints.items() if any(word in bone for word in bones)]
    own = select(mesh, np.isin(mesh.joints[mesh.influences[mesh.triangles[:, 0], 0]], joints))
    return replace(wearer.asset, drawables=(own,))


def prop(size=0.5, at=(0, 0, 0), **options):
    """Return a rigid thing that is twice `size` long on Y."""
    skeleton = Skeleton.from_matrices(
        ["", "Thing"], [-1, 0], [np.eye(4), translation(*at) @ scaling(size, size, size)]
    )
    return Asset(skeleton, (tetrahedron("Thing", 1, [1], [np.eye(4)]),), **options)


def initialised(root, files):
    """Return the characters by their descriptions, and the report. The check must find no error."""
    packed = {path: write_glb(each) if isinstance(each, Asset) else each for path, each in files.items()}
    report = sprue.init(write_tree(root, packed))
    assert [fault for fault in sprue.check(root).errors if fault.file not in report.unplaced] == []
    return {character.description: character for character in report.characters}, report


def test_garments_get_the_layers_where_they_sit_and_the_bodies_that_they_fit(tmp_path):
    sets = {
        "1": ("spine", "hips"),
        "2": ("_arm",),
        "3": ("hand", "index"),
        "4": ("_leg",),
        "5": ("foot", "toes"),
    }
    files = {f"Parts [A] #1/tall_{n}.glb": garment(TALL, *bones) for n, bones in sets.items()}
    files |= {
        "short_1.glb": garment(SHORT, "spine", "_leg", "hips", "upper_arm"),
        "Hair Bob.glb": garment(SHORT, "head"),
    }
    found, report = initialised(tmp_path, BODY | files | {"bodies/Imp.glb": SHORT.asset})
    assert {layer: [*values] for layer, values in found["Hero.fo3d"].layers.items()} == {
        "torso": ["tall_1"],
        "arms": ["tall_2"],
        "hands": ["tall_3"],
        "legs": ["tall_4"],
        "feet": ["tall_5"],
        "hair": ["bob"],
    }
    assert [*found["Imp.fo3d"].layers] == ["outfit", "hair"] and report.unplaced == {}
    worn = sprue.open(tmp_path).instance("Hero.fo3d", {"feet": "tall_5"})
    link = worn.outfit.parts[1].link
    assert (link.child, link.covers[0].layer) == ("Parts [A] #1/tall_5.glb", 0)


def test_names_part_what_sits_in_one_place_and_join_a_left_and_a_right(tmp_path):
    parts = {
        "Male_Scout_Hood": "head",
        "Male_Scout_Helmet": "head",
        "Female_Scout_Hood": "head",
        "Beard": "head",
    }
    parts |= {
        "Scout_Pauldron_L": "left_upper_arm",
        "Scout_Pauldron_R": "right_upper_arm",
        "Top_Secret": "foot",
    }
    files = {f"{name}.glb": garment(TALL, bone) for name, bone in parts.items()}
    found, report = initialised(tmp_path, files | {"Male.glb": TALL.asset})
    assert found["Male.fo3d"].layers == {
        "shoulders": {"scout": 1},
        "feet": {"top_secret": 1},
        "beard": {"beard": 1},
        "hat": {"scout_helmet": 1, "scout_hood": 2},
    }
    assert len(sprue.open(tmp_path).instance("Male.fo3d", {"shoulders": "scout"}).children) == 2
    assert [*report.unplaced] == ["Female_Scout_Hood.glb"]


def test_a_whole_outfit_is_no_second_body(tmp_path):
    painted = replace(TALL.asset.drawables[0], materials=(Material("red", (1, 0, 0, 1)),))
    found, _ = initialised(tmp_path, BODY | {"Outfits/Monk.glb": replace(TALL.asset, drawables=(painted,))})
    assert [*found] == ["Hero.fo3d"] and found["Hero.fo3d"].layers == {"outfit": {"monk": 1}}


def test_a_prop_goes_by_its_kind_and_not_by_a_part_of_the_body_in_its_name(tmp_path):
    found, _ = initialised(tmp_path, BODY | {"Axe_Two_Hand.glb": prop(), "Sword_Short.glb": prop(0.3)})
    assert {layer: len(values) for layer, values in found["Hero.fo3d"].layers.items()} == {"weapon": 2}


@pytest.mark.parametrize("options", [{}, {"droop": 50, "seed": 7}], ids=["T pose", "A pose"])
def test_without_a_grip_bone_a_prop_lies_in_the_palm_and_points_ahead(tmp_path, options):
    hero = person("unreal", **options)
    initialised(tmp_path, {"Hero.glb": hero.asset, "sword.glb": prop(), "shield.glb": prop(0.3)})
    worn = sprue.open(tmp_path).instance("Hero.fo3d", {"weapon": "sword", "offhand": "shield"})
    for part, hand in zip(worn.children, ("right_hand", "left_hand"), strict=True):
        assert 0.05 < np.linalg.norm(part.joint("Thing")[:3, 3] - hero.places()[hand][0]) < 0.13
        assert part.joint("Thing")[:3, 1] / np.linalg.norm(part.joint("Thing")[:3, 1]) == pytest.approx(
            [0, 0, 1], abs=0.1
        )


def armed():
    """Return a body with a grip in each hand, two swords and a shield on those, and a helmet."""
    asset, joints, count = TALL.asset, TALL.joints, len(TALL.asset.skeleton)
    turned = (0, 0.1, 0, 0, 1, 0, 0, 1, 1, 1)
    leaves = [Leaf("weapon_socket_r", joints["right_hand"]), Leaf("weapon_socket_l", joints["left_hand"])]
    leaves += [Leaf("Long Sword", count, turned), Leaf("T-Bone", count, turned), Leaf("Disc", count + 1)]
    leaves += [Leaf("Hero_Helmet", joints["head"])]
    gear = (
        tetrahedron(leaf.name, n, [n], [scaling(0.3, 0.3, 0.3)])
        for n, leaf in enumerate(leaves[2:], count + 2)
    )
    return Asset(with_leaves(asset.skeleton, leaves), (*asset.drawables, *gear))


def test_built_in_gear_becomes_layer_values_and_props_hang_as_it_does(tmp_path):
    found, _ = initialised(tmp_path, {"Hero.glb": armed(), "axe.glb": prop()})
    layers = found["Hero.fo3d"].layers
    assert layers == {
        "hat": {"helmet": 1},
        "weapon": {"long_sword": 1, "t_bone": 2, "axe": 3},
        "offhand": {"disc": 1},
    }
    for worn, shown in (
        ({}, ["Body"]),
        ({"weapon": "t_bone", "hat": "helmet"}, ["Body", "Hero_Helmet", "T-Bone"]),
    ):
        hero = sprue.open(tmp_path).instance("Hero.fo3d", worn)
        assert (
            sorted(hero.model.mesh.drawables[s.drawable].name for b in hero.batches for s in b.ranges)
            == shown
        )
    hero = sprue.open(tmp_path).instance("Hero.fo3d", {"weapon": "axe"})
    expected = (
        hero.joint("weapon_socket_r") @ translation(0, 0.1, 0) @ rotation(1, 180) @ scaling(0.5, 0.5, 0.5)
    )
    assert hero.children[0].joint("Thing") == pytest.approx(expected, abs=1e-4)


def test_a_rigid_hat_stays_where_it_was_modelled_or_is_set_on_the_head(tmp_path):
    initialised(
        tmp_path, BODY | {"hat_a.glb": prop(0.1, (0, 1.62, 0)), "hat_b.glb": prop(0.1), "house.glb": prop(4)}
    )
    places = [
        sprue.open(tmp_path).instance("Hero.fo3d", {"hat": n}).children[0].joint("Thing")[:3, 3] for n in "ab"
    ]
    assert places[0] == pytest.approx([0, 1.62, 0], abs=1e-3) and places[1] == pytest.approx(
        [0, 1.6, 0], abs=0.03
    )


def test_one_copy_is_taken_and_units_are_converted(tmp_path):
    in_centimetres = write_fbx(prop(50, unit_metres=0.01))
    files = {"glTF/sword.glb": prop(), "FBX/Sword.fbx": in_centimetres, "FBX/axe.fbx": in_centimetres}
    found, report = initialised(
        tmp_path, BODY | files | {"OBJ/club.obj": "v 0 0 0\nv 0 80 0\nv 9 0 0\nf 1 2 3"}
    )
    library = sprue.open(tmp_path)
    assert library.settings.convert.metres and any(
        "FBX/Sword.fbx is for glTF/sword.glb" in g for g in report.guesses
    )
    for name, length in (("axe", 1), ("club", 0.8), ("sword", 1)):
        assert (
            np.ptp(library.instance("Hero.fo3d", {"weapon": name}).batches[-1].positions[-3:, 2])
            <= length + 0.01
        )
        assert (
            np.ptp(library.instance("Hero.fo3d", {"weapon": name}).batches[-1].positions[:, 2])
            > length - 0.05
        )
    assert [*found["Hero.fo3d"].layers["weapon"]] == ["axe", "club", "sword"]


def test_clip_files_are_named_by_a_wildcard_and_repeats_of_a_body_are_clip_files(tmp_path):
    files = {f"Anims/{name}.glb": with_clips(ACTOR, squat(ACTOR, "mixamo.com")) for name in ("Bow", "Dip")}
    files |= {
        "Hop.glb": with_clips(TALL, squat(TALL, "Take 001"), faces=True),
        "wag.glb": replace(arm(), drawables=()),
    }
    found, report = initialised(tmp_path, BODY | files)
    assert [*found] == ["Hero.fo3d"] and "Clips Anims/*.glb\n" in (tmp_path / "Hero.fo3d").read_text()
    assert (
        found["Hero.fo3d"].clips
        == [*sprue.open(tmp_path).model("Hero.fo3d").clip_names]
        == ["Bow", "Dip", "Hop"]
    )
    assert "cannot be retargeted" in report.unplaced["wag.glb"]


def test_a_creature_that_is_no_humanoid_is_a_body_too(tmp_path):
    found, _ = initialised(
        tmp_path,
        {"crane.glb": arm(), "more.glb": replace(arm(), drawables=(), clips={"Hop": arm().clips["Hop"]})},
    )
    assert found["crane.fo3d"].clips == ["Swing", "Hop"]


def test_a_missing_colour_map_is_no_error(tmp_path):
    painted = replace(TALL.asset.drawables[0], materials=(Material().with_texture("lost.png"),))
    initialised(tmp_path, {"Hero.glb": replace(TALL.asset, drawables=(painted,))})
    assert [fault.code for fault in sprue.check(tmp_path).diagnostics] == ["model-texture-missing"]


def test_files_that_cannot_be_used_do_not_stop_it(tmp_path):
    files = {
        "cut.glb": BODY["Hero.glb"][:99],
        "%x%.glb": prop(),
        f"{name_in_a_code_page(tmp_path)}.glb": prop(),
    }
    write_tree(
        tmp_path, BODY | {path: write_glb(e) if isinstance(e, Asset) else e for path, e in files.items()}
    )
    report = sprue.init(tmp_path)
    assert report.written == ["Hero.fo3d", "sprue.toml"] and report.unplaced.keys() == files.keys()
    assert "cut.glb: it cannot be read" in run_sprue("init", tmp_path).stdout


def test_it_never_overwrites_and_keeps_the_numbers_of_a_project(tmp_path):
    own = {
        "HERO.fo3d": "Model Hero.glb # mine",
        "sprue.toml": "[layers]\nweapon = { index = 9, values = { axe = 4 } }",
    }
    found, report = initialised(
        tmp_path, BODY | own | {"Imp.glb": SHORT.asset, "sword.glb": prop(), "axe.glb": prop()}
    )
    assert (report.written, report.kept) == (["Imp.fo3d"], ["Hero.fo3d", "sprue.toml"])
    assert {path: (tmp_path / path).read_text() for path in own} == own
    assert (
        found["Imp.fo3d"].layers == {"weapon": {"axe": 4, "sword": 5}}
        and "go by numbers: weapon" in report.guesses[-1]
    )
    assert sprue.open(tmp_path).instance("Imp.fo3d", {9: 5}).children[0].model.path == "sword.glb"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"readme.txt": "hello"}, "nor any other mesh file"),
        (
            {"a.glb": write_glb(prop()), "Body.glb": write_glb(garment(TALL, "spine"))},
            "1 rigid prop, 1 other part",
        ),
        ({"Hero.glb": b"glTF"}, "Hero.glb, but it cannot be read"),
    ],
)
def test_a_folder_with_no_body_is_refused_and_left_alone(tmp_path, files, words):
    result = run_sprue("init", write_tree(tmp_path, files))
    assert result.returncode == 1 and f"{tmp_path} has no body" in result.stderr and words in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == files.keys()


def test_the_command_ends_with_commands_that_run(tmp_path):
    files = {
        "it's a hero.glb": TALL.asset,
        "sword.glb": prop(),
        "Walk $(x).glb": with_clips(ACTOR, squat(ACTOR, "Take 001")),
    }
    write_tree(tmp_path / "my kit", {path: write_glb(asset) for path, asset in files.items()})
    said, _, commands = run_sprue("init", "my kit", cwd=tmp_path).stdout.partition("Next:")
    assert "Guessed:\n  put in the palm" in said
    for command in commands.strip().splitlines():
        assert run_sprue(*shlex.split(command)[1:], cwd=tmp_path).returncode == 0
    assert "Walk $(x)" in commands and (tmp_path / "preview.gif").exists()
