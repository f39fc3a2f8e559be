"""Assets made in memory, easy to follow or drawn from a seed, and ways to spoil packs."""

import dataclasses
import json
import struct
import zlib

import numpy as np

from sprue.assets import (
    Asset,
    Channel,
    ChannelPath,
    Clip,
    Curve,
    Drawable,
    Interpolation,
    Material,
    MorphTarget,
    Note,
    Placement,
    Sampler,
    Skeleton,
    TextureRef,
    Vertices,
)
from sprue.assets.morph import MORPHED
from sprue.assets.transforms import box_corners, compose, normalised, translation
from sprue.core.diagnostics import Source
from sprue.core.settings import Settings
from sprue.model import Definition, Model
from sprue.model.bounds import MeasuredBounds

HERE = Source("test.fo3d", 1)
LACQUER = Material(
    "lacquer",
    maps=(
        ("extensions/KHR_materials_clearcoat/clearcoatTexture", TextureRef("a.png")),
        (
            "normal",
            TextureRef(
                "z.png",
                Placement(3, (0.1, 0.2), 0.3, (4.0, 5.0)),
                Sampler("clamp", "mirror", "nearest", "nearest_mipmap_linear"),
            ),
        ),
    ),
    emissive_strength=7.0,
    normal_scale=-2.0,
    occlusion_strength=0.25,
    unlit=True,
    extensions=(("KHR_materials_clearcoat", '{"clearcoatTexture":{"index":0}}'),),
)
"""A material that uses every field beyond those of version 1."""


class Shelf:
    """Models and their bounds, over a mapping of assets."""

    settings = Settings()

    def __init__(self, assets):
        self.asset = assets.__getitem__

    def add(self, definition):
        return Model(definition, self.asset)

    def model(self, path):
        return self.add(Definition.bare(path))

    def bounds(self, model):
        return MeasuredBounds(model, self)


def cube(name, joint):
    """The unit cube's corners, and one far vertex that no face uses."""
    positions = np.vstack([box_corners(np.array([[0.0] * 3, [1.0] * 3])), [99, 99, 99]])
    skin = {"influences": np.zeros((9, 1)), "weights": np.ones((9, 1))}
    return Drawable(
        name=name,
        joint=joint,
        vertices=Vertices(positions=positions, normals=positions, uvs=positions[:, :2], **skin),
        triangles=[(0, 1, 2), (3, 4, 5), (5, 6, 7)],
        materials=(Material(),),
        triangle_materials=[0] * 3,
        joints=[joint],
        offsets=np.eye(4)[None],
    )


def block():
    return Asset(Skeleton.from_matrices(["", "Block"], [-1, 0], [np.eye(4)] * 2), (cube("Block", 1),))


def body(*clips, head="Head"):
    """A unit cube, and another two units above it."""
    skeleton = Skeleton.from_matrices(
        ["", "Trunk", head], [-1, 0, 1], [*[np.eye(4)] * 2, translation(0, 2, 0)]
    )
    return Asset(skeleton, (cube("Trunk", 1), cube(head, 2)), {clip.name: clip for clip in clips})


def slide(name, distance, seconds=1.0):
    """Moves a body along X."""
    keys = Channel(
        1, ChannelPath.TRANSLATION, np.array([0, seconds]), np.array([[0, 0, 0], [distance, 0, 0]])
    )
    return Clip.from_channels(name, seconds, [keys])


def solid_cube(clip="Walk"):
    """The unit cube with all its faces, seen from both sides. Its clip slides it 1 along X in a second."""
    quads = np.array([(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)])
    drawable = dataclasses.replace(
        cube("Cube", 1),
        vertices=cube("Cube", 1).vertices.replace(normals=np.tile([0, 1, 0], (9, 1))),
        triangles=quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        triangle_materials=[0] * 12,
        materials=(Material(color=(1, 0.5, 0, 1), double_sided=True),),
    )
    skeleton = Skeleton.from_matrices(["", "Cube"], [-1, 0], [np.eye(4)] * 2)
    return Asset(skeleton, (drawable,), {clip: slide(clip, 1)})


