"""Packs the textures of an outfit's meshes into pages, so that the meshes can share a batch.

It is the last step before batching, and no pass: export and `Crowd.frame` take the meshes as they were.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import msgspec
import numpy as np

from sprue.assets import Drawable, Material, Note
from sprue.assets.checks import checked_array
from sprue.assets.material import UV_SETS
from sprue.atlasing.atlas import Atlas, pack_meshes
from sprue.core.arrays import Array
from sprue.core.damage import damage_in
from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.model.resources import image_bytes
from sprue.outfit.meshes import OutfitMesh, PassContext, split_by_maps

_INDEX, _UVS = "index", "uvs"


class Packing(msgspec.Struct, frozen=True):
    """The recipe of an outfit's `Atlas`."""

    mesh: str
    size: int
    content: str
    """A digest of the outfit's faces, UVs, materials and images, as the passes have left them."""

    @property
    def files(self) -> tuple[str, ...]:
        """The first of the mesh files."""
        return (self.mesh,)


def packed(
    meshes: Sequence[OutfitMesh], context: PassContext, size: int
) -> tuple[list[OutfitMesh], Atlas | None]:
    """Return meshes whose materials and UVs are those of an atlas of at most `size` pixels, and that atlas.

    A mesh stays as it is if it has a texture in another slot, which lies on the same UVs, or one that the
    host has placed in an atlas of its own. With no other mesh, there is no atlas.
    """
    chosen = [not any(item.textures[1:]) and item.textures[0] not in context.options.atlas for item in meshes]
    items = [item for item, is_chosen in zip(meshes, chosen, strict=True) if is_chosen]
    if not items:
        return list(meshes), None
    drawables, image = [item.mesh for item in items], cache(partial(image_bytes, context.resources))
    file = context.outfit.parts[items[0].part].model.definition.mesh
    recipe = Packing(file, size, digest(*_contents(drawables, image)))
    name = f"atlas-{digest(repr(recipe))[:16]}"
    arrays = context.resources.derived(
        recipe, lambda: _as_arrays(pack_meshes(drawables, image, size, name, compact=False))
    )
    with damage_in(f"the atlas of {file}"):
        atlas = _from_arrays(arrays)
        new, done = iter(list(atlas.applied_to(drawables))), []
    for item, is_chosen in zip(meshes, chosen, strict=True):
        done += _with_mesh(item, next(new)) if is_chosen else [item]
    return done, atlas


def _with_mesh(item: OutfitMesh, mesh: Drawable) -> list[OutfitMesh]:
    own = split_by_maps(mesh, lambda material: (material.texture, *item.textures[1:]))
    return [item._replace(textures=textures, maps=maps, mesh=faces) for textures, maps, faces in own]


def _contents(meshes: Sequence[Drawable], image: Callable[[str], bytes]) -> Iterator[bytes | str]:
    """Yield all that the atlas of some meshes depends on."""
    for mesh in meshes:
        yield repr(mesh.materials)
        yield from (array.tobytes() for array in (mesh.positions, mesh.triangles, mesh.triangle_materials))
        yield from (mesh.vertices.values(name).tobytes() for name in ("colors", *UV_SETS))
    shown = (material for mesh in meshes for material in mesh.shown_materials)
    for key in dict.fromkeys(key for material in shown for key in material.texture_keys()):
        try:
            yield image(key)
        except SprueError as error:
            yield error.message


def _as_arrays(atlas: Atlas) -> dict[str, Array]:
    files = {_INDEX: msgspec.json.encode((atlas.materials, atlas.notes)), **atlas.images}
    return {_UVS: atlas.uvs, **{key: np.frombuffer(data, np.uint8) for key, data in files.items()}}


def _from_arrays(arrays: Mapping[str, Array]) -> Atlas:
    files = {key: array.tobytes() for key, array in arrays.items() if key != _UVS}
    materials, notes = msgspec.json.decode(
        files.pop(_INDEX), type=tuple[tuple[Material, ...], tuple[Note, ...]]
    )
    return Atlas(materials, checked_array(arrays[_UVS], "UVs", np.float32, None, 2), files, notes)
