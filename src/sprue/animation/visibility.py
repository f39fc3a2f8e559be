"""Which visibility groups show on the rows of a mixer."""

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.core import limits
from sprue.core.arguments import switch, whole
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.kernels.clock import NO_CLIP
from sprue.kernels.visibility import visible_masks


def show_group(mixer: Mixer, which: Array, group: int, visible: bool | None) -> None:
    """Force a group on or off on some rows. `None` hands it back to its animation."""
    bit = np.uint64(1 << whole(group, "a visibility group", 0, limits.VISIBILITY_GROUPS.most - 1))
    field = "shown" if switch(visible, "visible") else "hidden"
    mixer.rows["shown"][which] &= ~bit
    mixer.rows["hidden"][which] &= ~bit
    if visible is not None:
        mixer.rows[field][which] |= bit


def choose_animation(mixer: Mixer, which: Array, animation: int | None) -> None:
    """Make some rows follow a visibility animation, or with `None` that of their clip."""
    path, count = mixer.model.path, len(mixer.model.visibility.animations)
    if animation is not None and not count:
        raise SprueError(f"{path} has no visibility animation {animation!r}", "it has none")
    name = f"a visibility animation of {path}"
    mixer.rows["visibility"][which] = NO_CLIP if animation is None else whole(animation, name, 0, count - 1)


def visible_groups(mixer: Mixer, which: Array) -> Array:
    """(k,) uint64: a bit for each group that shows now."""
    tables = mixer.rig.clips.arrays.tables
    return visible_masks(mixer.rows, mixer.tracks.playheads, which, tables, mixer.rig.switching)
