"""The hero's clips, each a function from the phase, 0 to 1, to a pose. Feet are placed, and legs follow."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sprue.assets import Clip
from sprue.assets.transforms import IDENTITY_TRS, compose, translation
from sprue.core.arrays import Array, Doubles
from sprue.demo.hero import ANKLE, RIG, SIDES, THIGH
from sprue.demo.shapes import turn
from sprue.model.visibility import TICKS_PER_SECOND

Pose = dict[str, Array]
"""(K, 4, 4) or (4, 4) matrices for each joint."""

FIST, PALM = 0, 1
"""The visibility groups of the left hand."""


class Motion(NamedTuple):
    """A clip and its visibility animation."""

    ticks: int
    pose: Callable[[Doubles], Pose]
    hand: Mapping[int, int]
    """Which of the left hand's groups shows from each tick on."""

    def clip(self) -> Clip:
        """Build the clip, with a key on every tick."""
        ticks = np.arange(self.ticks + 1)
        return RIG.clip(self.pose.__name__.title(), ticks / TICKS_PER_SECOND, self.pose(ticks / self.ticks))

    def tracks(self) -> dict[int, list[tuple[int, bool]]]:
        """Return the hand's visibility tracks, as `sprue.nnl.from_tracks` takes them."""
        return {
            group: [(tick, shown == group) for tick, shown in self.hand.items()] for group in (FIST, PALM)
        }


def _sway(phase: Array, lag: float = 0.0) -> Array:
    return np.asarray(np.sin(2 * np.pi * (phase - lag)))


def _eased(phase: Array, times: ArrayLike, values: ArrayLike) -> Array:
    """Interpolate between keys, slowing into each."""
    times, values = np.asarray(times), np.asarray(values)
    place = np.interp(phase, times, np.arange(len(times)))
    part = place % 1
    return np.asarray(np.interp(place - part + part * part * (3 - 2 * part), np.arange(len(times)), values))


def _move(x: ArrayLike = 0, y: ArrayLike = 0, z: ArrayLike = 0, height: ArrayLike = 1) -> Doubles:
    """Return (..., 4, 4) matrices of a translation, and a scale along Y."""
    columns = np.stack(np.broadcast_arrays(x, y, z, height), -1)
    trs = np.tile(IDENTITY_TRS, (*columns.shape[:-1], 1))
    trs[..., [0, 1, 2, 8]] = columns
    return compose(trs)


def _stance(hips: Array, left: Array, right: Array) -> Pose:
    """Bend the legs so that each foot is moved and turned from where it stands at rest."""
    pose = {"Hips": hips}
    for side, step in zip(SIDES, (left, right), strict=True):
        socket = RIG.joints[f"{side}_Thigh"].offset
        top = translation(*RIG.joints["Hips"].offset) @ hips @ translation(*socket)
        target = np.linalg.inv(top) @ translation(socket[0], ANKLE, 0) @ step
        x, y, z = np.moveaxis(target[..., :3, 3], -1, 0)
        reach = np.sqrt(x * x + y * y + z * z)
        bend = np.degrees(np.arccos(np.minimum(reach / (2 * THIGH), 1)))
        thigh = turn(np.degrees(np.arctan2(-z, -y)), 0, np.degrees(np.arcsin(x / reach))) @ turn(-bend)
        target[..., :3, 3] = 0
        foot = np.linalg.inv(thigh @ turn(2 * bend)) @ target
        pose |= {f"{side}_Thigh": thigh, f"{side}_Shin": turn(2 * bend), f"{side}_Foot": foot}
    return pose


def _tail(phase: Array, swing: float, lift: ArrayLike = 0) -> Pose:
    """Swing the tail, with each joint lagging behind the one before."""
    return {
        "Tail1": turn(np.add(-84, lift), 26 + swing * _sway(phase)),
        "Tail2": turn(26, 0, -swing * _sway(phase, 0.14)),
        "Tail3": turn(30, 0, -swing * _sway(phase, 0.28)),
    }


def _face(ears: ArrayLike, open_eyes: ArrayLike = 1, flick: ArrayLike = 0) -> Pose:
    pose = {"L_Ear": turn(ears, 0, np.subtract(-22, flick)), "R_Ear": turn(ears, 0, 22)}
    for eye in ("L_Eye", "R_Eye"):
        pose[eye] = turn(*RIG.joints[eye].angles) @ _move(height=open_eyes)
    return pose


