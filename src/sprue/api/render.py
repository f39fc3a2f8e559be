"""`sprue.render`: a subject as a still picture or a loop."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from sprue.api.devices import checked_device
from sprue.api.logged import collected_warnings
from sprue.core import arguments, limits
from sprue.core.arguments import Progress
from sprue.core.arrays import Pixels
from sprue.core.errors import LimitError, SprueError, UsageError
from sprue.core.printable import printable
from sprue.core.tree import FolderTree
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Meshes
from sprue.rendering.cpu.shadow_map import sunlit
from sprue.rendering.emptiness import shows, why_empty
from sprue.rendering.encoding import MOST_FPS, over
from sprue.rendering.framing import FACING, PITCH, steady_camera
from sprue.rendering.omissions import Omissions
from sprue.rendering.picture import Picture
from sprue.runtime import Crowd, Instance
from sprue.scene import Scene, Subject, Timeline
from sprue.scene.subjects import stand_upright

_SAMPLES_ACROSS = 1536
"""Small pictures take up to 3 × 3 samples to a pixel, and none takes fewer than 2 × 2."""
_log = logging.getLogger("sprue")


def render(
    subject: Subject,
    size: int | tuple[int, int] = 512,
    facing: float = FACING,
    pitch: float = PITCH,
    shadow: bool = True,
    device: str = "cpu",
    *,
    time: float | None = 0.0,
    animated: bool = False,
    fps: float = 25,
    background: str | Sequence[int] | None = None,
    progress: Progress | None = None,
) -> Picture:
    """Draw a subject as a still picture or a loop, without changing it or firing a callback.

    Args:
        subject: An `Instance`, an `Entity`, a `Crowd`, or a list of them.
        size: The side of a square in pixels, or (width, height).
        facing: Degrees. At 0 the subject's +Z side faces the viewer, and at 90 it faces right.
        pitch: How many degrees the camera looks down, from -90 to 90.
        shadow: Whether to draw the shadow on the ground.
        device: Where to draw: "cpu", or "gpu", which needs the extra `gpu`.
        time: Seconds from now to the moment of a still, or to the start of a loop. With `None`, a still
            waits until fades and clips that play once have ended.
        animated: Whether to draw a loop of the longest clip.
        fps: Frames a second in a loop. It is adjusted slightly, so that whole frames fill the clip.
        background: A CSS colour, or RGB or RGBA from 0 to 255. By default it is transparent.
        progress: Called with the number of frames that are done, and their total.

    Raises:
        SprueError: An argument is wrong, nothing shows, a base-colour texture cannot be read, or the GPU is
            lacking or fails.
    """
    width, height = picture_size(size)
    facing, pitch = arguments.real(facing, "facing", -1e6, 1e6), arguments.real(pitch, "pitch", -90, 90)
    shadow, animated = arguments.switch(shadow, "shadow"), arguments.switch(animated, "animated")
    time = None if time is None else arguments.real(time, "time", 0, 1e6)
    fps, advance = arguments.real(fps, "fps", 1, MOST_FPS), arguments.progress_callback(progress)
    colour = None if background is None else arguments.colour(background, "background")

    draw, timeline = _drawing_on(checked_device(device)), Timeline(subject)
    first = timeline.members[0]
    if isinstance(subject, Instance) and isinstance(first, Instance):
        stand_upright(first)
    if not timeline.at(0).items:
        if isinstance(first, Crowd) and not len(first):
            raise UsageError("`subject` has a crowd with no members")
        raise SprueError(f"{first.model.path} shows nothing in this outfit", "see why with `sprue explain`")
    if animated:
        times = [(time or 0.0) + moment for moment in _loop_times(timeline, fps, width * height)]
    else:
        times = [timeline.settled if time is None else time]

    with collected_warnings() as warnings:
        if (animated or time) and not timeline.seconds:
            _log.warning(
                "nothing moves in this outfit of %s, so the picture is a still", printable(first.model.path)
            )
        camera = steady_camera(timeline, times, width, height, facing=facing, pitch=pitch, shadow=shadow)
        samples = min(max(_SAMPLES_ACROSS // max(width, height), 2), 3)
        frames, triangles, seen, omissions = [], [], False, Omissions()
        for scene in map(timeline.at, times):
            pixels = draw(scene, camera, samples)
            seen = seen or bool(pixels[..., :3].any()) or shows(Meshes(scene), camera, samples)
            frames.append(pixels if colour is None else over(pixels, colour))
            omissions.add(scene)
            triangles.append(scene.triangle_count)
            advance(len(frames), len(times))
        for warning in omissions.warnings():
            _log.warning("%s", warning)
        if not seen:
            _log.warning(why_empty(timeline.at(times[int(np.argmax(triangles))]), camera, samples))
    seconds = timeline.seconds if animated else 0.0
    return Picture(tuple(frames), seconds, triangles[0], tuple(warnings), frozenset(_texture_files(timeline)))


def picture_size(size: int | tuple[int, int]) -> tuple[int, int]:
    """Check a caller's `size`, and return the width and the height."""
    sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
    width, height = (arguments.whole(side, "size", 1, limits.PICTURE_SIDE.most) for side in sides)
    return width, height


def _drawing_on(device: str) -> Callable[[Scene, Camera, int], Pixels]:
    """Return the function that draws a scene on a device, with so many samples along a pixel's side."""
    if device == "cpu":
        return lambda scene, camera, samples: sunlit(Meshes(scene), camera, samples)
    from sprue.gpu import pictures

    return pictures.sunlit


def _loop_times(timeline: Timeline, fps: float, pixels: int) -> list[float]:
    """Return the time of each frame. A loop stops one step short of its end, which is its start again."""
    count = max(1, min(round(timeline.seconds * fps), math.floor(timeline.seconds * MOST_FPS)))
    try:
        limits.ANIMATION_PIXELS.check(count * pixels, f"{count:,} frames")
    except LimitError as error:
        raise LimitError(error.message, "lower `size` or `fps`, or take one moment as a PNG") from None
    return [float(moment) for moment in np.linspace(0, timeline.seconds, count, endpoint=not timeline.loops)]


def _texture_files(timeline: Timeline) -> Iterator[Path]:
    items = timeline.at(0).items
    keys = {key for item in items for key in (*item.geometry.textures, *item.geometry.pages.sources) if key}
    keys |= {key for item in items for material in item.materials for key in material.source.texture_keys()}
    for tree in {getattr(member.context.resources, "tree", None) for member in timeline.members}:
        if isinstance(tree, FolderTree):
            yield from (tree.root / key for key in keys)
