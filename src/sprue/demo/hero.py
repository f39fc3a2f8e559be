"""The demo's character, a fox: its joints and its body. Its left is +X."""

from collections.abc import Callable

from sprue.demo.palette import Swatch
from sprue.demo.rigging import Armature, Joint
from sprue.demo.shapes import Shape, ball, lathe, slab, tube

SIDES = {"L": 1, "R": -1}
THIGH = SHIN = 0.16
ANKLE = 0.09
"""The ankle's height over the sole."""

FURS: dict[str, dict[str, Swatch]] = {
    "arctic": {
        "fur": ("#f4f8ff", "#b8c8e8"),
        "cream": ("#ffffff", "#f0f2fa"),
        "socks": ("#8494bc", "#56628c"),
    },
    "silver": {
        "fur": ("#8c92a8", "#565a76"),
        "cream": ("#ffffff", "#d8dae8"),
        "socks": ("#383648", "#222030"),
    },
    "sandy": {"fur": ("#f8d488", "#dc9c50"), "socks": ("#b87c48", "#8c5434")},
}


def _limbs(side: str, x: int) -> dict[str, Joint]:
    return {
        f"{side}_Ear": Joint("Head", (0.175 * x, 0.385, -0.02), (0, 0, -22 * x)),
        f"{side}_Eye": Joint("Head", (0.128 * x, 0.245, 0.236), (-5, 25 * x, 0)),
        f"{side}_Arm": Joint("Spine", (0.15 * x, 0.2, 0), (0, 0, 38 * x)),
        f"{side}_Forearm": Joint(f"{side}_Arm", (0, -0.15, 0)),
        f"{side}_Hand": Joint(f"{side}_Forearm", (0, -0.13, 0)),
        f"{side}_Grip": Joint(f"{side}_Hand", (0, -0.055, 0), (90, 0, 0)),
        f"{side}_Thigh": Joint("Hips", (0.095 * x, -0.04, 0)),
        f"{side}_Shin": Joint(f"{side}_Thigh", (0, -THIGH, 0)),
        f"{side}_Foot": Joint(f"{side}_Shin", (0, -SHIN, 0)),
    }


RIG = Armature(
    {
        "Hips": Joint("", (0, ANKLE + SHIN + THIGH + 0.04, 0)),
        "Spine": Joint("Hips", (0, 0.1, 0)),
        "Head": Joint("Spine", (0, 0.27, 0)),
        "Crown": Joint("Head", (0, 0.42, 0)),
        "Tail1": Joint("Hips", (0, 0, -0.11), (-85, 0, 0)),
        "Tail2": Joint("Tail1", (0, 0.2, 0)),
        "Tail3": Joint("Tail2", (0, 0.2, 0)),
        **_limbs("L", 1),
        **_limbs("R", -1),
    }
)


def on_torso(shape: Shape) -> Shape:
    """Bind a shape that was modelled around the hips. The neck is at a height of 0.37."""
    return RIG.bind(shape.scaled(z=0.86), "Hips", {"Hips": 0.04, "Spine": 0.2})


def on_arms(shape: Shape) -> Shape:
    """Bind a left arm that hangs from the origin, and its mirror image. The wrist is at −0.28."""
    return _both(shape, "Arm", lambda side: {f"{side}_Forearm": -0.19, f"{side}_Arm": -0.11})


def on_legs(shape: Shape) -> Shape:
    """Bind a left leg that hangs from the origin, and its mirror image. The ankle is at −0.32."""
    return _both(shape, "Thigh", lambda side: {f"{side}_Shin": -0.2, f"{side}_Thigh": -0.12})


def on_both(shape: Shape, joint: str) -> Shape:
    """Bind a shape to a left joint, and its mirror image to the right one."""
    return _both(shape, joint, lambda side: None)


def foot(colour: str, size: float = 1.0) -> Shape:
    """Model a foot, with the ankle at the origin."""
    profile = [(0, 0), (0.9, 0), (0.9, 0), (1, 0.25), (0.86, 0.68), (0.5, 0.94), (0, 1)]
    return lathe(colour, profile, 10).scaled(0.074 * size, 0.105 * size, 0.115 * size).moved(0, -ANKLE, 0.035)


def _both(shape: Shape, joint: str, blend: Callable[[str], dict[str, float] | None]) -> Shape:
    left, right = (RIG.bind(shape.scaled(x), f"{side}_{joint}", blend(side)) for side, x in SIDES.items())
    return left + right


