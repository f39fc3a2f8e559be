"""Files that Blender exported with its default settings, through the commands that write something."""

import shutil

import pytest

import sprue
from tests.runtime.kit import close
from tests.support import REPOSITORY, run_sprue


@pytest.fixture
def case(tmp_path):
    return lambda name: shutil.copytree(REPOSITORY / "tests" / "cases" / name, tmp_path / name)


@pytest.mark.parametrize(
    ("name", "box"),
    [
        ("convert-garment-100x", [(-0.25, 0, -0.15), (0.25, 1.8, 0.15)]),
        ("clip-from-other-format", [(-0.2, 0, -0.1), (0.2, 1.8, 0.1)]),
        ("weapon-on-scaled-rig", [(-0.2, 0, -0.1), (0.2, 2.5, 0.1)]),
    ],
)
def test_with_convert_the_export_has_the_size_that_it_had_in_blender(case, name, box):
    folder = case(name)
    layers = ["--layer", "1=1"] * ("clip" not in name)
    done = run_sprue("export", "hero.fo3d", *layers, "-o", "out.glb", cwd=folder)
    assert done.returncode == 0 and "units" not in done.stderr
    close(sprue.read_asset(folder / "out.glb").bounds(), box, 1e-3)


@pytest.mark.parametrize(
    "command",
    [("export", "-o", "out.glb"), ("render", "--size", 16, "-o", "out.png"), ("sprites", "--dry-run")],
)
def test_without_convert_a_command_names_the_cause_in_what_is_worn(case, command):
    folder = case("weapon-on-scaled-rig")
    (folder / "sprue.toml").unlink()
    scale = ["--scale", 0.01] * (command[0] == "sprites")
    worn, bare = (
        run_sprue(*command, *scale, "hero.fo3d", *more, cwd=folder) for more in (["--layer=1=1"], [])
    )
    assert worn.returncode == 0 and "inherits a scale of 100 from 'Armature'" in worn.stderr
    assert bare.returncode == 0 and "attachment-units" not in bare.stderr


def test_sprites_warn_of_a_late_clip_and_trimming_gives_both_formats_the_same_frames(case):
    folder = case("clip-starts-late")
    assert (
        "holds its first pose for 4.21 s" in run_sprue("sprites", "late.glb", "--dry-run", cwd=folder).stderr
    )
    (folder / "sprue.toml").write_text("[convert]\nmetres = true\ntrim_clips = true\n")
    library = sprue.open(folder)
    for path in ("late.glb", "late.fbx"):
        assert sprue.sprites(library.instance(path), None, directions=1, dry_run=True).plan.frames == 12


def test_an_export_reports_the_weight_that_it_drops_and_keeps_it_if_the_limit_is_raised(case):
    folder = case("weights-past-four")
    report = sprue.export(sprue.open(folder).instance("card.gltf"), folder / "four.glb")
    assert ["48%" in loss.message for loss in report.diagnostics] == [True]
    (folder / "sprue.toml").write_text("limits.bones_per_vertex = 8")
    assert not sprue.export(sprue.open(folder).instance("card.gltf"), folder / "eight.glb").diagnostics
    assert sprue.read_asset(folder / "eight.glb").bounds("Up", 1)[0, 1] == pytest.approx(0.48)
