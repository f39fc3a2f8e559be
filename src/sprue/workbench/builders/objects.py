"""The actions and the panel of the Object builder."""

from collections.abc import Mapping
from typing import Any

from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.entities import wiring
from sprue.entities.entity import Entity
from sprue.entities.forking import fork
from sprue.entities.object_type import ObjectType
from sprue.entities.values import TYPE_NAMES, Flag, Flagged, Random, Value
from sprue.entities.wiring import Wire
from sprue.entities.writer import LuaFile
from sprue.workbench.actions import action
from sprue.workbench.attributes import TypeName, parse_declared, parse_new, text_of
from sprue.workbench.builders.builder import Builder, Flags, flag_for
from sprue.workbench.panels.browser import descend


class ObjectBuilder(Builder):
    """Edits an Object's parts, attributes, flags and wires. `flags` are the answers to `flag_for`."""

    kind = "Object"

    @property
    def known(self) -> Mapping[str, ObjectType]:
        return self.workspace.registry.objects

    @property
    def declared(self) -> ObjectType:
        return self.known[self.name]

    @action
    def create(self, name: str, template: str | None, path: str) -> None:
        """Declare an Object, empty or as a fork of `template`."""
        file = self.new_file(name, path, template)
        if template is None:
            file = file.declare("Object", name)
        elif file.data:
            raise SprueError(f"{file.path} exists already", "a fork gets a file of its own")
        else:
            self.workspace.registry.object(template)
            file = fork(self.file(template), template, name, file.path)
        self.commit(f"New Object {name}", file, name=name)
        self.viewer.open("object", name)

    @action
    def attach(self, model: str, at: str | None, name: str = "", flags: Flags | None = None) -> None:
        """Add a part, named after its Model unless it is given a name."""
        declared, attached = self.declared, self.workspace.registry.model(model)
        name = name or Names(declared.parts).claim(model.replace(".", "_"))
        file = self.file().add_part(self.name, model, name, at)
        for path in declared.collisions(attached):
            flag = flag_for(declared, path, {name: attached.variables[path].value}, flags or {})
            file = file.set_value("Object", self.name, path, Flagged(flag, self._own(path)))
        self.commit(f"Attach {name}", file)

    @action
    def detach(self, part: str) -> None:
        """Remove a part, the parts that hang from it, and their wires."""
        file, parts, gone = self.file().remove_part(self.name, part), self.declared.parts, {part}
        for name, _ in descend({name: other.host for name, other in parts.items()}):
            gone |= {name} if parts[name].host in gone else set()
        for wire in wiring.wires(file, self.name):
            file = wiring.remove_wire(file, self.name, wire) if wire.part in gone else file
        self.commit(f"Remove {part}", file)

    @action
    def add_attribute(self, path: str, type_name: TypeName, text: str, flags: Flags | None = None) -> None:
        if path in self.declared.own:
            raise SprueError(f"{self.name} has {path!r} already", "change its value in the list")
        self._give(path, parse_new(text, type_name), flags or {})

    @action
    def set_attribute(self, path: str, text: str | None, flags: Flags | None = None) -> None:
        """Set the Object's own value. `None` removes it, and keeps a flag that the parts need."""
        declared = self.declared
        self.forget_tried_value(path)
        if text is not None:
            self._give(path, parse_declared(text, declared.data.variable(path).type), flags or {})
        else:
            shared = len(declared.sharers.get(path, ())) > 1 and path in declared.flags
            self._write(f"Clear {path}", path, Flagged(declared.flags[path]) if shared else None)

    @action
    def set_flag(self, path: str, flag: Flag) -> None:
        self.forget_tried_value(path)
        self._write(f"{flag} {path}", path, Flagged(flag, self._own(path)))

    @action
    def add_wire(self, wire: Wire) -> None:
        part = self.declared.parts.get(wire.part)
        if part is None or wire.function not in part.model.functions:
            raise SprueError(f"part {wire.part!r} has no function {wire.function!r}")
        self.commit(f"Wire {wire.attribute}", wiring.add_wire(self.file(), self.name, wire))

    @action
    def remove_wire(self, wire: Wire) -> None:
        self.commit(f"Unwire {wire.attribute}", wiring.remove_wire(self.file(), self.name, wire))

    def details(self, file: LuaFile | None) -> dict[str, Any]:
        declared, preview = self.declared, self.viewer.preview
        entity = preview.entity if preview and not self.viewer.failure else None
        depths = descend({name: part.host for name, part in declared.parts.items()})
        wires = wiring.wires(file, self.name) if file else []
        watched = entity.watches.paths if entity is not None else ()
        return {
            "forked_from": declared.forked_from,
            "parts": [self._part(name, depth, entity) for name, depth in depths],
            "attributes": [self._attribute(path, entity) for path in declared.variables],
            "wires": wires,
            "other_watches": [path for path in watched if all(wire.attribute != path for wire in wires)],
        }

    def _own(self, path: str) -> Value | Random | None:
        return self.declared.own[path].value if path in self.declared.own else None

    def _give(self, path: str, value: Value | Random, flags: Flags) -> None:
        """Write the Object's own value, and ask for a flag if a part has the attribute too."""
        declared, flag = self.declared, self.declared.flags.get(path)
        holders = declared.sharers.get(path, ())
        if holders and flag is None:
            flag = flag_for(declared, path, {self.name: value}, flags)
        is_plain = flag is None or (flag is Flag.OVERRIDE and not holders)
        self._write(f"Set {path}", path, value if is_plain or flag is None else Flagged(flag, value))

    def _write(self, label: str, path: str, value: Value | Random | Flagged | None) -> None:
        self.commit(label, self.file().set_value("Object", self.name, path, value))

    def _part(self, name: str, depth: int, entity: Entity | None) -> dict[str, Any]:
        part = self.declared.parts[name]
        live = entity.parts.get(name) if entity is not None else None
        return {
            "name": name,
            "depth": depth,
            "model": part.model.name,
            "at": part.at,
            "mesh": live.mesh if live is not None else None,
            "bones": list(filter(None, live.variant.model.rig.index)) if live is not None else [],
            "functions": list(part.model.functions),
        }

    def _attribute(self, path: str, entity: Entity | None) -> dict[str, Any]:
        declared, own = self.declared, self._own(path)
        variable = (entity.find(path) if entity is not None else None) or declared.variables[path]
        sharers = declared.sharers.get(path, ())
        return {
            "path": path,
            "type": TYPE_NAMES[variable.type],
            "total": text_of(variable.value),
            "own": None if own is None else text_of(own),
            "flag": declared.flags.get(path),
            "flags": [flag for flag in Flag if flag.suits(variable.type)],
            "shares": [f"{part.name}: {text_of(part.model.variables[path].value)}" for part in sharers],
            "needs_flag": path in declared.conflicts,
        }
