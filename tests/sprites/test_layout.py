"""Where things are in a sheet, by arithmetic on a unit cube and against the renderer's own frames."""

import json
import math
import re

import numpy as np
import pytest

import sprue
from sprue.api.sprites import sprites
from sprue.rendering.camera import GAME_SHADOW, Camera
from tests.pack.kit import TRIANGLE
from tests.rendering.scenes import render
from tests.sprites.sheets import Sheet, draw
from tests.support import write_tree

SIDE_ON = {"camera_angle": 0, "scale": 8, "fps": 4}
WALK = "cube.Unarmed_Walk.json"


def test_a_loop_stops_short_of_its_start_and_a_one_shot_ends_on_its_last_pose(cube, tmp_path):
    for once, lefts in ((), [0, 2, 4, 6]), (["*walk"], [0, 2, 4, 6, 8]):
        draw(cube, tmp_path / "out", directions=1, once=once, **SIDE_ON)
        sheet = Sheet(tmp_path / "out" / WALK)
        assert np.allclose(
            [sheet.extent(n) for n in range(len(sheet.frames))], [(x, -8, x + 8, 0) for x in lefts]
        )
        assert {frame["duration"] for frame in sheet.frames} == {250} and sheet.about["loop"] == (not once)


def test_speed_and_reversal_are_played(cube, tmp_path):
    cube.write_text("Model cube.glb\nAnim 1 3 ModelFile ~Walk\nAnimSpeed 1 3 2\n")
    draw(cube, tmp_path / "out", directions=1, once=["Unarmed:Walk"], **SIDE_ON)
    sheet = Sheet(tmp_path / "out" / WALK)
    assert [sheet.extent(n)[0] for n in range(len(sheet.frames))] == pytest.approx([8, 4, 0])


def test_the_rate_is_adjusted_so_that_a_clip_keeps_its_length(cube, tmp_path):
    draw(cube, tmp_path / "out", directions=1, fps=2.6)
    assert [frame["duration"] for frame in Sheet(tmp_path / "out" / WALK).frames] == [333.3333] * 3


def test_directions_go_clockwise_from_facing_the_viewer(cube, tmp_path):
    """From above, the cube lies ahead of the origin and to the model's left."""
    draw(cube, tmp_path / "out", directions=4, camera_angle=90, scale=8, fps=1)
    sheet = Sheet(tmp_path / "out" / WALK)
    corners = [(0, 0), (-8, 0), (-8, -8), (0, -8)]
    assert np.allclose([sheet.extent(n) for n in range(4)], [(x, y, x + 8, y + 8) for x, y in corners])
    assert sheet.about["directions"] == [180, 270, 0, 90]
    assert sheet.json["animations"] == {f"Unarmed_Walk_{n}": [str(n)] for n in range(4)}
    draw(cube, tmp_path / "out", directions=6, fps=1)
    assert Sheet(tmp_path / "out" / WALK).about["directions"] == [30, 90, 150, 210, 270, 330]


def test_the_frame_is_the_engines(cube, tmp_path):
    """The padded box reaches (2.01, 1.01) from the axis: at 8 pixels, 18 and 2 more on either side."""
    draw(cube, tmp_path / "out", **SIDE_ON)
    sheet = Sheet(tmp_path / "out" / WALK)
    assert math.ceil(8 * math.hypot(2.01, 1.01)) == 18
    assert sheet.frames[0]["sourceSize"] == {"w": 48, "h": 16} and sheet.about["origin"] == [20, 11]


def test_every_outfit_has_one_frame_and_one_pivot(cube, tmp_path):
    job = draw(cube, tmp_path / "out", layers={1: ["all", 0], 2: [0, 7]}, directions=3, **SIDE_ON)
    assert str(job.plan).startswith("6 outfits × 1 animation × 3 directions: 72 frames of ")
    assert job.drawn == 6
    sheets = {path.name: Sheet(path) for path in (tmp_path / "out").glob("*.json")}
    frames = [frame for sheet in sheets.values() for frame in sheet.frames]
    assert len(frames) == 72 and len({str((f["pivot"], f["anchor"], f["sourceSize"])) for f in frames}) == 1
    assert sheets["cube.1-1.Unarmed_Walk.json"].extent(0) == pytest.approx((0, -24, 8, 0))
    assert sheets["cube.1-2_2-7.Unarmed_Walk.json"].extent(0) == pytest.approx((-24, -8, -16, 0))
    assert not sheets["cube.2-7.Unarmed_Walk.json"].color.any()


