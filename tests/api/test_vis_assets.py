"""Whole NNL asset containers, through the commands and as sidecars."""

import json
import os
import shutil

import pytest

import sprue
from fuzz.nnl_files import MODEL, SHORT, asset, skeletal
from sprue.api.inspect.files import inspect_file
from sprue.api.vis import encode_file
from tests.support import run_sprue, write_tree
from tests.workbench.client import Client

ENTRIES = {0: MODEL, 1: b"", 2: skeletal(10), 9: SHORT, 10: b"more"}
HERO = asset(ENTRIES)
TRACKS = [{"1": [[0, False]]}, {"1": [[0, True]]}]
TRACKS_BYTES = bytes.fromhex("0000 0200 0200 0000 18000000 0100 0000 1c000000 0100 0000 0000 0100 0000 0300")


@pytest.fixture
def folder(tmp_path):
    return write_tree(tmp_path, {"hero.bin": HERO, "new.json": json.dumps(TRACKS)})


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_decoding_and_encoding_give_the_same_container(folder):
    assert run_sprue("vis", "decode", "hero.bin", "-o", "a.json", cwd=folder).returncode == 0
    before = contents(folder)
    result = run_sprue("vis", "encode", "a.json", "--into", "hero.bin", "-o", "b.bin", cwd=folder)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert contents(folder) == before | {"b.bin": HERO}


def test_the_container_changes_in_place_unless_a_copy_is_named(folder):
    before, expected = contents(folder), asset(ENTRIES | {9: TRACKS_BYTES})
    run_sprue("vis", "encode", "new.json", "--into", "hero.bin", "-o", "b.bin", cwd=folder)
    assert contents(folder) == before | {"b.bin": expected}
    result = run_sprue("vis", "encode", "new.json", "--into", "hero.bin", cwd=folder)
    assert contents(folder) == before | {"b.bin": expected, "hero.bin": expected}
    assert (result.returncode, result.stdout) == (0, "")
    assert "warning: hero.bin: entry 2 has 1 skeletal animation for 2 visibility animations" in result.stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions, and links need a privilege")
def test_an_update_in_place_keeps_permissions_and_links(folder):
    (folder / "link.bin").symlink_to("hero.bin")
    (folder / "hero.bin").chmod(0o640)
    run_sprue("vis", "encode", "new.json", "--into", "link.bin", cwd=folder)
    assert (folder / "hero.bin").read_bytes() == asset(ENTRIES | {9: TRACKS_BYTES})
    assert (folder / "link.bin").is_symlink() and (folder / "hero.bin").stat().st_mode & 0o777 == 0o640


def test_a_read_only_container_is_left_alone(folder):
    (folder / "hero.bin").chmod(0o444)
    result = run_sprue("vis", "encode", "new.json", "--into", "hero.bin", cwd=folder)
    assert result.returncode == 1 and "hero.bin is read-only" in result.stderr
    assert (folder / "hero.bin").read_bytes() == HERO


@pytest.mark.parametrize("command", ["encode new.json", "decode hero.bin"])
def test_a_container_is_not_overwritten_by_less(folder, command):
    result = run_sprue("vis", *command.split(), "-o", "hero.bin", cwd=folder)
    assert result.returncode == 2 and "would lose its other entries" in result.stderr
    assert (folder / "hero.bin").read_bytes() == HERO


def test_a_damaged_container_is_not_overwritten_either(folder):
    write_tree(folder, {"cut.bin": HERO[:-40]})
    result = run_sprue("vis", "encode", "new.json", "-o", "cut.bin", cwd=folder)
    assert result.returncode == 2 and (folder / "cut.bin").read_bytes() == HERO[:-40]


def test_the_source_may_be_a_container_or_a_visibility_file(folder):
    write_tree(folder, {"new.nnl": TRACKS_BYTES})
    assert encode_file(folder / "hero.bin") == SHORT
    assert encode_file(folder / "new.nnl", into=folder / "hero.bin") == asset(ENTRIES | {9: TRACKS_BYTES})


