"""What the Fit tab can place in a preview: attachments, an Object's parts, and a Model's mounts."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sprue.core.diagnostics import Source
from sprue.core.dialects import is_template
from sprue.core.tree import file_name
from sprue.core.wording import abridged
from sprue.entities.entity import Entity
from sprue.entities.object_type import ObjectType, PartType, host_of
from sprue.entities.part import Part
from sprue.outfit.compose import LinkPath
from sprue.runtime import Instance
from sprue.runtime.attachment import Attachment
from sprue.workbench.edits import Edits
from sprue.workbench.panels.bones import bone_options
from sprue.workbench.panels.browser import descend
from sprue.workbench.panels.excerpts import excerpt
from sprue.workspace.fitting import Fields, Fitting
from sprue.workspace.link_fitting import LinkFitting
from sprue.workspace.mount_fitting import MountFitting, PartFitting
from sprue.workspace.workspace import Workspace


class Target(ABC):
    """One row of the Fit tab, with the live joints that its fitting moves."""

    key: str
    """What names it from one preview to the next."""
    name: str
    place: str
    """Where it hangs, in a few words."""
    depth = 0
    rig: int | None = None
    """The number by which the page knows its meshes, if it has any."""
    carrier: Attachment
    """What has its bone."""
    workspace: Workspace

    @property
    @abstractmethod
    def fitting(self) -> Fitting: ...

    @abstractmethod
    def preview(self, fields: Fields) -> None:
        """Show it as it would be with some fields changed."""

    @abstractmethod
    def details(self, edits: Edits) -> dict[str, Any]:
        """Return its part of the panel. `carriers` has, by rig, what goes before a bone's name in `bones`."""

    def _quoted(self, source: Source) -> dict[str, Any]:
        return {"place": source.in_full, "excerpt": excerpt(self.workspace.tree, source)}


class LinkTarget(Target):
    """An `Attach` of the outfit, or one that is left out of it for want of a `Link`."""

    def __init__(
        self, workspace: Workspace, top: Instance, wearer: int, number: int, rig: int | None
    ) -> None:
        """Take the link of this `number` in the description of the outfit's part `wearer`."""
        self.workspace, self._top, self._wearer, self.rig = workspace, top, wearer, rig
        parent, self.carrier = top.outfit.parts[wearer], top.parts[wearer]
        self.link = parent.model.definition.links[number]
        self.key, self.depth = link_key((*parent.path, number)), len(parent.path)
        self.name = file_name(self.link.child)
        self.place = self.link.bone or ("needs a bone" if rig is None else "shared skeleton")

    @cached_property
    def fitting(self) -> LinkFitting:
        applied = () if self.rig is None else self._top.outfit.parts[self.rig].applied[2:]
        return LinkFitting(self.workspace.baker, self.carrier.model, self.link, applied)

    def preview(self, fields: Fields) -> None:
        if self.rig is not None:
            self._top.parts[self.rig].preview_link(self.fitting.transform(fields).matrix)

    def details(self, edits: Edits) -> dict[str, Any]:
        fitting, source, model = self.fitting, self.link.source, self.carrier.model
        others = edits.sharers(source.file)
        listed = ", ".join(others) if len(others) <= 3 else f"{len(others)} other models"
        likely = not fitting.bone and self.workspace.keep(
            ("likely bone", source), lambda: fitting.likely_bone
        )
        return self._quoted(source) | {
            "bone": fitting.bone,
            "bones": [bone for bone in bone_options(model) if bone["value"] in model.mesh.skeleton.index],
            "no_bone": "none: shares the skeleton" if fitting.can_share else "" if fitting.bone else "none",
            "likely_bone": likely or "",
            "carriers": {self._wearer: ""},
            "locked": {name: str(fitting.source(name)) for name in sorted(fitting.locked)},
            "remark": self._remark(),
            "shared": f"{source.file} is shared: a change here also moves the part on {listed}."
            * bool(others),
        }

    def _remark(self) -> str:
        if self.link.bone:
            return ""
        if self.rig is None:
            return "It has no joint in common with its wearer, so it shows only once it has a bone."
        if self.fitting.is_movable:
            return "It stands at its wearer's origin, and follows no bone."
        return "It follows its wearer's joints. Give it a bone to move it as a rigid part."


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
            "bones": _common_bones(self.workspace, self._part, without=self.name),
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
                for bone in _common_bones(self.workspace, host)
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


def link_key(path: LinkPath) -> str:
    """Return the key of the attachment that some links lead to."""
    return "/".join(["link", *map(str, path)])


def attachments_of(workspace: Workspace, top: Instance) -> Iterator[Target]:
    """Yield what an instance wears, and after that what it would wear if that had a `Link`."""
    parts = top.outfit.parts
    for rig, part in enumerate(parts[1:], 1):
        yield LinkTarget(workspace, top, part.parent or 0, part.path[-1], rig)
    for wearer, part in enumerate(parts):
        skipped = {finding.source for finding in part.skipped}
        for number, link in enumerate(part.model.definition.links if skipped else ()):
            if (
                link.source in skipped
                and link.kind == "attach"
                and not (link.bone or is_template(link.child))
            ):
                yield LinkTarget(workspace, top, wearer, number, None)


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


def _common_bones(workspace: Workspace, part: Part, without: str = "") -> list[dict[str, str]]:
    """Return the options for the bones that every variant of a part's Model has."""
    rigs = [variant.model.rig.index for variant in workspace.registry.meshes(part.model).variants]
    options = bone_options(part.variant.model, [without] if without else [])
    return [option for option in options if all(option["value"] in rig for rig in rigs)]


def _also_moves(users: list[tuple[ObjectType, PartType]]) -> str:
    names = [f"{part.name} of {declared.name}" for declared, part in users]
    return f"A change here also moves {abridged(names, 4)}." if names else ""
