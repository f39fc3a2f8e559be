"""A checkout without `../shared` says how many cases it skips, and the number is true."""

import re
import shutil
import subprocess
import sys

from tests.support import REPOSITORY


def run_pytest(folder, *options):
    options = "-q", "-m", "needs_shared", "-p", "no:cacheprovider", "--assert=plain", *options
    files = [file for file in folder.glob("tests/**/test_*.py") if b"needs_shared" in file.read_bytes()]
    command = [sys.executable, "-m", "pytest", *options, *files]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_it_counts_every_case_that_runs_here(tmp_path):
    """Beside the corpus, this fails for a test whose parameters are read from `../shared`."""
    cases = re.findall(r"(?m)^tests/\S+::", run_pytest(REPOSITORY, "--collect-only"))
    bulky = shutil.ignore_patterns(".*", "node_modules", "__pycache__")
    lone = shutil.copytree(REPOSITORY, tmp_path / "sprue", ignore=bulky)
    printed = run_pytest(lone, "--numprocesses=1")
    assert f"\n{len(cases)} cases were skipped because ../shared is absent\n" in printed
    assert re.search(rf"(?m)^{len(cases)} skipped in ", printed)
