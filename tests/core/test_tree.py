"""Resource paths, and the root that nothing leaves."""

import os

import pytest

from sprue import SprueError
from sprue.core.tree import FolderTree, MemoryTree, join
from tests.support import write_tree

FILES = {"art/Hero.GLB": b"mesh", "art/skin.png": b"image", ".git/config": b"", "a.fo3d": b"text"}


@pytest.fixture(params=["folder", "memory"])
def tree(request, tmp_path):
    (tmp_path / "secret.txt").write_text("outside")
    return (
        FolderTree(write_tree(tmp_path / "root", FILES)) if request.param == "folder" else MemoryTree(FILES)
    )


@pytest.mark.parametrize(
    ("argument", "path"),
    [("x.obj", "a/b/x.obj"), (r"..\c\.\x.obj", "a/c/x.obj"), ("/x.obj", "a/b/x.obj"), ("../../../x", "../x")],
)
def test_join(argument, path):
    assert join("a/b", argument) == path


def test_letter_case_counts_on_every_disk_and_the_true_path_can_be_found(tree):
    assert not tree.exists("ART/hero.glb") and tree.find("ART/hero.glb") == "art/Hero.GLB"
    with pytest.raises(SprueError, match=r"did you mean 'art/Hero\.GLB'"):
        tree.read("art/hero.glb")


def test_a_misspelt_file_is_suggested(tree):
    with pytest.raises(SprueError, match=r"did you mean 'skin\.png'"):
        tree.read("art/skni.png")


def test_paths_are_sorted_and_leave_out_dot_folders(tree):
    assert tree.paths() == ["a.fo3d", "art/Hero.GLB", "art/skin.png"] and tree.paths(".glb") == [
        "art/Hero.GLB"
    ]


def test_nothing_is_read_outside_the_root(tree, tmp_path):
    for path in ("../secret.txt", "art/../../secret.txt", str(tmp_path / "secret.txt"), "art", "a\0b"):
        with pytest.raises(SprueError, match="outside the root" if path[:2] == ".." else "does not exist"):
            tree.read(path)


@pytest.mark.skipif(os.name == "nt", reason="making symbolic links needs a privilege on Windows")
def test_a_symbolic_link_is_followed_only_within_the_root(tmp_path):
    root = write_tree(tmp_path, {"secret.txt": "outside", "root/art/a.obj": "inside"}) / "root"
    for name, target in {
        "out.txt": "../secret.txt",
        "up": "..",
        "art/loop": ".",
        "b.obj": "art/a.obj",
    }.items():
        (root / name).symlink_to(target)
    tree = FolderTree(root)
    assert tree.paths() == ["art/a.obj", "b.obj"] and tree.read("b.obj") == b"inside"
