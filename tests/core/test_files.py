"""Reading within the limit, and writing all or nothing."""

import errno
import time
from pathlib import Path

import pytest

from sprue import SprueError
from sprue.core import limits
from sprue.core.files import read_file, write_files


def test_a_file_past_the_limit_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge.x").open("wb") as file:
        file.truncate(limits.FILE_BYTES.most + 1)
    with pytest.raises(SprueError, match=r"huge\.x.*past the limit"):
        read_file(tmp_path / "huge.x")


def test_if_one_file_cannot_be_written_none_is_replaced(tmp_path):
    (tmp_path / "old.png").write_bytes(b"old")
    with pytest.raises(SprueError, match=r"cannot write .*new\.json"):
        write_files({tmp_path / "old.png": b"new", tmp_path / "old.png" / "new.json": b"new"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old.png": b"old"}


def hold_files(monkeypatch, seconds):
    """Refuse every rename as Windows does, until so many seconds have been slept. Returns the pauses."""
    pauses, replace = [], Path.replace

    def held(partial, path):
        if sum(pauses) < seconds:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(partial, path)

    monkeypatch.setattr(time, "sleep", pauses.append)
    monkeypatch.setattr(Path, "replace", held)
    return pauses


@pytest.mark.parametrize("seconds", [0, 0.001, 4])
def test_a_rename_waits_while_another_program_holds_the_file(tmp_path, monkeypatch, seconds):
    pauses = hold_files(monkeypatch, seconds)
    write_files({tmp_path / "a.glb": b"new"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.glb": b"new"}
    assert seconds <= sum(pauses) < seconds + 0.3


def test_a_file_that_stays_held_is_named_and_left_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "a.glb").write_bytes(b"old")
    hold_files(monkeypatch, 10)
    with pytest.raises(SprueError, match=r"a\.glb: Access is denied \(close any program"):
        write_files({tmp_path / "a.glb": b"new"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a.glb": b"old"}
