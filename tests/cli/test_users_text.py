"""Names from users' files stay text, in a terminal and in the logs of GitHub and Azure."""

import json
import os
import re
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.assets import Material, Skeleton
from sprue.core.png import encode_png
from sprue.core.printable import printable
from sprue.formats.gltf_writer import write_glb
from tests.pack.samples import solid_cube
from tests.support import needs_lupa, run_sprue, write_tree

pytestmark = [needs_lupa, pytest.mark.skipif(os.name == "nt", reason="Windows takes no such file names")]

ODD = (
    "x\x1b[2J\x1b]0;t\x07\x9b1m\x7f\b\u202e\u2066 [red]##[error]a ##vso[task.complete]"
    "\n::error::a\r::error::b\x85::error::c\u2028::error::d"
)
FILE = f"::error::{ODD}"
"""Several commands start a line with a file's name."""
WORD = "x\x1b[2J\x9b1m\u202e[red]"
"""A name that a description can hold."""
IN_LUA = "".join(f"\\{byte:03}" for byte in FILE.encode())

SCRIPT = f"""
print("{IN_LUA}")
Model "pod" {{ mesh = "[red] ##[error]a.glb", data = {{ label = "{IN_LUA}" }} }}
Object "ship" {{ parts = {{ "pod" }}, on_spawn = function(entity) print("{IN_LUA}") end }}
"""
FAULTY_SCRIPT = f"""
Model "lost" {{ mesh = "{WORD}" }}
Object "heap" {{ parts = {{ "{IN_LUA}" }} }}
Object "wreck" {{ on_spawn = function() error("{IN_LUA}") end }} -- {WORD} ##[error]a
"""