def random_asset(seed):
    """Skinned drawables and clips with every kind of channel, and every optional part now and then."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(2, 9))
    parents = [-1, *(rng.integers(0, joint) for joint in range(1, count))]
    trs = _random_trs(rng, count)
    trs[0] = (0, 0, 0, 0, 0, 0, 1, 1, 1, 1)
    skeleton = Skeleton.from_trs(["", *(f"сустав {joint}" for joint in range(1, count))], parents, trs)
    drawables = tuple(_random_drawable(rng, f"part{index}", count) for index in range(rng.integers(1, 4)))
    clips = {f"clip{index}": _random_clip(rng, f"clip{index}", count) for index in (2, 0)}
    if rng.random() < 0.5:
        return Asset(skeleton, drawables, clips)
    images, notes = {"z.png": rng.bytes(70), "a.png": b""}, (Note("code", "message", "hint"),)
    return Asset(skeleton, drawables, clips, images, {1: False}, {1: 7}, notes, 0.01, ("+X", "+Z", "-Y"))


def _random_trs(rng, count):
    turns = normalised(rng.normal(size=(count, 4)))
    return np.hstack([rng.normal(size=(count, 3)), turns, rng.uniform(0.5, 1.5, (count, 3))])


def _random_drawable(rng, name, joints):
    vertices, faces, bindings, width = rng.integers(1, [900, 400, 7, 5])
    weights = rng.random((vertices, width)) * (rng.random((vertices, width)) < 0.7) + np.eye(width)[0] / 9
    skin = Material("skin", (0.1, 0.2, 0.3, 0.4), "mask", 0.3, True, 0.5, 0.6, (0.7, 0.8, 0.9))
    return Drawable(
        name=name,
        joint=1,
        vertices=Vertices(
            [_random_target(rng, name, vertices) for name in ("smile", "blink")[: rng.integers(0, 3)]],
            positions=rng.normal(size=(vertices, 3)),
            normals=rng.normal(size=(vertices, 3)),
            uvs=rng.random((vertices, 2)),
            influences=rng.integers(0, bindings, (vertices, width)),
            weights=weights / weights.sum(1, keepdims=True),
            **{name: rng.random((vertices, 4)) for name in ("colors", "tangents") if rng.random() < 0.5},
            **{name: rng.random((vertices, 2)) for name in ("uvs1", "uvs3") if rng.random() < 0.5},
        ),
        triangles=rng.integers(0, vertices, (faces, 3)),
        materials=(Material() if rng.random() < 0.5 else LACQUER, skin.with_texture("z.png")),
        triangle_materials=rng.integers(0, 2, faces),
        joints=rng.integers(0, joints, bindings),
        offsets=compose(_random_trs(rng, bindings)),
    )


def _random_target(rng, name, vertices):
    moved = rng.random((vertices, 1)) < rng.choice([0, 0.2])
    deltas = {a: rng.normal(size=(vertices, 3)) * moved for a in MORPHED[: rng.integers(1, 4)]}
    return MorphTarget.from_dense(name, deltas, {"smile": 0.7, "blink": -1.2}[name])


def _random_clip(rng, name, joints):
    duration, channels = float(rng.choice([0, 0.3, 2.51])), []
    for joint in range(1, joints):
        for path in rng.permutation(3)[: rng.integers(0, 4)]:
            keys, kind = rng.integers(1, 7), Interpolation(rng.integers(0, 3))
            values = _random_trs(rng, keys)[:, ChannelPath(path).columns]
            slopes = rng.normal(size=(keys, 2, values.shape[1])) if kind == Interpolation.CUBIC else None
            channels.append(
                Channel(joint, ChannelPath(path), np.sort(rng.random(keys)) * duration, values, kind, slopes)
            )
    clip = Clip.from_channels(
        name, duration, channels, visibility={1: ((0.0, True), (0.2, False))}, start=0.5
    )
    smile = Curve(1, "smile", [0, 1], rng.random(2), Interpolation.CUBIC, rng.random((2, 2)))
    return dataclasses.replace(clip, curves=(smile, Curve(0, "blink", [0], [1]))[: rng.integers(0, 3)])


def assert_same(got, expected):
    """Equal all the way down, in type, order and value."""
    if dataclasses.is_dataclass(expected):
        for field in dataclasses.fields(expected):
            assert_same(getattr(got, field.name), getattr(expected, field.name))
    elif isinstance(expected, Vertices):
        assert_same(got.columns, expected.columns)
        assert_same(got.morphs, expected.morphs)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(got, expected, strict=True)
    elif isinstance(expected, dict):
        assert_same(tuple(got.items()), tuple(expected.items()))
    elif isinstance(expected, tuple):
        for pair in zip(got, expected, strict=True):
            assert_same(*pair)
    else:
        assert got == expected


def header_of(pack):
    return json.loads(pack[24 : 24 + struct.unpack_from("<Q", pack, 16)[0]])


def resealed(pack, header):
    """A pack with another header, and a checksum that matches."""
    text, start = json.dumps(header).encode(), 24 + struct.unpack_from("<Q", pack, 16)[0]
    rest = struct.pack("<Q", len(text)) + text + bytes(-(24 + len(text)) % 64) + pack[start + -start % 64 :]
    return pack[:12] + struct.pack("<I", zlib.crc32(rest)) + rest


def mutated(value):
    """Copies of a JSON value, each with one part missing or replaced by something awkward."""
    yield from (None, -1, 0, 1, 2**31 - 1, 2**70, 0.5, 1e308, 5e-324, "", "../x", [], {})
    if isinstance(value, dict):
        for key, item in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from ({**value, key: changed} for changed in mutated(item))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield value[:index] + value[index + 1 :]
            yield from ([*value[:index], changed, *value[index + 1 :]] for changed in mutated(item))


def with_crafted_numbers(pack):
    """Copies of a pack, each with the first or the last number of one array replaced by something awkward."""
    header, offset = header_of(pack), 24 + struct.unpack_from("<Q", pack, 16)[0]
    for dtype, shape in header["arrays"]:
        offset += -offset % 64
        size, count = np.dtype(dtype).itemsize, int(np.prod(shape))
        numbers = {"i": (-1, 0, 3, 2**31 - 1), "f": (-1, 0, 1e-30, 3e38, np.nan), "u": ()}[dtype[1]]
        for place in {offset, offset + size * (count - 1)} if count else ():
            for number in numbers:
                yield resealed(
                    pack[:place] + np.array(number, dtype).tobytes() + pack[place + size :], header
                )
        offset += size * count
