"""The points with which a figure can touch the floor: its soles, and the rest of it but the arms."""

from collections.abc import Iterator

import numpy as np

from sprue.assets.quaternions import NO_TURN, inverse, turned
from sprue.assets.transforms import CUBE_CORNERS, compose, normalised
from sprue.core.arrays import Array, Doubles
from sprue.retargeting.bones import SIDES, without_side
from sprue.retargeting.figure import UP, Figure

_DIRECTIONS = normalised(np.vstack([np.eye(3), -np.eye(3), 2.0 * CUBE_CORNERS - 1]))
_MOST_VERTICES = 3000
"""Of a larger drawable, only every so many vertices are looked at."""
_RADII = {"hips": 0.13, "spine": 0.12, "chest": 0.13, "head": 0.1, "lower_leg": 0.06}
"""How thick a body without a mesh is taken to be round each joint, as a part of its leg's length."""
_SOLE, _ANKLE = 0.02, 0.1
"""How far such a body's toes and its ankle are above its soles, in the same measure."""


class Contacts:
    """A few points on each bone, taken from the mesh, or made up for a file that has only a skeleton."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        slots = figure.slots
        feet = [
            [*slots.get(f"{side}_foot", slots[f"{side}_lower_leg"]), *slots.get(f"{side}_toes", ())]
            for side in SIDES
        ]
        trunk = [s for bone, own in slots.items() if "_" not in bone or bone.endswith("leg") for s in own]
        self._groups = [*feet, [slot for slot in trunk if slot not in (*feet[0], *feet[1])]]
        points = dict(_from_mesh(figure, [slot for group in self._groups for slot in group]))
        if not all(foot[0] in points for foot in feet):
            points = dict(_made_up(figure, feet))
        self.floor = float(min(points[slot][:, 1].min() for foot in feet for slot in foot if slot in points))
        """The height of the floor in the file."""
        if figure.reference.is_made and abs(self.floor) < figure.leg_length / 4:
            self.floor = 0.0  # the hips are still where some frame of a clip left them
        self._points = {
            slot: turned(figure.straightening[slot], own - figure.places[figure.joints[slot]])
            for slot, own in points.items()
        }
        upright = np.tile(NO_TURN, (len(figure.joints), 1, 1))
        places = figure.posed(upright)
        self.stance = -float(self.heights(upright, places)[:2].min())
        """How high the point between the thighs is above the soles, in the T pose."""
        tops = (places[slot, 0, 1] + own[:, 1].max() for slot, own in self._points.items())
        self.height = self.stance + float(max(tops))

    def heights(self, turns: Doubles, places: Doubles) -> Doubles:
        """Return the (3, F) heights of the lowest points of the left sole, the right sole and the body."""
        slots = [*self._points]
        ups = turned(inverse(turns[slots]), UP)
        lowest = {
            s: (self._points[s] @ up.T).min(0) + places[s, :, 1] for s, up in zip(slots, ups, strict=True)
        }
        return np.array(
            [np.min([lowest.get(s, places[s, :, 1]) for s in group], 0) for group in self._groups]
        )


def _from_mesh(figure: Figure, slots: list[int]) -> Iterator[tuple[int, Doubles]]:
    """Yield the outermost vertices of each slot. Rigid parts count where there is no skin, as on a robot."""
    asset, pose = figure.humanoid.rig.asset, figure.reference.pose
    world, owners = compose(np.hstack(pose)), np.array(figure.owners)
    clouds: dict[bool, list[tuple[Array, Doubles]]] = {False: [], True: []}
    for mesh in asset.drawables:
        some = np.s_[:: len(mesh.positions) // _MOST_VERTICES + 1]
        heaviest = mesh.influences[some, 0]
        matrices = (world[mesh.joints] @ mesh.offsets)[heaviest]
        points = np.einsum("vij,vj->vi", matrices[:, :3, :3], mesh.positions[some]) + matrices[:, :3, 3]
        clouds[mesh.is_rigid].append((owners[mesh.joints][heaviest], points @ figure.reference.body))
    joined = [[*map(np.concatenate, zip(*cloud, strict=True))] for cloud in clouds.values() if cloud]
    for slot in slots:
        for points in (points[slot == own] for own, points in joined):
            if len(points):
                yield slot, points[(_DIRECTIONS @ points.T).argmax(1)]
                break


def _made_up(figure: Figure, feet: list[list[int]]) -> Iterator[tuple[int, Doubles]]:
    """Yield balls round the trunk's joints, and flat soles. These lie at 0 if the skeleton stands there."""
    rig, leg = figure.humanoid.rig, figure.leg_length
    for bone, slots in figure.slots.items():
        if radius := leg * _RADII.get(without_side(bone), 0):
            centres = figure.places[[figure.joints[slot] for slot in slots]] + UP * radius * (bone == "head")
            yield from (
                (slot, centre + radius * _DIRECTIONS) for slot, centre in zip(slots, centres, strict=True)
            )
    soles, shins = {}, figure.slots["left_lower_leg"] + figure.slots["right_lower_leg"]
    for slot in (slot for foot in feet for slot in foot):
        joint = figure.joints[slot]
        ends = figure.places[[joint, rig.farthest_child(joint) or joint]]
        soles[slot] = ends[1:] if slot in shins else ends
    lowest = min(ends[:, 1].min() for ends in soles.values())
    has_toes = any(np.ptp(ends[:, 2]) > _SOLE * leg for ends in soles.values())
    stands = -_SOLE * leg <= lowest <= 2 * _ANKLE * leg
    floor = 0.0 if stands else lowest - leg * (_SOLE if has_toes else _ANKLE)
    yield from ((slot, ends * (1, 0, 1) + UP * floor) for slot, ends in soles.items())
