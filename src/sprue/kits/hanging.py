"""Hangs rigid props on a body: on a grip bone if it has one, and otherwise where such things usually sit."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable
from sprue.assets.quaternions import inverse, product
from sprue.assets.transforms import box_of, quaternion_matrix, scaling, translation, uniform_scale
from sprue.core.arrays import Doubles
from sprue.kits.fitting import misfit
from sprue.kits.piece import Piece
from sprue.kits.slots import Slot, words_of
from sprue.retargeting.by_words import side_of
from sprue.retargeting.figure import Figure

_SOCKETS = {"slot", "socket", "attach", "attachment", "mount", "hold", "holder", "item", "prop"}
_GRIPS = {*_SOCKETS, "grip", "handle", "handslot", "weapon"}
_HANDS = ("left_hand", "right_hand")
_UNITS = (1.0, 0.01, 100.0, 0.0254, 0.001)
"""The factors that are tried on a prop whose file does not declare its unit truly."""
_SMALLEST, _LARGEST = 0.02, 1.6
"""The sizes that a prop can have, as parts of its wearer's."""


class Hung(NamedTuple):
    """Where a prop hangs."""

    bone: str
    matrix: Doubles
    """(4, 4): from the prop's file to the bone."""
    guess: str
    """How the place was found, as in `hung on R_Grip`."""


