"""Places an `Attach` by editing its `Link`, `Move`, `Rot` and `Scale`."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import msgspec
import numpy as np

from sprue.assets.transforms import ROTATION, SCALE, TRANSLATION, decompose, quaternion_matrix, uniform_scale
from sprue.baking import Baker
from sprue.core.arrays import Doubles
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.core.tree import stem
from sprue.fo3d import link_fields, placeholder_fields, set_link_fields
from sprue.fo3d.quoting import name_hint
from sprue.kits.hanging import Hanger, Hung
from sprue.kits.piece import Piece
from sprue.kits.slots import SLOTS, slots_named
from sprue.model import Link, Model
from sprue.model.links import Transform, accumulate, link_angles
from sprue.model.rig import shared_joints, shared_pose
from sprue.workspace.fitting import UNMOVED, Fields, Fitting, Tool, fields_of, mesh_size, triple


class LinkFitting(Fitting):
    """One attachment of a description, with the text that places it."""

    move_signs = (1, 1, -1)
    turn_signs = (-1, 1, 1)

    def __init__(self, baker: Baker, wearer: Model, link: Link, applied: Sequence[Link] = ()) -> None:
        """`applied` are the child's own `Root` links, which act after the link."""
        self._baker, self._wearer, self._child = baker, wearer, baker.model(link.child)
        self.link, self._applied = link, applied
        self.description = baker.description(wearer.path)
        self._written = next(each for each in self.description.links if each.source == link.source)
        self.bone = link.bone
        self.locked = placeholder_fields(self.description, self._written) & {"Link", *UNMOVED}
        fields = link_fields(link)
        self.fields = {name: float(fields[name]) or default for name, default in UNMOVED.items()}

    @cached_property
    def can_share(self) -> bool:
        """Whether the part has a joint in common with its wearer, without which it needs a bone to show."""
        return bool((shared_joints(self._child.rig, self._wearer.rig) >= 0).any())

    @property
    def is_movable(self) -> bool:
        """Whether the numbers move any face. Without a bone, they move only those on no shared joint."""
        if self.bone or not self.can_share:
            return bool(self.bone)
        return not all(map(self._followed, self._weighted))

    @property
    def likely_bone(self) -> str:
        """The one joint that a part without a bone follows, or that its name suggests; or else none."""
        if not self._is_worn:
            hung = self._hung("")
            return hung.bone if hung else ""
        followed = {*map(self._followed, self._weighted)}
        return followed.pop() if len(followed) == 1 else ""

    def source(self, field: str) -> Source:
        """Return where a field is last set, or else where the link starts."""
        return self._written.set_by.get(field, (self.link.source,))[-1]

    def transform(self, fields: Fields) -> Transform:
        return accumulate([self._child.definition.default, self._with(fields), *self._applied])

    def axes(self, tool: Tool, fields: Fields) -> Doubles:
        if tool == "rotate":  # the child's own `Root` links turn it after that
            return accumulate([self._child.definition.default, self._with(fields)]).rotation
        return super().axes(tool, fields)

    def rehung(self, bone: str) -> dict[str, bytes]:
        """Return the files that link the part to a bone, or with "" let it share the skeleton.

        A part that gets its first bone stays where it is at rest, if it follows the body or its text places
        it. Any other is hung as `sprue init` would hang it.
        """
        nodes = self._wearer.mesh.skeleton.index
        if bone and bone not in nodes:
            hint = name_hint(bone, nodes, self._baker.settings.flags)
            raise SprueError(f"no bone {bone!r} in {self._wearer.definition.mesh}", hint)
        if not (bone or self.can_share):
            message = f"{self.link.child} has no joint in common with {self._wearer.path}"
            raise SprueError(message, "it needs a bone to show")
        matrix = self._first_place(bone) if bone and not self.bone else None
        placed = {} if matrix is None else self._fields_for(matrix)
        return self._files({"Link": bone, **{k: v for k, v in placed.items() if k not in self.locked}})

    def _files(self, fields: Mapping[str, float | str]) -> dict[str, bytes]:
        changed = {name: value for name, value in fields.items() if value != self.fields.get(name)}
        tree, flags = self._baker.tree, self._baker.settings.flags
        return set_link_fields(tree, self.description, self._written, changed, flags)

    def _sizes(self) -> tuple[float, float]:
        others = self.transform({name: 1 for name in UNMOVED if name.startswith("Scale")}).scale
        own = mesh_size(self._baker, self._child.path) * float(uniform_scale(others))
        return mesh_size(self._baker, self._wearer.path), own

    @property
    def _bone_at_rest(self) -> Doubles:
        rig = self._wearer.rig
        return np.asarray(rig.rest_world[rig.index.get(self.bone, 0)])

    @cached_property
    def _weighted(self) -> list[int]:
        """The child's joints that move faces, the heaviest first."""
        mesh = self._baker.resolve(self._child.path).mesh
        return [*mesh.rigging.shares] if mesh else []

    @cached_property
    def _is_worn(self) -> bool:
        """Whether it follows a bone without a `Link`. Props often share only a node such as `Armature`."""
        body = self._baker.resolve(self._wearer.path).mesh
        above = {body.asset.skeleton.names[joint] for joint in body.rigging.wrappers} if body else set()
        return any(self._followed(joint) not in ("", *above) for joint in self._weighted)

    def _followed(self, joint: int) -> str:
        """Return the wearer's joint that one of the child's follows without a `Link`, or ""."""
        above = reversed(self._child.rig.paths[joint])
        return next((name for name in above if name in self._wearer.rig.index), "")

    def _first_place(self, bone: str) -> Doubles | None:
        """Return the (4, 4) matrix from the part to its first bone, or `None` to leave the numbers."""
        ours, theirs = self._child.rig, self._wearer.rig
        is_placed = self.link.is_moving or self._child.definition.default.is_moving
        if not (self._is_worn or is_placed):
            hung = self._hung(bone)
            return hung.matrix if hung else None
        if not self.can_share:
            return None
        main, placed = next(iter(self._weighted), 0), self.transform({}).matrix
        if self._followed(main):
            exact = self._wearer.definition.exact_hierarchy
            worn = shared_pose(ours, theirs, theirs.rest_world[None], exact=exact)[0, main]
            placed = worn @ np.linalg.pinv(ours.rest_world[main])
        return np.asarray(np.linalg.pinv(theirs.rest_world[theirs.index[bone]]) @ placed)

    def _hung(self, bone: str) -> Hung | None:
        """Return how the part would hang on a bone, or with "" on the one that its name suggests."""
        body, part = (self._baker.resolve(model.path).mesh for model in (self._wearer, self._child))
        if not (body and part):
            return None
        hanger, slots = Hanger(Piece(body), [Piece(body)]), slots_named(stem(self.link.child))
        if bone:
            return hanger.hung_on(Piece(part), slots[0] if slots else SLOTS["other"], bone)
        return hanger.hung(Piece(part), slots[0]) if slots else None

    def _fields_for(self, matrix: Doubles) -> Fields:
        """Return the fields with which all the links together give a matrix."""
        trs, before, after = (
            decompose(matrix),
            accumulate([self._child.definition.default]),
            accumulate(self._applied),
        )
        move = trs[TRANSLATION] - (before.translation @ after.translation)[:3, 3]
        turn = before.rotation.T @ quaternion_matrix(trs[ROTATION]) @ after.rotation.T
        scale = trs[SCALE] / np.diag(before.scale @ after.scale)[:3]
        angles = link_angles(turn.round(6), np.zeros(3))
        unit = float(np.abs(trs[SCALE]).max())
        return (
            fields_of("move", move * self.move_signs, unit)
            | fields_of("rotate", angles)
            | fields_of("scale", scale)
        )

    def _with(self, fields: Fields) -> Link:
        merged = self.fields | fields
        move, rot, scale = (tuple(triple(merged, tool).tolist()) for tool in ("move", "rotate", "scale"))
        return msgspec.structs.replace(self.link, move=move, rot=rot, scale=scale)
