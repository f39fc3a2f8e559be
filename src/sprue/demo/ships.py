"""The ship kit's moving parts, and its mesh files. The Lua that joins them is in `files/ships`."""

import numpy as np

from sprue.assets import Clip
from sprue.assets.transforms import scaling, translation
from sprue.core.arrays import Doubles
from sprue.demo import hulls
from sprue.demo.directx import write_x
from sprue.demo.hulls import lengthwise
from sprue.demo.palette import palette_png
from sprue.demo.rigging import Armature, Joint
from sprue.demo.shapes import Shape, ball, box, hoop, lathe, turn
from sprue.formats.gltf_writer import write_glb

TURRET = Armature(
    {
        "Base": Joint(""),
        "Lift": Joint("Base"),
        "Yaw": Joint("Lift", (0, 0.06, 0)),
        "Pitch": Joint("Yaw", (0, 0.17, 0.1)),
        "Barrel": Joint("Pitch"),
    }
)
ENGINE = Armature({"Engine": Joint(""), "Flame": Joint("Engine", (0, 0, -0.68))})
BEACON = Armature({"Base": Joint(""), "Lamp": Joint("Base", (0, 0.1, 0))})

_TEXTURE = "palette.png"


def ship_files() -> dict[str, bytes]:
    """Return the ships' files by resource path. The heavy turrets inherit the light one's clips."""
    in_x = {
        "freighter": hulls.FREIGHTER.asset({"Hull": hulls.freighter()}, _TEXTURE),
        "freighter_collision": Armature().asset({"Hull": hulls.freighter_collision()}, _TEXTURE),
        "turret": TURRET.asset(_light_turret(), _TEXTURE, [_raising("Deploy", 1), _raising("Stow", -1)]),
        "turret_collision": TURRET.asset(_turret_collision(), _TEXTURE),
        "heavy_twin": TURRET.asset(_twin_turret(), _TEXTURE),
        "heavy_lance": TURRET.asset(_lance_turret(), _TEXTURE),
    }
    in_glb = {
        "shuttle": hulls.SHUTTLE.asset({"Hull": hulls.shuttle()}, _TEXTURE),
        "engine": ENGINE.asset(_engine(), _TEXTURE, [_flame("Idle", 1), _flame("Burn", 2.4)]),
        "beacon": BEACON.asset(_beacon(), _TEXTURE, [_spin("Off", 0), _spin("Flash", 360)]),
        "pod_red": Armature().asset({"Pod": hulls.crate("red")}, _TEXTURE),
        "pod_blue": Armature().asset({"Pod": hulls.crate("blue")}, _TEXTURE),
        "pod_tank": Armature().asset({"Pod": hulls.tank("gold")}, _TEXTURE),
    }
    return {
        **{f"ships/art/{name}.x": write_x(asset) for name, asset in in_x.items()},
        **{f"ships/art/{name}.glb": write_glb(asset) for name, asset in in_glb.items()},
        f"ships/art/{_TEXTURE}": palette_png(),
    }


def _turret(head: Shape, mantlet: Shape, barrels: Shape) -> dict[str, Shape]:
    """Return a turret's shape for each joint. At rest the column and the barrels are drawn in."""
    return {
        "Base": lathe("navy", [(0.37, 0), (0.34, 0.06), (0.34, 0.06), (0, 0.06)], 16),
        "Lift": lathe("gold", [(0.15, -0.3), (0.15, 0.07)], 10),
        "Yaw": head,
        "Pitch": mantlet,
        "Barrel": barrels,
    }


def _barrel(radius: float, length: float) -> Shape:
    brake = [
        (1.5 * radius, length - 0.12),
        (1.5 * radius, length),
        (1.5 * radius, length),
        (0, length - 0.02),
    ]
    tube = lathe("steel", [(radius, -0.1), (radius, length - 0.12)], 8)
    return lengthwise(tube + lathe("navy", [(radius, length - 0.14), *brake], 8))


def _light_turret() -> dict[str, Shape]:
    dome = lathe(
        "white", [(0, 0), (0.29, 0), (0.29, 0), (0.3, 0.08), (0.27, 0.2), (0.16, 0.31), (0, 0.34)], 14
    )
    mantlet = box("fur", 0.18, 0.16, 0.26, 0.04).moved(z=0.1)
    return _turret(dome + hoop("fur", 0.3, 0.02, 0.035, 14).moved(y=0.04), mantlet, _barrel(0.04, 0.38))


