"""What differs on Windows, as far as any system can show it: code pages, and shells that expand nothing."""

import json
import os
import subprocess
import sys

import pytest

from sprue.formats.gltf_writer import write_glb
from tests.pack.samples import solid_cube
from tests.support import needs_lupa, write_tree

NAME = "Шлем é 頭 🦊"
AS_ON_WINDOWS = """
import os, types, typer.core, sprue.cli.app
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
sprue.cli.app._WINDOWS = True
sprue.cli.main()
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {
        "sprue.toml": "",
        f"{NAME}.glb": write_glb(solid_cube(NAME)),
        f"{NAME}.fo3d": "Model шлем.glb\n",
        "ship.lua": f'Object "ship" {{ data = {{ label = "{NAME}" }} }}',
        "parts/a1.fo3d": "Model lost.glb\n",
        "parts/a2.fo3d": "Model lost.glb\n",
        "parts/a[1].fo3d": "Model lost.glb\n",
    }
    return write_tree(tmp_path_factory.mktemp("windows"), files)


def run(root, *arguments, **variables):
    command = [sys.executable, "-c", AS_ON_WINDOWS, *arguments]
    result = subprocess.run(command, cwd=root, env=os.environ | variables, capture_output=True, check=False)
    assert b"Traceback" not in result.stderr, result.stderr
    return result


@needs_lupa
@pytest.mark.parametrize("page", ["cp1252", "cp866"])
def test_output_for_programs_does_not_depend_on_the_code_page(root, page):
    spawned = run(root, "spawn", "ship", "--format", "json", PYTHONIOENCODING=page).stdout
    assert spawned.isascii() and json.loads(spawned)["data"] == {"label": NAME}
    checked = run(root, "check", "--format", "json", PYTHONIOENCODING=page).stdout
    assert f"{NAME}.fo3d" in [found["file"] for found in json.loads(checked)["diagnostics"]]
    annotations = run(root, "check", "--format", "github", PYTHONIOENCODING=page, GITHUB_WORKSPACE="").stdout
    assert f"::error file={NAME}.fo3d," in annotations.decode("utf-8")


@pytest.mark.parametrize(
    ("page", "status", "call", "shown"),
    [
        ("cp866", 1, ["check"], r"Шлем \xe9 \u982d"),
        ("cp1252", 0, ["inspect", f"{NAME}.glb"], r"\u043c é \u982d"),
        ("cp932", 0, ["explain", f"{NAME}.glb", "--clip", NAME], r"\xe9 頭"),
        ("cp866", 1, ["explain", f"{NAME}.glb", "--clip", "Run"], "Шлем"),
        ("cp866", 0, ["sprites", f"{NAME}.glb", "--dry-run"], "8 directions"),
        ("ascii", 0, ["sprites", "--help"], "--once"),
    ],
)
def test_text_spells_out_what_the_code_page_lacks(root, page, status, call, shown):
    result = run(root, *call, PYTHONIOENCODING=page)
    assert result.returncode == status and shown in (result.stdout + result.stderr).decode(page)


def test_only_paths_are_expanded(root):
    assert run(root, "sprites", "*.glb", "--once", "*", "--dry-run").returncode == 0
    assert b"'$PLACE'" in run(root, "explain", "*.glb", "--clip", "$PLACE", PLACE="parts").stderr


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        ("parts/a?.fo3d", {"parts/a1.fo3d", "parts/a2.fo3d"}),
        ("parts/a[1].fo3d", {"parts/a[1].fo3d"}),
        ("~/$PLACE/a2.fo3d", {"parts/a2.fo3d"}),
    ],
)
def test_a_path_takes_wildcards_variables_and_the_home_folder(root, pattern, files):
    variables = {"HOME": str(root), "USERPROFILE": str(root), "PLACE": "parts"}
    result = run(root, "check", "--only", pattern, "--format", "json", **variables)
    assert {found["file"] for found in json.loads(result.stdout)["diagnostics"]} == files


@pytest.mark.parametrize("command", [["inspect"], ["vis", "decode"]])
def test_several_matches_for_one_file_are_refused(root, command):
    result = run(root, *command, "parts/a?.fo3d")
    assert result.returncode == 2 and b"a1.fo3d" in result.stderr and b"name just one" in result.stderr
