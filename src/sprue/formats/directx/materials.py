"""Converts `Material` objects. Exporters fill in a highlight unasked, so that does not become a roughness."""

from msgspec.structs import replace

from sprue.assets import Material, TextureRef
from sprue.assets.material import BASE_COLOR, EMISSIVE, NORMAL
from sprue.formats.directx.objects import Cursor, DataObject, XFile, note_unread, text
from sprue.formats.reading import Reading
from sprue.formats.surfaces import Surface, note_unread_map

_MAPS = {b"texturefilename": BASE_COLOR, b"normalmapfilename": NORMAL}
_SPECULAR, _EMISSIVE = slice(5, 8), slice(8, 11)
"""Where these colours lie: after the colour, the alpha and the power."""


def read_material(file: XFile, item: DataObject, reading: Reading) -> Material:
    """Return the material of a `Material` object."""
    note_unread(item.children, reading)
    name = text(item.name)
    *color, opacity = Cursor(file, item).floats(4).tolist()
    numbers = file.floats[item.first : item.last].tolist()
    surface = Surface(name, color, opacity, has_highlight=any(numbers[_SPECULAR]))
    for child in item.children:
        path = _path(child.strings[0], name, reading) if child.kind in _MAPS and child.strings else ""
        if path and surface.maps.setdefault(_MAPS[child.kind], TextureRef(path)).key != path:
            note_unread_map("second", name, reading)
    emissive = numbers[_EMISSIVE]
    if len(emissive) < 3 or not any(part > 0 for part in emissive):
        return surface.material(reading)
    surface.emissive = [min(part, 1.0) for part in emissive]
    if BASE_COLOR in surface.maps:  # Direct3D adds it to the light, caps the sum, and multiplies the texture
        if min(emissive) >= 1:
            return replace(surface.material(reading), emissive=(0.0, 0.0, 0.0), unlit=True)
        surface.maps[EMISSIVE] = surface.maps[BASE_COLOR]
    return surface.material(reading)


def _path(stored: bytes, material: str, reading: Reading) -> str:
    """Return a texture's path, or "" for the uninitialised memory that some exporters write in its place."""
    if stored and (min(stored) < 0x20 or not (stored.isascii() or b"." in stored)):
        message = f"the texture of material {material!r} is named by the bytes {stored[:16].hex(' ')}"
        reading.note("texture-name-garbled", message, hint="assign the texture and export it again")
        return ""
    return text(stored).replace("\\\\", "\\")