def _twin_turret() -> dict[str, Shape]:
    head = box("steel", 0.62, 0.34, 0.6, 0.09).moved(0, 0.17, -0.04)
    head += box("red", 0.1, 0.2, 0.42, 0.03).moved(0.33, 0.16, -0.06).paired()
    mantlet = box("iron", 0.44, 0.2, 0.26, 0.05).moved(z=0.13)
    return _turret(head, mantlet, _barrel(0.05, 0.46).moved(x=0.115).paired())


def _lance_turret() -> dict[str, Shape]:
    head = (
        lathe("iron", [(0, 0), (0.33, 0), (0.36, 0.12), (0.25, 0.34), (0, 0.34)], 8).faceted().turned(y=22.5)
    )
    head += ball("glow", 0.07, 0.09, 0.2).moved(0.3, 0.19, -0.04).paired()
    lance = lathe("white", [(0.075, -0.1), (0.06, 0.5), (0, 0.68)], 8)
    for y in (0.3, 0.39, 0.48):
        lance += hoop("glow", 0.085, 0.024, sides=10).moved(y=y)
    return _turret(head, box("steel", 0.24, 0.22, 0.26, 0.05).moved(z=0.12), lengthwise(lance))


def _turret_collision() -> dict[str, Shape]:
    return {
        "Yaw": box("iron", 0.6, 0.34, 0.6).moved(y=0.17),
        "Barrel": box("iron", 0.3, 0.14, 0.6).moved(z=0.2),
    }


def _raising(name: str, direction: int) -> Clip:
    """Build a clip that raises the column, then extends and tilts the barrels. Direction -1 reverses it."""
    times = np.linspace(0, 1, 21)
    progress = times[::direction]
    lift, slide = _eased(progress / 0.6), _eased((progress - 0.4) / 0.6)
    pose = {
        "Lift": np.array([translation(0, 0.26 * amount, 0) for amount in lift]),
        "Pitch": turn(-18 * slide),
        "Barrel": np.array([translation(0, 0, 0.3 * amount) for amount in slide]),
    }
    return TURRET.clip(name, times, pose)


def _eased(progress: Doubles) -> Doubles:
    clipped = progress.clip(0, 1)
    return np.asarray(clipped * clipped * (3 - 2 * clipped))


def _engine() -> dict[str, Shape]:
    nozzle = lathe("navy", [(0, -0.62), (0.27, -0.74), (0.33, -0.76), (0.33, -0.76), (0.26, -0.48)], 16)
    cowl = [(0.26, -0.5), (0.37, -0.42), (0.42, -0.1), (0.42, 0.2), (0.41, 0.36), (0.36, 0.56), (0.3, 0.58)]
    shell = lathe("white", cowl, 16).painted("fur", lambda x, y, z: y > 0.36)
    intake = lathe("navy", [(0.3, 0.58), (0.27, 0.44), (0, 0.44)], 16)
    spinner = lathe("steel", [(0.14, 0.44), (0.1, 0.58), (0, 0.66)], 10)
    flame = lathe("glow", [(0, -0.5), (0.11, -0.34), (0.22, -0.16), (0.25, -0.06), (0.22, 0)], 12)
    return {"Engine": lengthwise(nozzle + shell + intake + spinner), "Flame": flame.turned(90)}


def _flame(name: str, length: float) -> Clip:
    times = np.linspace(0, 0.5, 9)
    flicker = 1 + 0.1 * np.sin(8 * np.pi * times) + 0.06 * np.sin(4 * np.pi * times)
    return ENGINE.clip(name, times, {"Flame": np.array([scaling(1, 1, length * size) for size in flicker])})


def _beacon() -> dict[str, Shape]:
    lamp = ball("red", 0.075).painted("gold", lambda x, y, z: z > 0.03)
    return {"Base": lathe("navy", [(0.085, 0), (0.065, 0.06), (0, 0.06)], 8), "Lamp": lamp}


def _spin(name: str, degrees: float) -> Clip:
    times = np.linspace(0, 0.5, 9)
    return BEACON.clip(name, times, {"Lamp": turn(y=2 * degrees * times)})
