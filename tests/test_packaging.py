"""The wheel works by itself, from outside the checkout, and writes nothing where it is installed."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import urllib.request
from importlib.metadata import packages_distributions
from itertools import chain

import pytest
from packaging.requirements import Requirement

from sprue.core.files import cache_dir
from tests.support import MISSING, REPOSITORY, run_sprue

SOURCE = REPOSITORY / "src"
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
OUR_FOLDERS = "tests", "benchmarks", "examples", "fuzz", "docs"
PROVIDED_ELSEWHERE = {"tests": {"bpy", "mathutils"}, "fuzz": {"atheris"}, "examples": {"panda3d_crowd"}}
"""Blender provides `bpy` to the script that it runs. `dev.py fuzz` installs atheris, which Windows lacks. One
example imports another, which lies beside it."""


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
    """Options for a process that has the wheel, a cache of its own, and a folder with an awkward name.

    The cache has only the kernels that the suite has compiled so far, less one that every picture needs.
    """
    home = tmp_path_factory.mktemp("Мои модели")
    if (kernels := cache_dir() / "kernels").is_dir():
        shutil.copytree(kernels, home / "cache/kernels", ignore=shutil.ignore_patterns(".*", "place.place-*"))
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
    extras = [
        names
        for extra, names in PROJECT["optional-dependencies"].items()
        if (folder, extra) != ("src", "dev")
    ]
    declared = {canonical(re.match(r"[\w.-]+", line)[0]) for line in chain(PROJECT["dependencies"], *extras)}
    providers = packages_distributions()
    imported = imported_packages(folder) - PROVIDED_ELSEWHERE.get(folder, set()) - set(MISSING)
    assert {name for name in imported if not declared & {*map(canonical, providers.get(name, ()))}} == set()


# The wheels on PyPI in December 2026, by the minor versions of Python 3. A free-threaded build has the
# markers of the usual one. It has each of these wheels wherever Numba has one, but none of tree-sitter's.
WHEELS = {
    # system and machine:   Numba     ufbx      lupa
    ("linux", "x86_64"):   ((11, 15), (11, 14), (11, 14)),
    ("linux", "aarch64"):  ((11, 15), (11, 14), (11, 14)),
    ("darwin", "arm64"):   ((11, 15), (11, 14), (11, 14)),
    ("darwin", "x86_64"):  ((11, 13), (11, 14), (11, 15)),
    ("win32", "AMD64"):    ((11, 15), (11, 13), (11, 14)),
    ("win32", "ARM64"):    ((12, 14), (11, 13), (11, 15)),  # an x86-64 Python may run there, as AMD64 does
}  # fmt: skip
SYSTEMS = [(*key, minor) for key, ((first, last), *_) in WHEELS.items() for minor in range(first, last + 1)]


def chosen(lines, system, machine, minor):
    """Return the requirements that pip takes on a system."""
    markers = {"sys_platform": system, "platform_machine": machine, "python_version": f"3.{minor}"}
    return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(markers)]


@pytest.mark.parametrize(("system", "machine", "minor"), SYSTEMS)
def test_a_plain_install_takes_every_wheel_that_there_is_and_compiles_nothing(system, machine, minor):
    taken = chosen(PROJECT["dependencies"], system, machine, minor)

    def allows(name, version):
        verdicts = [version in each.specifier for each in taken if each.name == name]
        return bool(verdicts) and all(verdicts)

    _, (_, last_ufbx), (_, last_lupa) = WHEELS[system, machine]
    assert (allows("ufbx", "0.0.5"), allows("lupa", "2.8")) == (minor <= last_ufbx, minor <= last_lupa)
    assert allows("embreex", "4.4.0") == (machine not in ("aarch64", "ARM64"))
    intel_mac = (system, machine) == ("darwin", "x86_64")
    assert allows("numba", "0.62.1") and allows("llvmlite", "0.45.1")
    assert allows("numba", "0.63.0") == allows("llvmlite", "0.46.0") == (not intel_mac)
    assert not allows("msgspec", "0.20.0")


@pytest.mark.parametrize(("extra", "library"), [("cover", "embreex"), ("fbx", "ufbx"), ("lua", "lupa")])
def test_an_extra_asks_for_the_same_library_on_every_system(extra, library):
    [plain] = [each for each in map(Requirement, PROJECT["dependencies"]) if each.name == library]
    assert PROJECT["optional-dependencies"][extra] == [f"{library}{plain.specifier}"]
