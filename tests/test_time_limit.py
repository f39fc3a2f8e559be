"""A test that hangs ends the run, and says where it hung."""

import subprocess
import sys

from tests.support import REPOSITORY

DEADLOCK = """
import threading

def test_that_hangs():
    lock = threading.Lock()
    lock.acquire()
    lock.acquire()
"""


def test_a_deadlock_fails_once_with_its_stack(tmp_path, pytestconfig):
    assert float(pytestconfig.getini("faulthandler_timeout")) > 0
    (tmp_path / "test_hang.py").write_text(DEADLOCK)
    options = ["-c", REPOSITORY / "pyproject.toml", "--rootdir", tmp_path, "-o", "faulthandler_timeout=1"]
    command = [sys.executable, "-m", "pytest", *options, "--numprocesses=1", "--dist=loadfile", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode and "1 failed" in result.stdout
    assert "line 7 in test_that_hangs" in result.stderr