def body() -> dict[str, Shape]:
    """Model the body's drawables, which are split so that garments and hats can hide what they cover."""
    trunk = [(0, -0.1), (0.11, -0.085), (0.172, -0.02), (0.18, 0.08), (0.158, 0.22), (0.125, 0.32), (0, 0.4)]
    arm = [(0.05, -0.19), (0.052, -0.15), (0.054, -0.11), (0.058, 0), (0.04, 0.04), (0, 0.055)]
    leg = [(0.05, -0.35), (0.056, -0.2), (0.062, -0.16), (0.068, -0.12), (0.082, 0), (0, 0.06)]
    belly = ball("cream", 0.125, 0.185, 0.085, sides=16).turned(-8).moved(0, 0.14, 0.112)
    return {
        "Face": RIG.bind(_head(), "Head") + _eyes(),
        "Ears": on_both(_ear(), "Ear"),
        "Torso": on_torso(lathe("fur", trunk, 16) + belly),
        "Arms": on_arms(lathe("fur", arm, 8)),
        "Wrists": on_arms(lathe("socks", [(0.046, -0.3), (0.05, -0.19)], 8)),
        "Legs": on_legs(lathe("fur", leg, 8).painted("socks", lambda x, y, z: y < -0.2)),
        "Feet": on_both(foot("socks"), "Foot"),
        "Tail": _bound_tail(_tail()),
        "R_Fist": RIG.bind(_fist().scaled(-1), "R_Hand"),
        "L_Fist": RIG.bind(_fist(), "L_Hand"),
        "L_Palm": RIG.bind(_open_paw(), "L_Hand"),
    }


def morphs() -> dict[str, dict[str, Shape]]:
    """Model the morph targets of the body's drawables, each as the whole shape that it gives."""
    return {"Tail": {"Bushy": _bound_tail(_tail().scaled(1.6, 1.15, 1.6))}}


def _bound_tail(shape: Shape) -> Shape:
    return RIG.bind(shape, "Tail1", {"Tail1": 0.08, "Tail2": 0.28, "Tail3": 0.48})


def _head() -> Shape:
    skull = ball("fur", 0.305, 0.255, 0.268, sides=18).moved(y=0.225)
    skull = skull.painted("cream", lambda x, y, z: (y < 0.1) & (z > abs(x)))
    jaw = ball("cream", 0.165, 0.125, 0.175, sides=12).turned(z=14).moved(0.135, 0.125, 0.075).paired()
    spike = lathe("cream", [(0.075, 0), (0.052, 0.07), (0, 0.16)], 6).scaled(z=0.8)
    tufts = spike.turned(z=-88).moved(0.245, 0.165, 0.04) + spike.turned(z=-116).moved(0.215, 0.11, 0.045)
    snout = lathe("cream", [(0.125, 0), (0.098, 0.08), (0.066, 0.145), (0.036, 0.175), (0, 0.183)], 12)
    snout = snout.turned(90).scaled(y=0.74).painted("fur", lambda x, y, z: y > 1.6 * abs(x))
    nose = ball("ink", 0.04, 0.028, 0.028, sides=8).moved(0, 0.018, 0.176)
    grin = [(0, -0.036, 0.16, 0), (0.022, -0.045, 0.148, 0.006), (0.052, -0.042, 0.124, 0.007)]
    smile = tube("ink", [*grin, (0.08, -0.03, 0.096, 0.007), (0.1, -0.008, 0.07, 0)], 4).paired()
    brow = ball("cream", 0.03, 0.016, 0.012, sides=6).turned(-30, 24, -12).moved(0.112, 0.345, 0.212).paired()
    return skull + jaw + tufts.paired() + (snout + nose + smile).moved(0, 0.135, 0.19) + brow


def _eyes() -> Shape:
    glint = ball("white", 0.014, 0.016, 0.008, sides=6).moved(-0.011, 0.022, 0.017)
    eye = ball("eye", 0.04, 0.056, 0.022) + glint
    return RIG.bind(eye, "L_Eye") + RIG.bind(eye, "R_Eye")


def _ear() -> Shape:
    profile = [(0.085, -0.06), (0.112, 0.04), (0.092, 0.13), (0.062, 0.195), (0, 0.29)]
    outer = lathe("fur", profile, 8).scaled(z=0.52).painted("socks", lambda x, y, z: y > 0.195)
    inner = slab("ear", [(-0.05, 0), (0.05, 0), (0.062, 0.06), (0, 0.2), (-0.062, 0.06)], 0.026, 0.5)
    return outer + inner.turned(-5).moved(0, 0, 0.052)


def _tail() -> Shape:
    profile = [(0.04, 0), (0.07, 0.08), (0.125, 0.19), (0.152, 0.3), (0.142, 0.41), (0.095, 0.53), (0, 0.67)]
    brush = lathe("fur", profile, 12).painted("cream", lambda x, y, z: y > 0.41)
    brush.points[48:60:2] = brush.points[48:60:2] * (1.06, 1, 1.06) - (0, 0.065, 0)  # the tip's edge zigzags
    return brush


def _fist() -> Shape:
    return ball("socks", 0.066, 0.07, 0.07).moved(y=-0.05) + ball("socks", 0.03, sides=6).moved(
        -0.04, -0.035, 0.045
    )


def _open_paw() -> Shape:
    """Model an open paw whose pads face the body."""
    paw = ball("socks", 0.04, 0.068, 0.066).moved(y=-0.05) + ball("pink", 0.012, 0.03, 0.034, 8).moved(
        -0.033, -0.052
    )
    finger = ball("socks", 0.026, 0.045, 0.026, 6).moved(y=-0.07) + ball(
        "pink", 0.009, 0.015, 0.013, 6
    ).moved(-0.019, -0.085)
    for angle in (-88, -32, 2, 36):
        paw += finger.turned(angle).moved(y=-0.05)
    return paw
