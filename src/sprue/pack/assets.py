"""Writes assets as packs and reads them back. The structs here are the stored format of a mesh."""

from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec.structs import asdict

from sprue.assets import (
    ATTRIBUTES,
    Asset,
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
    VisibilityTrack,
)
from sprue.assets.material import UV_SETS, MagFilter, MinFilter, Wrap, is_map
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.core.damage import MalformedError, damage_in
from sprue.pack.container import Buffer, Reader, Writer

KIND = "mesh"

_Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
_Numbers = dict[str, int]
"""The number of each array field that is present."""

_SKELETON = {"parents": np.int32, "rest": np.float64, "trs": np.float64}
_CURVE = {"times": np.float64, "values": np.float32, "tangents": np.float32}
_CLIP = {"headers": np.int32, **_CURVE}
_FACES = {"triangles": np.int32, "triangle_materials": np.int32, "joints": np.int32, "offsets": np.float64}
_ALWAYS = ("weights", *(name for name, row in ATTRIBUTES.items() if row.always))


class _Map(msgspec.Struct, omit_defaults=True):
    """A `TextureRef`, with the fields of its `Placement` and its `Sampler`."""

    key: str
    uv_set: Annotated[int, msgspec.Meta(ge=0, lt=len(UV_SETS))] = 0
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    wrap_u: Wrap = "repeat"
    wrap_v: Wrap = "repeat"
    mag_filter: MagFilter | None = None
    min_filter: MinFilter | None = None


class _Material(msgspec.Struct):
    name: str = ""
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    texture: str | None = None
    """Version 1's only map, the base colour. Version 2 writes that among the `maps` instead."""
    alpha: Literal["opaque", "mask", "blend"] = "blend"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    metallic: _Fraction = 0.0
    roughness: _Fraction = 1.0
    emissive: tuple[_Fraction, _Fraction, _Fraction] = (0.0, 0.0, 0.0)
    maps: dict[str, _Map] = {}
    emissive_strength: Annotated[float, msgspec.Meta(ge=0)] = 1.0
    normal_scale: float = 1.0
    occlusion_strength: _Fraction = 1.0
    unlit: bool = False
    extensions: tuple[tuple[str, str], ...] = ()


class _Morph(msgspec.Struct):
    name: str
    weight: float
    rows: int
    deltas: _Numbers


class _Drawable(msgspec.Struct):
    name: str
    joint: _Index
    materials: Annotated[tuple[_Material, ...], msgspec.Meta(min_length=1)]
    arrays: _Numbers
    morphs: tuple[_Morph, ...] = ()


class _Curve(msgspec.Struct):
    joint: _Index
    name: str
    interpolation: Interpolation
    arrays: _Numbers


class _Clip(msgspec.Struct):
    name: str
    duration: float
    start: float
    visibility: dict[_Index, VisibilityTrack]
    arrays: _Numbers
    curves: tuple[_Curve, ...] = ()


class _Asset(msgspec.Struct):
    """The content of a mesh pack. The header's keys are sorted, so an ordered mapping is a list of pairs."""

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
    z_up_joints: tuple[_Index, ...] | None = None
    copyright: str = ""


