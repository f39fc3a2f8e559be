"""Faults of Lua files, and the forms in which people save them."""

import codecs
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprue
from sprue import SprueError
from sprue.baking import Baker
from sprue.core.rules.entities import RULES
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from sprue.entities import wiring
from sprue.entities.audit import lua_diagnostics, lua_meshes
from sprue.entities.forking import fork
from sprue.entities.lua.syntax import Outline
from sprue.entities.writer import LuaFile
from tests.entities.kit import FREIGHTER, HULLS, KIT, MESHES, TURRETS, faults
from tests.entities.test_script_faults import CASES as SCRIPT_CASES
from tests.support import write_tree

# The fault of each is on its second line.
CASES = [
    ("lua-syntax", 'Model "m" {\n data = { a = 1 b = 2 } }', "expected"),
    ("lua-syntax", 'Model "m" {\n mesh = “pod.x” }', "straight quotes"),
    ("lua-syntax", 'Model "m" {\n mesh = "art\\pod.x" }', "write paths with /"),
    ("lua-error", '\nModle "m" {}', "did you mean 'Model'"),
    ("lua-error", 'Model "m" {\n data = { v = vector(1, 2, 3) } }', "did you mean 'Vector'"),
    ("lua-error", '\nModel { mesh = "pod.x" }', "needs a name"),
    ("lua-forbidden", "\nos.time()", "'os'"),
    ("lua-limit", "\nrepeat until false", "never ends"),
    ("unknown-key", 'Model "m" {\n mehs = "pod.x" }', "did you mean 'mesh'"),
    ("unknown-key", 'Object "o" {\n part = {} }', "did you mean 'parts'"),
    ("unknown-key", 'Object "o" { parts = {\n { "pod", nmae = "x" } } }', "did you mean 'name'"),
    ("unknown-key", 'Model "m" { mounts = {\n Top = { positon = 1 } } }', "did you mean 'position'"),
    ("bad-value", '\nModel "m"', "must be a table"),
    ("bad-value", 'Model "m" {\n mesh = 3 }', "must be a string"),
    ("bad-value", 'Model "m" {\n mesh = {} }', "no variant"),
    ("bad-value", 'Model "m" {\n mesh = "art\\turret.x" }', "write paths with /"),
    ("bad-value", 'Model "m" {\n parent = turret }', "put text in quotes"),
    ("bad-value", 'Model "m" {\n on_spawn = "go" }', "must be a function"),
    ("bad-value", 'Model "m" { data = {\n armour = 10,5 } }', "decimal comma"),
    ("bad-value", 'Model "m" { data = {\n v = Vector(0, 0,2, 1) } }', "decimal comma"),
    ("bad-value", 'Model "m" { data = {\n v = Vector(0, "a", 1) } }', "a float is needed"),
    ("bad-value", 'Model "m" { data = {\n v = { 1, 2, 3 } } }', "write Vector"),
    ("bad-value", 'Model "m" { data = {\n on = true } }', "1 and 0"),
    ("bad-value", 'Model "m" { data = {\n v = 1 / 0 } }', "finite"),
    ("bad-value", 'Model "m" { data = {\n v = print } }', "not a value"),
    ("bad-value", 'Model "m" { data = {\n v = "\\xff" } }', "Blob"),
    ("bad-value", 'Model "m" { data = {\n v = Sum() } }', "only an Object"),
    ("bad-value", 'Model "m" { data = {\n v = Random(2, 1) } }', "low end"),
    ("bad-value", 'Object "o" { data = {\n v = Sum } }', "write Sum()"),
    ("bad-value", 'Object "o" { parts = {\n { name = "x" } } }', "starts with its Model"),
    ("bad-value", 'Object "o" { parts = {\n { 5 } } }', "must be a string"),
    ("bad-value", 'Object "o" { parts = { "hull",\n { "pod", at = "hull." } } }', "names no bone"),
    ("bad-value", 'Model "m" { mounts = {\n Far = Vector(1e300, 0, 0) } }', "must lie within"),
    ("duplicate-name", 'Model "m" {}\nModel "m" {}', "test.lua:1"),
    ("duplicate-name", '\nObject "freighter" {}', "freighter.lua:1"),
    ("duplicate-name", 'Object "o" { parts = { { "pod" },\n { "pod" } } }', "test.lua:1"),
    ("duplicate-name", 'Model "m" { data = { a = 1,\n a = 2 } }', "twice"),
    ("duplicate-name", 'Model "m" { mesh = "pod.x", mounts = {\n Hook = Vector(0, 0, 0) } }', "already"),
    ("unknown-parent", 'Model "m" {\n parent = "turet" }', "did you mean 'turret'"),
    ("parent-cycle", 'Model "a" { parent = "b" }\nModel "b" { parent = "a" }', "a -> b -> a"),
    ("parent-cycle", 'Model "a" {\n parent = "a" }', "a -> a"),
    ("unknown-model", 'Object "o" { parts = {\n { "hul" }, { "pod", at = "hul.Bay1" } } }', "'hull'"),
    ("unknown-part", 'Object "o" { parts = { "hull",\n { "pod", at = "hul.Bay1" } } }', "'hull'"),
    ("unknown-bone", 'Object "o" { parts = { "hull",\n { "pod", at = "hull.Mont1" } } }', "'Mount1'"),
    (
        "unknown-bone",
        'Model "m" { mesh = { "hull.x", "stump.x" } }\n'
        'Object "o" { parts = { "m", { "pod", at = "m.Bay1" } } }',
        "stump.x",
    ),
    ("unknown-bone", 'Model "m" { mesh = "pod.x", mounts = {\n Top = { bone = "Hok" } } }', "'Hook'"),
    (
        "part-cycle",
        'Object "o" { parts = {\n { "hull", at = "pod.Hook" },\n { "pod", at = "hull.Bay1" } } }',
        "hull -> pod -> hull",
    ),
    ("mesh-unusable", 'Model "m" {\n mesh = "pdo.x" }', "did you mean 'pod.x'"),
    ("mesh-unusable", 'Model "m" {\n mesh = "../pod.x" }', "outside the root"),
    ("mesh-unusable", 'Model "m" {\n collision = "hulls.lua" }', "hulls.lua"),
    ("mesh-case", 'Model "m" {\n mesh = "POD.X" }', "pod.x"),
    ("type-mismatch", 'Object "o" { parts = { "hull" }, data = {\n armour = "x" } }', "hulls.lua:1"),
    (
        "part-shadowed",
        'Object "o" { parts = { "pod" }, data = { pod = { colour = 1,\n cargo_capacity = 100 } } }',
        "hides 'cargo_capacity' of part 'pod'",
    ),
    (
        "part-shadowed",
        'Model "m" { data = {\n ["pod.cargo_capacity"] = 1 } } Object "o" { parts = { "m", "pod" } }',
        "'pod.cargo_capacity' of o",
    ),
    ("flag-needed", 'Object "o" { parts = { "hull",\n "turret" } }', "'hull' and 'turret'"),
    (
        "watch-unknown",
        'Model "a" { watch = { alert = print,\n alrt = print } } Model "b" { parent = "a" }'
        'Model "unused" { watch = { later = print } } Object "o" { parts = { "b" } }',
        "did you mean 'alert'",
    ),
    ("unknown-key", 'Object "o" {\n parent = "freighter" }', "forked_from"),
    ("unknown-key", 'Model "m" {\n bones = {} }', "mounts"),
    ("lua-forbidden", '\nlocal at = ("a"):find("a")', "pattern matching"),
    (
        "lua-error",
        'Object "o" { data = { a = 1 },\n on_spawn = function(e) e:set("a", e.a) end }',
        "set 'a' of o",
    ),
    ("random-unseeded", 'local a = math.random() Model "m" { data = {\n x = math.random() } }', "Random(low"),
    ("flag-unfit", 'Object "o" { data = {\n v = Sum("x") } }', "takes Override"),
    (
        "clip-not-inherited",
        'Model "a" { mesh = "turret_hull.x" }\nModel "b" { parent = "a", mesh = "pod.x" }',
        "Barrel",
    ),
]


