"""Works out, once for every renderer, how each range of a batch is drawn."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal
from weakref import WeakKeyDictionary

from sprue.assets import Asset, Material
from sprue.assets.material import (
    LOOSE_MAPS,
    METALLIC,
    METALLIC_ROUGHNESS,
    NORMAL,
    OCCLUSION,
    ROUGHNESS,
    Alpha,
)
from sprue.core.errors import SprueError
from sprue.formats.images import decode_image
from sprue.formats.loose_maps import MapPacker
from sprue.model import Resources
from sprue.model.resources import image_bytes
from sprue.outfit.geometry import BatchGeometry
from sprue.runtime.context import Context

Shading = Literal["plain", "pbr", "unlit"]

_SURFACE_MAPS = {NORMAL, OCCLUSION, METALLIC_ROUGHNESS, METALLIC, ROUGHNESS}
_GLOSSY = 0.35
"""The roughness under which a bare colour counts as polished. Exporters' defaults are all above it."""


@dataclass(frozen=True, eq=False)
class DrawMaterial:
    """A range's material, with its way of drawing decided."""

    source: Material
    resources: Resources
    prepared: dict[Any, Any]
    """Where a renderer keeps what it has made of textures: its context's `textures`."""
    tinted: bool
    """Whether the material's colour or a vertex's is not solid."""
    cull: bool
    """Whether the backs of faces may be left out. They show through the holes that cuts leave."""
    shading: Shading
    """How it is lit.

    "plain" multiplies the colours, as they are stored, by matt light. "pbr" is glTF's metallic-roughness
    model in linear light, in the studio of `rendering.environment`. "unlit" shows the base colour as it is.
    """
    pages: Mapping[str, bytes] = field(default_factory=dict)
    """The files of the atlas that its batch has, by key."""

    @property
    def packed(self) -> Material:
        """The source with its loose maps packed into glTF's, less any that cannot be read.

        It raises a `SprueError` if a map that they are packed into cannot be read.
        """
        return self._packing[0]

    @property
    def loose_faults(self) -> tuple[str, ...]:
        """Why each loose map that `packed` lacks cannot be read."""
        return self._packing[1]

    @cached_property
    def _packing(self) -> tuple[Material, tuple[str, ...]]:
        with suppress(SprueError):
            return self._packer.packed(self.source), ()
        faults = {}
        for key in (ref.key for name, ref in self.source.maps if name in LOOSE_MAPS):
            try:
                decode_image(self.image(key), key)
            except SprueError as error:
                faults[key] = str(error)
        readable = self.source.with_keys(lambda key: None if key in faults else key)
        return self._packer.packed(readable), tuple(faults.values())

    def image(self, key: str) -> bytes:
        """Return the file behind a key of `packed`."""
        return self.pages[key] if key in self.pages else self._packer.image(key)

    @property
    def _packer(self) -> MapPacker:
        packer: MapPacker = self.prepared.setdefault(
            MapPacker, MapPacker(partial(image_bytes, self.resources))
        )
        return packer

    def alpha_with(self, see_through: bool) -> Alpha:
        """Return the source's alpha mode, or "opaque" if it blends but neither colours nor texture need it.

        `see_through` says whether any pixel of the texture is not solid.
        """
        solid = self.source.alpha == "blend" and not (see_through or self.tinted)
        return "opaque" if solid else self.source.alpha


_resolved: WeakKeyDictionary[BatchGeometry, tuple[DrawMaterial, ...]] = WeakKeyDictionary()


def draw_materials(geometry: BatchGeometry, context: Context) -> tuple[DrawMaterial, ...]:
    """Return the material of each range. They are kept for as long as the geometry lives."""
    if geometry not in _resolved:
        pbr = {part: _needs_pbr(geometry.assets[part]) for part in {span.part for span in geometry.ranges}}
        _resolved[geometry] = tuple(
            DrawMaterial(
                span.material,
                context.resources,  # not the context, which would keep the geometry alive for ever
                context.textures,
                tinted=bool(geometry.colors[span.vertices, 3].min() < 1),
                cull=not (geometry.cut or span.material.double_sided),
                shading="unlit" if span.material.unlit else "pbr" if pbr[span.part] else "plain",
                pages=geometry.pages.files,
            )
            for span in geometry.ranges
        )
    return _resolved[geometry]


def _needs_pbr(asset: Asset) -> bool:
    """Whether a mesh file is lit in linear light. One file has one look, whatever it is worn with."""
    return any(
        _is_more_than_colour(each) for drawable in asset.drawables for each in drawable.shown_materials
    )


def _is_more_than_colour(material: Material) -> bool:
    """Whether a material has something that plain shading cannot show.

    A metal factor and a roughness of 1 are what glTF assumes where a file states neither, so they are no sign
    of metal.
    """
    return not material.unlit and (
        any(name in _SURFACE_MAPS for name, _ in material.maps)
        or max(material.emissive) * material.emissive_strength > 0
        or (material.metallic > 0 and (material.metallic, material.roughness) != (1, 1))
        or (material.roughness < _GLOSSY and material.texture is None)
    )
