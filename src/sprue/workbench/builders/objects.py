"""The actions of the Object builder."""

from functools import partial
from typing import Any

from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.core.suggest import nearest_or_all
from sprue.core.wording import listed
from sprue.entities import wiring
from sprue.entities.forking import fork
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType, bone_of
from sprue.entities.values import Flag, Flagged, Random, Value
from sprue.entities.wiring import Wire
from sprue.entities.writer import LuaFile
from sprue.workbench.actions import Notice, action
from sprue.workbench.attributes import TypeName, parse_declared, parse_new, parse_number
from sprue.workbench.builders import object_panel
from sprue.workbench.builders.builder import Builder
from sprue.workbench.builders.questions import UNASKED, Answers, ask, ask_own_flag
from sprue.workspace.part_edits import PartEdits

_BOTH = "Attach both"


class ObjectBuilder(Builder):
    """Edits an Object's parts, attributes, flags and wires."""

    kind = "Object"
    view_kind = "object"

    @property
    def declared(self) -> ObjectType:
        return self.workspace.registry.objects[self.name]

    def details(self, file: LuaFile | None) -> dict[str, Any]:
        written = partial(object_panel.of_text, self.workspace.registry, self.declared, file)
        live = object_panel.of_entity(self.declared, self.entity)
        return self.workspace.keep(("builder", self.declared), written) | live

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
        attached, file, taken = self.workspace.registry.model(model), self.file(), set(self.declared.parts)
        if old := self._part_to_replace(attached, at, name, answers):
            if self._keeps_name(old, attached, name):
                return self.commit(f"Replace {old}", self._part(old).with_model(model), answers)
            file, taken = self._part(old).removed(), taken - {old}
        name = name or Names(taken).claim(model.replace(".", "_"))
        return self.commit(f"Attach {name}", file.add_part(self.name, model, name, at), answers)

    @action
    def detach(self, part: str, answers: Answers = UNASKED) -> Notice | None:
        """Remove a part, the parts that hang from it, and their wires."""
        edits = self._part(part)
        self.commit(f"Remove {part}", edits.removed(), answers)
        return Notice(f"Removed {part}, with {edits.dependants}") if edits.dependants else None

    @action
    def rename_part(self, part: str, name: str, answers: Answers = UNASKED) -> Notice | None:
        return (
            None if name == part else self.commit(f"Rename {part}", self._part(part).renamed(name), answers)
        )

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
        if text is None and path not in declared.sharers and (wired := self._wired(path)):
            raise SprueError(f"{path!r} is wired to {wired}", "remove those wires first")
        if text is not None:
            return self._give(path, parse_declared(text, declared.data.variable(path).type), answers)
        is_shared = len(declared.sharers.get(path, ())) > 1 and path in declared.flags
        return self._write(
            f"Clear {path}", path, Flagged(declared.flags[path]) if is_shared else None, answers
        )

    @action
    def set_flag(self, path: str, flag: Flag, answers: Answers = UNASKED) -> Notice | None:
        return self.commit(
            f"{flag} {path}", self.file().set_flag(self.name, path, flag), answers, resets=path
        )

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

    def _wired(self, path: str) -> str:
        """List the functions that an attribute fires, or is passed to."""
        calls = wiring.wired_calls(self.file(), self.name)
        return listed(f"{w.part}:{w.function}" for w, arguments in calls if path in (w.attribute, *arguments))

    def _part(self, name: str) -> PartEdits:
        return PartEdits(self.file(), self.declared, name)

    def _part_to_replace(self, model: ModelType, at: str | None, name: str, answers: Answers) -> str | None:
        """Ask what to do if a bone has a part already, or if any other place has one of the same Model."""
        there = [p for p in self.declared.parts.values() if p.at == at and (bone_of(at) or p.model is model)]
        if not there:
            return None
        title = f"{at or 'The origin'} has {listed(part.name for part in there)} already"
        old, text, labels = there[-1].name, "Two parts in one place may overlap.", [_BOTH]
        if there[-1].model is not model:
            labels.append(f"Replace {old}")
            if (also := self._part(old).dependants) and not self._keeps_name(old, model, name):
                text += f" Replacing {old} also removes {also}."
        return None if ask(answers, title, text, labels, risky=[_BOTH]) == _BOTH else old

    def _keeps_name(self, old: str, model: ModelType, typed: str) -> bool:
        """Return whether a Model should take over a part's name, with its wires and what hangs from it."""
        part = self._part(old)
        is_wanted = typed == old if typed else bool(part.dependants)
        return is_wanted and part.suits(self.workspace.registry, model)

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
        return self.commit(
            label, self.file().set_value("Object", self.name, path, value), answers, resets=path
        )
