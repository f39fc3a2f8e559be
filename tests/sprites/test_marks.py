"""Sockets, events and travel, by arithmetic on a cube that slides 1 along X in a second."""

import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.api.sprites import sprites
from sprue.assets import Channel, ChannelPath, Clip
from sprue.assets.transforms import axis_angle
from sprue.formats.gltf_writer import write_glb
from tests.pack.samples import slide, solid_cube
from tests.sprites.sheets import Sheet, draw, instance, measure, wholes
from tests.support import SHARED, run_sprue

FRONT = {"directions": 1, "camera_angle": 0, "scale": 8, "fps": 4}


def sheet_of(model, folder, **options):
    return Sheet(draw(model, folder / "out", **FRONT | options).sheets[0])


def sockets(sheet, name):
    """Each frame's x and y from the pivot, its angle and its depth."""
    return np.array([[*frame["sockets"][name].values()] for frame in sheet.frames]) - (
        *sheet.about["origin"],
        0,
        0,
    )


def with_clip(cube, *channels):
    clip = Clip.from_channels("Walk", 1.0, channels)
    cube.with_name("cube.glb").write_bytes(write_glb(replace(solid_cube(), clips={"Walk": clip})))


def turning(axis, degrees):
    keys = [axis_angle(axis, part * degrees) for part in (0, 0.5, 1)]
    return Channel(1, ChannelPath.ROTATION, np.array([0, 0.5, 1]), np.array(keys))


def metadata(path, name):
    """A dictionary of a Godot resource, with each Vector2 as a list."""
    text = re.search(rf"(?s)metadata/{name} = (.+?\n}})\n", path.read_text())[1]
    return json.loads(re.sub(r"Vector2\((.+?)\)", r"[\1]", text))


def test_a_socket_follows_its_joint_in_every_direction(cube, tmp_path):
    """Facing the viewer, the model's +X is to the right. Facing left, it is towards the viewer."""
    sheet, (sine, cosine) = (
        sheet_of(cube, tmp_path, sockets=["Cube"], directions=4, camera_angle=30),
        (0.5, 0.75**0.5),
    )
    ways = (1, 0, 0, 0), (0, sine, 0, -cosine), (-1, 0, 0, 0), (0, -sine, 0, cosine)
    assert list(sheet.frames[0]["sockets"]["Cube"]) == ["x", "y", "angle", "depth"]
    assert sockets(sheet, "Cube") == pytest.approx(
        np.array([np.multiply(way, 2 * n) for way in ways for n in range(4)]), abs=0.006
    )
    godot = metadata(tmp_path / "out/cube.tres", "sockets")
    assert godot["Unarmed_Walk_1"][3] == {"Cube": {"angle": 0, "depth": -5.2, "position": [0, 3]}}


def test_a_sockets_angle_is_clockwise_on_the_screen(cube, tmp_path):
    with_clip(cube, turning((0, 0, 1), 120))
    angles = sockets(sheet_of(cube, tmp_path, sockets="Cube", directions=2, once=True), "Cube")[:, 2]
    assert angles == pytest.approx([0, -30, -60, -90, -120, 0, 30, 60, 90, 120], abs=0.02)


def test_a_joint_of_an_attachment_is_a_socket_in_the_outfits_that_wear_it(cube, tmp_path):
    gun = replace(solid_cube(), clips={})
    gun = replace(gun, skeleton=type(gun.skeleton).from_matrices(["", "Muzzle"], [-1, 0], [np.eye(4)] * 2))
    cube.with_name("gun.glb").write_bytes(write_glb(gun))
    cube.write_text(cube.read_text() + "Layer 4 Value 1 Attach gun.glb Link Cube MoveY 2\n")
    job = draw(cube, tmp_path / "out", layers={4: [0, 1]}, sockets=["Muzzle"], **FRONT)
    bare, armed = map(Sheet, job.sheets)
    assert [frame["sockets"] for frame in bare.frames] == [{}] * 4
    assert sockets(armed, "Muzzle")[:, :2].tolist() == [[2 * n, -16] for n in range(4)]


@pytest.mark.parametrize(
    ("clip", "once", "expected"),
    [
        ("Walk", False, [["step", "end"], ["hit"], ["step", "dust"], []]),
        ("Walk", True, [["step"], ["hit"], ["step", "dust"], [], ["end"]]),
        ("~Walk", True, [["end"], [], ["dust", "step"], ["hit"], ["step"]]),
    ],
)
def test_an_event_lies_on_its_nearest_frame(cube, tmp_path, clip, once, expected):
    moments = ("step", 0), ("hit", 0.2), ("step", 0.5), ("dust", 0.6), ("end", 1)
    events = "".join(f"Event Walk {name} {phase}\n" for name, phase in moments)
    cube.write_text(f"Model cube.glb\nAnim 1 3 ModelFile {clip}\nAnimSpeed 1 3 2\n{events}")
    sheet = sheet_of(cube, tmp_path, directions=2, fps=8, once=once)
    assert [frame["events"] for frame in sheet.frames] == expected * 2
    assert metadata(tmp_path / "out/cube.tres", "events") == {f"Unarmed_Walk_{n}": expected for n in (0, 1)}


