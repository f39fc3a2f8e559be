"""What the Fit tab can place in an Entity: a Model's mounts, and an Object's parts."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sprue.core.wording import abridged
from sprue.entities.entity import Entity
from sprue.entities.object_type import ObjectType, PartType, host_of
from sprue.entities.part import Part
from sprue.workbench.edits import Edits
from sprue.workbench.fit_targets import Target
from sprue.workbench.panels.bones import common_bones
from sprue.workbench.panels.browser import descend
from sprue.workspace.fitting import Fields
from sprue.workspace.mount_fitting import MountFitting, PartFitting
from sprue.workspace.workspace import Workspace


class MountTarget(Target):
    """A mount of the open Model."""

    def __init__(self, workspace: Workspace, part: Part, name: str) -> None:
        self.workspace, self._part, self.carrier = workspace, part, part.instance
        self._point = part.model.mounts[name]
        self.key, self.name, self.place = f"mount/{name}", name, self._point.mount.parent or "origin"

    @cached_property
    def fitting(self) -> MountFitting:
        return MountFitting(self.workspace, self._part.model, self._part.variant, self._point.mount)

    def preview(self, fields: Fields) -> None:
        """Do nothing, as only the handles show where an empty mount is."""

    def details(self, edits: Edits) -> dict[str, Any]:
        fitting = self.fitting
        return self._quoted(self._point.source) | {
            "bone": fitting.bone,
            "bones": common_bones(self.workspace.registry, self._part.model, without=self.name),
            "no_bone": "none: the origin",
            "carriers": {0: ""},
            "remark": ""
            if fitting.is_own
            else f"It is inherited. A change overrides it in {fitting.model.name}.",
            "shared": _also_moves(fitting.users()),
        }


class PartTarget(Target):
    """A part of the open Object, other than the top one."""

    def __init__(self, workspace: Workspace, entity: Entity, name: str, depth: int) -> None:
        self.workspace, self._entity, self._declared = workspace, entity, entity.type.parts[name]
        self._host = entity.parts[self._declared.host or entity.type.top or ""]
        self.key, self.name, self.depth, self.carrier = f"part/{name}", name, depth, self._host.instance
        self.place, self.rig = self._declared.at or "origin", _rig_of(entity, entity.parts[name])

    @cached_property
    def fitting(self) -> PartFitting:
        return PartFitting(self.workspace, self._entity.type, self._declared, self._host.variant)

    def preview(self, fields: Fields) -> None:
        fitting, entity = self.fitting, self._entity
        change = np.linalg.pinv(fitting.transform({}).matrix) @ fitting.transform(fields).matrix
        sharing = [part.name for user, part in fitting.sharers() if user is entity.type]
        for instance in (
            entity.parts[name].instance for name in (self.name, *sharing) if name in entity.parts
        ):
            instance.preview_link(change @ instance.outfit.parts[0].matrix)

    def details(self, edits: Edits) -> dict[str, Any]:
        fitting, entity = self.fitting, self._entity
        hosts = [
            part
            for name, part in entity.parts.items()
            if name in entity.type.parts and not self._carries(part)
        ]
        point = fitting.model.mounts[fitting.mount.name] if fitting.has_mount else None
        return self._quoted(self._declared.source) | {
            "bone": self._declared.at if self._declared.bone else "",
            "bones": [
                {
                    "value": f"{host.name}.{bone['value']}",
                    "label": bone["label"].removesuffix(bone["value"]) + f"{host.name}.{bone['value']}",
                    "group": f"{host.name}: {bone['group'].lower()}",
                }
                for host in hosts
                for bone in common_bones(self.workspace.registry, host.model)
            ],
            "no_bone": "" if self._declared.bone else "none",
            "carriers": {_rig_of(entity, host): f"{host.name}." for host in hosts},
            "mount": point and self._quoted(point.source),
            "remark": self._remark(),
            "shared": _also_moves(fitting.sharers()),
            "can_separate": bool(fitting.sharers()),
        }

    def _carries(self, part: Part) -> bool:
        """Return whether a part is this one, or hangs from it."""
        host = host_of(part.at)
        return part.name == self.name or bool(host and self._carries(self._entity.parts[host]))

    def _remark(self) -> str:
        fitting = self.fitting
        if not fitting.is_movable:
            return f"It follows the joints of {fitting.host.name}. Give it a bone to place it."
        if fitting.has_mount:
            return f"These are the numbers of the mount {fitting.mount.name} of Model {fitting.model.name}."
        return f"Moving it gives Model {fitting.model.name} a mount for it."


def mounts_of(workspace: Workspace, entity: Entity) -> Iterator[Target]:
    """Yield the mounts of a Model's preview, but for inherited ones that a bone of its mesh replaces."""
    part = entity.parts[entity.type.top or ""]
    for name in part.model.mounts:
        if name not in part.variant.model.mesh.skeleton.index:
            yield MountTarget(workspace, part, name)


def parts_of(workspace: Workspace, entity: Entity) -> Iterator[Target]:
    """Yield the declared parts that hang from others, unless a script has moved or detached them."""
    declared = entity.type
    for name, depth in descend({name: part.host for name, part in declared.parts.items()}):
        live = entity.parts.get(name)
        if live is not None and name != declared.top and live.at == declared.parts[name].at:
            yield PartTarget(workspace, entity, name, max(depth - 1, 0))


def _rig_of(entity: Entity, part: Part) -> int | None:
    rigs = [attachment for instance in entity.instance.walk() for attachment in instance.parts]
    return rigs.index(part.instance) if part.instance in rigs else None


def _also_moves(users: list[tuple[ObjectType, PartType]]) -> str:
    names = [f"{part.name} of {declared.name}" for declared, part in users]
    return f"A change here also moves {abridged(names, 4)}." if names else ""
