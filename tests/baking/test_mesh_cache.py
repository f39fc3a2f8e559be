"""A mesh file is parsed once, whatever happens to the cache."""

import os

import pytest

from sprue import SprueError
from sprue.baking import Baker
from sprue.baking.mesh_store import MeshCache
from sprue.core import cache
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from sprue.formats import parse_assets
from tests.pack.samples import assert_same

MESH = "mtllib skin.mtl\no Leaf\nusemtl Skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "content"


def read(files, path="a.obj"):
    """What a new run finds, and whether it had to parse."""
    tree, parsed = MemoryTree({name: text.encode() for name, text in files.items()}), []

    def parse(paths, tree):
        parsed.extend(paths)
        return parse_assets(paths, tree)

    entry = Baker(tree, Settings(), parse, MeshCache(tree))._context.meshes.get(path)
    return getattr(entry, "read", None) or entry.error, bool(parsed)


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
    assert texture(SKIN="newmtl Skin\nmap_Kd red.png") == ("red.png", True)
    assert texture(SKIN="newmtl Skin\nmap_Kd red.png") == ("red.png", False)
    assert [texture(), texture()] == [(None, True), (None, False)]


def test_other_readers_code_parses_again(folder, monkeypatch):
    read({"a.obj": MESH})
    monkeypatch.setattr(cache, "code_digest", lambda: "a later release")
    assert read({"a.obj": MESH})[1]


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-9] + b"?" + data[-8:]])
def test_a_damaged_entry_is_replaced(folder, spoil):
    read({"a.obj": MESH})
    (entry,) = folder.iterdir()
    entry.write_bytes(spoil(entry.read_bytes()))
    asset, parsed = read({"a.obj": MESH})
    assert parsed and asset.triangle_count == 1 and not read({"a.obj": MESH})[1]


def test_a_cache_that_cannot_be_written_is_only_slow(folder):
    folder.parent.write_text("a file where the folder should be")
    assert [read({"a.obj": MESH})[0].triangle_count for _ in range(2)] == [1, 1]


def test_faults_are_returned(folder):
    assert isinstance(read({"a.obj": ""})[0], SprueError) and isinstance(read({})[0], SprueError)


def test_the_folder_stays_within_its_size_and_keeps_what_is_in_use(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 12_000)
    for number in range(30):
        read({"a.obj": f"{MESH}# {number}"})
        assert read({"a.obj": MESH})[1] == (number == 0)
        assert sum(entry.stat().st_size for entry in folder.iterdir()) <= 12_000
        for entry in folder.iterdir():
            os.utime(entry, (entry.stat().st_mtime - 10,) * 2)
