"""What `check` finds by reading scripts: missing parts, functions and arguments."""

from importlib.resources import files

import pytest

import sprue
from sprue import SprueError
from sprue.entities import wiring
from sprue.entities.audit import lua_diagnostics
from sprue.entities.forking import fork
from sprue.entities.lua.parser import Chunk
from sprue.entities.lua.syntax import Outline
from sprue.entities.writer import LuaFile
from tests.entities.kit import FREIGHTER, faults, warnings

CANNON = """
    local function clamp(value, low, high) return math.max(low, math.min(high, value)) end
    Model "cannon" { parent = "turret", data = { spin = 0.0 }, functions = {
      aim = function(self, yaw, pitch) self:set("spin", yaw) pitch = clamp(pitch, 0, 60) end,
      turn = function(self, degrees) self:turn_joint("Base", Vector(0, 1, 0), degrees) end,
      relay = function(self, yaw, pitch) self:aim(yaw, pitch) end,
      fire = function(self, count, spread, _)
        count = count or 1
        if spread then self:set("spin", spread * count) end
      end,
      load = function(self, kind, amount) if kind == "none" then return end self:set("spin", amount / 2) end,
      show = function(self, clip, options) self:play(clip, options) end,
      typed = function(self, a, b) if type(a) == "number" and b ~= nil then self:set("spin", a + b) end end,
      insist = function(self, a, b, c)
        if not a then error("a") end if b == nil then error("b") end return tonumber(c) + 1 end,
      pose = function(self, on, speed) speed = speed or 1 self:deploy(on) end,
      convert = function(self, a, b, c) return math.type(a), math.tointeger(b) or 0, tonumber(c) or 0 end,
      late = function(self, a) local function fill() a = 1 end fill() return a + 1 end,
      skip = function(self, _a) goto done do return _a + 1 end ::done:: return table.pack(_a).n end,
      idle = function(self, _, _b) end,
      fade = function(self, time) self:play("Bob", { fade = time }) end,
      any = function(self, ...) self:set("spin", select("#", ...)) end } }
    Model "old_cannon" { parent = "cannon" }
"""


def ship(callback, before="", spawn=""):
    """An Object whose watch has `callback` on line 2. A trial spawn does not reach it."""
    return f"""{before} Object "o" {{ on_spawn = function(e) {spawn} e:watch("alert", function(v)
        {callback}
        end) end, data = {{ alert = 0, armour = Sum(), cargo_capacity = Sum() }},
        parts = {{ "hull", {{ "old_cannon", name = "gun", at = "hull.Mount1" }},
          {{ "pod", name = "pod1" }} }} }}"""


