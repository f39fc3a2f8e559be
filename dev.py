"""Sprue's development commands. They need only Python 3.11+, and make their own virtual environment.

python dev.py demo [DIR]                 write the sample project, then check, bake and render it
python dev.py test [PYTEST ARGS]         ruff, mypy --strict, import-linter and pytest
python dev.py bench [NAME ...]           time Sprue beside its peers
python dev.py baseline [REV] [NAME ...]  compare pictures, exports and speed with an earlier revision
python dev.py fuzz [NAME ...]            fuzz the parsers with atheris
"""

import hashlib
import os
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def run(program: str, *arguments: str, cwd: Path | None = ROOT) -> None:
    """Run a program of the virtual environment, and exit with its status if it fails."""
    status = subprocess.call([str(BIN / program), *arguments], cwd=cwd)
    if status:
        sys.exit(status)


def install(*requirement: str) -> None:
    """Install into the virtual environment, unless that was done for this `pyproject.toml`."""
    key = (ROOT / "pyproject.toml").read_bytes() + repr((str(ROOT), requirement)).encode()
    stamp = VENV / f"installed-{hashlib.sha256(key).hexdigest()[:16]}"
    if stamp.exists():
        return
    if not BIN.exists():
        venv.create(VENV, with_pip=True)
    print(f"Installing {requirement[-1]} into {VENV.name} ...", file=sys.stderr)
    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirement)
    stamp.touch()


def demo(*arguments: str) -> None:
    install("--editable", ".")
    run("sprue", "demo", *arguments, cwd=None)


def test(*arguments: str) -> None:
    install("--editable", ".[dev]")
    # The tests start hundreds of processes. Each should find its bytecode, and leave the other cores alone.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # glibc should keep what it frees, since a virtual machine is slow to hand over fresh pages.
    for name, megabytes in {"TRIM_THRESHOLD": 512, "MMAP_THRESHOLD": 32, "TOP_PAD": 16}.items():
        os.environ.setdefault(f"MALLOC_{name}_", str(megabytes << 20))
    linters = ["mypy", "--strict"], ["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: run(*command), linters))
    workers = "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder"
    run("pytest", *workers, *arguments)


def bench(*arguments: str) -> None:
    install("--editable", ".[dev]")
    run("python", "-m", "benchmarks", *arguments)


def baseline(*arguments: str) -> None:
    install("--editable", ".[dev]")
    run("python", "-m", "benchmarks.baseline", *arguments)


def fuzz(*arguments: str) -> None:
    install("--editable", ".[dev]")
    install("atheris")
    run("python", "-m", "fuzz", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is run by whatever Python the user has
        sys.exit("Sprue needs Python 3.11 or newer.")
    commands = {command.__name__: command for command in (demo, test, bench, baseline, fuzz)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    try:
        commands[sys.argv[1]](*sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
