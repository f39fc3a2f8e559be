"""Generated source trees of a studio's size: a skinned body, its clips, and parts on many layers."""

from pathlib import Path

import numpy as np

from sprue import assets
from sprue.assets.transforms import IDENTITY_TRS, normalised
from sprue.formats.gltf_writer import write_glb

FPS = 30
LAYERS = 20
TEMPLATE = "TEMPLATE_kit.fo3d"
_LIMB = 8
"""The joints in each chain of the skeleton."""
_SIDES = 16
"""The vertices in each ring of a tube."""


def write_kit(
    root: Path, parts: int, clips: int, bodies: int = 1, joints: int = 64, seconds: float = 1
) -> Path:
    """Write a kit. Even parts are garments, odd ones are rigid, and each clip has a file of its own.

    One body has all the lines in its description. Several have a mesh each, and share a template.
    """
    rng = np.random.default_rng(0)
    rig = skeleton(joints)
    (root / "art").mkdir(parents=True)
    lines = []
    for number in range(clips):
        clip = moving(rig, seconds + number % 3 / 2, rng)
        (root / f"art/clip{number}.glb").write_bytes(write_glb(assets.Asset(rig, (), {clip.name: clip})))
        lines.append(f"Anim 1 {1000 + number} art/clip{number}.glb Move")
    for number in range(parts):
        write_part(root, rig, number, rng)
        link = f"Link joint{number % joints} MoveX 0.1 RotY 90" if number % 2 else ""
        lines.append(
            f"Layer {1 + number % LAYERS} Value {1 + number // LAYERS} Attach art/part{number}.glb {link}"
        )
    text = "\n".join(lines) + "\n"
    if bodies > 1:
        (root / TEMPLATE).write_text(text, "utf-8")
        text = f"Include {TEMPLATE}\n"
    for number in range(bodies):
        body = tubes(rig, list(range(1, joints + 1)), 5, rng)
        (root / f"art/body{number}.glb").write_bytes(write_glb(assets.Asset(rig, (body,))))
        (root / f"hero{number}.fo3d").write_text(f"Model art/body{number}.glb\n{text}", "utf-8")
    actions = "".join(f"Move{number} = {1000 + number}\n" for number in range(clips))
    settings = f"[limits]\nbones = {joints}\n[enums.CritterActionAnim]\n{actions}"
    (root / "sprue.toml").write_text(settings, "utf-8")
    return root


def skeleton(joints: int) -> assets.Skeleton:
    """A spine, with limbs that branch from it. The last node carries the skin."""
    numbers = np.arange(joints)
    limbs = numbers // _LIMB
    parents = np.where(numbers % _LIMB, numbers, np.minimum(limbs, _LIMB))
    trs = np.tile(IDENTITY_TRS, (joints + 2, 1))
    trs[1:-1, :3] = 0.12 * normalised(np.column_stack([np.sin(limbs), np.cos(limbs), np.sin(2 * limbs)]))
    return assets.Skeleton.from_trs(["", *(f"joint{j}" for j in numbers), "Skin"], [-1, *parents, 0], trs)


def moving(rig: assets.Skeleton, seconds: float, rng: np.random.Generator) -> assets.Clip:
    """The clip `Move`, with keys for every part of every joint on each frame, as exporters do."""
    times = np.linspace(0, seconds, round(seconds * FPS) + 1)
    channels = []
    for joint in range(1, len(rig) - 1):
        waves = np.sin(2 * np.pi * (times[:, None] + rng.random(10)))
        trs = rig.trs[joint] + waves * ([0.01] * 3 + [0.15] * 3 + [0] * 4)
        trs[:, 3:7] = normalised(trs[:, 3:7])
        channels += [assets.Channel(joint, part, times, trs[:, part.columns]) for part in assets.ChannelPath]
    return assets.Clip.from_channels("Move", seconds, channels)


def write_part(root: Path, rig: assets.Skeleton, number: int, rng: np.random.Generator) -> None:
    """Write a garment of 1,536 vertices over two limbs, or a rigid part of 512."""
    if number % 2:
        rig = assets.Skeleton.from_trs(["", "Skin"], [-1, 0], [IDENTITY_TRS] * 2)
        drawable = tubes(rig, [1], 32, rng)
    else:
        first = 1 + _LIMB * (number // 2 % ((len(rig) - 2) // _LIMB - 1))
        drawable = tubes(rig, list(range(first, first + 2 * _LIMB)), 6, rng)
    (root / f"art/part{number}.glb").write_bytes(write_glb(assets.Asset(rig, (drawable,))))


def tubes(rig: assets.Skeleton, joints: list[int], rings: int, rng: np.random.Generator) -> assets.Drawable:
    """A tube around each joint, whose vertices follow that joint and the three before it."""
    tube, ring, side = np.indices((len(joints), rings, _SIDES)).reshape(3, -1)
    angles = 2 * np.pi * side / _SIDES
    normals = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    around = normals * rng.uniform(0.05, 0.06, (len(tube), 1)) + np.outer(ring / rings, [0, 0.12, 0])
    corner = np.flatnonzero(ring < rings - 1)
    beside = corner - side[corner] + (side[corner] + 1) % _SIDES
    quads = np.column_stack([corner, corner + _SIDES, beside, beside, corner + _SIDES, beside + _SIDES])
    width = min(4, len(joints))
    return assets.Drawable(
        name="Skin",
        joint=len(rig) - 1,
        vertices=assets.Vertices(
            positions=rig.rest_world[joints][tube, :3, 3] + around,
            normals=normals,
            uvs=np.column_stack([side / _SIDES, ring / rings]),
            influences=(tube[:, None] - np.arange(width)) % len(joints),
            weights=-np.sort(-rng.dirichlet([8, 3, 1, 1][:width], len(tube))),
        ),
        triangles=quads.reshape(-1, 3),
        materials=(assets.Material(),),
        triangle_materials=np.zeros(2 * len(quads), int),
        joints=np.array(joints),
        offsets=np.linalg.inv(rig.rest_world[joints]),
    )
