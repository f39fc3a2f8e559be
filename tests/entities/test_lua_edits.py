"""Every edit of a Lua file changes only its own value, keeps every comment, and gives what was meant."""

import re
from copy import deepcopy
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue import SprueError
from sprue.entities import Quaternion, Vector, wiring
from sprue.entities.forking import fork
from sprue.entities.values import Flag, Flagged, Random
from sprue.entities.writer import LuaFile

lua54 = pytest.importorskip("lupa.lua54")

# Words stand between spaces. `<name` and `name>` mark the text that an edit may change, and `¦` a separator.
TEMPLATE = """
local BASE <const> , ART = 12 , "art/"
<pod Model <pod_name "pod" pod_name> <pod_body {
  mesh = <meshes { ART .. "red.x" ¦ [[art/blue.x]] ¦ 'art/tank.x' } meshes> ¦
  mounts = <mounts { Top = <top Vector ( 0 , BASE / 8 , <top_z 0 top_z> ) top> ¦
    [ "Side" ] = <side { bone = <bone "Hull" bone> ¦ scale = BASE // 6 } side> } mounts>
} pod_body> pod>
Model ( "big" , { parent = <parent "pod" parent> ¦ mesh = <mesh ART .. "big.x" mesh> } ) ;
Object "ship" {
  parts = <parts { "big" ¦ { "big" ¦ name = "two" ¦ at = <at "big.Top" at> } } parts> ¦
  data = <data { mass = <mass <flag Sum flag> ( <amount BASE * 2 amount> ) mass> ¦
    crew = <crew BASE + 1 crew> ¦ range = Random ( BASE , <high 20 high> ) ¦ note = "--[[" } data> ¦
  on_spawn = <spawn function ( e ) local global = e return global end spawn>
}
<end end>
"""
TRIVIA = [
    " ",
    " ",
    " --\n",
    "\n",
    "\t",
    "\n\n  ",
    " --#\n",
    " --[[#]] ",
    "\n  -- }, ящик #\n",
    " --[=[ ]] #\n]=]",
]
FORMS = [("\n", "utf-8"), ("\r\n", "cp1251"), ("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16")]

_READ = """
local found, world = {}, { math = math }
for name in ("Vector Quaternion Random Sum Average Override"):gmatch("%a+") do
  world[name] = function(...) return { call = name, ... } end
end
local function declare(name, body)
  found[name] = body
  return function(later) found[name] = later end
end
world.Model, world.Object = declare, declare
assert(load(..., "text", "t", world))()
return found
"""


def read(text):
    """The declarations of a text, as plain Lua makes them with none of Sprue's code."""

    def copied(value):
        if lua54.lua_type(value) == "table":
            return {key: copied(item) for key, item in value.items()}
        return "function" if lua54.lua_type(value) else value

    return copied(lua54.LuaRuntime().execute(_READ, re.sub(r"\A#.*?(?=[\r\n])", "", text)))


def call(name, *arguments):
    return {"call": name, **listed(*arguments)}


def listed(*items):
    return dict(enumerate(items, 1))


class Case(NamedTuple):
    region: str
    edit: object
    changes: dict
    """New values by path. `None` removes one."""
    only_adds: bool = False


def value(path, new):
    return lambda file: file.set_value("Object", "ship", path, new)


def meshes(model, *names):
    return lambda file: file.set_meshes(model, [f"art/{name}.x" for name in names])


def variants(*names):
    return {"pod/mesh": listed(*(f"art/{name}.x" for name in names))}