# The fault of each is on its second line.
CASES = [
    ("part-missing", ship('e:part("gnu"):deploy(v)'), "did you mean 'gun'"),
    ("part-missing", ship("e:part 'Gun'"), "did you mean 'gun'"),
    ("part-missing", ship("e:detach [[gunn]]"), "did you mean 'gun'"),
    ("part-missing", ship('e:attach("pod", "hul.Bay" .. v)'), "did you mean 'hull'"),
    ("part-missing", ship('e:attach("pod", { at = "hlul.Bay1" })'), "did you mean 'hull'"),
    ("part-missing", ship("e:part(GUN)", 'local GUN = "gnu"'), "did you mean 'gun'"),
    ("part-missing", ship('e:part("etxra")', spawn='e:attach("pod", { name = "extra" })'), "'extra'"),
    ("part-missing", ship('e:part("pod2")'), "did you mean 'pod1'"),
    ("part-doubtful", ship('if v > 3 then for _ = 1, 2 do e:part("radar"):spin() end end'), "choose from"),
    ("part-missing", ship('e:set("pod2.cargo_capacity", 1)'), "no part 'pod2'"),
    ("part-missing", ship('e:attach("pod", nil, { name = "box" .. v }) e:part("mast")'), "no part 'mast'"),
    (
        "part-missing",
        'Model "m" { watch = {\n armour = function(self) self:entity():part("mast") end } }'
        'Model "heir" { parent = "m" } Object "o" { parts = { "heir", "hull" } }',
        "Object 'o' has no part 'mast'",
    ),
    ("part-missing", ship("""if v == 1 then e:part("gnu") end"""), "did you mean 'gun'"),
    ("part-missing", ship('e:attach("pod", e:part("hull").name .. ".Bay1") e:part("mast")'), "'mast'"),
    ("part-missing", ship('e:attach("pod", { name = ("box%d"):format(v) }) e:part("mast")'), "'mast'"),
    ("part-doubtful", ship('for _, n in ipairs { "gun", "mast" } do e:part(n) end'), "'mast'"),
    ("part-doubtful", ship("for _, n in pairs(GUNS) do e:part(n) end", 'GUNS = { top = "mast" }'), "'mast'"),
    ("part-doubtful", ship("e:part(NAMES.top)", 'local NAMES <const> = { top = "mast" }'), "'mast'"),
    ("part-doubtful", ship('e:part(v > 1 and "mast" or "gun")'), "'mast'"),
    ("part-doubtful", ship('local function unused() e:part("mast") end'), "'mast'"),
    (
        "part-doubtful",
        ship('if v > 1 then step = load_pod end step(e) e:part("mast")', "local step"),
        "'mast'",
    ),
    (
        "part-doubtful",
        'Model "m" { functions = {\n f = function(self) self:entity():part("mast") end } }'
        'Object "o" { parts = { "m" } }',
        "'mast'",
    ),
    (
        "part-doubtful",
        'Model "m" { watch = {\n armour = function(self) self:entity():part("mast") end } }'
        'Object "o" { parts = { "m" } }',
        "'mast'",
    ),
    ("model-undeclared", ship('e:attach(v > 1 and "pod" or "pdo")'), "did you mean 'pod'"),
    ("model-undeclared", ship('e:attach("pdo")'), "did you mean 'pod'"),
    ("function-missing", ship('e:part("gun"):delpoy(v)'), "did you mean 'deploy'"),
    ("function-missing", ship('if v == 9 then e:part("pod1"):deploy(v) end'), "Model 'pod' has no function"),
    ("function-missing", ship("gun:paly('Bob')", spawn='local gun = e:part("gun")'), "did you mean 'play'"),
    ("function-missing", ship('local p = e:part("gun") p["a b"](p, v)'), "'a b'"),
    ("function-missing", ship('e:attach("pod"):deploy(v)'), "Model 'pod'"),
    ("function-missing", ship('e:part("pod"):deploy(v)', spawn='e:attach("pod")'), "Model 'pod'"),
    ("function-missing", ship("gun(e):fier()", 'local function gun(x) return x:part("gun") end'), "'fire'"),
    ("function-missing", ship("e:parts().gun:fier()"), "did you mean 'fire'"),
    ("function-missing", ship('local g = e:has_part("gun") and e:part("gun") g:fier()'), "'fire'"),
    ("function-missing", ship('assert(e:part("gun")):fier()'), "'fire'"),
    ("function-missing", ship('for _, n in ipairs { "gun", "pod1" } do e:part(n):fier() end'), "'fire'"),
    ("function-missing", ship('local state = {} state.fier = true e:part("gun"):fier()'), "'fire'"),
    ("function-missing", ship("ON[v](e)", 'ON = { function(x)\n x:part("gun"):fier() end }'), "'fire'"),
    ("function-missing", ship("e:atach('pod')"), "did you mean 'attach'"),
    ("function-missing", ship("local t = {} t.part = 1 e:part('gun'):fier()"), "did you mean 'fire'"),
    (
        "function-missing",
        ship("lib.arm(e)", 'lib = {} function lib.arm(x)\n x:part("gun"):fier() end'),
        "fire",
    ),
    (
        "function-missing",
        'Model "m" { functions = { up = function(self) end,\n a = function(self) self:pu() end } }',
        "Model 'm' has no function 'pu'",
    ),
    (
        "function-missing",
        'local function wire(name) return function(e)\n e:watch("a", function() e:part(name):up() end) '
        'end end for _, name in ipairs { "pod" } do '
        "Object(name) { parts = { name }, data = { a = 0 }, on_spawn = wire(name) } end",
        "Model 'pod' has no function 'up'",
    ),
    (
        "function-doubtful",
        ship(
            'arm(e:part("gun")) arm(e:part("pod1"))',
            'local function arm(part)\n if part.name == "gun" then part:deploy(1) end end',
        ),
        "if part.deploy then",
    ),
    ("too-few-arguments", ship('e:part("gun"):aim(v)'), "without 'pitch'"),
    ("too-few-arguments", ship('e:part("gun"):aim(math.abs(v))'), "without 'pitch'"),
    ("too-few-arguments", ship('e:part("gun"):aim(e:get("alert"))'), "without 'pitch'"),
    ("too-few-arguments", ship('e:part("gun"):aim()'), "without 'yaw', 'pitch'"),
    ("too-few-arguments", ship('e:part("gun"):relay(v)'), "'relay' is called with too few"),
    ("too-few-arguments", ship('e:part("gun"):turn()'), "without 'degrees'"),
    ("too-few-arguments", ship('e:part("gun"):show()'), "without 'clip'"),
    ("too-few-arguments", ship('e:part("gun"):aim(("x"):len())'), "without 'pitch'"),
    ("too-few-arguments", ship('e:part("gun"):insist()'), "without 'a', 'b', 'c'"),
    ("too-few-arguments", ship('e:set("alert")'), "it takes 2"),
    ("too-few-arguments", ship('e.part("gun")'), "after a colon"),
    ("too-few-arguments", ship('e:watch("armour", function(self, value) return value + 1 end)'), "'value'"),
    ("argument-left-out", ship('e:part("gun"):deploy()'), "nil for 'on'"),
    ("argument-left-out", ship('e:part("gun"):pose()'), "nil for 'on'"),
    ("argument-left-out", ship('e:part("gun"):load("none")'), "nil for 'amount'"),
    (
        "argument-left-out",
        'Model "m" { functions = { f = function(self, a, b) end },\n on_spawn = function(s) s:f(1) end }',
        "nil for 'b'",
    ),
    (
        "argument-left-out",
        ship(
            'arm(e:part("gun"))',
            'Model "lamp" { functions = { aim = function(self, yaw) end } } '
            'local function arm(part)\n if part.name == "lamp" then part:aim(1) end end',
        ),
        "nil for 'pitch'",
    ),
    ("script-clip-missing", ship('e:part("gun"):play("Delpoy")'), "did you mean 'Deploy'"),
    ("script-clip-doubtful", ship('e:part("gun"):play(v > 0 and "Run" or "Stow", { once = true })'), "'Run'"),
    ("script-clip-missing", ship('e:part("gun"):blend({ Bob = 0, Run = 1 }, 0.5)'), "no clip 'Run'"),
    ("script-clip-missing", ship('e:part("pod1"):play("Bob")'), "no clip 'Bob' in pod.x"),
    (
        "script-clip-doubtful",
        'Model "m" { parent = "pod", watch = { a = function(s, v)\n if v then s:play("Bob") end end } }',
        "Model 'm' has no clip 'Bob'",
    ),
    ("script-clip-missing", 'Model "m" { on_spawn = function(self)\n self:play("Bob") end }', "no mesh"),
    (
        "script-clip-doubtful",
        'Model "m" { parent = "pod", functions = { f = function(self)\n self:play("Bob") end } }',
        "no clip 'Bob'",
    ),
    (
        "script-clip-doubtful",
        'Model "a" { watch = { a = function(self, v)\n if v then self:play("Bob") end end } }'
        'Model "b" { parent = "a", mesh = "pod.x" } Model "c" { parent = "a", mesh = "turret.x" }',
        "Model 'b' has no clip",
    ),
    ("script-joint-missing", ship('e:part("gun"):turn_joint("Barel")'), "did you mean 'Barrel'"),
    ("script-joint-missing", ship('e:part("pod1"):aim("Head", Vector(0, 0, 1))'), "no joint 'Head'"),
    ("script-joint-missing", ship('e:part("pod1"):reach("Foot", Vector(0, 0, 1))'), "no joint 'Foot'"),
    (
        "script-joint-doubtful",
        'Model "m" { mesh = { "turret.x", "stump.x" }, on_spawn = function(s)\n s:turn_joint("Barrel") end }',
        "in stump.x",
    ),
    (
        "script-joint-doubtful",
        'Model "m" { parent = "pod", functions = { f = function(self)\n self:turn_joint("Yaw") end } }',
        "no joint 'Yaw'",
    ),
    (
        "script-clip-missing",
        'Model "m" { parent = "pod", watch = { a = function(s)\n s:play("Bob") end } }'
        'Object "p" { parts = { "m" }, data = { a = 0 } }',
        "Model 'm' has no clip 'Bob'",
    ),
    ("place-as-field", ship("e.position = Vector(1, 0, 0)"), "set_position"),
]
WARNINGS = {"part-doubtful", "function-doubtful", "argument-left-out", "place-as-field"}
WARNINGS |= {"script-clip-doubtful", "script-joint-doubtful"}


