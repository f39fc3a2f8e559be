"""Finds the textures in a material's extensions, and tells which extensions can travel to another file.

An extension that Sprue does not draw is kept as JSON. Each of its textures becomes one of the material's
maps, named by its place, and only what a `TextureRef` cannot hold stays in the JSON.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sprue.assets import MAPS
from sprue.assets.material import BASE_COLOR, EXTENSION_MAP

UNLIT, EMISSIVE_STRENGTH = "KHR_materials_unlit", "KHR_materials_emissive_strength"
TRANSFORM = "KHR_texture_transform"
SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
"""Its diffuse colour and map are the material's base colour and map, so that overrides and tints apply."""

_TEXTURE_KEY = re.compile("texture|map", re.IGNORECASE)
_OUTSIDE = re.compile(
    r"index|ids|(accessor|bufferView|image|material|mesh|node|packet|sampler|source|technique|texture)s?"
    r"|\w+Texture"
)
"""The keys under which a number, or a list of them, counts something elsewhere in the file."""


class TextureSlot(NamedTuple):
    """A place in an extension's JSON that refers to a texture: `holder[key]`."""

    name: str
    """The name of the material's map."""
    holder: Any
    key: str | int


def texture_slots(extension: str, json: dict[str, Any]) -> list[TextureSlot]:
    """List the objects with an `index` that lie under a key which speaks of a texture or a map."""
    names = {path: name for name, path in MAPS.items()}
    names[f"{EXTENSION_MAP}{SPECULAR_GLOSSINESS}/diffuseTexture"] = BASE_COLOR
    return [
        TextureSlot(names.get(path, path), holder, key)
        for path, label, holder, key in _values(json, EXTENSION_MAP + extension)
        if _is_texture(label, holder[key])
    ]


def refers_outside(json: dict[str, Any]) -> bool:
    """Whether an extension has numbers, other than its textures', that would be wrong in another file."""
    return any(
        type(holder[key]) is int and _OUTSIDE.fullmatch(label) for _, label, holder, key in _values(json, "")
    )


def _is_texture(label: str, value: Any) -> bool:
    return isinstance(value, dict) and "index" in value and bool(_TEXTURE_KEY.search(label))


def _values(json: dict[str, Any], root: str) -> Iterator[tuple[str, str, Any, str | int]]:
    """Yield the path, the nearest key, the holder and the place of each value outside textures and extras."""
    pending: list[tuple[str, str, Any]] = [(root, "", json)]
    while pending:
        above, outer, holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            path, label = f"{above}/{key}", key if isinstance(key, str) else outer
            yield path, label, holder, key
            if (
                isinstance(holder[key], dict | list)
                and key != "extras"
                and not _is_texture(label, holder[key])
            ):
                pending.append((path, label, holder[key]))