@pytest.mark.parametrize(("code", "lua", "words"), CASES)
def test_each_fault_is_reported_once_with_its_file_and_line(kit, code, lua, words):
    [found] = lua_diagnostics(kit(lua).resources)
    assert (found.code, found.source.file, found.source.line) == (code, "test.lua", 2)
    assert words in f"{found.message} {found.hint}"


def test_every_rule_has_a_case_and_the_kit_has_no_fault(library):
    codes = {case[0] for case in (*CASES, *SCRIPT_CASES)}
    assert codes == {rule.code for rule in RULES} - {"lua-not-run"}
    assert faults(library) == []


def test_all_faults_come_in_one_run_and_stop_only_what_needs_them(kit):
    library = kit(
        """Model "a" { colour = 1 }
        Model "b" { parent = "a", mesh = "none.x" }
        Object "uses_b" { parts = { "b" } }
        Object "uses_lost" { parts = { "lost" } }""",
        broken_lua='Model "lost" {}\nModel "x" { = }',
    )
    expected = [
        ("lua-syntax", "broken.lua", 2),
        ("unknown-key", "test.lua", 1),
        ("mesh-unusable", "test.lua", 2),
    ]
    assert faults(library) == expected
    for name, words in [
        ("uses_b", "unknown-key"),
        ("uses_lost", "broken.lua:2"),
        ("frieghter", "did you mean 'freighter'"),
        ("pod", "that is a Model"),
    ]:
        with pytest.raises(SprueError, match=words):
            library.spawn(name)
    assert library.spawn("freighter")["armour"] == 40.0


