"""The summary of a mesh file."""

from collections.abc import Iterator

import numpy as np

from sprue.api.inspect.summary import Summary, Table, numbers, seconds
from sprue.assets import Asset, Clip, Drawable, Material, Skeleton
from sprue.core.wording import counted, listed

_UNNAMED = "(unnamed)"
_NOISE = 1e-6
"""The fraction of the largest coordinate below which a value is rounding, and is shown as 0."""


def summarise_asset(asset: Asset, title: str) -> Summary:
    """Summarise a mesh file: its totals, box, joints, drawables, materials, clips and the reader's notes."""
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
    materials = dict.fromkeys(each.materials[index] for each in drawables for index in each.used_materials)
    tables = [
        Table(("joint", "visibility"), [*_joints(asset)]),
        Table(("drawable", "triangles", "vertices", "skin", "materials"), [*map(_drawable, drawables)]),
        Table(("material", "colour", "texture"), [_material(material, asset) for material in materials]),
        Table(
            ("clip", "length", "joints", "keys", "shows and hides"),
            [_clip(clip, skeleton) for clip in asset.clips.values()],
        ),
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
        listed(drawable.materials[index].name for index in drawable.used_materials),
    )


def _material(material: Material, asset: Asset) -> tuple[str, ...]:
    color = "#" + "".join(f"{round(min(max(part, 0), 1) * 255):02x}" for part in material.color)
    texture = material.texture or ""
    return (
        material.name or _UNNAMED,
        color.removesuffix("ff"),
        f"{texture} (embedded)" if texture in asset.images else texture,
    )


def _clip(clip: Clip, skeleton: Skeleton) -> tuple[str, ...]:
    switched = listed(skeleton.names[joint] or _UNNAMED for joint in clip.visibility)
    return clip.name, seconds(clip.duration), f"{len(clip.joints):,}", f"{len(clip.times):,}", switched
