"""`sprue export`."""

import errno
from pathlib import Path

import pytest

import sprue
from sprue.api.export import export
from tests.support import name_in_a_code_page, run_sprue, write_tree
from tests.x_files import STOCK


def instance_of(file, root=None):
    root = root or file.parent
    return sprue.open(root).instance(file.relative_to(root).as_posix())


def test_an_outfit_and_one_animation(demo_root, tmp_path):
    output = tmp_path / "new folder" / "Héro.GLB"
    done = run_sprue(
        "export", demo_root / "hero.fo3d", "--layer", "hat=cap", "--anim", "Unarmed:Walk", "-o", output
    )
    asset = sprue.read_asset(output)
    assert done.returncode == 0 and list(asset.clips) == ["Unarmed:Walk"]
    assert f"{asset.triangle_count:,} triangles" in done.stdout


def test_an_object(demo_root, tmp_path):
    done = run_sprue("export", "--object", "freighter", "--seed", 7, "-o", tmp_path / "a.glb", cwd=demo_root)
    ship = sprue.open(demo_root).spawn("freighter", seed=7).instance
    faces = sum(len(batch.triangles) for part in ship.walk() for batch in part.batches)
    assert sprue.read_asset(tmp_path / "a.glb").triangle_count == faces
    assert "collision meshes are left out" in done.stderr


def test_an_unknown_format_is_a_wrong_call(demo_root, tmp_path):
    done = run_sprue("export", demo_root / "hero.fo3d", "-o", tmp_path / "a.gltf")
    assert done.returncode == 2 and ".glb or .fbx" in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"), [({"anim": "Unarmed:Run"}, "no animation"), ({"clip": "Wlak"}, "Walk")]
)
def test_an_animation_that_the_model_lacks(demo_root, tmp_path, options, message):
    with pytest.raises(sprue.SprueError, match=message):
        export(instance_of(demo_root / "hero.fo3d"), tmp_path / "a.glb", **options)
    assert not list(tmp_path.iterdir())


def test_it_never_overwrites_what_it_reads(tmp_path):
    export(instance_of(write_tree(tmp_path, STOCK) / "body.x"), tmp_path / "body.glb")
    before = (tmp_path / "body.glb").read_bytes()
    with pytest.raises(sprue.SprueError, match="one of the files being exported"):
        export(instance_of(tmp_path / "body.glb"), tmp_path / "body.glb")
    assert (tmp_path / "body.glb").read_bytes() == before


def test_a_damaged_texture_is_left_out_and_said(tmp_path):
    write_tree(tmp_path, STOCK | {"blue.tga": b"x" * 500})
    exported = export(instance_of(tmp_path / "hat.x"), tmp_path / "a.glb")
    assert not sprue.read_asset(tmp_path / "a.glb").images
    assert [(d.code, d.source.file) for d in exported.diagnostics] == [
        ("export-texture-unreadable", "blue.tga")
    ]


def test_a_full_disk_leaves_the_old_file(demo_root, tmp_path, monkeypatch):
    def fill(path, data):
        with path.open("wb") as file:
            file.write(data[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    write_tree(tmp_path, {"a.glb": "old"})
    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(sprue.SprueError, match=r"a\.glb: No space left"):
        export(instance_of(demo_root / "hero.fo3d"), tmp_path / "a.glb")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_files_and_folders_whose_names_are_not_unicode(tmp_path, suffix):
    name = name_in_a_code_page(tmp_path)
    folder = write_tree(tmp_path / name, STOCK | {f"{name}.x": STOCK["hat.x"]})
    export(instance_of(folder / f"{name}.x", root=tmp_path), folder / f"{name}.glb")
    export(instance_of(folder / f"{name}.glb", root=tmp_path), tmp_path / f"again{suffix}")
    asset = sprue.read_asset(tmp_path / f"again{suffix}")
    assert asset.triangle_count == 4 and len(asset.images) == 1 and "????" in asset.skeleton.names
