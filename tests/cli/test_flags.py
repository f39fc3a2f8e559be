"""The library names parameters, and only the command line names flags."""

import pytest

from sprue.cli import flags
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
    assert "lower --fps, --directions or --scale, or raise --max-size" in result.stderr
    result = run_sprue("sprites", tmp_path / "`fps`.obj", "--clip", "`fps`", "--dry-run")
    assert "`fps`.obj has no clip '`fps`'" in result.stderr
