"""Scripts run contained, and one that is stopped leaves the library usable."""

import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sprue import SprueError
from sprue.core import limits
from sprue.entities.audit import lua_diagnostics
from sprue.entities.lua.sandbox import Sandbox
from tests.entities.kit import KIT, faults
from tests.support import needs_lupa, write_tree


def evaluate(text):
    sandbox = Sandbox(lambda path: text.encode())
    return sandbox.call(None, sandbox.compile(text, "test.lua"), wanted=True)


def test_it_is_lua_5_4_with_its_two_kinds_of_number():
    result = evaluate("local x <const> = 7 return { _VERSION, x // 2, x / 2, 6 / 2, x & 3 }")
    assert repr(list(result.values())) == "['Lua 5.4', 3, 3.5, 3.0, 3]"


def test_pairs_and_next_go_in_sorted_order():
    assert evaluate("""local t, seen = { pear = 1, apple = 1, fig = 1, [2] = 1, [10] = 1 }, {}
        for key in pairs(t) do seen[#seen + 1] = key end
        for key in next, t do seen[#seen + 1] = key end
        return table.concat(seen, " ")""") == " ".join(["2 10 apple fig pear"] * 2)


@pytest.mark.parametrize(
    "statement",
    [
        'io.open("x", "w")',
        "os.time()",
        'require "os"',
        'load("return 1")',
        'dofile("hulls.lua")',
        "debug.sethook()",
        "python.builtins.len()",
        "pcall(print)",
        "coroutine.wrap(print)",
        "setmetatable({}, {})",
        'getmetatable("")',
        'collectgarbage("stop")',
        "table.move({}, 1, 2, 3)",
        '("a"):find("a")',
        'string.gsub("a", "a", "b")',
        "string.dump(print)",
        "_G.os.time()",
    ],
)
def test_what_lies_outside_is_refused_by_name(statement):
    with pytest.raises(SprueError, match=r"test.lua:2: error\[lua-forbidden\].*not available"):
        evaluate(f"\n{statement}")


@pytest.mark.parametrize(
    "statement",
    [
        "while true do end",
        "::again:: goto again",
        "local function f() return f() end f()",
        "table.sort({ 3, 2, 1 }, function() while true do end end)",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1000) .. i end",
        "string.rep('x', 1 << 40)",
        "string.rep('', 1 << 40, 'x')",
        "string.pack('c2000000000', '')",
    ],
)
def test_a_script_that_never_ends_or_fills_memory_is_stopped(kit, statement):
    library = kit(f'Object "bad" {{ on_spawn = function()\n{statement}\nend }}')
    with pytest.raises(SprueError, match=r"test.lua:2: error\[lua-limit\].*limit of"):
        library.spawn("bad")
    ship = library.spawn("freighter")
    ship["alert"] = 1
    assert ship.parts["gun"].instance.clip == "Deploy"


def test_a_few_slow_instructions_are_stopped_by_the_clock(monkeypatch):
    monkeypatch.setattr(limits, "LUA_SECONDS", limits.LUA_SECONDS._replace(most=0))
    with pytest.raises(SprueError, match="seconds of Lua"):
        evaluate("local s = ('x'):rep(1 << 20) while true do s:upper() end")


def test_a_script_that_hoards_memory_cannot_starve_the_others(kit):
    library = kit("""hoard = {}
        Object "miser" { on_spawn = function() while true do hoard[#hoard + 1] = ("x"):rep(1 << 20) end
        end }""")
    for _ in range(8):
        with pytest.raises(SprueError, match="lua-limit"):
            library.spawn("miser")
    assert library.catalog.registry.sandbox.bytes_used < 1.1 * limits.LUA_CALL_BYTES.most
    assert library.spawn("freighter")["cargo_capacity"] == 50