def test_nested_attachments_keep_the_pivot_too(cube, tmp_path):
    cube.with_name("arm.fo3d").write_text(
        "Model cube.glb\nLayer 3 Value 1 Attach cube.glb Link Cube MoveY 9\n"
    )
    cube.write_text(cube.read_text() + "Layer 1 Value 3 Attach arm.fo3d Link Cube\n")
    draw(cube, tmp_path / "out", layers={1: 3, 3: [0, 1]}, directions=2, **SIDE_ON)
    low, high = (Sheet(tmp_path / f"out/cube.1-3{nested}.Unarmed_Walk.json") for nested in ("", "_3-1"))
    assert high.extent(0)[1] == pytest.approx(-80) and low.frames[0]["pivot"] == high.frames[0]["pivot"]


def test_frames_are_what_the_engines_camera_sees_trimmed_and_apart(demo_root, tmp_path):
    layers = {"outfit": "knight", "weapon": "axe"}
    request = {
        "layers": layers,
        "anims": ["Unarmed:Attack"],
        "fps": 3,
        "shadow": True,
    }
    draw(demo_root / "cub.fo3d", tmp_path, directions=6, **request)
    sheet = Sheet(tmp_path / "cub.outfit-knight_weapon-axe.Unarmed_Attack.json")
    cub = sprue.open(demo_root).instance("cub.fo3d", layers)
    cub.play("Unarmed", "Attack", fade=0)
    cub.tilt, count = 25.6589, len(sheet.frames) // 6
    left, top, *size = cub.frame_rectangle()
    assert sheet.about["origin"] == [-left, -top]
    used = np.zeros(sheet.color.shape[:2], int)
    for index, frame in enumerate(sheet.frames):
        cub.facing = 180 - sheet.about["directions"][index // count]
        cub.set_phase(index % count / count)
        expected = render(
            [cub], Camera(*size, (-left, -top), 40, pitch=25.6589, shadows=(GAME_SHADOW,))
        ).pixels
        assert (np.abs(sheet.whole(index).astype(int) - expected).max(2) > 8).sum() < 10
        x, y, w, h = frame["frame"].values()
        alpha = sheet.color[y : y + h, x : x + w, 3]
        assert all(edge.any() for edge in (alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1]))
        used[y : y + h + 2, x : x + w + 2] += 1
    assert used.max() == 1 and used.mean() > 0.7


def test_parts_stacked_by_depth_equal_the_whole(demo_root, tmp_path):
    layers = {"outfit": "wizard", "hat": "pointed", "weapon": "staff", "offhand": "shield"}
    request = {"layers": layers, "anims": ["Unarmed:Attack"], "fps": 3, "scale": 80, "shadow": True}
    for split in (False, True):
        draw(demo_root / "hero.fo3d", tmp_path / str(split), split=split, **request)
    whole = Sheet(next((tmp_path / "False").glob("*.json")))
    names = Sheet(next((tmp_path / "True").glob("*.base.*.json"))).about["parts"]
    *parts, shadow = (Sheet(tmp_path / "True" / name) for name in names)
    assert len(parts) == 5 and shadow.about["part"] == "shadow"
    orders = set()
    for index in range(len(whole.frames)):
        colors = np.array([part.whole(index) for part in (shadow, *parts)])
        depths = np.array([part.whole(index, part.depth, np.inf) for part in (shadow, *parts)])
        nearest = depths.argmin(0)
        stacked = np.take_along_axis(colors, nearest[None, ..., None], 0)[0]
        same = [np.roll(nearest, (y, x), (0, 1)) == nearest for y in (-1, 0, 1) for x in (-1, 0, 1)]
        inside = np.all(same, 0) & (stacked[..., 3] > 0)
        wrong = np.abs(stacked.astype(int) - whole.whole(index)).max(2)[inside] > 2
        assert inside.sum() > 2000 and wrong.mean() < 0.005
        orders.add(parts[0].frames[index]["depth"] < parts[-1].frames[index]["depth"])
    assert orders == {True, False}


