"""Humanoids in the manner of each family of rigs, and independent measures of their poses."""

from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Drawable, Material, Skeleton, Vertices
from sprue.assets.transforms import (
    CUBE_CORNERS,
    continuous,
    decompose,
    normalised,
    quaternion_matrix,
    rotation,
    scaling,
    translation,
)

LIMB = "shoulder upper_arm lower_arm hand upper_leg lower_leg foot toes"
FINGERS = ("thumb", "index", "middle", "ring", "little")


def family(trunk, limbs, sides, fingers="", finger_names="Thumb Index Middle Ring Pinky"):
    """Name the joints. In a pattern, `{s}` is the side, `{f}` the finger, and `{n}` counts from 1."""
    hips, *spine, neck, head = trunk.split(",")
    names = {"hips": hips, "neck": neck, "head": head} | {f"spine{n}": name for n, name in enumerate(spine)}
    for side, word in zip(("left", "right"), sides.split(), strict=True):
        for bone, pattern in zip(LIMB.split(), limbs.split(","), strict=True):
            names[f"{side}_{bone}"] = pattern.format(s=word)
        for finger, own in zip(FINGERS, finger_names.split(), strict=True) if fingers else ():
            for n in (1, 2, 3):
                names[f"{side}_{finger}{n}"] = fingers.format(s=word, f=own, n=n, biped=n - 1 or "")
    return names


def mixamo(prefix):
    limbs = "{s}Shoulder,{s}Arm,{s}ForeArm,{s}Hand,{s}UpLeg,{s}Leg,{s}Foot,{s}ToeBase"
    names = family("Hips,Spine,Spine1,Spine2,Neck,Head", limbs, "Left Right", "{s}Hand{f}{n}")
    return {bone: prefix + name for bone, name in names.items()}


_BIPED = "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0"
_VROID = "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase"
_RIGIFY = "shoulder upper_arm forearm hand thigh shin foot toe"
FAMILIES = {
    "mixamo": mixamo("mixamorig:"),
    "mixamo_numbered": mixamo("mixamorig7_"),
    "mixamo_misleading": mixamo("Left_Arm_Studio_"),
    "unreal": family(
        "pelvis,spine_01,spine_02,spine_03,spine_04,spine_05,neck_01,head",
        "clavicle_{s},upperarm_{s},lowerarm_{s},hand_{s},thigh_{s},calf_{s},foot_{s},ball_{s}",
        "l r",
        "{f}_0{n}_{s}",
        "thumb index middle ring pinky",
    ),
    "rigify": family(
        "DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-spine.006",
        ",".join(f"DEF-{bone}.{{s}}" for bone in _RIGIFY.split()),
        "L R",
        "DEF-{f}.0{n}.{s}",
        "thumb f_index f_middle f_ring f_pinky",
    ),
    "biped": family(
        "Bip01 Pelvis,Bip01 Spine,Bip01 Spine1,Bip01 Neck,Bip01 Head",
        ",".join(f"Bip01 {{s}} {bone}" for bone in _BIPED.split()),
        "L R",
        "Bip01 {s} Finger{f}{biped}",
        "0 1 2 3 4",
    ),
    "vrm": family(
        "J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest,J_Bip_C_UpperChest,J_Bip_C_Neck,J_Bip_C_Head",
        ",".join(f"J_Bip_{{s}}_{bone}" for bone in _VROID.split()),
        "L R",
        "J_Bip_{s}_{f}{n}",
        "Thumb Index Middle Ring Little",
    ),
    "bvh": family(
        "Hips,Chest,Neck,Head",
        "{s}Collar,{s}Shoulder,{s}Elbow,{s}Wrist,{s}Hip,{s}Knee,{s}Ankle,{s}Toe",
        "Left Right",
    ),
}
FAMILIES["nameless"] = {bone: f"骨{n * 37 % 101}" for n, bone in enumerate(FAMILIES["bvh"])}


class Person(NamedTuple):
    asset: Asset
    joints: dict
    """The joint of each bone, by the keys of a family."""
    space: np.ndarray
    """From metres with Y up and the face towards +Z, to the file's space."""

    def places(self, clip=None, times=(0,)):
        """Return the (n, 3) places of each bone, in metres with Y up."""
        skeleton = self.asset.skeleton
        world = np.linalg.inv(self.space) @ (
            clip.pose(skeleton, times) if clip else skeleton.rest_world[None]
        )
        return {bone: world[:, joint, :3, 3] for bone, joint in self.joints.items()}

    def soles(self, clip, times):
        """Return the (2, n) heights of the lowest vertex of each foot, in metres."""
        (mesh,) = self.asset.drawables
        heights = mesh.posed(np.linalg.inv(self.space) @ clip.pose(self.asset.skeleton, times))[..., 1]
        owners = mesh.joints[mesh.influences[:, 0]]
        feet = ([self.joints[f"{side}_{bone}"] for bone in ("foot", "toes")] for side in ("left", "right"))
        return np.array([heights[:, np.isin(owners, foot)].min(1) for foot in feet])


