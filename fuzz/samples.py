"""A small model, and writers for the formats that Sprue only reads. Tests and benchmarks use them too."""

import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Drawable, Material, Skeleton, Vertices
from sprue.assets.transforms import IDENTITY_TRS, axis_angle, translation

MIRROR = np.array([1, 1, -1])
TICKS_PER_SECOND = 4800


class X(NamedTuple):
    """A data object of an `.x` file. Its content is integers, floats, strings and other objects."""

    kind: str
    name: str = ""
    content: Sequence[object] = ()


def flag() -> Asset:
    """Build a unit square on two joints. In the one-second `Wave`, its top edge moves 2 along Z and turns."""
    trs = [IDENTITY_TRS, IDENTITY_TRS, (0, 1, 0, *IDENTITY_TRS[3:]), IDENTITY_TRS]
    skeleton = Skeleton.from_trs(["", "Pole", "Tip", "Cloth"], [-1, 0, 1, 0], trs)
    positions = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    cloth = Drawable(
        name="Cloth",
        joint=3,
        vertices=Vertices(
            positions=positions,
            normals=np.tile([0, 0, 1], (4, 1)),
            uvs=positions[:, :2],
            influences=np.array([[0], [0], [1], [1]]),
            weights=np.ones((4, 1)),
        ),
        triangles=np.array([[0, 1, 2], [0, 2, 3]]),
        materials=(Material("Red", (1, 0, 0, 1)), Material("Crest").with_texture("crest.png")),
        triangle_materials=np.array([0, 1]),
        joints=np.array([1, 2]),
        offsets=np.array([np.eye(4), translation(0, -1, 0)]),
    )
    times = np.array([0, 0.5, 1])
    channels = [
        Channel(2, ChannelPath.TRANSLATION, times, np.array([(0, 1, 2 * time) for time in times])),
        Channel(
            2, ChannelPath.ROTATION, times, np.array([axis_angle((0, 1, 0), 90 * time) for time in times])
        ),
    ]
    return Asset(skeleton, (cloth,), {"Wave": Clip.from_channels("Wave", 1, channels)})


def obj_text(asset: Asset) -> bytes:
    """Write an asset's drawables as OBJ, as they are stored and without their joints."""
    lines, base = ["mtllib flag.mtl"], 1
    for drawable in asset.drawables:
        lines += [f"o {drawable.name}", f"usemtl {drawable.materials[0].name}"]
        for keyword, rows in (("v", drawable.positions), ("vt", drawable.uvs), ("vn", drawable.normals)):
            lines += [" ".join([keyword, *(f"{number:.6f}" for number in row)]) for row in rows.tolist()]
        lines += [
            "f " + " ".join(f"{i}/{i}/{i}" for i in row) for row in (drawable.triangles + base).tolist()
        ]
        base += len(drawable.positions)
    return "\n".join([*lines, ""]).encode()


def x_objects(asset: Asset) -> list[X]:
    """Return the frames and animation sets of an asset, left-handed."""
    skeleton = asset.skeleton

    def frames(parent: int) -> Iterator[X]:
        for joint in np.flatnonzero(skeleton.parents == parent):
            meshes = [_mesh(drawable, skeleton) for drawable in asset.drawables if drawable.joint == joint]
            matrix = X("FrameTransformMatrix", "", _matrix(skeleton.rest[joint]))
            yield X("Frame", skeleton.names[joint], [matrix, *meshes, *frames(joint)])

    sets = [
        X("AnimationSet", name, [_animation(channel, skeleton) for channel in clip.channels()])
        for name, clip in asset.clips.items()
    ]
    return [X("AnimTicksPerSecond", "", [TICKS_PER_SECOND]), *frames(0), *sets]


def x_text(objects: Iterable[X]) -> bytes:
    def lines(item: object) -> Iterator[str]:
        if isinstance(item, X):
            yield f"{item.kind} {item.name} {{" if item.kind else f"{{ {item.name}"
            yield from (line for part in item.content for line in lines(part))
            yield "}"
        else:
            yield (
                f'"{item}";'
                if isinstance(item, str)
                else f"{item:.6f};"
                if isinstance(item, float)
                else f"{item};"
            )

    return "\n".join(["xof 0303txt 0032", *(line for item in objects for line in lines(item)), ""]).encode()


