"""Makes the one texture that the engine draws a material with, and reports what that leaves out."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

import msgspec
import numpy as np

from sprue.assets import Asset, Drawable, Material, Placement
from sprue.assets.color import WHITE
from sprue.assets.material import BASE_COLOR, OPACITY
from sprue.core.errors import SprueError
from sprue.core.output_folder import safe_name
from sprue.core.png import encode_png
from sprue.formats.fbx_writer import fbx_losses
from sprue.formats.fbx_writer.losses import listed
from sprue.formats.fbx_writer.maps import MapBaker, without_unused_alpha
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.report import Report, explained

_BLANK = "/tint"
"""The key of a white image. No path of a tree starts with a slash."""
_BLANK_IMAGE = encode_png(np.full((4, 4, 3), 255, np.uint8))


class NewTextures:
    """Adds colour maps to the new tree, with the colour and the opacity map worked into each."""

    def __init__(self, old: OldTree, new: NewTree, report: Report) -> None:
        self._new, self._report = new, report
        self._baker = MapBaker(lambda key: _BLANK_IMAGE if key == _BLANK else old.image(key))
        self._paths: dict[tuple[str, str], str] = {}
        self.copies: dict[tuple[str, str], str] = {}
        """By its key and a mesh's folder, the path of each colour map that is used with the same pixels."""

    def textured(self, asset: Asset, folder: str) -> Asset:
        """Return an asset whose materials name only a colour map each, which lies in `folder`."""
        drawables = (
            replace(drawable, materials=tuple(self._material(each, folder) for each in drawable.materials))
            for drawable in asset.drawables
        )
        return replace(asset, drawables=tuple(drawables))

    def made(self, material: Material, folder: str) -> str | None:
        """Return the path in `folder` of a texture that shows a material's colour, or `None` if its own does.

        A material that has no map gets a texture of one colour. An image that cannot be read is a loss.
        """
        maps = tuple(item for item in material.maps if item[0] in (BASE_COLOR, OPACITY))
        source = msgspec.structs.replace(material, color=(*material.color[:3], 1.0), maps=maps)
        source = without_unused_alpha(source)
        source = source if source.texture else source.with_texture(_BLANK)
        try:
            key = self._baker.with_color(source).texture
        except SprueError as error:
            if source.color[:3] != WHITE or source.map(OPACITY):
                message = f"it is not tinted or given an opacity map: {explained(error)}"
                self._report.add("loss", material.texture or maps[0][1].key, message)
            return None
        if key is None or key == material.texture:
            return None
        if (key, folder) not in self._paths:
            stem = safe_name(posixpath.splitext(posixpath.basename(key))[0]).replace("Parent", "parent")
            path = self._new.claim(posixpath.join(folder, stem), ".png")
            self._paths[key, folder] = self._new.put(path, self._baker.image(key))
            for _, ref in maps:
                self._report.add("change", ref.key, f"also saved as {path}, with the colour and the opacity")
        return self._paths[key, folder]

    def _material(self, material: Material, folder: str) -> Material:
        plain = without_unused_alpha(material.with_keys(lambda _: None))
        if not has_color_map(material):
            return plain
        if path := self.made(material, folder):
            plain = msgspec.structs.replace(plain, color=(*WHITE, plain.color[3]))
        elif material.texture and (path := self._new.texture(material.texture, folder)):
            self.copies[material.texture, folder] = path
        else:
            return plain
        ref = material.map(BASE_COLOR) or material.map(OPACITY)
        return plain.with_map(BASE_COLOR, ref).with_texture(posixpath.basename(path))


def has_color_map(material: Material) -> bool:
    """Whether a material has a texture in the new tree, which then holds its colour too."""
    return bool(material.texture or without_unused_alpha(material).map(OPACITY))


def surface_changes(asset: Asset) -> Iterator[str]:
    """Yield a line of the report for each way in which the engine would misdraw a file's colour maps."""
    materials = [m for drawable in asset.drawables for m in drawable.shown_materials if has_color_map(m)]
    if names := [m.name for m in materials if m.map(OPACITY)]:
        yield f"the opacity map is now the alpha of the colour map, in {listed(map(repr, names))}"
    if names := [m.name for m in materials if m.color[:3] != WHITE]:
        yield f"the colour is now multiplied into the colour map, in {listed(map(repr, names))}"
    if names := [m.name for m in materials if m.placement() != Placement()]:
        yield f"the colour map's UV set and transform are now the first UVs, in {listed(map(repr, names))}"


def surface_losses(asset: Asset) -> Iterator[str]:
    """Yield a sentence for each thing about a file's materials that the engine does not draw."""
    materials = [material for drawable in asset.drawables for material in drawable.shown_materials]
    if maps := {name for material in materials for name, _ in material.maps} - {BASE_COLOR, OPACITY}:
        names = sorted(name.rpartition("/")[2] for name in maps)
        yield f"the engine draws only colour maps, and not these: {', '.join(names)}"
    clamped = [
        material.name or drawable.name
        for drawable in asset.drawables
        for index, material in enumerate(drawable.materials)
        if (ref := material.map(BASE_COLOR)) and "clamp" in (ref.sampler.wrap_u, ref.sampler.wrap_v)
        if (np.abs(drawable.uvs[drawable.triangles[drawable.triangle_materials == index]] - 0.5) > 0.5).any()
    ]
    if clamped:
        yield f"the engine does not clamp a texture to its edges: {listed(clamped)}"
    yield from fbx_losses([_as_drawn(drawable) for drawable in asset.drawables], asset.copyright)


def _as_drawn(drawable: Drawable) -> Drawable:
    """Strip a drawable of its morph targets and its other maps, whose loss is reported as a whole."""
    materials = (
        m.with_keys(lambda _: None).with_map(BASE_COLOR, m.map(BASE_COLOR)) for m in drawable.materials
    )
    return replace(drawable, vertices=drawable.vertices.with_morphs(()), materials=tuple(materials))
