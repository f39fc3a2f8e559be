"""Reads and edits a Lua file. What Lua compiles must still compile after an edit, and keep its comments."""

from collections import Counter
from contextlib import suppress
from functools import cache

from sprue import SprueError
from sprue.entities import Vector, wiring
from sprue.entities.forking import fork
from sprue.entities.lua.grammar import runnable
from sprue.entities.lua.parser import Chunk
from sprue.entities.lua.sandbox import Sandbox
from sprue.entities.values import Flag
from sprue.entities.writer import LuaFile

_TEXT = """\
#!/usr/bin/lua
local BASE <const>, ART = 0x.8p1, 'art/' -- ящик
Model "pod" { mesh = { ART .. "a.x", --[[ b ]] [==[b.x]==] }; mounts = { Top = Vector(0, BASE, 0) } }
-- The ship.
Object("ship", {
  parts = { "pod", { "pod", name = "two", at = "pod.Top" } }, -- two
  data = { mass = Sum(BASE * 2), ["a.b"] = "\\z
    --[[" },
  on_spawn = function(e, ...) for i = 1, 2 do if i then e:attach("pod") else goto on end ::on:: end end,
})
return BASE
"""
_WIRED = b"""\
Model "pod" {
  also_watch = { on = function(self, v) if v == 1 then self:play("A") else self:play("B") end end },
}
Object "ship" {
  on_spawn = function(e) e:watch("mass", function(v) e:part("two"):aim(v, e:get("pitch"), -0.5) end) end,
}
"""
SEEDS = [_TEXT.encode("utf-8-sig"), _TEXT.replace("\n", "\r\n").encode("cp1251"), _WIRED]
WORDS = ["--", "--[[", "]]", "[[", "--\n", ";", ",", "(", ")", "{}", "...", "nil", "global", "\0", "\r", "\\"]

_EDITS = [
    lambda file: file.set_meshes("pod", ["c.x", "b.x", "d.x"]),
    lambda file: file.set_meshes("pod", []),
    lambda file: file.set_mount("pod", "Top", bone="Hull", position=Vector(1, 1, 0)),
    lambda file: file.set_flag("ship", "mass", Flag.AVERAGE),
    lambda file: file.set_value("Object", "ship", "a.b", "]] --").set_value("Object", "ship", "c.d", -1),
    lambda file: file.add_part("ship", "pod", "three").remove_part("ship", "pod"),
    lambda file: file.rename("Model", "pod", "box").redirect("Model", "pod", "box"),
    lambda file: wiring.add_wire(file, "ship", wiring.Wire("mass", "two", "fire")),
    lambda file: file.declare("Model", "new", {"parent": "pod"}),
]
_LOSING_COMMENTS = [
    lambda file: file.undeclare("Model", "pod"),
    lambda file: fork(file, "ship", "copy", "copy.lua"),
]


@cache
def _sandbox() -> Sandbox:
    return Sandbox(lambda _: b"")


def _comments(file: LuaFile) -> Counter[bytes]:
    """Count a file's comments as bytes, since an edit may take away what its encoding was told by."""
    return Counter(comment.text.encode(file.script.saved.encoding) for comment in file.outline.comments)


def use(data: bytes) -> None:
    file = LuaFile("ship.lua", data)
    file.script.own_fields()
    file.references("Model", "pod")
    _sandbox().compile(runnable(file.outline.text), file.path)
    file.check_syntax()
    Chunk(file.outline)
    wiring.clip_watches(file, "pod")
    wiring.wired_calls(file, "ship")
    for edit in (*_EDITS, *_LOSING_COMMENTS):
        edited = file
        with suppress(SprueError):
            edited = edit(file)
        assert edit in _LOSING_COMMENTS or _comments(edited) == _comments(file), "a comment is lost"
        try:
            _sandbox().compile(runnable(edited.outline.text), file.path)
        except SprueError as error:
            raise AssertionError("the edited file does not compile") from error