def _wield(arm: Array, forearm: Array, aim: Array) -> Pose:
    """Pose the right arm so that its weapon has the rotation `aim` from the chest. Unturned, it points up."""
    hand = np.linalg.inv(arm @ forearm) @ aim @ np.linalg.inv(turn(*RIG.joints["R_Grip"].angles))
    return {"R_Arm": arm, "R_Forearm": forearm, "R_Hand": hand}


def _guard(swing: ArrayLike) -> Pose:
    """Pose the right arm to hold its weapon up, clear of the head."""
    aim = turn(18 + 0.4 * np.asarray(swing), -30, 16) @ turn(y=-60)
    return _wield(turn(swing, -38, -46), turn(-52), aim)


_LEFT, _RIGHT = _move(0.025, 0, 0.02) @ turn(y=12), _move(-0.025, 0, -0.02) @ turn(y=-14)
"""Where the feet stand."""


def idle(phase: Doubles) -> Pose:
    """Breathe, look about, blink, and flick an ear."""
    breath = _sway(2 * phase)
    return {
        **_stance(
            _move(0.012 * _sway(phase), -0.018 + 0.009 * breath) @ turn(z=2 * _sway(phase)), _LEFT, _RIGHT
        ),
        "Spine": turn(1.5 * _sway(2 * phase, 0.1), 0, -3 * _sway(phase)),
        "Head": turn(-3 + 2 * _sway(2 * phase, 0.2), 9 * _sway(phase), 4 * _sway(phase, 0.15)),
        "L_Arm": turn(2 * breath, 0, 30 + 3 * _sway(2 * phase, 0.15)),
        "L_Forearm": turn(-28),
        **_guard(-8 + 3 * _sway(2 * phase, 0.15)),
        **_tail(phase, 14),
        **_face(
            4 * _sway(2 * phase, 0.35),
            _eased(phase, [0.6, 0.64, 0.66, 0.71], [1, 0.12, 0.12, 1]),
            _eased(phase, [0.24, 0.28, 0.33, 0.37, 0.43], [0, 24, 0, 16, 0]),
        ),
    }


def _step(phase: Array) -> Doubles:
    """Move a foot through a stride: it lands at phase 0, slides back evenly, and lifts at phase 0.5."""
    phase = phase % 1
    swing = (2 * phase - 1).clip(0)
    ahead = np.where(phase < 0.5, 1 - 4 * phase, -np.cos(np.pi * swing))
    pitch = _eased(phase, [0, 0.12, 0.32, 0.58, 0.92, 1], [-20, 0, 0, 42, -22, -20])
    roll = np.sin(np.radians(pitch))
    lift = 0.065 * np.sin(np.pi * swing) + np.maximum(0.125 * roll, -0.05 * roll)
    return np.asarray(_move(0, lift, 0.135 * ahead) @ turn(pitch))


def walk(phase: Doubles) -> Pose:
    """March on the spot."""
    stride, bounce = _sway(phase, -0.25), _sway(2 * phase, 0.3)
    hips = _move(0.016 * _sway(phase), -0.022 + 0.018 * bounce) @ turn(3, -9 * stride, 3 * _sway(phase))
    return {
        **_stance(hips, _step(phase), _step(phase + 0.5)),
        "Spine": turn(2 - 2 * bounce, 17 * stride, -4 * _sway(phase)),
        "Head": turn(-7 + 3 * _sway(2 * phase, 0.2), -6 * stride, 3 * _sway(phase, 0.1)),
        "L_Arm": turn(38 * stride, 0, 30),
        "L_Forearm": turn(-38 + 20 * _sway(phase, -0.17)),
        **_guard(2 - 18 * stride),
        **_tail(phase, 16, 7 * _sway(2 * phase, 0.5)),
        **_face(-4 + 9 * _sway(2 * phase, 0.1)),
    }


def _bound(phase: Array) -> Doubles:
    """Move a running foot: it lands at phase 0, slides back evenly, and lifts at phase 0.3."""
    phase = phase % 1
    swing = ((phase - 0.3) / 0.7).clip(0)
    ahead = np.where(phase < 0.3, 1 - phase / 0.15, _eased(swing, [0, 0.16, 0.86, 1], [-1, -1.3, 1.2, 1]))
    pitch = _eased(phase, [0, 0.08, 0.18, 0.46, 0.88, 1], [-10, 0, 0, 70, -16, -10])
    roll = np.sin(np.radians(pitch))
    lift = 0.13 * np.sin(np.pi * swing) + np.maximum(0.125 * roll, -0.05 * roll) * (1 - swing / 2)
    return np.asarray(_move(0, lift, 0.15 * ahead) @ turn(pitch))