def test_only_a_clips_own_events_are_listed(demo_root, tmp_path):
    job = draw(demo_root / "hero.fo3d", tmp_path, clips=["Attack", "Wave"], directions=1, scale=4)
    attack, wave = map(Sheet, job.sheets)
    count = len(attack.frames)
    assert [frame["events"] for frame in attack.frames] == [
        ["hit"] * (n == round(0.48 * count)) for n in range(count)
    ]
    assert not any("events" in frame or "sockets" in frame or "travel" in frame for frame in wave.frames)


def test_in_place_the_cube_stays_on_its_pivot_and_its_travel_is_recorded(cube, tmp_path):
    with_clip(cube, *slide("Walk", 400).channels())
    cube.write_text(cube.read_text().replace("cube.glb\n", "cube.glb\nScale 0.5\n", 1))
    job = draw(cube, tmp_path / "out", in_place=True, sockets=["Cube"], **FRONT | {"directions": 2})
    sheet = Sheet(job.sheets[0])
    assert not job.warnings and job.plan.frame_size == (16, 16) and not sockets(sheet, "Cube").any()
    assert [sheet.extent(n) for n in range(8)] == [(0, -4, 4, 0)] * 4 + [(-4, -4, 0, 0)] * 4
    assert sheet.about["travel"] == {"x": 200, "y": 0, "z": 0, "turn": 0}
    assert [frame["travel"] for frame in sheet.frames] == [{"x": 400, "y": 0}] * 4 + [{"x": -400, "y": 0}] * 4
    assert metadata(tmp_path / "out/cube.tres", "travel")["Unarmed_Walk_1"] == [[-400, 0]] * 4


def test_moving_the_pivot_by_the_travel_gives_the_sheet_that_travels(cube, tmp_path):
    keys = np.array([[0, 0, 0], [0.25, 0, 1], [2, 0, 1.5]])
    with_clip(cube, Channel(1, ChannelPath.TRANSLATION, np.array([0, 0.5, 1]), keys))
    job = {"directions": 4, "camera_angle": 90, "scale": 16, "once": True}
    held, free = (sheet_of(cube, tmp_path / str(n), in_place=n, **job) for n in (True, False))
    for first in range(0, 20, 5):
        steps = np.array([[*frame["travel"].values()] for frame in held.frames[first : first + 5]])
        assert not steps[-1].any()
        for n, place in enumerate(np.cumsum(steps, 0) - steps, first):
            assert held.extent(n) + np.tile(place, 2) == pytest.approx(free.extent(n), abs=1e-3)


def test_in_place_a_loop_loses_its_turn_and_a_one_shot_keeps_it(cube, tmp_path):
    with_clip(cube, turning((0, 1, 0), 90))
    loop, shot = (
        sheet_of(cube, tmp_path / str(n), in_place=True, once=n, camera_angle=90) for n in (False, True)
    )
    assert loop.about["travel"]["turn"] == shot.about["travel"]["turn"] == pytest.approx(90, abs=1e-3)
    assert [loop.extent(n) for n in range(4)] == [(0, 0, 8, 8)] * 4 and shot.extent(4) == (0, -8, 8, 0)


def test_in_place_changes_no_frame_of_a_clip_that_stays(demo_root, tmp_path):
    job = {"anims": ["Unarmed:Walk"], "directions": 2, "fps": 4}
    held, free = (draw(demo_root / "hero.fo3d", tmp_path / str(n), in_place=n, **job) for n in (True, False))
    assert (wholes(held.sheets[0]) == wholes(free.sheets[0])).all() and not free.warnings
    assert not any(Sheet(held.sheets[0]).about["travel"].values())


def test_a_loop_that_leaves_its_pivot_is_warned_of_once(cube):
    [warning] = measure(cube, layers={1: [0, 1]}, scale=8).warnings
    assert (
        warning.startswith("Unarmed:Walk of cube.fo3d leaves its pivot by 8 pixels")
        and "`in_place`" in warning
    )
    for options in ({"once": True}, {"in_place": True}, {"scale": 0.9}):
        assert not measure(cube, **options).warnings


def test_the_subject_keeps_its_root_motion_and_its_place(cube, tmp_path):
    box = instance(cube)
    sprites(box, tmp_path / "out", in_place=True, workers=1, **FRONT)
    assert not box.root_motion and not box.position.any()


@pytest.mark.needs_shared
def test_the_runner_of_the_case_stays_on_its_pivot(tmp_path):
    job = "sprites", SHARED / "cases/sprites-root-motion/runner.gltf", "--directions", 1, "--fps", 4
    assert "use --in-place" in " ".join(run_sprue(*job, "--dry-run").stderr.split())
    result = run_sprue(*job, "--in-place", "--socket", "Head", "-o", tmp_path)
    assert result.returncode == 0 and "pivot" not in result.stderr
    sheet = Sheet(next(tmp_path.glob("*.json")))
    assert len({sheet.extent(n) for n in range(4)}) == 1
    assert 3 * math.hypot(*sheet.frames[0]["travel"].values()) == pytest.approx(52, abs=1)


@pytest.mark.needs_shared
def test_a_roll_of_five_metres_needs_no_frame_of_five_metres():
    path = min(SHARED.glob("corpus/rigs/rigify/**/*.gl*"))
    hero = sprue.open(path.parent).instance(path.name)
    held, free = (sprites(hero, None, clips=["Roll_RM"], in_place=n, dry_run=True) for n in (True, False))
    assert held.plan.frame_size[0] < 160 < 400 < free.plan.frame_size[0]
    assert any("leaves its pivot by 200 pixels" in warning for warning in free.warnings)