def pack_asset(asset: Asset, dialect: str = "") -> bytes:
    """Return an asset's pack. `dialect` is the one that it was baked under, or "" for a mesh as read."""
    writer = Writer()

    def arrays(owner: object, fields: dict[str, Any]) -> _Numbers:
        return {name: writer.add(array) for name in fields if (array := getattr(owner, name)) is not None}

    def drawable(d: Drawable) -> _Drawable:
        columns = {name: writer.add(column) for name, column in d.vertices.columns.items()}
        materials, faces = tuple(map(_stored, d.materials)), arrays(d, _FACES)
        return _Drawable(d.name, int(d.joint), materials, columns | faces, tuple(map(morph, d.morphs)))

    def morph(target: MorphTarget) -> _Morph:
        deltas = {name: writer.add(values) for name, values in target.deltas.items()}
        return _Morph(target.name, float(target.weight), writer.add(target.rows), deltas)

    def clip(c: Clip) -> _Clip:
        tracks = {int(j): tuple((float(t), bool(on)) for t, on in keys) for j, keys in c.visibility.items()}
        curves = tuple(_Curve(int(k.joint), k.name, k.interpolation, arrays(k, _CURVE)) for k in c.curves)
        return _Clip(c.name, float(c.duration), float(c.start), tracks, arrays(c, _CLIP), curves)

    content = _Asset(
        asset.skeleton.names,
        arrays(asset.skeleton, _SKELETON),
        [*map(drawable, asset.drawables)],
        [(name, clip(value)) for name, value in asset.clips.items()],
        [(name, writer.add(np.frombuffer(image, np.uint8))) for name, image in asset.images.items()],
        {int(joint): bool(shown) for joint, shown in asset.visible.items()},
        {int(joint): int(group) for joint, group in asset.mesh_groups.items()},
        asset.notes,
        float(asset.unit_metres),
        asset.axes,
        asset.z_up_joints,
        asset.copyright,
    )
    return writer.finish(KIND, dialect, content)


def unpack_asset(data: Buffer, name: str) -> Asset:
    """Return the asset in a pack, with every index checked. Its arrays are views of `data`."""
    reader = Reader(data, name)

    def arrays(numbers: _Numbers, fields: dict[str, Any]) -> dict[str, Array]:
        present = (field for field in fields if field in numbers or field != "tangents")
        return {field: reader.take(numbers.get(field, -1), fields[field]) for field in present}

    def drawable(d: _Drawable) -> Drawable:
        types = {name: np.float32 for name in (*d.arrays, *_ALWAYS) if name not in _FACES}
        vertices = Vertices([*map(morph, d.morphs)], **arrays(d.arrays, types | {"influences": np.int32}))
        materials, faces = tuple(map(_material, d.materials)), arrays(d.arrays, _FACES)
        return Drawable(name=d.name, joint=d.joint, vertices=vertices, materials=materials, **faces)

    def morph(m: _Morph) -> MorphTarget:
        deltas = {name: reader.take(number, np.float32) for name, number in m.deltas.items()}
        return MorphTarget(m.name, reader.take(m.rows, np.int32), deltas, m.weight)

    def clip(c: _Clip) -> Clip:
        if any(a[0] > b[0] for track in c.visibility.values() for a, b in pairwise(track)):
            raise MalformedError(f"the visibility keys of clip {c.name!r} are out of order")
        curves = tuple(
            Curve(k.joint, k.name, interpolation=k.interpolation, **arrays(k.arrays, _CURVE))
            for k in c.curves
        )
        keys = arrays(c.arrays, _CLIP)
        return Clip(c.name, c.duration, visibility=c.visibility, start=c.start, curves=curves, **keys)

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
            content.z_up_joints,
            content.copyright,
        )
    _check_limits(asset, name)
    return asset


def _stored(material: Material) -> _Material:
    fields = asdict(material)
    fields["maps"] = {name: _Map(ref.key, *ref.placement, *ref.sampler) for name, ref in material.maps}
    return _Material(**fields)


def _material(stored: _Material) -> Material:
    if unknown := [name for name in stored.maps if not is_map(name)]:
        raise MalformedError(f"there is no material map {unknown[0]!r}")
    for name, text in stored.extensions:
        try:
            msgspec.json.decode(text, type=dict)
        except (msgspec.DecodeError, RecursionError):
            raise MalformedError(f"the material extension {name!r} is not a JSON object") from None
    fields = asdict(stored)
    fields["maps"] = tuple((name, _texture(stored.maps[name])) for name in sorted(stored.maps))
    texture, material = fields.pop("texture"), Material(**fields)
    return material.with_texture(texture) if texture else material


def _texture(m: _Map) -> TextureRef:
    placement = Placement(m.uv_set, m.offset, m.rotation, m.scale)
    return TextureRef(m.key, placement, Sampler(m.wrap_u, m.wrap_v, m.mag_filter, m.min_filter))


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
