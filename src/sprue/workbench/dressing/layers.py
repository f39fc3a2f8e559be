"""The actions that make, rename, move and delete layers and values."""

from sprue.core.errors import SprueError
from sprue.core.tree import file_name
from sprue.core.wording import abridged
from sprue.fo3d import Parser
from sprue.fo3d.layer_edits import NewLink, add_layer, add_value, copy_value, delete_values, values_by_layer
from sprue.fo3d.rewriting import EditedTree
from sprue.workbench.actions import Answer, Notice, Question, action
from sprue.workbench.dressing.dresser import Dresser


class LayerActions:
    """Edits the lines of a layer, and its names in `sprue.toml`. A `value` of `None` is the layer itself."""

    def __init__(self, dresser: Dresser) -> None:
        self._dresser = dresser

    @action
    def add_layer(self, name: str) -> None:
        """Add a layer that has no values yet. One that other descriptions have keeps its number."""
        dresser, naming = self._dresser, self._dresser.naming()
        layer = naming.claim_layer(name)
        if layer in dresser.values:
            raise SprueError(f"{dresser.path} has the layer {name!r} already")
        dresser.apply(f"Add the layer {name}", add_layer(dresser.text(), layer, name) | naming.files())
        dresser.chosen = layer

    @action
    def add_value(self, layer: int, name: str) -> None:
        """Add a value that attaches nothing, for tints, morphs and hidden drawables, and wear it."""
        dresser, naming = self._dresser, self._dresser.naming()
        dresser.require(layer)
        value = naming.claim_value(layer, name)
        text = dresser.text(others=naming.descriptions)
        files = add_value(text, layer, value, NewLink(), naming.comments(layer, value))
        dresser.apply(f"Add the value {name}", files | naming.files(), {layer: value})
        dresser.chosen = layer

    @action
    def rename(self, layer: int, value: int | None, name: str, everywhere: bool = False) -> None:
        """Name a layer or a value. Ask first if other files know it by its present name."""
        dresser, naming = self._dresser, self._dresser.naming()
        dresser.require(layer, value)
        old = naming.name(layer, value)
        if name == old:
            return
        files = naming.rename(layer, value, name) | naming.files()
        if old and not everywhere:
            users, scripts = naming.users(layer, value), naming.scripts(old)
            if users or scripts:
                text = f"Names are shared, so these files will know it as {name!r} too." * bool(users)
                text += f" Lua is not changed: look for {old!r} in it." * bool(scripts)
                answers = [Answer("Rename for all", {"everywhere": True})]
                raise Question(
                    f"Rename {old!r} for the whole project?", text.strip(), answers, users + scripts
                )
        dresser.apply(f"Rename {dresser.title(layer, value)} to {name}", files)

    @action
    def move(self, layer: int, value: int, to: int) -> Notice:
        """Make a value one of another layer, under its name if that is free there, and wear it."""
        dresser, naming = self._dresser, self._dresser.naming()
        dresser.require(layer, value)
        dresser.require(to)
        title, links = dresser.title(layer, value), dresser.values[layer][value]
        if to == layer:
            raise SprueError(f"{title} is on that layer already")
        if shared := next((link.source for link in links if link.source.included_from), None):
            raise SprueError(f"{title} is written in a template, at {shared}", "move it in the text")
        name = naming.name(layer, value)
        number = naming.claim_value(to, name, is_guess=True) if name else naming.free_value(to)
        text = dresser.text(others=naming.descriptions)
        files = copy_value(text, links, to, number, naming.comments(to, number))
        files |= delete_values(text.after(files), layer, value, naming.names(layer, value))
        naming.release(layer, value, [value] if naming.users(layer, value) else [])
        is_worn = dresser.viewer.state.layers.get(layer) == value
        dresser.apply(f"Move {title}", files | naming.files(), {to: number} | ({layer: 0} if is_worn else {}))
        dresser.chosen = to
        scripts = naming.scripts(name) if name else []
        hint = f"Lua is not changed: look for {name!r} in {_listed(scripts)}." if scripts else ""
        return Notice(f"Moved {title} to {dresser.title(to)}", hint)

    @action
    def delete(self, layer: int, value: int | None) -> Notice:
        """Delete a layer or a value. Its name stays for as long as another description has it."""
        dresser, naming = self._dresser, self._dresser.naming()
        dresser.require(layer, value)
        title, text = dresser.title(layer, value), dresser.text(others=naming.descriptions)
        names = (name for each in (None, *dresser.values[layer]) for name in naming.names(layer, each))
        files = delete_values(text, layer, value, names)

        parser, users = Parser(EditedTree(text.tree, files), text.settings), naming.users(layer, value)
        left = {path: values_by_layer(parser.parse(path)) for path in (dresser.path, *users)}
        having = {path: layers[layer] for path, layers in left.items() if layer in layers}
        keepers = [path for path in users if path in having and value in (None, *having[path])]
        naming.release(layer, value, {each for own in having.values() for each in own} if having else None)

        is_worn = value in (None, dresser.viewer.state.layers.get(layer))
        dresser.apply(f"Delete {title}", files | naming.files(), {layer: 0} if is_worn else None)
        remarks = []
        if keepers and naming.name(layer, value):
            remarks.append(f"Its name stays in sprue.toml, for {_listed(keepers)}.")
        if losers := [path for path in users if path not in keepers]:
            remarks.append(f"Its lines were in a template, so {_listed(losers)} lost it too.")
        return Notice(f"Deleted {title}", " ".join(remarks))


def _listed(paths: list[str]) -> str:
    return abridged([file_name(path) for path in paths], 3)
