import re
import shutil

import numpy as np
import pytest

import sprue
from sprue.api.check import check
from sprue.demo import write_project
from sprue.demo.pictures import party
from sprue.demo.project import project_files
from sprue.rendering.camera import Camera
from sprue.scene import Timeline
from tests.rendering.scenes import decoded, extent, render
from tests.support import run_sprue, write_tree


@pytest.fixture(scope="module")
def library(demo_root):
    return sprue.open(demo_root)


def shown(instance):
    ranges = (span for batch in instance.batches for span in batch.ranges)
    return {instance.parts[span.part].model.mesh.drawables[span.drawable].name for span in ranges}


def test_the_command_ends_by_naming_its_pictures(tmp_path):
    result = run_sprue("demo", cwd=tmp_path)
    assert result.returncode == 0 and "no faults" in result.stderr and "warning" not in result.stderr
    paths = [tmp_path / line for line in result.stdout.splitlines()]
    assert sorted(paths) == sorted((tmp_path / "demo" / "pictures").iterdir())
    assert {path.suffix for path in paths} == {".png", ".gif", ".webp"}
    for path in paths:
        frames, _ = decoded(path.read_bytes())
        assert (len(frames) > 1) == (path.suffix != ".png")
        assert len(np.unique(frames[0].view(np.uint32))) > 200
    assert sprue.open(tmp_path / "demo" / "baked").instance("hero.fo3d").clip == "Idle"
    assert not check(tmp_path / "demo").diagnostics


def test_a_second_run_keeps_edits_and_restores_what_is_missing(demo_root, tmp_path, caplog):
    root = write_tree(
        shutil.copytree(demo_root, tmp_path / "demo"), {"hero.fo3d": "# mine", "notes.txt": "mine"}
    )
    (root / "cub.fo3d").unlink()
    with caplog.at_level("INFO", "sprue"):
        write_project(root)
    assert (root / "hero.fo3d").read_text() == "# mine" and (root / "notes.txt").exists()
    assert (root / "cub.fo3d").read_bytes() == (demo_root / "cub.fo3d").read_bytes()
    assert len(caplog.records) == 1 and "hero.fo3d" in caplog.text


def test_a_second_run_leaves_out_a_picture_that_the_kept_files_cannot_give(demo_root, tmp_path):
    text = (demo_root / "TEMPLATE_fox.fo3d").read_text("utf-8").replace("Clips art/Dance.bvh", "")
    write_tree(shutil.copytree(demo_root, tmp_path / "demo"), {"TEMPLATE_fox.fo3d": text})
    result = run_sprue("demo", cwd=tmp_path)
    assert result.returncode == 0 and "dance.webp is left out: hero.fo3d has no clip 'Dance'" in result.stderr
    assert "wave.webp" in result.stdout and "dance.webp" not in result.stdout


@pytest.mark.parametrize(("target", "words"), [(".", "such as thesis.txt"), ("thesis.txt", "as a folder")])
def test_someone_else_s_folder_is_left_alone(tmp_path, target, words):
    write_tree(tmp_path, {"thesis.txt": "mine"})
    with pytest.raises(sprue.SprueError, match=words):
        write_project(tmp_path / target)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_the_commands_in_its_comments_work(demo_root, tmp_path):
    root = shutil.copytree(demo_root, tmp_path / "demo")
    texts = (data.decode() for name, data in project_files().items() if name.endswith(".fo3d"))
    (command,) = re.findall(r"^#\s+sprue (.*)", "\n".join(texts), re.MULTILINE)
    assert run_sprue(*command.split(), "--size=32", cwd=root).returncode == 0


def test_every_named_value_changes_the_look(library):
    camera = Camera(64, 64, (32, 60), 30)
    looks = [
        {},
        *({layer: value} for layer, names in library.settings.layers.items() for value in names.values),
    ]
    pictures = {render([library.instance("hero.fo3d", look)], camera).pixels.tobytes() for look in looks}
    assert len(pictures) == len(looks) == 19


def test_an_outfit_hides_what_it_covers(library):
    bare, dressed = (shown(library.instance("hero.fo3d", look)) for look in ({}, {"outfit": "knight"}))
    assert bare - dressed == {"Torso", "Arms", "Legs", "Feet"} and dressed - bare == {"Knight"}


def test_the_left_hand_opens_and_closes_in_step_with_the_wave(library):
    fox = library.instance("hero.fo3d")
    fox.play("Unarmed", "Wave", fade=0)
    batches = fox.batches
    for tick, hand in [
        (0, "L_Palm"),
        (25, "L_Palm"),
        (26, "L_Fist"),
        (32, "L_Palm"),
        (43, "L_Fist"),
        (48, "L_Palm"),
    ]:
        fox.seek(tick / 30)
        assert shown(fox) & {"L_Palm", "L_Fist"} == {hand}, tick
    assert fox.batches == batches


def test_the_closed_hand_is_smaller_in_a_picture(library):
    fox, camera = library.instance("hero.fo3d"), Camera(200, 200, (100, 195), 120)
    fox.play("Unarmed", "Wave", fade=0)
    fox.seek(28 / 30)
    closed = render([fox], camera).pixels
    fox.show_group(0, False)
    fox.show_group(1, True)
    opened = render([fox], camera).pixels
    left, top, right, bottom = extent((closed != opened).any(-1))
    x, y, _ = fox.joint("L_Hand")[:3, 3]
    assert np.abs(np.subtract([left, top, right, bottom], [100 + 120 * x, 195 - 120 * y] * 2)).max() < 25
    assert opened[..., 3].sum() > closed[..., 3].sum()


@pytest.mark.parametrize("clip", ["Idle", "Walk", "Attack", "Wave"])
def test_clips_loop_without_a_jump_and_keep_a_foot_on_the_ground(demo_root, clip):
    fox = sprue.read_asset(demo_root / "art" / "fox.glb")
    duration = fox.clips[clip].duration
    first, last = fox.clips[clip].pose(fox.skeleton, [0, duration])
    np.testing.assert_allclose(first, last, atol=1e-4)
    assert max(abs(fox.bounds(clip, time)[0, 1]) for time in np.linspace(0, duration, 9)) < 0.025


def test_the_party_loops(library):
    timeline = Timeline(party(library))
    for start, end in zip(timeline.at(0).items, timeline.at(2.4).items, strict=True):
        np.testing.assert_allclose(start.positions(0), end.positions(0), atol=1e-3)
