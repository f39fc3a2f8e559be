"""Splits a skin into regions by the garments that hide them, so that hiding a region needs no new mesh."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sprue.assets import Drawable, MorphTarget
from sprue.core.arrays import Array
from sprue.covering import Hiding
from sprue.meshops.select import select

MOST_REGIONS = 16
"""Each region that shows is a draw call."""
_MOST_TRIED = 2048


class Region(NamedTuple):
    """Some faces of each of a skin's drawables."""

    garments: list[int]
    """The parts that hide all of these faces, each by itself."""
    meshes: list[Drawable]


def regions_of(
    meshes: Sequence[Drawable], hidings: Mapping[int, Sequence[Hiding]], tucks: Mapping[int, str]
) -> list[Region]:
    """Split some drawables, given what each garment does to each of them.

    Each garment also gets a morph target, named in `tucks`, that moves what is left of the skin under it.
    """
    garments = [garment for garment, own in hidings.items() if any(each.faces.any() for each in own)]
    if not garments:
        return [Region([], list(meshes))]
    hidden = np.column_stack([np.concatenate([each.faces for each in hidings[g]]) for g in garments])
    kinds, of_faces, sizes = np.unique(hidden, axis=0, return_inverse=True, return_counts=True)
    chosen, homes = _best_sets(kinds, sizes)
    spans = np.split(homes[of_faces.ravel()], np.cumsum([len(mesh.triangles) for mesh in meshes])[:-1])
    tucked = []
    for number, mesh in enumerate(meshes):
        moves = {tucks[g]: hidings[g][number].tucks for g in garments if hidings[g][number].faces.any()}
        targets = (MorphTarget.from_dense(name, {"positions": own}) for name, own in moves.items())
        tucked.append(replace(mesh, vertices=mesh.vertices.with_morphs([*mesh.morphs, *targets])))
    return [
        Region(
            np.compress(chosen[home], garments).tolist(),
            [select(mesh, own == home) for mesh, own in zip(tucked, spans, strict=True)],
        )
        for home in np.unique(homes)
    ]


def _best_sets(kinds: Array, sizes: Array) -> tuple[Array, Array]:
    """Choose sets of garments, given (K, G) masks of those that hide (K,) faces each.

    Return the (R, G) sets, and for each kind the largest of them that lies within its own. So a face may
    stay where it could go, but never goes where it should stay.
    """
    tried = kinds[np.argsort(-sizes, kind="stable")[:_MOST_TRIED]]
    is_within = (~kinds).astype(np.float32) @ tried.T.astype(np.float32) == 0
    worth = np.where(is_within, tried.sum(1), 0).astype(np.float32)
    chosen, homes, best = [np.zeros(kinds.shape[1], bool)], np.zeros(len(kinds), int), np.zeros(len(kinds))
    while len(chosen) < MOST_REGIONS and (gains := sizes @ np.maximum(worth - best[:, None], 0)).any():
        homes[worth[:, gains.argmax()] > best] = len(chosen)
        best = np.maximum(best, worth[:, gains.argmax()])
        chosen.append(tried[gains.argmax()])
    return np.array(chosen), homes
