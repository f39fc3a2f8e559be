"""Rigid things that hang on one joint. A hat's origin is the crown of the head, a weapon's its grip."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sprue.demo.shapes import Shape, ball, box, hoop, lathe, slab, star, tube


def _feather(colour: str, length: float) -> Shape:
    spine = [
        (0, 0, 0, 0.02),
        (0, 0.3, -0.03, 0.13),
        (0, 0.6, -0.14, 0.17),
        (0, 0.84, -0.32, 0.12),
        (0, 1, -0.58, 0),
    ]
    return tube(colour, spine, 6).scaled(0.4 * length, length, length)


def cap() -> Shape:
    """Model a feathered cap that sits between the ears."""
    crown = tube(
        "green",
        [(0, -0.02, 0, 0.17), (0, 0.07, -0.01, 0.14), (0, 0.15, -0.05, 0.085), (0, 0.2, -0.14, 0)],
        10,
    )
    brim = lathe("moss", [(0.15, -0.03), (0.18, -0.02), (0.205, 0.05), (0.205, 0.05), (0.15, 0.02)], 10)
    brim.points[::10, 2] *= 1.3  # the peak
    feather = _feather("red", 0.32).turned(-20, 0, 12).moved(-0.135, 0.02, 0.07)
    return ((crown + brim).scaled(0.86, 1, 1.12) + feather).turned(6).moved(0, 0.02, 0.02)


def helmet() -> Shape:
    """Model a helmet with a crest and a plume."""
    dome = lathe("steel", [(0.305, -0.1), (0.285, -0.02), (0.225, 0.055), (0.125, 0.105), (0, 0.125)], 16)
    shell = dome + hoop("gold", 0.305, 0.018, 0.028, 16).moved(y=-0.1)
    spike = lathe("gold", [(0.055, 0.11), (0.03, 0.15), (0.042, 0.18), (0, 0.19)], 8)
    curl = [(0, 0.16, 0, 0.025), (0, 0.26, -0.02, 0.062), (0, 0.32, -0.11, 0.085), (0, 0.3, -0.23, 0.08)]
    plume = tube("blue", [*curl, (0, 0.2, -0.32, 0.055), (0, 0.06, -0.37, 0)]).scaled(x=0.75)
    badge = (
        slab("gold", [(0, -0.06), (0.05, 0), (0, 0.085), (-0.05, 0)], 0.04, 1)
        .turned(-14)
        .moved(0, -0.06, 0.288)
    )
    return (shell.scaled(z=0.9) + spike + plume + badge).turned(-11).moved(0, 0, -0.005)


def pointed() -> Shape:
    """Model a wizard's hat with a drooping tip."""
    brim = lathe("purple", [(0, 0), (0.4, -0.035), (0.43, -0.03), (0.41, -0.008), (0.22, 0.03)], 18)
    base = [(0, 0, 0, 0.235), (0, 0.12, 0, 0.195), (0, 0.25, -0.02, 0.135), (0, 0.37, -0.07, 0.088)]
    cone = tube("purple", [*base, (0, 0.44, -0.16, 0.055), (0, 0.43, -0.26, 0.03), (0, 0.37, -0.33, 0)], 12)
    band = hoop("gold", 0.218, 0.016, 0.04, 12).moved(y=0.06)
    charm = star("gold", 0.06, 0.035).moved(0, 0.33, -0.34)
    return (brim + band + (cone + charm).turned(y=-65)).turned(-15, 0, -5).moved(0, -0.035, -0.015)


def tricorne() -> Shape:
    """Model a hat whose brim is turned up on three sides."""
    brim = lathe(
        "navy", [(0, 0), (0.22, 0), (0.32, 0.02), (0.37, 0.05), (0.37, 0.05), (0.3, 0.04), (0.2, 0.02)], 24
    )
    brim += hoop("gold", 0.372, 0.014, sides=24).moved(y=0.05)
    x, _, z = brim.points.T
    fold = np.abs(np.sin(1.5 * np.arctan2(x, z))) * (np.hypot(x, z) - 0.2).clip(0)
    folded = brim.points * np.column_stack([1 - 1.7 * fold, np.ones(len(x)), 1 - 1.7 * fold])
    folded[:, 1] += 0.8 * fold
    crown = lathe("navy", [(0.21, 0), (0.195, 0.11), (0.13, 0.19), (0, 0.215)])
    feather = _feather("white", 0.34).turned(-25, 0, 25).moved(-0.16, 0.1, 0.08)
    return (replace(brim, points=folded) + crown + feather).turned(-10, 0, 4).moved(0, -0.03, 0)


