import stat

import pytest

from sprue.core.errors import SprueError
from sprue.workspace.drafts import ChangedOnDisk, DraftTree, Editor
from tests.support import write_tree


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "root", {"a.fo3d": "one", "kit/b.lua": "bee"})


def opened(root):
    tree = DraftTree(root)
    return tree, Editor(tree)


def test_a_draft_shows_in_its_own_tree_only(root):
    (tree, editor), (other, _) = opened(root), opened(root)
    assert editor.edit("edit", {"a.fo3d": b"two", "new/c.lua": b"sea"}) == {"a.fo3d", "new/c.lua"}
    assert (tree.read("a.fo3d"), tree.read("new/c.lua")) == (b"two", b"sea")
    assert tree.paths() == ["a.fo3d", "kit/b.lua", "new/c.lua"]
    assert other.read("a.fo3d") == (root / "a.fo3d").read_bytes() == b"one"
    assert not (root / "new").exists()


def test_an_edit_back_to_what_was_loaded_leaves_nothing_unsaved(root):
    tree, editor = opened(root)
    editor.edit("there", {"a.fo3d": b"two"})
    editor.edit("back", {"a.fo3d": b"one"})
    assert not tree.drafts


def test_edits_are_undone_and_redone_one_at_a_time(root):
    tree, editor = opened(root)
    for text in (b"two", b"three"):
        editor.edit("edit", {"a.fo3d": text})
    seen = []
    for travel in (editor.undo, editor.undo, editor.undo, editor.redo, editor.redo, editor.redo):
        travel()
        seen.append(tree.read("a.fo3d"))
    assert seen == [b"two", b"one", b"one", b"two", b"three", b"three"]


def test_undoing_a_save_restores_the_disk(root):
    tree, editor = opened(root)
    editor.edit("edit", {"a.fo3d": b"two", "c.lua": b"sea"})
    editor.save()
    assert [(root / name).read_bytes() for name in ("a.fo3d", "c.lua")] == [b"two", b"sea"]
    assert tree.read("a.fo3d") == b"two" and not tree.drafts
    editor.undo()
    assert (root / "a.fo3d").read_bytes() == tree.read("a.fo3d") == b"one"
    assert not (root / "c.lua").exists() and not tree.exists("c.lua") and not editor.past
    editor.redo()
    assert [(root / name).read_bytes() for name in ("a.fo3d", "c.lua")] == [b"two", b"sea"]


def test_a_file_changed_since_it_was_read_stops_the_whole_save(root):
    tree, editor = opened(root)
    tree.read("a.fo3d")
    (root / "a.fo3d").write_bytes(b"theirs")  # before the edit, and before any watcher has told us
    editor.edit("edit", {"kit/b.lua": b"mine", "a.fo3d": b"mine"})
    with pytest.raises(ChangedOnDisk, match=r"a\.fo3d"):
        editor.save()
    assert [(root / name).read_bytes() for name in ("a.fo3d", "kit/b.lua")] == [b"theirs", b"bee"]
    editor.save(overwrite=True)
    assert (root / "a.fo3d").read_bytes() == b"mine"
    editor.undo()
    assert (root / "a.fo3d").read_bytes() == b"theirs"


def test_undo_and_new_files_do_not_overwrite_either(root):
    _, editor = opened(root)
    editor.edit("edit", {"a.fo3d": b"two"})
    editor.save()
    (root / "a.fo3d").write_bytes(b"theirs")
    with pytest.raises(ChangedOnDisk):
        editor.undo()
    editor.edit("create", {"c.lua": b"mine"})
    (root / "c.lua").write_bytes(b"theirs")
    with pytest.raises(ChangedOnDisk):
        editor.save()
    assert (root / "a.fo3d").read_bytes() == (root / "c.lua").read_bytes() == b"theirs"


@pytest.mark.parametrize("path", ["../out/x.lua", "door/x.lua", "window.lua"])
def test_nothing_outside_the_root_is_read_or_written(root, path):
    outside = write_tree(root.parent / "out", {"x.lua": "private"})
    (root / "door").symlink_to(outside)
    (root / "window.lua").symlink_to(outside / "x.lua")
    tree, editor = opened(root)
    with pytest.raises(SprueError):
        tree.read(path)
    with pytest.raises(SprueError, match="outside the root"):
        editor.edit("edit", {path: b"mine"})


def test_a_file_that_became_a_link_to_the_outside_is_not_written(root):
    outside = write_tree(root.parent / "out", {"x": "one"})
    _, editor = opened(root)
    editor.edit("edit", {"a.fo3d": b"two"})
    (root / "a.fo3d").unlink()
    (root / "a.fo3d").symlink_to(outside / "x")
    with pytest.raises(SprueError, match="outside the root"):
        editor.save(overwrite=True)
    assert (outside / "x").read_bytes() == b"one"


def test_a_link_inside_the_root_stays_a_link_and_follows_its_target(root):
    (root / "alias.fo3d").symlink_to(root / "a.fo3d")
    tree, editor = opened(root)
    editor.edit("edit", {"alias.fo3d": b"two"})
    editor.save()
    assert (root / "alias.fo3d").is_symlink() and (root / "a.fo3d").read_bytes() == b"two"
    assert tree.reload(["a.fo3d"]) == {"a.fo3d", "alias.fo3d"}


def test_reloading_a_folder_reloads_what_was_read_below_it(root):
    tree, _ = opened(root)
    tree.read("kit/b.lua")
    (root / "kit/b.lua").write_bytes(b"new")
    assert tree.reload(["kit"]) == {"kit", "kit/b.lua"}
    assert tree.read("kit/b.lua") == b"new"


def test_permissions_are_kept_and_a_read_only_file_stops_the_whole_save(root):
    _, editor = opened(root)
    (root / "kit/b.lua").chmod(0o640)
    (root / "a.fo3d").chmod(0o444)
    editor.edit("edit", {"kit/b.lua": b"new", "a.fo3d": b"two"})
    with pytest.raises(SprueError, match="read-only"):
        editor.save()
    assert (root / "kit/b.lua").read_bytes() == b"bee"
    (root / "a.fo3d").chmod(0o644)
    editor.save()
    assert stat.S_IMODE((root / "kit/b.lua").stat().st_mode) == 0o640
