"""Whether two things show the same faces, however those are ordered and batched."""

import zlib
from dataclasses import replace

import numpy as np

from sprue.formats.images import decode_image


def faces_of_instance(instance):
    """The faces that show now, with all that is joined to it. See `mismatch`."""
    resources, rows = instance.context.resources, []
    for batch in (batch for other in instance.walk() for batch in other.batches):
        positions, normals = batch.positions, batch.normals
        own = batch.geometry.attributes.get("tangents", np.zeros((len(positions), 4)))  # never generated ones
        tangents = _posed_tangents(own, batch.palette, batch.joint_indices, batch.weights, as_posed=True)
        for span in batch.ranges:
            pixels = span.material.texture and resources.texture(span.material.texture)
            rows.append(
                _faces(positions, normals, tangents, batch.uvs, batch.colors, batch.faces(span), pixels)
            )
    return np.concatenate([np.zeros((0, 3, 17)), *rows])


def faces_of_asset(asset, clip=None, time=0.0):
    """The faces that show, by exact sampling. Its textures must be embedded."""
    world = asset.skeleton.rest_world if clip is None else asset.clips[clip].pose(asset.skeleton, [time])[0]
    tracks, rows = asset.clips[clip].visibility if clip else {}, []
    for drawable in asset.drawables:
        keys = [on for start, on in tracks.get(drawable.joint, ()) if start <= time]
        if not (keys[-1] if keys else asset.visible.get(drawable.joint, True)):
            continue
        weights = asset.clips[clip].morph_weights(drawable.joint, time) if clip else {}
        positions, drawable = drawable.posed(world, weights), _with_morphed_directions(drawable, weights)
        palette, vertices = world[drawable.joints] @ drawable.offsets, drawable.vertices
        tangents = _posed_tangents(
            vertices.values("tangents"), palette, vertices.influences, vertices.weights
        )
        turns = np.linalg.pinv(palette[:, :3, :3]).transpose(0, 2, 1)
        normals = np.einsum("vk,vkij,vj->vi", drawable.weights, turns[drawable.influences], drawable.normals)
        for index, material in enumerate(drawable.materials):
            pixels = material.texture and decode_image(asset.images[material.texture], "texture")
            colors = vertices.values("colors") * material.color
            triangles = drawable.triangles[drawable.triangle_materials == index]
            rows.append(_faces(positions, normals, tangents, drawable.uvs, colors, triangles, pixels))
    return np.concatenate(rows)


def mismatch(a, b):
    """How far the worst corner of two (T, 3, 17) sets of faces lies from its partner.

    A corner has a position, which counts as a part of the diagonal, a normal, the file's tangent, UVs, a
    colour and a texture. A face that is wound the other way has no partner.
    """
    assert len(a) == len(b), f"{len(a)} faces against {len(b)}"
    if not len(a):
        return 0.0
    diagonal = np.linalg.norm(np.ptp(a[..., :3].reshape(-1, 3), axis=0))
    weights = np.array([*[1 / diagonal] * 3, *[0.01] * 7, *[1] * 2, *[0.1] * 4, 1])
    a, b = a * weights, b * weights
    if (in_order := np.linalg.norm(a - b, axis=-1).max()) < 1e-4:
        return in_order
    return max(_farthest(a, b), _farthest(b, a))


def shape_mismatch(a, b):
    """As `mismatch`, by the positions alone. Faces that a switch has shrunk to a point do not count."""
    diagonal = np.linalg.norm(np.ptp(a[..., :3].reshape(-1, 3), axis=0))
    a, b = (each[np.ptp(each[..., :3], axis=1).max(1) > 2e-4 * diagonal, :, :3] for each in (a, b))
    return mismatch(*(np.pad(each, ((0, 0), (0, 0), (0, 14))) for each in (a, b)))


def _with_morphed_directions(drawable, weights):
    columns = {name: drawable.vertices.values(name).copy() for name in ("normals", "tangents")}
    for target in drawable.morphs:
        for name, values in columns.items():
            values[target.rows, :3] += weights.get(target.name, target.weight) * target.deltas.get(name, 0)
    columns["tangents"] *= columns["tangents"][:, 3:] ** 2  # a sign of 0 means that there is no tangent
    return replace(drawable, vertices=drawable.vertices.replace(**columns))


def _farthest(a, b):
    turned = np.concatenate([np.roll(b, turn, axis=1) for turn in range(3)]).reshape(-1, 51)
    flat, lengths = a.reshape(-1, 51), (turned * turned).sum(1)
    nearest = [(lengths - 2 * some @ turned.T).argmin(1) for some in np.array_split(flat, len(a) // 256 + 1)]
    return np.linalg.norm(a - turned[np.concatenate(nearest)].reshape(a.shape), axis=-1).max()


def _posed_tangents(tangents, palette, influences, weights, as_posed=False):
    """A batch rewinds the faces that its pose mirrors, and `as_posed` turns their bitangents with them."""
    blended = np.einsum("vk,vkij->vij", weights, palette[influences][..., :3, :3])
    along = np.einsum("vij,vj->vi", blended, tangents[:, :3])
    signs = tangents[:, 3] * (np.sign(np.linalg.det(blended)) if as_posed else 1)
    return np.column_stack([along / np.linalg.norm(along, axis=1, keepdims=True).clip(1e-30), signs])


def _faces(positions, normals, tangents, uvs, colors, triangles, pixels):
    texture = np.full(len(positions), 0 if pixels is None else 1 + zlib.crc32(pixels) % 1000)
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    return np.column_stack([positions, normals, tangents, uvs, colors, texture])[triangles]
