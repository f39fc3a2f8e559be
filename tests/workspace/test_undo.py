import stat

import pytest

from sprue.core.errors import SprueError
from sprue.workspace.overlay_tree import OverlayTree
from sprue.workspace.saving import ChangedOnDisk
from sprue.workspace.undo import UndoStack
from tests.support import write_tree


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "root", {"a.fo3d": "one", "kit/b.lua": "bee"})


def opened(root):
    tree = OverlayTree(root)
    return tree, UndoStack(tree)


def test_a_draft_shows_in_its_own_tree_only(root):
    (tree, history), (other, _) = opened(root), opened(root)
    assert history.edit("edit", {"a.fo3d": b"two", "new/c.lua": b"sea"}) == {"a.fo3d", "new/c.lua"}
    assert (tree.read("a.fo3d"), tree.read("new/c.lua")) == (b"two", b"sea")
    assert tree.paths() == ["a.fo3d", "kit/b.lua", "new/c.lua"]
    assert other.read("a.fo3d") == (root / "a.fo3d").read_bytes() == b"one"
    assert not (root / "new").exists()


def test_an_edit_back_to_what_was_loaded_leaves_nothing_unsaved(root):
    tree, history = opened(root)
    history.edit("there", {"a.fo3d": b"two"})
    history.edit("back", {"a.fo3d": b"one"})
    assert not tree.drafts


def test_edits_are_undone_and_redone_one_at_a_time(root):
    tree, history = opened(root)
    for text in (b"two", b"three"):
        history.edit("edit", {"a.fo3d": text})
    seen = []
    for travel in (history.undo, history.undo, history.undo, history.redo, history.redo, history.redo):
        travel()
        seen.append(tree.read("a.fo3d"))
    assert seen == [b"two", b"one", b"one", b"two", b"three", b"three"]


def test_undoing_a_save_restores_the_disk(root):
    tree, history = opened(root)
    history.edit("edit", {"a.fo3d": b"two", "c.lua": b"sea"})
    history.save()
    assert [(root / name).read_bytes() for name in ("a.fo3d", "c.lua")] == [b"two", b"sea"]
    assert tree.read("a.fo3d") == b"two" and not tree.drafts
    history.undo()
    assert (root / "a.fo3d").read_bytes() == tree.read("a.fo3d") == b"one"
    assert not (root / "c.lua").exists() and not tree.exists("c.lua") and not history.past
    history.redo()
    assert [(root / name).read_bytes() for name in ("a.fo3d", "c.lua")] == [b"two", b"sea"]


def test_a_file_changed_since_it_was_read_stops_the_whole_save(root):
    tree, history = opened(root)
    tree.read("a.fo3d")
    (root / "a.fo3d").write_bytes(b"theirs")  # before the edit, and before any watcher has told us
    history.edit("edit", {"kit/b.lua": b"mine", "a.fo3d": b"mine"})
    with pytest.raises(ChangedOnDisk, match=r"a\.fo3d"):
        history.save()
    assert [(root / name).read_bytes() for name in ("a.fo3d", "kit/b.lua")] == [b"theirs", b"bee"]
    history.save(overwrite=True)
    assert (root / "a.fo3d").read_bytes() == b"mine"
    history.undo()
    assert (root / "a.fo3d").read_bytes() == b"theirs"


def test_undo_and_new_files_do_not_overwrite_either(root):
    _, history = opened(root)
    history.edit("edit", {"a.fo3d": b"two"})
    history.save()
    (root / "a.fo3d").write_bytes(b"theirs")
    with pytest.raises(ChangedOnDisk):
        history.undo()
    history.edit("create", {"c.lua": b"mine"})
    (root / "c.lua").write_bytes(b"theirs")
    with pytest.raises(ChangedOnDisk):
        history.save()
    assert (root / "a.fo3d").read_bytes() == (root / "c.lua").read_bytes() == b"theirs"


@pytest.mark.parametrize("path", ["../out/x.lua", "door/x.lua", "window.lua"])
def test_nothing_outside_the_root_is_read_or_written(root, path):
    outside = write_tree(root.parent / "out", {"x.lua": "private"})
    (root / "door").symlink_to(outside)
    (root / "window.lua").symlink_to(outside / "x.lua")
    tree, history = opened(root)
    with pytest.raises(SprueError):
        tree.read(path)
    with pytest.raises(SprueError, match="outside the root"):
        history.edit("edit", {path: b"mine"})


def test_a_file_that_became_a_link_to_the_outside_is_not_written(root):
    outside = write_tree(root.parent / "out", {"x": "one"})
    _, history = opened(root)
    history.edit("edit", {"a.fo3d": b"two"})
    (root / "a.fo3d").unlink()
    (root / "a.fo3d").symlink_to(outside / "x")
    with pytest.raises(SprueError, match="outside the root"):
        history.save(overwrite=True)
    assert (outside / "x").read_bytes() == b"one"


def test_a_link_inside_the_root_stays_a_link_and_follows_its_target(root):
    (root / "alias.fo3d").symlink_to(root / "a.fo3d")
    tree, history = opened(root)
    history.edit("edit", {"alias.fo3d": b"two"})
    history.save()
    assert (root / "alias.fo3d").is_symlink() and (root / "a.fo3d").read_bytes() == b"two"
    assert tree.reload(["a.fo3d"]) == {"a.fo3d", "alias.fo3d"}


def test_reloading_a_folder_reloads_what_was_read_below_it(root):
    tree, _ = opened(root)
    tree.read("kit/b.lua")
    (root / "kit/b.lua").write_bytes(b"new")
    assert tree.reload(["kit"]) == {"kit", "kit/b.lua"}
    assert tree.read("kit/b.lua") == b"new"


def test_permissions_are_kept_and_a_read_only_file_stops_the_whole_save(root):
    _, history = opened(root)
    (root / "kit/b.lua").chmod(0o640)
    (root / "a.fo3d").chmod(0o444)
    history.edit("edit", {"kit/b.lua": b"new", "a.fo3d": b"two"})
    with pytest.raises(SprueError, match="read-only"):
        history.save()
    assert (root / "kit/b.lua").read_bytes() == b"bee"
    (root / "a.fo3d").chmod(0o644)
    history.save()
    assert stat.S_IMODE((root / "kit/b.lua").stat().st_mode) == 0o640
