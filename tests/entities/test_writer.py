"""The builders' Lua: readable, stable, and careful of what people wrote."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sprue import SprueError
from sprue.entities import Quaternion, Vector, wiring
from sprue.entities.declarations import declarations_of
from sprue.entities.forking import fork
from sprue.entities.lua.sandbox import Sandbox
from sprue.entities.lua.script import Script
from sprue.entities.values import Flag, Flagged, Random
from sprue.entities.wiring import ClipWatch, Wire
from sprue.entities.writer import LuaFile
from tests.entities.kit import FREIGHTER, TURRETS, faults, place

BY_HAND = """\
-- Written by hand: Model "decoy" { data = { mass = 0 } }
local function double(x) return x * 2 end --[[ } ]]

Object "ship" {
  data = {
    mass = double(2), -- tonnes
    ["engine.thrust"] = 1; note = [[ a }, b ]]
    -- the last word
  },
  on_spawn = function(e)
    if e:has("mass") then e:set("mass", double(e:get("mass"))) end -- twice
    return nil
  end
}
return "done"
"""


def data_of(file):
    """As Lua itself reads it."""
    [declaration] = declarations_of(Script(file.path, file.data), Sandbox(lambda path: file.data))
    data = declaration.body.entries().get("data")
    leaves = {path: value for path, (value, _) in data.leaves().items()} if data else {}
    assert declaration.body.faults == []
    return leaves


def test_a_new_file_is_laid_out_for_people():
    file = LuaFile("ships/tug.lua").declare("Object", "tug")
    file = file.add_part("tug", "hull").add_part("tug", "turret", "gun", "hull.Mount1")
    file = file.set_value("Object", "tug", "armour", Flagged(Flag.AVERAGE))
    file = file.set_value("Object", "tug", "alert", 0).set_value("Object", "tug", "engine.thrust", 2.0)
    assert (
        wiring.add_wire(file, "tug", Wire("alert", "gun", "deploy")).data.decode()
        == """\
