"""Works `Tint` lines into textures. The engine has no tints, but a link can set a texture."""

import posixpath
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sprue.assets.color import WHITE
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Source
from sprue.fo3d.arguments import ALL
from sprue.migrate.meshes import NewMeshes
from sprue.migrate.textures import has_color_map
from sprue.migrate.uses import NOT_IN_A_WORD
from sprue.model import Definition, Link, Override, Tint, parent_reference


class LinkColors:
    """The textures that give a link's target its colours while that link is active.

    A texture holds the tints of the link, and of the links that are always active with it. It also holds the
    colour and the opacity map of the drawable's material, which the mesh's own texture held.
    """

    def __init__(self, link: Link, owner: Definition | None, target: SourceMesh, meshes: NewMeshes) -> None:
        """`link` is in its working form. `owner` is the description that it changes, if there is one."""
        self._link, self._target, self._textures = link, target, meshes.textures
        self._mesh = meshes.of[target.path]
        self._drawables = {drawable.name: drawable for drawable in self._mesh.asset.drawables}
        self._roots = [each for each in owner.links if each.kind == "root"] if owner else []
        self._applied = [owner.default] if owner and link.kind != "default" else []
        if link.kind == "root":
            earlier = self._roots[: self._roots.index(link)]
            self._applied += [
                each for each in earlier if (each.layer, each.value) == (link.layer, link.value)
            ]
        self._applied.append(link)

    def textures(self, drawables: Sequence[str]) -> dict[str, str]:
        """Return the file name of a new texture for each part of some drawables that needs one."""
        found, folder = {}, posixpath.dirname(self._target.path)
        for drawable in drawables:
            override = _texture(self._applied, drawable)
            for part in () if override and override.from_parent else self._mesh.parts[drawable]:
                own = self._drawables[part]
                material = own.materials[own.triangle_materials.min()]
                if not has_color_map(material):  # its colour stays in the mesh file
                    material = replace(material, color=(*WHITE, 1.0))
                for tint in _tints(self._applied, drawable):
                    material = material.tinted(tint.color)
                material = material.with_texture(override.name) if override else material
                is_wanted = (material.color[:3] != WHITE or override) and _can_select(part)
                if is_wanted and (path := self._textures.made(material, folder)):
                    found[part] = posixpath.basename(path)
        return found

    def losses(self, wearer: Definition) -> Iterator[tuple[Source, str]]:
        """Yield each line whose colour will be wrong, with the reason. `wearer` has the link."""
        link = self._link
        for drawable in self._target.drawables if link.tints or link.overrides else ():
            own, tints = _tints([link], drawable), _tints(self._applied, drawable)
            if not (line := next(iter(own), None) or _texture([link], drawable)):
                continue
            override = _texture(self._applied, drawable)
            if override and override.from_parent:
                if tints:
                    yield line.source, f"{drawable!r} is not tinted, as it takes its parent's texture"
                if _is_tinted(wearer, parent_reference(override.name) or ""):
                    yield override.source, "the texture that it takes from its parent now has a Tint in it"
            elif tints and not all(map(_can_select, self._mesh.parts[drawable])):
                yield line.source, f"{drawable!r} is not tinted, as no Mesh line can name it"
            for later in filter(self._may_follow, self._roots):
                retinted, retextured = _tints([later], drawable), _texture([later], drawable)
                if (own and (retinted or retextured)) or (retinted and not retextured):
                    message = f"{drawable!r} loses this while the link at {later.source} is active too"
                    yield line.source, f"{message}, since a Tint became a Texture, and only the last counts"

    def _may_follow(self, root: Link) -> bool:
        """Whether a `Root` link can be active with this link, and is applied after it, but not always."""
        return self._link.kind == "attach" or (self._link.kind == "root" and root.layer > self._link.layer)


def _tints(links: Sequence[Link], drawable: str) -> list[Tint]:
    return [tint for link in links for tint in link.tints if tint.mesh in ("", drawable)]


def _texture(links: Sequence[Link], drawable: str) -> Override | None:
    """Return the line that decides a drawable's texture in slot 0."""
    lines = [o for link in links for o in link.overrides if o.slot == 0 and o.mesh in ("", drawable)]
    return lines[-1] if lines else None


def _is_tinted(model: Definition, drawable: str) -> bool:
    """Whether any link of a model tints one of its own drawables, or any of them if that is ""."""
    links = model.default, *(link for link in model.links if link.kind == "root")
    return any(not drawable or tint.mesh in ("", drawable) for link in links for tint in link.tints)


def _can_select(drawable: str) -> bool:
    return drawable != ALL and not NOT_IN_A_WORD.search(drawable)
