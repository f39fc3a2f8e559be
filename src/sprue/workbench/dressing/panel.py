"""What the Dress tab shows: the layers, and the parts and modifiers of the one that is unfolded."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from sprue.core.tree import file_name
from sprue.core.wording import abridged
from sprue.fo3d.rewriting import why_lacking
from sprue.model import Link, Model
from sprue.model.links import morph_lines
from sprue.outfit.compose import Part
from sprue.retargeting.rig import Rig
from sprue.workbench.actions import action
from sprue.workbench.dressing.dresser import Dresser
from sprue.workbench.panels.bones import bone_options
from sprue.workbench.panels.layers import pickers
from sprue.workbench.panels.naming import hex_colour

_OWN_WORDS = ("Cover", "Tint", "Morph", "EnableMesh")


class DressPanel:
    """Sends nothing until the page shows the tab, since a large description has much to list."""

    def __init__(self, dresser: Dresser) -> None:
        self._dresser = dresser
        self._is_shown = False

    @action
    def show(self, shown: bool) -> None:
        self._is_shown = shown

    @action
    def choose(self, layer: int | None) -> None:
        """Unfold a layer, or with `None` the body."""
        self._dresser.chosen = layer

    def panel(self) -> dict[str, Any] | None:
        dresser = self._dresser
        if not (self._is_shown and dresser.viewer.has_description):
            return None
        layer = dresser.chosen
        value = None if layer is None else dresser.viewer.state.layers.get(layer, 0)
        links = [dresser.description.default] if layer is None else dresser.values[layer].get(value or 0, [])
        return {
            **dresser.workspace.keep(("dress", dresser.path), self._of_the_text),
            "chosen": layer,
            "cards": list(self._cards(links)),
            "morphs": morph_lines(*links),
            "shared": self._sharing(links),
            "bones": [name for top in dresser.parts[:1] for name in _bones(top.model)],
            "outfit": [self._worn(part) for part in dresser.parts],
        }

    def _of_the_text(self) -> dict[str, Any]:
        dresser, settings = self._dresser, self._dresser.workspace.baker.settings
        model = dresser.workspace.baker.resolve(dresser.path)
        clips = (path for word in model.description.clips for path in model.paths_of(word))
        return {
            "layers": pickers(settings, dresser.values),
            "attached": sorted({dresser.child(link) for link in model.description.links if link.child}),
            "unwearable": [dresser.path, model.mesh_path, *clips],
            "named": {layer.index: sorted(layer.values.values()) for layer in settings.layers.values()},
            "lacking": {word: reason for word in _OWN_WORDS if (reason := why_lacking(word, settings))},
        }

    def _cards(self, links: Sequence[Link]) -> Iterator[dict[str, Any]]:
        """Yield a card for each attachment among some links, and then one for what they do to the body."""
        parts, description = self._dresser.parts, self._dresser.description
        numbers = {part.link.source: n for n, part in enumerate(parts) if part.link and not part.parent}
        for link in (link for link in links if link.child):
            yield {
                "link": description.links.index(link),
                "part": numbers.get(link.source),
                "path": self._dresser.child(link),
                "bone": link.bone,
                "is_particles": link.kind == "particles",
                "covered": sorted({cover.layer for cover in link.covers}),
                "tints": _tints([link]),
            }
        if links and parts:
            tints = _tints(link for link in links if not link.child)
            yield {"link": None, "part": 0, "path": parts[0].model.definition.mesh, "tints": tints}

    def _worn(self, part: Part) -> dict[str, Any]:
        """Return a part's drawables, each with when it is hidden if it is, and the layer that brought it."""
        definition, top = part.model.definition, part
        while top.parent:
            top = self._dresser.parts[top.parent]
        links = [*filter(None, [part.link]), *(definition.links[number] for number in part.roots)]
        titles = {
            item: f"with {self._dresser.title(link.layer, link.value)}"
            for link in links
            for item in link.disabled_meshes
        }
        hidden = {number: titles.get(item, "always") for number, item in part.hidden.items()}
        return {
            "name": file_name(part.model.path),
            "path": part.model.path,
            "layer": top.link and top.link.layer,
            "drawables": [
                {"name": drawable.name, "hidden": hidden.get(number, "")}
                for number, drawable in enumerate(part.model.mesh.drawables)
            ],
        }

    def _sharing(self, links: Sequence[Link]) -> str:
        """Return a warning if a value's lines are in a file that other descriptions include."""
        for file in dict.fromkeys(link.source.file for link in links if link.source.included_from):
            if others := self._dresser.edits.sharers(file):
                names = abridged([file_name(path) for path in others], 2)
                return f"This is in {file_name(file)}, and also changes {names}."
        return ""


@lru_cache(maxsize=1)
def _bones(model: Model) -> list[str]:
    """Return the nodes that a part can be dropped on: the bones but for IK controls, or else any."""
    rig, groups = Rig(model.mesh), {option["value"]: option["group"] for option in bone_options(model)}
    bones = (name for name, group in groups.items() if group == "Bones")
    return [name for name in bones if not rig.is_control(model.rig.index[name])] or list(groups)


def _tints(links: Iterable[Link]) -> dict[str, str]:
    """Return each tint as a colour input takes it, by its drawable, or under "" for the whole part."""
    tints = (tint for link in links for tint in link.tints)
    return {tint.mesh: hex_colour(tint.color) for tint in tints}
