"""A later write removes what a killed writer left, and nothing of a writer that is alive."""

import errno
import os
import subprocess
import sys

import filelock
import pytest

from sprue.core.files import write_file
from sprue.core.output_folder import OutputFolder
from sprue.core.partials import clear_partials, partial_file
from tests.support import run_sprue, write_tree

STALLED = """
import pathlib, sys
from sprue.core.files import write_file

def stall(partial, path, replace=pathlib.Path.replace):
    print("stalled", flush=True)
    input()
    replace(partial, path)

pathlib.Path.replace = stall
write_file(pathlib.Path(sys.argv[1]), b"theirs")
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def writer(tmp_path):
    """Another process, which has written `theirs.glb` but not yet renamed it."""
    command = [sys.executable, "-c", STALLED, tmp_path / "theirs.glb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "stalled\n"
        yield process


def test_an_export_removes_what_a_killed_writer_left(writer, tmp_path, demo_root):
    writer.kill()
    writer.wait()
    assert names(tmp_path)
    assert run_sprue("export", demo_root / "hero.fo3d", "-o", tmp_path / "a.glb").returncode == 0
    assert names(tmp_path) == ["a.glb"]


def test_a_writer_that_is_alive_keeps_its_file_however_old(writer, tmp_path):
    for path in tmp_path.iterdir():
        os.utime(path, (1e9, 1e9))
    write_file(tmp_path / "ours.glb", b"ours")
    OutputFolder(tmp_path, "sprites")
    writer.communicate("\n")
    assert writer.returncode == 0 and names(tmp_path) == ["ours.glb", "theirs.glb"]


def test_a_writer_in_this_process_keeps_its_file(tmp_path):
    with partial_file(tmp_path) as partial:
        partial.write_bytes(b"half")
        write_file(tmp_path / "a", b"")
        assert partial.read_bytes() == b"half"
    assert names(tmp_path) == ["a"]


def test_a_writer_whose_lock_is_cleared_before_it_holds_it_takes_another(tmp_path, monkeypatch):
    def late(*arguments, **options):
        monkeypatch.undo()
        clear_partials(tmp_path)
        return filelock.lock_descriptor(*arguments, **options)

    monkeypatch.setattr(filelock, "lock_descriptor", late)
    with partial_file(tmp_path) as partial:
        partial.write_bytes(b"half")
        clear_partials(tmp_path)
        assert partial.exists()


@pytest.mark.parametrize("left", [".0123456789ab.sprue-partial", ".0123456789ab.data.sprue-partial"])
@pytest.mark.parametrize("files", [0, 350])
def test_a_program_that_keeps_running_removes_them_too(tmp_path, left, files):
    write_tree(tmp_path, dict.fromkeys(map(str, range(files)), ""))
    write_file(tmp_path / "a", b"")
    write_tree(tmp_path, {left: "half"})
    for _ in range(1 + files // 30):
        write_file(tmp_path / "a", b"")
    assert len(names(tmp_path)) == files + 1


def test_on_a_disk_without_locks_files_are_written_and_none_is_taken(tmp_path, monkeypatch):
    def unsupported(*arguments, **options):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock, "lock_descriptor", unsupported)
    with partial_file(tmp_path) as partial:
        partial.write_bytes(b"half")
        write_file(tmp_path / "a", b"")
        assert partial.exists()
    assert names(tmp_path) == ["a"]