@pytest.mark.parametrize(("code", "lua", "words"), CASES, ids=range(len(CASES)))
def test_each_fault_is_reported_once_with_its_file_and_line(kit, code, lua, words):
    [found] = lua_diagnostics(kit(lua, cannon_lua=CANNON).resources)
    assert (found.code, found.file, found.line) == (code, "test.lua", 2)
    assert found.severity == ("warning" if code in WARNINGS else "error")
    assert words in f"{found.message} {found.hint}"


ERRORS = [lua for code, lua, _ in CASES if code not in WARNINGS and "alert" in lua and "v == 9" not in lua]


@pytest.mark.parametrize("lua", ERRORS, ids=range(len(ERRORS)))
def test_lua_itself_fails_where_an_error_is_reported(kit, lua):
    entity = kit(lua, cannon_lua=CANNON).spawn("o")
    with pytest.raises(SprueError, match="lua-error"):
        entity["alert"], entity["hull.armour"] = 1, 1


WORKING = [
    ship('if e:has_part("gnu") then e:part("gnu"):spin() end'),
    ship('if not e:has_part("top") then return end e:part("top"):deploy(v)'),
    ship('e:attach("turret", "hull.Bay1", { name = "gnu", flags = FLAGS }) e:part("gnu"):deploy(v)', "$"),
    ship(
        'e:detach("pod1") e:attach("turret", { name = "pod1", flags = FLAGS }) e:part("pod1"):deploy(v)', "$"
    ),
    ship('e:attach("pod", nil, { name = "box" .. v }) e:part("box1"):get("cargo_capacity")'),
    ship('local how = {} how.name = "box" e:attach("pod", nil, how) e:part("box")'),
    ship('state.e:attach("pod") e:part("pod")', "local state = {}", "state.e = e"),
    ship(
        'e:attach("tractor") e:part("trailer")',
        'Model "tractor" { on_spawn = function(s) s:entity():attach("pod", { name = "trailer" }) end }',
    ),
    ship('e:part("pod" .. v) local gun = e:part("gun") gun[("deploy"):lower()](gun, v)'),
    ship('local name = "gnu" name = "gun" e:part(name)'),
    ship('NAME = "gun" e:part(NAME)', 'NAME = "gnu"'),
    ship('local p = e:part("pod1") if v then p = e:part("gun") end p:deploy(v)'),
    ship('local e = { part = function() end } e:part("gnu")'),
    ship('for _, gun in ipairs { e:part("gun") } do gun:deploy(v) end', spawn='local gun = e:part("pod1")'),
    ship('local p = e:part("pod1") if p.deploy then p:deploy(v) end'),
    ship('local p = e:part("pod1") function p:dump() end p:dump()'),
    ship('local p = e:part("pod1") for k, f in pairs { dump = print } do p[k] = f end p:dump()'),
    ship('local p = e:part("gun") p.aim = function() end p:aim()'),
    ship('local g = e:part("gun") g:idle() g:fade() g:convert() g:late() g:skip() g:pose(1)'),
    ship('if e:parts().mast then e:part("mast"):spin() end'),
    ship('for _, n in ipairs { "gun", "mast" } do if e:has_part(n) then e:part(n):deploy(v) end end'),
    ship('for _, n in ipairs { "gun", "pod1" } do if n == "gun" then e:part(n):deploy(v) end end'),
    ship("for _, n in ipairs(GUNS) do e:part(n) end", 'GUNS = { "gun", label = "Guns" }'),
    ship("e:part(BY_ALERT[v])", 'BY_ALERT = { "gun", "mast" }'),
    ship('state.aim = "gun" e:part(state.aim)', 'local state = { aim = "none" }'),
    ship('ON[v](e) e:part("box")', 'ON = { function(x) x:attach("pod", { name = "box" }) end }'),
    ship(
        'for _, s in ipairs(SLOTS) do e:attach(s.model, s.at, { name = s.name }) end e:part("box")',
        'SLOTS = { { model = "pod", at = "hull.Bay1", name = "box" } }',
    ),
    ship(
        'M[e:get("alert") == 1 and "start" or ""](e)',
        'M = {} function M.start(entity) entity:part("gun") end function M.arm(gun) gun:deploy(1) end',
    ),
    ship(
        'e:attach(v == 1 and "tractor" or "pod", { name = "t" }) e:part("trailer")',
        'Model "tractor" { on_spawn = function(s) s:entity():attach("pod", { name = "trailer" }) end }',
    ),
    ship(r"""e:part "g\117n" e:part '\x67u\z   n' e:part("\u{67}un") e:part [==[gun]==]"""),
    ship('local g = e:part("gun") g:fire() g:fire(2) g:any() g:typed() g:typed(1) g:show("Bob")'),
    ship('local g = e:part("gun") g:aim(table.unpack { 1, 2 }) g:aim(two()) g.aim(g, 1, 2)', "$"),
    ship('local g = e:part("gun") local function aim(...) g:aim(...) end aim(1, 2) g:aim(math.modf(v))'),
    ship("""print('e:part("gnu"):x()', [[ e:part("gnu") ]]) -- e:part("gnu")\n --[[ e:part("gun"):x() ]]"""),
    ship('local function down(n, s) if n > 0 then down(n - 1, s .. s) end end down(3, "x")'),
    ship(
        'e:part("gun"):play("bob") e:part("gun"):play("Unarmed", "Walk") e:part("gun"):turn_joint("Muzzle")'
    ),
    """Model "m" { mesh = { "turret.x", "stump.x" }, watch = { alert = function(self) self:play("Bob")
        if self:variant() == 1 then self:turn_joint("Barrel") end end } }
    Object "o" { parts = { "m" }, data = { alert = 0 } }""",
    'Model "base" { functions = { go = function(self) self:hook() end } }'
    'Model "heir" { parent = "base", functions = { hook = function(self) end } }'
    'Object "o" { parts = { "heir" }, data = { alert = 0 } }',
]
HELPERS = """local function two() return 1, 2 end
    local FLAGS = { traverse_speed = "Sum", muzzle = "Override" }"""


