"""From the text of a description to poses and batches, through the public names alone."""

import numpy as np
import pytest

import sprue
from sprue.assets.transforms import rotation
from tests.runtime.files import glb
from tests.runtime.kit import at, close
from tests.support import CORPUS, needs_shared, write_tree


def area(instance):
    corners = np.concatenate([batch.positions[batch.triangles] for batch in instance.batches])
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2].sum() / 2


@pytest.mark.parametrize(
    ("state", "action", "hips"),
    [
        ("Unarmed", "Idle", (0, 1.25, 0)),  # Base
        ("Unarmed", "Walk", (1, 1, 0)),  # in another letter case
        ("Unarmed", "WalkBack", (3, 1, 0)),  # reversed
        ("None", "Run", (1, 1, 0)),  # two aliases
        ("Unarmed", "SneakRun", (0.5, 1, 0)),  # the speed of the pair that the alias leads to
        ("Unarmed", "PanicRun", (0, 1, 0)),  # aliases apply once, so it stays frozen
    ],
)
def test_pairs_find_their_clips(any_lib, state, action, hips):
    hero, crowd = any_lib.instance("hero.fo3d"), any_lib.crowd("hero.fo3d", 2)
    for live in (hero, crowd):
        assert live.play(state, action, fade=0) == (action != "PanicRun")
        live.update(0.25)
    close(at(hero, "Hips"), hips)
    close(crowd.matrices[1], hero.matrices)


def test_a_clip_of_another_file_adds_a_joint_with_an_identity_rest(any_lib):
    hero = any_lib.instance("hero.fo3d")
    close(at(hero, "Tail"), (0, 1, 0))
    hero.play("Unarmed", "Limp", fade=0)
    hero.update(0.5)
    close([at(hero, "Leg"), at(hero, "Tail"), at(hero, "Hand")], [(0, 0, 1), (0, 1, -2), (1, 2, 0)])


def test_a_linked_child_takes_its_transform_and_the_parents_surface(any_lib):
    torso, face = any_lib.instance("hero.fo3d", layers={1: 1}).batches
    assert (torso.textures[0], torso.effect, len(torso.triangles)) == ("skin.png", None, 1)
    assert (face.textures[0], face.effect, len(face.triangles)) == ("face.png", "glow.fofx", 2)
    close(sorted(face.positions[face.triangles[1]].tolist()), [(1, 2, -1), (1, 4, -1), (3, 2, -1)])


def test_layer_overrides_go_by_the_pair_as_requested(any_lib):
    hero = any_lib.instance("hero.fo3d")
    for action, children in [("Run", 1), ("Walk", 0)]:
        hero.play("Unarmed", action)
        assert len(hero.children) == children


def test_a_root_link_disables_and_transforms(any_lib):
    hero = any_lib.instance("hero.fo3d", layers={1: 1, 2: 1})
    close(hero.bounds(), [(0, 1, 0), (1, 2, 0)])
    hero.play("Unarmed", "Walk", layers={2: 2}, fade=0)
    hero.update(0.25)
    close(at(hero, "Hips"), (5, 1, -3))


def test_a_mirrored_child_is_not_inside_out(any_lib):
    close(area(any_lib.instance("hero.fo3d", layers={1: 5})), 1.5)


def test_the_own_joints_of_a_shared_skeleton_child_follow(any_lib):
    hero = any_lib.instance("hero.fo3d", layers={2: 3})
    hero.play("Unarmed", "Walk", fade=0)
    hero.update(0.5)
    close(at(hero.children[0], "Braid"), (2, 2, -1))


@pytest.mark.parametrize(("value", "time"), [(2, 0.5), (3, 0.25)])
def test_a_child_has_its_links_speed_alone_and_a_negative_one_is_ignored(any_lib, value, time):
    hero = any_lib.instance("hero.fo3d", layers={1: value, 2: 2})
    hero.play("Unarmed", "Walk")
    hero.update(0.25)
    close([hero.time, hero.children[0].time], [0.75, time])


def test_a_new_child_snaps_a_fast_transition_bone(any_lib):
    hero = any_lib.instance("hero.fo3d")
    hero.play("Unarmed", "Walk", layers={1: 1}, fade=1)
    hero.update(0.5)
    close([at(hero, "Hips"), at(hero, "Hand")], [(1, 1, 0), (3, 2, 0)])


