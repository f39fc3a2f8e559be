"""Exports with a budget, against what glTF-Transform's `optimize` makes of an export without one."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import sprue
from benchmarks.bench_detail import RANGER, silhouette_change, write_playing_ranger
from benchmarks.harness import CORPUS, Result, race
from sprue.assets import Asset
from sprue.demo import write_project
from sprue.rendering.framing import steady_camera
from sprue.scene import Timeline
from tests.exporting.reading import gltf_json, read_back
from tests.peers import npx
from tests.rendering.scenes import render

gltf_transform = partial(npx, "@gltf-transform/cli")


def playing(path: Path, clip: str) -> sprue.Instance:
    hero = sprue.open(path.parent).instance(path.name)
    hero.play_clip(clip, fade=0)
    return hero


def pose_error(exact: Asset, other: Asset) -> float:
    """The furthest that a joint of both strays in any clip, as a part of the model's diagonal."""
    names = [name for name in exact.skeleton.names if name and name in other.skeleton.index]

    def places(asset: Asset, clip: str) -> np.ndarray:
        world = asset.clips[clip].pose(asset.skeleton, np.linspace(0, exact.clips[clip].duration, 97))
        return world[:, [asset.skeleton.index[name] for name in names], :3, 3]

    worst = max(np.linalg.norm(places(exact, c) - places(other, c), axis=-1).max() for c in exact.clips)
    return float(worst / np.linalg.norm(np.ptp(exact.bounds(), axis=0)))


def colour_error(exact: sprue.Instance, other: sprue.Instance) -> float:
    """The mean difference out of 255 where either picture shows, in the worst of three views."""
    errors = []
    for facing in (30, 100, 200):
        camera = steady_camera(Timeline(exact), [0], 400, 400, facing=facing, pitch=16, shadow=False)
        a, b = (
            np.asarray(Image.fromarray(render(x, camera).pixels).convert("RGBa"), float)
            for x in (exact, other)
        )
        errors.append(np.abs(a - b)[(a[..., 3] > 0) | (b[..., 3] > 0), :3].mean())
    return max(errors)


def compared(work: str, plain: Path, ours: Path, theirs: Path, clip: str) -> Result:
    def figures(path: Path) -> list[str]:
        data, exact = path.read_bytes(), read_back(plain.read_bytes())
        draws = sum(len(mesh["primitives"]) for mesh in gltf_json(data)["meshes"])
        return [
            f"{len(data) / 1000:,.0f}",
            f"{draws}",
            f"{read_back(data).triangle_count:,}",
            f"{colour_error(playing(plain, clip), playing(path, clip)):.2f}",
            f"{silhouette_change(playing(plain, clip), playing(path, clip)):.1%}",
            f"{pose_error(exact, read_back(data)):.3%}",
        ]

    labels = "kB", "draws", "triangles", "colour", "silhouette", "pose"
    detail = "; ".join(
        f"{label} {a} : {b}" for label, a, b in zip(labels, figures(ours), figures(theirs), strict=True)
    )
    return Result(work, ours.stat().st_size / theirs.stat().st_size, "the bytes of `optimize`", detail)


def shipped(name: str, model: Path, layers: dict, clip: str) -> Iterator[Result]:
    folder = model.parent.with_name(f"{model.stem}-files")
    folder.mkdir()

    def export(file: str, *flags: str) -> Path:
        chosen = (f"--layer={layer}={value}" for layer, value in layers.items())
        command = sys.executable, "-m", "sprue", "export", model, *chosen, "--target=three", *flags
        subprocess.run([*command, "-o", folder / file], check=True, capture_output=True)
        return folder / file

    def optimize(file: str, *flags: str) -> Path:
        gltf_transform("optimize", plain, folder / file, "--texture-size=1024", *flags)
        return folder / file

    plain, ours = export("plain.glb"), export("ours.glb", "--atlas=1024")
    yield compared(name, plain, ours, optimize("theirs.glb", "--compress=false"), clip)
    gltf_transform("meshopt", ours, folder / "packed.glb")
    yield compared(f"{name}, both with meshopt", plain, folder / "packed.glb", optimize("default.glb"), clip)

    third = "--compress=false", "--simplify-ratio=0.3", "--simplify-error=1"
    ours_third, theirs_third = (
        partial(export, "ours3.glb", "--atlas=1024", "--lod=0.3"),
        partial(optimize, "theirs3.glb", *third),
    )
    yield compared(f"{name} at 0.3", plain, ours_third(), theirs_third(), clip)
    alone, both = race(ours_third, lambda: (export("plain.glb"), theirs_third()), rounds=3)
    detail = f"{alone:.1f} s against {both:.1f} s"
    yield Result(
        f"the command for {name} at 0.3", alone / both, "the time of an export and `optimize`", detail
    )


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        knight = {"outfit": "knight", "hat": "helmet", "weapon": "sword", "fur": "arctic"}
        demo = write_project(folder / "demo")
        yield from shipped("the demo's knight", demo / "hero.fo3d", knight, "Unarmed:Attack")
        if CORPUS.is_dir():
            root = write_playing_ranger(folder / "ranger")
            yield from shipped("the ranger", root / "ranger.fo3d", RANGER, "Jog_Fwd_Loop")