TOP = call("Vector", 0, 1.5, 0)
CASES = [
    Case("meshes", meshes("pod", "red", "blue", "tank", "new"), variants("red", "blue", "tank", "new"), True),
    Case("meshes", meshes("pod", "new", "red", "blue", "tank"), variants("new", "red", "blue", "tank"), True),
    Case("meshes", meshes("pod", "red", "tank"), variants("red", "tank")),
    Case("meshes", meshes("pod", "red"), variants("red")),
    Case("meshes", meshes("pod", "tank", "new", "red", "red"), variants("tank", "new", "red", "red")),
    Case("pod_body", meshes("pod"), {"pod/mesh": None}),
    Case("mesh", meshes("big", "big", "new"), {"big/mesh": listed("art/big.x", "art/new.x")}, True),
    Case("mesh", meshes("big", "new"), {"big/mesh": "art/new.x"}),
    Case("flag", lambda f: f.set_flag("ship", "mass", Flag.AVERAGE), {"ship/data/mass": call("Average", 24)}),
    Case("crew", lambda f: f.set_flag("ship", "crew", Flag.SUM), {"ship/data/crew": call("Sum", 13)}, True),
    Case("flag", value("mass", Flagged(Flag.OVERRIDE, 24)), {"ship/data/mass": call("Override", 24)}),
    Case("amount", value("mass", Flagged(Flag.SUM, -3)), {"ship/data/mass": call("Sum", -3)}),
    Case("mass", value("mass", Flagged(Flag.SUM)), {"ship/data/mass": call("Sum")}),
    Case("crew", value("crew", "ящик ]] ☃"), {"ship/data/crew": "ящик ]] ☃"}),
    Case("high", value("range", Random(12, 30)), {"ship/data/range": call("Random", 12, 30)}),
    Case("data", value("tank.left", 2), {"ship/data/tank": {"left": 2}}, True),
    Case("data", value("mass", None), {"ship/data/mass": None}),
    Case("data", value("note", None), {"ship/data/note": None}),
    Case(
        "top_z",
        lambda f: f.set_mount("pod", "Top", position=Vector(0, 1.5, 2)),
        {"pod/mounts/Top": call("Vector", 0, 1.5, 2)},
    ),
    Case(
        "top",
        lambda f: f.set_mount("pod", "Top", bone="Hull"),
        {"pod/mounts/Top": {"bone": "Hull", "position": TOP}},
        True,
    ),
    Case(
        "bone", lambda f: f.set_mount("pod", "Side", bone="Keel", scale=2.0), {"pod/mounts/Side/bone": "Keel"}
    ),
    Case("side", lambda f: f.set_mount("pod", "Side", bone=""), {"pod/mounts/Side/bone": None}),
    Case(
        "side",
        lambda f: f.set_mount("pod", "Side", rotation=Quaternion(1, 0, 0, 0)),
        {"pod/mounts/Side/rotation": call("Quaternion", 1, 0, 0, 0)},
        True,
    ),
    Case("mounts", lambda f: f.set_mount("pod", "a b"), {"pod/mounts/a b": call("Vector", 0, 0, 0)}, True),
    Case("mounts", lambda f: f.remove_mount("pod", "Side"), {"pod/mounts/Side": None}),
    Case(
        "mounts",
        lambda f: f.rename_key("Model", "pod", ["mounts", "Top"], "end"),
        {"pod/mounts/Top": None, "pod/mounts/end": TOP},
    ),
    Case("parts", lambda f: f.add_part("ship", "pod"), {"ship/parts/3": listed("pod")}, True),
    Case("parts", lambda f: f.remove_part("ship", "two"), {"ship/parts/2": None}),
    Case(
        "parts", lambda f: f.move_part("ship", "big", "x.y"), {"ship/parts/1": {1: "big", "at": "x.y"}}, True
    ),
    Case("at", lambda f: f.move_part("ship", "two", "big.Side"), {"ship/parts/2/at": "big.Side"}),
    Case(
        "parts",
        lambda f: f.redirect("Model", "big", "huge"),
        {"ship/parts/1": {1: "huge", "name": "big"}, "ship/parts/2/1": "huge"},
    ),
    Case("parent", lambda f: f.redirect("Model", "pod", "box"), {"big/parent": "box"}),
    Case("pod_name", lambda f: f.rename("Model", "pod", "box").rename("Model", "box", "pod"), {}),
    Case("spawn", lambda f: wiring.add_wire(f, "ship", wiring.Wire("crew", "two", "fire")), {}),
    Case("end", lambda f: f.declare("Model", "new", {"parent": "pod"}), {"new": {"parent": "pod"}}, True),
    Case("pod", lambda f: f.undeclare("Model", "pod"), {"pod": None}),
]


