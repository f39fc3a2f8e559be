"""Levels of detail: how long a first one takes, and how much of the silhouette each changes."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

import sprue
from benchmarks import rigs
from benchmarks.bench_kits import write_ranger
from benchmarks.harness import CORPUS, POWER_ARMOUR, Result
from sprue.demo import write_project
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Mesh, Patch
from sprue.rendering.cpu.renderer import draw
from sprue.rendering.framing import steady_camera
from sprue.scene import Timeline

RATIOS = 0.5, 0.3, 0.1
RANGER = dict.fromkeys(range(1, 7), 1)


def silhouette(batches: list[sprue.Batch], camera: Camera) -> np.ndarray:
    """(H, W): how much of each pixel some batches cover, out of 255."""
    meshes = [
        Mesh(b.positions, b.normals, b.uvs, b.colors, [Patch(b.triangles, cull=b.cull)]) for b in batches
    ]
    return draw(meshes, camera).pixels[..., 3].astype(int)


def silhouette_change(hero: sprue.Instance, other: float | sprue.Instance) -> float:
    """The greatest part of its silhouette that a model gains or loses, from three sides at three moments.

    `other` is the ratio of one of its own levels, or another model that plays the same clip.
    """
    changes = []
    for facing in (30, 100, 200):
        camera = steady_camera(Timeline(hero), [0], 400, 400, facing=facing, pitch=16, shadow=False)
        for phase in (0.1, 0.4, 0.7):
            hero.set_phase(phase)
            if isinstance(other, sprue.Instance):
                other.set_phase(phase)
            batches = other.batches if isinstance(other, sprue.Instance) else hero.lod(other)
            whole = silhouette(hero.batches, camera)
            changes.append(np.abs(silhouette(batches, camera) - whole).sum() / whole.sum())
    return max(changes)


def write_playing_ranger(root: Path) -> Path:
    """Write `ranger.fo3d`, which wears `RANGER` and has the clips of Quaternius's first library."""
    write_ranger(root, "Male", " Cover 0")
    shutil.copyfile(min(CORPUS.glob("quaternius/*Animation*/**/*.glb")), root / "clips.glb")
    with (root / "ranger.fo3d").open("a") as description:
        description.write("\nClips clips.glb\n")
    return root


def levels(name: str, wear: Callable[[], sprue.Instance], clip: str | None) -> Result:
    start = time.perf_counter()
    hero = wear()
    triangles, worn = sum(len(batch.geometry.triangles) for batch in hero.batches), time.perf_counter()
    hero.lod(RATIOS[0])
    ours, theirs = time.perf_counter() - worn, worn - start
    if clip:
        hero.play_clip(clip, fade=0)
    changes = ", ".join(f"{silhouette_change(hero, ratio):.1%}" for ratio in RATIOS)
    work = f"the first level of {name}, of {triangles:,} triangles"
    return Result(
        work, ours / theirs, "the time of a first wearing", f"{ours:.2f} s; silhouettes change by {changes}"
    )


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        demo = write_project(Path(folder, "demo"))
        sprue.render(sprue.open(demo).instance("hero.fo3d"), 32)  # loads the kernels, before the cache moves
        with patch.dict(os.environ, SPRUE_CACHE_DIR=str(Path(folder, "cache"))):
            knight = {"outfit": "knight", "hat": "helmet", "weapon": "sword"}
            yield levels(
                "the demo's knight", lambda: sprue.open(demo).instance("hero.fo3d", knight), "Attack"
            )
            if CORPUS.is_dir():
                kaykit = CORPUS / "kaykit/characters"
                yield levels(
                    "KayKit's knight", lambda: sprue.open(kaykit).instance("Knight.glb"), "Walking_A"
                )
                yield levels(
                    "TLA's power armour", lambda: rigs.tla().instance("VbMaleStrong.fo3d", POWER_ARMOUR), None
                )
                root = write_playing_ranger(Path(folder, "ranger"))
                yield levels(
                    "Quaternius's ranger",
                    lambda: sprue.open(root).instance("ranger.fo3d", RANGER),
                    "Jog_Fwd_Loop",
                )
