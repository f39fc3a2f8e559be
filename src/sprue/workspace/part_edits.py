"""Removes, replaces and renames a part of an Object, together with what refers to the part."""

from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.wording import counted, listed
from sprue.entities import wiring
from sprue.entities.lua.edits import wrapping
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType, check_part_name
from sprue.entities.registry import Registry
from sprue.entities.writer import LuaFile
from sprue.workspace.lua_names import lead_word

_BEFORE_PART_NAMES = ("at", "part", "has_part", "detach")
"""The key and the calls whose string is the name of a part."""
_BEFORE_PATHS = ("at", "get", "set", "has", "variable", ",")
"""The words before a string such as `hull.mass`. A comma stands before the place in an `attach`."""


class PartEdits:
    """One part of an Object, in the file that declares it. Each edit returns a new file."""

    def __init__(self, file: LuaFile, declared: ObjectType, name: str) -> None:
        if name not in declared.parts:
            raise SprueError(f"{declared.name} has no part {name!r}", nearest_or_all(name, declared.parts))
        self._file, self._declared, self._name = file, declared, name
        self._below = [name]
        """The part, and all that hang from it."""
        for host in self._below:
            hanging = (part.name for part in declared.parts.values() if part.host == host)
            self._below += [other for other in hanging if other not in self._below]
        self._wires = [wire for wire in wiring.wires(file, declared.name) if wire.part in self._below]

    @property
    def dependants(self) -> str:
        """What is removed with the part, in words, or "" if nothing is."""
        wires = counted(len(self._wires), "wire") if self._wires else ""
        return " and ".join(filter(None, [listed(self._below[1:]), wires]))

    def suits(self, registry: Registry, model: ModelType) -> bool:
        """Return whether a Model has the functions that the part's wires call, and the bones in use."""
        calls = {wire.function for wire in self._wires if wire.part == self._name}
        bones = {part.bone for part in self._declared.parts.values() if part.host == self._name and part.bone}
        rigs = [variant.model.rig for variant in registry.meshes(model).variants]
        return calls <= model.functions.keys() and all(bone in rig.index for bone in bones for rig in rigs)

    def removed(self) -> LuaFile:
        """Remove the part, the parts that hang from it, and their wires."""
        file = self._file.remove_part(self._declared.name, self._name)
        for wire in self._wires:
            file = wiring.remove_wire(file, self._declared.name, wire)
        return file

    def with_model(self, model: str) -> LuaFile:
        """Give the part another Model. It keeps its name."""
        named, place = self._named(self._name)
        return named.set("Object", self._declared.name, ["parts", place, 1], model)

    def renamed(self, new: str) -> LuaFile:
        """Rename the part, in the places, calls and paths of the Object's own declaration too."""
        check_part_name(new)
        if new in self._declared.parts:
            raise SprueError(f"{self._declared.name} has a part named {new!r} already")
        file, _ = self._named(new)
        outline, body = file.outline, file.body("Object", self._declared.name)
        texts = {index: outline.string(index, index) or "" for index in range(body, outline.closer(body))}
        return file.spliced(
            file.respelling(outline.tokens[index], new + text.removeprefix(self._name))
            for index, text in texts.items()
            if self._is_reference(text, lead_word(outline, index))
        )

    def _is_reference(self, text: str, before: str) -> bool:
        if text == self._name:
            return before in _BEFORE_PART_NAMES
        return (
            before in _BEFORE_PATHS and text.startswith(f"{self._name}.") and text not in self._declared.data
        )

    def _named(self, new: str) -> tuple[LuaFile, int]:
        """Return the file in which the part's entry gives it a name, and the entry's place in the list."""
        file, owner = self._file, self._declared.name
        for place, field in enumerate(file.listed("Object", owner, ["parts"]), 1):
            entry = file.get("Object", owner, ["parts", place])
            if entry == self._name:  # the short form, without braces
                file = file.spliced(wrapping(file.outline, field.value, field.last, "{ ", " }"))
            elif not isinstance(entry, dict) or entry.get("name", entry.get(1)) != self._name:
                continue
            return file.set("Object", owner, ["parts", place, "name"], new), place
        raise SprueError(f"{file.path} does not write out part {self._name!r}", "edit it by hand")
