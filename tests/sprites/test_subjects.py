"""What sheets show of a live subject, by arithmetic on the unit cube at 8 pixels to a unit."""

import math
from unittest.mock import patch

import numpy as np
import pytest

import sprue
from sprue.api.sprites import sprites
from tests.pack.kit import contents
from tests.sprites.sheets import Sheet
from tests.support import write_tree

FRONT = {"camera_angle": 0, "scale": 8, "fps": 2, "directions": 1, "workers": 1}
LUA = """
Model "box" { mesh = "cube.glb" }
Model "cargo" { data = { mass = 3 } }
Object "cart" { parts = { { "box" }, { "cargo" } } }
"""


@pytest.fixture
def library(cube):
    return sprue.open(write_tree(cube.parent, {"cart.lua": LUA}))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def extents(report):
    """Left, top, right and bottom of each frame of a job's only sheet."""
    [sheet] = map(Sheet, report.sheets)
    return [tuple(np.round(sheet.extent(n), 3)) for n in range(len(sheet.frames))]


def names(report):
    return [path.name.removesuffix(".json").removesuffix(".Unarmed_Walk") for path in report.sheets]


def test_the_present_outfit_is_the_base_that_layers_varies(library, out):
    box = library.instance("cube.fo3d", {1: 1, 2: 7})
    assert names(sprites(box, out, **FRONT)) == ["cube.1-1_2-7"]
    assert names(sprites(box, out, layers={1: [0, 2]}, **FRONT)) == ["cube.2-7", "cube.1-2_2-7"]
    assert names(sprites(box, out, layers="all", **FRONT)) == ["cube.1-1_2-7", "cube.1-2_2-7"]


def test_a_running_loop_is_drawn_from_its_start_at_the_origin(library, out):
    box = library.instance("cube.fo3d")
    box.play("Unarmed", "Walk")
    box.update(0.3)
    box.position, box.facing, box.tilt = (5, 6, 7), 70, 20
    report = sprites(box, out, **FRONT)
    assert extents(report) == [(0, -8, 8, 0), (4, -8, 12, 0)]
    assert ["leaves its pivot" in warning for warning in report.warnings] == [True]


def test_scale_and_speed_show(library, out):
    box = library.instance("cube.fo3d")
    box.scale, box.speed = 2, 0.5
    assert extents(sprites(box, out, **FRONT)) == [(x, -16, x + 16, 0) for x in (0, 4, 8, 12)]


def test_a_turned_joint_shows(library, out):
    box = library.instance("cube.fo3d")
    box.turn_joint("Cube", (0, 0, math.sqrt(0.5), math.sqrt(0.5)))
    assert extents(sprites(box, out, **FRONT))[0] == (-8, -8, 0, 0)


def test_a_forced_group_shows(demo_root, out):
    hero = sprue.open(demo_root).instance("hero.fo3d")
    options = FRONT | {"scale": 40, "anims": [("Unarmed", "Idle")]}
    before = Sheet(sprites(hero, out, **options).sheets[0]).color
    for group in set(hero.model.visibility.groups) - {None}:
        hero.show_group(group, False)
    after = Sheet(sprites(hero, out, **options).sheets[0]).color
    assert (after[..., 3] > 0).sum() < (before[..., 3] > 0).sum()


def test_joined_instances_show_unless_they_are_not_drawn(library, cube, out):
    box, rider, unseen = (
        library.instance("cube.fo3d"),
        *map(sprue.open(cube.parent).instance, ["cube.glb"] * 2),
    )
    rider.position, unseen.position = (0, 3, 0), (0, -9, 0)
    box.attach(rider, "Cube")
    box.attach(unseen, "Cube", drawn=False)
    assert extents(sprites(box, out, anims=[(1, 3)], **FRONT)) == [(0, -32, 8, 0), (4, -32, 12, 0)]


def test_a_placement_that_leans_or_scales_is_warned_of(library, out):
    box = library.instance("cube.fo3d")
    box.placement = [[0, 0, 1, 4], [0, 1, 0, 5], [-1, 0, 0, 6], [0, 0, 0, 1]]
    assert not sprites(box, None, once=True, dry_run=True).warnings
    for diagonal in ([2, 2, 2, 1], [-1, 1, 1, 1], [1, -1, -1, 1]):
        box.placement = np.diag(diagonal)
        assert "without the lean or scale" in sprites(box, None, once=True, dry_run=True).warnings[0]


