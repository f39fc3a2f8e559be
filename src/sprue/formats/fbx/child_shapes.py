"""Copies blend shapes out of ufbx, in the child process."""

from typing import Any

from sprue.formats.fbx.child_objects import indices, numbers

Drivers = dict[tuple[int, str], list[Any]]
"""The channels whose weight a property holds, by the id of the property's element and by its name."""

_WEIGHT = "DeformPercent"
_OWN_WEIGHTS_FROM_VERSION = 7000


def channel_records(mesh: Any) -> list[dict[str, Any]]:
    """Return a `records.BlendChannel` for each channel of a mesh."""
    return [
        {
            "number": channel.typed_id,
            "name": channel.name,
            "deformer": deformer.name,
            "weight": channel.weight,
            "shapes": [_shape(key.shape, key.target_weight) for key in channel.keyframes],
        }
        for deformer in mesh.blend_deformers
        for channel in deformer.channels
    ]


def weight_drivers(scene: Any) -> Drivers:
    """Return what drives each channel: its own property, or in FBX 6 one of its mesh's."""
    drivers = {(channel.element_id, _WEIGHT): [channel] for channel in scene.blend_channels}
    if drivers and scene.metadata.version < _OWN_WEIGHTS_FROM_VERSION:
        for link in scene.connections_dst:
            if link.src_prop and (channels := drivers.get((link.dst.element_id, link.dst_prop))):
                drivers.setdefault((link.src.element_id, link.src_prop), []).extend(channels)
    return drivers


def _shape(shape: Any, full_weight: float) -> dict[str, Any]:
    return {
        "name": shape.name,
        "full_weight": full_weight,
        "vertices": indices(shape.offset_vertices),
        "positions": numbers(shape.position_offsets),
        "normals": numbers(shape.normal_offsets),
        "masks": numbers([shape.offset_weights]),
    }
