"""What all the commands have in common."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

import sprue
from tests.support import run_sprue


def test_version():
    assert run_sprue("--version").stdout == f"sprue {sprue.__version__}\n"


def test_help_imports_nothing_slow():
    result = run_sprue("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
    assert "typer" in imported and not imported & {"numba", "numpy", "lupa", "nicegui"}


@pytest.mark.parametrize("arguments", [["redner"], ["render", "--sise", "9"], ["bake"]])
def test_a_wrong_call_exits_with_2(arguments):
    result = run_sprue(*arguments)
    assert result.returncode == 2 and result.stdout == ""


@pytest.mark.parametrize(
    "call",
    [
        "init art",
        "inspect hero.fo3d",
        "migrate ships -o ../new",
        "spawn shuttle",
        "vis decode art/fox.nnl",
        "export hero.fo3d --atlas 64 --lod 1,0.5 --all-layers -o a.glb",
        "sprites hero.fo3d --clip Walk --fps 1 --directions 1 --pixel-art --workers 1 -o sheets",
    ],
)
def test_a_command_imports_all_that_it_needs(call, demo_root, tmp_path):
    """Most tests run commands in their own process, which has imported everything already."""
    root = shutil.copytree(demo_root, tmp_path / "demo")
    result = run_sprue(*call.split(), cwd=root, env=os.environ)
    assert result.returncode == 0, result.stderr


def test_the_shell_can_complete_a_command():
    asked = {"_SPRUE_COMPLETE": "complete_bash", "COMP_WORDS": "sprue ex", "COMP_CWORD": "1"}
    assert run_sprue(env=os.environ | asked).stdout.split() == ["explain", "export"]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_no_color_is_honoured(no_color, coloured, tmp_path):
    (tmp_path / "a.fo3d").write_text("Modle a.obj\n")
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_color}
    result = run_sprue("check", tmp_path, env=os.environ | terminal)
    assert bool(re.search(r"\x1b\[(\d;)*3\dm", result.stdout + result.stderr)) == coloured


@pytest.mark.skipif(os.name == "nt", reason="a test cannot press Ctrl-C on Windows")
def test_ctrl_c_in_the_middle_of_compiling_ends_quietly_and_leaves_no_file(demo_root, tmp_path):
    command = [sys.executable, "-m", "sprue", "render", demo_root / "hero.fo3d", "-o", tmp_path / "a.gif"]
    options = {"env": os.environ | {"SPRUE_CACHE_DIR": str(tmp_path / "cache")}, "text": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=listen_to_ctrl_c, **options) as process:
        assert "Compiling" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == ""
    assert process.returncode == 130 and [path.name for path in tmp_path.iterdir()] == ["cache"]


def listen_to_ctrl_c():
    """A suite that runs in the background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
