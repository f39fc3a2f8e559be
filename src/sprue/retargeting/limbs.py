"""Gives one figure the turns of another, and writes them as keys of its own joints."""

from collections.abc import Iterator

import numpy as np

from sprue.assets import ChannelPath
from sprue.assets.quaternions import about, inverse, product, turned
from sprue.assets.transforms import ROTATION, slerp
from sprue.core.arrays import Doubles
from sprue.retargeting.bones import SIDES, is_finger
from sprue.retargeting.figure import Figure
from sprue.retargeting.footing import placed
from sprue.retargeting.frames import Channels, Frames, nonzero, world_pose
from sprue.retargeting.humanoid import Humanoid

_STUB = 0.1
"""The length below which a shoulder is a stub, as a part of the distance between the arms."""
_X = np.array([1.0, 0.0, 0.0])


def figure_channels(source: Figure, target: Figure, frames: Frames) -> Iterator[Channels]:
    """Yield the keys of every joint of a figure. It keeps its own lengths, so most joints only turn."""
    world = world_pose(source.humanoid.rig.skeleton, frames.trs, [*source.joints, *source.ends.values()])
    theirs, their_places = source.measured(world)
    first, second, weights = np.array([*_sources(source, target)]).T
    turns, blended = theirs[first.astype(int)], np.flatnonzero(weights)
    turns[blended] = slerp(turns[blended], theirs[second[blended].astype(int)], weights[blended, None])
    places = placed(source, theirs, their_places, target, turns)

    idle = [
        s
        for bone, slots in target.slots.items()
        if is_finger(bone) and bone not in source.slots
        for s in slots
    ]
    resting = [target.joints[slot] for slot in idle]  # they are keyed, or a fade to another clip would jump
    yield Channels(resting, ChannelPath.ROTATION, target.humanoid.rig.skeleton.trs[resting, None, ROTATION])
    moving = [slot for slot in range(len(target.joints)) if slot not in idle]
    joints, carriers = [target.joints[s] for s in moving], [target.joints[target.parents[s]] for s in moving]
    turns, places = turns[moving], places[moving]
    for joint, lower_arm, own, place in _twisted(target, turns, places, moving):
        joints, carriers = [*joints, joint], [*carriers, lower_arm]
        turns, places = np.concatenate([turns, own[None]]), np.concatenate([places, place[None]])
    turns = product(target.ground, turns, target.t_turns[joints, None])
    yield from _local_channels(target, joints, carriers, turns, places @ target.reference.ground.T)


def twist_joints(humanoid: Humanoid, side: str) -> list[int]:
    """List the joints that spread a hand's twist along its forearm: those on the way, or named for it."""
    rig, lower_arm, hand = humanoid.rig, humanoid.joint(f"{side}_lower_arm"), humanoid.joint(f"{side}_hand")
    if not (hand and rig.is_below(hand, lower_arm)):
        return []
    on_the_way = [joint for joint in rig.lineage(hand)[:-1] if joint > lower_arm]
    named = filter(rig.is_twist, rig.children[lower_arm])
    return sorted({*on_the_way, *named} - humanoid.joints)


def _sources(source: Figure, target: Figure) -> Iterator[tuple[int, int, float]]:
    """Yield, for each of the target's slots, the source's two slots that it blends, and the weight."""
    weighted, back = target.humanoid.rig.weighted, _line(target, "spine")
    is_stiff = bool(weighted) and weighted.isdisjoint(target.joints[slot] for slot in back if slot)
    for bone, slots in target.slots.items():
        theirs = _line(source, bone)
        if is_stiff and slots[0] in back:  # a bend would part a robot's one-piece trunk from its head
            theirs = _line(source, "spine")
            marks = np.full(len(slots), (len(theirs) - 1) / 2)
        elif bone == "spine" and len(slots) != len(source.slots.get(bone, ())):
            marks = np.interp(
                _spine_marks(target)[1 : len(slots) + 1], _spine_marks(source), range(len(theirs))
            )
        elif bone in ("spine", "neck"):
            marks = np.linspace(0, len(theirs) - 1, len(slots) + 2)[1:-1]
        elif bone.endswith("shoulder") and _is_stub(source, bone):
            theirs, marks = _line(source, "chest"), np.zeros(1)
        elif bone.endswith("hand") and bone.replace("hand", "palm") not in target.slots:
            theirs, marks = _line(source, bone.replace("hand", "palm")), np.zeros(1)
        else:
            marks = np.minimum(np.arange(len(slots)), len(theirs) - 1)
        yield from ((theirs[int(m)], theirs[int(np.ceil(m))], m % 1) for m in marks.round(6).tolist())


