"""Gives an asset one material for each alpha mode, so that each is one draw call."""

from dataclasses import replace

from sprue.assets import Asset, Note
from sprue.atlasing.atlas import pack_meshes
from sprue.atlasing.layout import check_size
from sprue.atlasing.limit import image_size, limit_textures
from sprue.atlasing.plan import listed_names
from sprue.atlasing.sides import with_common_sides
from sprue.core.errors import SprueError
from sprue.meshops.merge import merge_materials
from sprue.meshops.strip import without_idle_attributes

_NAME = "atlas"


def atlas_asset(asset: Asset, size: int) -> tuple[Asset, list[Note]]:
    """Pack an asset's textures into pages of at most `size` pixels a side, and note what is not carried.

    The drawables keep their order, bindings and morph targets. A material that cannot be packed stays as it
    is, with a note, and its textures are held to `size` too. Attributes that no map reads are dropped.

    Raises:
        UsageError: `size` is wrong, or too small for the padding that the asset's charts need.
    """
    size = check_size(size, "size")

    def image(key: str) -> bytes:
        if key not in asset.images:
            raise SprueError(f"{key} is not embedded")
        return asset.images[key]

    name = _NAME
    while any(key.startswith(f"{name}_") for key in asset.images):  # as in a file that has an atlas already
        name += "2"
    atlas = pack_meshes(asset.drawables, image, size, name, compact=True)
    meshes, notes = with_common_sides(list(atlas.applied_to(asset.drawables)), asset.drawables)
    meshes = [without_idle_attributes(merge_materials(mesh)) for mesh in meshes]
    notes = [*atlas.notes, *notes]

    keys = (key for mesh in meshes for material in mesh.materials for key in material.texture_keys())
    kept = {key: asset.images[key] for key in keys if key in asset.images}
    if large := [key for key, data in kept.items() if max(image_size(data, key)) > size]:
        message = f"textures that are not packed are shrunk to {size:,} pixels too"
        hint = "a larger atlas keeps more detail"
        notes.append(Note("export-atlas-shrunk", f"{message}: {listed_names(large)}", hint))
    packed = replace(asset, drawables=tuple(meshes), images={**atlas.images, **kept})
    return limit_textures(packed, size), notes
