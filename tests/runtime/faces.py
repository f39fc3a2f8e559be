"""A small head with morph targets, and things for it to wear."""

from dataclasses import replace

import numpy as np

from sprue.assets import Asset, Clip, Curve, Interpolation, MorphTarget
from tests.runtime.kit import (
    IDLE,
    RUN,
    TRIANGLE,
    WALK,
    Kit,
    X,
    Y,
    Z,
    anim,
    described,
    drawable,
    link,
    skeleton,
    slide,
)

RIG = skeleton(Neck=("", (0, 0, 0)), Head=("Neck", (0, 0, 0)), Brow=("Neck", (0, 0, 0)))
MASK, HAT = {1: 1}, {2: 1}


def target(name, row, delta, weight=0.0, **more):
    """Moves one vertex."""
    deltas = {
        attribute: np.array([value], float) for attribute, value in {"positions": delta, **more}.items()
    }
    return MorphTarget(name, np.array([row]), deltas, weight)


def morphed(mesh, *targets):
    return replace(mesh, vertices=mesh.vertices.with_morphs(targets))


def curve(name, *keys, node="Head", interpolation=Interpolation.LINEAR, tangents=None):
    """From (time, weight) keys."""
    times, values = zip(*keys, strict=True)
    return Curve(RIG.index[node], name, np.array(times, float), np.array(values), interpolation, tangents)


def clip(name, seconds, *curves, channels=()):
    return Clip.from_channels(name, seconds, channels, curves=curves)


def head(*clips):
    """Smile lifts vertex 0 along Z by its weight. Frown moves vertex 1 along X, and is 0.25 at rest."""
    mesh = morphed(
        drawable(RIG, "Head"), target("Smile", 0, Z, normals=X, tangents=Y), target("Frown", 1, X, 0.25)
    )
    clips = clips or (
        clip("Grin", 2.0, curve("Smile", (0, 0), (2, 1))),
        clip("Scowl", 1.0, curve("Smile", (0, -1)), curve("Frown", (0, 1))),
        clip("Nod", 1.0, channels=[slide(RIG, "Neck", (0, 0 * Y), (1, Y))]),
    )
    return Asset(RIG, (mesh,), {each.name: each for each in clips})


def garment(*targets, **clips):
    rig = skeleton(Neck=("", (0, 0, 0)), Cloth=("Neck", (0, 0, 0)))
    return Asset(rig, (morphed(drawable(rig, "Cloth", TRIANGLE), *targets),), clips)


def kit(body=None, links=(), **fields):
    """The mask has a Smile of twice the size, and a Flap of its own. The hat has no target."""
    assets = {
        "body.glb": body or head(),
        "mask.glb": garment(target("Smile", 0, 2 * Z, 0.5), target("Flap", 2, Y)),
        "hat.glb": garment(),
    }
    worn = link("attach", 1, 1, "mask.glb"), link("attach", 2, 1, "hat.glb", bone="Neck")
    if not body:
        fields.setdefault("anims", (anim(IDLE, "Nod"), anim(WALK, "Grin"), anim(RUN, "Grin", reversed=True)))
    return Kit(assets, described(*worn, *links, **fields))