def test_depth_is_in_pixels_behind_the_origin(cube, tmp_path):
    draw(cube, tmp_path / "out", directions=2, split=True, camera_angle=0, scale=8, fps=1)
    sheet = Sheet(tmp_path / "out/cube.base.Unarmed_Walk.json")
    assert [frame["depth"] for frame in sheet.frames] == [-8, 0]


def test_an_objects_parts_are_drawn_and_split(demo_root, tmp_path):
    shuttle = sprue.open(demo_root).spawn("shuttle", 7)
    sprites(shuttle, tmp_path, directions=2, scale=10, fps=1, split=True, workers=1)
    names = Sheet(min(tmp_path.glob("*.base.*.json"))).about["parts"]
    sheets = [Sheet(tmp_path / name) for name in names]
    assert len(sheets) == len(shuttle.parts) and all(sheet.color.any() for sheet in sheets)
    assert len({str(sheet.frames[0]["pivot"]) for sheet in sheets}) == 1


def test_a_clip_that_only_a_part_has_is_played(cube, tmp_path):
    lua = """
    Model "post" { mesh = "post.obj" }
    Model "cube" { mesh = "cube.glb" }
    Object "sign" { parts = { { "post" }, { "cube", at = "post.Blade" } } }
    """
    write_tree(cube.parent, {"post.obj": TRIANGLE.format(1), "sign.lua": lua})
    sprites(sprue.open(cube.parent).spawn("sign"), tmp_path / "out", directions=1, workers=1, **SIDE_ON)
    sheet = Sheet(tmp_path / "out/sign.Walk.json")
    assert [sheet.extent(n)[2] for n in range(len(sheet.frames))] == pytest.approx([8, 10, 12, 14])


def test_godot_gets_every_animation_in_one_frame_size(cube, tmp_path):
    """Two runs with frames of different sizes. A centred sprite with the offset stands on the origin."""
    draw(cube, tmp_path / "out", directions=2, once=["*"], **SIDE_ON)
    draw(cube, tmp_path / "out", directions=2, clips=["Walk"], camera_angle=0, scale=16, fps=2)
    text = (tmp_path / "out/cube.tres").read_text()
    images = dict(map(reversed, re.findall(r'\[ext_resource type="Texture2D" path="(.+)" id="(.+)"\]', text)))
    pattern = r'id="(\w+)"\]\natlas = ExtResource\("(.+)"\)\nregion = Rect2\((.+)\)\nmargin = Rect2\((.+)\)'
    textures = {
        name: (images[image], *map(numbers, rest)) for name, image, *rest in re.findall(pattern, text)
    }
    assert text.startswith(f'[gd_resource type="SpriteFrames" load_steps={3 + len(textures)} format=3]')
    listed, offset = re.search(r"(?s)animations = (.+)\nmetadata/offset = Vector2\((.+)\)", text).groups()
    animations = json.loads(re.sub(r"SubResource\((.+?)\)", r"\1", listed).replace('&"', '"'))
    assert [(a["name"], a["loop"], a["speed"], len(a["frames"])) for a in animations] == [
        *((f"Unarmed_Walk_{n}", False, 4, 5) for n in (0, 1)),
        *((f"Walk_{n}", True, 2, 2) for n in (0, 1)),
    ]
    sizes = set()
    for animation in animations:
        sheet = Sheet(tmp_path / f"out/cube.{animation['name'][:-2]}.json")
        for frame, key in zip(animation["frames"], sheet.json["animations"][animation["name"]], strict=True):
            image, region, margin = textures[frame["texture"]]
            assert (image, *region) == (
                sheet.json["meta"]["image"],
                *sheet.frames[int(key)]["frame"].values(),
            )
            sizes.add(tuple(size := region[2:] + margin[2:]))
            assert numbers(offset) - size / 2 + margin[:2] == pytest.approx(sheet.extent(int(key))[:2])
    assert len(sizes) == 1


def numbers(text):
    return np.array(text.split(","), float)
