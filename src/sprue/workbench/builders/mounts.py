"""Edits and lists the mounts of a Model."""

from collections.abc import Iterator
from typing import Any

from sprue.entities.model_type import ModelType
from sprue.entities.registry import Registry
from sprue.entities.values import Quaternion, Vector
from sprue.entities.writer import LuaFile
from sprue.model import Mount
from sprue.workbench.attributes import text_of
from sprue.workbench.builders.questions import Answers, ask
from sprue.workbench.panels.bones import common_bones
from sprue.workspace.mount_fitting import MountFitting
from sprue.workspace.workspace import Workspace


def with_mount(file: LuaFile, model: ModelType, name: str, **changes: Any) -> LuaFile:
    """Change some fields of a mount. One that the Model inherits is copied into it, with its other fields."""
    point = model.mounts[name]
    if model.parent and model.parent.mounts.get(name) is point:
        trs = point.mount.trs
        placing = {"position": Vector(*trs[:3]), "rotation": Quaternion(*trs[3:7]), "scale": trs[7]}
        changes = {"bone": point.mount.parent, **placing, **changes}
    return file.set_mount(model.name, name, **changes)


def check_position(workspace: Workspace, model: ModelType, name: str, position: Vector) -> None:
    """Refuse a position of a mount that the Fit tab would refuse."""
    for variant in workspace.registry.meshes(model).variants[:1]:
        fitting = MountFitting(workspace, model, variant, model.mounts[name].mount)
        for axis, value in zip("XYZ", position, strict=True):
            fitting.check(f"Move{axis}", value)


def rehomed(workspace: Workspace, file: LuaFile, name: str, answers: Answers) -> LuaFile:
    """Return an edited file in which no mount of a Model stands on a missing bone, if the user agrees."""
    with workspace.trying({file.path: file.data}) as catalog:
        model = catalog.registry.models.get(name)
        stranded = dict(_stranded(catalog.registry, model)) if model else {}
    if model and stranded:
        text = f"The mesh lacks the bones that these stand on. {name} can have them at its origin instead."
        text += " You can then give each another bone under Mounts."
        items = [
            f"{mount.name} stands on {mount.parent}, which {mesh} lacks" for mount, mesh in stranded.items()
        ]
        ask(answers, "Move the mounts that lose their bone?", text, ["Move to the origin"], items)
        for mount in stranded:
            file = with_mount(file, model, mount.name, bone="")
    return file


def rows(registry: Registry, model: ModelType) -> Iterator[dict[str, Any]]:
    """Yield each mount with the bones that it can stand on."""
    for name, point in model.mounts.items():
        above = model.parent and model.parent.mounts.get(name)
        yield {
            "name": name,
            "bone": point.mount.parent or None,
            "position": text_of(Vector(*point.mount.trs[:3])),
            "inheritance": "own" if above is None else "inherited" if above is point else "overridden",
            "bones": common_bones(registry, model, without=name),
        }


def _stranded(registry: Registry, model: ModelType) -> Iterator[tuple[Mount, str]]:
    """Yield each mount whose bone a variant lacks, with that variant's mesh."""
    for variant in registry.meshes(model).variants:
        for mount in (point.mount for point in model.mounts.values()):
            known = variant.model.rig.index
            if mount.name not in known and mount.parent not in known and mount.parent not in model.mounts:
                yield mount, variant.mesh or "a Model without a mesh"
