"""The kernels of pixel art in plain NumPy."""

from itertools import pairwise

import numpy as np

from sprue.assets.transforms import normalised
from sprue.kernels import raster_ramps as ramps
from sprue.kernels import raster_thin as thin
from sprue.kernels import raster_votes as votes
from sprue.kernels.raster_cels import SIDES
from sprue.kernels.raster_normals import UNLIT

AROUND = (*SIDES, (-1, -1), (-1, 1), (1, -1), (1, 1))


def label(pixels, table):
    """`pixels` is (H, W, 4) and premultiplied."""
    straight = (pixels[..., :3].astype(int) * 255 // pixels[..., 3:].clip(1)).clip(0, 255)
    return table[(straight >> 2) @ (1 << 12, 1 << 6, 1)] * (pixels[..., 3] >= 128)


def _joined(swatches, nearness, distances, by_colour):
    """(rows, columns − 1): whether each sample is in one run with the next."""
    a, b = swatches[:, :-1], swatches[:, 1:]
    alike = distances[a, b] <= thin.CONTRAST / 2 if by_colour else np.abs(np.diff(nearness)) <= thin.STEP
    return np.where((a > 0) & (b > 0), alike, a == b)


def _thin_runs(swatches, nearness, distances, by_colour, lead):
    """Yield the row and the middle of each thin run along the rows."""
    down = _joined(swatches.T, nearness.T, distances, by_colour)
    runs_down = np.cumsum(np.insert(~down, 0, False, 1), 1)
    for y, row in enumerate(_joined(swatches, nearness, distances, by_colour)):
        for start, stop in pairwise(np.flatnonzero(~row) + 1):
            x, outside, inside = (start + stop - 1) // 2, [start - 1, stop], [start, stop - 1]
            ends, height = swatches[y, outside], (runs_down[x] == runs_down[x, y]).sum()
            differs = (ends > 0) & (distances[swatches[y, x], ends] > thin.CONTRAST) & (stop - start > 1)
            stands_out = differs if by_colour else (ends == 0) | (nearness[y, outside] <= nearness[y, inside])
            if swatches[y, x] and stop - start < 4 and stands_out.all() and height >= stop - start + lead:
                yield y, x


def find_thin(swatches, nearness, distances):
    picks = np.full((len(swatches) // 4, swatches.shape[1] // 4, 2), -1)
    for lead, by_colour in ((1, True), (1, False), (0, True), (0, False)):
        arrays, pixels = (swatches.T, nearness.T) if lead else (swatches, nearness), {}
        for y, x in _thin_runs(*arrays, distances, by_colour, lead):
            pixels.setdefault((y // 4, x // 4), {}).setdefault(y % 4, (y, x))
        for pixel, rows in pixels.items():
            if thin.ROW_VOTES[[*rows]].sum() >= thin.ENOUGH:
                picks[pixel[:: 1 - 2 * lead]] = rows.get(1, rows[min(rows)])[:: 1 - 2 * lead]
    return picks


def vote(swatches, nearness, facings, picks, weights, before):
    """`facings` is (rows, columns, 4) bytes, in eye space. Returns the new votes."""
    after, inner = before.copy(), np.add.outer([1, 2, 2, 1], [1, 2, 2, 1]).ravel()
    for pixel in np.ndindex(before.shape):
        block, old, pick = (
            np.s_[4 * pixel[0] : 4 * pixel[0] + 4, 4 * pixel[1] : 4 * pixel[1] + 4],
            before[pixel],
            tuple(picks[pixel]),
        )
        own, is_thin = swatches[block].ravel(), pick[0] >= 0

        def surface(swatch, own=own, block=block):
            of = (own == swatch) & (own > 0)
            total = (facings[block].reshape(16, 4)[of, :3] - 127.5).sum(0)
            near = nearness[block].ravel()[of].sum() / max(of.sum(), 1)
            return (
                normalised(np.append(total[:2], max(total[2], 1e-3))),
                near,
                (facings[block].reshape(16, 4)[of, 3][-1:] == UNLIT).any(),
            )

        normal, near, _ = surface(old["swatch"])
        is_still = (
            normal @ old["normal"] >= votes.HELD_COSINE and abs(near - old["nearness"]) <= votes.HELD_DEPTH
        )
        if (
            (own != old["samples"]).sum() <= votes.HELD_SAMPLES
            and old["swatch"] in own
            and (is_still if old["swatch"] else not is_thin)
        ):
            continue
        tallies = np.cumsum((own[:, None] == own) * (inner * weights[own] * (own > 0))[:, None], 0).diagonal()
        swatch = swatches[pick] if is_thin else own[tallies.argmax()] * ((own > 0).sum() >= 8)
        normal, near, is_unlit = surface(swatch)
        after[pixel] = own, normal, nearness[pick] if is_thin else near, swatch, is_thin, is_unlit
    return after


def choose_steps(own, light):
    """Right only inside the border."""
    total, count, behind = 2 * own["normal"] @ light, 2, False
    for side in SIDES:
        other, beyond = np.roll(own, np.negative(side), (0, 1)), np.roll(own, side, (0, 1))
        ahead = other["nearness"] - own["nearness"]
        near = (other["swatch"] > 0) & (np.abs(ahead) <= ramps.CONTOUR_DEPTH)
        total, count = total + near * (other["normal"] @ light), count + near
        drop = ahead - (own["nearness"] - beyond["nearness"]).clip(0) > ramps.CONTOUR_DEPTH
        behind |= drop & (other["swatch"] > 0) & (beyond["swatch"] > 0) & ~other["is_thin"] & ~own["is_thin"]
    steps = ramps.SHADE + np.digitize(total / count, (ramps.SHADE_BELOW, ramps.HIGHLIGHT_ABOVE))
    return np.where(
        (own["swatch"] == 0) | own["is_unlit"], ramps.BASE, np.where(behind, ramps.CONTOUR, steps)
    )


def remove_orphans(swatches, distances, pixels):
    pixels = pixels.copy()
    for place in np.argwhere(np.pad(pixels[1:-1, 1:-1], 1)):
        around, own = tuple((place + AROUND).T), swatches[*place]
        others, apart = pixels[around], distances[own, swatches[around]]
        scores = (others[:, None] == others).sum(1) + 0.5 * (np.arange(8) < 4) - 30 * apart
        allowed = (others > 0) & ((apart <= thin.CONTRAST) | (swatches[around] < own))
        if pixels[*place] not in others and (allowed.any() or not others.any()):
            pixels[*place] = others[np.where(allowed, scores, -np.inf).argmax()]
    return pixels