@pytest.mark.parametrize(
    "command",
    [
        "inspect hero.bin",
        "vis decode hero.bin -o out",
        "vis encode hero.bin -o out",
        "vis encode new.json --into hero.bin",
        "vis encode new.json --into hero.bin -o out",
    ],
)
def test_a_damaged_container_is_refused_and_nothing_is_written(folder, command):
    before = contents(write_tree(folder, {"hero.bin": HERO[:200]}))
    result = run_sprue(*command.split(), cwd=folder)
    assert (result.returncode, result.stdout, contents(folder)) == (1, "", before)
    assert "hero.bin is damaged: entry 9, listed at byte 76, runs from byte 192 to 216" in result.stderr


def test_inspect_lists_the_entries_and_then_the_animations(folder):
    entries, animations, warnings = inspect_file(folder / "hero.bin").tables
    assert entries.rows == [
        ("0", "96", "21", "model"),
        ("1", "128", "0", "textures"),
        ("2", "128", "62", "skeletal animations"),
        ("9", "192", "24", "visibility animations"),
        ("10", "224", "4", "unknown"),
    ]
    assert animations.rows == [("0", "1", "0 to 4"), ("0", "2", "5 on")] and warnings.rows == []


def test_inspect_lists_a_container_that_has_no_visibility_animations(tmp_path):
    summary = inspect_file(write_tree(tmp_path, {"prop": asset({0: MODEL})}) / "prop")
    assert summary.facts["holds"] == "no visibility animations: it has no entry 9"
    assert [table.rows for table in summary.tables] == [[("0", "16", "21", "model")]]


class TestAsSidecar:
    """The sample kit, with its visibility file put into a container that has no extension."""

    @pytest.fixture
    def kit(self, demo_root, tmp_path):
        kit = shutil.copytree(demo_root, tmp_path / "kit")
        config, bare = (kit / "sprue.toml").read_text("utf-8"), kit / "art/fox.nnl"
        files = {
            "sprue.toml": config.replace("fox.nnl", "fox"),
            "art/fox": asset({0: MODEL, 9: bare.read_bytes()}),
        }
        bare.unlink()
        return write_tree(kit, files)

    @staticmethod
    def sidecar(root):
        return sprue.open(root).instance("hero.fo3d").model.definition.sidecar

    def test_it_plays_as_the_bare_file_does(self, kit, demo_root, tmp_path):
        assert sprue.check(kit).diagnostics == sprue.check(demo_root).diagnostics
        whole, bare = (
            sprue.export(sprue.open(root).instance("hero.fo3d"), tmp_path / "a.glb", clip="Wave")
            for root in (kit, demo_root)
        )
        assert whole.data == bare.data and b"KHR_node_visibility" in whole.data

    def test_a_rebake_sees_new_animations_and_damage(self, kit, demo_root, tmp_path):
        sprue.bake(kit, tmp_path / "out", workers=1)
        assert self.sidecar(tmp_path / "out") == self.sidecar(demo_root)
        write_tree(kit, {"art/fox": HERO})
        sprue.bake(kit, tmp_path / "out", workers=1)
        expected = ({1: ((0, True), (5, False)), 2: ((0, False), (5, True))},)
        assert self.sidecar(tmp_path / "out").animations == expected
        write_tree(kit, {"art/fox": HERO[:200]})
        with pytest.raises(sprue.SprueError, match=r"art/fox is damaged: entry 9, listed at byte 76"):
            sprue.bake(kit, tmp_path / "out", workers=1)
        assert self.sidecar(tmp_path / "out").animations == expected

    def test_check_says_that_it_has_no_animations(self, kit):
        write_tree(kit, {"art/fox": asset({0: MODEL})})
        faults = [fault for fault in sprue.check(kit).diagnostics if fault.severity == "error"]
        assert {(fault.code, fault.file) for fault in faults} == {("sidecar-faulty", "art/fox")}
        assert "art/fox has no visibility animations: it has no entry 9" in faults[0].message

    def test_the_workbench_reloads_it(self, kit):
        client = Client(kit).go("model=hero.fo3d")
        assert "sidecar" not in json.dumps(client["problems"])
        client.save_file("art/fox", HERO[:200])
        assert "entry 9, listed at byte 76" in json.dumps(client["problems"])
