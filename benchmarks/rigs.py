"""The models that the runtime is timed on, opened as a user would open them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sprue
from benchmarks.harness import CORPUS
from sprue import assets
from sprue.assets.transforms import IDENTITY_TRS, normalised
from sprue.formats.gltf_writer import write_glb

JOINTS = 64
VERTICES = 3000
FPS = 30


class Rig(NamedTuple):
    """A model, with two clips to blend."""

    name: str
    library: sprue.Library
    path: str
    clips: tuple[str, str]


@contextmanager
def synthetic(clips: int = 2, stride: float = 0.0) -> Iterator[Rig]:
    """A GLB of 64 joints and a skinned mesh. In each one-second clip, every joint moves, turns and scales.

    The first joint also travels by `stride` along Z.
    """
    rng = np.random.default_rng(0)
    names = ["", *(f"joint{j}" for j in range(JOINTS)), "Body"]
    parents = [-1, 0, *(int(rng.integers(max(1, j - 4), j)) for j in range(2, JOINTS + 1)), 0]
    trs = np.tile(IDENTITY_TRS, (len(names), 1))
    trs[1:-1, :3] = rng.uniform(-0.2, 0.2, (JOINTS, 3))
    skeleton = assets.Skeleton.from_trs(names, parents, trs)
    made = {f"clip{k}": _clip(f"clip{k}", skeleton, rng, stride) for k in range(clips)}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rig.glb").write_bytes(write_glb(assets.Asset(skeleton, (_body(skeleton, rng),), made)))
        Path(folder, "sprue.toml").write_text(f"[limits]\nbones = {JOINTS}\n")
        yield Rig(f"{JOINTS} joints", sprue.open(folder), "rig.glb", ("clip0", "clip1"))


def real() -> Iterator[Rig]:
    """The KayKit knight and a TLA creature, where the corpus is present."""
    if CORPUS.is_dir():
        yield Rig(
            "KayKit knight", sprue.open(CORPUS / "kaykit/characters"), "Knight.glb", ("Walking_A", "Idle")
        )
        library = tla()
        anims = library.model("VbDeathclaw.fo3d").anims
        yield Rig(
            "TLA deathclaw", library, "VbDeathclaw.fo3d", (anims[1, 3].clip.name, anims[1, 1].clip.name)
        )


def tla() -> sprue.Library:
    """The corpus's old game."""
    return sprue.open(CORPUS / "tla/art/critters", "legacy", CORPUS / "tla-enums.json")


def _clip(name: str, skeleton: assets.Skeleton, rng: np.random.Generator, stride: float) -> assets.Clip:
    times = np.linspace(0, 1, FPS + 1)
    channels = []
    for joint in range(1, JOINTS + 1):
        waves = np.sin(2 * np.pi * (times[:, None] + rng.random(10)))
        trs = skeleton.trs[joint] + waves * ([0.02] * 3 + [0.15] * 3 + [0] * 4)
        trs[:, 3:7], trs[:, 7:] = normalised(trs[:, 3:7]), 1 + 0.02 * waves[:, 7:]
        trs[:, 2] += times * stride * (joint == 1)
        channels += [assets.Channel(joint, path, times, trs[:, path.columns]) for path in assets.ChannelPath]
    return assets.Clip.from_channels(name, 1.0, channels)


def _body(skeleton: assets.Skeleton, rng: np.random.Generator) -> assets.Drawable:
    joints = np.arange(1, JOINTS + 1)
    return assets.Drawable(
        name="Body",
        joint=JOINTS + 1,
        vertices=assets.Vertices(
            positions=rng.normal(size=(VERTICES, 3)),
            normals=normalised(rng.normal(size=(VERTICES, 3))),
            uvs=rng.random((VERTICES, 2)),
            influences=rng.random((VERTICES, JOINTS)).argsort()[:, :4],
            weights=-np.sort(-rng.dirichlet(np.ones(4), VERTICES)),
        ),
        triangles=np.arange(VERTICES).reshape(-1, 3),
        materials=(assets.Material(),),
        triangle_materials=np.zeros(VERTICES // 3, int),
        joints=joints,
        offsets=np.linalg.inv(skeleton.rest_world[joints]),
    )
