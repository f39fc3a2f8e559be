"""The disk cache gives a value back only while its dependencies are as they were."""

import os

import pytest

from sprue.core import cache
from sprue.core.cache import Cache, FileDigests
from sprue.core.digests import digest
from sprue.core.tree import FolderTree
from tests.support import write_tree


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "content"


def values(name="t", **states):
    return {key: entry.value for key, entry in Cache([name], int, states.get).current().items()}


def save_three(**states):
    table = Cache(["t"], int, states.get)
    for key, value, dependencies in ("none", 0, []), ("one", 1, ["a"]), ("both", 2, ["a", "b"]):
        table.put(key, value, dependencies)
    table.save()


def test_an_entry_holds_until_one_of_its_own_dependencies_changes():
    save_three(a="1", b="1")
    assert values(a="1", b="1") == {"none": 0, "one": 1, "both": 2}
    assert values(a="1", b="2") == {"none": 0, "one": 1}
    assert values(a="2", b="1") == {"none": 0}
    assert values("another table", a="1", b="1") == {}


def test_nothing_relies_on_a_state_that_cannot_be_told():
    save_three(a="1", b="")
    assert values(a="1", b="") == {"none": 0, "one": 1}


def test_a_change_of_any_byte_empties_the_table(folder):
    save_three(a="1", b="1")
    (file,) = folder.iterdir()
    data = file.read_bytes()
    for at in range(len(data)):
        file.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        assert values(a="1", b="1") == {}


def test_a_table_that_lies_in_anothers_file_is_not_read(folder):
    save_three(a="1", b="1")
    (first,) = folder.iterdir()
    other = Cache(["other"], int, str)
    other.put("none", 7, [])
    other.save()
    (second,) = {*folder.iterdir()} - {first}
    first.write_bytes(second.read_bytes())
    assert values(a="1", b="1") == {} and values("other") == {"none": 7}


def test_a_full_table_drops_its_oldest_entry(monkeypatch):
    monkeypatch.setattr(cache, "_MOST_ENTRIES", 2)
    save_three(a="1", b="1")
    assert values(a="1", b="1") == {"one": 1, "both": 2}


def test_an_unchanged_file_is_not_opened_again_but_a_disguised_change_is_seen(tmp_path, monkeypatch):
    file = write_tree(tmp_path / "tree", {"a": "one"}) / "a"
    os.utime(file, (1e9, 1e9))
    now = cache.time.time()
    monkeypatch.setattr(cache.time, "time", lambda: now + 60)
    first = FileDigests(FolderTree(file.parent))
    assert first.of("a") == digest(b"one")
    first.save()
    with monkeypatch.context() as patch:
        patch.setattr(FolderTree, "_read", pytest.fail)
        assert FileDigests(FolderTree(file.parent)).of("a") == digest(b"one")
    write_tree(file.parent, {"b": "two"}).joinpath("b").replace(file)
    os.utime(file, (1e9, 1e9))
    assert FileDigests(FolderTree(file.parent)).of("a") == digest(b"two")