@pytest.mark.parametrize("lua", WORKING, ids=range(len(WORKING)))
def test_what_works_has_no_fault(kit, lua):
    library = kit(lua.replace("$", HELPERS), cannon_lua=CANNON)
    assert faults(library) == []
    library.spawn("o")["alert"] = 1


DOUBTFUL = [
    'watch = { alert = function(s) if s:get("heavy") == 1 then s:play("Recoil") end end }',
    'watch = { alert = function(s) s:play(s:get("heavy") == 1 and "Recoil" or "Bob") end }',
    'watch = { alert = function(s) if s:get("heavy") == 0 then return end s:turn_joint("Brake") end }',
    'watch = { other = function(s) s:play("Recoil") end }',
    'mesh = { "turret.x", "stump.x" }, on_spawn = function(s) s:set_variant(1) s:turn_joint("Barrel") end',
]


@pytest.mark.parametrize("lua", DOUBTFUL, ids=range(len(DOUBTFUL)))
def test_a_missing_clip_or_joint_fails_no_check_of_a_script_that_works(kit, lua):
    library = kit(
        f'Model "m" {{ parent = "turret", data = {{ heavy = 0 }}, {lua} }}'
        'Object "o" { parts = { "m" }, data = { alert = 0 } }'
    )
    library.spawn("o")["alert"] = 1
    assert {found.severity for found in lua_diagnostics(library.resources)} == {"warning"}


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\n\r"], ids=repr)
def test_a_script_is_read_after_a_string_with_an_escaped_line_end(kit, line_end):
    library = kit(ship('e:part("gun"):spin()', f'local text = "a\\{line_end}b"').encode(), cannon_lua=CANNON)
    assert [code for code, _, _ in faults(library)] == ["function-missing"]


