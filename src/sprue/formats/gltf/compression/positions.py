"""Finds damage that a decoder lets through. Neither Draco nor meshopt has a checksum."""

from collections.abc import Sequence

import msgspec
import numpy as np

from sprue.core.arrays import Doubles
from sprue.formats.gltf.compression import records
from sprue.formats.gltf.compression.refusals import damaged
from sprue.formats.gltf.file import GltfFile
from sprue.formats.gltf.schema import Vector3

_OWN_SLACK, _SHARED_SLACK = 0.04, 0.01
"""How far quantising may move a vertex out of its box, as parts of the longest side of that box and of the
box around all primitives. An encoder may lay one grid over them all."""


def check_positions(
    gltf: GltfFile, stated: records.Root, decoded: Sequence[records.DecodedPositions]
) -> None:
    """Refuse decoded positions that lie well outside the box that the file states for them."""
    boxes = {each: box for each in decoded if (box := _box(gltf, stated, each)) is not None}
    if not boxes:
        return
    shared = _SHARED_SLACK * np.ptp(np.concatenate([*boxes.values()]), axis=0).max()
    for each, (low, high) in boxes.items():
        points = gltf.stored(each.accessor, "VEC3")
        slack = shared + _OWN_SLACK * (high - low).max() + 1e-5 * np.abs([low, high]).max()
        if not ((points >= low - slack) & (points <= high + slack)).all():
            raise damaged(each.what, f"its positions lie outside the box that accessor {each.stated} states")


def _box(gltf: GltfFile, stated: records.Root, positions: records.DecodedPositions) -> Doubles | None:
    """Return the (2, 3) box in the units of the stored values, or `None` if the file gives none."""
    bounds = stated.accessors[positions.stated]
    try:
        box = np.array(msgspec.convert((bounds.min, bounds.max), tuple[Vector3, Vector3]))
    except msgspec.ValidationError:
        return None
    # Some exporters scale the box of normalised integers, though the format says not to.
    is_scaled = gltf.root.accessors[positions.accessor].normalized and np.abs(box).max() <= 1
    return None if is_scaled or (box[0] > box[1]).any() else box