def test_particles_do_not_negate_z(any_lib):
    (smoke,) = any_lib.instance("hero.fo3d", layers={3: 1}).particles
    close(smoke.matrix[:3, 3], (1, 2, 1))


def test_the_legs_walk_under_the_body(any_lib):
    hero = any_lib.instance("hero.fo3d")
    hero.move(180, speed=60, smooth=False)
    hero.look(130)
    hero.update(0.1)
    axis = 1 if any_lib.settings.dialect == "standard" else 0  # the engine twists about X
    close(hero.joint("Spine")[:3, :3], rotation(axis, 30)[:3, :3])


CORNER = np.sin(np.pi / 4) / 2
"""The area that a unit sphere takes from a corner of 45°."""


@pytest.mark.parametrize(
    ("layers", "left"),
    [({1: 1}, 8 - CORNER), ({1: 2, 2: 1}, 8), ({1: 3}, 8), ({1: 3, 2: 1}, 16 - CORNER)],
)
def test_cuts_reach_the_layers_that_they_name(any_lib, layers, left):
    close(area(any_lib.instance("sheet.fo3d", layers=layers)), left)


def test_the_limits_of_layers_and_textures_can_be_raised(any_lib):
    assert any_lib.instance("hero.fo3d", layers={39: -1}).batches[1].textures[9] == "skin.png"
    with pytest.raises(sprue.SprueError, match="layer 40"):
        any_lib.instance("hero.fo3d", layers={40: 1})


def test_node_visibility_follows_a_reversed_clip(tmp_path):
    nodes = {"Arm": ("", (0, 0, 0)), "Fist": ("Arm", (5, 0, 0)), "Body": ("", (0, 0, 0))}
    clips, blinks = {"Grip": {"Body": {0: (0, 0, 0), 1: (0, 0, 0)}}}, {"Grip": {"Arm": {0: 1, 0.75: 0}}}
    files = {
        "a.glb": glb(nodes, ("Fist", "Body"), clips, blinks),
        "a.fo3d": "Model a.glb\nAnim 1 1 a.glb ~Grip",
    }
    hero = sprue.open(write_tree(tmp_path, files)).instance("a.fo3d")
    hero.play("Unarmed", "Idle", fade=0)
    for right in (1, 6):
        hero.update(0.2)
        close(hero.bounds()[1, 0], right)


@pytest.mark.parametrize("speed", ["0", "-1", "1e-44"])
def test_an_anim_speed_that_is_invalid_but_tolerated_is_left_out(tmp_path, speed):
    files = {
        "a.glb": glb({"Box": ("", (0, 0, 0))}, ("Box",), {"Go": {"Box": {0: (0, 0, 0), 1: (1, 0, 0)}}}),
        "a.fo3d": f"Model a.glb\nAnim 1 1 a.glb Go\nAnimSpeed 1 1 {speed}",
        "sprue.toml": '[rules]\nanim-speed-invalid = "off"\nanim-duration = "off"',
    }
    hero = sprue.open(write_tree(tmp_path, files)).instance("a.fo3d")
    hero.play("Unarmed", "Idle")
    hero.seek(0.25)
    hero.update(0.25)
    close(at(hero, "Box"), (0.5, 0, 0))


@needs_shared
@pytest.mark.parametrize(
    "pattern", ["gltf/*.gl*", "x/*.[xX]", "fbx/maya_*pivot*.fbx", "kaykit/**/Knight.glb", "tla/**/CR_B*.x"]
)
def test_live_boxes_are_the_exact_ones(pattern):
    root, paths = CORPUS / pattern.partition("/")[0], sorted(CORPUS.glob(pattern))
    lib = sprue.open(root, dialect="legacy")
    assert paths
    for path in paths:
        asset, hero = sprue.read_asset(path), lib.instance(path.relative_to(root))
        crowd = lib.crowd(path.relative_to(root), 2)
        for name, clip in list(asset.clips.items())[:3]:
            for live in (hero, crowd):
                live.play_clip(name, fade=0)
                live.update(0.37 * clip.duration)
            exact, skinned = asset.bounds(name, 0.37 * clip.duration), crowd.skin()[1]
            for box in (hero.bounds(), [skinned.min(0), skinned.max(0)]):
                close(box, exact, 1e-3 * np.linalg.norm(exact[1] - exact[0]))
