"""Workers, resuming, and bad input."""

import errno
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

import sprue
from sprue.api.bake import bake
from sprue.api.sprites import drawing, sprites
from sprue.core import workers
from sprue.core.errors import LimitError, SprueError, UsageError
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from tests.pack.kit import contents, write_kit
from tests.pack.samples import solid_cube
from tests.sprites.sheets import draw, measure
from tests.support import run_sprue, write_tree

THREE = {"layers": {1: [0, 1, 2]}, "directions": 2, "fps": 2}

KILLED_AFTER_ONE = """
import os, sys
from pathlib import Path
from tests.sprites.sheets import draw

die = lambda done, total: done and os._exit(9)
draw(Path(sys.argv[1]), sys.argv[2], layers={1: [0, 1, 2]}, directions=2, fps=2, progress=die)
"""


def test_a_worker_draws_the_same_bytes_with_no_tree_to_read(tmp_path, monkeypatch):
    """The kit has cuts, a sidecar, texture overrides, a nested description and an Object."""
    source = write_kit(tmp_path / "source")
    library, run, sent = sprue.open(source), workers.run, []

    def recording(job, setup, here, tasks, *others):
        sent.append((setup, list(tasks)))
        return run(job, setup, here, sent[-1][1], *others)

    monkeypatch.setattr(workers, "run", recording)
    for subject in (library.instance("flag.fo3d"), library.spawn("mast")):
        sprites(
            subject, tmp_path / "out", layers={1: "all", 3: 1}, directions=2, fps=2, split=True, workers=1
        )
    shutil.rmtree(source)
    remote = {}
    for setup, tasks in sent:
        work = drawing.start(setup)
        for task in reversed(tasks):
            remote |= msgspec.msgpack.decode(work(task))["files"]
    assert remote == {
        n: data for n, data in contents(tmp_path / "out").items() if n.endswith(("png", "json"))
    }


def test_a_baked_tree_gives_the_same_sheets(tmp_path):
    source = write_kit(tmp_path / "source")
    for root in (source, bake(source, tmp_path / "baked", workers=1).folder):
        draw(
            root / "flag.fo3d", tmp_path / f"from {root.name}", layers={"tool": "blade"}, directions=2, fps=2
        )
    assert contents(tmp_path / "from source") == contents(tmp_path / "from baked")


def test_a_killed_job_resumes(cube, tmp_path):
    draw(cube, tmp_path / "whole", **THREE)
    command = [sys.executable, "-c", KILLED_AFTER_ONE, cube, tmp_path / "out"]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], check=False).returncode == 9
    first = tmp_path / "out/cube.Unarmed_Walk.png"
    stamp = first.stat().st_mtime_ns
    outcome = draw(cube, tmp_path / "out", **THREE)
    assert (outcome.drawn, outcome.kept, first.stat().st_mtime_ns) == (2, 1, stamp)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_what_is_damaged_or_out_of_date_is_drawn_again(cube, tmp_path):
    out = draw(cube, tmp_path / "out", split=True, **THREE).folder
    expected = contents(out)
    (out / "cube.1-1.cube.Unarmed_Walk.depth.png").write_bytes(b"damaged")
    (out / "cube.1-2.cube.Unarmed_Walk.json").unlink()
    (out / "cube.base.tres").unlink()
    assert draw(cube, out, split=True, **THREE).drawn == 2 and contents(out) == expected
    assert draw(cube, out, split=True, **THREE | {"fps": 3}).drawn == 3
    cube.write_text(cube.read_text().replace("MoveY 2", "MoveY 1.9"))
    assert draw(cube, out, split=True, **THREE | {"fps": 3}).kept == 0


