import threading

import pytest

from sprue import SprueError
from sprue.core.output_folder import OutputFolder, output_folder, safe_name
from tests.support import write_tree


def test_a_folder_is_taken_again_by_the_same_command_only(tmp_path):
    with output_folder(tmp_path / "out", "sprites") as folder:
        folder.write("deep/a.png", b"1")
    write_tree(tmp_path / "out", {"deep/a.png.import": "", ".git/config": "", "Thumbs.db": ""})
    with output_folder(tmp_path / "out", "sprites") as folder:
        assert folder.names == {"deep/a.png"}
    with (
        pytest.raises(SprueError, match=r"did not write: deep/a\.png"),
        output_folder(folder.root, "migrate"),
    ):
        pass


def test_someone_elses_files_are_refused_and_left_alone(tmp_path):
    write_tree(tmp_path, {"notes.txt": "mine"})
    with pytest.raises(SprueError, match=r"notes\.txt.*empty folder"), output_folder(tmp_path, "sprites"):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_killed_runs_files_are_known_and_its_half_written_one_is_removed(tmp_path):
    OutputFolder(tmp_path, "sprites").write("a.png", b"1")
    write_tree(tmp_path, {".12ab.sprue-partial": "half"})
    assert OutputFolder(tmp_path, "sprites").names == {"a.png"}
    assert not (tmp_path / ".12ab.sprue-partial").exists()


@pytest.mark.parametrize("name", ["../a", "/etc/a", "a/../../b", "", "a\0"])
def test_no_name_leads_outside_and_a_run_that_wrote_nothing_leaves_nothing(tmp_path, name):
    with pytest.raises(SprueError, match="outside"), output_folder(tmp_path / "out", "sprites") as folder:
        folder.write(name, b"")
    assert not list(tmp_path.iterdir())


def test_a_second_run_waits_for_the_first(tmp_path):
    seen = []

    def second():
        with output_folder(tmp_path, "sprites") as folder:
            seen.append(folder.names)

    thread = threading.Thread(target=second)
    with output_folder(tmp_path, "sprites") as first:
        thread.start()
        thread.join(0.2)
        first.write("a.png", b"")
    thread.join()
    assert seen == [{"a.png"}]


@pytest.mark.parametrize(
    ("name", "safe"),
    [("../../x", "_x"), ("A|B: c#?", "A_B_c_"), ("", "_"), ("NUL", "NUL_"), ("Ж" * 40, "Ж" * 28)],
)
def test_safe_names(name, safe):
    assert safe_name(name) == safe


def test_replacing_a_file_that_was_edited_gives_a_warning(tmp_path, caplog):
    for edits in ({}, {}, {"b.png": "touched up"}):
        write_tree(tmp_path, edits)
        with output_folder(tmp_path, "sprites") as folder:
            folder.write("a.png", b"1")
            folder.write("b.png", b"2")
    assert caplog.messages == [f"replacing {tmp_path / 'b.png'}, which has been edited or damaged"]
