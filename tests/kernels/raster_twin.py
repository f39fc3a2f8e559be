"""The rasteriser in plain NumPy: every face against every sample, with exact edge functions."""

import numpy as np


def lit(normals, colors, lights):
    """(V, 4) shades."""
    amounts = np.maximum(0, normals @ lights[:, :3].T + lights[:, 3])
    return np.column_stack([colors[:, :3] * np.sqrt(amounts @ lights[:, 4:]), colors[:, 3]])


def bilinear(image, uvs):
    """(n, 4) from a repeating (H, W, 4) image."""
    x, y = (uvs * image.shape[1::-1] - 0.5).T
    column, row, across, down = np.floor(x).astype(int), np.floor(y).astype(int), x % 1, y % 1
    return sum(
        image[(row + j) % image.shape[0], (column + i) % image.shape[1]] * (weight * other)[:, None]
        for i, weight in enumerate((1 - across, across))
        for j, other in enumerate((1 - down, down))
    )


def trilinear(image, uvs, uv_per_sample):
    """Premultiplied colours from a square image whose side is a power of two."""
    levels = [np.dstack([image[..., :3] * (image[..., 3:] / 255), image[..., 3]])]
    while (half := len(levels[-1]) // 2) > 0:
        levels.append(levels[-1].reshape(half, 2, half, 2, 4).mean((1, 3)))
    detail = min(np.log2(max(1, uv_per_sample * len(image) ** 2)) / 2, len(levels) - 1)
    fine, coarse = (bilinear(levels[int(level)], uvs) for level in (np.floor(detail), np.ceil(detail)))
    return fine + (coarse - fine) * (detail % 1)


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def draw(mesh, image, matrix, lights, size, blend=False):
    """The first patch of a mesh as (rows, columns, 4) premultiplied colours, and (rows, columns) nearness."""
    patch, (columns, rows) = mesh.patches[0], size
    clip = np.column_stack([mesh.positions, np.ones(len(mesh.positions))]) @ matrix.T
    points = np.floor(clip[:, :2] / clip[:, 3:] * 256 + 0.5).astype(np.int64)
    samples = np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))).reshape(-1, 2) * 256 + 128
    colours, nearness = np.zeros((len(samples), 4)), np.full(len(samples), -np.inf)
    for face in patch.faces:
        corners, uvs, w = points[face], mesh.uvs[face], clip[face, 3]
        area = cross(corners[1] - corners[0], corners[2] - corners[0])
        if area == 0 or (area > 0 and patch.cull):
            continue
        edges = (corners[[2, 0, 1]] - corners[[1, 2, 0]]) * np.sign(area)
        distances = cross(edges, samples[:, None] - corners[[1, 2, 0]])
        top_or_left = (edges[:, 1] < 0) | ((edges[:, 1] == 0) & (edges[:, 0] > 0))
        weights = distances / abs(area) / w
        near = weights @ clip[face, 2]
        hit = np.flatnonzero((distances + top_or_left > 0).all(1) & (blend | (near > nearness)))
        weights = weights[hit] / weights[hit].sum(1, keepdims=True)
        colour = weights @ lit(mesh.normals[face] * -np.sign(area), mesh.colors[face], lights) * 255
        if image is not None:
            texel = trilinear(
                image, weights @ uvs, abs(cross(uvs[1] - uvs[0], uvs[2] - uvs[0]) / area) * 256**2
            )
            colour *= np.column_stack([texel[:, :3] / texel[:, 3:], texel[:, 3] / 255])
        kept = np.rint(colour[:, 3]) >= patch.cutoff
        hit, alpha = hit[kept], colour[kept, 3:] / 255 if blend else 1
        solid = np.column_stack([np.minimum(colour[kept, :3], 255), np.full(len(hit), 255)])
        colours[hit] += (solid - colours[hit]) * alpha
        nearness[hit] = np.maximum(nearness[hit], near[hit])
    return colours.reshape(rows, columns, 4), nearness.reshape(rows, columns)