def test_only_some_files_with_what_they_use(kit):
    resources = kit(
        'Object "o" { parts = { "a", "heavy_turret" } }', a_lua='Model "a" { x = 1 }', b_lua="("
    ).resources
    assert [d.source.file for d in lua_diagnostics(resources, ["test.lua"])] == ["a.lua"]
    assert lua_diagnostics(resources, ["hulls.lua"]) == []
    assert lua_meshes(resources, ["test.lua"]) == ["heavy_a.x", "heavy_b.x", "turret.x", "turret_hull.x"]


def test_settings_change_the_severity_of_a_rule(kit):
    library = kit(
        'Object "o" { parts = { "hull" }, data = { armour = "x" } }',
        game_lua='require "game"',
        sprue_toml='[rules]\nlua-forbidden = "off"\ntype-mismatch = "error"',
    )
    assert [(d.code, d.severity) for d in lua_diagnostics(library.resources)] == [("type-mismatch", "error")]
    with pytest.raises(SprueError, match="type-mismatch"):
        library.spawn("o")


TEXT = f'-- Грузовой корабль\n{FREIGHTER.replace("Freighter", "Грузовик")}Object "odd" {{ colour = 1 }}\n'
SAVED = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "bom": codecs.BOM_UTF8 + TEXT.encode(),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-be": TEXT.encode("utf-16-be"),
    "cp1251": TEXT.encode("cp1251"),
    "tabs": TEXT.replace("  ", "\t").encode(),
    "no-break spaces": TEXT.replace(" = ", "\u00a0=\u202f").encode(),
    "no final newline": TEXT.rstrip().encode(),
    "end-of-file mark": TEXT.encode() + b"\x1a",
    "shebang": ("#!/usr/bin/lua " + TEXT).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(kit, form):
    library = kit(freighter_lua=SAVED[form])
    ship = library.spawn("freighter")
    assert (ship["label"], ship["cargo_capacity"]) == ("Грузовик", 50)
    [found] = lua_diagnostics(library.resources)
    assert (found.source.line, found.source.column) == (9, 16)
    assert SAVED[form][found.source.start : found.source.end].replace(b"\0", b"") == b"colour"


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"), (b"\x1bLuaT\0", "compiled")],
)
def test_what_is_not_source_text_is_named(kit, data, words):
    [found] = lua_diagnostics(kit(data).resources)
    assert found.code == "lua-syntax" and words in found.message


def test_mesh_paths_start_at_the_file_that_names_them(tmp_path):
    files = {f"Мои корабли/art/{name}": text for name, text in MESHES.items()} | KIT
    del files["turrets.lua"], files["turret.x"], files["turret_hull.x"]
    light, heavy = TURRETS.split("\nModel")
    files["Мои корабли/GUNS.LUA"] = light.replace('"turret.x"', r'"art\\turret.x"').replace(
        '"turret_', '"art/turret_'
    )
    files["deep/er/heavy.lua"] = "Model" + heavy.replace('"heavy_a', '"../../heavy_a').replace(
        '"heavy_b', '"../../heavy_b'
    )
    ship = sprue.open(write_tree(tmp_path, files)).spawn("freighter")
    assert "Deploy" in ship.parts["gun"].instance.clip_names and len(ship.collision_triangles()) == 1


WHOLE = Outline(
    TURRETS
    + HULLS.replace("data", 'mounts = { Top = { bone = "Hull", scale = 2 } }, data', 1)
    + FREIGHTER.replace("alert = 0", "alert = Random(0, 1), t = { raw = Blob('x'), n = Override(2) }")
)
STRAYS = [
    *"{}(),=",
    "",
    "nil",
    "true",
    "0",
    "-1",
    "1e400",
    '""',
    '"a.b"',
    '"hull"',
    '"gun.Base"',
    '"\\xff"',
    "{}",
]
STRAYS += ["{ {} }", "{ [0.5] = 1 }", "print", "entity", "Sum(1)", "Random(1, 2)", "Vector()", "Model", "end"]


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(WHOLE.tokens), st.sampled_from(STRAYS), min_size=1, max_size=2))
def test_damaged_lua_gives_diagnostics_or_a_sprue_error(damage):
    text = " ".join(damage.get(token, token.text) for token in WHOLE.tokens).encode()
    files = {name: mesh.encode() for name, mesh in MESHES.items()} | {"all.lua": text}
    library = sprue.Library(None, Baker(MemoryTree(files), Settings()))
    found = lua_diagnostics(library.resources)
    assert all((d.source.file, d.source.line) == ("all.lua", 1) for d in found)
    if not found and "freighter" in library.catalog.registry.objects:
        assert library.restore(library.spawn("freighter").save()).differences == ()
    file = LuaFile("all.lua", text)
    for edit in (
        lambda: file.set_value("Object", "freighter", "t.n", 1).remove_part("freighter", "hull"),
        lambda: wiring.add_wire(file, "freighter", wiring.Wire("alert", "gun", "fire")),
        lambda: wiring.add_clip_watch(file, "turret", wiring.ClipWatch("alert", "Bob")),
        lambda: fork(file, "freighter", "copy", "copy.lua").add_part("copy", "pod"),
    ):
        with suppress(SprueError):
            edit()
