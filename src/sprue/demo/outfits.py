"""Garments. Each is skinned to the hero's own joints, so it needs no clips."""

from collections.abc import Callable

from sprue.demo.hero import foot, on_arms, on_both, on_legs, on_torso
from sprue.demo.shapes import Shape, ball, box, hoop, lathe, slab, star

_CHEST = [(0.188, 0.04), (0.19, 0.12), (0.172, 0.22), (0.14, 0.32), (0.08, 0.38)]
_SHOULDER = [(0.066, -0.11), (0.07, 0), (0.05, 0.048), (0, 0.066)]


def _tunic(colour: str, hem: float, flare: float) -> Shape:
    return lathe(colour, [(0, hem + 0.04), (flare, hem), (flare, hem), *_CHEST], 16)


def _belt(colour: str) -> Shape:
    buckle = box("gold", 0.085, 0.075, 0.03) + box(colour, 0.04, 0.032, 0.04, 0.004)
    return (hoop(colour, 0.19, 0.02, 0.036, 16) + buckle.moved(z=0.21)).moved(y=0.06)


def _sleeves(colour: str, cuff: str, radius: float) -> Shape:
    profile = [(0, -0.22), (radius, -0.255), (radius, -0.255), (0.064, -0.19), (0.063, -0.15), *_SHOULDER]
    return on_arms(lathe(colour, profile, 10) + hoop(cuff, radius, 0.014, 0.028, 10).moved(y=-0.245))


def _boots(colour: str, cuff: str, trousers: str) -> Shape:
    leg = lathe(
        trousers, [(0.058, -0.24), (0.064, -0.2), (0.07, -0.16), (0.076, -0.12), (0.088, 0), (0, 0.06)], 10
    )
    shaft = lathe(colour, [(0.058, -0.35), (0.066, -0.22)], 10) + hoop(cuff, 0.066, 0.016, 0.028, 10).moved(
        y=-0.22
    )
    return on_legs(leg + shaft) + on_both(foot(colour, 1.08), "Foot")


def ranger() -> Shape:
    """Model a tunic with a scarf and a pouch."""
    scarf = hoop("red", 0.135, 0.05, 0.048).turned(8).moved(y=0.345)
    point = slab("red", [(0, -0.15), (0.11, 0), (-0.11, 0)], 0.04, 0.6).turned(-17).moved(0, 0.33, 0.168)
    pouch = box("leather", 0.1, 0.1, 0.07, 0.02) + ball("gold", 0.014, sides=6).moved(0, 0.012, 0.036)
    trunk = _tunic("green", -0.11, 0.235) + hoop("moss", 0.232, 0.012, 0.018, 16).moved(y=-0.105)
    trunk += _belt("wood") + scarf + point + pouch.moved(0, -0.01, 0.235).turned(y=48)
    return on_torso(trunk) + _sleeves("green", "leather", 0.06) + _boots("leather", "sand", "moss")


def knight() -> Shape:
    """Model plate armour over mail, with a tabard."""
    plate = lathe("steel", [(0.19, 0.07), (0.212, 0.16), (0.198, 0.25), (0.15, 0.335), (0.08, 0.38)], 16)
    flap = slab("blue", [(-0.075, 0), (-0.085, -0.17), (0, -0.22), (0.085, -0.17), (0.075, 0)], 0.03, 0.15)
    trunk = _tunic("iron", -0.1, 0.23) + hoop("steel", 0.226, 0.014, 0.024, 16).moved(y=-0.09) + plate
    trunk += (
        _belt("leather") + flap.turned(-17).moved(0, 0.05, 0.205) + hoop("blue", 0.135, 0.04).moved(y=0.345)
    )
    trunk += star("gold", 0.062, 0.04).turned(-9).moved(0, 0.205, 0.208)
    dome = lathe(
        "steel", [(0, -0.03), (0.104, -0.04), (0.104, -0.04), (0.096, 0.02), (0.06, 0.068), (0, 0.085)]
    )
    pauldrons = on_both(
        (dome + hoop("gold", 0.102, 0.012).moved(y=-0.04)).turned(z=-8).moved(0.012, -0.01), "Arm"
    )
    knees = on_both(ball("steel", 0.058, 0.055, 0.04, sides=8).moved(z=0.05), "Shin")
    return (
        on_torso(trunk)
        + pauldrons
        + knees
        + _sleeves("iron", "steel", 0.062)
        + _boots("steel", "steel", "iron")
    )


