"""What a game learns of clips: names, loop marks, events, travel, and visibility that its engine plays."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue import SprueError
from sprue.api.export import encode
from sprue.assets import Asset
from sprue.formats.gltf_writer import write_glb
from tests.exporting.reading import gltf_json, read_back
from tests.exporting.wardrobes import top_extras
from tests.likeness import faces_of_asset, faces_of_instance, shape_mismatch
from tests.peers.three import three_js
from tests.runtime.kit import close, drawable
from tests.runtime.test_root_motion import BODY, RIG
from tests.support import write_tree


def runner(root, lines="", **renamed):
    """A model with the clips of the root motion tests, or with some of them under other names."""
    clips = {new: replace(BODY.clips[old], name=new) for new, old in renamed.items()} or BODY.clips
    files = {
        "body.glb": write_glb(Asset(RIG, (drawable(RIG, "Hips"),), clips)),
        "x.fo3d": f"Model body.glb {lines}",
    }
    return sprue.open(write_tree(root, files)).instance("x.fo3d")


def extras(subject, **options):
    return {clip["name"]: clip["extras"] for clip in gltf_json(encode(subject, **options).data)["animations"]}


def codes(report):
    return {found.code for found in report.diagnostics}


@pytest.mark.parametrize(
    ("lines", "clip", "travel", "turn", "rise"),
    [
        ("", "Walk", (0, 0, 2), 0, 0),
        ("", "Stride", (0, 0, 3), 0, 0.25),
        ("", "Hop", (0, 0, 2), 0, 1),
        ("", "Veer", (0, 0, 1), 90, 0),
        ("Scale 2 RotY 90", "Walk", (4, 0, 0), 0, 0),
        ("Anim 1 15 ModelFile ~Walk", "Unarmed:WalkBack", (0, 0, -2), 0, 0),
        ("Anim 1 15 ModelFile ~Veer", "Unarmed:WalkBack", (1, 0, 0), -90, 0),
    ],
)
def test_in_place_takes_the_travel_out_and_records_it(tmp_path, lines, clip, travel, turn, rise):
    model = runner(tmp_path, lines)
    found, asset = extras(model, in_place=True)[clip], read_back(encode(model, in_place=True).data)
    close([*found["travel"], found["turn"]], [*travel, turn], 1e-4)
    times = asset.clips[clip].duration * np.array([0, 0.5, 1])
    start, middle, end = asset.clips[clip].pose(asset.skeleton, times)[:, asset.skeleton.index["Hips"]]
    close(end, start, 1e-4)
    close(middle[:3, 3] - start[:3, 3], (0, rise, 0), 1e-4)
    assert "travel" not in extras(model)[clip]


def test_a_clip_that_only_sways_keeps_its_keys(tmp_path):
    model = runner(tmp_path)
    asset = read_back(encode(model, in_place=True).data)
    close(asset.clips["Idle"].pose(asset.skeleton, [1])[0, asset.skeleton.index["Hips"], :3, 3], (0.1, 1, 0))
    assert "travel" not in extras(model, in_place=True)["Idle"]


def test_events_have_the_seconds_at_which_they_play(tmp_path):
    """`Walk` lasts 2 seconds."""
    lines = "Anim 1 3 ModelFile Walk Anim 1 15 ModelFile ~Walk AnimSpeed 1 15 0.5 Anim 1 1 ModelFile Idle"
    model = runner(tmp_path, f"{lines} Event Walk right 0.75 Event Walk left 0.1")
    found = {
        name: [(e["name"], e["time"]) for e in own.get("events", ())] for name, own in extras(model).items()
    }
    assert found == {
        "Unarmed:Walk": [("left", 0.2), ("right", 1.5)],
        "Unarmed:WalkBack": [("right", 1), ("left", 3.6)],
        "Unarmed:Idle": [],
    }
    assert "export-fbx-extras" in codes(encode(model, ".fbx"))


@pytest.mark.parametrize(
    ("clips", "loops", "expected"),
    [
        ({"Sway": "Idle", "Walk": "Walk", "Tumble": "Tumble"}, None, {"Sway", "Walk", "Tumble"}),
        ({"Sway": "Idle", "Walk_Loop": "Walk", "RunCycle": "Dash"}, None, {"Walk_Loop", "RunCycle"}),
        ({"Sway": "Idle", "Walk_Loop": "Walk", "Swing": "Dash"}, ["Sw*"], {"Sway", "Swing"}),
        ({"Sway": "Idle"}, [], set()),
    ],
)
def test_which_clips_loop(tmp_path, clips, loops, expected):
    assert {
        name for name, own in extras(runner(tmp_path, **clips), loops=loops).items() if own["loop"]
    } == expected


def test_a_clip_that_ends_in_another_pose_does_not_loop(tmp_path):
    fall = BODY.clips["Tumble"]
    fall = fall.with_channels(c._replace(times=c.times[:2], values=c.values[:2]) for c in fall.channels())
    write_tree(tmp_path, {"x.glb": write_glb(Asset(RIG, (drawable(RIG, "Hips"),), {"Tumble": fall}))})
    assert extras(sprue.open(tmp_path).instance("x.glb")) == {"Tumble": {"loop": False}}


def test_an_unknown_loop_is_refused_with_the_nearest_name(tmp_path):
    with pytest.raises(SprueError, match=r"(?s)no animation 'Wlak'.*Walk"):
        encode(runner(tmp_path), loops="Wlak")


NAMES = {
    # The source's name and whether it loops: its names for Godot and for Unity.
    ("Idle", True): ("Idle-loop", "Idle"),
    ("Walk_Loop", True): ("Walk-loop", "Walk_Loop"),
    ("Rig|Run.001", True): ("Rig|Run_001-loop", "Rig_Run_001"),
    ("a:b", False): ("a_b", "a_b"),
    ("a/b", False): ("a_b_2", "a_b_2"),
    ("Ride motorcycle", False): ("Ride motorcycle_once", "Ride motorcycle"),
    ("Loophole", False): ("_Loophole", "Loophole"),
}


@pytest.mark.parametrize("target", ["godot", "unity", "three"])
def test_clips_get_names_that_the_engine_keeps(tmp_path, target):
    model, loops = runner(tmp_path, **{name: "Idle" for name, _ in NAMES}), [name for name, on in NAMES if on]
    found = extras(model, target=target, loops=loops)
    expected = {
        {"godot": godot, "unity": unity, "three": name}[target]: (name, on)
        for (name, on), (godot, unity) in NAMES.items()
    }
    assert {name: (own.get("name", name), own["loop"]) for name, own in found.items()} == expected
    if target == "godot":
        assert top_extras(encode(model, target=target, loops=loops).data)["clips"] == found


def waving(demo_root, time):
    fox = sprue.open(demo_root).instance("hero.fo3d")
    fox.play("Unarmed", "Wave", fade=0)
    fox.update(time)
    return faces_of_instance(fox)


MOMENTS = 0.95, 0.5, 1.35


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_with_a_target_visibility_needs_no_extension(demo_root, suffix):
    report = encode(sprue.open(demo_root).instance("hero.fo3d"), suffix, target="unity")
    asset = read_back(report.data, suffix)
    assert b"KHR_" not in report.data and not any("visibility" in code for code in codes(report))
    assert not any(clip.visibility for clip in asset.clips.values())
    for time in MOMENTS:
        assert shape_mismatch(waving(demo_root, time), faces_of_asset(asset, "Unarmed_Wave", time)) < 1e-3


def test_three_js_shows_the_fist_or_the_palm_and_gets_the_extras(demo_root, tmp_path):
    fox, steps = (
        sprue.open(demo_root).instance("hero.fo3d"),
        [{"clip": "Unarmed:Wave", "time": t} for t in MOMENTS],
    )
    aimed, plain = (
        sprue.export(fox, tmp_path / f"{target}.glb", target=target) for target in ("three", None)
    )
    assert "export-visibility" in codes(plain) - codes(aimed)
    fist, palm, _ = expected = [waving(demo_root, time) for time in MOMENTS]
    assert len(fist) != len(palm)
    with three_js() as three:
        for ours, theirs in zip(expected, three.corners(aimed.path, steps), strict=True):
            assert shape_mismatch(ours, theirs) < 1e-3
        assert len(three.corners(plain.path, steps)[1]) != len(palm), "the warning is no longer true"
        steps = [{"name": "step", "time": 0}, {"name": "step", "time": 0.4}]
        assert three.extras(aimed.path)["Unarmed:Walk"] == {"loop": True, "events": steps}