def x_binary(objects: Iterable[X], float_bits: int = 32) -> bytes:
    def name(text: str, token: int = 1) -> bytes:
        return struct.pack("<HI", token, len(text.encode())) + text.encode() if text else b""

    def tokens(items: Iterable[object]) -> Iterator[bytes]:
        for kind, run in groupby(items, type):
            values = [*run]
            if kind in (int, float):
                token, code = (6, "i") if kind is int else (7, "f" if float_bits == 32 else "d")
                yield struct.pack(f"<HI{len(values)}{code}", token, len(values), *values)
            elif kind is str:
                yield from (name(value, 2) + b"\x14\0" for value in values)
            else:
                for item in values:
                    opening = (
                        name(item.kind) + name(item.name) + b"\n\0"
                        if item.kind
                        else b"\n\0" + name(item.name)
                    )
                    yield opening + b"".join(tokens(item.content)) + b"\v\0"

    return b"xof 0303bin %04d" % float_bits + b"".join(tokens(objects))


def x_compressed(plain: bytes, block_size: int = 32_768) -> bytes:
    """Compress an `.x` file with MSZIP, in which each block may refer back to those before it."""
    header, body = plain[:16].replace(b"txt ", b"tzip").replace(b"bin ", b"bzip"), plain[16:]
    blocks = []
    for at in range(0, len(body), block_size):
        packer = zlib.compressobj(wbits=-zlib.MAX_WBITS, zdict=body[max(at - 32_768, 0) : at])
        block = body[at : at + block_size]
        packed = b"CK" + packer.compress(block) + packer.flush()
        blocks.append(struct.pack("<HH", len(block), len(packed)) + packed)
    return header + struct.pack("<I", len(plain)) + b"".join(blocks)


def _floats(values: np.ndarray) -> list[float]:
    return np.asarray(values, float).ravel().tolist()


def _matrix(matrix: np.ndarray) -> list[float]:
    return _floats((matrix * np.outer((*MIRROR, 1), (*MIRROR, 1))).T)


def _mesh(drawable: Drawable, skeleton: Skeleton) -> X:
    count = len(drawable.positions)
    faces = [len(drawable.triangles), *np.insert(drawable.triangles[:, ::-1], 0, 3, axis=1).ravel().tolist()]
    materials = [
        X(
            "Material",
            m.name,
            _floats([*m.color, *[0] * 7]) + [X("TextureFilename", "", [m.texture])] * bool(m.texture),
        )
        for m in drawable.materials
    ]
    parts = [
        X("MeshNormals", "", [count, *_floats(drawable.normals * MIRROR), *faces]),
        X("MeshTextureCoords", "", [count, *_floats(drawable.uvs)]),
        X(
            "MeshMaterialList",
            "",
            [len(materials), faces[0], *drawable.triangle_materials.tolist(), *materials],
        ),
    ]
    for binding, (joint, offset) in enumerate(zip(drawable.joints, drawable.offsets, strict=True)):
        rows, columns = np.nonzero((drawable.influences == binding) & (drawable.weights > 0))
        weights = [len(rows), *rows.tolist(), *_floats(drawable.weights[rows, columns]), *_matrix(offset)]
        parts.append(X("SkinWeights", "", [skeleton.names[joint], *weights]))
    return X("Mesh", "", [count, *_floats(drawable.positions * MIRROR), *faces, *parts])


def _animation(channel: Channel, skeleton: Skeleton) -> X:
    kind, values = {
        ChannelPath.TRANSLATION: (2, channel.values[:, :3] * MIRROR),
        ChannelPath.ROTATION: (
            0,
            np.roll(channel.values, 1, axis=1) * (1, 1, 1, -1)[: channel.values.shape[1]],
        ),
        ChannelPath.SCALE: (1, channel.values),
    }[channel.path]
    keys = [
        number
        for time, value in zip(channel.times.tolist(), values, strict=True)
        for number in (round(time * TICKS_PER_SECOND), len(value), *_floats(value))
    ]
    return X(
        "Animation",
        "",
        [X("", skeleton.names[channel.joint]), X("AnimationKey", "", [kind, len(values), *keys])],
    )
