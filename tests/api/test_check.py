import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

from sprue.api.bake import bake
from sprue.api.check import check
from sprue.cli.commands.check import locate
from sprue.core.errors import SprueError, UsageError
from tests.baking.trees import PARTS, codes
from tests.support import run_sprue, write_tree

FILES = {
    "sprue.toml": "",
    "hero.fo3d": "Model body.obj\nInclude TEMPLATE_gear.fo3d\nLayer 2 Value 1 Attach npc/cap.fo3d Link Head",
    "TEMPLATE_gear.fo3d": "Layer 1\nValue 1\tAttach hat.obj Link Hnad",
    "npc/cap.fo3d": "Model ../hat.obj Subset 1",
    "npc/rat.fo3d": "Model ../coat.obj Scale x",
    "unused.obj": "junk",
    "ships/pod.lua": 'Model "pod" { mesh = "../npc/cap.fo3d", dta = {} }',
}
HERO = ["link-bone-missing", "subset-obsolete"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_tree(tmp_path_factory.mktemp("check") / "Мои модели", PARTS | FILES)


def test_a_whole_tree_has_descriptions_unused_meshes_and_lua(root):
    checked = check(root)
    assert codes(checked.diagnostics) == [*HERO, "number-invalid", "file-unreadable", "unknown-key"]
    assert checked[1:] == (3, 5, 1) and checked.diagnostics[-1].excerpt


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        ("hero.fo3d", HERO),
        ("TEMPLATE_gear.fo3d", HERO),
        ("npc\\Cap.fo3d", ["subset-obsolete"]),
        ("npc", ["subset-obsolete", "number-invalid"]),
        ("coat.obj", ["number-invalid"]),
        ("unused.obj", ["file-unreadable"]),
        ("ships/pod.lua", ["subset-obsolete", "unknown-key"]),
        ("skin.png", []),
    ],
)
def test_only_takes_a_file_with_what_it_uses_or_with_its_users(root, only, expected):
    assert codes(check(root, [Path(only)]).diagnostics) == expected


def test_only_takes_a_path_on_disk_too(root, monkeypatch):
    monkeypatch.chdir(root / "npc")
    for place in (Path("rat.fo3d"), root / "npc/rat.fo3d"):
        assert codes(check(root, [place]).diagnostics) == ["number-invalid"]
    assert check(root, [Path("../sprue.toml")]) == check(root, [root]) == check(root)
    with pytest.raises(SprueError, match=r"did you mean 'hero\.fo3d'"):
        check(root, [Path("heor.fo3d")])
    with pytest.raises(UsageError, match="outside the root"):
        check(root, [root.parent / "other.fo3d"])


def test_the_root_is_given_or_found(root, monkeypatch):
    monkeypatch.chdir(root / "npc")
    assert locate(None, None) == locate(root, None) == locate(None, root) == locate(root, root) == (root, [])
    for name in ("rat.fo3d", "absent.fo3d"):
        assert locate(Path(name), None) == (root, [root / "npc" / name])


def test_settings_above_a_given_root_are_pointed_out(root):
    assert "sprue.toml is not read" in run_sprue("check", root / "npc").stderr


def test_faulty_settings_are_diagnostics_too(tmp_path):
    write_tree(tmp_path, {"sprue.toml": "dialekt = 1"})
    assert codes(check(tmp_path).errors) == ["config-key-unknown"]
    write_tree(
        tmp_path,
        {"sprue.toml": '\n[visibility."art\\\\bdy.obj"]\nfile = "a.nnl"', "art/body.obj": PARTS["body.obj"]},
    )
    (fault,) = check(tmp_path).errors
    assert (fault.code, fault.source.line, fault.hint) == ("sidecar-faulty", 2, "did you mean 'body.obj'?")


def test_the_demo_is_clean(demo_root):
    assert check(demo_root).diagnostics == []


TEXT = """\
error[link-bone-missing]: no bone 'Hnad' in body.obj
  TEMPLATE_gear.fo3d:2:29, included from hero.fo3d:2
2 | Value 1 Attach hat.obj Link Hnad
  |                             ^^^^ did you mean 'Hand'?
"""


