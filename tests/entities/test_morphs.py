"""Morph weights and tints on Entities: from Python, from Lua, and through a save."""

import json

import pytest

from sprue import SprueError
from sprue.formats.gltf_writer import write_glb
from tests.runtime.faces import head

FACES = """
    Model "face" { mesh = "head.glb", functions = {
      smile = function(self, weight) self:set_morph("Smile", weight) end,
      blush = function(self) self:set_tint(1, 0.5, 0.5) end,
      wince = function(self) self:set_morph("Smlie", 1) end } }
    Object "twins" { parts = { { "hull" },
      { "face", name = "left", at = "hull.Bay1" }, { "face", name = "right", at = "hull.Bay2" } } }
"""


@pytest.fixture
def library(kit):
    return kit(FACES, head_glb=write_glb(head()))


def faces(twins):
    parts = (twins.parts[name].instance for name in ("left", "right"))
    return [(part.morph_weight("Smile"), part.tint) for part in parts]


def test_an_entity_sets_every_part_that_has_the_target(library):
    twins = library.spawn("twins")
    twins.set_morph("Smile", 0.5)
    twins.set_tint((0, 1, 0))
    assert twins.morph_names == ("Smile", "Frown") and faces(twins) == [(0.5, (0, 1, 0))] * 2
    with pytest.raises(SprueError, match=r"twins has no morph target 'Frwn'.*did you mean 'Frown'"):
        twins.set_morph("Frwn", 1)


def test_lua_sets_one_part(library):
    twins = library.spawn("twins")
    twins.parts["left"].call("smile", 0.75)
    twins.parts["right"].call("blush")
    assert faces(twins) == [(0.75, (1, 1, 1)), (0, (1, 0.5, 0.5))]
    twins.parts["left"].call("smile")
    assert faces(twins)[0] == (0, (1, 1, 1))
    with pytest.raises(SprueError, match=r"(?s)test.lua.*did you mean 'Smile'"):
        twins.parts["left"].call("wince")


def test_weights_and_tints_come_back_from_a_save(library):
    twins = library.spawn("twins")
    twins.parts["left"].instance.set_morph("Smile", -0.25)
    twins.parts["right"].instance.set_tint((0.25, 0.5, 1))
    again = library.restore(save := twins.save())
    assert faces(again) == [(-0.25, (1, 1, 1)), (0, (0.25, 0.5, 1))]
    assert again.save() == save and again.differences == () and json.loads(save)["version"] == 2
