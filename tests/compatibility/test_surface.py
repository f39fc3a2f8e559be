"""What users' programs stand on: every promised name with its arguments, and every command and flag."""

import pkgutil
import re
import subprocess
import sys

import pytest

import sprue
from tests.compatibility.surface import COMMANDS, NAMES, accepts, commands, parameters_of, samples, split
from tests.support import REPOSITORY


def test_every_promised_name_still_takes_its_arguments(demo_root, tmp_path):
    things, broken = samples(demo_root, tmp_path), []
    for line in NAMES:
        owner, name, promised = split(line)
        if not hasattr(things[owner], name):
            broken.append(f"{line} is gone")
        elif promised is not None and not accepts(
            now := parameters_of(getattr(things[owner], name)), promised
        ):
            broken.append(f"{line} now takes ({now})")
    assert broken == []


def test_the_commands_and_flags_are_those_promised():
    assert sorted(commands()) == sorted(COMMANDS)


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("a, b=1, *, c=2", True),
        ("a, b=1, d=0, *, e=0, c=2", True),
        ("a, b=1, c=2", True),
        ("a=0, b=1, *, c=2", True),
        ("a, *, b=1, c=2", False),
        ("a, b=2, *, c=2", False),
        ("a, b=1", False),
        ("a, d=0, b=1, *, c=2", False),
        ("a, b=1, *, c=2, d", False),
    ],
)
def test_only_optional_arguments_may_be_added(now, expected):
    assert accepts(now, "a, b=1, *, c=2") is expected


def test_all_that_a_public_module_offers_is_promised():
    for module in (sprue, sprue.nnl, sprue.playback):
        assert {(module.__name__, name) for name in module.__all__} <= {split(line)[:2] for line in NAMES}


def test_no_module_can_replace_a_promised_name():
    """Importing `sprue.render` would put that module in the place of the function."""
    assert not {module.name for module in pkgutil.iter_modules(sprue.__path__)} & {*sprue.__all__}


def test_importing_sprue_imports_nothing_slow():
    script = "import sys, sprue; sys.exit(bool({'numba', 'numpy', 'lupa'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_manual_names_every_flag():
    manual = "".join(page.read_text("utf-8") for page in (REPOSITORY / "docs").glob("*.md"))
    flags = set(re.findall(r" (--[\w-]+)", "\n".join(COMMANDS))) - {"--output", "--show-completion"}
    assert [flag for flag in flags if flag not in manual] == []
