"""The library names parameters, and only the command line names flags."""

import ast
import re
from pathlib import Path

import pytest

import sprue
from sprue.cli import flags
from tests.compatibility.surface import COMMANDS
from tests.support import run_sprue, write_tree

FLAGS = ["--fps", "--max-size", "--layer", "--output", "--dialect", "--enums"]


@pytest.fixture(autouse=True)
def _command():
    flags.set_command(FLAGS, ["my `enums` kit/hero.fo3d"])
    yield
    flags.set_command([], [])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("lower `fps`, or raise `max_size`.", "lower --fps, or raise --max-size."),
        ("`layers` and `out` (see `fps`)", "--layer and --output (see --fps)"),
        ("it's `dialect=\"legacy\"`; that's all", "it's --dialect legacy; that's all"),
        ("'a `fps` b' needs a lower `fps`", "'a `fps` b' needs a lower --fps"),
    ],
)
def test_a_parameter_becomes_its_flag(written, shown):
    assert flags.with_flags(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "this command has no `pitch`",
        "see `sprue check`",
        "hero.fo3d has no clip '`fps`'",
        'did you mean "it\'s `fps` now"?',
        f"no clip {chr(39) + chr(34) + ' `fps` '!r}",
        "choose from Idle, `fps`, Walk",
        "`fps`.fo3d and kit/`fps` do not exist",
        "my `enums` kit/hero.fo3d does not exist",
    ],
)
def test_other_text_stays_as_it_is(text):
    assert flags.with_flags(text) == text


def test_a_command_shows_its_own_flags(tmp_path):
    write_tree(tmp_path, {"`fps`.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"})
    result = run_sprue("sprites", tmp_path / "`fps`.obj", "--max-size", 4, "-o", tmp_path / "sheets")
    assert "raise --max-size, or lower --scale" in result.stderr
    result = run_sprue("sprites", tmp_path / "`fps`.obj", "--clip", "`fps`", "--dry-run")
    assert "`fps`.obj has no clip '`fps`'" in result.stderr


def strings(file):
    """Every string in a module, docstrings included."""
    nodes = ast.walk(ast.parse(file.read_text("utf-8")))
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def test_no_string_below_the_command_line_names_a_flag():
    """A whole command in backticks, such as `sprue check --all`, means the same to a caller in Python."""
    source = Path(sprue.__file__).parent
    known = "|".join({*re.findall(r" (--[\w-]+)", "\n".join(COMMANDS))})
    named = [
        (file.relative_to(source).as_posix(), flag)
        for file in source.rglob("*.py")
        if not file.is_relative_to(source / "cli")
        for text in strings(file)
        for flag in re.findall(rf"(?:{known})\b", re.sub(r"`sprue [^`]*`", "", text))
    ]
    assert named == []


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["check", "gone"], "error: ROOT must be a folder"),
        (["check", "gone.fo3d"], "error: ROOT names gone.fo3d"),
        (["check", "--root=gone"], "error: --root must be a folder"),
        (["check", "--only", "gone"], "error: --only names gone"),
        (["bake", "gone", "-o", "baked"], "error: ROOT must be a folder"),
        (["render", "a.obj", "-o", "a.png", "--time=-1"], "--time must be a number from 0 to 1,000,000, not"),
    ],
)
def test_an_error_names_what_was_typed(words, shown, tmp_path):
    write_tree(tmp_path, {"a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"})
    assert shown in run_sprue(*words, cwd=tmp_path).stderr
