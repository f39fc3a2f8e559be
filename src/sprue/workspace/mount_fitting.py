"""Places a Model's mount, and an Object's part, which has no numbers of its own and so stands on a mount."""

import numpy as np

from sprue.assets.transforms import ROTATION, decompose, quaternion_matrix, scaling, translation
from sprue.core.arrays import Doubles
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType, PartType
from sprue.entities.values import IDENTITY, ORIGIN, Quaternion, Vector
from sprue.entities.variants import Variant
from sprue.entities.writer import Kind, LuaFile
from sprue.model import Mount
from sprue.model.links import Transform
from sprue.workspace.fitting import Fields, Fitting, fields_of, mesh_size, triple
from sprue.workspace.lua_faults import new_faults, refuse
from sprue.workspace.workspace import Workspace

_AT_THE_BONE = (*ORIGIN, *IDENTITY, 1.0, 1.0, 1.0)


class MountFitting(Fitting):
    """A mount of a Model. An edit of one that the Model inherits overrides it there."""

    is_uniform = True

    def __init__(self, workspace: Workspace, model: ModelType, variant: Variant, mount: Mount) -> None:
        """`variant` is the mesh on screen. `mount` may be one that the Model does not have yet."""
        self._workspace, self._variant = workspace, variant
        self.model, self.mount, self.bone = model, mount, mount.parent
        angles = self.angles(quaternion_matrix(mount.trs[ROTATION]).round(5), np.zeros(3))
        names = ("MoveX", "MoveY", "MoveZ", "ScaleX", "ScaleY", "ScaleZ")
        self.fields = dict(zip(names, mount.trs[:3] + mount.trs[7:], strict=True)) | fields_of(
            "rotate", angles
        )

    @property
    def is_movable(self) -> bool:
        return True

    @property
    def is_own(self) -> bool:
        """Whether the Model's own text has the mount."""
        point = self.model.mounts.get(self.mount.name)
        return point is not None and not (
            self.model.parent and self.model.parent.mounts.get(self.mount.name) is point
        )

    def users(self) -> list[tuple[ObjectType, PartType]]:
        """Return the parts, of every Object, that an edit of the mount would move."""
        registry, name = self._workspace.registry, self.mount.name
        point = self.model.mounts.get(name)
        hosts = [model for model in registry.family(self.model) if point and model.mounts.get(name) is point]
        return [
            (user, part)
            for user in registry.users(self.model)
            for part in user.parts.values()
            if part.bone == name and part.host in user.parts and user.parts[part.host].model in hosts
        ]

    def transform(self, fields: Fields) -> Transform:
        merged = self.fields | fields
        return Transform(
            translation(*triple(merged, "move")), self.turn(merged), scaling(*triple(merged, "scale")), 1
        )

    def rehung(self, bone: str) -> dict[str, bytes]:
        return self._checked([self._with_mount(self.mount.name, {}, bone)], "Model", self.model.name)

    def _files(self, fields: Fields) -> dict[str, bytes]:
        return self._checked([self._with_mount(self.mount.name, fields)], "Model", self.model.name)

    def _sizes(self) -> tuple[float, float]:
        return mesh_size(self._workspace.baker, self._variant.mesh), 0.0

    @property
    def _bone_at_rest(self) -> Doubles:
        rig = self._variant.model.rig
        return np.asarray(rig.rest_world[rig.index.get(self.bone, 0)])

    def _with_mount(self, name: str, fields: Fields, bone: str | None = None) -> LuaFile:
        """Return the Model's file with this mount changed, or copied under another name."""
        merged = self.fields | fields
        turn = decompose(self.turn(merged))[ROTATION]
        values = {
            "bone": self.bone if bone is None else bone,
            "position": Vector(*triple(merged, "move").tolist()),
            "rotation": Quaternion(*((turn * np.copysign(1, turn[3])).round(6) + 0.0).tolist()),
            "scale": merged["ScaleX"],
        }
        if self.is_own and name == self.mount.name:
            keys = {"Move": "position", "Rot": "rotation", "Scale": "scale"}
            changed = {keys[field[:-1]] for field in fields} | ({"bone"} if bone is not None else set())
            values = {key: value for key, value in values.items() if key in changed}
        return self._file(self.model).set_mount(self.model.name, name, **values)

    def _file(self, declared: ModelType | ObjectType, *edited: LuaFile) -> LuaFile:
        """Return the file of a declaration: one of those `edited` already, or else as it is in the tree."""
        path = declared.source.file
        return next((f for f in edited if f.path == path), None) or LuaFile(
            path, self._workspace.tree.read(path)
        )

    def _checked(self, edited: list[LuaFile], kind: Kind, name: str) -> dict[str, bytes]:
        """Return the bytes of some files, unless they add an error. Of two with one path, the last counts."""
        files = {file.path: file.data for file in edited}
        found = new_faults(self._workspace, files, kind, name)
        refuse([*found.stopping, *(fault for fault in found.later if fault.severity == "error")])
        return files


class PartFitting(MountFitting):
    """A part of an Object. Moving one that stands right on a bone gives its host's Model a mount."""

    def __init__(self, workspace: Workspace, declared: ObjectType, part: PartType, host: Variant) -> None:
        self.declared, self.part = declared, part
        self.host = declared.parts[part.host or declared.top or ""]
        model, bone = self.host.model, part.bone or ""
        self._own_name = f"{declared.name}_{part.name}"
        self.has_mount = (
            any(mount.name == bone for mount in host.model.definition.mounts) and bone in model.mounts
        )
        """Whether the part stands on a mount of its host's Model."""
        super().__init__(
            workspace,
            model,
            host,
            model.mounts[bone].mount if self.has_mount else Mount("", bone, _AT_THE_BONE),
        )

    @property
    def is_movable(self) -> bool:
        """Whether it has a place of its own, as a part that shares its host's skeleton has not."""
        return self.part.at != self.host.name

    def sharers(self) -> list[tuple[ObjectType, PartType]]:
        """Return the other parts that stand on its mount."""
        return [user for user in self.users() if user != (self.declared, self.part)]

    def rehung(self, bone: str) -> dict[str, bytes]:
        """Return the files that put the part at a place such as `hull.Bay1`. A mount made for it goes."""
        if bone == self.part.at:
            return {}
        family = self._workspace.registry.family(self.model)
        carries = any(
            point.mount.parent == self._own_name for each in family for point in each.mounts.values()
        )
        is_spare = self.is_own and self.mount.name == self._own_name and not (carries or self.sharers())
        edited = [self._file(self.model).remove_mount(self.model.name, self._own_name)] if is_spare else []
        return self._moved(bone, edited)

    def apart(self, fields: Fields) -> dict[str, bytes]:
        """Return the files that stand the part on a new mount, where it is now but for some fields."""
        if not self.is_movable:
            raise SprueError(
                f"{self.part.name} shares the skeleton of {self.host.name}", "give it a bone first"
            )
        registry = self._workspace.registry
        variants = (each for model in registry.family(self.model) for each in registry.meshes(model).variants)
        name = Names(name for variant in variants for name in variant.model.rig.index).claim(self._own_name)
        return self._moved(f"{self.host.name}.{name}", [self._with_mount(name, fields)])

    def _files(self, fields: Fields) -> dict[str, bytes]:
        return super()._files(fields) if self.has_mount else self.apart(fields)

    def _moved(self, at: str, edited: list[LuaFile]) -> dict[str, bytes]:
        moved = self._file(self.declared, *edited).move_part(self.declared.name, self.part.name, at)
        return self._checked([*edited, moved], "Model", self.model.name)
