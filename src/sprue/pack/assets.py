"""Assets to and from packs."""

from itertools import pairwise
from typing import Annotated, Any

import msgspec
import numpy as np

from sprue.assets import Asset, Clip, Drawable, Material, Note, Skeleton, VisibilityTrack
from sprue.assets.checks import MalformedError
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.pack.container import Buffer, Reader, Writer, damage_in

KIND = "mesh"

_Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Numbers = dict[str, int]
"""The number of each array field that is present."""

_SKELETON = {"parents": np.int32, "rest": np.float64, "trs": np.float64}
_CLIP = {"headers": np.int32, "times": np.float64, "values": np.float32, "tangents": np.float32}
_DRAWABLE = {
    **dict.fromkeys(("positions", "normals", "uvs", "weights", "colors", "tangents"), np.float32),
    **dict.fromkeys(("triangles", "triangle_materials", "joints", "influences"), np.int32),
    "offsets": np.float64,
}
_OPTIONAL = ("colors", "tangents")


class _Drawable(msgspec.Struct):
    name: str
    joint: _Index
    materials: Annotated[tuple[Material, ...], msgspec.Meta(min_length=1)]
    arrays: _Numbers


class _Clip(msgspec.Struct):
    name: str
    duration: float
    start: float
    visibility: dict[_Index, VisibilityTrack]
    arrays: _Numbers


class _Asset(msgspec.Struct):
    """Mappings whose order counts are lists of pairs, since the header's keys are sorted."""

    joints: tuple[str, ...]
    skeleton: _Numbers
    drawables: list[_Drawable]
    clips: list[tuple[str, _Clip]]
    images: list[tuple[str, int]]
    visible: dict[_Index, bool]
    mesh_groups: dict[_Index, int]
    notes: tuple[Note, ...]
    unit_metres: Annotated[float, msgspec.Meta(gt=0)]
    axes: tuple[str, str, str]


def pack_asset(asset: Asset, dialect: str = "") -> bytes:
    """`dialect` is the one that it was baked under; a mesh as its reader left it has none."""
    writer = Writer()

    def arrays(owner: object, fields: dict[str, Any]) -> _Numbers:
        return {name: writer.add(array) for name in fields if (array := getattr(owner, name)) is not None}

    def clip(c: Clip) -> _Clip:
        tracks = {int(j): tuple((float(t), bool(on)) for t, on in keys) for j, keys in c.visibility.items()}
        return _Clip(c.name, float(c.duration), float(c.start), tracks, arrays(c, _CLIP))

    content = _Asset(
        asset.skeleton.names,
        arrays(asset.skeleton, _SKELETON),
        [_Drawable(d.name, int(d.joint), d.materials, arrays(d, _DRAWABLE)) for d in asset.drawables],
        [(name, clip(value)) for name, value in asset.clips.items()],
        [(name, writer.add(np.frombuffer(image, np.uint8))) for name, image in asset.images.items()],
        {int(joint): bool(shown) for joint, shown in asset.visible.items()},
        {int(joint): int(group) for joint, group in asset.mesh_groups.items()},
        asset.notes,
        float(asset.unit_metres),
        asset.axes,
    )
    return writer.finish(KIND, dialect, content)


def unpack_asset(data: Buffer, name: str) -> Asset:
    """An asset whose arrays are views of `data`. Every index in it has been checked."""
    reader = Reader(data, name)

    def arrays(numbers: _Numbers, fields: dict[str, Any]) -> dict[str, Array]:
        present = (field for field in fields if field in numbers or field not in _OPTIONAL)
        return {field: reader.take(numbers.get(field, -1), fields[field]) for field in present}

    def drawable(d: _Drawable) -> Drawable:
        return Drawable(d.name, d.joint, materials=d.materials, **arrays(d.arrays, _DRAWABLE))

    def clip(c: _Clip) -> Clip:
        if any(a[0] > b[0] for track in c.visibility.values() for a, b in pairwise(track)):
            raise MalformedError(f"the visibility keys of clip {c.name!r} are out of order")
        return Clip(c.name, c.duration, visibility=c.visibility, start=c.start, **arrays(c.arrays, _CLIP))

    with damage_in(name):
        content = reader.content(KIND, _Asset)
        asset = Asset(
            Skeleton(content.joints, **arrays(content.skeleton, _SKELETON)),
            tuple(map(drawable, content.drawables)),
            {key: clip(value) for key, value in content.clips},
            {key: reader.take(number, np.uint8).tobytes() for key, number in content.images},
            content.visible,
            content.mesh_groups,
            content.notes,
            content.unit_metres,
            content.axes,
        )
        if any(len(d.positions) and not d.influences.size for d in asset.drawables):
            raise MalformedError("a drawable's vertices are bound to nothing")
    _check_limits(asset, name)
    return asset


def _check_limits(asset: Asset, name: str) -> None:
    # Baking may add a node for each part of a drawable, and a root.
    limits.NODES.check(len(asset.skeleton) - len(asset.drawables) - 1, name)
    limits.VERTICES.check(sum(len(drawable.positions) for drawable in asset.drawables), name)
    limits.TRIANGLES.check(asset.triangle_count, name)
    limits.KEYS.check(sum(len(clip.times) for clip in asset.clips.values()), name)
    depths = [-1]
    for parent in asset.skeleton.parents[1:].tolist():
        depths.append(depths[parent] + 1)
    limits.NESTING.check(max(depths), name)
