"""Turns what FBX, MTL and `.x` say about a surface into a material of glTF's model."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from sprue.assets import Material, TextureRef
from sprue.assets.color import to_linear, to_srgb
from sprue.assets.material import (
    BASE_COLOR,
    EMISSIVE,
    METALLIC,
    METALLIC_ROUGHNESS,
    NORMAL,
    OPACITY,
    ROUGHNESS,
    Placement,
)
from sprue.core.arguments import MOST
from sprue.core.errors import SprueError
from sprue.core.tree import file_name
from sprue.formats.images import decode_image
from sprue.formats.reading import Reading

PLAIN_SPECULAR = 0.25
"""The `SpecularFactor` of FBX that Blender doubles to glTF's 4% reflectance of all but metal."""

_BLACK = (0.0, 0.0, 0.0)
_NORMAL_NAME = re.compile(r"normal|(?<![a-z])(n|nm|nml|nor|norm|nrm|ddn)\d*\.\w+$", re.IGNORECASE)
_OCCLUSION_NAME = re.compile(r"occlusion|(?<![a-z])(ao|occ)(?![a-z])", re.IGNORECASE)
_BLENDER_VERSION = re.compile(r"(\d{1,4})\.(\d{1,4})")


@dataclass
class Surface:
    """A material as its file gives it. Numbers may be out of range, and each factor multiplies its map."""

    name: str
    color: Sequence[float] = (1.0, 1.0, 1.0)
    opacity: float = 1.0
    """0 is read as 1: several exporters write it for materials that are not transparent at all."""
    maps: dict[str, TextureRef] = field(default_factory=dict)
    linear: bool = False
    """Whether `color` and `emissive` are in linear light, and not sRGB."""
    metallic: float = 0.0
    roughness: float = 1.0
    emissive: Sequence[float] = _BLACK
    emissive_factor: float = 1.0
    normal_scale: float = 1.0
    tints_texture: bool = False
    """Whether `color` multiplies the colour map. In most files the map replaces it."""
    has_highlight: bool = False
    """Whether it has a specular highlight of its own, for which glTF's model has no place."""

    def material(self, reading: Reading) -> Material:
        """Return the material. As the engine reads it, it has only a colour and a colour map."""
        color = [*map(_unit, self.color), _unit(self.opacity) or 1.0]
        if BASE_COLOR in self.maps and not self.tints_texture:
            color[:3] = 1.0, 1.0, 1.0
        elif self.linear:
            color = to_srgb(np.array(color)).tolist()
        red, green, blue, alpha = color
        maps = self._maps(reading)
        material = Material(self.name, (red, green, blue, alpha), maps=tuple(sorted(maps.items())))
        if reading.as_engine:
            return material
        if self.has_highlight:
            hint = "for a glossy surface, give it a roughness in a physical material"
            message = f"the specular highlight of {'{}' if self.name else 'an unnamed material'} is not read"
            reading.note("material-highlight-dropped", message, self.name or None, hint)
        emissive, strength = self._emission()
        return replace(
            material,
            metallic=_unit(self.metallic),
            roughness=_unit(self.roughness),
            emissive=emissive,
            emissive_strength=strength,
            normal_scale=self.normal_scale if NORMAL in maps and abs(self.normal_scale) <= MOST else 1.0,
        )

    def _maps(self, reading: Reading) -> dict[str, TextureRef]:
        maps = dict(self.maps)
        color, opacity = maps.get(BASE_COLOR), maps.get(OPACITY)
        if color and opacity and color.key == opacity.key:
            del maps[OPACITY]  # it stands for the colour map's alpha, which counts anyway
        if reading.as_engine:
            if maps.keys() - {BASE_COLOR}:
                reading.note("mesh-content-dropped", "only the colour map of {} is read", self.name)
            return {BASE_COLOR: color} if color else {}
        if METALLIC in maps and maps[METALLIC] == maps.get(ROUGHNESS):  # one image has both, as in glTF
            maps[METALLIC_ROUGHNESS] = maps.pop(METALLIC)
            del maps[ROUGHNESS]
        for first, second in ((BASE_COLOR, OPACITY), (ROUGHNESS, METALLIC)):
            if first in maps and second in maps and maps[first].placement != maps[second].placement:
                message = f"the {second} map of {{}} takes the UV set and transform of its {first} map"
                hint = "give both maps the same ones, since they become one image"
                reading.note("mesh-content-dropped", message.replace("base_color", "colour"), self.name, hint)
        return maps

    def _emission(self) -> tuple[tuple[float, float, float], float]:
        """Return the linear emissive colour within 0..1, and the strength that takes it past 1."""
        if not (self.emissive_factor > 0 and any(part > 0 for part in self.emissive)):
            return _BLACK, 1.0
        light = np.nan_to_num(np.array(self.emissive, float)).clip(0, MOST)
        if not self.linear:
            light = to_linear(light) * light.clip(1)
        light = (light * min(self.emissive_factor, MOST)).clip(0, MOST)
        strength = max(float(light.max()), 1.0)
        red, green, blue = (light / strength).tolist()
        return (red, green, blue), strength

    def light_emissive_map(self) -> None:
        """Make a black emissive colour white if there is an emissive map. Exporters leave the colour so."""
        if EMISSIVE in self.maps and not any(self.emissive):
            self.emissive = (1.0, 1.0, 1.0)


def flipped_placement(offset: Sequence[float], rotation: float, scale: Sequence[float]) -> Placement | None:
    """Return the placement of a map whose file has V upwards, or `None` if a number is not finite.

    There the coordinates are scaled, turned anticlockwise by `rotation` radians, and offset.
    """
    if not all(abs(number) <= MOST for number in (*offset, rotation, *scale)):
        return None
    top_left = offset[0] - math.sin(rotation) * scale[1], offset[1] + math.cos(rotation) * scale[1]
    return Placement(0, (top_left[0] + 0.0, 1 - top_left[1]), rotation + 0.0, (scale[0], scale[1]))


def blender_version(text: str) -> tuple[int, int] | None:
    """Return the first version in the text with which Blender signs a file, such as (2, 79)."""
    return (int(found[1]), int(found[2])) if (found := _BLENDER_VERSION.search(text)) else None


def is_normal_map(path: str, content: Callable[[], bytes]) -> bool:
    """Whether a bump map holds normals and not heights: by its name, or else by being mostly blue."""
    if _NORMAL_NAME.search(file_name(path)):
        return True
    try:
        red, green, blue = decode_image(content(), path)[..., :3].mean((0, 1))
    except SprueError:
        return False
    return bool(blue > max(red, green) + 32)


def is_occlusion_map(path: str) -> bool:
    """Whether an ambient map is named as occlusion. Most are copies of the colour map, or add light."""
    return bool(_OCCLUSION_NAME.search(file_name(path)))


def note_unread_map(kind: str, material: str, reading: Reading) -> None:
    """Note a map that has no place in glTF's model. `kind` is the file's own word for it."""
    bump = "bump" in kind.lower()
    hint = "if it holds normals and not heights, put `normal` in its file's name" if bump else ""
    reading.note("mesh-content-dropped", f"the {kind[:80]} map of {{}} is not read", material, hint)


def _unit(number: float) -> float:
    return 0.0 if number < 0 else float(number) if number < 1 else 1.0