def _line(figure: Figure, bone: str) -> list[int]:
    """Return a bone's slots, or else its carrier's. A spine or a neck gets those at its ends too."""
    if ends := {"spine": ("hips", "chest"), "neck": ("chest", "head")}.get(bone):
        return [*_line(figure, ends[0]), *figure.slots.get(bone, ()), *_line(figure, ends[1])]
    return figure.slots.get(bone) or figure.slots[figure.humanoid.carrier(bone)][-1:]


def _is_stub(figure: Figure, shoulder: str) -> bool:
    """Whether a shoulder is so short that its turns, however large, hardly move the arm."""
    left, right = (figure.places[figure.humanoid.joint(f"{side}_upper_arm")] for side in SIDES)
    length = np.linalg.norm(figure.offsets[figure.slots[shoulder.replace("shoulder", "upper_arm")][0]])
    return bool(length < _STUB * np.linalg.norm(left - right))


def _spine_marks(figure: Figure) -> Doubles:
    """Return how far up the trunk the middle of each bone is, from the hips to the chest, from 0 to 1."""
    shoulders = figure.places[[figure.humanoid.joint(f"{side}_upper_arm") for side in SIDES]].mean(0)
    points = np.vstack([figure.places[[figure.joints[slot] for slot in _line(figure, "spine")]], shoulders])
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1) + 1e-9
    return np.asarray((np.cumsum(lengths) - lengths / 2) / lengths.sum())


def _twisted(
    figure: Figure, turns: Doubles, places: Doubles, slots: list[int]
) -> Iterator[tuple[int, int, Doubles, Doubles]]:
    """Yield each twist joint with its forearm's joint, turns and places. The arrays hold these `slots`."""
    for side in SIDES:
        if joints := twist_joints(figure.humanoid, side):
            (forearm,), (hand,) = (figure.slots[f"{side}_{bone}"] for bone in ("lower_arm", "hand"))
            own, start = turns[slots.index(forearm)], figure.places[figure.joints[forearm]]
            x, _, _, w = product(inverse(own), turns[slots.index(hand)]).T
            angles = 2 * np.arctan2(np.where(w < 0, -x, x), np.abs(w))
            for joint, offset in zip(
                joints, turned(figure.straightening[forearm], figure.places[joints] - start), strict=True
            ):
                share = np.clip(abs(offset[0]) / (figure.length(f"{side}_lower_arm") or 1), 0, 1)
                twist = about(_X * share * angles[:, None])
                yield (
                    joint,
                    figure.joints[forearm],
                    product(own, twist),
                    places[slots.index(forearm)] + turned(own, offset),
                )


def _local_channels(
    figure: Figure, joints: list[int], carriers: list[int], turns: Doubles, places: Doubles
) -> Iterator[Channels]:
    """Turn some joints' (n, F) turns and places, in the file's space, into local keys.

    A joint also moves if the file does not hang it on its carrier, as with hips, and feet that IK placed.
    """
    rig, rows = figure.humanoid.rig, {joint: row for row, joint in enumerate(joints)}
    rest = rig.rest
    parents = [rig.parents[joint] for joint in joints]
    posed = [next((above for above in rig.lineage(p)[::-1] if above in rows), 0) for p in parents]
    # The joints between a posed one and its posed ancestor rest. Where there is none, the root stands in.
    still = np.broadcast_to(rest.turns[0], (1, *turns.shape[1:]))
    above = np.concatenate([turns, still])[[rows.get(joint, -1) for joint in posed]]
    parent_turns = product(above, product(inverse(rest.turns[posed]), rest.turns[parents])[:, None])
    yield Channels(joints, ChannelPath.ROTATION, product(inverse(parent_turns), turns))
    for row in (
        row
        for row, (ancestor, carrier) in enumerate(zip(posed, carriers, strict=True))
        if ancestor != carrier
    ):
        ancestor, parent = posed[row], parents[row]
        start = places[rows[ancestor]] if ancestor else rest.places[0]
        gap = turned(inverse(rest.turns[parent]), rest.places[parent] - rest.places[ancestor])
        local = (turned(inverse(parent_turns[row]), places[row] - start) - gap) / nonzero(rest.scales[parent])
        yield Channels([joints[row]], ChannelPath.TRANSLATION, local[None])
