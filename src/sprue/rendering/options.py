"""A film to the bytes of a picture file: framed, lit and encoded."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sprue.core import limits
from sprue.core.errors import LimitError, UsageError
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.shadow_map import sunlit
from sprue.rendering.encoding import ENCODERS, MOST_FPS, over
from sprue.rendering.framing import FACING, PITCH, frame, holds
from sprue.rendering.timeline import Timeline

Progress = Callable[[int, int], None]

_FRAMING_MOMENTS = 24
"""A camera is chosen from this many, spread over the clip, whichever of them are drawn."""
_SAMPLES_ACROSS = 1536
"""Small pictures take up to 3 × 3 samples to a pixel, and none takes fewer than 2 × 2."""


@dataclass(frozen=True, kw_only=True)
class RenderOptions:
    """How a picture is taken. Angles are degrees."""

    width: int = 512
    height: int = 512
    facing: float = FACING
    pitch: float = PITCH
    time: float | None = None
    """Seconds: the moment of a still, or the start of a loop. By default a still waits for one-shot clips."""
    fps: float = 25
    shadow: bool = True
    """Whether to draw the one on the ground."""
    background: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        side = limits.PICTURE_SIDE.most
        for name, value, low, high in (
            ("size", self.width, 1, side),
            ("size", self.height, 1, side),
            ("facing", self.facing, -1e6, 1e6),
            ("pitch", self.pitch, -90, 90),
            ("time", self.time or 0, 0, 1e6),
            ("fps", self.fps, 1, MOST_FPS),
        ):
            if not low <= value <= high:
                raise UsageError(f"--{name} must be from {low:,.0f} to {high:,.0f}, not {value}")

    def times(self, film: Timeline, suffix: str) -> list[float]:
        """When each frame is taken. A loop stops one step short of its end, which is its start again."""
        if suffix == ".png":
            return [film.settled if self.time is None else self.time]
        count = max(1, min(round(film.seconds * self.fps), math.floor(film.seconds * MOST_FPS)))
        try:
            limits.ANIMATION_PIXELS.check(count * self.width * self.height, f"{count:,} frames")
        except LimitError as error:
            raise LimitError(error.message, "lower --size or --fps, or take one moment as a PNG") from None
        moments = np.linspace(0, film.seconds, count, endpoint=not film.loops)
        return [(self.time or 0.0) + float(moment) for moment in moments]

    def camera(self, film: Timeline, times: Sequence[float]) -> Camera:
        """The same one for any moment of a clip, unless that moment would be cut off."""
        spread = np.linspace(0, film.seconds, _FRAMING_MOMENTS if film.seconds else 1).tolist()
        camera = self._framing(film, spread)
        return camera if holds(camera, film.moments(times)) else self._framing(film, [*spread, *times])

    def _framing(self, film: Timeline, times: Sequence[float]) -> Camera:
        size = self.width, self.height
        return frame(
            lambda: film.moments(times), *size, facing=self.facing, pitch=self.pitch, shadow=self.shadow
        )


def shoot(film: Timeline, shot: RenderOptions, suffix: str, progress: Progress | None = None) -> bytes:
    """A still for ".png", and a loop for ".gif" and ".webp"."""
    times = shot.times(film, suffix)
    camera = shot.camera(film, times)
    samples = min(max(_SAMPLES_ACROSS // max(shot.width, shot.height), 2), 3)
    frames, seen = [], False
    for meshes in film.moments(times):
        pixels = sunlit(meshes, camera, samples)
        seen = seen or bool(pixels[..., :3].any() or pixels[..., 3].max() == 255)
        frames.append(pixels if shot.background is None else over(pixels, shot.background))
        if progress:
            progress(len(frames), len(times))
    if not seen:
        logging.getLogger("sprue").warning("no face shows from this side; try another --facing or --pitch")
    return ENCODERS[suffix](frames, film.seconds)
