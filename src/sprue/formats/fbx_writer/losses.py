"""Finds what materials and vertices have that FBX cannot hold."""

from collections.abc import Iterable, Iterator, Sequence

from sprue.assets import Drawable, Material
from sprue.assets.material import EXTENSION_MAP, OCCLUSION
from sprue.core.wording import abridged
from sprue.formats.fbx_writer.meshes import WRITTEN_ATTRIBUTES

_MOST_LISTED = 6
_SMOOTH = None, "linear_mipmap_linear"


def fbx_losses(drawables: Sequence[Drawable], copyright: str = "") -> Iterator[str]:
    """Yield a sentence for each thing in an asset's drawables, and for its copyright, that FBX lacks."""
    owners = {"FBX has no line of copyright": [repr(copyright[:200])]} if copyright else {}
    for drawable in drawables:
        for material in drawable.shown_materials:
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
    if material.map(OCCLUSION):
        yield "FBX has no occlusion map, so it is written as the ambient one, which Blender and Unity ignore"
    for sampler in (ref.sampler for name, ref in material.maps if not name.startswith(EXTENSION_MAP)):
        if "mirror" in (sampler.wrap_u, sampler.wrap_v):
            yield "FBX has no mirrored wrap, so the texture repeats"
        if sampler.mag_filter == "nearest" or sampler.min_filter not in _SMOOTH:
            yield "FBX has no texture filters, so the texture is drawn smooth and with mipmaps"
