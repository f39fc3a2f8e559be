"""Draws a few frames of a sheet that may not fit, so that it is refused before the work."""

import math
from collections.abc import Callable
from itertools import groupby

import numpy as np

from sprue.api.sprites.drawing import Task, sheet_contents, start_playing
from sprue.rendering.sheets.atlas import too_large
from sprue.rendering.sheets.forecast import Forecast
from sprue.rendering.sheets.turntable import Style, Turntable
from sprue.runtime import Instance
from sprue.scene import capture

_FIRST_SAMPLE, _GROWTH = 4, 1.2


def refuse_overflow(new_copy: Callable[[], Instance], task: Task, style: Style) -> None:
    """Draw a growing sample of a task's frames, until each of its sheets is seen to fit or one is not."""
    top, directions = new_copy(), len(style.directions)
    count, seconds = start_playing(top, task.layers, task.animation, style.fps)
    order = np.random.default_rng(0).permutation(count * directions).tolist()
    in_doubt = {
        part: (Turntable(top, style, contents), Forecast(len(order), style.max_size))
        for part, contents in sheet_contents(top, style).items()
    }
    start, stop = 0, _FIRST_SAMPLE
    while in_doubt:
        copy, now = new_copy(), 0
        start_playing(copy, task.layers, task.animation, style.fps)
        for step, frames in groupby(sorted(order[start:stop]), lambda frame: frame // directions):
            copy.update((step - now) * seconds)
            now, scene, wanted = step, capture(copy), [frame % directions for frame in frames]
            for turntable, forecast in in_doubt.values():
                for cel in turntable.draw(scene, wanted):
                    forecast.add(cel)
        for part, (_, forecast) in list(in_doubt.items()):
            if forecast.overflows():
                raise too_large(task.file(part), style.max_size)
            if forecast.fits():
                del in_doubt[part]
        start, stop = stop, math.ceil(stop * _GROWTH)
