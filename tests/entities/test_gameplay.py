"""Tracks, blends, IK, root motion and events on Entities: from Lua, and through a save."""

import json
from collections import Counter

import numpy as np
import pytest

from sprue import SprueError
from sprue.assets import Asset
from sprue.formats.gltf_writer import write_glb
from tests.entities.kit import faults, poses
from tests.entities.test_saves import slots
from tests.runtime.kit import X, Y, Z, close, drawable
from tests.runtime.test_root_motion import BODY, RIG

DESCRIPTION = (
    "Model body.glb\nRotationBone Spine\nAnim 1 3 ModelFile Walk\nStateAnimEqual 0 1\nEvent Wave hit 0.5\n"
)
RUNNER = """
    Model "runner" { mesh = { "runner.fo3d", "other.fo3d" }, data = { hits = 0 },
      on_spawn = function(self)
        self:on("hit", function(part) part:set("hits", part:get("hits") + 1) end)
      end,
      functions = { run = function(self) SCRIPT end } }
    Object "racer" { parts = { { "runner" }, { "pod", at = "runner.Arm" } } }
"""


@pytest.fixture
def library(kit):
    def opened(script=""):
        body = write_glb(Asset(RIG, (drawable(RIG, "Hips"),), BODY.clips))
        files = {"runner_fo3d": DESCRIPTION, "other_fo3d": DESCRIPTION, "body_glb": body}
        return kit(RUNNER.replace("SCRIPT", script), sprue_toml='[engine]\nleg_bones = ["Foot"]', **files)

    return opened


LINE = {"Dash": 4, "Walk": 1}
CALLS = [
    ("self:blend({ Walk = 1, Dash = 4 }, 2)", lambda hero: hero.blend(LINE, 2)),
    (
        "self:blend({ Idle = {0, 0}, Walk = {0, 1}, Hop = {1, 0} }, {0.25, 0.5}, {track=2, weight=0.5})",
        lambda hero: hero.blend(
            {"Hop": (1, 0), "Idle": (0, 0), "Walk": (0, 1)}, (0.25, 0.5), track=2, weight=0.5
        ),
    ),
    (
        'self:play("Wave", { track = 1, mask = { "Spine", "Foot" }, speed = 2, hold = true })',
        lambda hero: hero.play_clip("Wave", track=1, mask=["Spine", "Foot"], speed=2, hold=True, once=True),
    ),
    (
        'self:play(1, 3, { track = 1, mask = { Root = 0.5 }, additive = "Idle" })'
        " self:set_track(1, { weight = 0.25 })",
        lambda hero: hero.play(1, 3, track=1, mask={"Root": 0.5}, additive="Idle", weight=0.25),
    ),
    ("self:stop(0, 2)", lambda hero: hero.stop(0, 2)),
    ("self:stop{ fade = 2 }", lambda hero: hero.stop(0, 2)),
    ('self:aim("Spine", Vector(3, 2, 1), 0.5)', lambda hero: hero.aim("Spine", (3, 2, 1), 0.5)),
    (
        'self:aim("Spine", {3, 2, 1}, { chain = { "Hips" }, limit = {20, 5} })',
        lambda hero: hero.aim("Spine", (3, 2, 1), chain=["Hips"], limit=(20, 5)),
    ),
    (
        'self:reach("Arm", self:joint("Foot"), Vector(0, 0, 9), 0.5, { soften = 0.2 })',
        lambda hero: hero.reach("Arm", hero.joint("Foot")[:3, 3], (0, 0, 9), 0.5, soften=0.2),
    ),
    ('self:reach("Arm", Vector(1, 1, 1)) self:reach("Arm", nil)', lambda hero: None),
]


@pytest.mark.parametrize(("script", "call"), CALLS)
def test_a_script_does_what_python_does(library, script, call):
    made = library(script)
    scripted, direct = (made.spawn("racer", seed=1) for _ in range(2))
    scripted.parts["runner"].call("run")
    call(direct.instance)
    for entity in scripted, direct:
        entity.update(0.3)
    assert scripted.instance.snapshot() == direct.instance.snapshot() and faults(made) == []


def test_root_motion_moves_and_turns_the_entity(library):
    racer = library('self:set_root_motion(true) self:play("Veer", { once = false, fade = 0 })').spawn("racer")
    racer.position, racer.orientation = (0, 5, 0), (0, 1, 0, 1)
    racer.parts["runner"].call("run")
    for _ in range(4):
        racer.update(0.5)
    close(racer.position, 5 * Y + X - Z, 1e-3)
    close(np.abs(racer.orientation), (0, 0.5**0.5, 0, 0.5**0.5), 1e-3)
    close(racer.instance.joint("Arm")[:3, 3], 7 * Y + X, 1e-3)
    assert not racer.instance.position.any() and racer.instance.facing == 0


