"""What a Model's watches inherit, the types of what they follow, and the trial that fires them."""

import pytest

from sprue.entities import wiring
from sprue.entities.trials import watch_failures
from sprue.entities.wiring import ClipWatch, Wire
from sprue.entities.writer import LuaFile


def noting(key, word):
    return f'{key} = {{ alert = function(self) self:set("log", self:get("log") .. "{word}") end }}'


FAMILY = f"""
    Model "a" {{ data = {{ log = "" }}, {noting("watch", "a")} }}
    Model "b" {{ parent = "a", {noting("also_watch", "b")} }}
    Model "c" {{ parent = "b", {noting("also_watch", "c")} }}
    Model "d" {{ parent = "c", {noting("watch", "d")} }}
    Model "e" {{ parent = "c", {noting("also_watch", "2")}, {noting("watch", "1")} }}
    Model "f" {{ data = {{ log = "" }}, {noting("also_watch", "f")} }}
"""


def test_also_watch_runs_after_the_inherited_watches_and_watch_replaces_them(kit):
    catalog, logs = kit(FAMILY).catalog, []
    for name in "abcdef":
        entity = catalog.preview(name)
        entity["alert"] = 1
        logs.append(entity["log"])
    assert logs == ["a", "ab", "abc", "d", "12", "f"]


@pytest.mark.parametrize(
    ("test", "others", "zero"),
    [
        ("v > 0", "", 0),
        ("v > -0.5", "", 0.0),
        ('v == "red"', "", ""),
        ("v > 0", 'Model "x" { data = { heat = 2.5 } }', 0.0),
        ("v", 'Object "o" { parts = { "heir" }, data = { heat = Vector(1, 2, 3) } }', (0, 0, 0)),
        (
            "v",
            'Object "o" { parts = { "m" }, data = { heat = 1.5 } } Object "p" { data = { heat = "" } }',
            0.0,
        ),
    ],
)
def test_a_preview_gives_a_watched_attribute_the_type_that_the_model_will_meet(kit, test, others, zero):
    lua = f'Model "m" {{ watch = {{ heat = function(self, v) if {test} then end end }} }}'
    value = kit(f'{lua} Model "heir" {{ parent = "m" }} {others}').catalog.preview("m")["heat"]
    assert value == zero and isinstance(value, type(zero))


@pytest.mark.parametrize(
    ("path", "body", "told"),
    [
        ("alert", 'if v == 1 then e:get("gone") end', ["o fails when 'alert' becomes 1: o has no attribute"]),
        ("label", "return v + 1", ["""o fails when 'label' becomes "x": """]),
        ("armour", "return v.x", ["o fails when 'armour' becomes 50.0: "]),
        ("level", "assert(v >= 5)", []),
        ("alert", 'e:part("gone")', []),  # which reading the script finds
    ],
)
def test_a_trial_finds_the_watches_that_fail(kit, path, body, told):
    catalog = kit(f"""Object "o" {{ parts = {{ "hull" }},
        data = {{ alert = 0, level = 5, label = "x", armour = Sum() }},
        on_spawn = function(e) e:watch("{path}", function(v) {body} end) end }}""").catalog
    found = list(watch_failures(catalog, catalog.registry.objects["o"]))
    assert [(f.severity, f.line) for f in found] == [("warning", 3)] * len(told)
    assert all(f.message.startswith(start) for f, start in zip(found, told, strict=True))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_no_clip_watch_undoes_another(kit, order):
    watches = [
        ClipWatch("a", "Deploy", 1, "Stow"),
        ClipWatch("a", "Bob", 2, "Stow"),
        ClipWatch("a", "Bob", 3),
    ]
    file = LuaFile("test.lua", b'Model "m" { parent = "turret" }')
    for index in order:
        file = wiring.add_clip_watch(file, "m", watches[index])
    entity, played = kit(file.data).catalog.preview("m"), []
    for entity["a"] in (1, 2, 0, 3):
        played.append(entity.instance.clip)
    assert played == ["Deploy", "Bob", "Stow", "Bob"]


SHARED = b"""\
Object "o" {
  on_spawn = function(e)
    e:watch("alert", function(on)
      e:part("gun"):deploy(on)
      e:part("tail"):deploy(on)
      if on == 1 then e:part("gun"):fire() end
    end)
    e:watch("yaw", function(d) e:part("gun"):aim(d, -1.5, e:get("pitch")) end)
    e:watch("drop", function(_)
      -- the last resort
      e:part("pod"):jettison()
    end)
  end,
}
"""


def test_each_plain_call_in_a_watch_is_a_wire_that_can_be_removed_alone():
    file = LuaFile("o.lua", SHARED)
    wires = [
        (Wire("alert", "gun", "deploy"), ("alert",)),
        (Wire("alert", "tail", "deploy"), ("alert",)),
        (Wire("yaw", "gun", "aim"), ("yaw", -1.5, "pitch")),
        (Wire("drop", "pod", "jettison"), ()),
    ]
    assert wiring.wired_calls(file, "o") == wires
    for (wire, _), line in zip(wires, (4, 5, 8, 11), strict=True):
        lines = SHARED.splitlines(keepends=True)
        assert wiring.remove_wire(file, "o", wire).data == b"".join(lines[: line - 1] + lines[line:])


@pytest.mark.parametrize("function", ["aim", "not a name"])
@pytest.mark.parametrize("arguments", [("a",), (), (0, "a"), ("b.c", 1e-07, "a")])
def test_a_wire_reads_back_with_its_arguments(function, arguments):
    start, wire = LuaFile("o.lua", b'Object "o" {\n  parts = {},\n}\n'), Wire("a", "gun", function)
    file = wiring.add_wire(wiring.add_wire(start, "o", wire, (1, 2)), "o", wire, arguments)
    assert wiring.wired_calls(file, "o") == [(wire, arguments)]
    assert wiring.remove_wire(file, "o", wire).data == start.data
