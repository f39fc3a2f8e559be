"""Reading within the limit, and writing all or nothing."""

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
