"""The actions of the Object builder."""

from typing import Any

from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.core.suggest import nearest_or_all
from sprue.core.wording import counted, listed
from sprue.entities import wiring
from sprue.entities.forking import fork
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType, PartType, bone_of
from sprue.entities.values import Flag, Flagged, Random, Value
from sprue.entities.wiring import Wire
from sprue.entities.writer import LuaFile
from sprue.workbench.actions import Notice, action
from sprue.workbench.attributes import TypeName, parse_declared, parse_new, parse_number
from sprue.workbench.builders import object_panel
from sprue.workbench.builders.builder import Builder
from sprue.workbench.builders.questions import UNASKED, Answers, ask, ask_own_flag
from sprue.workbench.panels.browser import descend


class ObjectBuilder(Builder):
    """Edits an Object's parts, attributes, flags and wires."""

    kind = "Object"
    view_kind = "object"

    @property
    def declared(self) -> ObjectType:
        return self.workspace.registry.objects[self.name]

    def details(self, file: LuaFile | None) -> dict[str, Any]:
        registry, declared, preview = self.workspace.registry, self.declared, self.viewer.preview
        written = self.workspace.keep(
            ("builder", declared), lambda: object_panel.of_text(registry, declared, file)
        )
        return written | object_panel.of_entity(
            declared, preview.entity if preview and not self.viewer.failure else None
        )

    @action
    def create(self, name: str, template: str | None, path: str, answers: Answers = UNASKED) -> None:
        """Declare an Object, empty or as a fork of `template`."""
        file = self.new_file(name, path, template)
        if template is None:
            file = file.declare("Object", name)
        elif file.data:
            raise SprueError(f"{file.path} exists already", "a fork gets a file of its own")
        else:
            self.workspace.registry.object(template)
            file = fork(self.file(template), template, name, file.path)
        self.commit_new(name, file, template, answers)

    @action
    def attach(self, model: str, at: str | None, name: str = "", answers: Answers = UNASKED) -> Notice | None:
        """Add a part, named after its Model unless it is given a name. Ask first if its place is taken."""
        declared, attached = self.declared, self.workspace.registry.model(model)
        file, taken = self.file(), list(declared.parts)
        if old := self._part_to_replace(attached, at, name, answers):
            if self._can_stand_in(attached, old, name):
                return self.commit(f"Replace {old.name}", self._with_model(old.name, model), answers)
            file, taken = self._without(old.name), [each for each in taken if each != old.name]
        name = name or Names(taken).claim(model.replace(".", "_"))
        return self.commit(f"Attach {name}", file.add_part(self.name, model, name, at), answers)

    @action
    def detach(self, part: str, answers: Answers = UNASKED) -> Notice | None:
        """Remove a part, the parts that hang from it, and their wires."""
        file, also = self._without(part), self._dependants(part)
        self.commit(f"Remove {part}", file, answers)
        return Notice(f"Removed {part}, with {also}") if also else None

    @action
    def add_attribute(
        self, path: str, type_name: TypeName, text: str, answers: Answers = UNASKED
    ) -> Notice | None:
        if path in self.declared.own:
            raise SprueError(f"{self.name} has {path!r} already", "change its value in the list")
        return self._give(path, parse_new(text, type_name), answers)

    @action
    def set_attribute(self, path: str, text: str | None, answers: Answers = UNASKED) -> Notice | None:
        """Set the Object's own value. `None` removes it, and keeps a flag that the parts need."""
        declared = self.declared
        self.forget_tried_value(path)
        if text is not None:
            return self._give(path, parse_declared(text, declared.data.variable(path).type), answers)
        is_shared = len(declared.sharers.get(path, ())) > 1 and path in declared.flags
        return self._write(
            f"Clear {path}", path, Flagged(declared.flags[path]) if is_shared else None, answers
        )

    @action
    def set_flag(self, path: str, flag: Flag, answers: Answers = UNASKED) -> Notice | None:
        self.forget_tried_value(path)
        return self.commit(f"{flag} {path}", self.file().set_flag(self.name, path, flag), answers)

    @action
    def add_wire(
        self, wire: Wire, arguments: list[str] | None = None, answers: Answers = UNASKED
    ) -> Notice | None:
        """Add a wire. Each of `arguments` is a number or an attribute, and the last ones may be empty."""
        part = self.declared.parts.get(wire.part)
        if part is None or wire.function not in part.model.functions:
            raise SprueError(f"part {wire.part!r} has no function {wire.function!r}")
        self.declared.data.variable(wire.attribute)
        texts = [wire.attribute] if arguments is None else arguments
        count = max((number for number, text in enumerate(texts, 1) if text), default=0)
        file = wiring.add_wire(self.file(), self.name, wire, tuple(map(self._argument, texts[:count])))
        return self.commit(f"Wire {wire.attribute}", file, answers, strict=True)

    @action
    def remove_wire(self, wire: Wire, answers: Answers = UNASKED) -> Notice | None:
        return self.commit(
            f"Unwire {wire.attribute}", wiring.remove_wire(self.file(), self.name, wire), answers
        )

    def _argument(self, text: str) -> int | float | str:
        if text in self.declared.variables:
            return text
        try:
            return parse_number(text)
        except SprueError as error:
            hint = error.hint or nearest_or_all(text, self.declared.variables)
            raise SprueError(f"{text!r} is neither a number nor an attribute of {self.name}", hint) from error

    def _part_to_replace(
        self, model: ModelType, at: str | None, name: str, answers: Answers
    ) -> PartType | None:
        """Ask what to do if a bone has a part already, or if any other place has one of the same Model."""
        there = [p for p in self.declared.parts.values() if p.at == at and (bone_of(at) or p.model is model)]
        if not there:
            return None
        old, text = there[-1], "Two parts in one place are drawn through each other."
        if (
            (also := self._dependants(old.name))
            and old.model is not model
            and not self._can_stand_in(model, old, name)
        ):
            text += f" Replacing {old.name} also removes {also}."
        replace, title = (
            f"Replace {old.name}",
            f"{at or 'The origin'} has {listed(p.name for p in there)} already",
        )
        labels = ["Attach both"] if old.model is model else ["Attach both", replace]
        return old if ask(answers, title, text, labels, risky=["Attach both"]) == replace else None

    def _can_stand_in(self, model: ModelType, old: PartType, name: str) -> bool:
        """Return whether a Model should take over a part's name, with its wires and what hangs from it."""
        calls = {wire.function for wire in wiring.wires(self.file(), self.name) if wire.part == old.name}
        children = [part for part in self.declared.parts.values() if part.host == old.name]
        rigs = [variant.model.rig for variant in self.workspace.registry.meshes(model).variants]
        has_bones = all(part.bone in rig.index for part in children if part.bone for rig in rigs)
        is_wanted = name == old.name if name else bool(calls or children)
        return is_wanted and has_bones and calls <= model.functions.keys()

    def _with_model(self, part: str, model: str) -> LuaFile:
        """Return the file in which a part has another Model, and its old name."""
        file = self.file()
        for place in range(1, len(file.listed("Object", self.name, ["parts"])) + 1):
            entry = file.get("Object", self.name, ["parts", place])
            if isinstance(entry, dict) and entry.get("name", entry.get(1)) == part:
                file = file.set("Object", self.name, ["parts", place, "name"], part)
                return file.set("Object", self.name, ["parts", place, 1], model)
        raise SprueError(f"{file.path} does not write out part {part!r}", "edit it by hand")

    def _below(self, part: str) -> list[str]:
        """Return a part and all that hang from it."""
        parts, found = self.declared.parts, [part]
        for name, _ in descend({name: other.host for name, other in parts.items()}):
            found += [name] if parts[name].host in found else []
        return found

    def _wires_to(self, parts: list[str]) -> list[Wire]:
        return [wire for wire in wiring.wires(self.file(), self.name) if wire.part in parts]

    def _dependants(self, part: str) -> str:
        """List what is removed with a part."""
        below = self._below(part)
        wires = len(self._wires_to(below))
        return " and ".join(filter(None, [listed(below[1:]), counted(wires, "wire") if wires else ""]))

    def _without(self, part: str) -> LuaFile:
        file = self.file().remove_part(self.name, part)
        for wire in self._wires_to(self._below(part)):
            file = wiring.remove_wire(file, self.name, wire)
        return file

    def _give(self, path: str, value: Value | Random, answers: Answers) -> Notice | None:
        """Write the Object's own value, and ask for a flag if a part has the attribute too."""
        flag, is_shared = self.declared.flags.get(path), path in self.declared.sharers
        if is_shared and flag is None:
            flag = ask_own_flag(answers, self.declared, path, value)
        is_plain = flag is Flag.OVERRIDE and not is_shared
        return self._write(
            f"Set {path}", path, value if is_plain or flag is None else Flagged(flag, value), answers
        )

    def _write(
        self, label: str, path: str, value: Value | Random | Flagged | None, answers: Answers
    ) -> Notice | None:
        return self.commit(label, self.file().set_value("Object", self.name, path, value), answers)
