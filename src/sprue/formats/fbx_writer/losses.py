"""Finds what materials and vertices have that FBX cannot hold."""

from collections.abc import Iterable, Iterator, Sequence

from sprue.assets import Drawable, Material
from sprue.assets.material import EXTENSION_MAP, METALLIC_ROUGHNESS
from sprue.core.wording import abridged
from sprue.formats.fbx_writer.maps import FBX_MAPS
from sprue.formats.fbx_writer.meshes import WRITTEN_ATTRIBUTES

_MOST_LISTED = 6
_WRITTEN_MAPS = {*FBX_MAPS, METALLIC_ROUGHNESS}
_SMOOTH = None, "linear_mipmap_linear"


def fbx_losses(drawables: Sequence[Drawable]) -> Iterator[str]:
    """Yield a sentence for each thing in the drawables' materials and vertices that is not written to FBX."""
    owners: dict[str, list[str]] = {}
    for drawable in drawables:
        for material in (drawable.materials[index] for index in drawable.used_materials):
            for loss in _material_losses(material):
                owners.setdefault(loss, []).append(material.name or drawable.name)
        for target in drawable.morphs:
            if "tangents" in target.deltas and target.deltas["tangents"].any():
                owners.setdefault("FBX's morph targets cannot turn tangents", []).append(target.name)
        for name in sorted(drawable.vertices.attributes.keys() - WRITTEN_ATTRIBUTES):
            owners.setdefault("these vertex attributes are not written to FBX", []).append(name)
    return (f"{loss}: {listed(names)}" for loss, names in owners.items())


def listed(names: Iterable[str]) -> str:
    """Return the first few distinct names, for the end of a loss's sentence."""
    return abridged(list(dict.fromkeys(names)), _MOST_LISTED)


def _material_losses(material: Material) -> Iterator[str]:
    if material.double_sided:
        yield "FBX cannot mark a material as double-sided"
    if material.alpha == "mask":
        yield "FBX cannot mark a material as cut out by alpha, so it blends"
    if material.unlit:
        yield "FBX cannot mark a material as unlit"
    for name, _ in material.extensions:
        yield f"FBX has no place for {name}"
    for name, ref in material.maps:
        if name in _WRITTEN_MAPS:
            if "mirror" in (ref.sampler.wrap_u, ref.sampler.wrap_v):
                yield "FBX has no mirrored wrap, so the texture repeats"
            if ref.sampler.mag_filter == "nearest" or ref.sampler.min_filter not in _SMOOTH:
                yield "FBX has no texture filters, so the texture is drawn smooth and with mipmaps"
        elif not name.startswith(EXTENSION_MAP):  # those go with their extension
            yield f"FBX has no place for the {name} map"