def test_the_command_prints_text_and_writes_nothing_into_the_tree(root):
    before = sorted(root.rglob("*"))
    result = run_sprue("check", root, "--only", "hero.fo3d")
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.endswith(TEXT + "\n1 description: 1 error, 1 warning\n")
    assert sorted(root.rglob("*")) == before


def test_the_command_prints_json_and_passes_warnings(root):
    result = run_sprue("check", "--only", "cap.fo3d", "--format", "json", cwd=root / "npc")
    assert result.returncode == 0
    (row,) = json.loads(result.stdout)["diagnostics"]
    assert (row["severity"], row["file"], row["line"], row["column"]) == ("warning", "npc/cap.fo3d", 1, 18)


def test_the_command_annotates_from_the_top_of_the_repository(root, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(root.parent))
    result = run_sprue("check", root / "hero.fo3d", "--format", "github")
    assert result.stdout.startswith("::error file=Мои модели/TEMPLATE_gear.fo3d,line=2,col=29,")


def test_another_command_shows_the_same_excerpt(root):
    result = run_sprue("explain", root / "hero.fo3d")
    assert (result.returncode, result.stdout) == (1, "") and result.stderr.startswith(TEXT)


def test_the_items_of_a_report_have_the_fields_of_the_json(root):
    report = check(str(root), only="hero.fo3d")
    rows = json.loads(run_sprue("check", root, "--only", "hero.fo3d", "--format", "json").stdout)[
        "diagnostics"
    ]
    assert not report.ok and len(rows) == 2 and check(root, only=["npc/cap.fo3d"]).ok
    for row, found in zip(rows, report.diagnostics, strict=True):
        includes = [
            {key: getattr(place, key) for key in ("file", "line", "column")} for place in found.included_from
        ]
        assert row == {key: getattr(found, key) for key in row} | {
            "included_from": includes,
            "models": [*found.models],
        }
    assert rows[0]["included_from"] == [{"file": "hero.fo3d", "line": 2, "column": 1}]


def test_a_check_prints_nothing_and_leaves_the_collector_running(root):
    script = """if True:
        import gc, sys
        from sprue.api.check import check
        seen, before = set(), (gc.isenabled(), gc.get_threshold())
        for root in sys.argv[1:]:
            check(root, progress=lambda *_: seen.add((gc.isenabled(), gc.get_threshold())))
        assert seen == {before}
    """
    result = subprocess.run(
        [sys.executable, "-c", script, root, root / "npc"], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


NOT_PATHS = [3, b"hero.fo3d", "", "a\0b", object()]
WRONG = {
    "root": [*NOT_PATHS, None, ["."], "absent", "hero.fo3d", "x" * 300],
    "only": [*NOT_PATHS, [], [None], [["npc"]], {"npc": 1}, "absent.fo3d", "../other.fo3d", "x" * 300],
    "dialect": [3, ["legacy"], "Legacy", "", True],
    "enums": [*NOT_PATHS, {"CritterStateAnim": {}}, "absent.json", "npc", "x" * 300],
    "progress": [3, "yes"],
    "out": [*NOT_PATHS, None, "hero.fo3d", "hero.fo3d/below", "."],
    "workers": [0, -1, 1.5, "2", True],
}


@pytest.mark.parametrize(
    ("call", "name", "value"),
    [
        (call, name, value)
        for call in (check, bake)
        for name in inspect.signature(call).parameters
        for value in WRONG[name]
    ],
    ids=lambda item: getattr(item, "__name__", None) or (item[:12] if isinstance(item, str) else ""),
)
def test_a_wrong_argument_is_named_and_nothing_is_written(root, tmp_path, monkeypatch, call, name, value):
    monkeypatch.chdir(root)
    before = sorted(root.rglob("*"))
    given = {"root": root} | ({"out": tmp_path / "new" / "baked"} if call is bake else {}) | {name: value}
    with pytest.raises(UsageError, match=f"`{name}`") as raised:
        call(**given)
    assert "--" not in str(raised.value)
    assert sorted(root.rglob("*")) == before and not (tmp_path / "new").exists()