def wizard() -> Shape:
    """Model a robe with wide sleeves, a mantle and a clasp."""
    mantle = lathe("navy", [(0.1, 0.25), (0.222, 0.235), (0.222, 0.235), (0.195, 0.31), (0.1, 0.385)], 16)
    trunk = _tunic("purple", -0.2, 0.3) + hoop("gold", 0.296, 0.014, 0.022, 16).moved(y=-0.19)
    trunk += mantle + hoop("gold", 0.222, 0.011, sides=16).moved(y=0.235) + _belt("navy")
    trunk += (ball("glow", 0.034, sides=6).faceted() + hoop("gold", 0.036, 0.011).turned(90)).moved(
        0, 0.255, 0.225
    )
    for angle in range(-150, 180, 60):
        trunk += star("gold", 0.04, 0.018).turned(-25).moved(0, -0.085, 0.247).turned(y=angle)
    return on_torso(trunk) + _sleeves("purple", "gold", 0.092) + _boots("wood", "wood", "navy")


def pirate() -> Shape:
    """Model a coat that hangs open over a striped shirt."""
    stripes = [
        (0.17, -0.09),
        (0.186, 0.04),
        (0.188, 0.12),
        (0.18, 0.16),
        (0.173, 0.2),
        (0.163, 0.24),
        (0.15, 0.28),
    ]
    shirt = lathe("white", [(0, -0.1), *stripes, (0.08, 0.38)], 16)
    shirt = shirt.painted(
        "navy", lambda x, y, z: (y < 0.04) | ((y > 0.12) & (y // 0.04 % 2 == 1) & (y < 0.28))
    )
    outside = [(0.265, -0.15), (0.212, 0.04), (0.208, 0.12), (0.19, 0.22), (0.156, 0.32), (0.1, 0.38)]
    coat = lathe("red", [(0.16, 0), (0.265, -0.15), *outside], 32)
    coat = coat.painted("gold", lambda x, y, z: z > 1.5 * abs(x)).without(lambda x, y, z: z > 2.4 * abs(x))
    trunk = shirt + coat + _belt("ink") + hoop("red", 0.14, 0.03, 0.05).turned(14).moved(y=0.36)
    for y, z in ((0.12, 0.158), (0.19, 0.144)):
        trunk += ball("gold", 0.016, sides=6).moved(0.138, y, z).paired()
    epaulettes = on_both(ball("gold", 0.07, 0.03, 0.062, sides=8).turned(z=-45).moved(0.04, 0.035), "Arm")
    return on_torso(trunk) + epaulettes + _sleeves("red", "gold", 0.07) + _boots("ink", "wood", "navy")


def jerkin() -> Shape:
    """Model a pale jerkin for tints to colour. The fox's belly sticks out of it, unless it has `Cover`."""
    profile = [(0.2, -0.07), (0.182, 0.04), (0.186, 0.12), (0.168, 0.22), (0.138, 0.32), (0.08, 0.385)]
    trunk = lathe("white", profile, 16) + hoop("sand", 0.2, 0.012, 0.018, 16).moved(y=-0.07)
    for y, z in ((0.04, 0.184), (0.13, 0.186), (0.22, 0.17)):
        trunk += ball("gold", 0.02, sides=6).moved(0, y, z)
    return on_torso(trunk + hoop("sand", 0.125, 0.03, 0.03).moved(y=0.35))


OUTFITS: tuple[Callable[[], Shape], ...] = ranger, knight, wizard, pirate, jerkin