class Hanger:
    """The bones of one body on which props can hang."""

    def __init__(self, body: Piece, bodies: list[Piece]) -> None:
        """Study a body. Those of the kit's `bodies` that have its rig show how gear hangs on its joints."""
        self._all = bodies
        self._body, self._rig = body, body.humanoid.rig
        self._world = body.mesh.asset.skeleton.rest_world

    def hung(self, prop: Piece, slot: Slot) -> Hung | None:
        """Return where a prop hangs, or `None` if the body has no such place or the size is far off."""
        if (unit := self._unit(prop)) is None:
            return None
        if socket := self.socket(slot):
            return self._on_socket(prop, socket, unit)
        region = slot.regions[0] if slot.regions else ""
        bone = {"torso": "chest"}.get(region, region)
        joint = self._body.humanoid.joint(bone) if not self._body.humanoid.lacking else 0
        if not (joint and self._rig.skeleton.index.get(self._rig.names[joint]) == joint):
            return None
        return self._on_bone(prop, slot, bone, unit)

    def hung_on(self, prop: Piece, slot: Slot, name: str) -> Hung | None:
        """Return how a prop hangs on the joint of this name, or `None` if the body has no such joint."""
        if not (joint := self._rig.skeleton.index.get(name)):
            return None
        humanoid, unit = self._body.humanoid, self._unit(prop) or 1.0
        bones = () if humanoid.lacking else _HANDS if slot.is_held else ("head", "chest")
        bone = next((bone for bone in bones if humanoid.joint(bone) == joint), None)
        return self._on_bone(prop, slot, bone, unit) if bone else self._on_socket(prop, joint, unit)

    def socket(self, slot: Slot) -> int:
        """Return the joint that the rig's author made for a slot's props, or 0."""
        return next((joint for joint in self._rig.bones if self._is_socket(joint, slot)), 0)

    def _unit(self, prop: Piece) -> float | None:
        """Return the factor that gives a prop a likely size, or `None` if there is none."""
        ratio = prop.mesh.size / (self._body.mesh.size or 1)
        return next((unit for unit in _UNITS if _SMALLEST < ratio * unit < _LARGEST), None)

    def _on_bone(self, prop: Piece, slot: Slot, bone: str, unit: float) -> Hung:
        """Hang a prop on a bone of the humanoid, which was not made to carry it."""
        joint, box = self._body.humanoid.joint(bone), prop.mesh.box * unit
        place, guess = self._in_hand(bone, box, slot) if slot.is_held else self._on_body(bone, box, slot)
        matrix = np.linalg.pinv(self._world[joint]) @ place @ scaling(unit, unit, unit)
        return Hung(self._rig.names[joint], matrix, guess)

    def _is_socket(self, joint: int, slot: Slot) -> bool:
        name, words = self._rig.names[joint], {*self._rig.words[joint]}
        bone = self._body.bone_of.get(name, "")
        if (
            joint in self._body.humanoid.joints
            or self._rig.is_control(joint)
            or self._rig.skeleton.index.get(name) != joint
        ):
            return False
        if slot.is_held:
            side = bone.partition("_")[0] or side_of(self._rig.words[joint]) or "right"
            is_in_hand = not self._body.bone_of or bone.endswith(("hand", "palm", "lower_arm"))
            return is_in_hand and bool(words & _GRIPS) and slot.regions[0] == f"{side}_hand"
        is_marked = words & slot.words or (words & _SOCKETS and slot.name == "hat" and bone == "head")
        return bool(is_marked) and joint not in self._rig.weighted and not self._rig.children[joint]

    def _on_socket(self, prop: Piece, socket: int, unit: float) -> Hung:
        """Hang a prop on a joint as the most alike built-in gear hangs, or else as it was modelled."""
        name, words = self._rig.names[socket], set(words_of(prop.stem))
        gear = [
            (mesh, skeleton.rest[mesh.joint])
            for skeleton, meshes in ((b.mesh.asset.skeleton, b.mesh.asset.drawables) for b in self._relatives)
            for mesh in meshes
            if mesh.is_rigid and skeleton.paths[mesh.joint][-2:-1] == (name,)
        ]

        def likeness(mesh: Drawable) -> tuple[bool, int, bool]:
            is_same = len(mesh.triangles) == prop.mesh.read.triangle_count
            lies_alike = np.ptp(mesh.positions, axis=0).argmax() == np.ptp(prop.mesh.box, axis=0).argmax()
            return is_same, len(words & {*words_of(mesh.name)}), bool(lies_alike)

        alike = [each for each in gear if any(likeness(each[0]))]
        _, matrix = max(alike, key=lambda each: likeness(each[0]), default=(None, np.eye(4)))
        size = unit / float(uniform_scale(self._world[socket] @ matrix) or 1)
        guess = f"hung on {name}" + ", as the gear that is built in is" * bool(alike)
        return Hung(name, matrix @ scaling(size, size, size), guess)

    @cached_property
    def _relatives(self) -> list[Piece]:
        return [body for body in self._all if misfit(body, self._body) < 0.01]

    @cached_property
    def _figure(self) -> Figure:
        return Figure(self._body.humanoid)

    def _in_hand(self, bone: str, box: Doubles, slot: Slot) -> tuple[Doubles, str]:
        """Put a prop's origin in the palm, with +Y past the thumb. One that is long in Z is aimed ahead."""
        figure, outwards = self._figure, 1.0 if bone.startswith("left") else -1.0
        reach, sides = figure.length(bone.replace("hand", "lower_arm")), np.ptp(box, axis=0)
        is_flat = slot.name == "offhand" and sides[0] > 2 * sides[2]  # a shield, worn behind the hand
        held = translation(outwards * 0.38 * reach, (0.2 if is_flat else -0.1) * reach, 0)
        barrel = np.array([outwards, 0, 0]) if sides.argmax() == 2 else np.array([0, 1.0, 0])
        held[:3, 1], held[:3, 2] = (0, 0, 1), barrel
        held[:3, 0] = np.cross(held[:3, 1], held[:3, 2])
        joint = self._body.humanoid.joint(bone)
        from_t = quaternion_matrix(product(self._rig.rest.turns[joint], inverse(figure.t_turns[joint])))
        wrist = translation(*self._rig.places[joint])
        return wrist @ from_t @ held, "put in the palm, for want of a grip bone"

    def _on_body(self, bone: str, box: Doubles, slot: Slot) -> tuple[Doubles, str]:
        """Leave a prop where it was modelled if that is on the body, or else set it on the head or back."""
        joint, size = self._body.humanoid.joint(bone), self._body.mesh.size
        if np.linalg.norm(box.mean(0) - self._rig.places[joint]) < 0.25 * size < np.linalg.norm(box.mean(0)):
            return np.eye(4), "left where it was modelled"
        frame = np.eye(4)
        frame[:3, :3] = self._figure.reference.ground
        low, high = self._box_of(bone)
        middle = (low + high) / 2
        if slot.name == "back":
            shift = (middle[0], middle[1], low[2]) - np.array([*box.mean(0)[:2], box[1, 2]])
        elif slot.name == "hat":
            shift = (
                (middle[0], 0.3 * low[1] + 0.7 * high[1], middle[2])
                - box.mean(0) * (1, 0, 1)
                - (0, box[0, 1], 0)
            )
        else:
            shift = middle - box.mean(0)
        return frame @ translation(*shift), f"set on the {'back' if slot.name == 'back' else bone}"

    def _box_of(self, bone: str) -> Doubles:
        """Return the (2, 3) box round a bone's joint and the skin that it moves most, in figure space."""
        asset, joint = self._body.mesh.asset, self._body.humanoid.joint(bone)
        owned = np.array([self._body.bone_of.get(name) == bone for name in self._rig.names])
        skins = [mesh for mesh in asset.drawables if not mesh.is_rigid and owned[mesh.joints].any()]
        points = [mesh.posed(self._world)[owned[mesh.joints][mesh.influences[:, 0]]] for mesh in skins]
        return box_of(np.vstack([self._rig.places[joint], *points]) @ self._figure.reference.ground)
