"""Kills, full disks, and two bakes at once."""

import errno
import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sprue
from sprue.api.bake import bake
from sprue.pack.manifest import Manifest
from tests.pack.kit import FILES, TRIANGLE, contents, png, write_kit
from tests.support import write_tree

CHANGES = {
    "art/blade.obj": TRIANGLE.format(4),
    "art/blue.png": png(1, 16),
    "pennant.fo3d": FILES["pennant.fo3d"] + "Anim 1 1 ModelFile Wave\n",
}

STALLED_BAKE = """
import sys, time
from pathlib import Path
from sprue.api.bake import bake

def stall(done, total):
    print("stalled", flush=True)
    time.sleep(600)

bake(Path(sys.argv[1]), Path(sys.argv[2]), workers=1, progress=stall)
"""


@pytest.fixture
def generations(tmp_path):
    """A changed source, the bake from before the change, and the files of both generations."""
    source, out = write_kit(tmp_path / "source"), tmp_path / "out"
    (source / "mast.lua").unlink()
    old = contents(bake(source, out, workers=1).folder)
    new = contents(bake(write_tree(source, CHANGES), tmp_path / "new", workers=1).folder)
    return source, out, old, new


def around_each_change(monkeypatch, folder, action):
    """Call `action` before and after everything that writes, renames or removes a file in a folder."""

    def watch(original):
        def watched(path, *arguments, **options):
            if not path.is_relative_to(folder):
                return original(path, *arguments, **options)
            action(original.__name__)
            result = original(path, *arguments, **options)
            action(original.__name__)
            return result

        return watched

    for name in ("write_bytes", "replace", "unlink"):
        monkeypatch.setattr(Path, name, watch(getattr(Path, name)))


def generation(folder, *candidates):
    """Which of some bakes a folder holds in full."""
    files = contents(folder)
    (index,) = (n for n, bake in enumerate(candidates) if bake["sprue-bake.json"] == files["sprue-bake.json"])
    for name in Manifest.read(folder).stored:
        assert files[f"sprue-data/{name}"] == candidates[index][f"sprue-data/{name}"]
    return index


def test_a_kill_at_any_moment_leaves_one_whole_generation(generations, tmp_path, monkeypatch):
    source, out, old, new = generations
    moments = []
    with monkeypatch.context() as patch:
        around_each_change(patch, out, lambda _: moments.append(contents(out)))
        bake(source, out, workers=1)
    seen = []
    for number, (files, _) in enumerate(itertools.groupby(moments)):
        left = write_tree(tmp_path / f"left{number}", files)
        seen.append(generation(left, old, new))
        assert sprue.open(left).model("art/blade.obj").mesh.bounds()[1, 1] == (1, 4)[seen[-1]]
        assert contents(bake(source, left, workers=1).folder) == new
    assert seen == sorted(seen) and seen.count(0) > 5 and seen.count(1) > 3


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_at_any_step_cleans_up_after_itself(generations, tmp_path, monkeypatch, failure):
    source, out, old, new = generations
    steps = ("write_bytes",) if isinstance(failure, OSError) else ("write_bytes", "replace")
    for fatal in itertools.count():
        shutil.rmtree(out)
        write_tree(out, old)
        counter = itertools.count()

        def fail(step, counter=counter, fatal=fatal):
            if step in steps and next(counter) == fatal:
                raise failure

        with monkeypatch.context() as patch:
            around_each_change(patch, out, fail)
            try:
                bake(source, out, workers=1)
                break
            except (KeyboardInterrupt, sprue.SprueError) as error:
                message = str(error)
        assert message.endswith(getattr(failure, "strerror", ""))
        whole = (old, new)[generation(out, old, new)]
        assert contents(out).keys() == whole.keys()
        assert contents(out) == old or isinstance(failure, KeyboardInterrupt)
    assert fatal >= 10 and contents(out) == new


def test_bakes_wait_for_each_other_and_not_for_one_that_was_killed(generations):
    source, out, old, new = generations
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "sprue", "bake", source, "-o", out]
    with subprocess.Popen([sys.executable, "-c", STALLED_BAKE, source, out], **pipes) as first:
        try:
            assert first.stdout.readline() == "stalled\n"
            others = [subprocess.Popen(command, **pipes) for _ in range(2)]
            notices = [other.stderr.readline() for other in others]
            held = generation(out, old, new)
        finally:
            first.kill()
    reports = [other.communicate()[0] for other in others]
    assert all(notice.startswith("Waiting for another run") for notice in notices) and held == 0
    assert [other.returncode for other in others] == [0, 0] and contents(out) == new
    assert sum("up to date" in report for report in reports) == 1


def test_a_library_outlives_its_generation_as_far_as_it_has_loaded(generations):
    source, out, _, _ = generations
    library = sprue.open(out)
    blade = library.model("art/blade.obj")
    bake(source, out, workers=1)
    assert blade.mesh.bounds()[1, 1] == 1
    with pytest.raises(sprue.SprueError, match="open it anew"):
        library.model("pennant.fo3d")
