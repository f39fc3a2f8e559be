"""What moves a top model before it is posed: its steering, and the travel of its clips."""

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.core.arrays import Array, Doubles
from sprue.kernels.place import Links
from sprue.runtime.context import Context
from sprue.runtime.fonline import locomotion


def is_moving(mixer: Mixer) -> bool:
    """Return whether any row is steered or has root motion, so that an update must call `move_on`."""
    return mixer.steering is not None or mixer.moves is not None


def move_on(
    context: Context, mixer: Mixer, seconds: float, placements: Array, links: Links, outer: Doubles
) -> float:
    """Change the (n,) `placements` of all rows as time passes, and return the seconds left for their `step`.

    Root motion runs the clocks itself, because goals can be solved only once the roots are in their places.
    """
    rows, left = np.arange(len(placements)), seconds * context.speed
    if mixer.steering is not None:
        locomotion.turn(mixer, rows, seconds, placements, context.settings)
    if mixer.moves is not None:
        turns, left = mixer.travel(left, placements, links)[:, 3], 0.0
        if mixer.steering is not None:
            for angle in ("look", "move", "target"):
                mixer.steering[angle] += turns
    mixer.place(rows, placements, links, outer)
    return left