def _layout(names, leg, arm, width, twist):
    """Yield each bone with its parent and its place in a T pose."""
    hips, spine = 0.1 + leg, [bone for bone in names if bone.startswith("spine")]
    yield "hips", "", (0, hips + 0.05, 0)
    for number, (bone, parent) in enumerate(zip([*spine, "neck"], ["hips", *spine], strict=True), 1):
        yield bone, parent, (0, hips + 0.05 + 0.5 * number / (len(spine) + 1), 0)
    yield "head", "neck", (0, hips + 0.65, 0)
    for side, x in (("left", 1), ("right", -1)):
        arms = {"shoulder": width / 3, "upper_arm": width, "upper_twist": width + arm * 0.26}
        arms |= {"lower_arm": width + arm * 0.52, "lower_twist": width + arm * 0.76, "hand": width + arm}
        parent = spine[-1]
        for bone, reach in arms.items():
            if twist or "twist" not in bone:
                yield f"{side}_{bone}", parent, (x * reach, hips + 0.5, 0)
                parent = f"{side}_{bone}"
        for number, finger in enumerate(FINGERS if f"{side}_thumb1" in names else ()):
            for n in (1, 2, 3):
                place = x * (width + arm + 0.05 + 0.03 * n), hips + 0.5, 0.05 - 0.02 * number
                yield f"{side}_{finger}{n}", f"{side}_{finger}{n - 1}" if n > 1 else parent, place
        yield f"{side}_upper_leg", "hips", (x * 0.1, hips, 0)
        yield f"{side}_lower_leg", f"{side}_upper_leg", (x * 0.1, 0.1 + leg / 2, 0)
        yield f"{side}_foot", f"{side}_lower_leg", (x * 0.1, 0.1, 0)
        yield f"{side}_toes", f"{side}_foot", (x * 0.1, 0.03, 0.13)


def person(
    kind="mixamo",
    *,
    leg=0.85,
    arm=0.55,
    width=0.18,
    droop=0,
    seed=0,
    unit=1.0,
    z_up=False,
    twist=False,
    parents=(),
):
    """Build a body of boxes. `droop` lowers its arms, and a `seed` gives every joint axes of its own."""
    names, rng = FAMILIES[kind], np.random.default_rng(seed)
    rows = [*_layout(names, leg, arm, width, twist)]
    bones, above = [row[0] for row in rows], {bone: parent for bone, parent, _ in rows} | dict(parents)
    space = scaling(*[1 / unit] * 3) @ rotation(0, 90 * z_up)
    world = {}
    for bone, _, place in rows:
        x, pivot = (1 if bone.startswith("left") else -1), 0.6 + leg
        lowered = (
            translation(x * width, pivot, 0) @ rotation(2, -x * droop) @ translation(-x * width, -pivot, 0)
        )
        axes = quaternion_matrix(normalised(rng.normal(size=4))) if seed else np.eye(4)
        world[bone] = space @ (
            lowered if abs(place[0]) > width - 1e-6 and place[1] > pivot - 0.01 else np.eye(4)
        )
        world[bone] = world[bone] @ translation(*place) @ axes
    wrapper = space @ rotation(1, 30 * bool(seed))
    local = [np.linalg.inv(world.get(above[bone], wrapper)) @ world[bone] for bone in bones]
    own = [names.get(b) or names[b.replace("twist", "arm")] + ".001" for b in bones]
    joints = {bone: number for number, bone in enumerate(bones, 3)}
    skeleton = Skeleton.from_matrices(
        ["", "Body", "Armature", *own],
        [-1, 0, 0, *(joints.get(above[bone], 2) for bone in bones)],
        [np.eye(4), np.eye(4), wrapper, *local],
    )
    return Person(Asset(skeleton, (_boxes(skeleton, joints, space),), unit_metres=unit), joints, space)


_FACES = [
    0,
    2,
    1,
    1,
    2,
    3,
    4,
    5,
    6,
    5,
    7,
    6,
    0,
    1,
    4,
    1,
    5,
    4,
    2,
    6,
    3,
    3,
    6,
    7,
    0,
    4,
    2,
    2,
    4,
    6,
    1,
    3,
    5,
    3,
    7,
    5,
]


