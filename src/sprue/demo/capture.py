"""A dance as a BVH file, on a skeleton like those of motion capture: a person in a T pose, in centimetres."""

from collections.abc import Iterator

import numpy as np

from sprue.core.arrays import Doubles
from sprue.demo.shapes import Point

_FRAMES, _RATE = 48, 30
_THIGH = _SHIN = 42
_HIPS = 97

_JOINTS: dict[str, tuple[str, Point]] = {
    "Hips": ("", (0, _HIPS, 0)),
    "Spine": ("Hips", (0, 10, 0)),
    "Spine1": ("Spine", (0, 18, 0)),
    "Neck": ("Spine1", (0, 24, 0)),
    "Head": ("Neck", (0, 10, 0)),
}
for _side, _x in (("Left", 1), ("Right", -1)):
    _JOINTS |= {
        f"{_side}Arm": ("Spine1", (18 * _x, 19, 0)),
        f"{_side}ForeArm": (f"{_side}Arm", (28 * _x, 0, 0)),
        f"{_side}Hand": (f"{_side}ForeArm", (26 * _x, 0, 0)),
        f"{_side}UpLeg": ("Hips", (9 * _x, -5, 0)),
        f"{_side}Leg": (f"{_side}UpLeg", (0, -_THIGH, 0)),
        f"{_side}Foot": (f"{_side}Leg", (0, -_SHIN, 0)),
    }
_TIPS = {"Head": (0, 20, 0), "LeftHand": (17, 0, 0), "RightHand": (-17, 0, 0)}
_TOES = (0, -8, 17)


def dance_bvh() -> bytes:
    """Return the dance as BVH. A frame has the hips' place, and then each joint's turns about Z, X and Y."""
    phase = np.linspace(0, 2 * np.pi, _FRAMES + 1)
    sway, bend = np.sin(phase), 22 - 14 * np.cos(2 * phase)
    angles: dict[str, tuple[Doubles | float, ...]] = {
        "Hips": (0, 0, 18 * sway),
        "Spine": (7 * sway, 0, -8 * sway),
        "Spine1": (5 * sway, 0, -8 * sway),
        "Head": (-16 * np.sin(phase - 0.5), bend / 3 - 10, 0),
    }
    for side, x in (("Left", 1), ("Right", -1)):
        angles[f"{side}Arm"] = x * -12 + 28 * sway, 0, x * -25
        angles[f"{side}ForeArm"] = x * 25 + 30 * np.sin(phase - 0.6), 0, x * -20
        angles |= {
            f"{side}{bone}": (0, share * bend, 0) for bone, share in (("UpLeg", -1), ("Leg", 2), ("Foot", -1))
        }
    height = _HIPS - (_THIGH + _SHIN) * (1 - np.cos(np.radians(bend)))
    turns = (angle for joint in _in_file_order("Hips") for angle in angles.get(joint, (0, 0, 0)))
    rows = np.column_stack(np.broadcast_arrays(0, height, 0, *turns))
    motion = ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / _RATE:.7f}"]
    frames = (" ".join(f"{number + 0:g}" for number in row) for row in rows.round(2))
    return "\n".join(["HIERARCHY", *_block("Hips", ""), *motion, *frames, ""]).encode()


def _children(joint: str) -> list[str]:
    return [name for name, (parent, _) in _JOINTS.items() if parent == joint]


def _in_file_order(joint: str) -> list[str]:
    return [joint, *(below for child in _children(joint) for below in _in_file_order(child))]


def _block(joint: str, indent: str) -> Iterator[str]:
    parent, offset = _JOINTS[joint]
    channels = f"{'3' if parent else '6 Xposition Yposition Zposition'} Zrotation Xrotation Yrotation"
    yield from (f"{indent}{'JOINT' if parent else 'ROOT'} {joint}", f"{indent}{{")
    yield from (f"{indent}  OFFSET {' '.join(map(str, offset))}", f"{indent}  CHANNELS {channels}")
    for child in _children(joint):
        yield from _block(child, f"{indent}  ")
    if not _children(joint):
        tip = " ".join(map(str, _TIPS.get(joint, _TOES)))
        yield from (f"{indent}  {line}" for line in ("End Site", "{", f"  OFFSET {tip}", "}"))
    yield f"{indent}}}"
