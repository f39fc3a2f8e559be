"""Reads glTF materials."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

from sprue.assets import MAPS, Material, TextureRef
from sprue.assets.color import to_srgb
from sprue.assets.material import BASE_COLOR, EXTENSION_MAP, UV_SETS
from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.core.errors import LimitError, SprueError
from sprue.formats.gltf import schema
from sprue.formats.gltf.extensions import (
    EMISSIVE_STRENGTH,
    SPECULAR_GLOSSINESS,
    UNLIT,
    can_travel,
    texture_slots,
)
from sprue.formats.gltf.file import GltfFile, pick
from sprue.formats.gltf.schema import value_at
from sprue.formats.gltf.textures import Textures

_UNREAD = TextureRef("")
"""Stands for a map that could not be read, until `Material.with_keys` drops it with its factor."""

T = TypeVar("T")


class PlacedMaterial(NamedTuple):
    """A material, with the sets of coordinates that its maps use."""

    material: Material
    far_sets: Mapping[str, int] = {}
    """The `UV_SETS` that hold a later set of the file in place of their own, each with that set's number."""


class Materials:
    """The materials of one file, each read when first used."""

    def __init__(self, gltf: GltfFile) -> None:
        self.textures = Textures(gltf)
        self._gltf = gltf
        self._reading = gltf.reading
        self._materials: dict[int | None, PlacedMaterial] = {None: PlacedMaterial(Material(alpha="opaque"))}

    def __getitem__(self, index: int | None) -> PlacedMaterial:
        if index is not None and index not in self._materials:
            self._materials[index] = self._read(pick(self._gltf.root.materials, index, "material"), index)
        return self._materials[index]

    def _read(self, json: dict[str, Any], index: int) -> PlacedMaterial:
        label = name if isinstance(name := json.get("name"), str) and name else f"material {index}"
        source = _typed(json, schema.Material, label)
        material = _with_factors(source, json)
        uses = {
            name: use for name, path in MAPS.items() if (use := value_at(json, *path.split("/"))) is not None
        }
        if source.extensions.specular_glossiness and uses.pop(BASE_COLOR, None):
            message = "the diffuse map of {} is read in place of its base-colour map"
            self._reading.note("mesh-extras-dropped", message, label)
        carried = []
        for name, body in sorted(json.get("extensions", {}).items()):
            if self._travels(name, body):
                for slot in texture_slots(name, body):
                    use = uses[slot.name] = slot.holder[slot.key]
                    limits.MATERIAL_MAPS.check(len(uses), self._reading.path)
                    own = {key: use[key] for key in use if key not in ("texCoord", "extensions")}
                    slot.holder[slot.key] = own | {"index": 0}
                if name == SPECULAR_GLOSSINESS:
                    body.pop("diffuseFactor", None)
                    body.pop("diffuseTexture", None)
                carried.append((name, msgspec.json.encode(body).decode()))
        refs = {name: self._ref(name, use, label) for name, use in uses.items()}
        far_sets = self._fit_uv_sets(refs, label)
        material = replace(material, maps=tuple(sorted(refs.items())), extensions=tuple(carried))
        return PlacedMaterial(material.with_keys(lambda key: key or None), far_sets)

    def _travels(self, name: str, body: Any) -> bool:
        """Return whether an extension is carried as JSON, and note what becomes of one that is not drawn."""
        if name in (UNLIT, EMISSIVE_STRENGTH):
            return False
        if not isinstance(body, dict) or name in self._gltf.root.extensions or not can_travel(body):
            message = (
                "these material extensions need more of the file than its textures, and are not read: {}"
            )
            self._reading.note("mesh-content-dropped", message, name)
            return False
        message = "these material extensions go into an exported GLB, but Sprue draws without them: {}"
        self._reading.note("material-not-drawn", message, name, "view the export to see their effect")
        return True

    def _ref(self, name: str, use: Any, label: str) -> TextureRef:
        """Read one map. Only a fault in the base colour's stops the file."""
        try:
            return self.textures.ref(_typed(use, schema.TextureUse, label)) or _UNREAD
        except SprueError as error:
            if name == BASE_COLOR or isinstance(error, LimitError):
                raise
            message = f"the {_map_label(name)} of {{}} is not read: {error.message[:300]}"
            self._reading.note("mesh-content-dropped", message, label, error.hint)
            return _UNREAD

    def _fit_uv_sets(self, refs: dict[str, TextureRef], label: str) -> dict[str, int]:
        """Move the maps on sets past `UV_SETS` to sets that no map uses, and return `far_sets`."""
        used = dict.fromkeys(ref.placement.uv_set for ref in refs.values() if ref.key)
        free = [number for number in reversed(range(len(UV_SETS))) if number not in used]
        moved = dict(zip((number for number in used if number >= len(UV_SETS)), free, strict=False))
        for name, ref in refs.items():
            if (number := ref.placement.uv_set) in moved:
                refs[name] = replace(ref, placement=ref.placement._replace(uv_set=moved[number]))
            elif number >= len(UV_SETS):
                message = f"the {_map_label(name)} of {{}} is not read, as its maps use too many UV sets"
                self._reading.note("mesh-content-dropped", message, label, f"use {len(UV_SETS)} at most")
                refs[name] = _UNREAD
        return {UV_SETS[near]: far for far, near in moved.items()}


def _typed(json: Any, kind: type[T], label: str) -> T:
    try:
        return msgspec.convert(json, kind, strict=False)
    except msgspec.ValidationError as error:
        raise MalformedError(f"the material {label[:80]!r} is not valid glTF: {error}") from None


def _map_label(name: str) -> str:
    """Return the key that a map has in the file, such as `normalTexture`."""
    return MAPS.get(name, name.removeprefix(EXTENSION_MAP)).rpartition("/")[2][:80]


def _with_factors(source: schema.Material, json: dict[str, Any]) -> Material:
    """Return a material without its maps and carried extensions.

    An unstated metal factor is 1, as in glTF, unless the material states no shading or uses another model.
    """
    pbr, extensions = source.pbr_metallic_roughness, source.extensions
    older, unlit = extensions.specular_glossiness, value_at(json, "extensions", UNLIT) is not None
    has_shading = bool(json.keys() - {"name", "alphaMode", "alphaCutoff", "doubleSided", "extras"})
    metallic = (
        float(has_shading and not older and not unlit) if pbr.metallic_factor is None else pbr.metallic_factor
    )
    color = older.diffuse_factor if older else pbr.base_color_factor
    # Older exporters write a bright glow as a factor past 1.
    brightest = max(1.0, *source.emissive_factor)
    red, green, blue = (max(part, 0.0) / brightest for part in source.emissive_factor)
    return Material(
        source.name,
        tuple(to_srgb(np.clip(color, 0, 1)).tolist()),
        schema.ALPHA_MODES[source.alpha_mode],
        source.alpha_cutoff,
        source.double_sided,
        metallic=_fraction(metallic),
        roughness=_fraction(pbr.roughness_factor),
        emissive=(red, green, blue),
        emissive_strength=max(extensions.emissive_strength.emissive_strength, 0.0) * brightest,
        normal_scale=source.normal_texture.scale if source.normal_texture else 1.0,
        occlusion_strength=_fraction(source.occlusion_texture.strength) if source.occlusion_texture else 1.0,
        unlit=unlit,
    )


def _fraction(value: float) -> float:
    return min(max(value, 0.0), 1.0)
