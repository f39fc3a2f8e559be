"""A save and the builders' Lua, as release 1 wrote them. The files in `entities_v1` never change."""

import json
from pathlib import Path

import numpy as np
import pytest

import sprue
from sprue.entities import wiring
from sprue.entities.audit import lua_diagnostics
from sprue.entities.writer import LuaFile
from tests.entities.kit import place, poses

ROOT = Path(__file__).parent / "entities_v1"


def test_the_builders_lua_spawns_with_the_same_random_values():
    library = sprue.open(ROOT)
    tug = library.spawn("tug", seed=7)
    assert lua_diagnostics(library.resources) == []
    assert dict(tug.items()) == {
        "armour": 40.0,
        "cargo": 2,
        "label": 'Тягач "1"',
        "alert": 0,
        "idle": 0,
        "crew": 5,
        "flag": b"\0\xffok",
        "bow": (0, 1, 2),
        "trim": (0, 0, 0, 1),
        "engine.thrust": 7,
    }
    assert (tug.parts["gun"].mesh, tug.type.forked_from) == ("heavy_b.x", "shuttle")
    assert place(tug.parts["gun"], "Barrel") == (10, 5, 0)


def test_the_builders_still_recognise_their_watches():
    models, tug = (LuaFile(name, (ROOT / name).read_bytes()) for name in ("models.lua", "tug.lua"))
    assert wiring.clip_watches(models, "turret") == [("idle", "Bob", 1, "Stow")]
    assert wiring.wires(tug, "tug") == [("alert", "gun", "deploy")]


def test_the_save_restores():
    """It was saved a quarter of a second after the alert, with the sentry halfway through a cross-fade."""
    tug = sprue.open(ROOT).restore((ROOT / "save.json").read_bytes())
    assert (tug["label"], tug["crew"], tug["armour"], tug["flag"]) == ("Nostromo", 10, 35.0, b"\0\xffok")
    assert tug.differences == () and tug.flags["crew"] == "Sum"
    assert place(tug.parts["gun"], "Barrel") == (110, 5.5, 0)

    sentry = tug.parts["sentry"]
    reversed_deploy, slowing_bob = 3 - 2 * 0.25, 1 + 2 * (0.25 * 0.75)
    assert place(sentry, "Barrel") == pytest.approx((120, (reversed_deploy + slowing_bob) / 2, 0))
    assert (sentry.instance.layers, sentry.instance.rate) == ({1: 1}, 1)
    assert sentry.instance.joint("Muzzle")[0, 0] == pytest.approx(-1)

    tug["alert"] = 0
    assert tug.parts["gun"].instance.clip == "Stow"


def test_the_saves_cross_fade_runs_to_its_end_and_survives_version_2():
    library = sprue.open(ROOT)
    tug = library.restore((ROOT / "save.json").read_bytes())
    upgraded = json.loads(tug.save())
    motion = upgraded["parts"][2]["pose"]["motions"][0]
    assert upgraded["version"] == 2 and len(motion["tracks"]) == 1 and not {"track", "fading"} & {*motion}
    again = library.restore(upgraded)
    assert np.array_equal(poses(again), poses(tug))
    for entity in (tug, again):
        entity.update(0.25)  # the rest of the fade, which leaves only the reversed Deploy, half played
        assert place(entity.parts["sentry"], "Barrel") == pytest.approx((120, 3 - 2 * 0.5, 0))
