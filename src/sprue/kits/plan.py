"""The project that a kit would become. Making a plan writes nothing."""

from collections.abc import Iterable, Mapping

from sprue.core.config import CONFIG_FILE
from sprue.core.dialects import TEMPLATE_PREFIX
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.core.settings import Settings
from sprue.core.wording import abridged, counted
from sprue.fo3d import SUFFIX
from sprue.formats import MESH_SUFFIXES
from sprue.kits import account, texts
from sprue.kits.corrections import Corrections
from sprue.kits.inventory import sort_pieces
from sprue.kits.numbering import Numbering
from sprue.kits.reading import Kit
from sprue.kits.wardrobe import wardrobe_of

_BODY_HINT = (
    "a body is a whole character with a skeleton; if the kit's base characters come apart, copy them in"
)


class Plan:
    """A kit sorted, with the text of each file of its project. Without a body, it has no texts."""

    def __init__(self, kit: Kit, corrections: Corrections | None = None) -> None:
        self.kit, self.files = kit, kit.files(corrections or {})
        self.inventory = sort_pieces(self.files.pieces, corrections)
        names = Names()
        self.wardrobes = {
            names.claim(body.stem.removeprefix(TEMPLATE_PREFIX), SUFFIX): wardrobe_of(body, self.inventory)
            for body in self.inventory.bodies
        }
        """What each body wears and plays, by the path of its description."""
        self.numbering = Numbering(self.files.settings.layers, self.wardrobes.values())
        self._layers = {path: self.numbering.layers_of(own) for path, own in self.wardrobes.items()}
        self.texts = {
            path: texts.description_text(own, self._layers[path], self.numbering.indices, kit.paths)
            for path, own in self.wardrobes.items()
        }
        """The text of each description and of `sprue.toml`, whether or not that file exists already."""
        if self.wardrobes:
            maps = (key for body in self.inventory.bodies for _, key in body.mesh.color_maps.values())
            self.texts[CONFIG_FILE] = texts.settings_text(
                self.numbering, self.files.settings.convert, lacks_color_maps=None in maps
            )

    @property
    def new_files(self) -> dict[str, bytes]:
        """The bytes of each of the `texts` whose file does not exist yet."""
        return {path: text.encode() for path, text in self.texts.items() if not self.kit.tree.find(path)}

    def values(self, description: str) -> dict[str, dict[str, int]]:
        """Return the number of each value of each layer of a description, by their names."""
        layers = self._layers[description].items()
        return {layer: {value.name: value.number for value in values} for layer, values in layers}

    @property
    def unnamed_layers(self) -> list[str]:
        """The layers of which the kit's own `sprue.toml` lacks the name, or the name of a value."""
        if (own := self.kit.own_settings) is None:
            return []
        named = {name: layer.values for name, layer in own.layers.items()}
        return [name for name, values in self.numbering.values.items() if named.get(name) != values]

    @property
    def guesses(self) -> list[str]:
        """A sentence for each choice that the files did not settle."""
        files = self.files._replace(settings=Settings()) if self.kit.own_settings else self.files
        guesses = [*account.guesses(files, self.inventory, [*self.wardrobes.values()])]
        if unnamed := ", ".join(self.unnamed_layers):
            guesses.append(f"{CONFIG_FILE} is kept, so these layers lack names, and go by numbers: {unnamed}")
        return guesses

    @property
    def unplaced(self) -> dict[str, str]:
        """Why no description names each of the files that are left, by path."""
        return account.unplaced(self.files, self.inventory, [*self.wardrobes.values()])

    def no_body(self, folder: str) -> SprueError:
        """Return the error for a kit without a body, which says what the kit has instead."""
        files, inventory = self.files, self.inventory
        if not (files.pieces or files.unusable):
            hint = f"those end in {', '.join(MESH_SUFFIXES)}; unpack any archive first"
            return SprueError(f"{folder} has no body, nor any other mesh file", hint)
        kinds = {
            "rigid prop": inventory.props,
            "clip file": inventory.clip_files,
            "other part": inventory.unplaced,
        }
        found = [counted(len(paths), kind) for kind, paths in kinds.items() if paths]
        found += [f"{path}, but {why}" for path, why in [*files.unusable.items()][:3]]
        return SprueError(f"{folder} has no body: it has {abridged(found, 6)}", _BODY_HINT)


def first_outfit(layers: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Return the name of the first value of each layer, with no hair under a hat."""
    shown = (layer for layer in layers if layer != "hair" or "hat" not in layers)
    return {layer: next(iter(layers[layer])) for layer in shown}
