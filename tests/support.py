"""What tests need from outside the repository, and how they skip without it."""

import contextlib
import io
import logging
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest

from sprue.cli import main

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED = REPOSITORY.parent / "shared"
CORPUS = SHARED / "corpus"
CONFORMANCE = REPOSITORY / "tests" / "conformance"
NODE_MODULES = REPOSITORY / "tests" / "node" / "node_modules"

needs_shared = pytest.mark.needs_shared
"""Marks a test that reads `../shared`. Its parameters must not come from there, or they go uncounted."""

MISSING = [library for library in ("lupa", "ufbx") if not find_spec(library)]
"""The libraries that have no wheel for this Python. A test skips when Sprue says that it needs one."""
needs_lupa = pytest.mark.skipif("lupa" in MISSING, reason="lupa is not installed")


def absent(what):
    """Skip for want of a system tool. On Linux, CI installs them all, so there it is a failure."""
    if os.environ.get("CI") and sys.platform == "linux":
        pytest.fail(f"{what} is not installed, though .ci/run should have done it")
    pytest.skip(f"{what} is not installed")


def program(*names):
    """Return the path of the first of these programs that is on PATH."""
    return next(filter(None, map(shutil.which, names)), None) or absent(names[0])


def node_package(name):
    """Return the folder of an npm package from tests/node/package.json."""
    folder = NODE_MODULES / name
    return folder if folder.is_dir() else absent(f"the npm package {name}")


def write_tree(root, files):
    """Write a mapping of resource path to text or bytes under `root`, and return `root`."""
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def run_sprue(*arguments, cwd=".", env=None):
    """Run the command as a user would. Whatever its status, it must not end in a traceback.

    It runs in this process, which saves loading Python and the kernels, unless it is given an environment.
    """
    words = [*map(str, arguments)]
    if env is None:
        result = _run_here(words, cwd)
    else:
        command = [sys.executable, "-m", "sprue", *words]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, cwd=cwd, env=env)
    assert "Traceback" not in result.stderr, result.stderr
    for library in MISSING:
        if f"needs {library}, which is not installed" in result.stdout + result.stderr:
            pytest.skip(f"{library} is not installed")
    return result


def _run_here(words, cwd):
    """Call the command's entry point with streams of its own, and put back all that it sets."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    logger = logging.getLogger("sprue")
    with contextlib.ExitStack() as stack:
        stack.callback(logger.setLevel, logger.level)
        stack.enter_context(mock.patch.multiple(logger, handlers=[], propagate=False))
        stack.enter_context(mock.patch.multiple(sys, argv=["sprue", *words], stdout=out, stderr=err))
        stack.enter_context(mock.patch.dict(os.environ))
        stack.enter_context(contextlib.chdir(cwd))
        status = stack.enter_context(pytest.raises(SystemExit))
        main()
    printed = (stream.buffer.getvalue().decode().replace(os.linesep, "\n") for stream in (out, err))
    return subprocess.CompletedProcess(words, status.value.code, *printed)


def name_in_a_code_page(folder):
    """Return a name in Windows-1251, as an old archive has. Skips where the disk takes only Unicode."""
    name = "шлем".encode("cp1251").decode(errors="surrogateescape")
    try:
        (folder / name).mkdir()
        (folder / name).rmdir()
    except (OSError, ValueError):
        pytest.skip("this disk takes only Unicode names")
    return name
