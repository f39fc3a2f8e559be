"""Importing and using Sprue changes nothing for the program around it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def seen(demo_root, tmp_path_factory):
    """What `host_program.py` saw."""
    folder = tmp_path_factory.mktemp("host")
    command = [sys.executable, "-P", Path(__file__).with_name("host_program.py"), demo_root, folder]
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_no_setting_of_the_process_changes(seen):
    assert seen["after"] == seen["before"]


def test_the_hosts_own_numba_code_works(seen):
    assert seen["results"] == {"jitclass": 3.0, "vectorize": [2, 4], "cfunc": 2.5, "lifted": 10, "cached": 8}


def test_numbas_cache_holds_only_the_hosts_code(seen):
    assert seen["cached"] == ["host_program"]
