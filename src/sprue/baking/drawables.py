"""The order and the names of a baked mesh's drawables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sprue.assets import Drawable, Skeleton
from sprue.meshops.select import split_by_material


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
