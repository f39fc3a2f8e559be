"""Chooses between the texture that a modelling tool shows and the one that the engine imports."""

from sprue.core.tree import file_name
from sprue.formats.fbx import records
from sprue.formats.reading import Reading

_HINT = "connect one image file straight to its diffuse colour, and export it with a relative path"


def color_map(material: records.Material, texture: records.Texture | None, reading: Reading) -> str:
    """Return the path of a material's colour map, or "". `texture` is the one that a modelling tool shows."""
    shown = texture.file if texture else ""
    imported = file_name(material.engine_texture)
    if imported and imported == file_name(shown):
        return shown
    if imported or shown:
        message = f"the engine draws the material {{}} with {imported or 'no texture'}"
        message += f" in place of {shown}" if shown else ""
        reading.note("texture-not-imported", message, material.name, _HINT)
    return imported if reading.as_engine else shown