def run(phase: Doubles) -> Pose:
    """Run on the spot, leaning forwards, with the ears laid back."""
    stride, bounce = _sway(phase, -0.3), _sway(2 * phase, 0.55)
    hips = _move(0.01 * _sway(phase), -0.03 + 0.028 * bounce) @ turn(11, -12 * stride, 3 * _sway(phase))
    return {
        **_stance(hips, _bound(phase), _bound(phase + 0.5)),
        "Spine": turn(7 - 3 * bounce, 24 * stride, -3 * _sway(phase)),
        "Head": turn(-19 + 3 * _sway(2 * phase, 0.6), -11 * stride, 2 * _sway(phase, 0.1)),
        "L_Arm": turn(8 + 56 * stride, 0, 34),
        "L_Forearm": turn(-72 + 16 * _sway(phase, -0.2)),
        **_guard(4 - 26 * stride),
        **_tail(phase, 10, -16 + 8 * _sway(2 * phase, 0.75)),
        **_face(-24 + 9 * _sway(2 * phase, 0.75)),
    }


def attack(phase: Doubles) -> Pose:
    """Wind up, hop into a slash, hold it, and recover."""

    def keys(rest: float, wound: float, struck: float, held: float) -> Array:
        return _eased(phase, [0, 0.3, 0.36, 0.5, 0.66, 1], [rest, wound, wound, struck, held, rest])

    hop = _eased(phase, [0.3, 0.41, 0.5, 0.74, 0.86, 0.97], [0, 0.075, 0, 0, 0.04, 0])
    lunge = _move(0, hop, _eased(phase, [0.3, 0.5, 0.74, 0.97], [0, 0.2, 0.2, 0])) @ _RIGHT
    hips = _move(0, keys(-0.018, -0.05, -0.07, -0.06) + hop / 2, keys(0, -0.05, 0.11, 0.1))
    return {
        **_stance(hips @ turn(keys(0, -5, 9, 7), keys(0, -18, 20, 17)), _LEFT, lunge),
        "Spine": turn(keys(0, -9, 10, 7), keys(0, -22, 16, 13), keys(0, -8, 4, 3)),
        "Head": turn(keys(-3, 8, -14, -10), keys(0, 32, -34, -30)),
        **_wield(
            turn(keys(-8, -62, -76, -66), keys(-38, -16, -14, -8), keys(-46, -84, -16, -16)),
            turn(keys(-52, -44, -6, -12)),
            turn(keys(14.8, -42, 70, 78), keys(-30, -10, -4, 2), keys(16, 30, 10, 6))
            @ turn(y=keys(-60, -50, 0, 0)),
        ),
        "L_Arm": turn(keys(0, -46, 34, 28), 0, keys(30, 36, 44, 40)),
        "L_Forearm": turn(keys(-28, -56, -52, -46)),
        **_tail(phase, 20, keys(0, -12, 20, 10)),
        **_face(keys(0, 8, -32, -12), keys(1, 0.7, 0.55, 0.7)),
    }


def wave(phase: Doubles) -> Pose:
    """Greet with the left paw, which opens and closes."""
    beat = _sway(2 * phase)
    return {
        **_stance(_move(-0.018, -0.02 + 0.01 * _sway(4 * phase)) @ turn(z=3), _LEFT, _RIGHT),
        "Spine": turn(-2, -8, 6 + 2 * beat),
        "Head": turn(-5, 2, 7 + 3 * _sway(2 * phase, 0.15)),
        "L_Arm": turn(0, -22, 92 + 7 * beat),
        "L_Forearm": turn(z=38 + 18 * _sway(2 * phase, 0.1)),
        "L_Hand": turn(z=14 * _sway(2 * phase, 0.2)) @ turn(y=90),
        **_guard(-8),
        **_tail(2 * phase, 20, 8),
        **_face(5 * _sway(4 * phase, 0.2)),
    }


MOTIONS = (
    Motion(72, idle, {0: PALM}),
    Motion(24, walk, {0: FIST}),
    Motion(30, attack, {0: PALM, 4: FIST, 26: PALM}),
    Motion(48, wave, {0: PALM, 26: FIST, 32: PALM, 38: FIST, 44: PALM}),
    Motion(15, run, {0: FIST}),
)
