"""A released fixture never changes, so no promise can be dropped by editing what records it."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SEALED = dict(reversed(line.split("  ")) for line in (HERE / "fixtures.sha256").read_text().splitlines())
"""The digest of each fixture, in the form that `sha256sum` prints. Lines are only ever added."""


def test_every_fixture_is_sealed_and_unchanged():
    files = (path for path in HERE.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc"))
    found = {
        path.relative_to(HERE).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files
    }
    del found["fixtures.sha256"], found["surface_next.txt"]
    assert found == SEALED


def test_no_seal_was_ever_removed():
    if not (shutil.which("git") and (HERE.parents[1] / ".git").exists()):
        pytest.skip("this copy has no Git history")
    log = subprocess.check_output(
        ["git", "log", "--patch", "--format=", "fixtures.sha256"], cwd=HERE, text=True
    )
    ever = {tuple(line[1:].split("  ")) for line in log.splitlines() if line[:1] == "+" and line[:3] != "+++"}
    assert ever <= {(digest, name) for name, digest in SEALED.items()}
