"""The bones of a humanoid, by the names that `[retarget]` and `sprue inspect` give them."""

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")

_TRUNK = {"hips": "", "spine": "hips", "chest": "spine", "neck": "chest", "head": "neck"}
_SIDED = {
    "shoulder": "chest",
    "upper_arm": "shoulder",
    "lower_arm": "upper_arm",
    "hand": "lower_arm",
    "palm": "hand",
    **dict.fromkeys(FINGERS, "palm"),
    "upper_leg": "hips",
    "lower_leg": "upper_leg",
    "foot": "lower_leg",
    "toes": "foot",
}

PARENTS = _TRUNK | {
    f"{side}_{bone}": parent if parent in _TRUNK else f"{side}_{parent}"
    for side in SIDES
    for bone, parent in _SIDED.items()
}
"""Every bone with the one that it hangs on, parents first. A `palm` is a second joint after the wrist."""

LIMBS = tuple(
    f"{side}_{half}_{limb}" for limb in ("arm", "leg") for side in SIDES for half in ("upper", "lower")
)
REQUIRED = ("hips", *LIMBS)
"""The bones without which a skeleton is no humanoid."""


def without_side(bone: str) -> str:
    """Return a bone's name without its `left_` or `right_`."""
    return bone.removeprefix("left_").removeprefix("right_")


def is_finger(bone: str) -> bool:
    """Return whether a bone is one of the ten fingers."""
    return bone.endswith(FINGERS)
