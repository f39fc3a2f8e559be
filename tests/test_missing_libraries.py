"""Without ufbx, lupa, Dask or wgpu, the feature says how to get its library, and all else works."""

import json
import os
import subprocess
import sys

import pytest

from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from tests.pack.samples import solid_cube
from tests.support import write_tree


@pytest.fixture
def run(tmp_path):
    """Runs a command in a small tree, where importing any of them fails, in child processes too."""
    failing = {f"{name}.py": "raise ModuleNotFoundError" for name in ("ufbx", "lupa", "distributed", "wgpu")}
    paths = [str(write_tree(tmp_path / "site", failing)), *sys.path]
    files = {"cube.glb": write_glb(solid_cube()), "cube.fo3d": "Model cube.glb", "a.lua": 'Object "ship" {}'}
    options = {
        "cwd": write_tree(tmp_path / "tree", files),
        "env": os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
    }

    def run(*arguments):
        command = [sys.executable, "-m", "sprue", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.mark.parametrize(
    ("extra", "call"),
    [
        ("fbx", "inspect new.fbx"),
        ("lua", "spawn ship"),
        ("gpu", "render cube.fo3d -o ../a.png --device gpu"),
        ("gpu", "sprites cube.fo3d -o ../sheets --device gpu"),
        ("gpu", "view cube.fo3d"),
        ("cluster", "sprites cube.fo3d -o ../sheets --scheduler tcp://127.0.0.1:port"),
    ],
)
def test_the_feature_says_how_to_get_its_library(run, tmp_path, extra, call):
    write_tree(tmp_path / "tree", {"new.fbx": write_fbx(solid_cube(extra))})
    result = run(*call.split())
    error, hint = result.stderr.splitlines()[-2:]
    assert result.returncode and error.startswith("error: ") and f'pip install "sprue[{extra}]"' in hint


@pytest.mark.parametrize(
    "call",
    ["bake -o ../baked", "render cube.fo3d -o ../a.png", "export cube.fo3d -o ../a.fbx", "explain cube.fo3d"],
)
def test_all_else_works(run, call):
    result = run(*call.split())
    assert result.returncode == 0, result.stderr


def test_check_names_each_file_that_it_could_not_read(run, tmp_path):
    write_tree(tmp_path / "tree", {f"{name}.fbx": write_fbx(solid_cube(f"unread {name}")) for name in "ab"})
    found = json.loads(run("check", "--format", "json").stdout)["diagnostics"]
    assert [
        (each["severity"], each["code"], each["file"]) for each in found if "pip install" in each["hint"]
    ] == [
        ("error", "file-unreadable", "a.fbx"),
        ("error", "file-unreadable", "b.fbx"),
        ("warning", "lua-not-run", "a.lua"),
    ]
