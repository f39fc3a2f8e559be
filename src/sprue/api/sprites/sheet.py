"""Gathers the cels of one sheet, and turns them into the files of its pages."""

from collections.abc import Sequence

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from sprue.core import limits
from sprue.core.digests import digest
from sprue.core.errors import LimitError
from sprue.core.png import encode_png
from sprue.rendering.sheets.atlas import Cel, arrange
from sprue.rendering.sheets.document import About, Reel, describe
from sprue.rendering.sheets.turntable import Reach, Turntable
from sprue.scene import Scene

Files = dict[str, bytes]

PAGE_MARK = "~"
"""Stands before the number of each page but the first. No name from a model has it."""
_FACING_THE_VIEWER = (128, 128, 255, 255)
_SETTLED = 0.003
"""The share of its pixels in which a frame of a loop may differ from one cycle to the next."""


class Sheet:
    """The cels of one sheet, moment by moment."""

    def __init__(self, turntable: Turntable, name: str) -> None:
        self._turntable, self._name = turntable, name
        self._moments: list[list[Cel]] = []
        self._area = 0

    def add_moments(self, scenes: list[Scene]) -> None:
        """Draw some moments from every direction."""
        for cels in self._turntable.draw_all(scenes):
            self._moments.append(cels)
            self._area += checked_area(cels, self._name, self._turntable.style.max_size)
            check_pixels(self._area, self._name)

    def close_loop(self, scenes: list[Scene]) -> None:
        """Draw a loop of pixel art on into its second cycle, until that looks like the first.

        A pixel depends on the frame before. The first frame had none, and so would flicker after the last.
        """
        for step, scene in enumerate(scenes):
            first, second = self._moments[step], self._turntable.draw(scene)
            checked_area(second, self._name, self._turntable.style.max_size)
            self._moments[step] = second
            drawn = sum(np.count_nonzero(cel.color[..., 3]) for cel in second)
            if sum(map(_changed_pixels, first, second)) <= _SETTLED * drawn:
                return

    @property
    def cels(self) -> list[Cel]:
        """The cels, direction after direction."""
        return [cel for run in zip(*self._moments, strict=True) for cel in run]

    def files(self, reel: Reel, about: About) -> Files:
        """Return the images and the JSON of each page. The first page's JSON comes last."""
        pages = list(arrange(reel.cels, len(self._moments), self._turntable.style.max_size))
        names = [self._name, *(f"{self._name}{PAGE_MARK}{n}" for n in range(2, len(pages) + 1))]
        about = replace(about, pages=tuple(f"{name}.json" for name in names) if len(pages) > 1 else UNSET)
        files: Files = {}
        for name, (page, atlas) in reversed(list(zip(names, pages, strict=True))):
            cels, own = reel.cels[page.start : page.stop], about
            images = {f"{name}.png": atlas.paint([cel.color for cel in cels], 0)}
            if depths := [cel.depth for cel in cels if cel.depth is not None]:
                own = replace(own, depth_image=f"{name}.depth.png")
                images[f"{name}.depth.png"] = atlas.paint(depths, 255)
            if normals := [cel.normal for cel in cels if cel.normal is not None]:
                own = replace(own, normal_image=f"{name}.normal.png")
                images[f"{name}.normal.png"] = atlas.paint(normals, _FACING_THE_VIEWER)
            for image, pixels in images.items():
                files[image] = encode_png(
                    pixels, fast=not about.palette, trim_alpha=image == own.normal_image
                )
            own = replace(own, images={image: digest(files[image]) for image in images})
            files[f"{name}.json"] = describe(reel, page, atlas, f"{name}.png", own).encode()
        return files


def reach_of(cels: Sequence[Cel]) -> Reach:
    """Return the frame around some cels."""
    corners = [(c.x, c.y, c.x + c.color.shape[1], c.y + c.color.shape[0]) for c in cels]
    left, top, right, bottom = zip(*corners, strict=True)
    return Reach(-min(left), -min(top), max(right), max(bottom))


def _changed_pixels(one: Cel, other: Cel) -> int:
    frame = reach_of([one, other])
    both = np.zeros((2, *frame.size[::-1], 4), np.uint8)
    for whole, cel in zip(both, (one, other), strict=True):
        (width, height), x, y = cel.size, cel.x + frame.left, cel.y + frame.up
        whole[y : y + height, x : x + width] = cel.color
    return int(np.count_nonzero(np.not_equal(*both.view(np.uint32))))


def checked_area(cels: Sequence[Cel], name: str, most: int) -> int:
    """Return the pixels of some cels, and refuse a cel that no page of `most` pixels a side could hold."""
    area = 0
    for height, width, _ in [cel.color.shape for cel in cels]:
        if width > most or height > most:
            raise LimitError(
                f"the frames of {name} do not fit in a sheet of {most:,} × {most:,} pixels: "
                f"one is {width:,} × {height:,}",
                "raise `max_size`, or lower `scale`",
            )
        area += width * height
    return area


def check_pixels(area: float, name: str) -> None:
    """Refuse a sheet whose cels have more pixels in all than a worker should hold."""
    if area > (most := limits.SHEET_PIXELS.most):
        raise LimitError(
            f"the frames of {name} do not fit in memory: they have more than {most:,} pixels in all",
            "lower `fps`, `directions` or `scale`",
        )
