"""The actions of the Model builder."""

import re
from functools import partial
from typing import Any

from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.wording import listed
from sprue.entities import wiring
from sprue.entities.model_type import ModelType
from sprue.entities.values import Value, Vector, as_typed, parse
from sprue.entities.watched import known_types
from sprue.entities.wiring import ClipWatch
from sprue.entities.writer import LuaFile
from sprue.workbench.actions import Notice, action
from sprue.workbench.attributes import TypeName, parse_declared, parse_new, parse_number
from sprue.workbench.builders import model_panel, mounts
from sprue.workbench.builders.builder import Builder
from sprue.workbench.builders.questions import UNASKED, Answers, ask


class ModelBuilder(Builder):
    """Edits a Model's meshes, parent, mounts, attributes and watches."""

    kind = "Model"
    view_kind = "type"

    @property
    def model(self) -> ModelType:
        return self.workspace.registry.models[self.name]

    def details(self, file: LuaFile | None) -> dict[str, Any]:
        written = partial(model_panel.of, self.workspace.registry, self.model, file)
        parts = self.entity.parts.values() if self.entity is not None else ()
        shown = next((part.mesh for part in parts), None)
        return self.workspace.keep(("builder", self.model), written) | {"shown_mesh": shown}

    @action
    def create(
        self, name: str, parent: str | None, mesh: str | None, path: str, answers: Answers = UNASKED
    ) -> None:
        file = self.new_file(name, path, parent)
        file = file.declare("Model", name, {"parent": parent, "mesh": mesh and file.relative(mesh)})
        self.commit_new(name, mounts.rehomed(self.workspace, file, name, answers), parent, answers)

    @action
    def set_parent(self, parent: str | None, answers: Answers = UNASKED) -> Notice | None:
        """Set the Model's parent, and say which of the parent's watches the Model's own replace."""
        file = self.file().set("Model", self.name, ["parent"], parent)
        notice = self._reshape("Change the parent", file, answers)
        model = self.model
        inherited = model.parent.watches if model.parent else {}
        if replaced := [path for path in inherited if model.watches[path][0] is not inherited[path][0]]:
            hint = f"{self.name}'s own replaces it. To run both, write `also_watch` for `watch`."
            return Notice(f"The watch of {listed(replaced)} in {parent} does not run", hint)
        return notice

    @action
    def set_meshes(self, meshes: list[str], answers: Answers = UNASKED) -> Notice | None:
        """Set the Model's variants. With none, it inherits its parent's."""
        return self._reshape("Change the meshes", self.file().set_meshes(self.name, meshes), answers)

    @action
    def set_collision(self, mesh: str | None, answers: Answers = UNASKED) -> Notice | None:
        file = self.file().set("Model", self.name, ["collision"], mesh and self.file().relative(mesh))
        return self.commit("Change the collision mesh", file, answers)

    @action
    def add_mount(self, name: str, bone: str | None, answers: Answers = UNASKED) -> Notice | None:
        if name in self.model.mounts:
            raise SprueError(f"{self.name} has a mount {name!r} already", "change it in the list")
        return self.commit(f"Add {name}", self.file().set_mount(self.name, name, bone=bone or ""), answers)

    @action
    def set_mount_bone(self, name: str, bone: str | None, answers: Answers = UNASKED) -> Notice | None:
        """Stand a mount on a bone, or at the origin. An inherited one is overridden."""
        file = mounts.with_mount(self.file(), self.model, self._mount(name), bone=bone or "")
        return self.commit(f"Move {name}", file, answers)

    @action
    def set_mount_position(self, name: str, text: str, answers: Answers = UNASKED) -> Notice | None:
        position = as_typed(parse(text, Vector), Vector)
        mounts.check_position(self.workspace, self.model, self._mount(name), position)
        file = mounts.with_mount(self.file(), self.model, name, position=position)
        return self.commit(f"Move {name}", file, answers)

    @action
    def remove_mount(self, name: str, answers: Answers = UNASKED) -> Notice | None:
        """Remove the Model's own mount, which leaves any inherited one."""
        return self.commit(f"Remove {name}", self.file().remove_mount(self.name, self._mount(name)), answers)

    @action
    def add_attribute(
        self, path: str, type_name: TypeName, text: str, answers: Answers = UNASKED
    ) -> Notice | None:
        if path in self.model.variables:
            raise SprueError(f"{self.name} has {path!r} already", "change its value in the list")
        file = self.file().set_value("Model", self.name, path, parse_new(text, type_name))
        return self.commit(f"Add {path}", file, answers)

    @action
    def set_attribute(self, path: str, text: str | None, answers: Answers = UNASKED) -> Notice | None:
        """Set an attribute. `None` removes the Model's own value, which leaves any inherited one."""
        value = None if text is None else parse_declared(text, self.model.data.variable(path).type)
        return self.commit(
            f"Set {path}", self.file().set_value("Model", self.name, path, value), answers, resets=path
        )

    @action
    def add_watch(
        self, attribute: str, clip: str, when: str, otherwise: str | None, answers: Answers = UNASKED
    ) -> Notice | None:
        """Play a clip when an attribute becomes a value, or at any change if `when` is empty."""
        value = self._compared(attribute, when) if when else None
        if not attribute or not isinstance(value, int | float | str | None):
            raise SprueError("a watch needs an attribute, and can compare it only with a number or a string")
        watch = ClipWatch(attribute, clip, value, otherwise if when else None)
        keep = self._keeps_inherited(attribute, answers)
        file = wiring.add_clip_watch(self.file(), self.name, watch, keep_inherited=keep)
        self.commit(f"Watch {attribute}", file, answers, strict=True)
        if deaf := listed(self._replacing(attribute)):
            return Notice(f"The watch does not run in {deaf}", f"Their own watch of {attribute} replaces it.")
        return None

    @action
    def remove_watch(self, watch: ClipWatch, answers: Answers = UNASKED) -> Notice | None:
        file = wiring.remove_clip_watch(self.file(), self.name, watch)
        return self.commit(f"Stop watching {watch.attribute}", file, answers, resets=watch.attribute)

    def _reshape(self, label: str, file: LuaFile, answers: Answers) -> Notice | None:
        """Commit an edit that may change which bones the Model has."""
        return self.commit(label, mounts.rehomed(self.workspace, file, self.name, answers), answers)

    def _mount(self, name: str) -> str:
        if name not in self.model.mounts:
            raise SprueError(f"{self.name} has no mount {name!r}", nearest_or_all(name, self.model.mounts))
        return name

    def _compared(self, attribute: str, text: str) -> Value:
        """Read a value of an attribute. If nothing in the tree has that, the text decides the type."""
        if kind := known_types(self.workspace.registry, self.model).get(attribute):
            return parse(text, kind)
        return parse_number(text) if re.fullmatch(r"[-+]?[\d.,]+", text) else text

    def _keeps_inherited(self, attribute: str, answers: Answers) -> bool:
        """Ask what becomes of the watches that the Model's first watch of an attribute would replace."""
        parent = self.model.parent
        if parent is None or attribute not in parent.watches or attribute in self.model.own_watches:
            return False
        title = f"Keep the inherited watch of {attribute!r}?"
        text = f"{self.name} inherits one from {parent.name}. If both are kept, the new one runs after it."
        return ask(answers, title, text, ["Replace it", "Keep both"], risky=["Replace it"]) == "Keep both"

    def _replacing(self, attribute: str) -> list[str]:
        """Return the descendants in which the Model's last watch of an attribute does not run."""
        last = self.model.watches[attribute][-1]
        family = self.workspace.registry.family(self.model)
        return [model.name for model in family if all(last is not each for each in model.watches[attribute])]