def test_a_full_disk_leaves_only_whole_files(cube, tmp_path, monkeypatch):
    expected, write, room = (
        contents(draw(cube, tmp_path / "whole", **THREE).folder),
        Path.write_bytes,
        [1] * 3,
    )

    def fill(path, data):
        if path.is_relative_to(tmp_path / "out") and not (room and room.pop()):
            write(path, data[:9])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill)
        with pytest.raises(SprueError, match=r"cannot write .*No space left"):
            draw(cube, tmp_path / "out", **THREE)
    left = {name: data for name, data in contents(tmp_path / "out").items() if name != ".sprue-sprites"}
    assert len(left) == 3 and left.items() <= expected.items()
    assert draw(cube, tmp_path / "out", **THREE).kept == 1


def test_a_folder_of_other_files_and_a_newer_sheet_are_left_alone(cube, tmp_path):
    theirs = write_tree(tmp_path / "theirs", {"cube.Unarmed_Walk.png": "mine"})
    with pytest.raises(SprueError, match="did not write"):
        draw(cube, theirs)
    assert contents(theirs) == {"cube.Unarmed_Walk.png": b"mine"}
    sheet = draw(cube, tmp_path / "out", **THREE).folder / "cube.Unarmed_Walk.json"
    sheet.write_text('{"meta": {"sprue": {"version": 2}}}')
    with pytest.raises(SprueError, match=r"cube\.Unarmed_Walk\.json has format version 2"):
        draw(cube, tmp_path / "out", **THREE)


@pytest.mark.parametrize(
    ("request_", "error", "message"),
    [
        ({"max_size": 40}, LimitError, "do not fit in a sheet of 40 × 40 pixels: one is "),
        ({"scale": 4000}, LimitError, "lower `scale`"),
        ({"fps": 1000, "directions": 360}, LimitError, "frames in a sprite sheet"),
        ({"fps": float("nan")}, UsageError, "`fps` must be a number"),
        ({"directions": 0}, UsageError, "`directions` must be a whole number"),
        ({"layers": {1: []}}, UsageError, "`layers`: the list for layer 1 is empty"),
        ({"layers": {9: "all"}}, SprueError, "no values for layer 9"),
        ({"anims": [("Unarmed", "Run")]}, SprueError, "has no animation Unarmed:Run"),
        ({"clips": ["Wlak"]}, SprueError, "did you mean 'Walk'"),
        ({"once": ["Die"]}, UsageError, "matches none"),
        ({"sockets": ["Cueb"]}, SprueError, "`sockets`: .* no joint 'Cueb' .*did you mean 'Cube'"),
        ({"sockets": [""]}, UsageError, "`sockets` must be a string that is not empty"),
        ({"sockets": [3]}, UsageError, "`sockets` must be"),
        ({"outline": "blakc"}, UsageError, "`outline` must be a colour.*did you mean 'black'"),
        ({"outline": "#00000080"}, UsageError, "an opaque colour.*leave out its alpha"),
        ({"outline": (0, 0, 256)}, SprueError, "`outline`"),
        ({"palette": "absent.gpl"}, SprueError, "`palette`: absent.gpl does not exist"),
        ({"palette": []}, UsageError, "`palette` has 0 colours"),
        ({"palette": ["red", "gren"]}, UsageError, "did you mean 'green'"),
        ({"pixel_art": "yes"}, UsageError, "`pixel_art` must be"),
        ({"in_place": "no"}, UsageError, "`in_place` must be"),
    ],
)
def test_a_refused_job_writes_nothing(cube, tmp_path, request_, error, message):
    with pytest.raises(error, match=message):
        draw(cube, tmp_path / "out", **request_)
    assert not (tmp_path / "out").exists()


def test_a_file_of_clips_alone_is_refused(cube):
    cube.with_name("clips.glb").write_bytes(write_glb(replace(solid_cube(), drawables=())))
    with pytest.raises(SprueError, match=r"clips\.glb has no faces"):
        measure(cube.with_name("clips.glb"))


def test_too_many_outfits_are_refused_at_once(cube):
    with pytest.raises(LimitError, match="outfits × animations"):
        measure(cube, layers=dict.fromkeys(range(20), range(8)))


