"""The wheel works by itself, from outside the checkout, and writes nothing where it is installed."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import urllib.request
from importlib.metadata import packages_distributions
from itertools import chain

import pytest

from tests.support import REPOSITORY, run_sprue

SOURCE = REPOSITORY / "src"
OUR_FOLDERS = "tests", "benchmarks", "examples", "fuzz", "docs"
PROVIDED_ELSEWHERE = {"tests": {"bpy"}, "fuzz": {"atheris"}}
"""Blender provides `bpy` to the script that it runs. `dev.py fuzz` installs atheris, which Windows lacks."""


def canonical(distribution):
    return re.sub(r"[-_.]+", "-", distribution).lower()


def files(folder):
    return {
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Install the wheel into a new folder. Its dependencies are those of this environment."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=REPOSITORY, check=True
    )
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, *folder.glob("*.whl")], check=True)
    return folder / "site"


@pytest.fixture(scope="module")
def outside(site, tmp_path_factory):
    """Options for a process that has the wheel, an empty cache, and a folder with an awkward name."""
    home = tmp_path_factory.mktemp("Мои модели")
    variables = {
        "PYTHONPATH": str(site),
        "PYTHONDONTWRITEBYTECODE": "1",
        "SPRUE_CACHE_DIR": str(home / "cache"),
    }
    options = {"cwd": home, "env": os.environ | variables}
    found = subprocess.check_output(
        [sys.executable, "-c", "import sprue; print(sprue.__file__)"], text=True, **options
    )
    assert found.startswith(str(site))
    return options


def test_the_wheel_holds_every_file_of_the_package(site):
    assert files(site / "sprue") == files(SOURCE / "sprue")


def test_the_demo_runs_and_says_that_it_compiles_and_leaves_the_install_alone(site, outside):
    before = set(site.rglob("*"))
    result = run_sprue("demo", **outside)
    assert result.returncode == 0 and "Compiling" in result.stderr
    pictures = result.stdout.splitlines()
    assert pictures and all((outside["cwd"] / picture).stat().st_size for picture in pictures)
    assert set(site.rglob("*")) == before


def test_the_workbench_is_served(site, outside, demo_root):
    before = set(site.rglob("*"))
    command = [sys.executable, "-m", "sprue", "workbench", demo_root, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **outside) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                address, timeout=60
            ) as page:
                assert b"Sprue" in page.read()
        finally:
            server.terminate()
    assert set(site.rglob("*")) == before


def imported_packages(folder):
    """Return the top-level names that the Python files in a folder import from outside the repository."""
    files = [file for file in (REPOSITORY / folder).rglob("*.py") if "node_modules" not in file.parts]
    names = set()
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names} - {"sprue", *OUR_FOLDERS, *sys.stdlib_module_names}


@pytest.mark.parametrize("folder", ["src", *OUR_FOLDERS])
def test_every_import_is_a_declared_dependency(folder):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    extras = [
        names
        for extra, names in project["optional-dependencies"].items()
        if (folder, extra) != ("src", "dev")
    ]
    declared = {canonical(re.match(r"[\w.-]+", line)[0]) for line in chain(project["dependencies"], *extras)}
    providers = packages_distributions()
    imported = imported_packages(folder) - PROVIDED_ELSEWHERE.get(folder, set())
    assert {name for name in imported if not declared & {*map(canonical, providers.get(name, ()))}} == set()
