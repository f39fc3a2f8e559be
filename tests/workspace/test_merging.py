"""Merges of a tab's draft with what somebody else has saved."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue.workspace.merging import merge
from sprue.workspace.overlay_tree import OverlayTree
from sprue.workspace.saving import ChangedOnDisk
from sprue.workspace.undo import UndoStack
from tests.support import write_tree


def text(words):
    return "".join(f"{word}\n" for word in words.split()).encode()


@pytest.mark.parametrize(
    ("mine", "theirs", "merged", "preferring_mine"),
    [
        ("A b c", "a B c", "A B c", None),
        ("a b c d", "z a b c", "z a b c d", None),
        ("a c", "a b C", "a C", None),
        ("a x b c", "a B c", "a x B c", None),
        ("a B c", "A B c", "A B c", None),
        ("a B c", "A X C", None, "A B C"),
        ("a B c", "a c", None, "a B c"),
        ("a b c mine", "a b c theirs", None, "a b c theirs mine"),
    ],
)
def test_only_changes_of_one_line_clash(mine, theirs, merged, preferring_mine):
    sides = text("a b c"), text(mine), text(theirs)
    assert merge(*sides) == (merged and text(merged))
    assert merge(*sides, prefer_mine=True) == text(merged or preferring_mine)


@given(st.lists(st.sampled_from(["same", "mine", "theirs"]), max_size=12), st.data())
def test_changes_of_different_lines_all_arrive(editors, data):
    changes = [data.draw(st.sampled_from([f"new{n}", "", f"new{n} more{n}"])) for n in range(len(editors))]

    def edited_by(*sides):
        return text(" ".join(changes[n] if who in sides else f"old{n}" for n, who in enumerate(editors)))

    assert merge(edited_by(), edited_by("mine"), edited_by("theirs")) == edited_by("mine", "theirs")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1251", "\r\n")]
)
def test_a_file_that_they_saved_in_another_way_stays_so(encoding, newline):
    def saved(lines):
        return lines.replace("\n", newline).encode(encoding)

    base, mine = "# шлем\nb\nc".encode(), "# шлем\nB\nc".encode()
    assert merge(base, mine, saved("# шлем\nb\nc\nd\n")) == saved("# шлем\nB\nc\nd\n")


def test_a_draft_follows_the_disk_through_undo_redo_and_save(tmp_path):
    root = write_tree(tmp_path, {"f.fo3d": text("a b c d")})
    tree, file = OverlayTree(root), root / "f.fo3d"
    history = UndoStack(tree)
    history.edit("one", {"f.fo3d": text("A b c d")})
    history.edit("two", {"f.fo3d": text("A B c d")})
    file.write_bytes(b"")  # as an editor does while it saves
    history.follow_disk({"f.fo3d"})
    file.write_bytes(text("a b C d"))
    history.follow_disk({"f.fo3d"})
    seen = [tree.read("f.fo3d")]
    for travel in (history.undo, history.undo, history.redo):
        travel()
        seen.append(tree.read("f.fo3d"))
    assert seen == [*map(text, ["A B C d", "A b C d", "a b C d", "A b C d"])]

    file.write_bytes(text("a b C D"))  # which no watcher has told yet
    history.save()
    assert file.read_bytes() == tree.read("f.fo3d") == text("A b C D")
    file.write_bytes(text("A b C D e"))
    history.undo()
    assert file.read_bytes() == text("a b C D e")


def test_a_deleted_file_is_gone_until_undo_and_is_not_deleted_once_changed(tmp_path):
    root = write_tree(tmp_path, {"kit/a.fo3d": "a", "kit/b.fo3d": "b"})
    tree = OverlayTree(root)
    history = UndoStack(tree)
    history.edit("rename", {"kit/a.fo3d": None, "c.fo3d": b"a"})
    assert tree.paths() == ["c.fo3d", "kit/b.fo3d"] and tree.find("KIT/A.fo3d") is None
    history.save()
    assert OverlayTree(root).paths() == ["c.fo3d", "kit/b.fo3d"]
    history.undo()
    assert tree.paths() == OverlayTree(root).paths() == ["kit/a.fo3d", "kit/b.fo3d"]
    history.edit("delete", {"kit/b.fo3d": None})
    (root / "kit/b.fo3d").write_bytes(b"theirs")
    with pytest.raises(ChangedOnDisk):
        history.save()
