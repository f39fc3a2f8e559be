"""Finds the bodies that a garment fits."""

import math
from collections.abc import Iterable

import numpy as np

from sprue.kits.piece import Piece

_SHARED = 0.9
"""The least share of a garment's weight that must follow a body's bones."""
_WORST = 0.25
"""The largest `misfit` at which a garment is still worn."""


def misfit(garment: Piece, body: Piece) -> float:
    """Return how much two files' bones differ, as a part of their length. It is infinite for two rigs."""
    ours, theirs = garment.mesh.asset.skeleton, body.mesh.asset.skeleton
    rigging = body.mesh.rigging
    bones = {theirs.names[joint] for joint in body.humanoid.rig.bones if joint not in rigging.wrappers} - {""}
    shares = garment.mesh.rigging.shares.items()
    if sum(share for joint, share in shares if not bones.isdisjoint(ours.paths[joint])) < _SHARED:
        return math.inf
    shared = [
        name
        for parent, name in rigging.bones
        if name in ours.index and ours.paths[ours.index[name]][-2:-1] == (parent,)
    ]
    if not shared:
        return 0.0
    own, other = (s.trs[[s.index[name] for name in shared], :3] for s in (ours, theirs))
    return float(np.linalg.norm(own - other, axis=1).sum() / np.linalg.norm(other, axis=1).sum())


def wearers(garment: Piece, bodies: Iterable[Piece]) -> list[Piece]:
    """Return the bodies whose skeletons are nearest to a garment's, of those that its name allows.

    What sits on the head alone fits every body of its rig.
    """
    allowed = (body for body in bodies if {body.sex, garment.sex} != {"male", "female"})
    misfits = {body: own for body in allowed if (own := misfit(garment, body)) <= _WORST}
    best = min(misfits.values(), default=0)
    return [
        body
        for body, own in misfits.items()
        if own <= 1.3 * best + 0.01
        or (garment.sex and body.sex == garment.sex)
        or body.regions_under(garment).get("head", 0) > _SHARED
    ]
