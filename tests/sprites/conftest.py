import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from sprue.formats.gltf_writer import write_glb
from tests.pack.samples import solid_cube
from tests.support import write_tree

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cube(tmp_path):
    """A description of the unit cube at the origin's corner. `Walk` slides it 1 along X in a second."""
    files = {
        "cube.glb": write_glb(solid_cube()),
        "cube.fo3d": "Model cube.glb\nAnim 1 3 ModelFile Walk\n"
        "Layer 1 Value 1 Attach cube.glb Link Cube MoveY 2\nValue 2 Attach cube.glb Link Cube MoveX -3\n"
        "Layer 2 Value 7 Root DisableMesh All\n",
    }
    return write_tree(tmp_path / "source", files) / "cube.fo3d"


@pytest.fixture
def dask(tmp_path):
    """Starts `dask ...` in an empty folder, after the Python code `first`, and ends it with the test."""
    (tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:

        def start(*arguments, first=""):
            script = f"{first}\nfrom dask.__main__ import main; main()"
            command = [sys.executable, "-c", script, *map(str, arguments), *LOOPBACK]
            process = subprocess.Popen(command, cwd=tmp_path / "elsewhere", stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def scheduler(dask, tmp_path):
    """Starts a scheduler, and returns the process and its address."""

    def start(first=""):
        file = tmp_path / "scheduler.json"
        process = dask("scheduler", "--port", 0, "--scheduler-file", file, first=first)
        while not (file.exists() and file.read_text().endswith("}")):
            assert process.poll() is None
            time.sleep(0.05)
        return process, json.loads(file.read_text())["address"]

    return start
