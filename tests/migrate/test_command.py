"""`sprue migrate`, and where it may write."""

import errno
import os
from pathlib import Path

import pytest

import sprue
from sprue.migrate import REPORT_FILE, migrate
from tests.migrate.kit import Migration
from tests.support import run_sprue, write_tree
from tests.x_files import STOCK, frame, mesh, x_file

HERO = {"hero.fo3d": "Model body.x\nLayer 1 Value 1 Attach hat.x Link Arm\nValue 2 Attach gone.x"}


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def old(tmp_path):
    return write_tree(tmp_path / "old game", STOCK | HERO)


def test_it_reads_the_old_tree_only_and_gives_the_same_bytes_each_time(old, tmp_path):
    before = contents(old)
    done = run_sprue("migrate", old, "-o", tmp_path / "a")
    assert done.returncode == 0 and "1 model, 2 mesh files: 0 errors, 1 loss" in done.stdout
    assert "--enums" in done.stderr
    migrate(old, tmp_path / "b")
    assert contents(old) == before and contents(tmp_path / "a") == contents(tmp_path / "b")


def test_errors_that_it_cannot_mend_are_reported_and_fail_the_command(old, tmp_path):
    write_tree(old, {"crowded.x": x_file(frame("Top", mesh(), *(frame(f"N{n}") for n in range(1100))))})
    write_tree(old, {"crowded.fo3d": "Model crowded.x"})
    done = run_sprue("migrate", old, "-o", tmp_path / "new")
    assert done.returncode == 1 and "hierarchy-too-large" in done.stderr
    assert "hierarchy-too-large" in (tmp_path / "new" / REPORT_FILE).read_text(encoding="utf-8")


def test_dot_files_stay_behind_and_count_as_missing(old, tmp_path):
    write_tree(old, {".git/hat.x": STOCK["hat.x"], "hidden.fo3d": "Model .git/hat.x"})
    result = migrate(old, tmp_path / "new")
    assert not result.errors and "hidden.fo3d: omitted" in result.report.text()
    assert not (tmp_path / "new/.git").exists()


def test_a_second_run_replaces_the_first(old, tmp_path):
    migrate(old, tmp_path / "new")
    (old / "hat.x").rename(old / "cap.x")
    migrate(old, tmp_path / "new")
    assert sorted(path.name for path in (tmp_path / "new").glob("*.fbx")) == ["body.fbx", "cap.fbx"]


@pytest.mark.parametrize("output", [".", "inside", "..", "../old game/./deep/er"])
def test_the_trees_must_not_overlap(old, output):
    before = sorted(old.parent.rglob("*"))
    with pytest.raises(sprue.SprueError, match="overlap"):
        migrate(old, old / output)
    assert sorted(old.parent.rglob("*")) == before


def test_someone_elses_folder_is_refused(old, tmp_path):
    theirs = write_tree(tmp_path / "theirs", {"hero.fo3d": "mine"})
    with pytest.raises(sprue.SprueError, match=r"did not write: hero\.fo3d"):
        migrate(old, theirs)
    assert contents(theirs) == {Path("hero.fo3d"): b"mine"}


@pytest.mark.parametrize(("files", "message"), [({}, "is not a folder"), ({"a.txt": ""}, "no descriptions")])
def test_nothing_to_migrate(tmp_path, files, message):
    with pytest.raises(sprue.SprueError, match=message):
        migrate(write_tree(tmp_path / "old", files), tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_full_disk_leaves_whole_files_and_no_report(old, tmp_path, monkeypatch):
    migrate(old, tmp_path / "new")
    whole, write = contents(tmp_path / "new"), Path.write_bytes

    def fill(path, data):
        if b"Kaydara" in data and path.is_relative_to(tmp_path):
            write(path, data[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(sprue.SprueError, match=r"\.fbx: No space left"):
        migrate(old, tmp_path / "new")
    left = {path: data for path, data in contents(tmp_path / "new").items() if path.name != ".sprue-migrate"}
    assert Path(REPORT_FILE) not in left and left.items() <= whole.items()


def test_a_project_keeps_its_settings_and_its_lua_finds_its_meshes(tmp_path):
    files = {
        "sprue.toml": "# ours\r\ndialect = 'legacy' # old\r\n[layers]\r\nhat = { index = 1 }\r\n",
        "lua/hat.lua": 'Model "hat" { mesh = "../hat.x", data = { note = "hat.x" } }',
    }
    done = Migration(tmp_path, HERO | files)
    assert done.text("sprue.toml") == files["sprue.toml"].replace("'legacy'", '"fonline"')
    assert done.text("lua/hat.lua") == files["lua/hat.lua"].replace("../hat.x", "../hat.fbx")


def test_a_link_that_leaves_the_tree_is_reported_as_a_loss(old, tmp_path):
    elsewhere = write_tree(tmp_path / "elsewhere", {"notes.txt": "kept on another disk"})
    try:
        (old / "shared").symlink_to(elsewhere, target_is_directory=True)
    except OSError:
        pytest.skip("this account cannot make symbolic links")
    report = migrate(old, tmp_path / "new").report.text()
    assert "shared: omitted: it is a symbolic link" in report and not (tmp_path / "new/shared").exists()


def test_a_folder_that_cannot_be_listed_is_reported_as_a_loss(old, tmp_path, monkeypatch):
    def guarded(usual):
        def listing(folder):
            if Path(folder).name == "private":
                raise OSError(errno.EACCES, "Permission denied")
            return usual(folder)

        return listing

    write_tree(old, {"private/notes.txt": "someone else's"})
    monkeypatch.setattr(os, "scandir", guarded(os.scandir))
    monkeypatch.setattr(Path, "iterdir", guarded(Path.iterdir))
    report = migrate(old, tmp_path / "new").report.text()
    assert "private: omitted: it cannot be listed: Permission denied" in report


def test_a_garments_second_node_of_a_name_that_its_wearer_has_is_reported_as_a_loss(old, tmp_path):
    files = {
        "glove.x": x_file(frame("Hip", frame("Arm"), frame("Arm", mesh(), at=(1, 0, 0)))),
        "hero.fo3d": "Model body.x\nLayer 1 Value 1 Attach glove.x\nValue 2 Attach glove.x Link Hip",
    }
    (loss,) = migrate(write_tree(old, files), tmp_path / "new").report.entries["loss"]
    assert (loss.file, loss.line) == ("hero.fo3d", 2) and "2 nodes called 'Arm' in glove.x" in loss.message


def test_it_says_when_the_new_tree_still_needs_the_enums_that_it_was_given(old, tmp_path):
    write_tree(old, {"sprue.toml": "enums.CritterStateAnim.Club = 5"})
    write_tree(tmp_path, {"enums.json": '{"CritterStateAnim": {"Knife": 4}}'})
    assert "--enums" not in migrate(old, tmp_path / "new").report.text()
    assert (
        "the same enums file" in migrate(old, tmp_path / "new", enums=tmp_path / "enums.json").report.text()
    )
