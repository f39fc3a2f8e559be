"""The wheel works by itself, from outside the checkout, and writes nothing where it is installed."""

import os
import re
import subprocess
import sys
import tomllib
import urllib.request
from importlib.metadata import packages_distributions

import pytest

from tests.support import REPOSITORY, run_sprue

SOURCE = REPOSITORY / "src"


def files(folder):
    return {
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Where the wheel is installed. Its dependencies are those of this environment."""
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


def test_every_import_is_a_declared_dependency():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    wanted = [*project["dependencies"], *extras["workbench"], *extras["cluster"]]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in wanted}
    text = "\n".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    imported = {
        a or b for a, b in re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+))", text, re.MULTILINE)
    }
    providers = packages_distributions()
    for module in imported - {"sprue", *sys.stdlib_module_names}:
        assert declared & {name.lower() for name in providers[module]}, module