Object "tug" {
  parts = {
    { "hull" },
    { "turret", name = "gun", at = "hull.Mount1" },
  },
  data = {
    armour = Average(),
    alert = 0,
    engine = {
      thrust = 2.0,
    },
  },
  on_spawn = function(entity)
    entity:watch("alert", function(value)
      entity:part("gun"):deploy(value)
    end)
  end,
}
"""
    )
    assert file.relative("art/hull.x") == "../art/hull.x"


floats = st.floats(allow_nan=False, allow_infinity=False)
integers = st.integers(-(2**63), 2**63 - 1)
plain = st.one_of(
    integers,
    floats,
    st.text(),
    st.binary(),
    st.builds(Vector, floats, floats, floats),
    st.builds(Quaternion, floats, floats, floats, floats),
    st.builds(lambda ends: Random(*sorted(ends)), st.tuples(integers, integers) | st.tuples(floats, floats)),
)
values = plain | st.builds(Flagged, st.sampled_from(Flag), st.none() | plain)
names = st.sampled_from(
    ["mass", "note", "end", "engine.thrust", "engine.fuel.left", 'a "b"', "масса", "1", "__kind"]
)
forms = st.sampled_from([("\n", "utf-8"), ("\r\n", "utf-16"), ("\r\n", "cp1252"), ("\r", "utf-8-sig")])


@settings(max_examples=120)
@given(st.lists(st.tuples(names, st.none() | values), max_size=6), forms)
@example([("__kind", "Vector"), ("mass", -(2**63)), ("note", '"] os.exit() --\n')], ("\n", "utf-8"))
def test_edit_write_and_read_gives_the_same_data(edits, form):
    newline, encoding = form
    file = LuaFile("ship.lua", f"-- café au lait\n{BY_HAND}".replace("\n", newline).encode(encoding))
    expected = {"mass": 4, "engine.thrust": 1, "note": " a }, b "}
    for path, value in edits:
        file = file.set_value("Object", "ship", path, value)
        assert file.set_value("Object", "ship", path, value).data == file.data
        expected[path] = value
    assert repr(sorted(data_of(file).items())) == repr(
        sorted(e for e in expected.items() if e[1] is not None)
    )
    text = file.data.decode(encoding)
    assert not {"\r", "\n"} & set(text.replace(newline, ""))
    text = text.replace(newline, "\n")
    assert text.startswith("-- café au lait\n" + BY_HAND[: BY_HAND.index("    mass")])
    assert (
        "-- tonnes" in text and "-- the last word" in text and BY_HAND[BY_HAND.index("  on_spawn") :] in text
    )


def test_an_edit_changes_only_what_it_must():
    file = LuaFile("turrets.lua", TURRETS.encode())
    assert file.set_value("Model", "heavy_turret", "armour", 35.5).data.decode() == TURRETS.replace(
        "30.0", "35.5"
    )
    added = file.set_value("Model", "heavy_turret", "mass", 2).set(
        "Model", "turret", ["mounts", "Top"], Vector(0, 1, 0)
    )
    assert added.data.decode().endswith("data = { armour = 30.0,\n  mass = 2 } }\n")
    assert (
        added.set_value("Model", "heavy_turret", "mass", None).set("Model", "turret", ["mounts"], None).data
        == file.data
    )


def test_a_value_and_a_table_cannot_share_a_name():
    file = LuaFile("ship.lua", BY_HAND.encode()).set_value("Object", "ship", "tanks.left", 1)
    for path in ("mass.dry", "engine", "tanks", "a..b", ""):
        with pytest.raises(SprueError):
            file.set_value("Object", "ship", path, 1)


def test_parts_come_and_go_with_what_hangs_from_them(kit):
    file = LuaFile("freighter.lua", FREIGHTER.encode()).add_part("freighter", "pod", at="pod1.Hook")
    assert place(kit(freighter_lua=file.data).spawn("freighter").parts["pod"], "Hook") == (10, -4, 0)
    smaller = kit(freighter_lua=file.remove_part("freighter", "pod1").data).spawn("freighter")
    assert list(smaller.parts) == ["hull", "gun", "pod2"]
    for edit in (lambda: file.add_part("freighter", "pod"), lambda: file.remove_part("freighter", "pod9")):
        with pytest.raises(SprueError, match="pod"):
            edit()


def test_what_code_makes_is_left_to_be_edited_by_hand():
    file = LuaFile("a.lua", b'for i = 1, 2 do Model("m" .. i) {} end Model "shared" { data = common }')
    for name in ("m1", "shared"):
        with pytest.raises(SprueError, match="by hand"):
            file.set_value("Model", name, "mass", 1)


def test_a_declaration_goes_before_a_closing_return(kit):
    file = LuaFile("test.lua", BY_HAND.encode()).declare("Model", 'a "b"', {"mesh": ["pod.x", "hull.x"]})
    assert [mesh.path for mesh in kit(file.data).catalog.registry.model('a "b"').meshes] == [
        "pod.x",
        "hull.x",
    ]
    with pytest.raises(SprueError, match="already"):
        file.declare("Object", "ship")


@pytest.mark.parametrize(
    "on_spawn", ["function(value) value:set('mass', 8) end", "setup", "function(...) setup(...) end"]
)
def test_a_wire_joins_a_hand_written_on_spawn(kit, on_spawn):
    lua = f"""local function setup(e) e:set("mass", 8) end
        Object "o" {{ parts = {{ "turret" }}, data = {{ alert = 0, mass = 0 }}, on_spawn = {on_spawn} }}"""
    wire = Wire("alert", "turret", "deploy")
    file = wiring.add_wire(LuaFile("test.lua", lua.encode()), "o", wire)
    assert wiring.wires(file, "o") == [wire] and wiring.add_wire(file, "o", wire) is file
    for edited, clip in [(file, "Deploy"), (wiring.remove_wire(file, "o", wire), None)]:
        entity = kit(edited.data).spawn("o")
        entity["alert"] = 1
        assert (entity["mass"], entity.instance.clip) == (8, clip)


def test_clip_watches_are_written_listed_and_removed(kit):
    start = file = LuaFile("turrets.lua", TURRETS.encode())
    watches = [
        ClipWatch("alert", "Deploy", 1, "Stow"),
        ClipWatch("alert", "Bob", -2),
        ClipWatch("a b", "Bob"),
    ]
    for watch in [ClipWatch("alert", "Bob", 1), *watches]:
        file = wiring.add_clip_watch(file, "turret", watch)
    assert wiring.clip_watches(file, "turret") == watches
    gun = kit(turrets_lua=file.data).catalog.preview("heavy_turret")
    for level, clip in [(1, "Deploy"), (0, "Stow"), (-2, "Bob")]:
        gun["alert"] = level
        assert gun.instance.clip == clip
    for watch in watches:
        file = wiring.remove_clip_watch(file, "turret", watch)
    assert file.set("Model", "turret", ["watch"], None).data == start.data


def test_a_fork_copies_once_with_its_helpers_and_comments(kit):
    template = LuaFile("test.lua", f'local unused = 1\nModel "other" {{}}\n{BY_HAND}'.encode())
    copy = fork(template, "ship", "copy", "forks/copy.lua")
    assert b"-- tonnes" in copy.data and b"unused" not in copy.data and b"other" not in copy.data
    library = kit(template.set_value("Object", "ship", "mass", 100).data, copy_lua=copy.data)
    assert (library.spawn("ship")["mass"], library.spawn("copy")["mass"]) == (200, 8)
    assert library.spawn("copy").type.forked_from == "ship" and faults(library) == []
    assert kit("").spawn("copy")["mass"] == 8


def test_the_builder_learns_which_attributes_need_a_flag(kit):
    registry = kit(
        'Object "o" { parts = { "hull", "pod" }, data = { muzzle = Vector(0, 0, 0) } }'
    ).catalog.registry
    assert registry.object("o").collisions(registry.model("turret")) == {"armour": ["hull"], "muzzle": ["o"]}
    assert registry.object("freighter").collisions(registry.model("pod")) == {}
