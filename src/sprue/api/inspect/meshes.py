"""The summary of a mesh file."""

from collections.abc import Iterator

import numpy as np

from sprue.api.inspect.retargeting import humanoid_bones
from sprue.api.inspect.summary import Summary, Table, numbers, seconds
from sprue.assets import Asset, Clip, Drawable, Material, Sampler, Skeleton, TextureRef
from sprue.assets.material import BASE_COLOR, EXTENSION_MAP
from sprue.core.wording import abridged, counted, listed

_UNNAMED = "(unnamed)"
_MOST_LISTED = 4
_NOISE = 1e-6
"""The fraction of the largest coordinate below which a value is rounding, and is shown as 0."""


def summarise_asset(asset: Asset, title: str) -> Summary:
    """Summarise a mesh file: its totals, box, joints, drawables, morphs, materials, maps, clips and notes."""
    skeleton, drawables = asset.skeleton, asset.drawables
    box = asset.bounds()
    low, high = np.where(np.abs(box) > _NOISE * np.abs(box).max(), box, 0)
    totals = (
        counted(asset.triangle_count, "triangle"),
        counted(len(drawables), "drawable"),
        counted(len(skeleton) - 1, "joint"),
        counted(len(asset.clips), "clip"),
    )
    facts = {
        "holds": ", ".join(totals),
        "size": numbers(high - low, " x ") if drawables else "",
        "box": f"{numbers(low)} to {numbers(high)}" if drawables else "",
        "unit": f"{asset.unit_metres:g} m" if asset.unit_metres != 1 else "",
        "axes": "right {}, up {}, front {}".format(*asset.axes) if asset.axes != Asset.axes else "",
    }
    materials = dict.fromkeys(material for each in drawables for material in each.shown_materials)
    tables = [
        Table(("joint", "visibility"), [*_joints(asset)]),
        Table(("drawable", "triangles", "vertices", "skin", "materials"), [*map(_drawable, drawables)]),
        Table(
            ("morph", "drawable", "weight", "vertices"), [row for each in drawables for row in _morphs(each)]
        ),
        Table(("material", "colour", "texture", "shading"), [_material(each, asset) for each in materials]),
        Table(
            ("map", "material", "texture", "placement"),
            [row for each in materials for row in _maps(each, asset)],
        ),
        Table(
            ("clip", "length", "joints", "keys", "shows and hides", "morphs"),
            [_clip(clip, skeleton) for clip in asset.clips.values()],
        ),
        humanoid_bones(asset),
        Table(("note", "message"), [(note.code, note.message) for note in asset.notes]),
    ]
    return Summary(title, facts, tables)


def _joints(asset: Asset) -> Iterator[tuple[str, ...]]:
    """Yield the joints depth first, each indented under its parent."""
    children: list[list[int]] = [[] for _ in asset.skeleton.names]
    for joint, parent in enumerate(asset.skeleton.parents.tolist()[1:], 1):
        children[parent].append(joint)
    pending = [(joint, 0) for joint in reversed(children[0])]
    while pending:
        joint, depth = pending.pop()
        state = {True: "shown", False: "hidden", None: ""}[asset.visible.get(joint)]
        group = f"group {asset.mesh_groups[joint]}" if joint in asset.mesh_groups else ""
        yield "  " * depth + (asset.skeleton.names[joint] or _UNNAMED), listed([state, group])
        pending += [(child, depth + 1) for child in reversed(children[joint])]


def _drawable(drawable: Drawable) -> tuple[str, ...]:
    bones = set(drawable.joints[drawable.influences[drawable.weights > 0]].tolist())
    return (
        drawable.name or _UNNAMED,
        f"{len(drawable.triangles):,}",
        f"{len(drawable.positions):,}",
        counted(len(bones), "bone") if bones - {drawable.joint} else "",
        listed(material.name for material in drawable.shown_materials),
    )


def _morphs(drawable: Drawable) -> Iterator[tuple[str, ...]]:
    for target in drawable.morphs:
        yield target.name, drawable.name or _UNNAMED, numbers([target.weight]), f"{len(target.rows):,}"


def _material(material: Material, asset: Asset) -> tuple[str, ...]:
    color = "#" + "".join(f"{round(min(max(part, 0), 1) * 255):02x}" for part in material.color)
    glow = numbers(part * material.emissive_strength for part in material.emissive)
    shading = (
        "unlit" if material.unlit else "",
        f"metallic {material.metallic:.4g}" if material.metallic else "",
        f"roughness {material.roughness:.4g}" if material.roughness != 1 else "",
        f"emissive {glow}" if any(material.emissive) else "",
        *(name for name, _ in material.extensions),
    )
    texture = _texture(material.texture or "", asset)
    return material.name or _UNNAMED, color.removesuffix("ff"), texture, ", ".join(filter(None, shading))


def _maps(material: Material, asset: Asset) -> Iterator[tuple[str, ...]]:
    """Yield each map, but for a base colour's of which the material's own row says everything."""
    for name, ref in material.maps:
        if (placement := _placement(ref)) or name != BASE_COLOR:
            label = name.rpartition("/")[2] if name.startswith(EXTENSION_MAP) else name.replace("_", " ")
            yield label, material.name or _UNNAMED, _texture(ref.key, asset), placement


def _texture(key: str, asset: Asset) -> str:
    return f"{key} (embedded)" if key in asset.images else key


def _placement(ref: TextureRef) -> str:
    """Say how a map differs from one that lies on the first UV set, repeats and is drawn smooth."""
    (uv_set, offset, rotation, scale), sampler = ref.placement, ref.sampler
    parts = (
        f"UV set {uv_set}" if uv_set else "",
        f"offset {numbers(offset)}" if any(offset) else "",
        f"turned {np.degrees(rotation):.4g} degrees" if rotation else "",
        f"scale {numbers(scale)}" if scale != (1, 1) else "",
        f"wrap {sampler.wrap_u} {sampler.wrap_v}" if sampler[:2] != Sampler()[:2] else "",
        "nearest" if sampler.mag_filter == "nearest" else "",
    )
    return ", ".join(filter(None, parts))


def _clip(clip: Clip, skeleton: Skeleton) -> tuple[str, ...]:
    switched = listed(skeleton.names[joint] or _UNNAMED for joint in clip.visibility)
    keys = len(clip.times) + sum(len(curve.times) for curve in clip.curves)
    morphs = abridged([*dict.fromkeys(curve.name for curve in clip.curves)], _MOST_LISTED)
    return clip.name, seconds(clip.duration), f"{len(clip.joints):,}", f"{keys:,}", switched, morphs