def _hilt() -> Shape:
    return lathe("wood", [(0.024, -0.09), (0.024, 0.09)], 6) + ball("gold", 0.038, sides=8).moved(y=-0.105)


def sword() -> Shape:
    """Model a sword. Its edges face along Z, the way that the fist strikes."""
    blade = slab("steel", [(-0.045, 0.1), (0.045, 0.1), (0.062, 0.53), (0, 0.66), (-0.062, 0.53)], 0.036, 0.8)
    guard = box("gold", 0.2, 0.042, 0.055, 0.012) + ball("gold", 0.034, sides=6).moved(0.105, 0.008).paired()
    gem = ball("blue", 0.026, 0.026, 0.04, sides=6).faceted()
    return (blade + (guard + gem).moved(y=0.095) + _hilt()).turned(y=90)


def staff() -> Shape:
    """Model a crooked stick with a crystal."""
    lower = [
        (0, -0.4, 0, 0),
        (0, -0.39, 0, 0.02),
        (0, 0, 0, 0.024),
        (0, 0.25, 0.015, 0.024),
        (0, 0.45, -0.01, 0.03),
    ]
    angles = np.radians(np.linspace(-90, -350, 8))
    crook = [
        (0, 0.63 + 0.125 * np.sin(a), 0.115 * np.cos(a), 0.036 - 0.003 * i) for i, a in enumerate(angles)
    ]
    stick = tube("wood", [*lower, *crook[1:], (0, 0.6, 0.115, 0)], 6)
    crystal = lathe("glow", [(0, -0.085), (0.058, -0.015), (0.05, 0.035), (0, 0.085)], 5).faceted()
    return stick + crystal.moved(y=0.63) + hoop("gold", 0.03, 0.012, 0.022, 8).moved(0, 0.43, -0.008)


def cutlass() -> Shape:
    """Model a broad, curved blade with a knuckle bow."""
    edge = [(0.035, 0.1), (0.068, 0.27), (0.078, 0.42), (0.035, 0.55), (-0.075, 0.64)]
    blade = slab("steel", [*edge, (-0.05, 0.45), (-0.022, 0.28), (-0.03, 0.1)], 0.03, 0.6).turned(y=-90)
    bow = [(0, -0.1, 0, 0.014), (0, -0.08, 0.075, 0.016), (0, 0, 0.108, 0.018), (0, 0.08, 0.075, 0.02)]
    return blade + tube("gold", bow, 6) + ball("gold", 0.06, 0.022, 0.095, sides=8).moved(y=0.09) + _hilt()


def axe() -> Shape:
    """Model a woodcutter's axe."""
    haft = lathe("leather", [(0, -0.16), (0.034, -0.15), (0.024, -0.1), (0.026, 0.53), (0, 0.54)], 6)
    bit = [
        (0, -0.045),
        (0.09, -0.055),
        (0.17, -0.135),
        (0.22, -0.05),
        (0.225, 0.04),
        (0.19, 0.12),
        (0.09, 0.055),
    ]
    head = slab("steel", [*bit, (0, 0.045)], 0.045, 0.4).turned(y=-90) + box("iron", 0.07, 0.115, 0.1, 0.014)
    return haft + head.moved(y=0.43)


def shield() -> Shape:
    """Model a shield that faces +Z."""
    half = [(0, -0.25), (0.115, -0.17), (0.18, -0.04), (0.19, 0.16)]
    outline = [*half, (0, 0.21), *((-x, y) for x, y in half[:0:-1])]
    field = slab("blue", outline, 0.05, 0.12).scaled(0.8, 0.8).moved(0, -0.005, 0.012)
    return slab("steel", outline, 0.05, 0.1) + field + star("gold", 0.095, 0.05).moved(0, -0.005, 0.037)


HATS: tuple[Callable[[], Shape], ...] = cap, helmet, pointed, tricorne
GEAR: tuple[Callable[[], Shape], ...] = sword, staff, cutlass, axe, shield
