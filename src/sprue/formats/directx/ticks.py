"""The tick rate of an `.x` file's clips, and whether their keys fit it."""

from collections.abc import Iterable, Sequence

import numpy as np

from sprue.assets import Clip
from sprue.core.arrays import greatest, least
from sprue.formats.directx.objects import Cursor, XFile
from sprue.formats.reading import Reading

DEFAULT_RATE = 4800
"""Ticks per second, in a file that states none."""

_FASTEST_FRAMES = 120
"""Up to this rate, a tick is a frame."""
_FRAME_RATES = np.array([[24], [25], [30]])


def tick_rates(file: XFile) -> list[int | None]:
    """Return each set's ticks per second: the last rate before the set, or else the file's first, if any."""
    rates: list[int] = []
    latest: list[int] = []
    for item in file.objects:
        if item.kind == b"animtickspersecond" and (rate := Cursor(file, item).count()) > 0:
            rates.append(rate)
        elif item.kind == b"animationset" and item.children:
            latest.append(max(len(rates) - 1, 0))
    return [rates[index] if rates else None for index in latest]


def note_wrong_rates(clips: Iterable[Clip], rates: Sequence[int | None], reading: Reading) -> None:
    """Note each clip whose keys look like frame numbers, though they were read as much shorter ticks."""
    for clip, rate in zip(clips, rates, strict=True):
        if rate is None and _is_rushed(clip, 0.2, _FASTEST_FRAMES):
            cause = f"the file has no AnimTicksPerSecond, so a second has {DEFAULT_RATE:,} ticks"
            hint = "add `AnimTicksPerSecond { 30; }` before the first AnimationSet"
        elif rate is not None and rate > _FASTEST_FRAMES and _is_rushed(clip, 0.03, 1000):
            cause = f"the file's AnimTicksPerSecond is {rate:,}"
            hint = "change it to `AnimTicksPerSecond { 30; }`"
        else:
            continue
        first, last = (round(time * (rate or DEFAULT_RATE)) for time in (least(clip.times), clip.duration))
        message = (
            f"clip {clip.name[:80]!r} lasts only {clip.duration * 1000:.3g} ms, because {cause};"
            f" its keys, {first} to {last}, look like frame numbers"
        )
        hint += f", with the frame rate that it was made at; at 30 it would last {last / 30:.3g} s"
        reading.note("clip-tick-rate", message, hint=hint)


def _is_rushed(clip: Clip, shortest: float, densest: float) -> bool:
    """Return whether a clip moves for under `shortest` seconds, or has over `densest` keys a second.

    Keys that all lie on the frames of a usual rate were meant so, however short the clip is.
    """
    span = greatest(clip.times) - least(clip.times) if len(clip.times) else 0
    if not span or (span >= shortest and greatest(clip.headers[:, 3]) - 1 <= span * densest * 1.01):
        return False
    frames = clip.times * _FRAME_RATES
    on_frames = (np.abs(frames - frames.round()) < 1e-6).all(1).any()
    return not on_frames and any((channel.values != channel.values[0]).any() for channel in clip.channels())
