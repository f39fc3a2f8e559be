"""What the builders of release 2 write in Lua. The files in `entities_v2` never change."""

from pathlib import Path

import sprue
from sprue.entities import wiring
from sprue.entities.writer import LuaFile

ROOT = Path(__file__).parent / "entities_v2"


def test_a_wire_passes_its_arguments_and_an_added_watch_keeps_the_inherited_one():
    assert sprue.check(ROOT).ok
    tug = sprue.open(ROOT).spawn("tug")
    gun = tug.parts["gun"]
    tug["bearing"] = 1.0
    assert gun["heading"] == 1 + 10 * 2 + 100 * 3
    tug["alert"] = 1
    assert (gun["heading"], gun.instance.clip) == (-1, "Deploy")


def test_the_builders_still_recognise_them():
    file = LuaFile("tug.lua", (ROOT / "tug.lua").read_bytes())
    assert wiring.clip_watches(file, "raised_turret") == [("alert", "Deploy", 1, "Stow")]
    assert wiring.wired_calls(file, "tug") == [(("bearing", "gun", "point"), ("bearing", "pitch", 3))]
