import os

import pytest

from sprue import SprueError
from sprue.core.tree import FolderTree, MemoryTree
from sprue.formats import parse_assets
from sprue.pack import cache, digests
from sprue.pack.cache import MeshCache
from sprue.pack.digests import FileDigests, digest
from tests.pack.samples import assert_same
from tests.support import write_tree

MESH = "mtllib skin.mtl\no Leaf\nusemtl Skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "content"


def read(files, path="a.obj", **options):
    """What a new run finds, and whether it had to parse."""
    tree, parsed = MemoryTree({name: text.encode() for name, text in files.items()}), []

    def parse(paths, tree):
        parsed.extend(paths)
        return parse_assets(paths, tree)

    return MeshCache(tree, parse, **options)([path], tree)[path], bool(parsed)


def test_a_mesh_is_parsed_once_until_it_changes(folder):
    first, again = read({"a.obj": MESH}), read({"a.obj": MESH, "other.fo3d": ""})
    assert (first[1], again[1]) == (True, False)
    assert_same(again[0], first[0])
    assert read({"a.obj": MESH.replace("v 1", "v 7")})[0].bounds()[1, 0] == 7


def test_a_side_file_that_comes_changes_or_goes_is_noticed(folder):
    def texture(**sides):
        asset, parsed = read({"a.obj": MESH, **{f"{name}.mtl": text for name, text in sides.items()}})
        return asset.drawables[0].materials[0].texture, parsed

    assert texture() == (None, True)
    assert texture(SKIN="newmtl Skin\nmap_Kd red.png") == ("red.png", True)
    assert texture(SKIN="newmtl Skin\nmap_Kd tan.png") == ("tan.png", True)
    assert texture(SKIN="newmtl Skin\nmap_Kd red.png") == ("red.png", False)
    assert texture() == (None, False)


def test_other_readers_code_parses_again(folder, monkeypatch):
    read({"a.obj": MESH})
    monkeypatch.setattr(cache, "code_digest", lambda: "a later release")
    assert read({"a.obj": MESH})[1]


@pytest.mark.parametrize("extension", [".pack", ".sides"])
@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-9] + b"?" + data[-8:]])
def test_a_damaged_entry_is_replaced(folder, extension, spoil):
    read({"a.obj": MESH})
    (entry,) = folder.glob(f"*{extension}")
    entry.write_bytes(spoil(entry.read_bytes()))
    asset, parsed = read({"a.obj": MESH})
    assert parsed and asset.triangle_count == 1 and not read({"a.obj": MESH})[1]


def test_a_cache_that_cannot_be_written_is_only_slow(folder):
    folder.parent.write_text("a file where the folder should be")
    assert [read({"a.obj": MESH})[0].triangle_count for _ in range(2)] == [1, 1]


def test_faults_are_returned(folder):
    assert isinstance(read({"a.obj": ""})[0], SprueError) and isinstance(read({})[0], SprueError)


def test_the_folder_stays_within_its_size_and_keeps_what_is_in_use(folder):
    for number in range(30):
        read({"a.obj": f"{MESH}# {number}"}, most_bytes=12_000)
        assert read({"a.obj": MESH}, most_bytes=12_000)[1] == (number == 0)
        assert sum(entry.stat().st_size for entry in folder.iterdir()) <= 12_000
        for entry in folder.iterdir():
            os.utime(entry, (entry.stat().st_mtime - 10,) * 2)


def test_an_unchanged_file_is_not_opened_again_but_a_disguised_change_is_seen(folder, tmp_path, monkeypatch):
    file = write_tree(tmp_path / "tree", {"a": "one"}) / "a"
    os.utime(file, (1e9, 1e9))
    now = digests.time.time()
    monkeypatch.setattr(digests.time, "time", lambda: now + 60)
    first = FileDigests(FolderTree(file.parent))
    assert first.of("a") == digest(b"one")
    first.save()
    with monkeypatch.context() as patch:
        patch.setattr(FolderTree, "_read", pytest.fail)
        assert FileDigests(FolderTree(file.parent)).of("a") == digest(b"one")
    write_tree(file.parent, {"b": "two"}).joinpath("b").replace(file)
    os.utime(file, (1e9, 1e9))
    assert FileDigests(FolderTree(file.parent)).of("a") == digest(b"two")