def test_names_from_a_model_stay_inside_the_folder(tmp_path):
    asset = solid_cube()
    names = ["../../up", "/abs", "C:\\x", "a/b", "a_b", "A_B", "depth", "nul", 'é"]\n', "long" * 99]
    asset.clips.update({name: solid_cube(name).clips[name] for name in names})
    source = write_tree(tmp_path / "source", {"my cube.v2.glb": write_glb(asset)})
    out = draw(source / "my cube.v2.glb", tmp_path / "deep/out", directions=1, fps=1, split=True).folder
    files = contents(tmp_path / "deep")
    assert (
        all(Path(name).parent.name == "out" for name in files) and len({*map(str.lower, files)}) == 11 * 3 + 2
    )
    drawn = {json.loads(path.read_bytes())["meta"]["sprue"]["animation"] for path in out.glob("*.json")}
    assert drawn == {"Walk", *names}


def test_the_command_on_two_workers(demo_root, tmp_path):
    arguments = demo_root / "hero.fo3d", "--layer", "hat=all", "--layer", "3=1,2", "--anim", "Unarmed:Wave"
    result = run_sprue("sprites", *arguments, "--fps", 8, "--workers", 2, "-o", tmp_path / "two")
    assert result.returncode == 0 and result.stdout.startswith("Drew 8 sheets")
    assert "8 outfits × 1 animation × 8 directions: " in result.stderr
    draw(arguments[0], tmp_path / "one", layers={"hat": "all", 3: [1, 2]}, anims=["Unarmed:Wave"], fps=8.0)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def with_clips(path, *names):
    cube = solid_cube()
    clips = {name: replace(cube.clips["Walk"], name=name) for name in names}
    return write_tree(path.parent, {path.name: write_glb(replace(cube, clips=clips))}) / path.name


@pytest.mark.parametrize(
    ("model", "clip"),
    [("orc/hero.glb", "a b"), ("orc/Hero.glb", "Run"), ("elf/hero.glb", "a_b"), ("elf/hero.glb", "A|B")],
)
def test_sheets_of_another_model_or_clip_with_the_same_file_name_are_kept(tmp_path, model, clip):
    source, output = write_tree(tmp_path / "source", {"sprue.toml": ""}), tmp_path / "out"
    for path in {"elf/hero.glb", model}:
        with_clips(source / path, "a b", "a_b", "A|B", "Run")
    draw(source / "elf/hero.glb", output, clips=["a b"], directions=1, fps=1)
    before = contents(output)
    with pytest.raises(SprueError, match=r"hero\.a_b\.json shows a b of elf/hero\.glb"):
        draw(source / model, output, clips=[clip], directions=1, fps=1)
    assert contents(output) == before
    assert draw(source / "elf/hero.glb", output, clips=["Run"], directions=1, fps=1).drawn == 1


def test_long_names_for_the_model_outfit_part_and_clip_make_a_file_name_of_255_bytes_at_most(tmp_path):
    long = "Ж" * 40
    source = with_clips(tmp_path / "source" / f"{long}.glb", long, f"{long}2").parent
    files = {
        f"{long}.fo3d": f"Model {long}.glb\nLayer 1 Value 1 Attach {long}.glb Link Cube",
        "sprue.toml": f'layers."{long}".index = 1',
    }
    model = write_tree(source, files) / f"{long}.fo3d"
    out = draw(model, tmp_path / "out", layers={1: 1}, split=True, directions=1, fps=1).folder
    names = [name for name in contents(out) if name.endswith((".png", ".json"))]
    assert len(names) == 2 * 2 * 3 and max(len(name.encode()) for name in names) <= 255


def test_a_bare_mesh_with_another_axis_up_gets_a_warning(cube, caplog):
    lying = replace(solid_cube(), axes=("+X", "+Z", "-Y"))
    write_tree(cube.parent, {"lying.fbx": write_fbx(lying)})
    measure(cube.with_name("cube.glb"), once=True)
    assert not caplog.messages
    measure(cube.with_name("lying.fbx"))
    assert "lying.fbx has +Z up" in caplog.text