def test_an_entity_is_drawn_as_it_is_now(library, out):
    cart = library.spawn("cart")
    cart.attach("box", "box.Cube", name="load").instance.position = (0, 2, 0)
    cart.position = (9, 9, 9)
    report = sprites(cart, out, **FRONT)
    assert names(report) == ["cart.Walk"] and extents(report) == [(0, -24, 8, 0), (4, -24, 16, 0)]


def test_a_crowd_gives_each_outfit_that_is_worn(library, out, tmp_path):
    crowd = library.crowd("cube.fo3d", 3, {1: 2})
    crowd.add(2, {1: 1})
    assert sorted(names(sprites(crowd, out, **FRONT))) == ["cube.1-1", "cube.1-2"]
    sprites(library.instance("cube.fo3d"), tmp_path / "one", layers={1: [1, 2]}, **FRONT)
    pictures = [{n: data for n, data in contents(f).items() if ".png" in n} for f in (out, tmp_path / "one")]
    assert pictures[0] == pictures[1]
    assert names(sprites(crowd, out, layers={1: 0}, **FRONT)) == ["cube"]


@pytest.mark.parametrize(
    "change",
    [
        lambda crowd: crowd.place(which=299, scale=2),
        lambda crowd: crowd.set_speed(2, which=299),
        lambda crowd: crowd.show_group(0, False, which=299),
        lambda crowd: crowd.turn_joint("Cube", (0, 1, 0, 0), which=299),
    ],
)
def test_what_sheets_leave_out_of_a_crowd_is_warned_of(library, change):
    crowd = library.crowd("cube.fo3d", 300)
    crowd.play("Unarmed", "Walk")
    crowd.place((1, 2, 3), facing=40)
    assert not sprites(crowd, None, once=True, dry_run=True).warnings
    change(crowd)
    assert "without its members' scale" in sprites(crowd, None, once=True, dry_run=True).warnings[0]


def test_a_twist_is_left_out_with_a_warning(library, out):
    box = library.instance("cube.fo3d")
    box.look(40)
    report = sprites(box, out, **FRONT)
    assert extents(report)[0] == (0, -8, 8, 0) and "`look` and `move`" in report.warnings[0]


def test_an_aim_is_left_out_with_a_warning(library, out):
    box = library.instance("cube.fo3d")
    box.aim("Cube", (5, 5, 1))
    report = sprites(box, out, **FRONT)
    assert extents(report)[0] == (0, -8, 8, 0) and "`aim`, `reach`" in report.warnings[0]


def test_members_of_a_list_never_take_each_others_names(library, out):
    plain, large, dressed = (library.instance("cube.fo3d", layers) for layers in ({}, {}, {1: 1}))
    large.scale = 2
    report = sprites([plain, large, dressed, library.spawn("cart")], out, once=["Walk"], **FRONT)
    assert names(report) == ["cube", "cube_2", "cube.1-1", "cart.Walk"]
    sheets = [Sheet(path) for path in report.sheets]
    assert [sheet.extent(0)[1] for sheet in sheets] == pytest.approx([-8, -16, -24, -8])
    assert [sheet.about["loop"] for sheet in sheets] == [True, True, True, False]


def test_a_dry_run_counts_and_writes_nothing(library, out):
    report = sprites(library.instance("cube.fo3d"), out, layers={1: "all"}, once=True, dry_run=True, **FRONT)
    assert report.plan[:4] == (2, 1, 1, 6) and not out.exists()


def test_a_crowd_costs_an_instance_for_each_outfit_and_not_for_each_member(library):
    counts = []
    for members in (1, 10_000):
        crowd = library.crowd("cube.fo3d", members)
        with patch.object(
            sprue.Instance, "__init__", autospec=True, side_effect=sprue.Instance.__init__
        ) as made:
            sprites(crowd, None, dry_run=True)
        counts.append(made.call_count)
    assert counts[0] == counts[1] > 0


def test_a_worn_layer_value_that_no_worker_could_be_sent_is_refused(library, out):
    with pytest.raises(sprue.SprueError, match="a layer value of `subject`"):
        sprites(library.instance("cube.fo3d", {1: 2**64}), out, **FRONT)
    assert not out.exists()
