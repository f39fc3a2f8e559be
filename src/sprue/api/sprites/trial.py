"""Draws a few frames of a sheet that may be too large, so that it is refused before the work."""

import math
from itertools import groupby

import numpy as np

from sprue.api.sprites.drawing import Task, sheet_contents
from sprue.api.sprites.playback import Playback
from sprue.api.sprites.sheet import check_pixels, checked_area
from sprue.rendering.sheets.style import Style
from sprue.rendering.sheets.turntable import Turntable
from sprue.runtime import Instance
from sprue.scene import capture

_SAMPLE = 24
_STANDARD_ERRORS = 3
"""A sheet's estimated pixels are lowered by this many standard errors, so that one that fits passes."""


def refuse_overflow(copy: Instance, task: Task, style: Style) -> None:
    """Draw a random sample of a task's frames. Refuse a frame too large for a page, or too many pixels."""
    playback, directions = Playback(copy, task.layers, task.animation, style), len(style.directions)
    total, now = playback.count * directions, 0
    sample = sorted(np.random.default_rng(0).permutation(total)[:_SAMPLE].tolist())
    sheets = {
        task.file(part): (Turntable(copy, style, contents), list[int]())
        for part, contents in sheet_contents(copy, style).items()
    }
    for step, frames in groupby(sample, lambda frame: frame // directions):
        playback.advance((step - now) * playback.seconds)
        now, scene, wanted = step, capture(copy), [frame % directions for frame in frames]
        for name, (turntable, areas) in sheets.items():
            areas += [checked_area([cel], name, style.max_size) for cel in turntable.draw(scene, wanted)]
    for name, (_, areas) in sheets.items():
        doubt = _STANDARD_ERRORS * np.std(areas) / math.sqrt(len(areas))
        check_pixels(float(np.mean(areas) - doubt) * total, name)