def test_a_script_reads_the_delta_and_whether_a_track_has_finished(library):
    racer = library("return self:finished(1) and not self:finished() and self:root_delta()").spawn("racer")
    racer.instance.root_motion = True
    racer.instance.play_clip("Walk", fade=0)
    racer.instance.play_clip("Wave", track=1, once=True)
    assert racer.parts["runner"].call("run") is False
    racer.update(1.5)
    close(racer.parts["runner"].call("run"), 1.5 * Z)


def test_a_script_hears_events_after_a_change_of_variant_and_after_a_restore(library):
    made = library('self:play("Wave", { track = 1 })')
    racer = made.spawn("racer")
    for variant in (1, 2, 1):
        racer.parts["runner"].call("run")
        racer.update(0.25)
        racer.parts["runner"].set_variant(variant)
        racer = made.restore(racer.save()) if variant == 2 else racer
        racer.update(1)
    assert racer["hits"] == 3


def busy(made):
    racer = made.spawn("racer")
    hero = racer.instance
    hero.root_motion = True
    hero.play_clip("Veer", fade=0.9)
    racer.update(0.2)
    hero.blend(LINE, 2, fade=0.7)
    hero.play_clip("Wave", track=1, mask={"Spine": 0.5, "Arm": 1}, once=True, speed=0.8, fade=0.5)
    hero.play_clip("Stance", track=4, additive="rest", weight=0.3)
    hero.aim("Spine", (3, 2, 1), 0.6, limit=50)
    hero.reach("Arm", (0.3, 0, 0.3), Z, relative_to="Hips")
    hero.move(30, speed=50)
    hero.look(70)
    racer.update(0.1)
    hero.stop(4, 1)
    return racer


def test_a_save_keeps_all_of_it(library):
    made = library()
    racer = busy(made)
    restored = made.restore(racer.save())
    assert json.loads(racer.save())["version"] == 2 and restored.differences == ()
    for seconds in (0, 0.2, 0.5, 3):
        assert restored.save() == racer.save()
        for entity in racer, restored:
            entity.instance.blend(LINE, 2 + seconds / 2, fade=0.7)
            entity.update(seconds)
        close(poses(restored), poses(racer), 1e-6)
    assert restored["hits"] == 1


def test_any_number_in_a_save_gives_a_finite_pose_or_a_sprue_error(library):
    made, outcomes = library(), Counter()
    whole = json.loads(busy(made).save())
    for holder, key in slots(whole):
        if type(kept := holder[key]) not in (int, float):
            continue
        for stray in (-1, 0, 0.5, 300, 1e30, 1e308, 2**64):
            holder[key] = stray
            try:
                again = made.restore(json.dumps(whole))
            except SprueError:
                outcomes["refused"] += 1
                continue
            outcomes["restored"] += 1
            again.update(0.1)
            assert np.isfinite(poses(again)).all(), (key, stray)
        holder[key] = kept
    assert min(outcomes["refused"], outcomes["restored"]) > 100, outcomes


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ('self:play("Wave", { track = 1, mask = "Spien" })', "did you mean 'Spine'"),
        ("self:blend({ 1, 2 }, 1)", "a table from clips to points"),
        ("self:blend({ Walk = 1, Dash = 0/0 }, 1)", "not nan"),
        ("self:blend({ Walk = 1 }, 1, { once = true })", "blend has no option 'once'"),
        ('self:stop("all")', "an integer is needed"),
        ('self:aim("Spine", 3)', r"shape \(3,\)"),
        ('self:aim("Spine", Vector(1, 1, 1), { limt = 3 })', "did you mean 'limit'"),
        ('self:reach("Hips", Vector(1, 1, 1))', "too short"),
        ('self:set_root_motion("yes")', "true or false"),
        ('self:on("hti", function() end)', "no event 'hti'"),
        ('self:on("hit", 3)', "the form is part:on"),
    ],
)
def test_a_wrong_call_is_located_and_changes_nothing(library, script, said):
    racer = busy(library(script))
    before = racer.save()
    with pytest.raises(SprueError, match=rf"(?s)test.lua:6.*{said}"):
        racer.parts["runner"].call("run")
    assert racer.save() == before
