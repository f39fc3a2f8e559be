"""Ten minutes of motion capture on 200 joints, beside one minute of it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import sprue
from benchmarks.harness import Result, peak_memory, race
from sprue.formats.gltf_writer import write_glb
from tests.long_clips import captured

JOINTS, MEMBERS = 200, 1000
_WORK = {
    "play": "opening and playing",
    "png": "opening and rendering",
    "glb": "opening and exporting to GLB",
    "fbx": "opening and exporting to FBX",
}
_TAKES = {
    "30 keys a second": ({}, _WORK),
    "120 keys a second": ({"rate": 120}, ["play"]),
    "uneven keys": ({"uneven": True}, ["play"]),
}
_MEANING = "that of one minute"


def _work(folder: str, kind: str) -> None:
    """Do one piece of work on the end of the clip, and print its seconds and this process's peak memory."""
    start = time.perf_counter()
    hero = sprue.open(folder).instance("take.glb")
    hero.play_clip("Take", fade=0, phase=0.99)
    pose = hero.matrices
    if kind == "png":
        sprue.render(hero).save(Path(folder, "out.png"))
    elif kind != "play":
        assert sprue.export(hero, Path(folder, f"out.{kind}")).diagnostics == ()
    print(json.dumps([time.perf_counter() - start, peak_memory()]))
    assert np.abs(pose - hero.model.clips[0].pose(hero.model.rig, [hero.time])[0]).max() < 1e-3


def _measured(folder: Path, kind: str) -> list[float]:
    """Return the seconds and the peak bytes of `_work` in a fresh process."""
    command = [sys.executable, "-m", __name__, os.fspath(folder), kind]
    top = Path(__file__).resolve().parents[1]
    return json.loads(subprocess.run(command, cwd=top, check=True, stdout=subprocess.PIPE).stdout)


def _crowd(folders: list[Path], keys: str) -> Result:
    crowds = [sprue.open(folder).crowd("take.glb", MEMBERS) for folder in folders]
    for crowd in crowds:
        crowd.play_clip("Take", fade=0)
        crowd.seek(np.linspace(0, crowd.model.clips[0].duration, MEMBERS))
    short, long = race(*(lambda crowd=crowd: crowd.update(1 / 60) for crowd in crowds), calls=5)
    work = f"a frame of {MEMBERS:,} members spread over ten minutes, {keys}"
    return Result(work, long / short, _MEANING, f"{long * 1e3:.1f} ms against {short * 1e3:.1f} ms")


def run() -> Iterator[Result]:
    for keys, (options, kinds) in _TAKES.items():
        with tempfile.TemporaryDirectory() as name:
            folders = [Path(name, "60"), Path(name, "600")]
            for folder in folders:
                folder.mkdir()
                (folder / "take.glb").write_bytes(write_glb(captured(int(folder.name), JOINTS, **options)))
                _measured(folder, "png")  # compiles the kernels, and caches the mesh
            for kind in kinds:
                (short, little), (long, much) = (_measured(folder, kind) for folder in folders)
                work = f"{_WORK[kind]} ten minutes on {JOINTS} joints, {keys}"
                yield Result(f"{work}: time", long / short, _MEANING, f"{long:.1f} s against {short:.1f} s")
                megabytes = f"{much / 1e6:,.0f} MB against {little / 1e6:,.0f} MB"
                yield Result(f"{work}: peak memory", much / little, _MEANING, megabytes)
            yield _crowd(folders, keys)


if __name__ == "__main__":
    _work(*sys.argv[1:])