@pytest.mark.parametrize(
    ("lua", "words"),
    [
        ("local function f() return 1 + f() end f()", "stack overflow|limit of"),
        ('local t = {} t.t = t Model "m" { data = t }', "holds itself"),
        ('local t = { v = 1 } for i = 1, 60 do t = { a = t, b = t } end Model "m" { data = t }', "limit of"),
        (
            'local s, t = ("x"):rep(1 << 20), {} for i = 1, 1e4 do t[i] = s end Model "m" { data = t }',
            "limit",
        ),
        ("error({})", "table"),
        ("return " + "(" * 1000 + "1" + ")" * 1000, "overflow|limit"),
    ],
    ids=range(6),
)
def test_a_file_that_fails_spoils_no_other(kit, lua, words):
    library = kit(lua)
    with pytest.raises(SprueError, match=f"test.lua.*({words})"):
        library.spawn("unheard_of")
    assert library.spawn("freighter")["cargo_capacity"] == 50


def test_one_file_cannot_disturb_the_globals_of_another(kit):
    library = kit(
        'Object "o" { data = { a = math.floor(2.5), b = ("x"):upper(), c = shared or 0 } }',
        a_lua="shared = 1 math.floor = nil string.upper = nil Sum = nil Object = nil",
    )
    assert library.spawn("o").items() == [("a", 2), ("b", "X"), ("c", 0)]


def test_tables_that_multiply_through_inheritance_stop_at_a_limit(kit, monkeypatch):
    monkeypatch.setattr(limits, "LUA_COPIES", limits.LUA_COPIES._replace(most=10_000))
    library = kit(
        """local wide = {} for i = 1, 1000 do wide["k" .. i] = i end Model "wide" { data = wide }
        for i = 1, 12 do Model("child" .. i) { parent = "wide" } end"""
    )
    assert faults(library) == [("lua-limit", "test.lua", 2)] * 2
    assert library.spawn("freighter")["cargo_capacity"] == 50


@pytest.mark.parametrize(
    "lua",
    [
        'Model "m" { data = { [("a."):rep(1e5) .. "a"] = 1 } }',
        'local t = {} for i = 1, 1025 do t["b" .. i] = {} end Model "m" { mounts = t }',
        'local t = {} for i = 1, 4097 do t[i] = "pod" end Object "o" { parts = t }',
    ],
)
def test_paths_mounts_and_parts_have_limits(kit, lua):
    assert faults(kit(lua)) == [("lua-limit", "test.lua", 1)]


def test_a_file_of_too_many_words_is_not_read(kit, monkeypatch):
    monkeypatch.setattr(limits, "LUA_TOKENS", limits.LUA_TOKENS._replace(most=1000))
    [found] = lua_diagnostics(kit("a = 1 " * 400).resources)
    assert found.code == "lua-limit" and "limit of 1,000 words" in found.message


def test_entities_that_are_gone_give_their_lua_memory_back(library):
    def spawn_many():
        for seed in range(400):
            library.spawn("freighter", seed=seed)
        gc.collect()

    sandbox = library.catalog.registry.sandbox
    spawn_many()
    kept = [library.spawn("freighter") for _ in range(400)]
    with_fleet = sandbox.bytes_used
    del kept
    for _ in range(3):
        spawn_many()
    assert sandbox.bytes_used < 2 * with_fleet


@needs_lupa
def test_functions_outlive_the_lua_thread_that_declared_them(tmp_path):
    """Freed memory is overwritten, where the C library can do that, so that a stale pointer crashes."""
    churn = 'Object "churn" { on_spawn = function() for i = 1, 1e5 do local t = { i } end end }'
    program = """if True:
        import gc, sys, sprue
        for _ in range(2):
            library = sprue.open(sys.argv[1])
            ship = library.spawn("freighter")
            library.spawn("churn")
            ship["alert"] = 1
            print(ship.parts["gun"].instance.clip)
            del ship, library
            gc.collect()"""
    command = [sys.executable, "-c", program, write_tree(tmp_path, KIT | {"churn.lua": churn})]
    result = subprocess.run(
        command, env=os.environ | {"MALLOC_PERTURB_": "165"}, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout.split()) == (0, ["Deploy", "Deploy"])


def test_threads_share_the_lua_state(library):
    def alerted(seed):
        ship = library.spawn("freighter", seed=seed)
        ship["alert"] = seed % 2 + 1
        return ship.parts["gun"].instance.clip

    clips = [alerted(0), alerted(1)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(alerted, range(400))) == clips * 200 == ["Deploy", "Stow"] * 200
