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

_DEEPEST = 16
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


class _Value(NamedTuple):
    """One value within an extension's JSON: `holder[path[-1]]`."""

    path: tuple[str | int, ...]
    label: str
    """The value's key, or that of the list which holds it."""
    holder: Any
    value: Any

    @property
    def is_texture(self) -> bool:
        return (
            isinstance(self.value, dict)
            and "index" in self.value
            and bool(_TEXTURE_KEY.search(self.label[-80:]))
        )


def texture_slots(extension: str, json: dict[str, Any]) -> Iterator[TextureSlot]:
    """Yield the objects with an `index` that lie under a key which speaks of a texture or a map."""
    names = {path: name for name, path in MAPS.items()}
    names[f"{EXTENSION_MAP}{SPECULAR_GLOSSINESS}/diffuseTexture"] = BASE_COLOR
    for item in _values(json):
        if item.is_texture:
            path = EXTENSION_MAP + "/".join(map(str, (extension, *item.path)))
            yield TextureSlot(names.get(path, path), item.holder, item.path[-1])


def can_travel(json: dict[str, Any]) -> bool:
    """Whether an extension is right in another file: it refers to nothing in this one but textures."""
    return not any(
        len(item.path) > _DEEPEST or (type(item.value) is int and _OUTSIDE.fullmatch(item.label[-80:]))
        for item in _values(json)
    )


def extension_names(json: dict[str, Any]) -> set[str]:
    """Return the extensions that a material has, at any depth outside its textures."""
    found = (item.value for item in _values(json) if item.label == "extensions")
    return {name for names in found if isinstance(names, dict) for name in names}


def _values(json: dict[str, Any]) -> Iterator[_Value]:
    """Yield every value that lies in no texture and no `extras`, down to one level past `_DEEPEST`."""
    pending = [_Value((), "", None, json)]
    while pending:
        path, label, _, holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            item = _Value((*path, key), key if isinstance(key, str) else label, holder, holder[key])
            yield item
            is_nested = isinstance(item.value, dict | list) and key != "extras" and not item.is_texture
            if is_nested and len(item.path) <= _DEEPEST:
                pending.append(item)
