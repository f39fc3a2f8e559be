"""Drawables as a dialect and the settings have them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sprue.assets import Drawable, Material, Skeleton
from sprue.core.arrays import Array


def by_depth(drawables: Iterable[Drawable], skeleton: Skeleton) -> list[Drawable]:
    """By depth, and then in file order. A bare `Parent` means the first."""
    return sorted(drawables, key=lambda drawable: len(skeleton.paths[drawable.joint]))


def split_by_material(drawable: Drawable) -> Iterator[Drawable]:
    """The parts that old engines made of a `.x` mesh: `Name`, `Name_2` and so on, one a used material."""
    used = np.unique(drawable.triangle_materials).tolist()
    if len(used) < 2:
        yield drawable
        return
    for number, material in enumerate(used, 1):
        faces = drawable.triangles[drawable.triangle_materials == material]
        yield part_of(drawable, part_name(drawable, number), faces, drawable.materials[material])


def part_name(drawable: Drawable, number: int) -> str:
    """Parts count from 1."""
    return drawable.name if number == 1 else f"{drawable.name}_{number}"


def with_material(drawable: Drawable, material: Material) -> Drawable:
    """With one material on every face."""
    return replace(
        drawable, materials=(material,), triangle_materials=np.zeros(len(drawable.triangles), np.int32)
    )


def trimmed(drawable: Drawable, most: int) -> Drawable:
    """With the heaviest `most` influences of each vertex, normalised."""
    if drawable.weights.shape[1] <= most:
        return drawable
    weights = drawable.weights[:, :most]
    total = weights.sum(1, keepdims=True)
    weights = (weights / np.where(total, total, 1)).astype(np.float32)
    return replace(drawable, influences=drawable.influences[:, :most], weights=weights)


def part_of(drawable: Drawable, name: str, faces: Array, material: Material) -> Drawable:
    """Some (T, 3) faces, with only the vertices and bindings that they use."""
    vertices, triangles = np.unique(faces, return_inverse=True)
    weights, influences = drawable.weights[vertices], drawable.influences[vertices]
    bindings, influences = np.unique(
        np.where(weights > 0, influences, influences[:, :1]), return_inverse=True
    )
    return Drawable(
        name,
        drawable.joint,
        drawable.positions[vertices],
        drawable.normals[vertices],
        drawable.uvs[vertices],
        triangles.reshape(-1, 3).astype(np.int32),
        (material,),
        np.zeros(len(faces), np.int32),
        drawable.joints[bindings],
        drawable.offsets[bindings],
        influences.reshape(weights.shape).astype(np.int32),
        weights,
        None if drawable.colors is None else drawable.colors[vertices],
        None if drawable.tangents is None else drawable.tangents[vertices],
    )
