"""Converts FBX materials. What a Phong material's numbers mean depends on the program that wrote them."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from sprue.assets import Material, TextureRef
from sprue.assets.color import WHITE
from sprue.assets.material import (
    BASE_COLOR,
    EMISSIVE,
    METALLIC,
    NORMAL,
    OCCLUSION,
    OPACITY,
    ROUGHNESS,
    UV_SETS,
    Placement,
    Sampler,
)
from sprue.core.tree import file_name
from sprue.formats.fbx import records
from sprue.formats.reading import Reading
from sprue.formats.surfaces import (
    PLAIN_SPECULAR,
    Surface,
    blender_version,
    flipped_placement,
    is_normal_map,
    is_occlusion_map,
    note_unread_map,
)

_PBR_MAPS = {
    "emission_color": EMISSIVE,
    "normal_map": NORMAL,
    "ambient_occlusion": OCCLUSION,
    "metalness": METALLIC,
    "roughness": ROUGHNESS,
    "opacity": OPACITY,
}
_PHONG_MAPS = {
    "EmissiveColor": EMISSIVE,
    "EmissiveFactor": EMISSIVE,
    "NormalMap": NORMAL,
    "TransparencyFactor": OPACITY,
    "TransparentColor": OPACITY,
}
_PRINCIPLED_MAPS = {"ReflectionFactor": METALLIC, "Shininess": ROUGHNESS, "ShininessExponent": ROUGHNESS}
"""Where Blender has put the maps of its Principled BSDF since 2.80, and where Sprue puts its own."""
_UNREAD_LAYERS = {
    "transmission_factor": "transmission",
    "coat_factor": "clear coat",
    "sheen_factor": "sheen",
    "subsurface_factor": "subsurface scattering",
}
_LIGHTING = "Maya|TEX_global_", "Maya|TEX_brdf_lut"
"""The properties on which Stingray keeps the viewport's environment, which is no part of a material."""
_ENGINE_HINT = "connect one image file straight to its diffuse colour, and export it with a relative path"


