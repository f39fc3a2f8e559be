"""The ship kit's hulls and cargo pods. A pod's origin is its centre, which a hull's bay holds."""

from dataclasses import replace

import numpy as np

from sprue.demo.rigging import Armature, Joint
from sprue.demo.shapes import Shape, ball, box, hoop, lathe, slab

FREIGHTER = Armature(
    {
        "Hull": Joint(""),
        "Mount1": Joint("Hull", (0, 0.78, 1.72)),
        "Mount2": Joint("Hull", (0, 0.72, -2.1), (0, 180, 0)),
        "Bay1": Joint("Hull", (0.86, 0, 0.56)),
        "Bay2": Joint("Hull", (-0.86, 0, 0.56)),
        "Bay3": Joint("Hull", (0, 0.8, -0.12)),
        "Bay4": Joint("Hull", (0.86, 0, -0.8)),
        "Bay5": Joint("Hull", (-0.86, 0, -0.8)),
        "Engine1": Joint("Hull", (1.32, 0, -2.3)),
        "Engine2": Joint("Hull", (-1.32, 0, -2.3)),
    }
)
SHUTTLE = Armature(
    {
        "Hull": Joint(""),
        "Mount1": Joint("Hull", (0, 0.78, -0.28)),
        "Engine1": Joint("Hull", (1.32, 0, -0.5)),
        "Engine2": Joint("Hull", (-1.32, 0, -0.5)),
    }
)


def lengthwise(shape: Shape) -> Shape:
    """Turn a shape that was modelled along Y to lie along Z, and make its gradient run downwards again."""
    laid = shape.turned(90)
    heights = laid.points[:, 1]
    return replace(laid, shades=(heights.max() - heights) / np.ptp(heights))


def _cabin() -> Shape:
    """Model the nose, from its bulkhead at Z = 0 forwards."""
    profile = [(0, 0), (0.6, 0), (0.6, 0), (0.74, 0.14), (0.78, 0.5), (0.78, 0.72), (0.77, 0.92)]
    nose = [(0.7, 1.3), (0.55, 1.66), (0.38, 1.88), (0.2, 1.99), (0, 2.02)]
    shell = lengthwise(lathe("white", [*profile, *nose], 20)).scaled(1.08, 0.92)
    shell = shell.painted("fur", lambda x, y, z: (z > 0.72) & (z < 0.92) | (z > 1.88))
    shell = shell.painted("iron", lambda x, y, z: z < 0.14)
    canopy = ball("glow", 0.34, 0.2, 0.4, sides=16) + hoop("navy", 1, 0.1, 0.3, 16).scaled(
        0.36, 0.3, 0.42
    ).moved(y=-0.05)
    porthole = (hoop("navy", 0.11, 0.028, sides=10) + ball("glow", 0.11, 0.03, 0.11)).turned(z=-75)
    lamp = lengthwise(lathe("iron", [(0, -0.3), (0.1, -0.2), (0.11, 0), (0.08, 0.01)], 8)) + ball(
        "gold", 0.085
    )
    cheeks = porthole.moved(0.81, 0.2, 0.42) + lamp.moved(0.5, -0.24, 1.68)
    deck = lathe("iron", [(0.46, 0.52), (0.42, 0.78), (0.42, 0.78), (0, 0.78)], 16).moved(z=0.47)
    return shell + canopy.turned(26).moved(0, 0.55, 1.42) + cheeks.paired() + deck


def _wings() -> Shape:
    """Model the wings, which carry the engines 1.32 from the middle."""
    wing = slab("steel", [(0.3, -0.42), (1.3, -0.36), (1.3, 0.2), (0.3, 0.6)], 0.16, 0.25)
    tip = slab("fur", [(1.6, -0.42), (2.25, -0.72), (2.25, -0.34), (1.6, 0.26)], 0.09, 0.3)
    return ((wing + tip).turned(90) + ball("gold", 0.05, 0.05, 0.22, sides=6).moved(2.25, 0, -0.52)).paired()


def freighter() -> Shape:
    """Model a cabin and an engine room, with the bays along the keel between them."""
    keel = box("navy", 0.5, 0.5, 3.0, 0.08).moved(z=-0.12)
    keel += lengthwise(lathe("gold", [(0.04, -1.5), (0.04, 1.4)], 6)).moved(0.12, 0.28).paired()
    for z in (0.56, -0.8):
        keel += box("iron", 0.92, 0.34, 0.5, 0.04).moved(z=z)
    for z in (0.22, -0.46):
        keel += box("steel", 0.6, 0.76, 0.12, 0.04).moved(z=z)
    room = box("white", 1.4, 1.2, 1.25, 0.24).painted("iron", lambda x, y, z: y < -0.4).moved(z=-2.14)
    room += lathe("iron", [(0.42, 0.55), (0.38, 0.72), (0.38, 0.72), (0, 0.72)], 16).moved(z=-2.1)
    for y in (-0.18, 0, 0.18):
        room += box("navy", 0.76, 0.1, 0.08, 0.02).moved(0, y, -2.77)
    room += box("fur", 0.04, 0.14, 0.7, 0.015).moved(0.7, 0.25, -2.14).paired()
    return _cabin().moved(z=1.25) + keel + room + _wings().moved(z=-2.2)


def shuttle() -> Shape:
    """Model the freighter's cabin, on its own."""
    tail = lengthwise(lathe("iron", [(0, -0.45), (0.3, -0.42), (0.55, -0.2), (0.62, 0)], 20)).scaled(
        1.08, 0.92
    )
    return (_cabin() + tail).moved(z=-0.75) + _wings().moved(z=-0.4)


def freighter_collision() -> Shape:
    """Model the freighter's collision mesh as three blocks."""
    cabin, room = box("iron", 1.6, 1.4, 2, 0.3).moved(z=2.25), box("iron", 1.4, 1.2, 1.25, 0.2).moved(z=-2.14)
    return cabin + box("iron", 0.6, 0.6, 2.8).moved(z=-0.12) + room


def crate(colour: str) -> Shape:
    """Model a ribbed container."""
    shape = box(colour, 0.8, 0.8, 1.16, 0.04)
    for z in (-0.28, 0, 0.28):
        shape += box(colour, 0.85, 0.85, 0.1, 0.03).moved(z=z)
    for z in (-0.55, 0.55):
        shape += box("steel", 0.88, 0.88, 0.11, 0.04).moved(z=z) + box("iron", 0.56, 0.56, 0.14, 0.02).moved(
            z=z
        )
    return shape


def tank(colour: str) -> Shape:
    """Model a pressure vessel in two hoops."""
    end = [(0.42, 0.34), (0.38, 0.48), (0.24, 0.58), (0, 0.61)]
    shape = lathe(colour, [*((r, -y) for r, y in reversed(end)), *end], 16)
    for y in (-0.27, 0.27):
        shape += hoop("steel", 0.42, 0.035, 0.06, 16).moved(y=y)
    valve = lathe("iron", [(0.11, 0.4), (0.11, 0.47), (0.11, 0.47), (0, 0.47)], 8)
    return lengthwise(shape) + valve
