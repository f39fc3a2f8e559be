"""The order and the names of a baked mesh's drawables, and the weights that they lose."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Drawable, Note, Skeleton
from sprue.meshops.select import split_by_material

_NOTICEABLE = 0.02
"""The least part of a vertex's weight whose loss is worth a note."""


def by_depth(drawables: Iterable[Drawable], skeleton: Skeleton) -> list[Drawable]:
    """Sort drawables by the depth of their nodes, then in file order. A bare `Parent` means the first."""
    return sorted(drawables, key=lambda drawable: len(skeleton.paths[drawable.joint]))


def material_parts(drawable: Drawable) -> Iterator[Drawable]:
    """Split a `.x` mesh as old engines did: into `Name`, `Name_2` and so on, one for each material in use."""
    if len(drawable.used_materials) < 2:
        yield drawable
        return
    for number, part in enumerate(split_by_material(drawable), 1):
        yield replace(part, name=part_name(drawable, number))


def part_name(drawable: Drawable, number: int) -> str:
    """Return the name of a drawable's material part, counting from 1."""
    return drawable.name if number == 1 else f"{drawable.name}_{number}"


def lost_weights(drawables: Iterable[Drawable], most: int) -> Iterator[Note]:
    """Yield a note for each drawable that loses noticeable weight if a vertex keeps only `most` joints."""
    for drawable in (drawable for drawable in drawables if drawable.weights.shape[1] > most):
        lost = drawable.weights[:, most:].sum(1)
        if count := np.count_nonzero(lost >= _NOTICEABLE):
            needed = np.count_nonzero(drawable.weights, axis=1).max()
            message = (
                f"{drawable.name!r} loses up to {lost.max():.0%} of the weight of {count:,} of its "
                f"vertices, since only {most} joints are kept for each"
            )
            hint = f"limit its weights to {most} joints, or set limits.bones_per_vertex to {needed}"
            yield Note("weights-dropped", message, hint)
