"""A migration loses no work in its output folder, unless it is forced to."""

import itertools
import json
import os
import shutil
import time

import pytest

from sprue import SprueError
from sprue.migrate import REPORT_FILE, migrate
from tests.api.test_bake_interrupted import around_each_change
from tests.migrate.test_command import HERO, contents
from tests.support import run_sprue, write_tree
from tests.x_files import STOCK

LEDGER = ".sprue-migrate"
EDITED_HERO = {"hero.fo3d": "Model body.x # edited"}


@pytest.fixture
def old(tmp_path):
    return write_tree(tmp_path / "old", STOCK | HERO | {"notes.txt": "first"})


@pytest.fixture
def new(old, tmp_path):
    migrate(old, tmp_path / "new")
    return tmp_path / "new"


def refusal(source, output):
    """Return the message of a migration that is refused, and changes no byte."""
    before = contents(output)
    with pytest.raises(SprueError, match="`force`") as refused:
        migrate(source, output)
    assert contents(output) == before
    return refused.value.message


def as_if_new(source, output):
    migrate(source, fresh := output.with_name("fresh"), force=True)
    return contents(fresh) == contents(output)


def test_edits_are_named_and_kept_until_the_command_is_forced(old, new):
    write_tree(new, {"hero.fo3d": "mine", "hat.fbx": "mine too", REPORT_FILE: "ticked off"})
    (new / "notes.txt").unlink()
    before = contents(new)
    done = run_sprue("migrate", old, "-o", new)
    assert done.returncode == 1 and contents(new) == before
    assert all(word in done.stderr for word in ("hero.fo3d", "hat.fbx", REPORT_FILE, "--force"))
    assert "body.fbx" not in done.stderr
    assert run_sprue("migrate", old, "-o", new, "--force").returncode == 0 and as_if_new(old, new)


def test_an_edit_that_keeps_size_and_time_is_seen_even_in_a_file_that_would_be_deleted(old, new):
    status = (new / "notes.txt").stat()
    os.utime(
        write_tree(new, {"notes.txt": "FIRST"}) / "notes.txt", ns=(status.st_atime_ns, status.st_mtime_ns)
    )
    (old / "notes.txt").unlink()
    assert refusal(old, new).endswith("edited since the last migration: notes.txt")


def test_what_loses_nothing_is_updated(old, new):
    """A file is removed from each tree, one is edited in the source, and one is edited alike in both."""
    (old / "hat.x").unlink()
    (new / "body.fbx").unlink()
    write_tree(old, EDITED_HERO | {"notes.txt": "second"})
    write_tree(new, {"notes.txt": "second"})
    migrate(old, new)
    assert as_if_new(old, new)


@pytest.mark.parametrize("name", ["mine.txt", "deep/mine.meta"])
def test_an_added_file_stays_and_is_never_overwritten_unasked(old, new, name):
    write_tree(new, {name: "mine"})
    for force in (False, True):
        migrate(old, new, force=force)
        assert (new / name).read_text() == "mine"
    write_tree(old, {name: "theirs"})
    assert refusal(old, new).endswith(f"not written by `sprue migrate`: {name}")
    migrate(old, new, force=True)
    assert as_if_new(old, new)


def test_a_forced_migration_into_someone_elses_folder_deletes_nothing(old, tmp_path):
    theirs = write_tree(tmp_path / "theirs", {"a.txt": "mine"})
    assert "a.txt" in refusal(old, theirs)
    migrate(old, theirs, force=True)
    assert (theirs / "a.txt").read_text() == "mine" and (theirs / "hero.fo3d").exists()


def test_another_source_neither_deletes_nor_overwrites_the_first_ones_files(old, new, tmp_path):
    other = write_tree(tmp_path / "other", STOCK | EDITED_HERO)
    assert refusal(other, new).endswith("before it moved: hero.fo3d, notes.txt")
    migrate(other, new, force=True)
    assert as_if_new(other, new) and "another source" in refusal(old, new)


def test_a_source_that_moved_unchanged_is_known_from_then_on(old, new, tmp_path):
    moved = old.rename(tmp_path / "moved")
    migrate(moved, new)
    migrate(write_tree(moved, EDITED_HERO), new)
    assert as_if_new(moved, new)


@pytest.mark.parametrize("together", [False, True])
def test_the_output_may_move_alone_or_with_its_source(old, new, tmp_path, together):
    (tmp_path / "deep").mkdir()
    new = new.rename(tmp_path / "deep/new")
    old = old.rename(tmp_path / "deep/old") if together else old
    migrate(write_tree(old, EDITED_HERO), new)
    assert as_if_new(old, new)


def test_after_a_kill_at_any_moment_edits_are_still_known_and_the_rest_is_finished(old, new, monkeypatch):
    write_tree(old, EDITED_HERO)
    (old / "hat.x").rename(old / "cap.x")
    moments = []
    with monkeypatch.context() as patch:
        around_each_change(patch, new, lambda _: moments.append(contents(new)))
        migrate(old, new)
    whole = contents(new)
    for files, _ in itertools.groupby(moments):
        shutil.rmtree(new)
        migrate(old, write_tree(new, files))
        assert contents(new) == whole
        shutil.rmtree(new)
        with pytest.raises(SprueError, match=r"hero\.fo3d"):
            migrate(old, write_tree(new, files | {"hero.fo3d": "mine"}))
    assert len(moments) > 20


def stamp(folder, pause):
    """Date a report so many nanoseconds after the other files, and the ledger right after it."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.name not in (REPORT_FILE, LEDGER)]
    os.utime(folder / REPORT_FILE, ns=(0, max(path.stat().st_ctime_ns for path in files) + pause))
    os.utime(folder / LEDGER, ns=(0, (folder / REPORT_FILE).stat().st_ctime_ns))


@pytest.fixture
def unrecorded(new):
    """An output folder whose ledger has only names."""
    names = sorted(path.as_posix() for path in contents(new) if path.name != LEDGER)
    stamp(write_tree(new, {LEDGER: "\n".join(map(json.dumps, names))}), 50_000_000)
    time.sleep(0.1)  # so that any edit comes after the report
    return new


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps no time of an inode's last change")
def test_without_digests_a_folder_that_is_untouched_by_its_timestamps_is_updated(old, unrecorded):
    migrate(write_tree(old, EDITED_HERO), unrecorded)
    assert as_if_new(old, unrecorded)


@pytest.mark.parametrize("name", ["hero.fo3d", REPORT_FILE])
def test_without_digests_an_edit_is_refused_even_if_it_is_backdated(old, unrecorded, name):
    os.utime(write_tree(unrecorded, {name: "mine"}) / name, (1e9, 1e9))
    assert f"recorded no digests: {name}" in refusal(old, unrecorded)


def test_without_digests_an_edit_is_refused_in_a_copy_that_keeps_the_order_of_the_files(old, unrecorded):
    stamp(write_tree(unrecorded, {"hero.fo3d": "mine"}), 4_000_000)
    assert "hero.fo3d" in refusal(old, unrecorded)


def test_without_digests_nothing_is_deleted(old, unrecorded):
    (old / "notes.txt").unlink()
    assert "notes.txt" in refusal(old, unrecorded)


def test_without_digests_a_copy_is_taken_only_if_no_byte_of_it_would_change(old, unrecorded, tmp_path):
    first, second = (shutil.copytree(unrecorded, tmp_path / name) for name in "ab")
    migrate(old, first)
    assert as_if_new(old, first) and "hero.fo3d" in refusal(write_tree(old, EDITED_HERO), second)