def _boxes(skeleton, joints, space):
    """Put a small box on each joint. Those of the feet reach the floor."""
    corners = []
    for bone, joint in joints.items():
        box = (np.linalg.inv(space) @ skeleton.rest_world[joint])[:3, 3] + 0.06 * (CUBE_CORNERS - 0.5)
        box[:, 1] *= np.where(CUBE_CORNERS[:, 1] | (not bone.endswith(("foot", "toes"))), 1, 0)
        corners.append(box @ space[:3, :3].T)
    bound, count = np.array([*joints.values()]), len(joints)
    skin = {"influences": np.arange(count).repeat(8)[:, None], "weights": np.ones((8 * count, 1))}
    normals = np.tile(normalised(CUBE_CORNERS - 0.5), (count, 1))
    return Drawable(
        name="Body",
        joint=1,
        vertices=Vertices(positions=np.vstack(corners), normals=normals, **skin),
        triangles=(np.array(_FACES) + 8 * np.arange(count)[:, None]).reshape(-1, 3),
        materials=(Material(alpha="opaque"),),
        triangle_materials=np.zeros(12 * count, int),
        joints=bound,
        offsets=np.linalg.inv(skeleton.rest_world[bound]),
    )


def acted(actor, name, turns, travel=lambda phase: (0, 0, 0), frames=31):
    """Return a clip of one second, from functions of the phase.

    `turns` gives the rotation of some bones about their joints, and `travel` the move of the hips. Both are
    in metres with Y up.
    """
    skeleton, times = actor.asset.skeleton, np.linspace(0, 1, frames)
    rest, keys = np.linalg.inv(actor.space) @ skeleton.rest_world, []
    for phase in times:
        moved, own = np.tile(np.eye(4), (len(skeleton), 1, 1)), turns(phase)
        for bone, joint in actor.joints.items():
            pivot = rest[joint, :3, 3]
            before = translation(*travel(phase)) if bone == "hips" else moved[skeleton.parents[joint]]
            moved[joint] = before @ translation(*pivot) @ own.get(bone, np.eye(4)) @ translation(*-pivot)
        world = actor.space @ moved @ rest
        keys.append(decompose(np.linalg.inv(world[skeleton.parents]) @ world))
    keys, hips = np.array(keys), actor.joints["hips"]
    channels = [
        Channel(j, ChannelPath.ROTATION, times, continuous(keys[:, j, 3:7])) for j in actor.joints.values()
    ]
    return Clip.from_channels(
        name, 1.0, [*channels, Channel(hips, ChannelPath.TRANSLATION, times, keys[:, hips, :3])]
    )


def squat(actor, name="Squat", leg=0.85, stride=2.0):
    """Bend the knees with both soles on the floor, swing the arms and back, and slide `stride` metres."""

    def turns(phase):
        bend, swing = 50 * np.sin(np.pi * phase), np.sin(2 * np.pi * phase)
        own = {"spine0": rotation(0, bend / 2) @ rotation(1, 20 * swing), "head": rotation(1, -30 * swing)}
        for side, x in (("left", 1), ("right", -1)):
            own[f"{side}_upper_arm"] = rotation(1, -40 * x * phase) @ rotation(2, 35 * swing)
            own[f"{side}_lower_arm"] = rotation(1, -x * bend)
            own[f"{side}_hand"] = rotation(0, 60 * phase)
            own[f"{side}_index1"] = rotation(2, -x * bend)
            own |= {
                f"{side}_{b}": rotation(0, n * bend)
                for b, n in (("upper_leg", -1), ("lower_leg", 2), ("foot", -1))
            }
        return own

    def travel(phase):
        return 0, leg * (np.cos(np.radians(50 * np.sin(np.pi * phase))) - 1), stride * phase

    return acted(actor, name, turns, travel)


def with_clips(actor, *clips, faces=False):
    """Return a file of clips, which has no mesh unless it is asked for."""
    asset = actor.asset
    return Asset(
        asset.skeleton, asset.drawables * faces, {c.name: c for c in clips}, unit_metres=asset.unit_metres
    )


SEGMENTS = [
    (f"{side}_{start}", f"{side}_{end}")
    for side in ("left", "right")
    for start, end in (
        ("upper_arm", "lower_arm"),
        ("lower_arm", "hand"),
        ("upper_leg", "lower_leg"),
        ("lower_leg", "foot"),
    )
]


def worst_angle(first, second, segments=SEGMENTS):
    """Return the most degrees between any segment in two results of `places`."""
    ways = [np.array([normalised(p[end] - p[start]) for start, end in segments]) for p in (first, second)]
    return np.degrees(np.arccos((ways[0] * ways[1]).sum(-1).clip(-1, 1))).max()
