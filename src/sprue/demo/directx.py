"""Writes the kit's rigid models as text `.x` files. That format is left-handed, so Z is mirrored."""

from collections.abc import Iterable, Iterator
from textwrap import indent

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Drawable
from sprue.core.arrays import Array

_TICKS_PER_SECOND = 4800
_MIRROR = np.array([1, 1, -1])
_KEY_TYPES = {ChannelPath.ROTATION: 0, ChannelPath.SCALE: 1, ChannelPath.TRANSLATION: 2}


def write_x(asset: Asset) -> bytes:
    """Return an asset as a text `.x` file. Each drawable must be rigid on its joint, with one material."""
    blocks = [
        _block("AnimTicksPerSecond", f"{_TICKS_PER_SECOND};"),
        *_frames(asset, 0),
        *(_animation_set(clip, asset) for clip in asset.clips.values()),
    ]
    return "\n".join(["xof 0303txt 0032", *blocks, ""]).encode()


def _frames(asset: Asset, parent: int) -> Iterator[str]:
    skeleton, mirror = asset.skeleton, np.diag([*_MIRROR, 1])
    for joint in np.flatnonzero(skeleton.parents == parent).tolist():
        matrix = (mirror @ skeleton.rest[joint] @ mirror).T
        yield _block(
            f"Frame {skeleton.names[joint]}",
            _block("FrameTransformMatrix", f"{_numbers(matrix.ravel(), ',')};;"),
            *(_mesh(drawable) for drawable in asset.drawables if drawable.joint == joint),
            *_frames(asset, joint),
        )


def _mesh(drawable: Drawable) -> str:
    [material] = drawable.materials
    faces = _array([f"3;{c},{b},{a};" for a, b, c in drawable.triangles.tolist()])
    texture = [_block("TextureFilename", f'"{material.texture}";')] if material.texture else []
    return _block(
        "Mesh",
        _vectors(drawable.positions * _MIRROR),
        faces,
        _block("MeshNormals", _vectors(drawable.normals * _MIRROR), faces),
        _block("MeshTextureCoords", _vectors(drawable.uvs)),
        _block(
            "MeshMaterialList",
            "1;",
            _array(["0"] * len(drawable.triangles)),
            _block("Material", f"{_numbers(material.color, ';')};;", "0;", "0;0;0;;", "0;0;0;;", *texture),
        ),
    )


def _animation_set(clip: Clip, asset: Asset) -> str:
    animations = (
        _block(
            "Animation",
            f"{{ {asset.skeleton.names[joint]} }}",
            *(_keys(channel) for channel in clip.channels() if channel.joint == joint),
        )
        for joint in clip.joints.tolist()
    )
    return _block(f"AnimationSet {clip.name}", *animations)


def _keys(channel: Channel) -> str:
    values = channel.values.astype(float)
    if channel.path != ChannelPath.SCALE:
        values[:, 2] *= -1
    if channel.path == ChannelPath.ROTATION:
        values = np.roll(values, 1, axis=1)  # w comes first
    ticks = np.rint(channel.times * _TICKS_PER_SECOND).astype(int)
    keys = [
        f"{tick};{len(value)};{_numbers(value, ',')};;" for tick, value in zip(ticks, values, strict=True)
    ]
    return _block("AnimationKey", f"{_KEY_TYPES[channel.path]};", _array(keys))


def _block(head: str, *body: str) -> str:
    return head + " {\n" + indent("\n".join(body), " ") + "\n}"


def _array(items: list[str]) -> str:
    return f"{len(items)};\n" + ",\n".join(items) + ";"


def _vectors(rows: Array) -> str:
    return _array([f"{_numbers(row, ';')};" for row in rows.tolist()])


def _numbers(values: Iterable[float], separator: str) -> str:
    return separator.join(f"{round(value, 5) + 0.0:.5f}" for value in values)
