import pytest

from sprue.core.errors import SprueError
from sprue.workspace.overlay_tree import OverlayTree
from sprue.workspace.paths import new_path
from tests.support import write_tree


@pytest.fixture
def tree(tmp_path):
    root = write_tree(tmp_path / "root", {"Hero.fo3d": ""})
    (root / "door").symlink_to(write_tree(tmp_path / "out", {"x": ""}))
    return OverlayTree(root)


@pytest.mark.parametrize(
    ("typed", "path"),
    [("cub", "cub.fo3d"), (" a\\b/../my cub.FO3D ", "a/my cub.FO3D"), ("v1.2", "v1.2.fo3d")],
)
def test_a_typed_name_becomes_a_path(tree, typed, path):
    assert new_path(tree, typed, ".fo3d") == path


@pytest.mark.parametrize(
    "typed",
    ["", "hero", "../x", "/x", " /x", "C:x", "\\\\host\\a\\x", ".git/x", "door/x", "a\nb", "a?", "a\0"],
)
def test_a_name_that_is_taken_hidden_or_outside_is_refused(tree, typed):
    with pytest.raises(SprueError):
        new_path(tree, typed, ".fo3d")