def mesh():
    cube = solid_cube(FILE)
    material = Material(FILE, double_sided=True).with_texture(f"{FILE}.png")
    skeleton = Skeleton.from_trs(["", FILE], cube.skeleton.parents, cube.skeleton.trs)
    drawable = replace(cube.drawables[0], name=FILE, materials=(material,))
    return write_glb(replace(cube, skeleton=skeleton, drawables=(drawable,)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    sound = {
        "sprue.toml": "",
        f"{FILE}.glb": mesh(),
        f"{WORD}.glb": mesh(),
        f"{FILE}.png": encode_png(np.full((1, 1, 4), 255, np.uint8)),
        "[red] ##[error]a.glb": mesh(),
        f"{FILE}.fo3d": f"Model {WORD}.glb\nLayer 1 Value 1 Attach {WORD}.glb\n",
        f"{FILE}.lua": SCRIPT,
    }
    faults = f"Model {WORD}.glb\nAnim 1 3 ModelFile Walk\n" + "FastTransitionBone Q # ##vso[a.b]\n" * 14
    faulty = sound | {f"{FILE}.fo3d": faults, "b.lua": FAULTY_SCRIPT, f"{FILE}.nnl": "{", f"{FILE}.obj": "f"}
    top = tmp_path_factory.mktemp("odd")
    write_tree(top / "sound", sound)
    (write_tree(top / "faulty", faulty) / f"{FILE}.png").unlink()
    return top


def printed(folder, *arguments, **variables):
    """Return the result of a command, with its output exactly as it was written."""
    environment = os.environ | {"PYTHONUTF8": "1"} | variables if variables else None
    result = run_sprue(*arguments, cwd=folder, env=environment)
    return result, result.stdout + result.stderr


def assert_is_text(text):
    """The runners of GitHub and Azure trim a line before they look for `::`, and find `##` anywhere."""
    assert not [c for c in text if c != "\n" and unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp")]
    assert not [line for line in text.splitlines() if line.lstrip().startswith(("::", ":·error::a"))]
    assert "##[" not in text and "##vso[" not in text


CALLS = [
    ("faulty", 1, "check"),
    ("faulty", 1, "check --all"),
    ("faulty", 2, "check --only FILE.fo4d"),
    ("faulty", 1, "bake -o ../baked"),
    ("sound", 0, "bake -o ../FILE"),
    ("sound", 0, "inspect FILE.glb"),
    ("sound", 0, "inspect FILE.fo3d"),
    ("faulty", 1, "inspect FILE.obj"),
    ("sound", 2, "inspect FILE.glb FILE.lua"),
    ("sound", 0, "explain FILE.fo3d --layer 1=1 --layer 2=1 --clip FILE"),
    ("sound", 1, "explain FILE.glb --clip Walk"),
    ("sound", 0, "explain --object ship"),
    ("sound", 0, "spawn ship"),
    ("faulty", 1, "spawn wreck"),
    ("faulty", 1, "spawn unknown"),
    ("faulty", 1, "vis decode FILE.nnl"),
    ("faulty", 1, "vis encode FILE.nnl"),
    ("sound", 0, "render FILE.glb --size 16 -o ../FILE.gif"),
    ("faulty", 0, "export FILE.glb -o ../FILE.fbx"),
    ("sound", 0, "sprites FILE.glb --fps 1 --layer 2=1 -o ../FILE.sheets"),
    ("sound", 2, "sprites FILE.glb --dry-run --once Walk"),
    ("faulty", 1, "migrate . -o ../FILE.new"),
]


@pytest.mark.parametrize(("tree", "status", "call"), CALLS)
def test_every_command_prints_names_as_text(folder, tree, status, call):
    result, text = printed(folder / tree, *(word.replace("FILE", FILE) for word in call.split()))
    assert result.returncode == status and "[red]" in text
    assert_is_text(text)


def test_a_terminal_gets_only_our_own_colours(folder):
    _, text = printed(
        folder / "faulty", "check", FORCE_COLOR="1", TERM="xterm", NO_COLOR="", TTY_INTERACTIVE="0"
    )
    assert "\x1b[1;31m" in text and "[red]" in text and "\x1b[2J" not in text and "\x1b]" not in text


def test_json_is_text_and_keeps_the_names_exactly(folder):
    result, text = printed(folder / "faulty", "check", "--format", "json")
    assert f"{FILE}.fo3d" in {found["file"] for found in json.loads(result.stdout)["diagnostics"]}
    assert_is_text(text)
    result, text = printed(folder / "sound", "spawn", "ship", "--format", "json")
    assert json.loads(result.stdout)["data"] == {"label": FILE}
    assert_is_text(text)


def test_github_gets_one_command_for_each_diagnostic_and_no_other(folder):
    result, _ = printed(folder / "faulty", "check", "--format", "github")
    lines = result.stdout.splitlines()
    assert len(lines) == len(sprue.check(folder / "faulty").diagnostics)
    assert all(re.match(r"::(error|warning) file=[^:]+,title=[a-z-]+::", line) for line in lines)
    assert_is_text("\n".join(line[2:] for line in lines) + "\n" + result.stderr)


def test_a_program_can_print_errors_diagnostics_and_the_log(folder, caplog):
    caplog.set_level("INFO", "sprue")
    library = sprue.open(folder / "faulty")
    for call in (lambda: library.spawn("wreck"), lambda: library.instance(f"{FILE}.obj")):
        with pytest.raises(sprue.SprueError, match=r"\[red]") as failure:
            call()
        assert_is_text(str(failure.value))
    assert any("[red]" in message for message in caplog.messages)
    assert_is_text("\n".join([*caplog.messages, *map(str, sprue.check(folder / "faulty").diagnostics)]))


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("шлем 頭\u3000🦊 [b] Anim::Walk # [x] #[y]", "шлем 頭\u3000🦊 [b] Anim::Walk # [x] #[y]"),
        ("a\tb\nc\x1b\x9b\u202e\udcff", "a b·c····"),
        (" \xa0::error::a", " \xa0:·error::a"),
        (":::error::a", ":·:error::a"),
        ("a ###[group] ##vso[b.c] ##teamcity[d]", "a ##·[group] #·vso[b.c] #·teamcity[d]"),
    ],
)
def test_only_what_could_act_is_replaced(line, shown):
    assert printable(line) == shown
