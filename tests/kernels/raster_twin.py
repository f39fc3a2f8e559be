"""The rasteriser in plain NumPy: every face against every sample, with exact edge functions."""

import numpy as np

from sprue.assets import Sampler

SMOOTH = Sampler()


def lit(normals, colors, lights):
    """(V, 4) shades."""
    amounts = np.maximum(0, normals @ lights[:, :3].T + lights[:, 3])
    return np.column_stack([colors[:, :3] * np.sqrt(amounts @ lights[:, 4:]), colors[:, 3]])


def _wrapped(index, size, wrap):
    if wrap == "mirror":
        return np.minimum(index % (2 * size), -(index + 1) % (2 * size))
    return index.clip(0, size - 1) if wrap == "clamp" else index % size


def filtered(image, uvs, sampler=SMOOTH, how="linear"):
    """(n, channels) from one (H, W, channels) image, by OpenGL's rules."""
    height, width, _ = image.shape
    x, y = (uvs * (width, height) - 0.5).T
    x, y = (np.floor(x + 0.5), np.floor(y + 0.5)) if how == "nearest" else (x, y)
    column, row, across, down = np.floor(x).astype(int), np.floor(y).astype(int), x % 1, y % 1
    return sum(
        image[_wrapped(row + j, height, sampler.wrap_v), _wrapped(column + i, width, sampler.wrap_u)]
        * (weight * other)[:, None]
        for i, weight in enumerate((1 - across, across))
        for j, other in enumerate((1 - down, down))
    )


def mipmapped(image, uvs, uv_per_sample, sampler=SMOOTH):
    """(n, 4) from a square image whose side is a power of two."""
    levels, texels = [image], uv_per_sample * len(image) ** 2
    while (half := len(levels[-1]) // 2) > 0:
        levels.append(levels[-1].reshape(half, 2, half, 2, 4).mean((1, 3)))
    if texels <= 1:
        return filtered(image, uvs, sampler, sampler.mag_filter)
    how, _, between = (sampler.min_filter or "linear_mipmap_linear").partition("_mipmap_")
    detail = min(np.log2(texels) / 2, len(levels) - 1)
    detail = {"linear": detail, "nearest": round(detail), "": 0}[between]
    fine, coarse = (filtered(levels[int(n)], uvs, sampler, how) for n in (np.floor(detail), np.ceil(detail)))
    return fine + (coarse - fine) * (detail % 1)


def covering(image, *place):
    """Like `mipmapped`, for an image whose alpha says how much of its colour counts."""
    texel = mipmapped(np.dstack([image[..., :3] * image[..., 3:], image[..., 3]]), *place)
    return np.column_stack([texel[:, :3] / texel[:, 3:], texel[:, 3]])


def plain(mesh, image, lights, sampler=SMOOTH):
    """A shader for `draw`: a texture times the light at the vertices."""

    def shader(face, weights, area):
        colour = weights @ lit(mesh.normals[face] * -np.sign(area), mesh.colors[face], lights)
        if image is None:
            return colour
        uvs = mesh.uvs[face]
        return colour * covering(image / 255, weights @ uvs, abs(area_of(uvs) / area), sampler)

    return shader


def area_of(corners):
    return cross(corners[1] - corners[0], corners[2] - corners[0])


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def draw(mesh, shader, matrix, size, blend=False):
    """The first patch of a mesh as (rows, columns, 4) premultiplied colours, and (rows, columns) nearness.

    `shader` takes a face, (n, 3) weights of its corners and twice its signed area, and gives (n, 4) colours.
    """
    patch, (columns, rows) = mesh.patches[0], size
    clip = np.column_stack([mesh.positions, np.ones(len(mesh.positions))]) @ matrix.T
    points = np.floor(clip[:, :2] / clip[:, 3:] * 256 + 0.5).astype(np.int64)
    samples = np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))).reshape(-1, 2) * 256 + 128
    colours, nearness = np.zeros((len(samples), 4)), np.full(len(samples), -np.inf)
    for face in patch.faces:
        corners, w = points[face], clip[face, 3]
        area = area_of(corners)
        if area == 0 or (area > 0 and patch.cull):
            continue
        edges = (corners[[2, 0, 1]] - corners[[1, 2, 0]]) * np.sign(area)
        distances = cross(edges, samples[:, None] - corners[[1, 2, 0]])
        top_or_left = (edges[:, 1] < 0) | ((edges[:, 1] == 0) & (edges[:, 0] > 0))
        weights = distances / abs(area) / w
        near = weights @ clip[face, 2]
        hit = np.flatnonzero((distances + top_or_left > 0).all(1) & (blend | (near > nearness)))
        weights = weights[hit] / weights[hit].sum(1, keepdims=True)
        colour = shader(face, weights, area / 256**2) * 255
        kept = np.rint(colour[:, 3]) >= patch.cutoff
        hit, alpha = hit[kept], colour[kept, 3:] / 255 if blend else 1
        solid = np.column_stack([np.minimum(colour[kept, :3], 255), np.full(len(hit), 255)])
        colours[hit] += (solid - colours[hit]) * alpha
        nearness[hit] = np.maximum(nearness[hit], near[hit])
    return colours.reshape(rows, columns, 4), nearness.reshape(rows, columns)