def test_a_wire_to_a_part_that_the_game_attaches_works_and_fails_only_a_strict_check(kit, tmp_path):
    library = kit(ship('e:part("pod2"):set("cargo_capacity", 1)'), cannon_lua=CANNON)
    entity = library.spawn("o")
    entity.attach("pod", name="pod2")
    entity["alert"] = 1
    assert entity["cargo_capacity"] == 26 and not sprue.check(tmp_path).ok
    (tmp_path / "sprue.toml").write_text('[rules]\npart-missing = "warning"')
    assert sprue.check(tmp_path).ok


def test_the_wires_of_a_fork_are_held_to_the_forks_own_parts(kit):
    copy = fork(LuaFile("freighter.lua", FREIGHTER.encode()), "freighter", "copy", "copy.lua")
    copy = copy.remove_part("copy", "gun").add_part("copy", "cannon", "top", "hull.Mount1")
    for wire in [("alert", "pod1", "deploy"), ("alert", "top", "aim"), ("alert", "top", "not a name")]:
        copy = wiring.add_wire(copy, "copy", wiring.Wire(*wire))
    found = lua_diagnostics(kit(copy_lua=copy.data, cannon_lua=CANNON).resources)
    assert [(d.code, d.file, copy.data[d.source.start : d.source.end]) for d in found] == [
        ("part-missing", "copy.lua", b'part("gun")'),
        ("function-missing", "copy.lua", b"deploy"),
        ("too-few-arguments", "copy.lua", b"aim"),
        ("function-missing", "copy.lua", b'"not a name"'),
    ]


