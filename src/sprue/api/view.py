"""`sprue.view`: a subject in a live window, on the GPU."""

import math
from collections.abc import Sequence

import numpy as np

from sprue.api.render import picture_size
from sprue.assets.transforms import translation
from sprue.core import arguments, limits
from sprue.core.arrays import Doubles
from sprue.core.errors import UsageError
from sprue.core.printable import printable
from sprue.gpu.device import default_gpu
from sprue.gpu.show import Show
from sprue.gpu.window import ViewReport, run_window
from sprue.rendering.framing import box_of_scenes
from sprue.runtime import Crowd, Instance
from sprue.scene import Subject, capture, members_of
from sprue.scene.subjects import stand_upright

_GOLDEN = (5**0.5 - 1) / 2
_SPACING = 1.2
"""How far apart copies stand, in their own widths."""


def view(
    subject: Subject,
    size: int | tuple[int, int] = (1280, 720),
    *,
    count: int = 1,
    seconds: float | None = None,
) -> ViewReport:
    """Show copies of a subject playing on in a window, until that is closed. It needs the extra `gpu`.

    Drag to turn, drag with the right button or Shift to slide, and scroll to zoom. Space pauses, R resets the
    camera and Escape closes the window. Its title has the frame rate.

    Args:
        subject: An `Instance`, an `Entity`, a `Crowd`, a `Fleet`, or a list of them.
        size: The side of a square in pixels, or (width, height).
        count: How many of one instance or Entity to show, in a square. Each loops the main clip at a phase of
            its own.
        seconds: After how long the window closes by itself.

    Raises:
        SprueError: An argument is wrong, there is no GPU or no display, or the GPU fails.
    """
    size = picture_size(size)
    seconds = math.inf if seconds is None else arguments.real(seconds, "seconds", 0)
    members = staged(subject, count)
    gpu = default_gpu()
    return run_window(gpu, Show(gpu, members), printable(members[0].model.path), size, seconds)


def staged(subject: Subject, count: int) -> Sequence[Instance | Crowd]:
    """Return copies of a subject's instances and crowds, or `count` copies of its one instance."""
    count = arguments.whole(count, "count", 1, 2**31 - 1)
    members = [each.copy() for each in members_of(subject)]
    first = members[0]
    if any(isinstance(member, Crowd) and not len(member) for member in members):
        raise UsageError("`subject` has a crowd with no members")
    if isinstance(subject, Instance) and isinstance(first, Instance):
        stand_upright(first)
    if count == 1:
        return members
    if len(members) > 1 or not isinstance(first, Instance):
        raise UsageError("`count` repeats one instance or Entity", "leave it out for a crowd or a list")
    limits.CROWD_JOINTS.check(count * len(first.model.rig), first.model.path)
    box, side, numbers = box_of_scenes([capture(first)]), math.ceil(count**0.5), np.arange(count)
    grid = np.column_stack([numbers % side - (side - 1) / 2, 0 * numbers, (side - 1) / 2 - numbers // side])
    places = grid * _SPACING * np.ptp(box, axis=0)[::2].max()
    phases = np.asarray(numbers * _GOLDEN % 1, float)
    is_plain = not first.joined and np.array_equal(first.placement, np.eye(4))
    return [_crowd(first, places, phases)] if is_plain else _copies(first, places, phases)


def _copies(first: Instance, places: Doubles, phases: Doubles) -> list[Instance]:
    copies = [first.copy() for _ in places]
    for copy, place, phase in zip(copies, places, phases.tolist(), strict=True):
        copy.placement = translation(*place) @ copy.placement
        for each in copy.walk():
            each.set_phase(phase)
    return copies


def _crowd(first: Instance, places: Doubles, phases: Doubles) -> Crowd:
    """Return a crowd that is dressed, morphed and tinted as an instance is, and loops its main clip."""
    crowd, state = Crowd(first.context, first.model, len(places), first.layers), first.snapshot()
    crowd.place(places + first.position, facing=first.facing, tilt=first.tilt, scale=first.scale)
    for name, weight in state.morphs.items():
        if name in crowd.morph_names:
            crowd.set_morph(name, weight)
    if state.tint:
        crowd.set_tint(state.tint)
    if first.request and first.request.pair:
        crowd.play(*first.request.pair, phase=phases, fade=0)
    elif first.request and first.clip:
        crowd.play_clip(first.clip, phase=phases, fade=0)
    return crowd
