"""Decides which sets of UVs an FBX mesh has, and which of them each map uses.

Importers disagree about the offset and the rotation of an FBX texture, and Blender and FOnline's engine take
every map from the first set. So a map's transform is worked into its coordinates, and the colour map's come
first. Only tiling is left to the texture, since all agree on that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, Material, Placement, TextureRef
from sprue.assets.material import UV_SETS
from sprue.formats.fbx_writer.maps import FBX_MAPS

_FLIP = np.array([[1.0, 0, 0], [0, -1, 1], [0, 0, 1]])
"""FBX has the origin at the bottom left of an image."""


class MapUvs(NamedTuple):
    """The coordinates of one map in an FBX file."""

    uv_set: int = 0
    tiling: tuple[float, float] = (1.0, 1.0)
    """The texture's `Scaling`, which multiplies the coordinates."""


class UvLayout(NamedTuple):
    """The sets of UVs for the faces of one material."""

    sets: Sequence[Placement]
    """What each set of the file holds."""
    maps: dict[str, MapUvs]


def set_name(number: int) -> str:
    """Return the name by which a texture chooses a set."""
    return f"UVMap{number or ''}"


def uv_layout(material: Material, drawable: Drawable) -> UvLayout:
    """Lay out the sets for one of a drawable's materials. A set that no map uses keeps its number."""
    count = 1 + max(n for n, name in enumerate(UV_SETS) if name in drawable.vertices.attributes)
    refs = {name: ref for name in FBX_MAPS if (ref := material.map(name))}
    wanted = [ref.placement for ref in refs.values()]
    sets, maps = [*map(Placement, range(count))], {}
    if wanted:
        if wanted[0].uv_set < count:
            sets[wanted[0].uv_set] = sets[0]
        sets[0] = wanted[0]
    for name, ref in refs.items():
        placement, plain = ref.placement, Placement(ref.placement.uv_set)
        if placement not in sets:
            if tiling := _tiling(ref, sets[0]):
                maps[name] = MapUvs(0, tiling)
                continue
            if plain in sets and plain not in wanted:
                sets[sets.index(plain)] = placement
            else:
                sets.append(placement)
        maps[name] = MapUvs(sets.index(placement))
    return UvLayout(sets, maps)


def _tiling(ref: TextureRef, first: Placement) -> tuple[float, float] | None:
    """Return the factors on the file's first set that put a map in its place, if there are any."""
    own, other = (_FLIP @ np.vstack([each.matrix, (0, 0, 1)]) @ _FLIP for each in (ref.placement, first))
    if ref.placement.uv_set != first.uv_set or not np.linalg.det(other):
        return None
    relative = (own @ np.linalg.inv(other))[:2]
    repeats = np.array([ref.sampler.wrap_u, ref.sampler.wrap_v]) != "clamp"
    relative[:, 2] -= np.rint(relative[:, 2]) * repeats
    u, v = relative.diagonal().tolist()
    return (u, v) if u and v and np.allclose(relative, [[u, 0, 0], [0, v, 0]], 0, 1e-6) else None