class Materials:
    """The materials of one file. A texture names its UV set, so each mesh may need its own version."""

    def __init__(self, scene: records.Scene, reading: Reading) -> None:
        self._scene, self._reading = scene, reading
        self._is_blender = scene.creator.startswith("Blender")
        self._is_sprue = scene.creator.startswith("Sprue") and "linear" in scene.creator
        version = blender_version(scene.creator) if self._is_blender else None
        self._is_principled = self._is_sprue or (version or (0, 0)) >= (2, 80)
        self._made: dict[tuple[int, tuple[str, ...]], Material] = {}
        self.images: dict[str, bytes] = {}
        """The embedded images of the materials that were asked for."""

    def get(self, number: int, uv_sets: Sequence[str]) -> Material:
        """Return a material, for a mesh whose UV sets have these names."""
        key = number, tuple(uv_sets)
        if key not in self._made:
            material = self._made[key] = self._material(self._scene.materials[number], uv_sets)
            embedded = self._scene.images
            self.images |= {path: embedded[path] for path in material.texture_keys() if path in embedded}
        return self._made[key]

    def _material(self, record: records.Material, uv_sets: Sequence[str]) -> Material:
        textures, values = self._textures(record), record.values
        maps = {name: self._placed(texture, uv_sets) for name, texture in textures.items()}
        if key := self._color_key(record, textures.get(BASE_COLOR)):
            maps[BASE_COLOR] = replace(maps.get(BASE_COLOR) or TextureRef(key), key=key)
        else:
            maps.pop(BASE_COLOR, None)
        surface = Surface(
            record.name,
            values.get("base_color", WHITE),
            _opacity(record),
            maps,
            linear=self._is_blender or self._is_sprue,
            emissive=values.get("emission_color", (0.0, 0.0, 0.0)),
            emissive_factor=record.number("emission_factor", 1.0),
            normal_scale=record.number("BumpFactor", 1.0),
            tints_texture=self._is_sprue and not self._reading.as_engine,
            has_highlight=self._has_highlight(record),
        )
        if record.is_pbr:
            surface.metallic, surface.roughness = record.number("metalness", 0), record.number("roughness", 1)
        elif self._is_principled:
            shininess = record.number("Shininess", record.number("ShininessExponent", 0.0))
            surface.metallic = record.number("ReflectionFactor", 0.0)
            surface.roughness = 1 - math.sqrt(max(shininess, 0.0)) / 10
        if not self._is_sprue:
            self._replace_mapped_factors(surface, record)
        material = surface.material(self._reading)
        if self._reading.as_engine or not record.is_pbr:
            return material
        for name, layer in _UNREAD_LAYERS.items():
            if record.number(name, 0.0):
                self._reading.note("mesh-content-dropped", f"the {layer} of {{}} is not read", record.name)
        return replace(material, double_sided=record.double_sided, unlit=record.unlit)

    def _has_highlight(self, record: records.Material) -> bool:
        """Whether a Phong material's specular says more than glTF's model does."""
        if self._is_principled:
            return not math.isclose(record.number("SpecularFactor", PLAIN_SPECULAR), PLAIN_SPECULAR)
        factor = record.number("SpecularFactor", 1.0)
        return not record.is_pbr and factor > 0 and any(record.values.get("SpecularColor", ()))

    def _replace_mapped_factors(self, surface: Surface, record: records.Material) -> None:
        """Set to 1 each factor that has a map. A modelling tool shows the map in its place."""
        if METALLIC in surface.maps:
            surface.metallic = 1.0
        if ROUGHNESS in surface.maps:
            surface.roughness = 1.0
        if OPACITY in surface.maps and not self._reading.as_engine:
            surface.opacity = 1.0
        props = {prop for prop, _ in record.textures}
        if "EmissiveFactor" in props:
            surface.emissive_factor = 1.0
        if "EmissiveColor" in props or "emission_color" in record.pbr_textures:
            surface.emissive = WHITE if EMISSIVE in surface.maps else surface.emissive

    def _textures(self, record: records.Material) -> dict[str, records.Texture]:
        """Return the texture of each map that the model has, and note the others."""
        every = self._scene.textures
        named = [] if record.texture is None else [(BASE_COLOR, record.texture)]
        props = {number: prop for prop, number in record.textures}
        for slot, (number, enabled) in record.pbr_textures.items():
            if enabled and ("bump" not in props.get(number, "") or self._holds_normals(every[number])):
                named.append((_PBR_MAPS[slot], number))
        slots = _PHONG_MAPS | _PRINCIPLED_MAPS if self._is_principled else _PHONG_MAPS
        for prop, number in sorted(record.textures, key=lambda use: use[0] not in slots):
            if name := slots.get(prop) or self._guessed(prop, every[number]):
                named.append((name, number))
        textures: dict[str, records.Texture] = {}
        for name, number in named:
            if every[number].file:
                textures.setdefault(name, every[number])
        read = {texture.file for texture in textures.values()}
        off = {number for number, enabled in record.pbr_textures.values() if not enabled}
        for prop, number in record.textures:
            if every[number].file not in read and number not in off and not prop.startswith(_LIGHTING):
                note_unread_map(prop, record.name, self._reading)
            elif every[number].files > 1:
                message = f"only the first layer of the {prop[:80]} map of {{}} is read"
                self._reading.note(
                    "mesh-content-dropped", message, record.name, "bake the layers to one image"
                )
        return textures

    def _guessed(self, prop: str, texture: records.Texture) -> str | None:
        """Return the map, if any, that a bump or ambient map stands for."""
        if prop == "Bump" and self._holds_normals(texture):
            return NORMAL
        is_ambient = prop in ("AmbientColor", "AmbientFactor")
        return OCCLUSION if is_ambient and (self._is_sprue or is_occlusion_map(texture.file)) else None

    def _holds_normals(self, texture: records.Texture) -> bool:
        return is_normal_map(texture.file, lambda: self._scene.images.get(texture.file, b""))

    def _color_key(self, record: records.Material, texture: records.Texture | None) -> str:
        """Return the colour map's path, or "". The engine may take another than the modelling tool shows."""
        shown = texture.file if texture else ""
        imported = file_name(record.engine_texture)
        if imported and imported == file_name(shown):
            return shown
        if imported or shown:
            message = f"the engine draws the material {{}} with {imported or 'no texture'}"
            message += f" in place of {shown}" if shown else ""
            self._reading.note("texture-not-imported", message, record.name, _ENGINE_HINT)
        return imported if self._reading.as_engine else shown

    def _placed(self, texture: records.Texture, uv_sets: Sequence[str]) -> TextureRef:
        """Return a texture with its place and its wrap. The engine heeds neither."""
        if self._is_blender:  # it writes its Mapping node's scale inverted, and its turn negated, in radians
            scale, turn = [1 / part if part else 1.0 for part in texture.scale], -texture.rotation[2]
        else:
            scale, turn = [*texture.scale], math.radians(texture.rotation[2])
        placement = None if texture.swaps_uv else flipped_placement(texture.offset, turn, scale)
        as_engine = self._reading.as_engine
        if placement is None or any(texture.rotation[:2]) or (as_engine and placement.is_transformed):
            message = "the offset, rotation and scale of {} are not read"
            self._reading.note("mesh-content-dropped", message, texture.file)
            placement = Placement()
        number = uv_sets.index(texture.uv_set) if texture.uv_set and texture.uv_set in uv_sets else 0
        if number >= (1 if as_engine else len(UV_SETS)):
            message = f"the UV set {texture.uv_set[:80]!r} of {{}} is not read, so it lies on the first"
            self._reading.note("mesh-content-dropped", message, texture.file, "make that set the first")
            number = 0
        if as_engine:
            return TextureRef(texture.file)
        wrap_u, wrap_v = texture.clamps
        sampler = Sampler("clamp" if wrap_u else "repeat", "clamp" if wrap_v else "repeat")
        return TextureRef(texture.file, placement._replace(uv_set=number), sampler)


def _opacity(record: records.Material) -> float:
    """Return the stated opacity, or else what the transparency leaves. A black colour there means none."""
    tint = sum(record.values.get("TransparentColor", WHITE)) / 3
    left = 1 - record.number("TransparencyFactor", 0.0) * (tint or 1.0)
    return record.number("opacity", record.number("Opacity", left))
