"""The numbers and the names of layers and values, which all the descriptions of a tree share."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from sprue.core.errors import SprueError
from sprue.core.layers import value_names
from sprue.core.names import Names
from sprue.core.text import decode_limited
from sprue.fo3d import Description
from sprue.fo3d.layer_edits import selections, values_by_layer
from sprue.fo3d.rewriting import Editors, Files
from sprue.workspace.toml_edits import SettingsFile
from sprue.workspace.workspace import Workspace

_LONGEST = 64
_RESERVED = ("all", "none")
"""Commands take `all` for every value, and pickers show `none` for 0."""


class LayerNaming:
    """Chooses free numbers for one description, and collects edits of `[layers]` in `sprue.toml`.

    Where a call takes a layer and a value, a value of `None` stands for the layer itself.
    """

    def __init__(self, workspace: Workspace, path: str) -> None:
        self._workspace, self._path = workspace, path
        self._settings = workspace.library.settings
        self._layers = {layer.index: name for name, layer in self._settings.layers.items()}
        self._claimed: dict[tuple[int, int], str] = {}

    def names(self, layer: int, value: int | None = None) -> list[str]:
        """Return the names of a layer or of a value. A value may have several."""
        if value is None:
            return [self._layers[layer]] if layer in self._layers else []
        return [name for name, number in value_names(self._settings, layer).items() if number == value]

    def name(self, layer: int, value: int | None = None) -> str:
        """Return the name of a layer or of a value, or "" if it has none."""
        return next(iter(self.names(layer, value)), "")

    def comments(self, layer: int, value: int) -> tuple[str, str]:
        """Return the names that go beside a new `Layer` line and a new `Value` line."""
        return self.name(layer), self._claimed.get((layer, value)) or self.name(layer, value)

    def users(self, layer: int, value: int | None = None) -> list[str]:
        """Return the other descriptions that have a layer or a value."""
        having = ((path, used[layer]) for path, used in self._used.items() if layer in used)
        return [path for path, values in having if path != self._path and value in (None, *values)]

    def scripts(self, name: str) -> list[str]:
        """Return the Lua files in which a name stands as a word."""
        tree, word = self._workspace.tree, re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        return [
            path for path in tree.paths(".lua") if word.search(decode_limited(tree.read(path), path).text)
        ]

    def claim_layer(self, name: str) -> int:
        """Return the layer of this name. If there is none, give the name to one that nothing uses."""
        if name in self._settings.layers:
            return self._settings.layers[name].index
        checked_name(name, ())
        taken, most = {*self._layers}.union(*self._used.values()), self._settings.limits.layers
        layer = next((layer for layer in range(1, most) if layer not in taken), None)
        if layer is None:
            hint = "delete one, or raise limits.layers in sprue.toml"
            raise SprueError(f"all {most} layers are in use", hint)
        self._name_layer(layer, name)
        return layer

    def free_value(self, layer: int) -> int:
        """Return the number after the highest that a layer has in any description or in `sprue.toml`."""
        used = (number for layers in self._used.values() for number in layers.get(layer, ()))
        return max([0, *value_names(self._settings, layer).values(), *used]) + 1

    def claim_value(self, layer: int, name: str, *, is_guess: bool = False) -> int:
        """Name a new value, and return its number. One that other descriptions have keeps its number.

        A guessed name is numbered if it is taken, and is not stored if the layer has no name.
        """
        known, own = value_names(self._settings, layer), self._used[self._path].get(layer, {})
        if known.get(name) and known[name] not in own:
            return known[name]
        if is_guess:
            name = Names([*_RESERVED, *known]).claim(name[: _LONGEST - 4])
        checked_name(name, known)
        value = self.free_value(layer)
        if layer in self._layers or not is_guess:
            self._name_value(layer, value, name)
        return value

    def rename(self, layer: int, value: int | None, name: str) -> Files:
        """Give a layer or a value a name. Return the descriptions whose comments held the old one."""
        old = self.name(layer, value)
        siblings = self._settings.layers if value is None else value_names(self._settings, layer)
        checked_name(name, {*siblings} - {old})
        if old:
            self._file.rename(self._keys(layer, None if value is None else old), name)
        elif value is None:
            self._name_layer(layer, name)
        else:
            self._name_value(layer, value, name)
        editors, selector = Editors(self._workspace.tree), "Layer" if value is None else "Value"
        for each in (each for description in self.descriptions for each in selections(description)):
            if old and each.name == selector and each.layer == layer and value in (None, each.value):
                editor = editors.of(each.statement)
                if editor.comment(each.statement.source) == old:
                    editor.set_comment(each.statement.source, name)
        return editors.files()

    def release(self, layer: int, value: int | None, kept: Collection[int] | None) -> None:
        """Drop the names of a layer or of a value, but not those that are still needed.

        `kept` has the layer's values that some description still has, and is `None` if none has the layer.
        """
        if layer not in self._layers:
            return
        if kept is None and value is None:
            self._file.remove(self._keys(layer, None))
            return
        for gone in {*(self._used[self._path][layer] if value is None else [value])} - {*(kept or ())}:
            for name in self.names(layer, gone):
                self._file.remove(self._keys(layer, name))

    def files(self) -> Files:
        """Return the new bytes of `sprue.toml`, if any name has changed."""
        return self._file.files() if "_file" in vars(self) else {}

    @cached_property
    def descriptions(self) -> list[Description]:
        """Every description of the tree, and the open one even if it is a template."""
        baker = self._workspace.baker
        return [baker.description(path) for path in dict.fromkeys([self._path, *baker.descriptions()])]

    @cached_property
    def _used(self) -> dict[str, dict[int, Collection[int]]]:
        return {each.path: {**values_by_layer(each)} for each in self.descriptions}

    @cached_property
    def _file(self) -> SettingsFile:
        if error := self._workspace.settings_error:
            raise SprueError(
                f"names cannot be changed while sprue.toml is faulty: {error.message}", error.hint
            )
        return SettingsFile(self._workspace.tree)

    def _keys(self, layer: int, value_name: str | None) -> tuple[str, ...]:
        keys = ("layers", self._layers[layer])
        return keys if value_name is None else (*keys, "values", value_name)

    def _name_layer(self, layer: int, name: str) -> None:
        self._layers[layer] = name
        self._file.set(self._keys(layer, None), {"index": layer, "values": {}})

    def _name_value(self, layer: int, value: int, name: str) -> None:
        if layer not in self._layers:  # sprue.toml keeps the names of values under that of their layer
            self._name_layer(layer, Names(self._settings.layers).claim(f"layer{layer}"))
        self._claimed[layer, value] = name
        self._file.set(self._keys(layer, name), value)


def checked_name(name: str, taken: Collection[str]) -> None:
    """Refuse a name that is taken, or that could not stand in a command's `NAME=NAME,NAME`."""
    for problem, hint in _problems(name, taken):
        raise SprueError(problem, hint)


def _problems(name: str, taken: Collection[str]) -> Iterator[tuple[str, str]]:
    if not name or name != name.strip() or not name.isprintable() or len(name) > _LONGEST:
        yield f"{name[:_LONGEST]!r} cannot be a name", f"a name is one line of 1 to {_LONGEST} characters"
    if re.fullmatch(r"[-+]?\d[\d_]*", name) or name.lower() in _RESERVED:
        yield f"{name!r} cannot be a name", "numbers, `all` and `none` have meanings of their own"
    if mark := re.search("[=,]", name):
        yield f"a name cannot hold {mark[0]!r}", "commands part names with it, as in hat=cap,helmet"
    if name in taken:
        yield f"the name {name!r} is taken", "choose another"
