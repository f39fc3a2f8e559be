"""The actions and the panel of the Model builder."""

from collections.abc import Iterator, Mapping
from typing import Any

from sprue.core.errors import SprueError
from sprue.entities import wiring
from sprue.entities.model_type import ModelType
from sprue.entities.values import TYPE_NAMES, parse
from sprue.entities.wiring import ClipWatch
from sprue.entities.writer import LuaFile
from sprue.workbench.actions import action
from sprue.workbench.attributes import TypeName, parse_declared, parse_new, text_of
from sprue.workbench.builders.builder import Builder, Flags


class ModelBuilder(Builder):
    """Edits a Model's meshes, parent, attributes and watches. `flags` are the answers to `flag_for`."""

    kind = "Model"

    @property
    def known(self) -> Mapping[str, ModelType]:
        return self.workspace.registry.models

    @property
    def model(self) -> ModelType:
        return self.known[self.name]

    @action
    def create(self, name: str, parent: str | None, mesh: str | None, path: str) -> None:
        file = self.new_file(name, path, parent)
        body = {"parent": parent, "mesh": mesh and file.relative(mesh)}
        self.commit(f"New Model {name}", file.declare("Model", name, body), name=name)
        self.viewer.open("type", name)

    @action
    def set_parent(self, parent: str | None, flags: Flags | None = None) -> None:
        self.commit("Change the parent", self.file().set("Model", self.name, ["parent"], parent), flags)

    @action
    def set_meshes(self, meshes: list[str]) -> None:
        """Set the Model's variants. With none, it inherits its parent's."""
        written = [self.file().relative(mesh) for mesh in meshes]
        value = written[0] if len(written) == 1 else written or None
        self.commit("Change the meshes", self.file().set("Model", self.name, ["mesh"], value))

    @action
    def set_collision(self, mesh: str | None) -> None:
        file = self.file().set("Model", self.name, ["collision"], mesh and self.file().relative(mesh))
        self.commit("Change the collision mesh", file)

    @action
    def add_attribute(self, path: str, type_name: TypeName, text: str, flags: Flags | None = None) -> None:
        if path in self.model.variables:
            raise SprueError(f"{self.name} has {path!r} already", "change its value in the list")
        value = parse_new(text, type_name)
        self.commit(f"Add {path}", self.file().set_value("Model", self.name, path, value), flags)

    @action
    def set_attribute(self, path: str, text: str | None) -> None:
        """Set an attribute. `None` removes the Model's own value, which leaves any inherited one."""
        value = None if text is None else parse_declared(text, self.model.data.variable(path).type)
        self.forget_tried_value(path)
        self.commit(f"Set {path}", self.file().set_value("Model", self.name, path, value))

    @action
    def add_watch(self, attribute: str, clip: str, when: str, otherwise: str | None) -> None:
        """Play a clip when an attribute changes. One that the Model lacks is taken for an integer."""
        variable = self.model.variables.get(attribute)
        value = parse(when, variable.type if variable else int) if when else None
        if not attribute or not isinstance(value, int | float | str | None):
            raise SprueError("a watch needs an attribute, and can compare it only with a number or a string")
        file = wiring.add_clip_watch(self.file(), self.name, ClipWatch(attribute, clip, value, otherwise))
        self.commit(f"Watch {attribute}", file)

    @action
    def remove_watch(self, watch: ClipWatch) -> None:
        self.forget_tried_value(watch.attribute)
        file = wiring.remove_clip_watch(self.file(), self.name, watch)
        self.commit(f"Stop watching {watch.attribute}", file)

    def details(self, file: LuaFile | None) -> dict[str, Any]:
        model, parent = self.model, self.model.parent
        watches = wiring.clip_watches(file, self.name) if file else []
        written = {watch.attribute for watch in watches}
        inherited_collision = parent and parent.collision
        entity = self.viewer.preview and self.viewer.preview.entity
        return {
            "parent": parent and parent.name,
            "parents": [name for name, other in self.known.items() if model not in (other, *other.ancestors)],
            "meshes": [mesh.path for mesh in model.own_meshes],
            "inherited_meshes": [mesh.path for mesh in parent.meshes] if parent else [],
            "collision": model.collision.path if model.collision not in (None, inherited_collision) else None,
            "inherited_collision": inherited_collision and inherited_collision.path,
            "shown_mesh": next(part.mesh for part in entity.parts.values()) if entity else None,
            "attributes": [_attribute(model, path) for path in model.variables],
            "clips": list(self._clips()),
            "watches": watches,
            "other_watches": [
                {
                    "attribute": path,
                    "note": "inherited" if parent and parent.watches.get(path) is watch else "in Lua",
                }
                for path, watch in model.watches.items()
                if path not in written
            ],
        }

    def _clips(self) -> Iterator[dict[str, Any]]:
        """Yield each clip once, with the bones that each variant lacks for it."""
        variants = self.workspace.registry.meshes(self.model).variants
        own = (
            {name for variant in variants for name in variant.model.mesh.clips}
            if self.model.own_meshes
            else ()
        )
        for name in dict.fromkeys(name for s in variants for name in (*s.model.clip_names, *s.unplayable)):
            lacks = [{"mesh": s.mesh, "bones": s.unplayable[name]} for s in variants if name in s.unplayable]
            plays = any(name in variant.model.clip_names for variant in variants)
            yield {"name": name, "is_inherited": name not in own, "plays": plays, "lacks": lacks}


def _attribute(model: ModelType, path: str) -> dict[str, Any]:
    variable = model.variables[path]
    above = model.parent and model.parent.variables.get(path)
    return {
        "path": path,
        "type": TYPE_NAMES[variable.type],
        "text": text_of(variable.value),
        "inheritance": model.inheritance(path),
        "inherited": above and {"text": text_of(above.value), "origin": above.origin.removeprefix("Model ")},
    }
