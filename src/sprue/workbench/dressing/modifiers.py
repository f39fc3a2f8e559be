"""The actions that hide and show drawables, and write `Cover`, `Tint` and `Morph`."""

from typing import Annotated

from msgspec import Meta

from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.tree import file_name
from sprue.fo3d.modifier_edits import list_mesh, set_cover, set_morph, set_tint, unlist_mesh
from sprue.fo3d.rewriting import Files, Rewriter
from sprue.model import Link
from sprue.outfit.compose import Part
from sprue.workbench.actions import Notice, action
from sprue.workbench.dressing.dresser import Dresser
from sprue.workbench.view_state import Weight

Colour = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]
"""sRGB, as a colour input gives it."""
_WHITE = "#ffffff"


class ModifierActions:
    """Edits the modifiers of a `part`, by its number in the outfit.

    Those of an attachment go on its `Attach`. Those of the body, part 0, hold always if `layer` is `None`,
    and otherwise only while that layer has the value that is worn.
    """

    def __init__(self, dresser: Dresser) -> None:
        self._dresser = dresser

    @action
    def hide(self, part: int, drawable: int, layer: int | None = None) -> Notice:
        """Hide a drawable, by its number in the part's mesh."""
        worn, name = self._drawable(part, drawable)
        if drawable in worn.hidden:
            raise SprueError(f"{name} is hidden already, at {worn.hidden[drawable].source}")
        text, holders = self._holders(part, layer)
        is_built_in = worn.model.definition.default.hides(name)
        if is_built_in and (showing := next((link for link in holders if link.shows(name)), None)):
            files = unlist_mesh(text, showing, "EnableMesh", name, _names(worn))
        elif is_built_in and holders[-1].kind == "default":
            link = next(link for link in worn.applied if link.shows(name))
            message = f"{name} is hidden, and only {self._dresser.title(link.layer, link.value)} shows it"
            raise SprueError(message, "take that value off, or delete it")
        else:
            files = list_mesh(text, holders[-1], "DisableMesh", name)
        self._dresser.apply(f"Hide {name}", files)
        return Notice(f"Hid {name}", self._when(holders[-1]))

    @action
    def show(self, part: int, drawable: int, layer: int | None = None) -> Notice | None:
        """Show a drawable again. What its model always hides is brought back for the one value only."""
        worn, name = self._drawable(part, drawable)
        if (item := worn.hidden.get(drawable)) is None:
            return None
        if item in worn.model.definition.default.disabled_meshes and (part or layer is not None):
            text, holders = self._holders(part, layer)
            files = list_mesh(text, holders[-1], "EnableMesh", name)
        else:
            is_attach = worn.link is not None and item in worn.link.disabled_meshes
            text = self._dresser.text((self._part(worn.parent or 0) if is_attach else worn).model.path)
            link = next(k for k in text.links if any(own.source == item.source for own in k.disabled_meshes))
            files = unlist_mesh(text, link, "DisableMesh", name, _names(worn))
        self._dresser.apply(f"Show {name}", files)
        if still := self._part(part).hidden.get(drawable):
            return Notice(f"Another line hides {name} too", f"Show it again to change {still.source}.")
        return None

    @action
    def cover(self, link: int, layers: list[int]) -> None:
        """Make an attachment, by its number among the links, cover these layers. The body is 0."""
        dresser, attach = self._dresser, self._dresser.attachment(link)
        most = dresser.workspace.baker.settings.limits.layers
        if any(not 0 <= layer < most for layer in layers):
            raise SprueError(f"layers run from 0 to {most - 1}")
        dresser.apply(f"Cover of {file_name(attach.child)}", set_cover(dresser.text(), attach, layers))

    @action
    def tint(
        self,
        part: int,
        colour: Colour | None,
        drawable: int | None = None,
        layer: int | None = None,
        drag: int | None = None,
    ) -> None:
        """Tint a part or one drawable. White, or `None`, takes the tint away. A `drag` is one undo step."""
        name = "" if drawable is None else self._drawable(part, drawable)[1]
        if drawable is not None and not name:
            raise SprueError(
                "a description cannot pick out a drawable that has no name", "tint the whole part"
            )
        what = name or file_name(self._part(part).model.definition.mesh)
        text, holders = self._holders(part, layer)
        channels = bytes.fromhex(colour[1:]) if colour and colour.lower() != _WHITE else None
        tint = (channels[0] / 255, channels[1] / 255, channels[2] / 255) if channels else None
        gesture = None if drag is None else (drag, self._dresser.path, part, drawable, layer)
        self._dresser.apply(f"Tint {what}", set_tint(text, holders, name, tint), gesture=gesture)

    @action
    def morph(self, weights: dict[str, Weight | None], layer: int | None = None) -> Notice | None:
        """Write the weights of morph targets, and let their sliders go. `None` takes a line away."""
        dresser, files, text = self._dresser, Files(), self._dresser.text()
        known = dresser.viewer.preview.morph_names if dresser.viewer.preview else []
        value = None if layer is None else dresser.worn(layer)
        for name, weight in weights.items():
            if weight is not None and name not in known:
                message = f"nothing in this outfit has the morph target {name!r}"
                raise SprueError(message, nearest_or_all(name, known))
            own = (link for link in text.links if (link.layer, link.value) == (layer, value))
            having = [link for link in own if any(morph.name == name for morph in link.morphs)]
            files |= set_morph(text, having or dresser.body_links(text, layer), name, weight)
            text = text.after(files)
        dresser.apply(f"Morph {', '.join(weights)}", files)
        dresser.viewer.release_morphs(list(weights))
        return self._overruled(weights)

    @action
    def keep_morphs(self, layer: int | None = None) -> Notice | None:
        """Write the weights that sliders hold, of the morph targets that the outfit has."""
        preview, held = self._dresser.viewer.preview, self._dresser.viewer.state.morphs
        known = preview.morph_names if preview else []
        return self.morph({name: weight for name, weight in held.items() if name in known}, layer)

    def _overruled(self, weights: dict[str, float | None]) -> Notice | None:
        """Tell of a weight that has been written, but that another line of the outfit sets otherwise."""
        final = self._dresser.parts[0].morphs if self._dresser.parts else {}
        for name, weight in weights.items():
            if weight is not None and abs(final.get(name, weight) - weight) > 1e-3:
                return Notice(
                    f"Wrote {name}", f"In this outfit, a later Morph line sets it to {final[name]:g}."
                )
        return None

    def _part(self, part: int) -> Part:
        parts = self._dresser.parts if self._dresser.path else ()
        if not parts:
            raise SprueError("the model must load before it can be changed here", "mend the problems first")
        if not 0 <= part < len(parts):
            raise SprueError("the outfit has no such part", "choose it again")
        return parts[part]

    def _drawable(self, part: int, drawable: int) -> tuple[Part, str]:
        worn = self._part(part)
        if not 0 <= drawable < len(worn.model.mesh.drawables):
            raise SprueError(f"{worn.model.path} has no such drawable", "choose it again")
        return worn, worn.model.mesh.drawables[drawable].name

    def _holders(self, part: int, layer: int | None) -> tuple[Rewriter, list[Link]]:
        """Return the links, as they are written, that hold a part's modifiers, with their description."""
        worn = self._part(part)
        text = self._dresser.text(self._part(worn.parent or 0).model.path)
        if worn.link is None:
            return text, self._dresser.body_links(text, layer)
        return text, [link for link in text.links if link.source == worn.link.source]

    def _when(self, link: Link) -> str:
        if link.kind == "default":
            return "It is hidden in every outfit."
        return f"It is hidden while {self._dresser.title(link.layer, link.value)}."


def _names(part: Part) -> list[str]:
    return list(dict.fromkeys(drawable.name for drawable in part.model.mesh.drawables if drawable.name))
