"""Panda3D's skeletal animation with no window, in its fastest mode that blends rotations properly."""

import numpy as np
from panda3d import core

from sprue.assets import Clip, Skeleton
from sprue.core.arrays import Doubles
from sprue.model import Model

FPS = 30
_CHANNELS = "xyzhprijk"


class Actors:
    """Copies of one model's animated joints, each blending the same two clips evenly."""

    def __init__(self, model: Model, clips: tuple[str, str], count: int) -> None:
        self._rig = model.rig
        self._clips = [model.clips[model.clip_named(name)] for name in clips]
        # Mesh nodes and helpers that no clip moves would only slow the peer down.
        moved = {self._rig.paths[joint] for clip in self._clips for joint in clip.joints}
        self.joints = [
            j for j, path in enumerate(self._rig.paths) if j and any(m[: len(path)] == path for m in moved)
        ]
        self._first = self._clips[0].sample(self._rig.trs, [0])[0]
        animations = [self._animation(clip) for clip in self._clips]
        self._clock = core.ClockObject.get_global_clock()
        self._clock.mode = core.ClockObject.M_slave
        self._actors = [self._actor(animations) for _ in range(count)]
        self._updates = [character.get_bundle(0).force_update for character, _, _ in self._actors]

    def loop(self, times: Doubles) -> None:
        """Start each actor's two clips at (n, 2) times."""
        for (_, _, controls), own_times in zip(self._actors, times, strict=True):
            for control, clip, time in zip(controls, self._clips, own_times, strict=True):
                control.pose(time / clip.duration * _frames(clip))
                control.loop(False)

    def update(self, seconds: float) -> None:
        """Let time pass, and pose everyone."""
        self._clock.frame_time += seconds
        self._clock.frame_count += 1
        for update in self._updates:
            update()

    def positions(self, actor: int) -> Doubles:
        """(J, 3), for `joints`."""
        matrix, found = core.LMatrix4(), []
        for joint in self._actors[actor][1]:
            joint.get_net_transform(matrix)
            found.append(tuple(matrix.get_row3(3)))
        return np.array(found)

    def _animation(self, clip: Clip) -> core.AnimBundle:
        frames = _frames(clip)
        bundle = core.AnimBundle("rig", frames / clip.duration, frames)
        groups = {0: core.AnimGroup(bundle, "<skeleton>")}
        trs = clip.sample(self._rig.trs, np.arange(frames) * clip.duration / frames)
        for joint in self.joints:
            channel = core.AnimChannelMatrixXfmTable(groups[self._rig.parents[joint]], str(joint))
            angles = [_angles(rotation, self._first[joint, 3:7]) for rotation in trs[:, joint, 3:7]]
            columns = np.column_stack([trs[:, joint, :3], angles, trs[:, joint, 7:]]).T
            for letter, values in zip(_CHANNELS, columns, strict=True):
                table = core.PTA_float(values[: frames if np.ptp(values) > 1e-6 else 1].tolist())
                channel.set_table(letter.encode(), core.CPTA_float(table))
            groups[joint] = channel
        bundle.sort_descendants()
        return bundle

    def _actor(self, animations: list[core.AnimBundle]) -> tuple[core.Character, list, list]:
        character = core.Character("rig")
        bundle = character.get_bundle(0)
        parts = {0: core.PartGroup(bundle, "<skeleton>")}
        for joint in self.joints:
            parent, rest = parts[self._rig.parents[joint]], _rest(self._rig, joint)
            parts[joint] = core.CharacterJoint(character, bundle, parent, str(joint), rest)
        bundle.sort_descendants()
        bundle.frame_blend_flag = bundle.anim_blend_flag = True
        bundle.blend_type = core.PartBundle.BT_componentwise_quat
        controls = [bundle.bind_anim(animation) for animation in animations]
        for control in controls:
            bundle.set_control_effect(control, 0.5)
        return character, [parts[joint] for joint in self.joints], controls


def _frames(clip: Clip) -> int:
    return round(clip.duration * FPS)


def _angles(rotation: Doubles, near: Doubles) -> core.LVecBase3:
    """Panda3D adds quaternions whatever their signs, so a full turn gives each the sign of `near`."""
    angles, back = core.LQuaternion(*np.roll(rotation, 1)).get_hpr(), core.LQuaternion()
    back.set_hpr(angles)
    return angles if np.dot(back, np.roll(near, 1)) >= 0 else angles + core.LVecBase3(360, 0, 0)


def _rest(rig: Skeleton, joint: int) -> core.LMatrix4:
    return core.LMatrix4(*rig.rest[joint].T.ravel())
