"""`check` reports just those clips and rigs that could not then be played or exported."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.api.export import encode
from sprue.assets import ChannelPath, Interpolation
from sprue.core import limits
from sprue.formats.gltf_writer import write_glb
from tests.runtime.kit import X, Y, asset, drawable, skeleton, slide, turn
from tests.support import write_tree

RIG = skeleton(Hip=("", Y), Arm=("Hip", X), Body=("Arm", X))
HERO = "Model hero.glb Anim 1 1 ModelFile A "
FAN = "Model fan.glb Anim 1 1 ModelFile A "
WEAR = HERO + "Layer 1 Value 1 Attach "
UNEXPORTABLE, EXTREME = ["clip-not-exportable"], ["transform-extreme"]


def glb(*channels):
    return write_glb(asset(RIG, drawable(RIG, "Body"), A=list(channels)))


def swing(seconds, degrees=80):
    return glb(turn(RIG, "Arm", Y, (0, 0), (seconds / 2, degrees), (seconds, 0)))


def growing(factor):
    keys = (0, np.full(3, factor)), (1, np.full(3, factor))
    return glb(*(slide(RIG, joint, *keys)._replace(path=ChannelPath.SCALE) for joint in RIG.names[1:]))


def steep(slope):
    channel = slide(RIG, "Hip", (0, X), (100, Y), interpolation=Interpolation.CUBIC)
    return glb(channel._replace(tangents=np.full((2, 2, 3), slope)))


def switching(count):
    """A mesh of so many nodes, and a clip of another file that hides each of them."""
    rig = skeleton(Hip=("", X), **{f"Part{n}": ("Hip", X) for n in range(count)})
    moves = asset(rig, A=[slide(rig, "Hip", (0, X), (1, Y))])
    hiding = replace(
        moves.clips["A"], visibility=dict.fromkeys(range(2, len(rig)), ((0, True), (0.5, False)))
    )
    return {
        "hero.glb": write_glb(asset(rig, *(drawable(rig, name) for name in rig.names[2:]))),
        "moves.glb": write_glb(replace(moves, clips={"A": hiding})),
        "hero.fo3d": "Model hero.glb Anim 1 1 moves.glb A",
    }


def fanned(wear, fan=FAN, **files):
    """The fan's three keys loop six million times during the hero's clip."""
    return {"hero.glb": swing(12_000), "fan.glb": swing(0.002), "hero.fo3d": wear, "fan.fo3d": fan} | files


CASES = {
    "three years": ({"hero.glb": swing(9e7)}, ["anim-duration"]),
    "sixteen years": ({"hero.glb": swing(5e8), "hero.fo3d": "Model hero.glb"}, UNEXPORTABLE),
    "a nanosecond": ({"hero.glb": swing(1e-9), "hero.fo3d": "Model hero.glb"}, []),
    "slowed": ({"hero.fo3d": HERO + "Speed 1e-7"}, []),
    "slowed too far": ({"hero.fo3d": HERO + "Speed 1e-6 AnimSpeed 1 1 1e-3"}, UNEXPORTABLE),
    "slowed by a layer": ({"hero.fo3d": HERO + "Layer 1 Value 1 Root Speed 1e-9"}, UNEXPORTABLE),
    "a slowed attachment": (fanned(WEAR + "fan.fo3d Link Arm Speed 1e-12"), UNEXPORTABLE),
    "a busy attachment": (fanned(WEAR + "fan.fo3d Link Arm"), UNEXPORTABLE),
    "busy by an alias": (
        fanned(WEAR + "fan.fo3d Link Arm", "Model fan.glb Anim 1 3 ModelFile A ActionAnimEqual 1 3"),
        UNEXPORTABLE,
    ),
    "busy by name": (fanned("Model hero.glb Layer 1 Value 1 Attach fan.glb Link Arm"), UNEXPORTABLE),
    "busy further down": (
        fanned(
            WEAR + "pole.fo3d Link Arm",
            **{"pole.fo3d": "Model fan.glb Layer 1 Value 1 Attach fan.fo3d Link Arm"},
        ),
        UNEXPORTABLE,
    ),
    "a slower attachment": (fanned(WEAR + "fan.fo3d Link Arm Speed 0.001"), []),
    "a garment follows its wearer": (fanned(WEAR + "fan.fo3d"), []),
    "an attachment that stands still": (
        fanned(WEAR + "fan.fo3d Link Arm", **{"fan.glb": swing(0.002, 0)}),
        [],
    ),
    "far": ({"hero.glb": glb(slide(RIG, "Hip", (0, X * -1e20), (1, X)))}, []),
    "too far": ({"hero.glb": glb(slide(RIG, "Hip", (0, X * -2e30), (1, X)))}, EXTREME),
    "large": ({"hero.glb": growing(100)}, []),
    "too large together": ({"hero.glb": growing(1e15)}, EXTREME),
    "steep": ({"hero.glb": steep(1000)}, []),
    "too steep": ({"hero.glb": steep(3e38)}, EXTREME),
    "speeds that multiply": (
        {"hero.fo3d": HERO + "Speed 1e10 Layer 1 Value 1 Root Speed 1e10"},
        ["number-extreme"],
    ),
    "scales that multiply": (
        {"hero.fo3d": HERO + "Scale 1e10 Layer 1 Value 1 Root ScaleY 1e10"},
        ["number-extreme"],
    ),
    "all the groups": (switching(limits.VISIBILITY_GROUPS.most), []),
    "a group too many": (switching(limits.VISIBILITY_GROUPS.most + 1), ["file-unreadable"]),
}


def works(root):
    """Whether the hero plays, renders and exports in both formats."""
    try:
        hero = sprue.open(root).instance("hero.fo3d", {1: 1})
        hero.play(1, 1, fade=0) if hero.model.anims else hero.play_clip("A", fade=0)
        sprue.render(hero, 16)
        return all(encode(hero, suffix).clips for suffix in (".glb", ".fbx"))
    except (sprue.SprueError, RuntimeWarning):  # the suite makes an error of NumPy's warning of an overflow
        return False


@pytest.mark.parametrize("case", CASES)
def test_check_foretells_what_fails_later(tmp_path, case):
    files, expected = CASES[case]
    write_tree(tmp_path, {"hero.glb": swing(1), "hero.fo3d": HERO} | files)
    assert [found.code for found in sprue.check(tmp_path).diagnostics] == expected
    assert works(tmp_path) == (expected in ([], ["anim-duration"]))