@st.composite
def documents(draw):
    """A layout of `TEMPLATE`, with the offsets of its marks and its encoding."""
    chance, (newline, encoding) = draw(st.randoms(use_true_random=True)), draw(st.sampled_from(FORMS))
    trivia = draw(st.lists(st.sampled_from(TRIVIA), min_size=1, max_size=4))
    text, marks, opening = draw(st.sampled_from(["", "#!lua\n"])) + "-- ящик\n", {}, []
    text = text.replace("\n", newline)
    for number, word in enumerate(TEMPLATE.split()):
        if re.fullmatch(r"<\w+", word):
            opening.append(word)
        elif re.fullmatch(r"\w+>", word):
            marks |= dict.fromkeys([*opening, word], len(text))
        else:
            text += chance.choice(["", ",", ";"]) if word == "}" else ""
            text += chance.choice(trivia).replace("#", f"note{number}!").replace("\n", newline)
            marks |= dict.fromkeys(opening, len(text))
            text, opening = text + (chance.choice(",;") if word == "¦" else word), []
    return text, marks, newline, encoding


def changed(declarations, changes):
    made = deepcopy(declarations)
    for path, new in changes.items():
        *above, last = (int(key) if key.isdigit() else key for key in path.split("/"))
        table = made
        for key in above:
            table = table[key]
        table[last] = new
        if new is None:
            del table[last]
    return made


def comments(text):
    return re.findall(r"--[^-\r\n]*?note\d+!", text)


@settings(max_examples=25)
@given(documents())
def test_an_edit_changes_only_its_own_value_keeps_every_comment_and_gives_what_was_meant(document):
    text, marks, newline, encoding = document
    file, before = LuaFile("a.lua", text.encode(encoding)), read(text)
    for region, edit, changes, only_adds in CASES:
        data = edit(file).data
        edited, start, end = data.decode(encoding), marks[f"<{region}"], marks[f"{region}>"]
        head, tail, gone = text[:start], text[end:], []
        if region == "pod":  # a declaration goes with its line, and with the comments inside it
            head, tail, gone = head.rstrip(), tail.lstrip(), comments(text[start:end])
        assert read(edited) == changed(before, changes), edited
        assert data.startswith(head.encode(encoding)) and edited.endswith(tail), edited
        assert comments(edited) == [comment for comment in comments(text) if comment not in gone], edited
        assert not {"\r", "\n"} & set(edited.replace(newline, ""))
        letters = iter(edited)
        assert not only_adds or all(letter in letters for letter in text), edited
        if (
            region == "meshes"
            and "art/red.x" in changes["pod/mesh"].values()
            and changes["pod/mesh"][1] != "art/tank.x"
        ):
            assert '"red.x"' in edited


@settings(max_examples=25)
@given(documents())
def test_a_fork_has_the_values_and_the_comments_of_its_template(document):
    text, _, _, encoding = document
    copy = fork(LuaFile("a.lua", text.encode(encoding)), "ship", "copy", "b.lua").data.decode()
    assert read(copy) == {"copy": read(text)["ship"] | {"forked_from": "ship"}}
    assert {*comments(text[text.index("Object") :])} <= {*comments(copy)}


def test_a_fork_keeps_the_comments_outside_its_braces_but_not_those_of_others():
    text = """\
-- Ships of the line.

-- Tonnes.
local BASE = 2 -- measured
local unused = 1 -- not needed

-- About the pod.
Model "pod" {} -- small

--[[ About
the ship. ]]
Object "ship" --[[ v2 ]] { data = { mass = BASE } } -- the end

-- The last word.
"""
    copy = fork(LuaFile("a.lua", text.encode()), "ship", "copy", "b.lua").data.decode()
    left_out = text[text.index("local unused") : text.index("\n--[[ About")]
    assert copy == text.replace(left_out, "").replace('"ship"', '"copy"').replace(
        "} }", '}, forked_from = "ship" }'
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('e:attach("pod")', 'e:attach("box", { name = "pod" })'),
        ("e:attach 'pod'", "e:attach ('box', { name = \"pod\" })"),
        ('e:attach("pod", "hull.Bay" .. n)', 'e:attach("box", "hull.Bay" .. n, { name = "pod" })'),
        ('e:attach("pod", at, { flags = f })', 'e:attach("box", at, { name = "pod", flags = f })'),
        ('e:attach([[pod]], { name = "x" })', 'e:attach([[box]], { name = "x" })'),
        ('e:attach("pod", options)', 'e:attach("box", options)'),
        ('e:part("pod") -- e:attach("pod")', None),
        (
            'Object "o" { parts = { { "pod" }, "pod2" }, forked_from = "pod" }',
            'Object "o" { parts = { { "box", name = "pod" }, "pod2" }, forked_from = "pod" }',
        ),
    ],
)
def test_references_follow_a_renamed_model_and_parts_keep_their_names(before, after):
    file = LuaFile("a.lua", before.encode())
    assert file.redirect("Model", "pod", "box").data.decode() == (after or before)
    assert len(file.references("Model", "pod")) == bool(after)