def test_functions_that_share_a_line_are_told_apart(kit):
    lua = (
        'Model "a" { on_spawn = function(self) self.x = 1 end, functions = { f = function(self) self:g() '
        "end, g = function(self) self:h() end } } "
        'Model "b" { functions = { g = function(self) self:g() end } }'
    )
    [found] = lua_diagnostics(kit(lua).resources)
    assert (found.message, found.column) == ("Model 'a' has no function 'h'", lua.index("h()") + 1)


def test_a_spawn_logs_the_fault_once_and_goes_on(kit, caplog):
    library = kit(ship('e:part("gun"):delpoy(v)'), cannon_lua=CANNON)
    assert [library.spawn("o")["armour"] for _ in range(2)] == [60.0, 60.0]
    [text] = warnings(caplog)
    assert text.startswith("test.lua:2:23: Model 'old_cannon' has no function 'delpoy'")
    assert "[function-missing, which fails a check]" in text


def test_a_trial_spawn_that_fails_on_the_line_is_reported_alone_with_the_nearest_name(kit):
    lua = ship("", spawn='e:part("gun"):delpoy(1)')
    [found] = lua_diagnostics(kit(lua, cannon_lua=CANNON).resources)
    assert (found.code, found.line, found.hint) == ("lua-error", 1, "did you mean 'deploy'?")


@pytest.mark.parametrize(
    "lua",
    [
        "local s = 'ab' " + "local s = s .. s " * 80 + "e:part(s)",
        "local x = " + " + ".join(["v"] * 5000),
        "local function f0() end "
        + "".join(f"local function f{n + 1}(s) {f'f{n}(s .. [[x]]) ' * 9} end " for n in range(30))
        + "f30('')",
    ],
    ids=["doubling", "long", "branching"],
)
def test_reading_ends_however_the_script_grows(kit, lua):
    assert faults(kit(ship(lua), cannon_lua=CANNON)) == []


GRAMMAR = """
    local a <const>, b = 0xe+math.abs(-1), 1e-3 // 2 >> 1 << 2 ~ ~3 ^ -2 .. #"x" ; ::top::
    do goto out end repeat local c = function() end until c ::out::
    for i = 1, 2, 3 do while not i do break end end
    if a then elseif b then f { [1] = 2; x = function(...) return; end, 3 } "s" [[t]] else (f)().y = 1 end
    function t.u:v(w) return function() end, ... end
"""


@pytest.mark.parametrize(
    "text", [GRAMMAR, files("sprue.entities.lua").joinpath("sandbox.lua").read_text()], ids=[0, 1]
)
def test_the_parser_ends_each_function_where_the_outline_does(text):
    outline = Outline(text)
    starts = [index for index, token in enumerate(outline.tokens) if token.text == "function"]
    spans = sorted((body.first, body.last) for body in Chunk(outline).bodies)
    assert spans == [(start, outline.closer(start)) for start in starts] and spans