def test_references_follow_a_renamed_object_and_strings_a_renamed_file():
    file = LuaFile("a.lua", b"Object 'a' { forked_from = 'b', x = [=[b]=] } -- 'b'")
    assert (
        file.redirect("Object", "b", "it's").data
        == b"Object 'a' { forked_from = \"it's\", x = [=[b]=] } -- 'b'"
    )
    assert (
        file.replace_strings(lambda text: text.replace("b", "c")).data
        == b"Object 'a' { forked_from = 'c', x = [=[c]=] } -- 'b'"
    )
    with pytest.raises(SprueError, match="already"):
        file.declare("Object", "b").rename("Object", "b", "a")


@pytest.mark.parametrize(
    ("body", "edit"),
    [
        (
            'mesh = { "a.x", table.unpack { "b.x", "c.x" } }',
            lambda f: f.set_meshes("m", ["a.x", "b.x", "c.x", "d.x"]),
        ),
        ("mesh = MESHES", lambda f: f.set_meshes("m", ["a.x", "b.x", "c.x"])),
        ('data = { ["ma" .. "ss"] = 1 }', lambda f: f.set_value("Model", "m", "mass", None)),
        ('data = { ["ma" .. "ss"] = 1 }', lambda f: f.set_value("Model", "m", "mass", 2)),
    ],
)
def test_what_an_edit_would_flatten_or_miss_is_left_to_be_edited_by_hand(body, edit):
    file = LuaFile("a.lua", f'local MESHES = {{ "a.x", "b.x" }} Model "m" {{ {body} }}'.encode())
    with pytest.raises(SprueError, match="by hand"):
        edit(file)


@pytest.mark.parametrize(
    "odd",
    [
        'local s = "--[[" .. "a\\\r\nb" .. "\0" --\0',
        f"local s = [{'=' * 300}[ ]] ]{'=' * 300}]",
        "global = { global = 1 } global.global = 0x.1p4 // 3 ~ ~1",
        "local\u00a0s <const> = 1 goto on ::on::",
    ],
)
def test_lua_that_the_grammar_alone_would_misread_is_edited_and_its_faults_are_placed(kit, odd):
    text = f'{odd}\nModel "m" {{ data = {{ mass = 1 }}, colour = 2 }}'
    edited = LuaFile("a.lua", text.encode()).set_value("Model", "m", "mass", 7)
    assert edited.data.decode() == text.replace("mass = 1", "mass = 7")
    [fault] = kit(edited.data).catalog.registry.models["m"].faults
    assert (fault.code, fault.source.line, fault.source.column) == ("unknown-key", text.count("\n") + 1, 34)


def test_a_file_that_only_lua_understands_runs_and_is_not_edited(kit, monkeypatch):
    """No such text is known, so the grammar is shown another in its place."""
    monkeypatch.setattr("sprue.entities.lua.grammar.runnable", lambda text: text.replace("2 ^ 3", "2 ? 3"))
    text = (
        b'Model "m" {\n  data = { mass = 2 ^ 3 } }\nObject "o" { parts = { "m" }, on_spawn = function() end }'
    )
    assert kit(text).spawn("o")["mass"] == 8
    file = LuaFile("a.lua", text)
    for edit in (
        lambda: file.set_value("Model", "m", "mass", 1),
        lambda: file.declare("Model", "new"),
        lambda: file.redirect("Model", "m", "n"),
        lambda: fork(file, "o", "copy", "b.lua"),
    ):
        with pytest.raises(SprueError, match=r"cannot be edited: its Lua is not understood at a\.lua:2"):
            edit()


@pytest.mark.parametrize("text", [b"x = end", b"x = { 1 2 }", b"--[[ open", b"} ] end = , " * 4000], ids=len)
def test_a_syntax_error_or_a_long_run_of_them_is_refused(text):
    file = LuaFile("a.lua", text)
    with pytest.raises(SprueError, match="not understood"):
        file.declare("Model", "m")
